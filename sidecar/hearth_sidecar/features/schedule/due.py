"""Which reminders and chores a person or a group may see, and which of those are due."""

from contextlib import suppress

from sqlmodel import col, or_

from hearth.wire.agenda import arrival_note
from hearth.wire.attention import SHORT_ID_LENGTH
from hearth.wire.brief import DueLine
from hearth.wire.people import Address
from hearth.wire.runs import OpenRun, Outcome
from hearth_sidecar.base.durations import HOUR
from hearth_sidecar.core.people import group as household_group
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.people.wording import local_time
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.sealed import Unreadable

from . import reminders
from .tables import Reminder

MAX_ARRIVALS_IN_A_NOTE = 3
MAX_ARRIVAL_AGE_SECONDS = 12 * HOUR


def visible(tx: Transaction, person: Person, group: Address | None = None) -> list[Reminder]:
    """What a person may see in their own chat, or in this group. The soonest come first."""
    if group:
        return _in_group(tx, group)
    theirs = or_(
        Reminder.owner_id == person.id,
        Reminder.recipient_id == person.id,
        col(Reminder.turns).contains(person.id),
        col(Reminder.chore),
        col(Reminder.household),
    )
    return tx.all(Reminder, theirs, order=col(Reminder.due_at))


def for_person(tx: Transaction, person: Person, until: float) -> list[DueLine]:
    """A person's own reminders and chores up to a time, and their chores that are not done."""
    theirs = (Reminder.recipient_id == person.id, Reminder.group == "")
    return _items(tx, tx.all(Reminder, *theirs, order=col(Reminder.due_at)), until)


def for_group(tx: Transaction, address: Address, until: float) -> list[DueLine]:
    """The same for a group. Only the household's, while it is open, sees the chores."""
    return _items(tx, _in_group(tx, address), until)


def arrivals(tx: Transaction, person: Person, turn: OpenRun) -> tuple[Outcome, ...]:
    """The reminders that have lately reached the chat of this turn, for the model's note."""
    if turn.room.kind == "direct":
        theirs = (Reminder.recipient_id == person.id, Reminder.group == "")
        here = tx.all(Reminder, Reminder.state == "ARRIVED", *theirs)
    elif turn.room.kind == "group":
        here = [one for one in _in_group(tx, turn.room.address) if one.group]
    else:
        return ()

    def is_answered(one: Reminder) -> bool:
        return turn.reply_to in one.message_ids.split()

    lately = [
        one
        for one in sorted(here, key=lambda one: (is_answered(one), one.arrived_at or 0))
        if one.state == "ARRIVED"
        and (is_answered(one) or tx.now - (one.arrived_at or 0) < MAX_ARRIVAL_AGE_SECONDS)
    ]
    found = []
    for one in lately[-MAX_ARRIVALS_IN_A_NOTE:]:
        own = one.own_words and one.owner_id == person.id and turn.room.kind == "direct"
        local = local_time(one.arrived_at or 0, person)
        with suppress(Unreadable):  # a damaged reminder must not cost them the turn
            text = tx.unseal(one, "text") if own else ""
            note = arrival_note(one.id[:SHORT_ID_LENGTH], f"{local:%H:%M}", text)
            key = f"{one.id}:{one.arrived_at}"
            found.append(Outcome(id=key, tool="reminder", state="SUCCEEDED", note=note))
    return tuple(found)


def _in_group(tx: Transaction, chat: Address) -> list[Reminder]:
    is_open = household_group.is_open_chat(tx, chat)

    def belongs(reminder: Reminder) -> bool:
        if reminder.chore or reminder.household:
            return is_open
        group = reminders.group_of(reminder)
        return bool(group and (group.platform, group.chat_id) == (chat.platform, chat.chat_id))

    shared = or_(Reminder.group != "", col(Reminder.chore))
    return [one for one in tx.all(Reminder, shared, order=col(Reminder.due_at)) if belongs(one)]


def _items(tx: Transaction, found: list[Reminder], until: float) -> list[DueLine]:
    return [
        DueLine(
            text=tx.unseal(one, "text"),
            due_at=one.due_at,
            chore=one.chore,
            name="" if one.group else tx.get(Person, one.recipient_id).name,
        )
        for one in found
        if (one.state == "WAITING" and one.due_at <= until)
        or (one.chore and one.state == "ARRIVED")
    ]
