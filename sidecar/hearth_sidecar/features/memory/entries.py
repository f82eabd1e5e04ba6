"""Writing a person's memories."""

from sqlmodel import col, or_

from hearth.wire.base import Declined
from hearth.wire.i18n import quoted
from hearth.wire.memory import ID_LENGTH, MemoryView, Source
from hearth_sidecar.core.approvals.handlers import CardHandler
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.people import directory
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.people.wording import button
from hearth_sidecar.core.runs import conversations, notes, receipts
from hearth_sidecar.core.runs.tables import Run
from hearth_sidecar.store.database import Transaction

from . import index_cache, jobs
from .tables import DreamChange, Memory, MemoryJob, MemoryRevision

CAPACITY = 3_000_000  # characters for one person; all of it is indexed in RAM


def fingerprint(tx: Transaction, owner_id: str, content: str) -> str:
    return tx.fingerprint(owner_id, " ".join(content.casefold().split()))


def check_room(tx: Transaction, owner_id: str, more: int) -> None:
    if more <= 0:
        return
    held = index_cache.characters(tx, owner_id) + jobs.arriving_characters(tx, owner_id)
    if held + more > CAPACITY:
        raise Declined("memory.full")


def size(tx: Transaction, memory: Memory) -> int:
    return len(tx.unseal(memory, "title")) + len(tx.unseal(memory, "content"))


def propose(tx: Transaction, person: Person, title: str, content: str, sensitive: bool) -> Memory:
    memory = Memory(
        owner_id=person.id,
        status="PROPOSED",
        source="approval",
        sensitive=sensitive,
        fingerprint="",
        created_at=tx.now,
        updated_at=tx.now,
    )
    _write(tx, memory, title, content)
    return tx.add(memory)


def retitle(tx: Transaction, proposal: Memory, title: str) -> None:
    """Give a restated proposal its new title: the old may have come from outside text."""
    tx.seal(proposal, "title", title)


def accept(tx: Transaction, person: Person, subject: str) -> bool:
    """Accept an approved memory or import, and tell the person what came of it."""
    memory = tx.db.get(Memory, subject)
    try:
        if memory is None:
            _accept_import(tx, person, subject)
        elif memory.status == "PROPOSED":
            save(tx, person, memory, "approval")
    except Declined as declined:
        drop_proposal(tx, subject, rejected=False)
        directory.notify(tx, person, declined.message)
        return False
    return True


def save(
    tx: Transaction, person: Person, proposal: Memory, source: Source, run: Run | None = None
) -> Memory:
    """Save a proposal. Returns it as a memory, or the memory that it corrected."""
    if not proposal.replaces:
        check_room(tx, person.id, size(tx, proposal))
        proposal.status, proposal.source = "ACCEPTED", source
        confirm(tx, person, proposal, "saved", run)
        return proposal
    memory_id, _, revision = proposal.replaces.partition(":")
    memory = tx.db.get(Memory, memory_id)
    if memory is None or memory.revision != int(revision):
        raise Declined("memory.changed")
    check_room(tx, person.id, size(tx, proposal) - size(tx, memory))
    _revise(tx, memory, index_cache.view(tx, proposal).model_copy(update={"source": source}))
    memory.sensitive = proposal.sensitive
    tx.db.flush()  # a proposal of this transaction can only be deleted once it is written
    tx.db.delete(proposal)
    confirm(tx, person, memory, "updated", run)
    return memory


def drop_proposal(tx: Transaction, subject: str, *, rejected: bool) -> None:
    if job := tx.db.get(MemoryJob, subject):
        jobs.decide(tx, job, "DROPPED")
        return
    named = or_(Memory.id == subject, Memory.import_id == subject)
    for memory in tx.all(Memory, named, Memory.status == "PROPOSED"):
        if rejected and not memory.import_id:
            memory.status, memory.title, memory.content = "REJECTED", None, None
        else:
            _delete(tx, memory)


def history(tx: Transaction, memory: Memory) -> list[MemoryView]:
    """Earlier revisions, the latest first."""
    now, latest_first = index_cache.view(tx, memory), col(MemoryRevision.revision).desc()
    return [
        now.model_copy(
            update={column: tx.unseal(old, column) for column in ("title", "content")}
            | old.model_dump(include={"revision", "source", "origin"})
            | {"updated_at": old.written_at}
        )
        for old in tx.all(MemoryRevision, MemoryRevision.memory_id == memory.id, order=latest_first)
    ]


