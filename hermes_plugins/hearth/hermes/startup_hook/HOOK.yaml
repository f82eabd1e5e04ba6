name: hearth
description: Ends the gateway if Hermes has skipped Hearth's plugin.
events: ["gateway:startup"]
