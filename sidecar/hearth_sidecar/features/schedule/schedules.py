"""Making, showing and changing schedules."""

import json

from sqlmodel import col

from hearth.wire import schedule as wire
from hearth.wire.base import Declined
from hearth.wire.calls import Call, encode_arguments
from hearth.wire.connectors import CONNECTION_ARGUMENT
from hearth.wire.display import call_title, summary
from hearth.wire.i18n import one_line, quoted, say
from hearth.wire.people import Address
from hearth.wire.repeats import SECONDS_IN, Repeat
from hearth_sidecar.core.approvals import records
from hearth_sidecar.core.approvals.handlers import CardHandler
from hearth_sidecar.core.approvals.tables import Approval
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.people import agents, group
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.people.wording import button, time_words
from hearth_sidecar.core.runs import background_runs, receipts
from hearth_sidecar.core.runs.tables import Errand, Run
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.sealed import Unreadable

from . import cron, recurrence
from .tables import Schedule, Slot

MAX_SCHEDULES_EACH = 10


def of(tx: Transaction, person: Person) -> list[Schedule]:
    """A person's schedules, without the daily check, which has a menu of its own."""
    own = (Schedule.owner_id == person.id, Schedule.kind != "check", Schedule.state != "ARCHIVED")
    return tx.all(Schedule, *own, order=col(Schedule.created_at))


def plan_of(tx: Transaction, schedule: Schedule) -> wire.Plan:
    return wire.Plan.model_validate_json(tx.unseal(schedule, "plan"))


def in_group(tx: Transaction, person: Person, chat: Address) -> list[Schedule]:
    """Those of a person's schedules that this group may see."""
    theirs = of(tx, person) if group.is_open_chat(tx, chat) else []
    return [one for one in theirs if is_for_group(tx, one)]


def is_for_group(tx: Transaction, schedule: Schedule) -> bool:
    try:
        return plan_of(tx, schedule).for_group
    except Unreadable:
        return False


def check(tx: Transaction, owner: Person, plan: wire.Plan) -> None:
    if plan.cron:
        cron.check(plan.cron)
    elif plan.repeat:
        recurrence.first(plan.repeat, plan.timezone, tx.now)
    elif plan.once_at <= tx.now:
        raise Declined("schedule.past")
    if len(of(tx, owner)) >= MAX_SCHEDULES_EACH:
        raise Declined("schedule.too_many", limit=str(MAX_SCHEDULES_EACH))


def add(tx: Transaction, owner: Person, kind: str, plan: wire.Plan, agent_id: str = "") -> Schedule:
    schedule = Schedule(
        owner_id=owner.id,
        kind=kind,
        agent_id=agent_id or agents.usable(tx, owner.id)[0].id,
        timezone=plan.timezone,
        timed_at=tx.now,
        created_at=tx.now,
    )
    set_plan(tx, tx.add(schedule), plan)
    resume(tx, schedule, "made")
    return schedule


def set_plan(tx: Transaction, schedule: Schedule, plan: wire.Plan) -> None:
    """Store a plan. The caller works out the next time, with `resume`."""
    if plan.repeat and plan.repeat.model_dump_json() != schedule.repeat:
        repeat, _ = recurrence.first(plan.repeat, plan.timezone, tx.now)
        plan = plan.model_copy(update={"repeat": repeat})
    schedule.cron, schedule.timezone = plan.cron, plan.timezone
    schedule.repeat = plan.repeat.model_dump_json() if plan.repeat else ""
    tx.seal(schedule, "plan", plan.model_dump_json())


def next_after(schedule: Schedule, moment: float) -> float | None:
    """A schedule's next slot. None if it runs once, or its rule has ended."""
    if schedule.repeat:
        repeat = Repeat.model_validate_json(schedule.repeat)
        return recurrence.next_after(repeat, schedule.timezone, moment)
    return cron.next_after(schedule.cron, schedule.timezone, moment) if schedule.cron else None


def keeps_the_clock(plan: wire.Plan) -> bool:
    """Whether its times are times of day, which a change of zone would shift."""
    return bool(plan.cron or (plan.repeat and plan.repeat.unit not in SECONDS_IN))


