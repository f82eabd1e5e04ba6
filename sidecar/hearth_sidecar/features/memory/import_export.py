"""Leaving and arriving: a person's memories go out as a file, and come in on one card."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from hearth.wire import memory as wire
from hearth.wire.base import Declined
from hearth.wire.calls import Call, encode_arguments
from hearth.wire.i18n import one_line, visible
from hearth_sidecar.core.approvals import asking, records
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.people import directory
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.runs.tables import Run
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.sealed import new_id

from . import archive, entries, import_card, index_cache, jobs, notes
from .archive import Note
from .tables import Memory, MemoryJob, MemoryRevision

HERMES_FILES = ("memories/USER.md", "memories/MEMORY.md")

_CHARACTERS_ON_A_CARD = 7000  # two messages; more than that is reviewed in a file
_NOTES_ON_A_CARD = 60
_MAX_NOTES_FROM_CHAT = 1000
_MAX_LINES_FROM_CHAT = 10_000
_MAX_NOTES_IN_A_TRANSACTION = 20  # more are a job, and so is more text than a card holds


@dataclass(frozen=True)
class _Offer:
    import_id: str
    count: int
    shown: dict[str, object]  # the card's fields
    review: tuple[str, str] | None  # the name and text of the file that goes before the card
    rows: list[Memory | MemoryRevision]  # those not stored yet


def exported(tx: Transaction, person: Person) -> str | None:
    """A person's memories as an archive. None for someone with no memories."""
    own = index_cache.read_all(tx, person.id)
    found = [
        Note.of(
            entry.view,
            entries.history(tx, tx.get(Memory, entry.row_id)) if entry.view.revision > 1 else [],
        )
        for entry in sorted(own, key=lambda entry: (entry.view.updated_at, entry.view.text))
    ]
    return archive.write(person.name, found) if found else None


def send_export(tx: Transaction, person: Person) -> None:
    text = tx.aside(("export", person.id), lambda tx: exported(tx, person))
    if text is None:
        raise Declined("memory.none")
    directory.send_file(tx, person, "hearth-memories.md", text, "memory.exported")
    chain.record(tx, "memory.exported", person_id=person.id)


def import_from_hermes(tx: Transaction, person: Person, hermes_home: Path) -> int:
    """Offer what Hermes remembered to this person. See `import_files`."""
    paths = [hermes_home / name for name in HERMES_FILES]
    return import_files(tx, person, [(p.name, p.read_bytes()) for p in paths if p.is_file()])


def import_files(
    tx: Transaction, person: Person, files: Sequence[tuple[str, bytes]], run: Run | None = None
) -> int:
    """Put the files' new notes on one card, and return their number. Without any there is no card.

    Raises Declined for a file that is not text, a full memory, or a person with no direct chat."""
    files = [(one_line(name), data) for name, data in files]
    if run and any(len(data.splitlines()) > _MAX_LINES_FROM_CHAT for _, data in files):
        raise Declined("memory.too_large")
    writing: jobs.Writing = tx.store.batch if tx.can_step_aside else lambda: nullcontext(tx)
    limit = _MAX_NOTES_FROM_CHAT if run else None
    offer = tx.aside(("import", person.id), lambda tx: _prepare(tx, writing, person, files, limit))
    if offer is None:
        return 0
    if offer.review:
        directory.send_file(tx, person, *offer.review, "memory.to_review")
    call = Call(
        kind="memory",
        tool="memory_import",
        arguments=encode_arguments(offer.shown),
        why="memory_import",
        subject=offer.import_id,
    )
    approval, _ = asking.ask(tx, person, call, run)
    if records.call_of(tx, approval).subject == offer.import_id:
        jobs.store_rows(lambda: nullcontext(tx), offer.rows)
    else:  # the same card is waiting already
        entries.drop_proposal(tx, offer.import_id, rejected=False)
    return offer.count


def _prepare(
    tx: Transaction,
    writing: jobs.Writing,
    person: Person,
    files: Sequence[tuple[str, bytes]],
    max_notes: int | None,
) -> _Offer | None:
    """The slow part. Many notes are stored here, as proposals that only the card can accept."""
    known = {entry.view.text for entry in index_cache.read_all(tx, person.id)}
    read = (note for name, data in files for note in notes.read(name, data, person.language))
    new = list({note.text: note for note in read if note.text not in known}.values())
    if not new:
        return None
    if max_notes and len(new) > max_notes:
        raise Declined("memory.too_large")
    characters = sum(len(note.title) + len(note.content) for note in new)
    entries.check_room(tx, person.id, characters)
    import_id = new_id()
    shown, review = _shown(tx, person, [name for name, _ in files], new)
    rows = (row for note in new for row in _rows(tx, person, note, import_id))
    if review or len(new) > _MAX_NOTES_IN_A_TRANSACTION:
        job = MemoryJob(id=import_id, owner_id=person.id, created_at=tx.now)
        job.memories, job.characters = len(new), characters
        with writing() as writer:
            writer.add(job)
        jobs.store_rows(writing, rows)
        return _Offer(import_id, len(new), shown, review, [])
    return _Offer(import_id, len(new), shown, review, list(rows))


def _shown(
    tx: Transaction, person: Person, names: list[str], new: list[Note]
) -> tuple[dict[str, object], tuple[str, str] | None]:
    """The card's fields. Whatever a yes would store is on the card, or in a file just before it."""
    shown: dict[str, object] = {"file": ", ".join(names), "memories": len(new)}
    if shared := sum(note.shared for note in new):
        shown["to_share"] = shared
    texts = [import_card.describe(note, person.language) for note in new]
    if len(new) <= _NOTES_ON_A_CARD and sum(map(len, texts)) <= _CHARACTERS_ON_A_CARD:
        return shown | {"memory": texts}, None
    items = (f"{n}. {visible(text)}".replace("\n", "\n    ") for n, text in enumerate(texts, 1))
    review = "\n".join(items) + "\n"
    name = f"to-review-{tx.fingerprint(person.id, review)[:8]}.txt"
    return shown | {"listed_in": name}, (name, review)


def _rows(
    tx: Transaction, person: Person, note: Note, import_id: str
) -> Iterator[Memory | MemoryRevision]:
    def said_at(version: Note) -> float:
        return min(max(version.said.timestamp(), 0), tx.now) if version.said else tx.now

    memory = Memory(
        **note.model_dump(include={"source", "origin", "collection", "retrieval", "shared"}),
        owner_id=person.id,
        revision=len(note.earlier) + 1,
        status="PROPOSED",
        document=note.document or len(note.content) > wire.CONTENT_LIMIT,
        fingerprint=entries.fingerprint(tx, person.id, note.content),
        import_id=import_id,
        created_at=tx.now,
        updated_at=said_at(note),
    )
    tx.seal(memory, "title", note.title)
    tx.seal(memory, "content", note.content)
    yield memory
    for number, old in enumerate(reversed(note.earlier), 1):
        view = wire.MemoryView(**old.model_dump(), id="", revision=number, updated_at=said_at(old))
        yield entries.revision_row(tx, memory, view)
