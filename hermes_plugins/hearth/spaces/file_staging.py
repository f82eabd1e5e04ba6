"""A space's files in the arguments of tools that run outside it."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ..gate import rules
from ..identity.run import Run
from ..wire import spaces as wire
from .asking import NotDone, ask
from .tools import Online

# Tools that open a path on the host, and the argument that names it.
_OPENERS = {
    "vision_analyze": "image_url",
    "image_generate": "image_url",
    "memory_import": "file",
}
_IN_A_SPACE = (f"{wire.WORKSPACE}/", f"{wire.ARTIFACTS}/", "/scratch/", "$SCRATCH/", "/mnt/")


@contextmanager
def with_files(run: Run, tool: str, values: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The arguments for the gate to judge. They never hold a space's path, which on the host
    would mean another file."""
    path = values.get(_OPENERS.get(tool, ""))
    if not (isinstance(path, str) and _is_in_a_space(path) and _may_open(run, tool)):
        yield _frozen(run, tool, values)
        return
    file = ask(run, wire.FETCH, path=path).file
    assert file
    with lent_copy(run, file.name, file.data) as copy:
        yield values | {_OPENERS[tool]: copy}


@contextmanager
def lent_copy(run: Run, name: str, data: bytes) -> Iterator[str]:
    """The path of a temporary file on the host, which the gate lets this run's tools open."""
    with tempfile.TemporaryDirectory(prefix="hearth-lent-") as folder:
        copy = Path(folder, name)
        copy.write_bytes(data)
        run.lent.add(str(copy))
        try:
            yield str(copy)
        finally:
            run.lent.discard(str(copy))


def _is_in_a_space(path: str) -> bool:
    return path.startswith(_IN_A_SPACE) or not (":" in path or path.startswith(("/", "~", ".")))


def _may_open(run: Run, tool: str) -> bool:
    return run.snapshot.has_space and rules.is_offered(tool, run.snapshot)


def _frozen(run: Run, tool: str, values: dict[str, Any]) -> dict[str, Any]:
    """Freeze files for a card: each path becomes the label of a copy that cannot change."""
    declared = run.snapshot.connector_tools.get(tool)
    name = "files" if tool == wire.ONLINE_TOOL else declared.file_argument if declared else ""
    if not name or not rules.is_offered(tool, run.snapshot):
        return values
    paths = values.get(name) or []
    paths = [paths] if isinstance(paths, str) else paths
    if not isinstance(paths, list) or not all(isinstance(path, str) for path in paths):
        raise NotDone(f"`{name}` is a list of paths in the space.")
    values = {key: value for key, value in values.items() if key != name}
    if tool == wire.ONLINE_TOOL:
        try:
            Online.model_validate(values, strict=True)
        except ValidationError:
            raise NotDone("This takes `command` and, if it needs any, `files`.") from None
    return values | {name: list(ask(run, wire.FREEZE, paths=paths).labels)} if paths else values
