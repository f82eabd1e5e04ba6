"""A member's first request, with mail, a calendar, the web and a space, beside stock Hermes's.

It starts a Docker engine of its own, as the tests do, and so needs root and Debian's docker.io."""

import json
import sys
import tempfile
from pathlib import Path

from hearth_sidecar.core.people import directory
from hearth_sidecar.features.connectors import connections
from hearth_sidecar.features.connectors.tables import FormLink
from hearth_sidecar.ops.demo.loopback import wait_for
from hearth_sidecar.ops.demo.model_protocols import ModelRequest
from hearth_sidecar.ops.demo.phone import Phone
from hearth_sidecar.ops.demo.stage import Stage

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from support.docker_engine import private_engine


def first_request(stage: Stage, phone: Phone) -> ModelRequest:
    phone.send("Hello")
    phone.expect("OK.")
    return stage.model.seen("Hello")[0]


def stock(stage: Stage) -> ModelRequest:
    stage.environment["TELEGRAM_ALLOWED_USERS"] = "2"
    stage.set_up_hermes()
    stage.start_gateway()
    return first_request(stage, Phone(stage.telegram, "Ben", 2))


def guarded(stage: Stage) -> ModelRequest:
    def has_spaces() -> bool:
        with stage.store.transaction() as tx:
            return tx.house.has_spaces

    stage.install()
    stage.add_person("Ana", 1)
    ben = stage.add_person("Ben", 2)
    for connector in ("mail", "calendar", "browse"):
        stage.hearth("connector", "add", connector)
        with stage.store.transaction() as tx:  # no call is made, so no server is needed
            owner = directory.named(tx, "Ben").id
            link = FormLink(token_hash="", person_id=owner, connector_id=connector, expires_at=0)
            tx.add(link)
            connections.establish(tx, link, "ben@home.example", {})
    with private_engine() as engine:
        engine.switch_on(stage.home)
        stage.start()
        wait_for(has_spaces, "the engine")
        request = first_request(stage, ben)
    wanted = {"mail__send", "calendar__list_events", "browse__open", "space_run", "web_search"}
    assert wanted <= request.tools
    return request


def length_as_sent(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def main() -> None:
    sizes = []
    for side in (stock, guarded):
        with tempfile.TemporaryDirectory() as root, Stage(Path(root)) as stage:
            del stage.config["mcp_servers"]
            stage.config["web"] = {"backend": "tavily"}
            stage.environment["TAVILY_API_KEY"] = "never-used-here"
            request = side(stage)
        sizes.append(length_as_sent(request.body))
        tools = length_as_sent(request.body["tools"])
        print(f"{side.__name__}: {sizes[-1]:,} characters, {tools:,} in {len(request.tools)} tools")
    print(f"{sizes[1] / sizes[0]:.1%} of stock Hermes's")


if __name__ == "__main__":
    main()
