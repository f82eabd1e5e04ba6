"""Reminders and chores. They need no model and no timer: each is an outbox row that is due later.

One that repeats is a series of rows. When a row arrives, it hands the rule on to a new one."""

import json
from collections.abc import Sequence
from datetime import time

from sqlmodel import col, or_

from hearth.wire.base import Declined, Wire
from hearth.wire.calls import Call
from hearth.wire.i18n import quoted, say
from hearth.wire.outbox import Notice
from hearth.wire.people import Address
from hearth.wire.repeats import Repeat
from hearth.wire.schedule import ReminderView
from hearth_sidecar.base.durations import HOUR, WEEK
from hearth_sidecar.core.approvals.handlers import CardHandler
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.outbox import queue
from hearth_sidecar.core.outbox.tables import OutboxRow
from hearth_sidecar.core.people import directory
from hearth_sidecar.core.people import group as household_group
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.people.wording import at_clock, button, local_time, time_words
from hearth_sidecar.core.runs import receipts
from hearth_sidecar.core.runs.tables import Run
from hearth_sidecar.store.database import Transaction

from . import recurrence
from .tables import Reminder
from .undo import Undoing

MAX_WAITING_REMINDERS = 200
LATE_AFTER_SECONDS = 120
NUDGE_AFTER_SECONDS = 2 * HOUR

_NIGHT_FROM, _NIGHT_UNTIL = time(22), time(8)  # a nudge waits for the morning
# The columns that the next row of a series takes over.
_HANDED_ON = (
    "owner_id", "group", "household", "created_at", "repeat",
    "timezone", "turns", "chore", "own_words",
)  # fmt: skip


class Details(Wire):
    """What a reminder may have beyond a text, a time and a recipient."""

    repeat: Repeat | None = None
    turns: tuple[str, ...] = ()  # ids
    chore: bool = False
    household: bool = False
    own_words: bool = False


_PLAIN = Details()


def draft(
    tx: Transaction,
    owner: Person,
    recipient: Person,
    due_at: float,
    group: Address | None,
    details: Details,
) -> Reminder:
    """A reminder that has no text yet, and is not stored."""
    reminder = Reminder(
        owner_id=owner.id,
        recipient_id=recipient.id,
        group=group.model_dump_json() if group else "",
        turns=" ".join(details.turns),
        due_at=due_at,
        created_at=tx.now,
        **details.model_dump(include={"chore", "household", "own_words"}),
    )
    if details.repeat:
        set_rule(tx, reminder, details.repeat, owner.timezone)
    return reminder


def create(
    tx: Transaction,
    owner: Person,
    recipient: Person,
    text: str,
    due_at: float,
    group: Address | None = None,
    details: Details = _PLAIN,
    run: Run | None = None,
) -> Reminder:
    waiting = tx.all(Reminder, Reminder.owner_id == owner.id, Reminder.state == "WAITING")
    if len(waiting) >= MAX_WAITING_REMINDERS:
        raise Declined("reminder.too_many")
    reminder = draft(tx, owner, recipient, due_at, group, details)
    tx.seal(tx.add(reminder), "text", text)
    requeue(tx, reminder)
    chain.record(tx, "reminder.set", person_id=owner.id, subject=reminder.id)
    for_others = "_for" * bool(group or recipient.id != owner.id or details.turns)
    message = f"reminder.{'repeats' if details.repeat else 'set'}{for_others}"
    receipts.send(
        tx,
        run,
        owner,
        "chore.set" if details.chore else message,
        ((button(owner, "reminder.cancel", f"/schedules cancel {reminder.id}"),),),
        in_room=bool(group or details.chore),
        name=recipients_in_words(tx, reminder, owner),
        time=when_words(reminder, owner),
        text=quoted(text),
    )
    return reminder


def create_approved(tx: Transaction, owner: Person, call: Call) -> bool:
    stored = json.loads(call.subject)
    details = Details.model_validate(stored.get("details", {}))
    people = [tx.get(Person, one) for one in (stored["recipient_id"], *details.turns)]
    group = household_group.address(tx) if details.household else None
    if any(one.status != "active" for one in people) or (details.household and group is None):
        return False
    text = json.loads(call.arguments)["text"]
    try:
        create(tx, owner, people[0], text, stored["due_at"], group, details)
    except Declined:
        return False
    return True


def set_rule(tx: Transaction, reminder: Reminder, repeat: Repeat, timezone: str) -> None:
    repeat, reminder.due_at = recurrence.first(repeat, timezone, tx.now)
    reminder.repeat, reminder.timezone = repeat.model_dump_json(), timezone
    reminder.slot_at = reminder.due_at


def involving(tx: Transaction, person: Person) -> list[Reminder]:
    either = or_(Reminder.owner_id == person.id, Reminder.recipient_id == person.id)
    return tx.all(Reminder, either, order=col(Reminder.due_at))


