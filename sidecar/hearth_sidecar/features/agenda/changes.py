"""Changing an entry of the agenda: at once and with Undo, or after a card."""

from typing import Any

from hearth.wire import agenda as wire
from hearth.wire.attention import EditFollowUp
from hearth.wire.base import Declined
from hearth.wire.calls import Call, encode_arguments
from hearth.wire.i18n import quoted, say
from hearth.wire.schedule import REMINDER_LIMIT, Plan
from hearth_sidecar.core.approvals import asking
from hearth_sidecar.core.approvals.handlers import Approved, CardHandler
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.people.wording import button, time_words
from hearth_sidecar.core.runs import conversations, receipts
from hearth_sidecar.core.runs.tables import Run
from hearth_sidecar.features.follow_ups import follow_ups
from hearth_sidecar.features.follow_ups.tables import FollowUp
from hearth_sidecar.features.schedule import cron, recurrence, reminders, schedules, undo
from hearth_sidecar.features.schedule.tables import Reminder, Schedule
from hearth_sidecar.store.database import Transaction

from . import entries

_ACTIONS: dict[type, tuple[wire.Action, ...]] = {
    Reminder: ("change", "cancel", "done", "snooze"),
    Schedule: ("change", "cancel", "pause", "resume"),
    FollowUp: ("change", "cancel", "done", "snooze"),
}


def change_or_ask(tx: Transaction, request: wire.AskChange) -> wire.Changed:
    run, change = tx.get(Run, request.run_id), request.change
    person, row = tx.get(Person, run.person_id), _checked(tx, run, change)
    # A fixed call was approved with its times.
    is_fixed = isinstance(row, Schedule) and row.kind == "call"
    why = "schedule_fixed" if is_fixed and change.action in ("change", "resume") else ""
    if why := why or request.ask_because:
        asking.ask(tx, person, _card(tx, person, row, change, why, request.origin), run)
        return wire.Changed(needs_approval=True)
    return wire.Changed(needs_approval=False, when=_apply(tx, run, row, change))


def _checked(tx: Transaction, run: Run, change: wire.Change) -> entries.Row:
    """The row to change. Declines before anything is written."""
    person = tx.get(Person, run.person_id)
    row = next((one for one in entries.rows(tx, run) if one.id == change.id), None)
    if row is None or row.state == "DONE":
        raise Declined("reminder.gone")
    if change.action not in _ACTIONS[type(row)]:
        raise Declined("agenda.no_such_action", actions=", ".join(_ACTIONS[type(row)]))
    if change.due_at is not None and change.due_at <= tx.now:
        raise Declined("schedule.past")
    if change.repeat:
        recurrence.first(change.repeat, person.timezone, tx.now)
    if change.cron:
        cron.check(change.cron)
    if isinstance(row, Reminder) and change.action in ("change", "cancel"):
        reminders.check_may_change(row, person)
    if change.text and (row.owner_id != person.id or getattr(row, "kind", "") == "call"):
        raise Declined("agenda.not_your_words")
    rewords_groups_task = (
        change.text and isinstance(row, Schedule) and schedules.is_for_group(tx, row)
    )
    if rewords_groups_task and conversations.room_of_run(tx, run).is_private:
        raise Declined("group.reword_there")  # or private words would reach it with no card
    if isinstance(row, Reminder) and len(change.text) > REMINDER_LIMIT:
        raise Declined("chat.too_long", limit=str(REMINDER_LIMIT))
    return row


def _apply(
    tx: Transaction, run: Run, row: entries.Row, change: wire.Change, approved_by: str = ""
) -> str:
    """Make the change and send its receipt. Returns the entry's time in words."""
    person = tx.get(Person, run.person_id)
    shown = entries.entry(tx, row, person)
    with undo.recording(tx, person, _UNDOING[type(row)], shown.series) as undo_id:
        if isinstance(row, Reminder):
            _change_reminder(tx, run, person, row, change)
        elif isinstance(row, Schedule):
            _change_task(tx, person, row, change, approved_by)
        else:
            _change_follow_up(tx, person, row, change)
    if change.action != "cancel":
        shown = entries.entry(tx, row, person)
    detail = [shown.detail] * bool(change.text and shown.detail)
    receipts.send(
        tx,
        None if approved_by else run,
        person,
        f"agenda.after_{change.action}",
        ((button(person, "agenda.undo", f"/schedules undo {undo_id}"),),),
        in_room=True,
        time=shown.when,
        text=quoted("\n".join((shown.text, *detail))),
    )
    return shown.when