def undo(tx: Transaction, memory: Memory, revision: int, back_to: int = 0) -> Memory | None:
    """Take back the write that made `revision`. None when that was the memory's first."""
    earlier = [old for old in history(tx, memory) if back_to in (0, old.revision)]
    if memory.revision != revision or (back_to and not earlier):
        raise Declined("memory.changed")
    if not earlier:
        forget(tx, memory)
        return None
    _revise(tx, memory, earlier[0])  # with its own date: "tomorrow" must keep its meaning
    changed(tx, memory, "restored", memory.owner_id)
    return memory


def forget(tx: Transaction, memory: Memory) -> None:
    index_cache.deleted(tx, memory)
    notes.erase_memory(tx, memory.id[:ID_LENGTH])
    about_it = col(DreamChange.memory_ids).contains(memory.id[:ID_LENGTH])
    for row in tx.all(DreamChange, DreamChange.owner_id == memory.owner_id, about_it):
        row.change = None
    _delete(tx, memory)
    chain.record(tx, "memory.forgotten", person_id=memory.owner_id, subject=memory.id)
    tx.after_release["erase"] = tx.store.erase_leftovers


def changed(tx: Transaction, memory: Memory, how: str, person_id: str) -> None:
    index_cache.written(tx, memory.owner_id, [memory])
    chain.record(tx, f"memory.{how}", person_id=person_id, rule=memory.source, subject=memory.id)


def confirm(
    tx: Transaction, person: Person, memory: Memory, what: str, run: Run | None = None
) -> None:
    changed(tx, memory, what, person.id)
    shown = index_cache.view(tx, memory)
    buttons = (
        button(person, "memory.undo", f"/memories undo {shown.id} {shown.revision}"),
        button(person, "memory.options", f"/memories show {shown.id}"),
    )
    if run and conversations.room_of_run(tx, run).kind == "group":
        undo_only, text = (buttons[:1],), quoted(shown.text)
        receipts.send(tx, run, person, "group.remembered", undo_only, in_room=True, text=text)
    else:
        receipts.send(tx, run, person, f"memory.{what}", (buttons,), text=quoted(shown.text))


def keep_revision(tx: Transaction, memory: Memory, old: MemoryView) -> None:
    tx.add(revision_row(tx, memory, old))


def revision_row(tx: Transaction, memory: Memory, old: MemoryView) -> MemoryRevision:
    row = MemoryRevision(
        owner_id=memory.owner_id,
        revision=old.revision,
        memory_id=memory.id,
        source=old.source,
        origin=old.origin,
        written_at=old.updated_at,
    )
    tx.seal(row, "title", old.title)
    tx.seal(row, "content", old.content)
    return row


def _accept_import(tx: Transaction, person: Person, import_id: str) -> None:
    if job := tx.db.get(MemoryJob, import_id):
        check_room(tx, person.id, job.characters)
        jobs.decide(tx, job, "ACCEPTED")
        chain.record(tx, "memory.imported", person_id=person.id, subject=import_id)
        return
    memories = tx.all(Memory, Memory.import_id == import_id, Memory.status == "PROPOSED")
    if not memories:
        raise Declined("chat.not_found")
    check_room(tx, person.id, sum(size(tx, memory) for memory in memories))
    for memory in memories:
        memory.status = "ACCEPTED"
    index_cache.written(tx, person.id, memories)
    chain.record(tx, "memory.imported", person_id=person.id, subject=import_id)
    directory.notify(tx, person, "memory.imported", count=str(len(memories)))


def _delete(tx: Transaction, memory: Memory) -> None:
    if memory.revision > 1:
        tx.delete_all(MemoryRevision, MemoryRevision.memory_id == memory.id)
    tx.db.delete(memory)


def _revise(tx: Transaction, memory: Memory, new: MemoryView) -> None:
    keep_revision(tx, memory, index_cache.view(tx, memory))
    memory.revision += 1
    memory.source, memory.origin, memory.updated_at = new.source, new.origin, new.updated_at
    memory.document, memory.embedding, memory.import_id = new.document, None, ""
    _write(tx, memory, new.title, new.content)


def _write(tx: Transaction, memory: Memory, title: str, content: str) -> None:
    memory.fingerprint = fingerprint(tx, memory.owner_id, content)
    tx.seal(memory, "title", title)
    tx.seal(memory, "content", content)


CARD = CardHandler(
    "memory",
    lambda tx, yes: accept(tx, yes.requester, yes.call.subject),
    sends_receipt="always",
    erases_arguments=True,
    on_dropped=lambda tx, call, state: drop_proposal(
        tx, call.subject, rejected=state == "REJECTED"
    ),
)
