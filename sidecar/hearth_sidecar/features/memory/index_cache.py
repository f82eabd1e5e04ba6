"""Keeping each owner's index in step with the database.

Only a writer changes an index. One that is stale is replaced whole, from a snapshot."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

from sqlalchemy.orm import defer
from sqlmodel import col, func, select

from hearth.wire.memory import CONTENT_LIMIT, ID_LENGTH, MemoryView
from hearth_sidecar.store.database import Store, Transaction
from hearth_sidecar.store.sealed import Unreadable, new_id
from hearth_sidecar.store.tables import HOUSE, DataKey

from .index import Entry, Index
from .tables import ListItem, ListMessage, Memory, MemoryRevision, Shelf
from .terms import forget_words, terms

_MAX_QUICK_CHARACTERS = 100_000  # as sealed: some 600 facts, which are indexed in a moment
_MAX_QUICK_ROWS = 2500  # more than those characters can hold
_ROWS_AT_ONCE = 200
_BUSY_SECONDS = 1  # after a request, as the next of its turn is about to come
MAX_PAUSES, _PAUSE_SECONDS = 100, 0.05  # for one index, so a house that is never quiet gets it too
_LOADING: dict[str, threading.Lock] = {}  # by owner
_AWAITED: dict[str, threading.Event] = {}  # by owner: set while a request waits for their index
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
    """Everyone's, in one query: the indexer holds the store for it every two seconds."""
    every = select(DataKey.owner_id, Shelf.stamp).outerjoin(
        Shelf, col(Shelf.owner_id) == DataKey.owner_id
    )
    return {owner_id: stamp or "" for owner_id, stamp in tx.execute(every)}


def loaded(tx: Transaction) -> dict[str, Index]:
    return _INDEXES.setdefault(tx.store, {})


def current(tx: Transaction, owner_id: str) -> Index | None:
    """The cached index. None after another process's write, or a rollback of ours."""
    index = loaded(tx).get(owner_id)
    return index if index and index.stamp == _stamp(tx, owner_id) else None


def index_of(tx: Transaction, owner_id: str) -> Index:
    """A person's entries; for the house's id, those that anyone shares."""
    return current(tx, owner_id) or tx.aside(("index", owner_id), lambda tx: load(tx, owner_id))


def load(tx: Transaction, owner_id: str) -> Index:
    """Slow. The index as `tx` sees the store, which replaces any other."""
    awaited = _AWAITED.setdefault(owner_id, threading.Event())
    awaited.set()
    try:
        return _load(tx, owner_id, _read(tx, owner_id))
    finally:
        awaited.clear()


def preload(tx: Transaction, owner_id: str) -> None:
    """Load an index, pausing for turns that are under way unless one of them needs it."""
    awaited = _AWAITED.setdefault(owner_id, threading.Event())

    def is_busy() -> bool:
        is_loading_another = any(one.is_set() for one in _AWAITED.copy().values())
        return is_loading_another or time.monotonic() - tx.store.asked_at < _BUSY_SECONDS

    def with_pauses() -> Iterator[Entry]:
        pauses = 0
        for entry in _read(tx, owner_id):
            while pauses < MAX_PAUSES and is_busy() and not awaited.wait(_PAUSE_SECONDS):
                pauses += 1
            yield entry

    _load(tx, owner_id, with_pauses())


def _load(tx: Transaction, owner_id: str, entries: Iterator[Entry]) -> Index:
    with _LOADING.setdefault(owner_id, threading.Lock()):
        index = current(tx, owner_id)
        if index is None:
            index = Index(_stamp(tx, owner_id), entries, loaded(tx).get(owner_id))
            loaded(tx)[owner_id] = index
        return index


def is_quick_to_load(tx: Transaction, owner_id: str) -> bool:
    sizes = select(func.length(Memory.content)).where(*_accepted(owner_id)).limit(_MAX_QUICK_ROWS)
    return bool(sum(size or 0 for size in tx.db.exec(sizes)) <= _MAX_QUICK_CHARACTERS)


def characters(tx: Transaction, owner_id: str) -> int:
    if index := current(tx, owner_id):
        return index.characters

    def count(tx: Transaction) -> int:
        return sum(len(e.view.title) + len(e.view.content) for e in _read(tx, owner_id))

    return tx.aside(("characters", owner_id), count)


def read_all(tx: Transaction, owner_id: str) -> list[Entry]:
    return list(_read(tx, owner_id))


def read(tx: Transaction, *where: Any, order: Iterable[Any], limit: int | None) -> Iterator[Entry]:
    rows = select(Memory).where(*where).order_by(*order).limit(limit)
    rows = rows.options(defer(Memory.embedding))  # type: ignore[arg-type]
    for memory in tx.db.exec(rows.execution_options(yield_per=_ROWS_AT_ONCE)):
        with suppress(Unreadable):
            yield Entry(memory.id, memory.owner_id, view(tx, memory))


def written(tx: Transaction, owner_id: str, memories: Iterable[Memory]) -> None:
    new = [Entry(memory.id, owner_id, view(tx, memory)) for memory in memories]
    texts = tuple(entry.view.text for entry in new)

    def stem(_: Transaction) -> list[list[str]]:
        return list(map(terms, texts))

    stemmed = tx.aside(texts, stem) if sum(map(len, texts)) > CONTENT_LIMIT else stem(tx)
    own, common = _restamp(tx, owner_id), _restamp(tx, HOUSE)
    for entry, found in zip(new, stemmed, strict=True):
        if own:
            own.put(entry, found)
        if common and entry.view.shared:
            common.put(entry, found)
        elif common:
            common.drop(entry.row_id)


def deleted(tx: Transaction, memory: Memory) -> None:
    for index in (_restamp(tx, memory.owner_id), _restamp(tx, HOUSE)):
        if index:
            index.drop(memory.id)
    forget_words()


def erase(tx: Transaction, owner_id: str) -> None:
    """Erase a person's memories. A running sidecar drops its copies as the stamps change."""
    for table in (Memory, MemoryRevision, ListItem, ListMessage, Shelf):
        tx.delete_all(table, table.owner_id == owner_id)
    shelf(tx, HOUSE).stamp = new_id()
    loaded(tx).pop(owner_id, None)


def _stamp(tx: Transaction, owner_id: str) -> str:
    row = tx.db.get(Shelf, owner_id)
    return row.stamp if row else ""


def _accepted(owner_id: str) -> tuple[Any, Any]:
    whose = col(Memory.shared) if owner_id == HOUSE else Memory.owner_id == owner_id
    return whose, Memory.status == "ACCEPTED"


def _read(tx: Transaction, owner_id: str) -> Iterator[Entry]:
    return read(tx, *_accepted(owner_id), order=[Memory.updated_at], limit=None)


def _restamp(tx: Transaction, owner_id: str) -> Index | None:
    index, stamp = current(tx, owner_id), new_id()
    shelf(tx, owner_id).stamp = stamp
    if index:
        index.stamp = stamp
    return index