def _change_reminder(
    tx: Transaction, run: Run, person: Person, row: Reminder, change: wire.Change
) -> None:
    if change.action == "cancel":
        return reminders.cancel(tx, row, person)
    if change.action == "done":
        return reminders.finish(tx, row, person)
    if change.text:
        clean = not conversations.is_tainted(tx, run)
        for one in reminders.of_series(tx, row.series):
            tx.seal(one, "text", change.text)
            one.own_words = one.own_words and clean
    if change.once or change.repeat:
        for other in reminders.of_series(tx, row.series):
            if other.repeat and other.id != row.id:
                reminders.remove(tx, other.id)
        row.repeat = ""
    if change.repeat:
        reminders.set_rule(tx, row, change.repeat, person.timezone)
        reminders.move(tx, row, row.due_at, person)
    elif change.due_at:
        reminders.move(tx, row, change.due_at, person)
    return None


def _change_task(
    tx: Transaction, person: Person, row: Schedule, change: wire.Change, approved_by: str
) -> None:
    if change.action == "cancel":
        return schedules.remove(tx, row)
    if change.action == "pause":
        return schedules.pause(tx, row)
    row.approved_by = approved_by or row.approved_by
    schedules.set_plan(tx, row, _changed_plan(schedules.plan_of(tx, row), change, person))
    if change.action == "resume" or row.state == "ACTIVE":
        schedules.resume(tx, row, "resumed" if change.action == "resume" else "changed")
    return None


def _changed_plan(plan: Plan, change: wire.Change, person: Person) -> Plan:
    update: dict[str, Any] = {}
    if change.text:
        update |= {"instruction": change.text, "known_urls": change.known_urls}
    if change.cron or change.repeat or change.due_at:
        update |= {"cron": change.cron, "repeat": change.repeat, "once_at": change.due_at or 0}
        update["timezone"] = person.timezone
    return plan.model_copy(update=update)


def _change_follow_up(tx: Transaction, person: Person, row: FollowUp, change: wire.Change) -> None:
    if change.action == "cancel":
        follow_ups.move(tx, person, row, "dismiss" if row.state == "PROPOSED" else "drop")
    elif change.action == "done":
        follow_ups.move(tx, person, row, "accept")
        follow_ups.move(tx, person, row, "done")
    else:
        edit = EditFollowUp(account="", id=row.id, title=change.text or None, due_at=change.due_at)
        follow_ups.edit(tx, person, row, edit)


def _card(
    tx: Transaction, person: Person, row: entries.Row, change: wire.Change, why: str, origin: str
) -> Call:
    now = entries.entry(tx, row, person)
    shown = {"text": now.text, "to": now.to, "when": now.when, "task": now.detail}
    if change.repeat:
        shown["new_time"] = recurrence.in_words(change.repeat, person.timezone, person)
    elif change.cron:
        shown["new_time"] = f"{cron.in_words(change.cron, person.language)} ({person.timezone})"
    elif change.due_at:
        shown["new_time"] = time_words(change.due_at, person)
    if change.once:
        shown["repeats"] = say(person.language, "agenda.no_longer")
    shown["new_text"] = change.text
    return Call(
        kind="schedule",
        tool=wire.CHANGE_TOOL,
        title=say(person.language, f"agenda.card_{change.action}"),
        arguments=encode_arguments({name: value for name, value in shown.items() if value}),
        why=why,
        origin=origin,
        subject=change.model_dump_json(),
    )


def _carry_out(tx: Transaction, yes: Approved) -> bool:
    run = tx.get(Run, yes.approval.run_id)
    change = wire.Change.model_validate_json(yes.call.subject)
    after_commit = dict(tx.after_commit)
    try:
        with tx.db.begin_nested():
            _apply(tx, run, _checked(tx, run, change), change, yes.approval.decided_by)
    except Declined:
        tx.after_commit = after_commit  # or the audit's head would name a row that was undone
        return False
    return True


def _task_restored(tx: Transaction, schedule: Schedule) -> None:
    others = schedules.of(tx, tx.get(Person, schedule.owner_id))
    if len(others) > schedules.MAX_SCHEDULES_EACH:
        raise Declined("schedule.too_many", limit=str(schedules.MAX_SCHEDULES_EACH))
    if schedule.state == "ACTIVE":
        schedules.resume(tx, schedule)


_UNDOING: dict[type, undo.Undoing[Any]] = {
    Reminder: reminders.UNDOING,
    Schedule: undo.Undoing(
        "schedule",
        Schedule,
        lambda tx, subject: tx.all(Schedule, Schedule.id == subject),
        schedules.remove,
        _task_restored,
    ),
    FollowUp: undo.Undoing(
        "follow_up",
        FollowUp,
        lambda tx, subject: tx.all(FollowUp, FollowUp.id == subject),
        lambda tx, row: tx.db.delete(row),
        lambda tx, row: None,
    ),
}
UNDOINGS = tuple(_UNDOING.values())
CARD = CardHandler(
    "schedule",
    _carry_out,
    only_if=lambda call: call.tool == wire.CHANGE_TOOL,
    sends_receipt="on_success",
)
