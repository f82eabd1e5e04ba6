"""Making a backup while the household goes on."""

import logging
import shutil
import time
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import IO, Any

import pyrage
from sqlalchemy import Engine

from hearth.wire import VERSION
from hearth_sidecar.base.errors import OperatorError
from hearth_sidecar.base.files import locked, replacing
from hearth_sidecar.base.home import Home
from hearth_sidecar.store import engines, migrate
from hearth_sidecar.store.copying import copy_database

from . import layout, packing, recovery_key

log = logging.getLogger(__name__)

_GZIP = 16 + zlib.MAX_WBITS


def back_up(home: Home, engine: Engine, file: Path, *, workspaces: bool = True) -> Counter[str]:
    """Write a backup. Returns how many workspace files were left out, by reason."""
    recipient, packer = recovery_key.recipient(home), packing.Packer()
    manifest = layout.Manifest(
        hearth_version=VERSION, made_at=time.time(), with_workspaces=workspaces
    )
    with (
        locked(home.recovery_recipient, "Another backup is under way."),
        layout.scratch(home, "backing-up") as folder,
    ):
        (folder / layout.MANIFEST).write_text(manifest.model_dump_json())
        _freeze(home, engine, folder)
        paths = [folder / name for name in (layout.MANIFEST, layout.DATABASE, *layout.IN_STEP)]
        paths += [home.path / name for name in layout.SETTINGS]
        paths += [home.path / name for name in layout.WORKSPACES if workspaces]
        archive = chain(*map(packer.pack, paths), [packing.END])
        with replacing(file) as target:
            _Encryption(_compressed(archive), target).run(recipient)
    return packer.left_out


def before_upgrade(home: Home, engine: Engine) -> None:
    """Back up before a migration, without the workspaces, which no migration touches."""
    home.backups.mkdir(mode=0o700, exist_ok=True)
    file = home.upgrade_backup(VERSION)
    try:
        back_up(home, engine, file, workspaces=False)
    except (OperatorError, OSError) as error:
        raise OperatorError(
            f"The database was not upgraded, for want of a backup: {error}"
        ) from None
    log.warning("Upgrading the database. It was backed up to %s", file)


def _freeze(home: Home, engine: Engine, folder: Path) -> None:
    """Take a consistent copy. Writers wait only for the small files."""
    with engines.explained(engine), engines.snapshot(engine).connect() as source:
        with engine.begin():
            migrate.revision_of(source)
            for name in layout.IN_STEP:
                _copy(home.path / name, folder / name)
        copy = engines.sqlite_engine(folder / layout.DATABASE)
        try:
            with engines.explained(copy), copy.begin() as target:
                copy_database(source, target)
        finally:
            copy.dispose()  # which folds the write-ahead log in
    if any(folder.glob(f"{layout.DATABASE}-wal")):
        raise OperatorError(f"There is too little room in {home.path} for a copy of the database.")


def _copy(source: Path, target: Path) -> None:
    if source.is_dir():
        target.mkdir(mode=0o700)
        for file in source.iterdir():
            _copy(file, target / file.name)
    else:
        with suppress(FileNotFoundError):  # a replaced credential goes just after its commit
            shutil.copy(source, target)


def _compressed(chunks: Iterable[bytes]) -> Iterator[bytes]:
    compressor = zlib.compressobj(1, wbits=_GZIP)
    yield from filter(None, map(compressor.compress, chunks))
    yield compressor.flush()


class _Encryption:
    """Both ends of pyrage's stream, which garbles their errors and drops that of its last write."""

    def __init__(self, chunks: Iterator[bytes], target: IO[bytes]) -> None:
        self._chunks, self._target = chunks, target
        self._unread = memoryview(b"")
        self._error: BaseException | None = None

    def run(self, recipient: Any) -> None:
        pyrage.encrypt_io(self, self, [recipient])
        if self._error:
            raise self._error

    def read(self, size: int) -> bytes:
        try:
            self._unread = self._unread or memoryview(next(self._chunks, b""))
        except BaseException as error:
            self._error = error
        data, self._unread = self._unread[:size], self._unread[size:]
        return b"" if self._error else bytes(data)

    def write(self, data: bytes) -> int:
        try:
            self._target.write(data)
        except BaseException as error:
            self._error = error
        return len(data)

    def flush(self) -> None:
        pass
