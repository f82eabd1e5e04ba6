"""Which files a run may open: its speaker's attachments, its space's, and those held for it."""

import base64
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..gate import rules
from ..identity.run import Run
from ..spaces.asking import NotDone, ask
from ..spaces.file_staging import lent_copy
from ..wire import files as wire
from ..wire import spaces

TOOL = "file_read"
VISION = "vision_analyze"

_PAGE = re.compile(r"(?!https?:)(.+)#page=(\d{1,6})", re.IGNORECASE)
_MAX_READINGS_IN_A_TURN = 30


def read(run: Run, path: str, page: int, draw: bool = False) -> wire.FileContent:
    if run.use("(reading)") > _MAX_READINGS_IN_A_TURN:
        raise NotDone(f"At most {_MAX_READINGS_IN_A_TURN} readings in one turn.")
    source = {"held": path} if path.startswith(wire.HELD) else {"file": file_of(run, path)}
    request = wire.ReadFile(run_id=run.snapshot.run_id, page=page, draw=draw, **source)
    content = run.sidecar.call(wire.READ_FILE, request, wire.WAIT_SECONDS)
    if content.error:
        raise NotDone(content.error)
    return content


def page_link(path: str, number: int) -> str:
    """What the vision tool takes to look at one page."""
    return f"{path}#page={number}"


@contextmanager
def with_page(run: Run, tool: str, values: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The vision tool's arguments, with a page's link replaced by a picture lent for this call."""
    wanted = str(values.get("image_url")) if tool == VISION else ""
    link = _PAGE.fullmatch(wanted)
    if not (link or wanted.startswith(wire.HELD)) or not _may_look(run):
        yield values
        return
    path, number = (link[1], int(link[2])) if link else (wanted, 1)
    run.record_read(TOOL)
    picture = base64.b64decode(read(run, path, number, draw=True).picture)
    with lent_copy(run, "page.jpg", picture) as copy:
        yield values | {"image_url": copy}


def _may_look(run: Run) -> bool:
    allowed = rules.decide(TOOL, {}, run.situation()).action == "allow"
    return allowed and rules.is_offered(VISION, run.snapshot)


def attachment(run: Run, path: str) -> spaces.SpaceFile | None:
    """The file at this path, if the speaker attached it in this conversation."""
    if not run.situation().holds(run.snapshot.attachments, path):
        return None
    try:
        with Path(path).open("rb") as file:
            data = file.read(spaces.FILE_BYTES + 1)
    except OSError:
        raise NotDone("That attachment is no longer kept. Ask for it again.") from None
    if len(data) > spaces.FILE_BYTES:
        raise NotDone(wire.TOO_LARGE)
    return spaces.SpaceFile.of(Path(path).name, data)


def file_of(run: Run, path: str) -> spaces.SpaceFile:
    if attached := attachment(run, path):
        return attached
    if run.snapshot.has_space and (fetched := ask(run, spaces.FETCH, path=path).file):
        return fetched
    raise NotDone("That is not a file that they attached in this conversation.")
