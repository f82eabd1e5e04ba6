"""Reading memories: for a search, and for a turn's context."""

from collections.abc import Callable, Hashable
from typing import TypeVar

from sqlmodel import col

from hearth.wire import memory as wire
from hearth_sidecar.core.approvals import cards
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.runs.tables import Run
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.tables import HOUSE

from . import index_cache, lists
from .access import Access
from .index import Entry, Index
from .tables import Memory

Result = TypeVar("Result")

_CHARACTERS_PER_LINE = 25  # no line of context is shorter, so no more entries could fit
_RELEVANT_FOR_A_TURN = 5
_SHARED_MATCHES = 3
_QUERY_CHARACTERS = 500
_MAX_ENTRIES_SEARCHED_IN_A_TRANSACTION = 500
_UNNAMED = "a housemate"  # a name is text that someone else wrote, and would taint the conversation


def search(tx: Transaction, access: Access, request: wire.SearchMemory) -> wire.Memories:
    household = request.household and access.run is None
    index = index_cache.index_of(tx, HOUSE if household else access.person.id)

    def wanted(entry: Entry) -> bool:
        return access.sees(entry) and not (household and entry.view.retrieval == "off")

    common = index_cache.index_of(tx, HOUSE) if access.run else Index("")
    query = request.query[: wire.CONTENT_LIMIT]

    def look(_: Transaction) -> tuple[list[Entry], tuple[wire.SharedRef, ...]]:
        found = index.search(query, wanted) if query else index.newest(wanted)
        return found, _shared_matches(common, access, query)

    found, shared = _aside_if_large(tx, ("search", access.collections), look, index, common)
    page = found[request.offset : request.offset + request.limit]
    return wire.Memories(
        entries=tuple(as_seen_by(tx, access, entry.owner_id, entry.view) for entry in page),
        total=len(found),
        shared=shared,
    )


def newest_first(tx: Transaction, owner_id: str) -> list[wire.MemoryView]:
    index = index_cache.index_of(tx, owner_id)
    newest = _aside_if_large(
        tx, ("newest", owner_id), lambda _: index.newest(lambda _: True), index
    )
    return [entry.view for entry in newest]


def as_seen_by(
    tx: Transaction, access: Access, owner_id: str, view: wire.MemoryView
) -> wire.MemoryView:
    if owner_id == access.person.id:
        return view
    return view.model_copy(update={"shared_by": tx.get(Person, owner_id).name, "origin": ""})


def for_turn(tx: Transaction, run: Run, query: str) -> wire.Recalled:
    return recalled(tx, Access.of_run(tx, run), query[:_QUERY_CHARACTERS])


def recalled(tx: Transaction, access: Access, query: str = "") -> wire.Recalled:
    waiting = len(cards.waiting_for(tx, access.person)) if access.private else 0
    if not access.collections:
        return wire.Recalled(waiting=waiting)
    owners, in_a_hurry = (access.person.id, HOUSE), tx.can_step_aside
    indexes = [index_cache.current(tx, owner_id) for owner_id in owners]
    budget = index_cache.shelf(tx, access.person.id).budget
    count = budget // _CHARACTERS_PER_LINE

    def look(tx: Transaction) -> wire.Recalled:
        """A turn waits for no large index. Until it is loaded, nothing is picked by topic."""
        own, common = (
            index or (_if_quick if in_a_hurry else index_cache.load)(tx, owner_id)
            for owner_id, index in zip(owners, indexes, strict=True)
        )
        common = common or Index("")
        newest = own.standing(access.sees, count) if own else _standing_as_stored(tx, access, count)
        relevant = own.search(query, access.sees) if own else []
        return wire.Recalled(
            entries=tuple(entry.view for entry in newest),
            relevant=tuple(entry.view for entry in relevant[:_RELEVANT_FOR_A_TURN]),
            budget=budget,
            shared=sum(map(access.sees_as_housemate, common.all())),
            shared_relevant=_shared_matches(common, access, query),
        )

    found = _aside_if_large(tx, ("recall", access.collections), look, *indexes)
    return found.model_copy(update={"list_items": lists.count(tx, access), "waiting": waiting})


def _aside_if_large(
    tx: Transaction, key: Hashable, work: Callable[[Transaction], Result], *indexes: Index | None
) -> Result:
    """Aside, unless the indexes are so small that beginning the transaction again costs more."""
    small = (i and len(i.entries) <= _MAX_ENTRIES_SEARCHED_IN_A_TRANSACTION for i in indexes)
    return work(tx) if all(small) else tx.aside(key, work)


def _if_quick(tx: Transaction, owner_id: str) -> Index | None:
    return index_cache.load(tx, owner_id) if index_cache.is_quick_to_load(tx, owner_id) else None


def _standing_as_stored(tx: Transaction, access: Access, count: int) -> list[Entry]:
    """The same entries in the same order, so that the request does not change once it is loaded."""
    wanted = (
        Memory.owner_id == access.person.id,
        Memory.status == "ACCEPTED",
        Memory.retrieval != "off",
        col(Memory.collection).in_(access.collections),
        *[col(Memory.shared)] * (not access.private),
    )
    order = (Memory.retrieval != "always", col(Memory.updated_at).desc(), Memory.id)
    return list(index_cache.read(tx, *wanted, order=order, limit=count))


def _shared_matches(index: Index, access: Access, query: str) -> tuple[wire.SharedRef, ...]:
    if not any(map(access.sees_as_housemate, index.all())):
        return ()
    return tuple(
        wire.SharedRef(id=entry.view.id, shared_by=_UNNAMED)
        for entry in index.search(query, access.sees_as_housemate)[:_SHARED_MATCHES]
    )