def of_series(tx: Transaction, series: str) -> list[Reminder]:
    return tx.all(Reminder, or_(Reminder.id == series, Reminder.series_id == series))


def remove(tx: Transaction, reminder_id: str) -> None:
    tx.delete_all(OutboxRow, OutboxRow.subject == reminder_id)
    tx.delete_all(Reminder, Reminder.id == reminder_id)


def check_may_change(reminder: Reminder, person: Person) -> None:
    """A child may tick off or snooze what the household shares, but not change or cancel it."""
    shared = reminder.chore or reminder.group or reminder.turns
    if shared and person.role == "child" and person.id != reminder.owner_id:
        raise Declined("chore.adults_only")


def cancel(tx: Transaction, reminder: Reminder, by: Person) -> None:
    """Cancel a reminder with all its later times."""
    check_may_change(reminder, by)
    chain.record(tx, "reminder.cancelled", person_id=by.id, subject=reminder.id)
    for one in of_series(tx, reminder.series):
        remove(tx, one.id)


def finish(tx: Transaction, reminder: Reminder, by: Person) -> None:
    """Tick off this one time, even before it has come."""
    _hand_on(tx, reminder)
    reminder.state, reminder.done_by = "DONE", by.id
    reminder.arrived_at = reminder.arrived_at or tx.now
    requeue(tx, reminder)
    chain.record(tx, "reminder.done", person_id=by.id, subject=reminder.id)


def move(tx: Transaction, reminder: Reminder, due_at: float, by: Person) -> None:
    """Move this one time. Later times stay where the rule has them."""
    if due_at <= tx.now:
        raise Declined("schedule.past")
    if reminder.repeat and due_at > reminder.slot_at:
        _hand_on(tx, reminder)  # or the times in between would be lost
    reminder.state, reminder.due_at = "WAITING", due_at
    requeue(tx, reminder)
    chain.record(tx, "reminder.moved", person_id=by.id, subject=reminder.id)


def skip_past(tx: Transaction, reminder: Reminder) -> None:
    """Drop a time that has passed, and keep the later ones."""
    _hand_on(tx, reminder)
    remove(tx, reminder.id)


def leave(tx: Transaction, person: Person) -> None:
    """Cancel what was set by or for someone who leaves. Where people take turns, the rest go on."""
    for reminder in tx.all(Reminder, col(Reminder.turns).contains(person.id)):
        if reminder.recipient_id == person.id and reminder.state == "WAITING":
            reminder.recipient_id = _next_in_turn(reminder)
            requeue(tx, reminder)
        reminder.turns = " ".join(one for one in reminder.turns.split() if one != person.id)
    for reminder in involving(tx, person):
        remove(tx, reminder.id)


def requeue(tx: Transaction, reminder: Reminder) -> None:
    """Give a reminder the outbox row that its state calls for, if any."""
    tx.delete_all(OutboxRow, OutboxRow.subject == reminder.id)
    if reminder.state == "WAITING":
        due_at = reminder.due_at
    elif reminder.state == "ARRIVED" and reminder.chore and not reminder.nudged:
        due_at = _nudge_time(reminder, tx.get(Person, reminder.recipient_id))
    else:
        return
    queue.reserve(tx, reminder.recipient_id, "reminder", reminder.id).due_at = due_at


def is_held(tx: Transaction, reminder_id: str) -> bool:
    """Whether a reminder waits, as the house is paused or either person has stopped."""
    reminder = tx.get(Reminder, reminder_id)
    people = (tx.get(Person, one) for one in (reminder.owner_id, reminder.recipient_id))
    return any(directory.stopped(tx, person) for person in people)


def note_failure(tx: Transaction, reminder_id: str, for_good: bool) -> None:
    reminder = tx.get(Reminder, reminder_id)
    reminder.group_refused |= bool(reminder.group) and for_good


def note_delivery(tx: Transaction, reminder_id: str, message_ids: Sequence[str]) -> None:
    reminder = tx.get(Reminder, reminder_id)
    reminder.nudged |= reminder.state == "ARRIVED"
    reminder.state, reminder.arrived_at = "ARRIVED", tx.now
    reminder.message_ids = " ".join((*reminder.message_ids.split()[-4:], *message_ids))
    for earlier in of_series(tx, reminder.series):
        if earlier.state != "WAITING" and earlier.slot_at < reminder.slot_at:
            remove(tx, earlier.id)
    _hand_on(tx, reminder)
    requeue(tx, reminder)


