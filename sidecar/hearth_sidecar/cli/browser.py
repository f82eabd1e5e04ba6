"""`hearth browser`. A running sidecar takes up each change by itself."""

from typing import TYPE_CHECKING

import typer

from hearth_sidecar.base.errors import OperatorError

from . import connector
from .shared import AsJson, current_home, household, installed_home, print_rows
from .space import Engine, with_image

if TYPE_CHECKING:
    from hearth_sidecar.base.home import Home
    from hearth_sidecar.features.browser.settings import BrowserSettings

app = typer.Typer(help="A web browser for each person, in Docker.", no_args_is_help=True)


@app.command()
def build(engine: Engine = None) -> None:
    """Build the browser's image, try it, and switch the browser on."""
    from hearth_sidecar.features.browser import settings
    from hearth_sidecar.features.spaces import engine as docker

    home, wanted = _wanted(engine, settings.DEFAULT_IMAGE)
    api, dockerfile = docker.connect(wanted.engine), settings.DOCKERFILE.read_text()
    for text in docker.build(api, wanted.engine, dockerfile, wanted.image):
        print(text, end="", flush=True)
    _switch_on(home, wanted)


@app.command()
def use(image: str, engine: Engine = None) -> None:
    """Try an image with `chromium` and `python3` that Docker has, and switch the browser on."""
    _switch_on(*_wanted(engine, image))


@app.command()
def off() -> None:
    """Stop every browser and forget the settings. People's logins stay."""
    from hearth_sidecar.features.browser import settings

    settings.file_of(current_home()).unlink(missing_ok=True)
    print("The browser is off. People's logins are kept.")


@app.command("list")
def list_browsers(as_json: AsJson = False) -> None:
    """Whose browser runs, and at how many sites each person is signed in."""
    from hearth_sidecar.core.people import directory
    from hearth_sidecar.features.browser import container, logins, settings

    with household() as tx:
        current = settings.load(tx.store.home)
        people = [(p.id, p.name, len(logins.of(tx, p.id))) for p in directory.everyone(tx)]
    running = container.running(current) if current else set()
    rows = [
        {"whose": name, "running": person_id in running, "logins": count}
        for person_id, name, count in people
        if count or person_id in running
    ]
    print_rows(rows, as_json, "No browser runs, and nobody is signed in anywhere.")


def _wanted(engine: str | None, image: str) -> tuple["Home", "BrowserSettings"]:
    from hearth_sidecar.features.browser import settings

    home = installed_home()
    if lacking := settings.lacking_playwright():
        raise OperatorError(lacking)
    return home, settings.BrowserSettings(**with_image(settings.load(home), engine, image))


def _switch_on(home: "Home", wanted: "BrowserSettings") -> None:
    from hearth_sidecar.features.browser import container, settings

    container.try_out(home, wanted)
    connector.add("browse")
    settings.save(home, wanted)
    print(f"The browser is on, with the image {wanted.image}. Limits: {settings.file_of(home)}")
