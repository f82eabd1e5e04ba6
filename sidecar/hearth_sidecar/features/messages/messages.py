"""Messages between housemates: sending, delivery and answers."""

import json
from collections.abc import Sequence

from sqlmodel import col, func, select

from hearth.wire.base import Declined
from hearth.wire.i18n import one_line, quoted, say
from hearth.wire.outbox import Button, ClearButtons, InPlace, Notice
from hearth.wire.people import Address
from hearth_sidecar.base.durations import DAY, HOUR
from hearth_sidecar.core.approvals.handlers import Approved, CardHandler
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.outbox import queue
from hearth_sidecar.core.people import directory
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.runs import receipts
from hearth_sidecar.core.runs.tables import Run
from hearth_sidecar.store.database import Transaction

from .tables import HouseMessage

OUTBOX_KIND = "message"
MAX_MESSAGES_A_DAY = 200  # from one person
KEPT_DAYS = 30

_LATELY = 3 * HOUR
_QUICK_ANSWERS = ("yes", "no", "ok")


def is_reachable(tx: Transaction, person: Person) -> bool:
    return bool(directory.direct_chat(tx, person)) and not directory.stopped(tx, person)


def send(
    tx: Transaction,
    sender: Person,
    recipient: Person,
    text: str,
    run: Run | None = None,
) -> None:
    _queue(tx, sender, recipient, text)
    receipts.send(tx, run, sender, "message.sent", name=recipient.name, text=quoted(text))


def _queue(
    tx: Transaction, sender: Person, recipient: Person, text: str, answers_id: str = ""
) -> None:
    today = (HouseMessage.owner_id == sender.id, HouseMessage.created_at > tx.now - DAY)
    if tx.db.exec(select(func.count()).where(*today)).one() >= MAX_MESSAGES_A_DAY:
        raise Declined("message.too_many")
    message = HouseMessage(
        owner_id=sender.id, recipient_id=recipient.id, answers_id=answers_id, created_at=tx.now
    )
    tx.seal(tx.add(message), "text", text)
    queue.reserve(tx, recipient.id, OUTBOX_KIND, message.id)
    chain.record(tx, "message.sent", person_id=sender.id, subject=recipient.id)


def answer(
    tx: Transaction, person: Person, message: HouseMessage, text: str, chat: Address
) -> None:
    sender = tx.get(Person, message.owner_id)
    if not is_reachable(tx, sender):
        raise Declined("household.unreachable")
    newest_first = col(HouseMessage.created_at).desc()
    last = tx.first(HouseMessage, HouseMessage.answers_id == message.id, order=newest_first)
    if last and tx.unseal(last, "text") == text:  # a double tap
        return
    _queue(tx, person, sender, text, answers_id=message.id)
    sent = say(person.language, "message.sent", name=sender.name, text=quoted(text))
    is_first_here = not (last or message.answers_id) and message.platform == _place(chat)
    shown = json.loads(message.message_ids) if is_first_here else []
    in_place = None
    if len(shown) == 1:
        question = quoted(tx.unseal(message, "text"))
        earlier = say(person.language, "message.they_wrote", name=sender.name, earlier=question)
        in_place = InPlace(message_id=shown[0], text=f"{sent}\n{earlier}")
    receipts.add(tx, None, person, Notice(to=chat, text=sent, in_place=in_place))
    for message_id in shown[-1:]:
        queue.enqueue(tx, person.id, ClearButtons(to=chat, message_id=message_id))


def shown_in(tx: Transaction, person: Person, chat: Address, shown: str) -> HouseMessage | None:
    return tx.first(
        HouseMessage,
        HouseMessage.recipient_id == person.id,
        HouseMessage.platform == _place(chat),
        col(HouseMessage.message_ids).contains(json.dumps(shown), autoescape=True),
    )


def lately_from(tx: Transaction, person: Person) -> dict[str, float]:
    """When each housemate who wrote to this person lately last did so."""
    recent = tx.all(
        HouseMessage,
        HouseMessage.recipient_id == person.id,
        col(HouseMessage.delivered_at) > tx.now - _LATELY,
        order=col(HouseMessage.created_at),
    )
    return {one.owner_id: one.created_at for one in recent}


def notice(tx: Transaction, message: HouseMessage) -> Notice | None:
    sender, recipient = tx.get(Person, message.owner_id), tx.get(Person, message.recipient_id)
    chat, language = directory.direct_chat(tx, recipient), recipient.language
    if chat is None or sender.status != "active":
        return None
    message.platform = _place(chat)
    words = {"name": sender.name, "text": quoted(tx.unseal(message, "text"))}
    if message.answers_id and (question := tx.db.get(HouseMessage, message.answers_id)):
        earlier = quoted(one_line(tx.unseal(question, "text")))
        return Notice(to=chat, text=say(language, "message.answer_from", earlier=earlier, **words))
    answers = (say(language, f"message.answer_{one}") for one in _QUICK_ANSWERS)
    buttons = tuple(Button(label=one, command=f"/answer {message.id} {one}") for one in answers)
    return Notice(to=chat, text=say(language, "message.from", **words), buttons=(buttons,))


def note_delivery(tx: Transaction, message: HouseMessage, message_ids: Sequence[str]) -> None:
    message.delivered_at, message.message_ids = tx.now, json.dumps(message_ids)


def give_up(tx: Transaction, message: HouseMessage) -> None:
    """Tell the sender, since a message is meant for now."""
    sender, recipient = tx.get(Person, message.owner_id), tx.get(Person, message.recipient_id)
    text = quoted(tx.unseal(message, "text"))
    directory.notify(tx, sender, "message.failed", name=recipient.name, text=text)
    tx.db.delete(message)


def prune(tx: Transaction) -> None:
    tx.delete_all(HouseMessage, HouseMessage.created_at < tx.now - KEPT_DAYS * DAY)


def _place(chat: Address) -> str:
    """The platform with the chat, since a message's id may be unique in its chat only."""
    return f"{chat.platform}:{chat.chat_id}"


def _send_approved(tx: Transaction, yes: Approved) -> bool:
    recipient = tx.get(Person, yes.call.subject)
    if reachable := is_reachable(tx, recipient):
        send(tx, yes.requester, recipient, json.loads(yes.call.arguments)["text"])
    return reachable


CARD = CardHandler("message", _send_approved, sends_receipt="on_success")
