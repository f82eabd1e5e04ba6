import os
from pathlib import Path

from browse_connector.browser import Browser
from browse_connector.relay import Relay
from browse_connector.serving import build_server

if __name__ == "__main__":
    relay = Relay(os.environ.get("BROWSE_BROWSER_URL", ""))
    build_server(Browser(relay, Path(os.environ.get("BROWSE_OUTPUT_DIR", "")))).run()
