"""Credentials: one sealed file for each connection, outside the database."""

import json
from pathlib import Path

from hearth_sidecar.base.files import write_private
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.sealed import OwnedRow, Unreadable


def store(tx: Transaction, connection: OwnedRow, values: dict[str, str]) -> None:
    """Store credentials in a new file, so that a failed transaction keeps the old ones."""
    file = _file(tx, connection)
    file.parent.mkdir(mode=0o700, exist_ok=True)
    write_private(file, tx.encrypt(connection, "vault", json.dumps(values)))
    _erase_after_commit(tx, connection, keep=file)


def load(tx: Transaction, connection: OwnedRow) -> dict[str, str]:
    return dict(json.loads(tx.decrypt(connection, "vault", _file(tx, connection).read_text())))


def load_if_readable(tx: Transaction, connection: OwnedRow) -> dict[str, str] | None:
    try:
        return load(tx, connection)
    except (OSError, Unreadable):
        return None


def erase(tx: Transaction, connection: OwnedRow) -> None:
    _erase_after_commit(tx, connection, keep=None)


def _file(tx: Transaction, connection: OwnedRow) -> Path:
    return tx.store.home.path / "vault" / f"{connection.id}.{connection.revision}"


def _erase_after_commit(tx: Transaction, connection: OwnedRow, keep: Path | None) -> None:
    folder = _file(tx, connection).parent

    def unlink() -> None:
        for file in folder.glob(f"{connection.id}.*"):
            if file != keep:
                file.unlink()

    tx.after_commit[f"vault {connection.id}"] = unlink
