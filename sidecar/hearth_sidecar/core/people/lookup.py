"""Finding the rows that a person asks for. Another's and missing look the same."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TypeVar

from hearth.wire.base import Declined
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.sealed import OwnedRow, Unreadable

Item = TypeVar("Item")
Owned = TypeVar("Owned", bound=OwnedRow)
_NOT_FOUND = "chat.not_found"


def required(found: Item | None, message: str = _NOT_FOUND) -> Item:
    """What was found. Declines the request if nothing was."""
    if found is None:
        raise Declined(message)
    return found


def first(matches: Iterable[Item], message: str = _NOT_FOUND) -> Item:
    """The first match. Declines the request if there is none."""
    return required(next(iter(matches), None), message)


def own(
    tx: Transaction, table: type[Owned], row_id: str, person_id: str, message: str = _NOT_FOUND
) -> Owned:
    """The row with this id. Declines the request unless this person owns it."""
    row = tx.db.get(table, row_id)
    if row is None or row.owner_id != person_id:
        raise Declined(message)
    return row


def undamaged(rows: Iterable[Owned], read: Callable[[Owned], Item]) -> list[Item]:
    """Read each row, leaving out any that cannot be unsealed."""
    found = []
    for row in rows:
        with suppress(Unreadable):
            found.append(read(row))
    return found
