"""Keeping each owner's index in step with the database. Call this only inside a transaction."""

from collections.abc import Iterable
from contextlib import suppress
from weakref import WeakKeyDictionary

from sqlmodel import col

from hearth.wire.memory import ID_LENGTH, MemoryView

from ..store.database import Store, Transaction
from ..store.sealed import Unreadable, new_id
from ..store.tables import HOUSE
from .index import Entry, Index
from .tables import ListItem, Memory, MemoryRevision, Shelf
from .terms import forget_words

_STAMPS = "SELECT owner_id, stamp FROM data_key LEFT JOIN memory_shelf USING (owner_id)"
_INDEXES: WeakKeyDictionary[Store, dict[str, Index]] = WeakKeyDictionary()


def view(tx: Transaction, memory: Memory) -> MemoryView:
    return MemoryView(
        id=memory.id[:ID_LENGTH],
        title=tx.unseal(memory, "title"),
        content=tx.unseal(memory, "content"),
        revision=memory.revision,
        updated_at=memory.updated_at,
        source=memory.source,
        origin=memory.origin,
        imported=bool(memory.import_id),
        collection=memory.collection,
        retrieval=memory.retrieval,
        document=memory.document,
        shared=memory.shared,
    )


def shelf(tx: Transaction, owner_id: str) -> Shelf:
    return tx.db.get(Shelf, owner_id) or tx.add(Shelf(owner_id=owner_id))


def stamps(tx: Transaction) -> dict[str, str]:
    """Everyone's, in one query: the keeper holds the store for it every two seconds."""
    return {owner_id: stamp or "" for owner_id, stamp in tx.sql(_STAMPS)}


def loaded(tx: Transaction) -> dict[str, Index]:
    return _INDEXES.setdefault(tx.store, {})


def current(tx: Transaction, owner_id: str) -> Index | None:
    """None after a write by another process, or one of ours that was rolled back."""
    index = loaded(tx).get(owner_id)
    return index if index and index.stamp == shelf(tx, owner_id).stamp else None


def index_of(tx: Transaction, owner_id: str) -> Index:
    """A person's entries; for the house's id, those that anyone shares."""
    index = current(tx, owner_id) or Index(shelf(tx, owner_id).stamp, read_all(tx, owner_id))
    loaded(tx)[owner_id] = index
    return index


def read_all(tx: Transaction, owner_id: str) -> list[Entry]:
    whose = col(Memory.shared) if owner_id == HOUSE else Memory.owner_id == owner_id
    entries = []
    for memory in tx.all(Memory, whose, Memory.status == "ACCEPTED", order=col(Memory.updated_at)):
        with suppress(Unreadable):
            entries.append(Entry(memory.id, memory.owner_id, view(tx, memory)))
    return entries


def written(tx: Transaction, owner_id: str, memories: Iterable[Memory]) -> None:
    own, common = _restamp(tx, owner_id), _restamp(tx, HOUSE)
    for memory in memories:
        entry = Entry(memory.id, owner_id, view(tx, memory))
        if own:
            own.put(entry)
        if common and memory.shared:
            common.put(entry)
        elif common:
            common.drop(memory.id)


def deleted(tx: Transaction, memory: Memory) -> None:
    for index in (_restamp(tx, memory.owner_id), _restamp(tx, HOUSE)):
        if index:
            index.drop(memory.id)
    forget_words()


def erase(tx: Transaction, owner_id: str) -> None:
    """All of a person's rows. A running sidecar drops its copies on seeing the stamps change."""
    for table in (Memory, MemoryRevision, ListItem, Shelf):
        tx.delete_all(table, table.owner_id == owner_id)
    shelf(tx, HOUSE).stamp = new_id()
    loaded(tx).pop(owner_id, None)


def _restamp(tx: Transaction, owner_id: str) -> Index | None:
    index, stamp = current(tx, owner_id), new_id()
    shelf(tx, owner_id).stamp = stamp
    if index:
        index.stamp = stamp
    return index
