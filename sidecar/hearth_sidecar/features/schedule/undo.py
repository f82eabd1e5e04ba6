"""Undo: the rows that a change touches are kept for a day as they were, and can be put back."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from sqlalchemy import inspect

from hearth.wire.base import Declined, digest
from hearth_sidecar.base.durations import DAY
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.people import lookup
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.sealed import Ciphertext, OwnedRow, Sealed, new_id

from .tables import UndoRecord

MAX_UNDO_AGE_SECONDS = DAY
_SWEPT_KINDS = ("follow_up",)  # the clock deletes one that has ended, which is no further change

Table = TypeVar("Table", bound=OwnedRow)


@dataclass(frozen=True)
class Undoing(Generic[Table]):
    """How one kind of thing is put back."""

    kind: str
    table: type[Table]
    rows: Callable[[Transaction, str], list[Table]]  # of a subject
    remove: Callable[[Transaction, Table], None]  # a row that the change made
    restored: Callable[[Transaction, Table], None]  # may decline


@contextmanager
def recording(tx: Transaction, person: Person, how: Undoing[Any], subject: str) -> Iterator[str]:
    """Wrap a change. Yields the id with which this person can undo it."""
    undo_id, before = new_id(), _dump(how.rows(tx, subject))
    yield undo_id
    record = UndoRecord(
        id=undo_id,
        owner_id=person.id,
        kind=how.kind,
        subject=subject,
        after=digest(_dump(how.rows(tx, subject))),
        created_at=tx.now,
    )
    tx.seal(record, "before", before)
    tx.add(record)


def take_back(tx: Transaction, person: Person, undo_id: str, *kinds: Undoing[Any]) -> None:
    """Undo a change, once, unless something else has changed the same rows since."""
    record = lookup.own(tx, UndoRecord, undo_id, person.id, "agenda.cannot_undo")
    how = next(one for one in kinds if one.kind == record.kind)
    current = {row.id: row for row in how.rows(tx, record.subject)}
    was_swept = not current and how.kind in _SWEPT_KINDS
    if not was_swept and digest(_dump(list(current.values()))) != record.after:
        raise Declined("agenda.cannot_undo")
    sealed = [one.name for one in inspect(how.table).columns if isinstance(one.type, Sealed)]
    restored = []
    for values in json.loads(tx.unseal(record, "before")):
        values |= {name: Ciphertext(values[name]) for name in sealed if values[name]}
        current.pop(values["id"], None)
        restored.append(tx.db.merge(how.table(**values)))
    for row in current.values():
        how.remove(tx, row)
    for row in restored:
        how.restored(tx, row)
    chain.record(tx, f"{how.kind}.undone", person_id=person.id, subject=record.subject)
    tx.db.delete(record)


def prune(tx: Transaction) -> None:
    tx.delete_all(UndoRecord, UndoRecord.created_at < tx.now - MAX_UNDO_AGE_SECONDS)


def void_all(tx: Transaction) -> None:
    tx.delete_all(UndoRecord)


def _dump(rows: Sequence[OwnedRow]) -> str:
    def values(row: OwnedRow) -> dict[str, Any]:
        # The database gives a whole number of seconds back as a float.
        fields = ((name, getattr(row, name)) for name in type(row).model_fields)
        return {
            name: int(v) if isinstance(v, float) and v.is_integer() else v for name, v in fields
        }

    return json.dumps([values(row) for row in sorted(rows, key=lambda row: row.id)])
