"""Changes to many memories at once: a large import, and a removed person's rows.

The transaction that decides one only writes a `MemoryJob`. The rows follow in batches, and the job
goes last, so whatever a crash interrupts is finished later."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from itertools import groupby
from typing import Any, TypeVar

from sqlalchemy import delete, insert, inspect, update
from sqlmodel import col, func, or_, select

from hearth_sidecar.base.durations import DAY
from hearth_sidecar.core.people import directory
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.store.database import Store, Transaction
from hearth_sidecar.store.sealed import new_id
from hearth_sidecar.store.tables import HOUSE

from . import index_cache, list_messages
from .tables import JobState, ListItem, ListMessage, Memory, MemoryJob, MemoryRevision

MAX_BATCH_ROWS = 100
MAX_BATCH_CHARACTERS = 100_000

_ABANDONED_AFTER = 2 * DAY  # longer than any card waits

Item = TypeVar("Item")
Writing = Callable[[], AbstractContextManager[Transaction]]


def store_rows(writing: Writing, rows: Iterable[Memory | MemoryRevision]) -> None:
    """Each batch is made before its transaction begins. A memory comes before its revisions."""
    for batch in _batches((row, len(row.content or "")) for row in rows):
        batch.sort(key=lambda row: isinstance(row, MemoryRevision))
        values = [(table, list(map(_values, some))) for table, some in groupby(batch, type)]
        with writing() as tx:
            for table, some in values:
                tx.execute(insert(table), some)


def decide(tx: Transaction, job: MemoryJob, state: JobState) -> None:
    """A running sidecar carries it out behind the reply; a command, before it ends."""
    job.state = state
    tx.after_release["memory jobs"] = tx.store.wake_indexer or partial(finish_all, tx.store)


def erase_owner(tx: Transaction, owner_id: str) -> None:
    """For someone whose key goes in this transaction, so that no row can be read meanwhile."""
    for table in (ListItem, ListMessage, MemoryJob):
        tx.delete_all(table, table.owner_id == owner_id)
    list_messages.refresh(tx)
    index_cache.shelf(tx, HOUSE).stamp = new_id()
    job = tx.add(MemoryJob(owner_id=owner_id, created_at=tx.now))
    decide(tx, job, "OWNER_REMOVED")


def arriving_characters(tx: Transaction, owner_id: str) -> int:
    accepted = (MemoryJob.owner_id == owner_id, MemoryJob.state == "ACCEPTED")
    return sum(job.characters for job in tx.all(MemoryJob, *accepted))


def finish_all(store: Store) -> None:
    with store.reading() as tx:
        due = or_(MemoryJob.state != "PROPOSED", MemoryJob.created_at < tx.now - _ABANDONED_AFTER)
        jobs = tx.all(MemoryJob, due, order=col(MemoryJob.created_at))
    for job in jobs:
        if job.state == "ACCEPTED":
            _accept(store, job)
        else:
            _delete(store, job)


def _accept(store: Store, job: MemoryJob) -> None:
    for ids in _ids(store, Memory.import_id == job.id, Memory.status == "PROPOSED"):
        with store.batch() as tx:
            tx.execute(update(Memory).where(col(Memory.id).in_(ids)).values(status="ACCEPTED"))
    with store.transaction() as tx:
        for owner_id in (job.owner_id, HOUSE):
            index_cache.shelf(tx, owner_id).stamp = new_id()
    with store.reading() as tx:  # so that they can be found by the time of the receipt
        index_cache.load(tx, job.owner_id)
    with store.transaction() as tx:
        if unfinished := tx.db.get(MemoryJob, job.id):
            tx.db.delete(unfinished)
            owner = tx.get(Person, job.owner_id)
            directory.notify(tx, owner, "memory.imported", count=str(job.memories))


def _delete(store: Store, job: MemoryJob) -> None:
    whole_owner = job.state == "OWNER_REMOVED"
    which = Memory.owner_id == job.owner_id if whole_owner else Memory.import_id == job.id
    for ids in _ids(store, which):
        with store.batch() as tx:
            tx.execute(delete(MemoryRevision).where(col(MemoryRevision.memory_id).in_(ids)))
            tx.execute(delete(Memory).where(col(Memory.id).in_(ids)))
    with store.transaction() as tx:
        if whole_owner:
            index_cache.erase(tx, job.owner_id)
        tx.delete_all(MemoryJob, MemoryJob.id == job.id)
        tx.after_release["erase"] = store.erase_leftovers


def _ids(store: Store, *where: Any) -> Iterator[list[str]]:
    sized = select(Memory.id, func.coalesce(func.length(Memory.content), 0)).where(*where)
    with store.reading() as tx:
        return _batches([(row_id, size) for row_id, size in tx.execute(sized)])


def _batches(sized: Iterable[tuple[Item, int]]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    characters = 0
    for item, size in sized:
        batch.append(item)
        characters += size
        if len(batch) == MAX_BATCH_ROWS or characters >= MAX_BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _values(row: Memory | MemoryRevision) -> dict[str, Any]:
    return {column.name: getattr(row, column.name) for column in inspect(type(row)).columns}
