"""Files between a connector and the space of whoever calls it. Neither sees the other's folder."""

import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from hearth.wire.base import Declined
from hearth.wire.spaces import FILE_BYTES
from hearth_sidecar.features.spaces import frozen, outputs
from hearth_sidecar.features.spaces.errors import SpaceError

from .answers import Answer
from .authorization import Permit


def with_attachments(permit: Permit, arguments: dict[str, Any]) -> dict[str, Any]:
    """The arguments with each file's label replaced by the bytes that it stands for."""
    name = permit.policy.file_argument
    if not name or not arguments.get(name):
        return arguments
    if permit.space:
        with suppress(SpaceError):
            return arguments | {name: frozen.as_data_urls(permit.space, arguments[name])}
    raise Declined("connections.changed")


@contextmanager
def laid_out(permit: Permit, arguments: dict[str, Any], folder: Path) -> Iterator[dict[str, Any]]:
    """The arguments with each file's label replaced by the name of a copy in this folder."""
    name, names = permit.policy.file_argument, list[str]()
    try:
        folder.mkdir(mode=0o700)
    except FileExistsError:
        raise Declined("answer.under_way") from None
    try:
        for number, label in enumerate(arguments.get(name) or (), 1):
            if permit.space is None:
                raise Declined("connections.changed")
            path, data = frozen.thaw(permit.space, str(label))
            own = Path(path).name[-60:]
            while own in names:
                own = f"{number}-{own}"
            names.append(own)
            (folder / own).write_bytes(data)
        yield arguments | {name: names} if names else arguments
    except SpaceError:
        raise Declined("connections.changed") from None
    finally:
        shutil.rmtree(folder)


def with_output(
    permit: Permit, answer: Answer, folder: Path, hold: Callable[[str, bytes], str] | None = None
) -> Answer:
    """The answer with its file moved to the space and, given `hold`, kept for `file_read`."""
    file, held = outputs.written_file(answer.data, folder), {}
    if hold and file and file.stat().st_size <= FILE_BYTES:
        held = {"file": hold(file.name, file.read_bytes()), "note": "file_read opens `file`."}
    try:
        text = outputs.collect(answer.data, folder, permit.space, permit.connector.manifest.id)
    except SpaceError as error:
        return Answer(str(error), "unavailable")
    if text is None:
        return answer
    return replace(answer, text=json.dumps(json.loads(text) | held, ensure_ascii=False))