def create(
    tx: Transaction, owner: Person, plan: wire.Plan, agent_id: str, run: Run | None = None
) -> Schedule:
    schedule = add(tx, owner, "call" if plan.call else "task", plan, agent_id)
    shown = view(tx, schedule, owner)
    offer = button(owner, "schedule.remove", f"/schedules remove {schedule.id}")
    next_time, zone = time_words(schedule.next_at or 0, owner), f" ({owner.timezone})"
    receipts.send(
        tx,
        run,
        owner,
        "schedule.made" if schedule.repeats else "schedule.made_once",
        ((offer,),),
        in_room=plan.for_group,
        when=shown.when,
        what=quoted(f"{shown.title}\n{shown.fixed_call or plan.instruction}"),
        time=next_time.removesuffix(zone) if schedule.repeats and zone in shown.when else next_time,
    )
    return schedule


def card(owner: Person, plan: wire.Plan, why: str, origin: str = "") -> Call:
    shown: dict[str, object] = {"title": plan.title, "when": when_words(plan, owner)}
    if call := plan.call:
        values = json.loads(call.arguments) | (
            {CONNECTION_ARGUMENT: call.account} if call.account else {}
        )
        shown |= {"action": call_title(call, owner.language), "with": values}
    else:
        shown["task"] = plan.instruction
    return Call(
        kind="schedule",
        tool="schedule_create",
        arguments=encode_arguments(shown),
        why=why,
        origin=origin,
        destinations=plan.call.destinations if plan.call else (),
        subject=plan.model_dump_json(),
    )


def create_approved(tx: Transaction, owner: Person, approval: Approval) -> bool:
    plan = wire.Plan.model_validate_json(records.call_of(tx, approval).subject)
    try:
        check(tx, owner, plan)
    except Declined:
        return False
    agent_id = tx.get(Run, approval.run_id).agent_id if approval.run_id else ""
    create(tx, owner, plan, agent_id).approved_by = approval.decided_by
    return True


def resume(tx: Transaction, schedule: Schedule, event: str = "resumed") -> None:
    """Resume a schedule from now on. The time that it was paused is never made up for."""
    next_at = next_after(schedule, tx.now) if schedule.repeats else plan_of(tx, schedule).once_at
    if next_at is None or next_at <= tx.now:
        raise Declined("schedule.past")
    schedule.state, schedule.next_at, schedule.timed_at = "ACTIVE", next_at, tx.now
    _record(tx, schedule, event)


def pause(tx: Transaction, schedule: Schedule) -> None:
    schedule.state, schedule.next_at = "PAUSED", None
    for errand in tx.all(Errand, Errand.subject == schedule.id, Errand.state == "QUEUED"):
        background_runs.cancel(tx, errand)
    _record(tx, schedule, "paused")


def remove(tx: Transaction, schedule: Schedule) -> None:
    for errand in tx.all(Errand, Errand.subject == schedule.id):
        background_runs.cancel(tx, errand)
    _record(tx, schedule, "removed")
    tx.delete_all(Slot, Slot.schedule_id == schedule.id)
    tx.db.delete(schedule)


def view(tx: Transaction, schedule: Schedule, reader: Person) -> wire.ScheduleView:
    try:
        plan = plan_of(tx, schedule)
    except Unreadable:  # its owner can still see the others, and remove this one
        title = say(reader.language, "schedule.damaged")
        return wire.ScheduleView(id=schedule.id, title=title, when="", next_at=None, fixed_call="")
    return wire.ScheduleView(
        id=schedule.id,
        title=one_line(plan.title, wire.TITLE_LIMIT),
        when=when_words(plan, reader),
        next_at=schedule.next_at,
        fixed_call=summary(plan.call, reader.language) if plan.call else "",
    )


def when_words(plan: wire.Plan, reader: Person) -> str:
    if plan.cron:
        return f"{cron.in_words(plan.cron, reader.language)} ({plan.timezone})"
    if plan.repeat:
        return recurrence.in_words(plan.repeat, plan.timezone, reader)
    return time_words(plan.once_at, reader)


def _record(tx: Transaction, schedule: Schedule, event: str) -> None:
    whose = {"person_id": schedule.owner_id, "agent_id": schedule.agent_id}
    chain.record(tx, f"schedule.{event}", subject=schedule.id, **whose)


CARD = CardHandler(
    "schedule",
    lambda tx, yes: create_approved(tx, yes.requester, yes.approval),
    sends_receipt="on_success",
)
