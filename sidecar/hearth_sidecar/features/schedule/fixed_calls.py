"""A slot of a call that was approved once. It takes the path of any approved call from there."""

import uuid

from hearth.wire.outbox import RunCall
from hearth.wire.schedule import Plan
from hearth_sidecar.core.approvals import executing, records
from hearth_sidecar.core.approvals.tables import Approval, Card
from hearth_sidecar.core.outbox import queue
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.runs import background_runs
from hearth_sidecar.features.connectors.updating import Update
from hearth_sidecar.store import damage
from hearth_sidecar.store.database import Transaction

from . import schedules
from .tables import Schedule, Slot


def start(tx: Transaction, schedule: Schedule, owner: Person) -> str:
    call = schedules.plan_of(tx, schedule).call
    assert call
    run = background_runs.unattended_run(tx, owner.id, schedule.agent_id, uuid.uuid4().hex)
    # Never delivered. Authorization learns from it who may approve, which may have changed since.
    card = Card(
        requester_id=owner.id, run_id=run.id, for_guardians=owner.role == "child", closed=True
    )
    approval = records.create(tx, owner, call.model_copy(update={"fixed": True}), run, "PENDING")
    approval.card_id, approval.channel = tx.add(card).id, records.BY_SCHEDULE
    approval.decided_at, approval.decided_by = tx.now, schedule.approved_by
    records.move(tx, approval, "EXECUTING", rule=f"schedule.{schedule.id}")
    if refused_by := executing.lapsed_because(tx, approval):
        _lapse(tx, schedule, approval, refused_by)
    else:
        queue.enqueue(tx, owner.id, RunCall(approval_id=approval.id, lane=owner.id))
    return approval.id


def lapse_if_refused(tx: Transaction, approval: Approval, refused_by: str) -> bool:
    """Whether this ended a fixed call that today's rules refuse. A stop (row 1) will pass."""
    if approval.channel != records.BY_SCHEDULE or not refused_by or refused_by.startswith("1."):
        return False
    schedule = tx.first(Schedule, Schedule.id == Slot.schedule_id, Slot.work_id == approval.id)
    if schedule:
        _lapse(tx, schedule, approval, refused_by)
    return schedule is not None


def carry_over(tx: Transaction, update: Update) -> None:
    """Keep fixed calls through a connector's update, and those that still wait on a card."""

    def carried(plan: Plan) -> str:
        call = plan.call and update.carried_over(plan.call)
        return plan.model_copy(update={"call": call}).model_dump_json()

    def of_schedule(tx: Transaction, schedule: Schedule) -> None:
        tx.seal(schedule, "plan", carried(schedules.plan_of(tx, schedule)))

    def of_card(tx: Transaction, approval: Approval) -> None:
        call = records.call_of(tx, approval)
        subject = carried(Plan.model_validate_json(call.subject))
        tx.seal(approval, "call", call.model_copy(update={"subject": subject}).model_dump_json())

    damage.each(tx, tx.all(Schedule, Schedule.kind == "call"), of_schedule)
    waiting = tx.all(Approval, Approval.state == "PENDING", Approval.tool == "schedule_create")
    damage.each(tx, waiting, of_card)


def _lapse(tx: Transaction, schedule: Schedule, approval: Approval, refused_by: str) -> None:
    """Pause the schedule, so that its owner hears once and not at every slot."""
    approval.finished_at = tx.now
    records.move(tx, approval, "FAILED", rule=refused_by)
    if schedule.state == "ACTIVE":
        schedules.pause(tx, schedule)
    records.tell(tx, tx.get(Person, approval.owner_id), "receipt.schedule_lapsed", approval)
