"""A run's request for a reminder: whom it is for, and whether that takes a card."""

import json

from hearth.wire import schedule as wire
from hearth.wire.base import Declined
from hearth.wire.calls import Call, encode_arguments
from hearth.wire.i18n import say
from hearth.wire.people import Address
from hearth.wire.runs import Room
from hearth_sidecar.core.approvals import asking
from hearth_sidecar.core.people import directory, nicknames
from hearth_sidecar.core.people import group as household_group
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.runs import conversations
from hearth_sidecar.core.runs.tables import Conversation, Run
from hearth_sidecar.store.database import Transaction

from . import reminders
from .tables import Reminder


def set_or_ask(tx: Transaction, run: Run, request: wire.SetReminder) -> Reminder | None:
    """Set a reminder. None if it waits on a card, as others would read words that nobody typed."""
    owner, conversation = tx.get(Person, run.person_id), tx.get(Conversation, run.conversation_id)
    room = conversations.room_of(conversation)
    if request.chore and room.kind == "group" and not household_group.is_open_room(tx, room):
        raise Declined("chore.household_only")
    group = _group(tx, room) if request.to.casefold() == wire.THIS_GROUP else None
    names = () if group else (request.to, *request.then_to)
    people = list({one.id: one for one in (_named(tx, owner, name) for name in names)}.values())
    if (group and request.then_to) or (len(people) > 1 and not request.repeat):
        raise Declined("reminder.turns_need_repeat")
    recipient = people[0] if people else owner
    details = reminders.Details(
        repeat=request.repeat,
        turns=tuple(one.id for one in people) if len(people) > 1 else (),
        chore=request.chore,
        household=household_group.is_open_chat(tx, group),
        own_words=room.kind == "direct" and not conversation.mark,
    )
    if group and room.kind == "group":
        others_read = False  # that group reads whatever the model says there anyway
    else:
        others_read = bool(group or request.chore or details.turns or recipient.id != owner.id)
    if group and others_read and not details.household:
        raise Declined("chore.household_only")
    if request.first_hand or not others_read:
        text, due_at = request.text, request.due_at
        return reminders.create(tx, owner, recipient, text, due_at, group, details, run)
    draft = reminders.draft(tx, owner, recipient, request.due_at, group, details)
    asking.ask(tx, owner, _card(tx, draft, request.text, details), run)
    return None


def _group(tx: Transaction, room: Room) -> Address:
    if group := room.address if room.kind == "group" else household_group.address(tx):
        return group
    raise Declined("reminder.no_group")


def _named(tx: Transaction, owner: Person, name: str) -> Person:
    if name.casefold() in ("", wire.ONESELF):
        person = directory.find_by_name(tx, name) or owner
    else:
        person = nicknames.resolve(tx, owner, name)
    if not directory.direct_chat(tx, person):
        raise Declined("reminder.unreachable")
    return person


def _card(tx: Transaction, draft: Reminder, text: str, details: reminders.Details) -> Call:
    owner = tx.get(Person, draft.owner_id)
    shown = {
        "to": reminders.recipients_in_words(tx, draft, owner),
        "when": reminders.when_words(draft, owner),
        "text": text,
    }
    stored = {"recipient_id": draft.recipient_id, "due_at": draft.due_at}
    return Call(
        kind="reminder",
        tool="reminder_create",
        title=say(owner.language, "chore.card") if details.chore else "",
        arguments=encode_arguments(shown),
        why="chore" if details.chore else "reminder",
        subject=json.dumps(stored | {"details": details.model_dump(mode="json")}),
    )
