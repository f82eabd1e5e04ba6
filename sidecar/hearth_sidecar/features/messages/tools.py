from hearth.wire import household as wire
from hearth.wire.base import Declined, Done
from hearth.wire.calls import Call, encode_arguments
from hearth_sidecar.core.approvals import asking
from hearth_sidecar.core.people import directory, nicknames
from hearth_sidecar.core.people.tables import Account, Person
from hearth_sidecar.core.runs.conversations import is_tainted
from hearth_sidecar.core.runs.tables import Run
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.tool_registry import Toolbox

from . import messages
from .tables import HouseMessage

tools = Toolbox()


@tools.serve(wire.SEND_MESSAGE)
def send_message(tx: Transaction, request: wire.SendMessage) -> wire.MessageSent:
    run = tx.get(Run, request.run_id)
    sender = tx.get(Person, run.person_id)
    recipient = nicknames.resolve(tx, sender, request.to)
    if recipient.id == sender.id:
        raise Declined("household.yourself")
    if not messages.is_reachable(tx, recipient):
        raise Declined("household.unreachable")
    # Outside text could choose who gets the words, and a second message could shuffle them.
    is_meant = recipient.id not in request.earlier and (
        not is_tainted(tx, run) or nicknames.is_named(tx, sender, recipient, request.typed)
    )
    if request.is_typed and is_meant:
        messages.send(tx, sender, recipient, request.text, run)
        return wire.MessageSent(recipient_id=recipient.id, needs_approval=False)
    call = Call(
        kind="message",
        tool="message_send",
        arguments=encode_arguments({"to": recipient.name, "text": request.text}),
        why="message_recipient" if request.is_typed else "message_words",
        subject=recipient.id,
    )
    asking.ask(tx, sender, call, run)
    return wire.MessageSent(recipient_id=recipient.id, needs_approval=True)


@tools.serve(wire.ANSWER_MESSAGE)
def answer_message(tx: Transaction, request: wire.AnswerMessage) -> Done:
    person = directory.speaker(tx, request.account)
    chat = directory.chat_of(tx.get(Account, request.account))
    if chat is None:
        return Done(ok=False)
    message = (
        tx.db.get(HouseMessage, request.id)
        if request.id
        else messages.shown_in(tx, person, chat, request.reply_to)
    )
    if message is None or message.recipient_id != person.id:
        return Done(ok=False)
    directory.check_not_stopped(tx, person)
    if len(request.text) > wire.MAX_MESSAGE_CHARACTERS:
        raise Declined("chat.too_long", limit=f"{wire.MAX_MESSAGE_CHARACTERS:,}")
    messages.answer(tx, person, message, request.text, chat)
    return Done(ok=True)
