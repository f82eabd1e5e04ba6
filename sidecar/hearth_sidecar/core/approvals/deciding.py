"""The ways out of PENDING: approved, rejected, withdrawn or expired."""

from contextlib import nullcontext
from functools import partial

from hearth.wire.base import Declined
from hearth.wire.calls import Call, State
from hearth.wire.outbox import RunCall
from hearth.wire.policy import GrantSpan
from hearth_sidecar.core.outbox import queue
from hearth_sidecar.core.people import directory
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.policy import grants, rules
from hearth_sidecar.core.runs import receipts
from hearth_sidecar.core.runs.tables import Run
from hearth_sidecar.store import damage
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.sealed import Unreadable

from . import cards, group_endings, records
from .handlers import Approved, CardHandler, CardHandlers
from .tables import Approval, Card


def decide(
    handlers: CardHandlers,
    tx: Transaction,
    approvals: list[Approval],
    approver: Person,
    *,
    approve: bool,
    channel: str,
    grant: GrantSpan | None = None,
) -> None:
    """Settle those of these calls that are still open. The first answer wins."""
    still_open = [a for a in approvals if a.state == "PENDING" and a.expires_at > tx.now]
    if not still_open:
        raise Declined("answer.decided")
    for approval in still_open:
        approvers = records.approvers(tx, tx.get(Card, approval.card_id))
        if approver.id not in {person.id for person in approvers}:
            raise Declined("answer.unknown_code")
        requester = tx.get(Person, approval.owner_id)
        approval.decided_at, approval.decided_by, approval.channel = tx.now, approver.id, channel
        if approver.id != requester.id:
            message = "receipt.approved_by" if approve else "receipt.rejected_by"
            # After a yes, the requester's own receipt says all that they need.
            for other in approvers if approve else (requester, *approvers):
                if other.id != approver.id:
                    records.tell(tx, other, message, approval, name=approver.name)
        if approve:
            _approve(handlers, tx, approval, requester, grant, alone=len(still_open) == 1)
        else:
            _drop(handlers, tx, approval, "REJECTED", [approver])


def withdraw(handlers: CardHandlers, tx: Transaction, approval: Approval, channel: str) -> None:
    approval.channel = channel
    _drop(handlers, tx, approval, "WITHDRAWN", [tx.get(Person, approval.owner_id)])


def withdraw_corrected(
    handlers: CardHandlers, tx: Transaction, approvals: list[Approval], channel: str
) -> None:
    """Withdraw calls that their owner has just corrected. An answer to that is on its way, so a
    card that is withdrawn whole says so itself, without a further message."""
    if not approvals:
        return
    owner = tx.get(Person, approvals[0].owner_id)
    in_place = cards.replace_with(tx, owner, approvals, "receipt.WITHDRAWN")
    for guardian in records.approvers(tx, tx.get(Card, approvals[0].card_id)):
        if guardian.id != owner.id:  # or their copy would go on asking
            cards.replace_with(tx, guardian, approvals, "receipt.WITHDRAWN")
    for approval in approvals:
        approval.channel = channel
        _drop(handlers, tx, approval, "WITHDRAWN", [] if in_place else [owner])


def expire_overdue(handlers: CardHandlers, tx: Transaction) -> None:
    overdue = tx.all(Approval, Approval.state == "PENDING", Approval.expires_at <= tx.now)
    damage.each(
        tx, overdue, partial(_expire, handlers), lambda tx, one: records.move(tx, one, "EXPIRED")
    )


def _expire(handlers: CardHandlers, tx: Transaction, approval: Approval) -> None:
    _drop(handlers, tx, approval, "EXPIRED", [tx.get(Person, approval.owner_id)])


def _approve(
    handlers: CardHandlers,
    tx: Transaction,
    approval: Approval,
    requester: Person,
    grant: GrantSpan | None,
    alone: bool,
) -> None:
    if stop := directory.stopped(tx, requester):
        raise Declined("stop.paused" if stop == "paused" else "answer.halted", name=requester.name)
    call = records.call_of(tx, approval)
    handler = handlers.of(call)
    handler.before_yes(tx, approval, call, alone)
    if grant:
        # The offer and its scope were worked out under the rules of the day it was asked.
        same_rules = approval.policy_pin in ("", rules.pin(tx, call.tool))
        if grant not in call.offers or not same_rules or requester.role == "child":
            raise Declined("answer.not_offered")
        grants.give(tx, tx.get(Run, approval.run_id), call, grant, approval.id, approval.channel)
    records.move(tx, approval, "EXECUTING")
    if handler.carry_out is None:
        queue.enqueue(tx, requester.id, RunCall(approval_id=approval.id, lane=requester.id))
    else:
        card_id = approval.card_id or ""
        is_whole_card = len(records.on_card(tx, card_id)) == 1
        with receipts.as_the_cards(tx, card_id) if is_whole_card else nullcontext():
            done = handler.carry_out(tx, Approved(approval, requester, call))
        if handler.sends_receipt == "never" or (handler.sends_receipt == "on_success" and not done):
            records.tell(
                tx, requester, "receipt.SUCCEEDED" if done else "receipt.not_run", approval
            )
        records.move(tx, approval, "SUCCEEDED" if done else "FAILED")
    _settled(handler, tx, approval, call)


def _drop(
    handlers: CardHandlers, tx: Transaction, approval: Approval, state: State, told: list[Person]
) -> None:
    records.move(tx, approval, state)
    try:
        call = records.call_of(tx, approval)
    except Unreadable:  # it must not keep its owner from being disabled, nor a restore from ending
        damage.note(tx, *damage.name_of(approval))
        return
    for person in told:
        records.tell(tx, person, f"receipt.{state}", approval)
    handler = handlers.of(call)
    handler.on_dropped(tx, call, state)
    _settled(handler, tx, approval, call)


def _settled(handler: CardHandler, tx: Transaction, approval: Approval, call: Call) -> None:
    if handler.erases_arguments:
        tx.seal(approval, "call", call.model_copy(update={"arguments": "{}"}).model_dump_json())
    if approval.card_id:
        cards.clear_buttons_if_settled(tx, approval.card_id)
        group_endings.tell_if_settled(tx, approval)
