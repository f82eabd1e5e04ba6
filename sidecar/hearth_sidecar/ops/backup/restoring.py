"""Bringing a household back. It is made whole in a scratch folder, and only then moved in."""

import os
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import inspect

from hearth_sidecar.base.errors import OperatorError
from hearth_sidecar.base.home import Home
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.backup_file import layout, recovery_key
from hearth_sidecar.core.household import open_store
from hearth_sidecar.core.people import directory, membership
from hearth_sidecar.features.browser import settings as browser
from hearth_sidecar.features.connectors import accepted
from hearth_sidecar.features.spaces import settings as spaces
from hearth_sidecar.store import engines
from hearth_sidecar.store.copying import copy_database
from hearth_sidecar.store.database import Store, Transaction

from . import voiding
from .unpacking import unpack

_DATABASE_FILES = tuple(layout.DATABASE + end for end in ("", "-wal", "-shm"))


@dataclass
class Restored:
    made_at: float
    people: list[dict[str, Any]]
    voided: dict[str, int]
    connectors_to_accept: list[str]
    audit_problems: list[str]
    had_spaces: bool
    set_aside: Path | None = None


def restore(
    home: Home, file: Path, identity: Any, *, replace: bool, clock: Callable[[], float] = time.time
) -> Restored:
    home.create()
    why = "A restore replaces the database"
    with home.to_ourselves(why), home.without_workers(why):
        if not replace and _is_lived_in(home):
            raise OperatorError(
                f"{home.path} holds a household. With --replace, it is set aside in backups/."
            )
        with layout.scratch(home, "restoring") as folder:
            manifest = unpack(file, identity, folder)
            _keep_this_machines_docker(home, Home(folder))
            store = open_store(Home(folder), clock, back_up_first=False)
            with closing(store):
                with store.transaction() as tx:
                    restored = _made_safe(tx, manifest)
                if url := home.database_url():
                    with _loading(store, url):
                        restored.set_aside = _move_in(home, folder, manifest, with_file=False)
            if not url:
                restored.set_aside = _move_in(home, folder, manifest, with_file=True)
        if not home.recovery_recipient.exists():
            recovery_key.remember(home, identity)
    return restored


def _is_lived_in(home: Home) -> bool:
    """Whether a household lives here, beyond the empty one that `hearth install` makes."""
    if not home.database.exists():
        return home.key_file.exists()
    try:
        with closing(sqlite3.connect(home.database)) as database:
            return database.execute("SELECT 1 FROM person").fetchone() is not None
    except sqlite3.Error:
        return True


def _keep_this_machines_docker(home: Home, unpacked: Home) -> None:
    """Limits and mounts are the household's. A socket and an image that work here stay."""
    for settings in (spaces, browser):
        with suppress(OperatorError):  # the command names a mistake in the file
            if (here := settings.load(home)) and (theirs := settings.load(unpacked)):
                docker = here.model_dump(include={"engine", "image"})
                settings.save(unpacked, theirs.model_copy(update=docker))


def _made_safe(tx: Transaction, manifest: layout.Manifest) -> Restored:
    restored = Restored(
        made_at=manifest.made_at,
        audit_problems=chain.verify(tx).problems,
        had_spaces=tx.house.has_spaces,
        voided=voiding.void_all(tx),
        people=[
            {
                "name": person.name,
                "role": person.role,
                "status": person.status,
                "accounts": [account.id for account in directory.accounts(tx, person)],
            }
            for person in directory.everyone(tx)
        ],
        connectors_to_accept=[
            one.manifest.id for one in accepted.all_accepted(tx) if not one.unchanged
        ],
    )
    chain.record(tx, "house.restored", channel="cli", subject=f"{manifest.made_at:.0f}")
    membership.set_paused(tx, True)
    return restored


@contextmanager
def _loading(store: Store, url: str) -> Iterator[None]:
    """Load into PostgreSQL and commit on leaving, so an interrupted restore can be repeated."""
    server = engines.postgres_engine(url)
    try:
        with engines.explained(server), server.begin() as target, store.engine.begin() as source:
            if inspect(target).get_table_names():
                raise OperatorError(
                    f"The {engines.name_of(server)} is not empty. "
                    "Create a new one, and name it in database_url."
                )
            copy_database(source, target)
            yield
    finally:
        server.dispose()


def _move_in(home: Home, folder: Path, manifest: layout.Manifest, with_file: bool) -> Path | None:
    """Swap the files in. The database leaves before its keys and arrives after them."""
    workspaces = layout.WORKSPACES if manifest.with_workspaces else ()
    settings = [name for name in layout.SETTINGS if (folder / name).exists()]
    first = (*workspaces, *settings)  # so that a mount point stops it at once
    leaving = (*first, *_DATABASE_FILES, *layout.IN_STEP)
    arriving = (*first, *layout.IN_STEP, *(reversed(_DATABASE_FILES) if with_file else ()))
    present = [name for name in leaving if os.path.lexists(home.path / name)]
    os.sync()
    aside = None
    if present:
        home.backups.mkdir(mode=0o700, exist_ok=True)
        aside = Path(tempfile.mkdtemp(prefix=time.strftime("replaced-%F-"), dir=home.backups))
        for name in present:
            (home.path / name).rename(aside / name)
    for name in arriving:
        if (folder / name).exists():
            (folder / name).rename(home.path / name)
    os.sync()
    return aside
