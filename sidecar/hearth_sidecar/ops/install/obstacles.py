"""Choices of the operator under which no plugin can guard. Hearth names them and changes none."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hearth_sidecar.hermes.changes import value_at
from hearth_sidecar.hermes.hermes_home import HermesHome, is_on

from . import model_routes

_SWITCHES = {
    "HERMES_SAFE_MODE": "loads no plugin",
    "HERMES_IGNORE_USER_CONFIG": "ignores config.yaml",
    "GATEWAY_MULTIPLEX_PROFILES": "runs every profile in one gateway",
}
_USUAL_SERVICE = "hermes-gateway"


def obstacles(hermes: HermesHome, config: Any) -> Iterator[str]:
    """Each is a sentence that names the cause, and then the fix."""
    yield from in_settings(hermes, config)
    yield from _shared_gateway(hermes, config)
    yield from _shared_service(hermes)


def in_settings(hermes: HermesHome, config: Any) -> Iterator[str]:
    """Those that would come along if the home moved."""
    stored, file = hermes.env(), hermes.path / "config.yaml"
    for name, effect in _SWITCHES.items():
        if is_on(stored.get(name, os.environ.get(name))):
            where = hermes.env_file if name in stored else "the environment"
            yield f"With {name}, Hermes {effect}. Remove it from {where}."
    yield from model_routes.unguarded(hermes, config, os.environ | stored)
    if str(value_at(config, ("plugins", "isolation"))).strip().lower() == "host":
        yield f"An isolated plugin cannot guard calls. Remove plugins.isolation from {file}."
    if config.get("profile_routes") or value_at(config, ("gateway", "profile_routes")):
        yield f"A route to another profile leads past the guard. Remove profile_routes from {file}."


def _shared_gateway(hermes: HermesHome, config: Any) -> Iterator[str]:
    root, others = hermes.root, hermes.profiles()
    if (hermes.profile or others) and not hermes.profiles_have_gateways():
        if hermes.profile:
            yield (
                "This Hermes runs every profile in your own gateway, beside your unguarded agent. "
                "Run `hearth install`, which moves the household to a Hermes home of its own."
            )
        else:
            yield (
                f"This Hermes would run its other profiles ({', '.join(others)}) in the "
                f"household's gateway. Take them out of {root.path / 'profiles'}, or give the "
                "household a home of its own with `hearth install --profile NAME`."
            )
    shared = config if root == hermes else root.config().data
    places = (("multiplex_profiles",), ("gateway", "multiplex_profiles"))
    if any(is_on(value_at(shared, place)) for place in places):
        yield (
            "One gateway for several profiles shares their plugins and transcripts. "
            f"Remove multiplex_profiles from {root.path / 'config.yaml'}."
        )


def _shared_service(hermes: HermesHome) -> Iterator[str]:
    """Older Hermes gives every home but a profile one service name, and rewrites it on start."""
    unit = Path.home() / ".config" / "systemd" / "user" / f"{_USUAL_SERVICE}.service"
    if hermes.profile or not (unit.exists() and hermes.path.exists()):
        return
    theirs = re.search(r'HERMES_HOME=([^"\n]+)', unit.read_text(errors="replace"))
    is_anothers = theirs and Path(theirs[1]).resolve() != hermes.path.resolve()
    if is_anothers and hermes.call("service_name") == _USUAL_SERVICE:
        yield (
            f"This Hermes would point {unit}, another agent's service, at the household. "
            "Upgrade Hermes, or install into a profile of that agent's home."
        )