def notice(tx: Transaction, reminder_id: str) -> Notice | None:
    """Word a reminder when delivery is claimed, which is when it is known to be late."""
    reminder = tx.get(Reminder, reminder_id)
    owner, recipient = tx.get(Person, reminder.owner_id), tx.get(Person, reminder.recipient_id)
    chat, language = directory.direct_chat(tx, recipient), recipient.language
    kind, is_nudge = "chore" if reminder.chore else "reminder", reminder.state == "ARRIVED"
    message = f"{kind}.due_from" if reminder.group or owner.id != recipient.id else f"{kind}.due"
    message = "chore.nudge" if is_nudge else message
    if reminder.group:
        group = household_group.address(tx) if reminder.household else group_of(reminder)
        if group is None or reminder.group_refused:
            message = "reminder.group_refused"
        else:
            set_in = group_of(reminder)  # which may be one of the group's topics
            chat = set_in if household_group.is_open_chat(tx, set_in) else group
    text = say(language, message, name=owner.name, text=quoted(tx.unseal(reminder, "text")))
    if tx.now - reminder.due_at > LATE_AFTER_SECONDS and not is_nudge:
        due = time_words(reminder.due_at, recipient)
        text += "\n" + say(language, "reminder.late", time=due)
    buttons = (
        button(recipient, "reminder.done", f"/schedules done {reminder.id}"),
        button(recipient, "reminder.snooze", f"/schedules snooze {reminder.id}"),
        button(recipient, "reminder.tomorrow", f"/schedules tomorrow {reminder.id}"),
    )
    return Notice(to=chat, text=text, buttons=(buttons,)) if chat else None


def prune(tx: Transaction) -> None:
    tx.delete_all(Reminder, Reminder.state != "WAITING", col(Reminder.arrived_at) < tx.now - WEEK)


def group_of(reminder: Reminder) -> Address | None:
    return Address.model_validate_json(reminder.group) if reminder.group else None


def when_words(reminder: Reminder, reader: Person) -> str:
    due = time_words(reminder.due_at, reader)
    if rule := reminder.rule:
        words = recurrence.in_words(rule, reminder.timezone, reader)
        if reminder.timezone == reader.timezone:
            words = words.removesuffix(f" ({reader.timezone})")
        return say(reader.language, "repeat.next", rule=words, time=due)
    return due


def recipients_in_words(tx: Transaction, reminder: Reminder, reader: Person) -> str:
    if reminder.group:
        return say(reader.language, "reminder.the_group")
    turns = reminder.turns.split()
    if len(turns) < 2 or not reminder.repeat:
        return tx.get(Person, reminder.recipient_id).name
    first = turns.index(reminder.recipient_id)
    names = (tx.get(Person, one).name for one in (*turns[first:], *turns[:first]))
    return say(reader.language, "reminder.in_turn", names=", ".join(names))


def view(tx: Transaction, reminder: Reminder, reader: Person) -> ReminderView:
    only_theirs = reminder.recipient_id == reader.id and not (reminder.group or reminder.turns)
    to = "" if only_theirs and not reminder.chore else recipients_in_words(tx, reminder, reader)
    if reminder.chore and reminder.done_by:
        to = tx.get(Person, reminder.done_by).name
    return ReminderView.model_validate(
        {
            "id": reminder.id,
            "text": tx.unseal(reminder, "text"),
            "due_at": reminder.due_at,
            "when": when_words(reminder, reader),
            "to": to,
            "sender": directory.name_unless_own(tx, reminder.owner_id, reader.id),
            "chore": reminder.chore,
            "status": "" if reminder.state == "WAITING" else reminder.state.lower(),
        }
    )


def _hand_on(tx: Transaction, reminder: Reminder) -> None:
    """Pass the rule to a new row, for the next time that is still to come."""
    if (rule := reminder.rule) is None:
        return
    if due_at := recurrence.next_after(rule, reminder.timezone, max(reminder.slot_at, tx.now)):
        following = Reminder(
            **{name: getattr(reminder, name) for name in _HANDED_ON},
            series_id=reminder.series,
            recipient_id=_next_in_turn(reminder),
            due_at=due_at,
            slot_at=due_at,
        )
        tx.seal(following, "text", tx.unseal(reminder, "text"))
        requeue(tx, tx.add(following))
    reminder.repeat = ""


def _next_in_turn(reminder: Reminder) -> str:
    turns = reminder.turns.split() or [reminder.recipient_id]
    return turns[(turns.index(reminder.recipient_id) + 1) % len(turns)]


def _nudge_time(reminder: Reminder, recipient: Person) -> float:
    moment = (reminder.arrived_at or reminder.due_at) + NUDGE_AFTER_SECONDS
    local = local_time(moment, recipient)
    if _NIGHT_UNTIL <= local.time() < _NIGHT_FROM:
        return moment
    return at_clock(_NIGHT_UNTIL, local, days_later=local.time() >= _NIGHT_FROM)


CARD = CardHandler(
    "reminder",
    lambda tx, yes: create_approved(tx, yes.requester, yes.call),
    sends_receipt="on_success",
)
UNDOING = Undoing("reminder", Reminder, of_series, lambda tx, one: remove(tx, one.id), requeue)
