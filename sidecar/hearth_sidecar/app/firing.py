"""Slots. One transaction records the slot, starts its work and moves the schedule on."""

from sqlmodel import col, or_, select

from hearth_sidecar.base.durations import DAY
from hearth_sidecar.core.people import directory
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.runs import background_runs
from hearth_sidecar.core.runs.tables import Errand
from hearth_sidecar.features.checks import start
from hearth_sidecar.features.schedule import fixed_calls, reminders, schedules, tasks, undo
from hearth_sidecar.features.schedule.tables import Schedule, Slot
from hearth_sidecar.store import damage
from hearth_sidecar.store.database import Transaction

_FIRINGS_IN_A_DAY = 48
_AT_ONCE = 25  # so that a crowd of schedules cannot hold the store for long
# A task is still worth running late. Heating meant for 05:30 is not, at 21:00.
_WORTH_STARTING_FOR = {"task": float("inf"), "call": 15 * 60, "check": 15 * 60}
_SLOTS_KEPT = 30 * DAY


def fire_due(tx: Transaction) -> bool:
    """Fire the schedules that are due, and return whether more are."""
    query = select(Schedule).where(col(Schedule.next_at) <= tx.now)
    due = tx.db.exec(query.order_by(col(Schedule.next_at)).limit(_AT_ONCE)).all()
    damage.each(tx, due, _fire, schedules.pause)
    return len(due) == _AT_ONCE


def sweep(tx: Transaction) -> None:
    # What was timed by a clock that ran ahead would otherwise sleep until that date.
    repeats = or_(Schedule.cron != "", Schedule.repeat != "")
    ahead = (Schedule.timed_at > tx.now + 60, Schedule.state == "ACTIVE", repeats)
    damage.each(tx, tx.all(Schedule, *ahead), _advance, schedules.pause)
    for slot in tx.all(Slot, Slot.fired_at < tx.now - _SLOTS_KEPT):
        tx.delete_all(Schedule, Schedule.id == slot.schedule_id, Schedule.state == "ARCHIVED")
        tx.db.delete(slot)
    reminders.prune(tx)
    undo.prune(tx)


def _fire(tx: Transaction, schedule: Schedule) -> None:
    due_at, owner = schedule.next_at or 0, tx.get(Person, schedule.owner_id)
    while (following := schedules.next_after(schedule, due_at)) and following <= tx.now:
        due_at = following
    _advance(tx, schedule)
    if tx.db.get(Slot, (schedule.id, due_at)):
        return  # the clock was set back
    slot = Slot(schedule_id=schedule.id, due_at=due_at, owner_id=owner.id, fired_at=tx.now)
    slot.skipped = _reason_to_skip(tx, schedule, owner, due_at)
    if slot.skipped:
        tasks.tell_of_skip(tx, schedule, slot)
    elif schedule.kind == "check":
        slot.work_id = start.start_daily(tx, owner)
    elif schedule.kind == "call":
        slot.work_id = fixed_calls.start(tx, schedule, owner)
    else:
        slot.work_id = tasks.start(tx, schedule, owner)
    tx.add(slot)


def _advance(tx: Transaction, schedule: Schedule) -> None:
    schedule.timed_at, schedule.next_at = tx.now, schedules.next_after(schedule, tx.now)
    if schedule.next_at is None:
        schedule.state = "ARCHIVED"


def _reason_to_skip(tx: Transaction, schedule: Schedule, owner: Person, due_at: float) -> str:
    if directory.stopped(tx, owner):
        return "PAUSED"
    if tx.now - due_at > _WORTH_STARTING_FOR[schedule.kind]:
        return "MISSED"
    for earlier in background_runs.unfinished(tx, Errand.subject == schedule.id):
        if earlier.state == "RUNNING":
            return "BUSY"
        background_runs.cancel(tx, earlier)  # Hermes is away, and must not come back to a burst
    started = (Slot.owner_id == owner.id, Slot.work_id != "", Slot.due_at > due_at - DAY)
    return "DAILY_LIMIT" if len(tx.all(Slot, *started)) >= _FIRINGS_IN_A_DAY else ""
