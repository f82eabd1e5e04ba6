"""A warm page read through the sidecar and its container, beside Playwright alone.

It starts a Docker engine and DokuWiki, as the tests do, and so needs what they need."""

import json
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import httpx2

from hearth.sidecar import Sidecar
from hearth.wire import connectors, runs
from hearth_sidecar.ops.demo.stage import Stage

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from support import personal_browser
from support.browser import chromium
from support.docker_engine import private_engine
from support.dokuwiki import dokuwiki

ROUNDS = 60
PARAGRAPH = "== Week {0} ==\nSome **notes** on [[wiki:week{0}|that week]].\n  * One\n  * Two\n\n"
PAGES = {f"weeks{n}": "".join(map(PARAGRAPH.format, range(n))) for n in (3, 30, 100, 200)}


def browser_of(stage: Stage):
    """A function that calls a tool of Alice's browser, as the plugin does after its verdict."""
    sidecar, alice = Sidecar(stage.home.settings().mcp_url, stage.home.mcp_token()), "telegram:1"
    start = connectors.StartConnecting(account=alice, connector="browse")
    httpx2.post(
        sidecar.call(connectors.START_CONNECTING, start).link, timeout=60
    ).raise_for_status()
    room = runs.Room(kind="direct", platform="telegram", chat_id="1")
    opening = runs.OpenRun(
        account=alice, session_id="s", room=room, starter="person", message_digest="d"
    )
    seen = sidecar.call(runs.OPEN_RUN, opening).snapshot
    (account,) = seen.connector_tools["browse__read"].accounts

    def use(tool: str, **values: object) -> None:
        arguments = json.dumps({connectors.CONNECTION_ARGUMENT: account.id, **values})
        call = connectors.ConnectorCall(run_id=seen.run_id, tool=tool, arguments=arguments)
        result = sidecar.call(connectors.READ_CONNECTOR, call, 120)
        assert result.state == "SUCCEEDED" and "Week 1" in result.text, result.text

    return use


def main() -> None:
    with ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        wiki, engine = (
            stack.enter_context(dokuwiki(root / "wiki")),
            stack.enter_context(private_engine()),
        )
        stage = stack.enter_context(Stage(root))
        stage.install()
        stage.add_person("Alice", 1)
        personal_browser.switch_on(stage, engine, {"wiki.example:80": wiki.port})
        stage.hearth("connector", "add", "browse")
        stage.start_sidecar()
        use = browser_of(stage)
        page = stack.enter_context(chromium()).new_page(viewport={"width": 1024, "height": 768})
        for name, text in PAGES.items():
            wiki.write(f"wiki/{name}", text)
            page.goto(f"http://127.0.0.1:{wiki.port}/doku.php?id=wiki:{name}")
            use("browse__open", url=f"http://wiki.example/doku.php?id=wiki:{name}")
            direct, hosted = [], []
            for _ in range(ROUNDS):
                started = time.perf_counter()
                size = len(page.aria_snapshot(mode="ai"))
                between = time.perf_counter()
                use("browse__read")
                direct.append(between - started)
                hosted.append(time.perf_counter() - between)
            alone, through = (1000 * statistics.median(times) for times in (direct, hosted))
            print(
                f"{name}, {size:,} characters: Playwright {alone:.1f} ms, "
                f"Hearth {through:.1f} ms, {through / alone:.2f} times"
            )


if __name__ == "__main__":
    main()
