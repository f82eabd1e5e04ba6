"""Marking the receipts that may need no message of their own. The plugin decides."""

import json

from hearth.wire.card_layout import in_full
from hearth.wire.i18n import say
from hearth.wire.outbox import InPlace, Notice
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.runs import conversations
from hearth_sidecar.core.runs.tables import Conversation
from hearth_sidecar.store.database import Transaction

from . import records
from .tables import Approval, CardCopy


def placed(tx: Transaction, receipt: Notice, card_id: str, reader_id: str) -> Notice:
    """Only for a card with one call, which went as its approver wanted. An order's card stays."""
    approvals = records.on_card(tx, card_id)
    if len(approvals) != 1 or approvals[0].state not in ("SUCCEEDED", "REJECTED"):
        return receipt
    (approval,) = approvals
    if records.call_of(tx, approval).order:
        return receipt
    if approval.decided_by == reader_id:
        return receipt.model_copy(update={"in_place": _on_the_card(tx, receipt, approval)})
    if approval.owner_id == reader_id and _model_tells_result(tx, approval):
        return receipt.model_copy(update={"unless_answered": approval.id})
    return receipt


def _on_the_card(tx: Transaction, receipt: Notice, approval: Approval) -> InPlace | None:
    theirs = (CardCopy.card_id == approval.card_id, CardCopy.approver_id == approval.decided_by)
    copy = tx.first(CardCopy, *theirs, CardCopy.delivered, CardCopy.chat_id == receipt.to.chat_id)
    shown = json.loads(copy.message_ids) if copy else []
    if approval.channel != "tap" or len(shown) != 1:
        return None
    lines, language = [receipt.text], tx.get(Person, approval.decided_by).language
    if approval.finished_at is not None:  # it ran outside, so the chat keeps what was approved
        what = in_full(records.call_of(tx, approval), language)
        lines = [say(language, "receipt.SUCCEEDED", what=what)]
    if approval.owner_id != approval.decided_by:
        lines.append(say(language, "receipt.asked_by", name=tx.get(Person, approval.owner_id).name))
    return InPlace(message_id=shown[0], text="\n".join(lines))


def _model_tells_result(tx: Transaction, approval: Approval) -> bool:
    if not approval.woken or records.is_change(records.call_of(tx, approval)):
        return False
    return conversations.room_of(tx.get(Conversation, approval.conversation_id)).kind == "direct"
