"""From EXECUTING to an end. A call starts at most once, and a lost outcome is UNKNOWN for good."""

from contextlib import suppress

from sqlmodel import col

from hearth.wire.base import Declined
from hearth.wire.calls import Call, Ending
from hearth.wire.failures import error_in
from hearth.wire.outbox import Wake
from hearth.wire.runs import RESULT_LIMIT, Outcome
from hearth_sidecar.base.durations import HOUR
from hearth_sidecar.core.outbox import queue
from hearth_sidecar.core.people import agents
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.policy import grants
from hearth_sidecar.core.policy.tables import Grant
from hearth_sidecar.core.runs import conversations, receipts
from hearth_sidecar.core.runs.tables import Conversation, Run
from hearth_sidecar.store import damage
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.sealed import Unreadable

from . import records
from .tables import Approval

_MAX_CALL_SECONDS = 5 * 60
_MAX_START_WAIT_SECONDS = HOUR  # a door approved at breakfast must not unlock at night
_OUTCOMES_SHOWN = 20


def commit_unasked(tx: Transaction, person: Person, call: Call, run: Run, rule: str) -> Approval:
    """Record a write that policy or a grant allows, before it runs."""
    same = Approval.fingerprint == tx.fingerprint(person.id, call.identity)
    if tx.first(Approval, Approval.state == "EXECUTING", Approval.owner_id == person.id, same):
        raise Declined("answer.under_way")
    approval = records.create(tx, person, call, run, "EXECUTING")
    approval.decided_at = approval.started_at = tx.now
    approval.channel = rule.partition(".")[2]  # `grant` or `policy`
    return approval


def start(tx: Transaction, approval: Approval) -> Call | None:
    if approval.state != "EXECUTING":
        return None
    if approval.started_at is not None:
        finish(tx, approval, "UNKNOWN")  # handed out again, so its runner died
        return None
    if refused_by := lapsed_because(tx, approval):
        finish(tx, approval, "FAILED", refused_by=refused_by)
        return None
    approval.started_at = tx.now
    return records.call_of(tx, approval)


def lapsed_because(tx: Transaction, approval: Approval) -> str:
    """The reason why the yes no longer holds, if any. Policy is the plugin's to judge."""
    if _too_late_to_start(tx, approval):
        return "too_late"
    if not records.was_approved(tx, approval):
        return "approver_changed"
    usable = {agent.id for agent in agents.usable(tx, approval.owner_id)}
    return "" if tx.get(Run, approval.run_id).agent_id in usable else "agent_gone"


def finish(
    tx: Transaction, approval: Approval, state: Ending, result: str = "", refused_by: str = ""
) -> None:
    conversation = tx.get(Conversation, approval.conversation_id)
    approval.finished_at = tx.now
    records.move(tx, approval, state, rule=refused_by)
    if state == "UNKNOWN":
        tx.invalidate_snapshots()
    if state != "SUCCEEDED":
        for grant in grants.live(tx, Grant.approval_id == approval.id):
            grants.revoke(tx, grant, "failure")
    cause = error_in(result) if state == "FAILED" and not refused_by else ""
    _send_receipt(tx, approval, "receipt.not_run" if refused_by else f"receipt.{state}", cause)
    if approval.card_id:
        if result:
            conversations.mark(conversation, records.call_of(tx, approval).marks)
            tx.seal(approval, "result", result[:RESULT_LIMIT])
        _wake_when_idle(tx, approval, conversation)


def end_overdue(tx: Transaction) -> None:
    under_way = tx.all(Approval, Approval.state == "EXECUTING")
    damage.each(tx, under_way, _end_if_overdue, lambda tx, one: records.move(tx, one, "UNKNOWN"))


def outcomes(tx: Transaction, run: Run) -> tuple[Outcome, ...]:
    """What became of the latest calls that this person asked for in this conversation."""
    asked = tx.all(
        Approval,
        Approval.conversation_id == run.conversation_id,
        Approval.owner_id == run.person_id,
        col(Approval.card_id).is_not(None),
        order=col(Approval.created_at),
    )
    found = []
    for approval in asked[-_OUTCOMES_SHOWN:]:
        settled = approval.state not in ("PENDING", "EXECUTING")
        is_new = settled and not approval.seen
        found.append(
            Outcome(
                id=approval.id,
                tool=approval.tool,
                state=approval.state,
                result=tx.unseal(approval, "result"),
                new=is_new,
                receipt=_receipt_of_change(tx, approval) if is_new else "",
            )
        )
        approval.seen = settled
    return tuple(found)


def _receipt_of_change(tx: Transaction, approval: Approval) -> str:
    """The receipt, if it says all there is to say. That of a read does not."""
    with suppress(Unreadable):
        if approval.state == "SUCCEEDED" and records.is_change(records.call_of(tx, approval)):
            owner = tx.get(Person, approval.owner_id)
            return records.in_words(tx, owner, "receipt.SUCCEEDED", approval)
    return ""


def _end_if_overdue(tx: Transaction, approval: Approval) -> None:
    if approval.started_at is None:
        if _too_late_to_start(tx, approval):
            finish(tx, approval, "FAILED", refused_by="too_late")
    elif tx.now - approval.started_at > _MAX_CALL_SECONDS:
        finish(tx, approval, "UNKNOWN")


def _too_late_to_start(tx: Transaction, approval: Approval) -> bool:
    return tx.now - (approval.decided_at or 0) > _MAX_START_WAIT_SECONDS


def _send_receipt(tx: Transaction, approval: Approval, message: str, cause: str) -> None:
    if approval.channel == records.BY_SCHEDULE and approval.state != "UNKNOWN":
        if approval.state == "FAILED":  # nobody wants to hear at 05:30 that the heating is on
            records.tell(tx, tx.get(Person, approval.owner_id), "receipt.schedule_failed", approval)
        return
    if approval.card_id is None and approval.state != "UNKNOWN":
        # The model answers for these in the same turn; a light needs no receipt.
        if approval.channel != "grant":
            return
        message = "receipt.granted" if approval.state == "SUCCEEDED" else message
    for person_id in dict.fromkeys(filter(None, (approval.owner_id, approval.decided_by))):
        because = cause if person_id == approval.owner_id else ""  # a result is its owner's
        records.tell(tx, tx.get(Person, person_id), message, approval, because=because)


def _wake_when_idle(tx: Transaction, approval: Approval, conversation: Conversation) -> None:
    """Queue one wake for all the calls of a card that were approved together."""
    siblings = records.on_card(tx, approval.card_id or "")
    is_running = any(sibling.state == "EXECUTING" for sibling in siblings)
    receipts.wait_for_card(tx, approval.card_id or "", is_running)
    if is_running:
        return
    finished = [s for s in siblings if s.finished_at is not None and not s.woken]
    for sibling in finished:
        sibling.woken = True
    if conversations.room_of(conversation).kind != "event":
        ids = tuple(sibling.id for sibling in finished)
        wake = Wake(session_id=conversation.session_id, approval_ids=ids)
        queue.enqueue(tx, approval.owner_id, wake)


def claim(tx: Transaction, approval_id: str) -> Call:
    """Claim the stored call; only the first caller gets it."""
    approval = tx.db.get(Approval, approval_id)
    if approval is None or approval.state != "EXECUTING" or approval.dispatched:
        raise Declined("connections.no_approval")
    approval.dispatched, approval.started_at = True, approval.started_at or tx.now
    return records.call_of(tx, approval)
