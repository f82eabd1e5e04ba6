"""A warm page read through the sidecar and its container, beside Playwright alone.

It starts a Docker engine, as the tests do, and so needs what they need."""

import argparse
import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

import httpx2
from playwright.sync_api import Page

from hearth.sidecar import Sidecar
from hearth.wire import connectors, runs
from hearth_sidecar.ops.demo.stage import Stage

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from support import personal_browser
from support.browser import chromium
from support.docker_engine import private_engine
from support.web_sites import Site

ROUNDS = 15
SECTION = "<h2>Week {0}</h2><p>Some <b>notes</b> on <a href=/{0}>it</a>.<ul><li>One<li>Two</ul>"
MADE_UP = {f"{n} sections": "".join(map(SECTION.format, range(n))) for n in (10, 100, 500)}
LOADS_NOTHING = "default-src 'none'; style-src 'unsafe-inline'"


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
        assert result.state == "SUCCEEDED" and "[ref=" in result.text, result.text

    return use


def compare(page: Page, use: Callable[..., None], name: str) -> tuple[float, int]:
    direct, hosted = [], []
    for _ in range(ROUNDS):
        started = time.perf_counter()
        size = len(page.aria_snapshot(mode="ai"))
        between = time.perf_counter()
        use("browse__read")
        direct.append(between - started)
        hosted.append(time.perf_counter() - between)
    alone, through = (1000 * statistics.median(times) for times in (direct, hosted))
    print(f"| {name} | {size:,} | {alone:.0f} ms | {through:.0f} ms | {through / alone:.2f} |")
    return through / alone, size


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("saved", nargs="*", type=Path, help="HTML files, instead of made-up pages")
    pages = {file.stem: file.read_bytes() for file in parser.parse_args().saved} or MADE_UP
    with ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        site = stack.enter_context(closing(Site("pages.example", root)))
        engine, stage = stack.enter_context(private_engine()), stack.enter_context(Stage(root))
        stage.install()
        stage.add_person("Alice", 1)
        personal_browser.switch_on(stage, engine, {"pages.example:443": site.port})
        stage.hearth("connector", "add", "browse")
        stage.start_sidecar()
        use, size = browser_of(stage), {"width": 1024, "height": 768}
        page = stack.enter_context(chromium()).new_page(viewport=size, ignore_https_errors=True)
        page.set_default_timeout(1500)  # as the connector waits for a frame with no document
        print("| Page | Snapshot | Playwright | Hearth | Times |")
        found = []
        for number, (name, html) in enumerate(pages.items()):
            url = site.page(f"/{number}", html, Content_Security_Policy=LOADS_NOTHING)
            page.goto(f"https://127.0.0.1:{site.port}/{number}", timeout=30_000)
            use("browse__open", url=url)
            found.append(compare(page, use, name))
    ratios, sizes = zip(*found, strict=True)
    print(
        f"Median: {statistics.median(ratios):.2f} times, {statistics.median(sizes):,.0f} characters"
    )


if __name__ == "__main__":
    main()
