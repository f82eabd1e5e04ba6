"""Marking, checking and closing the household's group."""

from hearth.wire import group as wire
from hearth.wire.base import Declined, Done
from hearth_sidecar.core.people import directory, group
from hearth_sidecar.core.people.tables import Account
from hearth_sidecar.core.runs import group_conversations
from hearth_sidecar.core.runs.tables import Conversation
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.tool_registry import Toolbox

tools = Toolbox()


@tools.serve(wire.CHECK_GROUP)
def check_group(tx: Transaction, request: wire.CheckGroup) -> wire.GroupState:
    marked = group.marked(tx)
    if request.chat and not group.is_marked_chat(tx, request.chat):
        marked = None
    conversation = tx.first(Conversation, Conversation.session_id == request.session_id)
    return wire.GroupState(
        state="other" if marked is None else "open" if marked.is_open else "closed",
        chat=marked.address if marked else None,
        accounts=_accounts(tx),
        must_restart=bool(conversation and group_conversations.is_over(tx, conversation)),
    )


@tools.serve(wire.MARK_GROUP)
def mark_group(tx: Transaction, request: wire.MarkGroup) -> Done:
    admin = directory.speaking_admin(tx, request.account)
    if not set(request.present) <= set(_accounts(tx)):
        raise Declined("group.cannot_count")
    if not any(account.id in request.present for account in directory.accounts(tx, admin)):
        raise Declined("group.not_in_it")
    group.mark(tx, request.chat, admin)
    return Done(ok=True)


@tools.serve(wire.UNMARK_GROUP)
def unmark_group(tx: Transaction, request: wire.UnmarkGroup) -> Done:
    admin = directory.speaking_admin(tx, request.account)
    if group.marked(tx) is None:
        raise Declined("group.none")
    return Done(ok=group.close(tx, "admin", by=admin))


@tools.serve(wire.CLOSE_GROUP)
def close_group(tx: Transaction, request: wire.CloseGroup) -> Done:
    return Done(ok=group.is_open_chat(tx, request.chat) and group.close(tx, request.because))


@tools.serve(wire.MOVE_GROUP)
def move_group(tx: Transaction, request: wire.MoveGroup) -> Done:
    if ours := group.is_marked_chat(tx, request.chat):
        group.move(tx, request.new_chat_id)
    return Done(ok=ours)


def _accounts(tx: Transaction) -> tuple[str, ...]:
    """A disabled person is a stranger to the group."""
    active = {person.id for person in directory.active(tx)}
    accounts = tx.all(Account)
    return tuple(one.id for one in accounts if one.person_id in active and not one.event_source)
