"""Receipts: what Hearth tells a person that it did. Those of one turn go as one message."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from pydantic import TypeAdapter
from sqlmodel import col

from hearth.wire.i18n import say
from hearth.wire.outbox import Button, Notice
from hearth.wire.receipts import merged
from hearth_sidecar.core.outbox import queue
from hearth_sidecar.core.outbox.tables import OutboxRow
from hearth_sidecar.core.people import directory
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.sealed import Unreadable

from . import conversations
from .tables import Run

KIND = "receipt"

_MAX_HOLD_SECONDS = 20  # for a turn that goes on working, or is never seen to end
_PARTS = TypeAdapter(list[Notice])


def send(
    tx: Transaction,
    run: Run | None,
    person: Person,
    message: str,
    buttons: tuple[tuple[Button, ...], ...] = (),
    *,
    in_room: bool = False,
    **params: str,
) -> None:
    """Send a receipt to the person, or with `in_room` to the group where they asked.

    Put Undo first: where several receipts become one, each keeps only its first button."""
    room = conversations.room_of_run(tx, run) if run and in_room else None
    chat = room.address if room and room.kind == "group" else directory.direct_chat(tx, person)
    if chat:
        text = say(person.language, message, **params)
        add(tx, run, person, Notice(to=chat, text=text, buttons=buttons))


def add(tx: Transaction, run: Run | None, person: Person, receipt: Notice) -> None:
    """Queue a receipt that is worded already. It joins any of the same turn that still wait."""
    _join(tx, _subject(run.root if run else ""), person, receipt)


def add_for_card(tx: Transaction, card_id: str, person: Person, receipt: Notice) -> None:
    """Queue a receipt that joins those of the card's other calls."""
    _join(tx, _subject(card_id), person, receipt)


@contextmanager
def as_the_cards(tx: Transaction, card_id: str) -> Iterator[None]:
    """Count the receipts that are queued meanwhile as this card's."""
    last = queue.last_position(tx)
    yield
    for row in tx.all(OutboxRow, OutboxRow.kind == KIND, OutboxRow.position > last):
        row.subject = _subject(card_id)


def about(row: OutboxRow) -> str:
    """The id of the run or the card whose receipts these are."""
    return row.subject.removeprefix(_subject(""))


def wait_for_card(tx: Transaction, card_id: str, is_running: bool) -> None:
    """Keep back a card's receipts while more of its calls are running."""
    for row in tx.all(OutboxRow, OutboxRow.subject == _subject(card_id), OutboxRow.attempts == 0):
        row.due_at = row.created_at + _MAX_HOLD_SECONDS if is_running and not row.leased_at else 0
    tx.after_commit["outbox"] = tx.store.on_work


def notice(tx: Transaction, row: OutboxRow) -> Notice:
    return merged(_parts(tx, row))


def hold(tx: Transaction, answering: tuple[str, ...]) -> None:
    """Keep back the receipts of these runs, which may yet do more."""
    subjects = {_subject(run_id): run_id for run_id in answering}
    for row in tx.all(OutboxRow, col(OutboxRow.subject).in_(subjects)) if subjects else ():
        if row.leased_at is None and tx.get(Run, subjects[row.subject]).ended_at is None:
            row.due_at = max(row.due_at, row.created_at + _MAX_HOLD_SECONDS)


def release(tx: Transaction, run: Run) -> None:
    queue.reschedule(tx, _subject(run.id), 0)


def _join(tx: Transaction, subject: str, person: Person, receipt: Notice) -> None:
    """Add the receipt to an unsent row with the same subject and chat, or else queue a new row."""
    waiting = (OutboxRow.subject == subject, col(OutboxRow.leased_at).is_(None))
    for row in tx.all(OutboxRow, OutboxRow.owner_id == person.id, *waiting):
        with suppress(Unreadable):
            if not row.attempts and (parts := _parts(tx, row))[0].to == receipt.to:
                tx.seal(row, "work", _PARTS.dump_json([*parts, receipt]).decode())
                return
    row = queue.reserve(tx, person.id, KIND, subject)
    tx.seal(row, "work", _PARTS.dump_json([receipt]).decode())


def _subject(run_or_card_id: str) -> str:
    return f"{KIND}:{run_or_card_id}"


def _parts(tx: Transaction, row: OutboxRow) -> list[Notice]:
    return _PARTS.validate_json(tx.unseal(row, "work"))
