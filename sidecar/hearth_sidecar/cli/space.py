"""`hearth space`. A running sidecar takes up each change by itself."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hearth_sidecar.base.errors import OperatorError

from .shared import AsJson, current_home, household, installed_home, print_rows

if TYPE_CHECKING:
    from pydantic import BaseModel

    from hearth_sidecar.base.home import Home
    from hearth_sidecar.features.spaces.settings import SpaceSettings

app = typer.Typer(help="A shell and files for each person, in Docker.", no_args_is_help=True)

Engine = Annotated[
    str | None,
    typer.Option(help="Docker's socket, as unix:///PATH. Default: as before, or DOCKER_HOST."),
]


@app.command()
def build(
    engine: Engine = None,
    file: Annotated[Path | None, typer.Option(help="Your own Dockerfile, with no COPY.")] = None,
) -> None:
    """Build the image, try it, and switch spaces on."""
    from hearth_sidecar.base.files import read_text
    from hearth_sidecar.features.spaces import engine as docker

    home, wanted = _wanted(engine, docker.DEFAULT_IMAGE)
    dockerfile = read_text(file or docker.DEFAULT_DOCKERFILE)
    for text in docker.build(docker.connect(wanted.engine), wanted.engine, dockerfile):
        print(text, end="", flush=True)
    _switch_on(home, wanted)


@app.command()
def use(image: str, engine: Engine = None) -> None:
    """Try an image that Docker has already, and switch spaces on with it."""
    _switch_on(*_wanted(engine, image))


@app.command()
def off() -> None:
    """Switch spaces off and forget their settings. Everyone's files stay."""
    from hearth_sidecar.features.spaces import settings

    settings.file_of(current_home()).unlink(missing_ok=True)
    print("Spaces are off. Everyone's files are kept.")


@app.command()
def mount(
    folder: Path,
    name: Annotated[str, typer.Option(help="Its name under /mnt. Default: its own.")] = "",
    person: Annotated[
        list[str] | None, typer.Option(help="Only for this person. Default: everyone and groups.")
    ] = None,
) -> None:
    """Let spaces read a folder of this machine."""
    from hearth_sidecar.core.people import directory
    from hearth_sidecar.features.spaces import settings

    home, current = _current()
    folder = folder.expanduser().resolve()
    name = name or folder.name.replace(" ", "-")
    if mistake := settings.mount_mistake(home, current, name, folder):
        raise OperatorError(mistake)
    with household() as tx:
        people = tuple(directory.named(tx, one).id for one in person or ())
    mounts = current.mounts | {name: settings.Mount(path=str(folder), people=people)}
    settings.save(home, current.model_copy(update={"mounts": mounts}))
    print(f"{', '.join(person or ['Everyone'])} can read {folder} as /mnt/{name}.")


@app.command()
def unmount(name: str) -> None:
    """Take a mounted folder away."""
    from hearth_sidecar.features.spaces import settings

    home, current = _current()
    if name not in current.mounts:
        raise OperatorError(
            f"Nothing is mounted as {name}. There is: {', '.join(current.mounts) or 'none'}."
        )
    mounts = {other: mount for other, mount in current.mounts.items() if other != name}
    settings.save(home, current.model_copy(update={"mounts": mounts}))
    print(f"/mnt/{name} is gone from every space.")


@app.command("list")
def list_spaces(as_json: AsJson = False) -> None:
    """Each space that has been used, with its size and mounts."""
    from hearth_sidecar.core.people import directory
    from hearth_sidecar.features.spaces import folders, online, settings

    with household() as tx:
        home, names = tx.store.home, {one.id: one.name for one in directory.everyone(tx)}
    mounts = current.mounts if (current := settings.load(home)) else {}
    rows = [
        {
            "whose": names.get(space.id, "a group"),
            "mb": round(folders.size_of(space.path) / settings.MEGABYTE, 1),
            "mounts": [name for name, mount in mounts.items() if mount.is_for(space.id)],
            "folder": str(space.path),
        }
        for space in folders.all_folders(home)
        if not space.id.startswith(online.PREFIX)
    ]
    print_rows(rows, as_json, "Nobody has used a space yet.")


def with_image(current: "BaseModel | None", engine: str | None, image: str) -> dict[str, Any]:
    """The values of the current settings, if any, with this image and the engine to run it."""
    from hearth_sidecar.features.spaces.engine import usual_address

    kept = current.model_dump() if current else {}
    engine = engine or kept.get("engine") or usual_address()
    if not engine.startswith("unix:///"):
        raise OperatorError(f"This needs Docker on this machine, at unix:///PATH, not {engine}.")
    return kept | {"engine": engine, "image": image}


def _wanted(engine: str | None, image: str) -> tuple["Home", "SpaceSettings"]:
    from hearth_sidecar.features.spaces import settings

    home = installed_home()
    return home, settings.SpaceSettings(**with_image(settings.load(home), engine, image))


def _current() -> tuple["Home", "SpaceSettings"]:
    from hearth_sidecar.features.spaces import settings

    home = current_home()
    if current := settings.load(home):
        return home, current
    raise OperatorError("Spaces are off. Run `hearth space build` first.")


def _switch_on(home: "Home", wanted: "SpaceSettings") -> None:
    from hearth_sidecar.features.spaces import settings, trial

    trial.try_out(home, wanted)
    settings.save(home, wanted)
    print(f"Spaces are on, with the image {wanted.image}. Limits: {settings.file_of(home)}")
