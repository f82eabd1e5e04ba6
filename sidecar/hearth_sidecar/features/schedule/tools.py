from hearth.wire import schedule as wire
from hearth.wire.attention import SHORT_ID_LENGTH
from hearth.wire.base import Declined, Speaker
from hearth_sidecar.core.approvals import asking
from hearth_sidecar.core.people import directory, group, lookup
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.runs import conversations
from hearth_sidecar.core.runs.tables import Run
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.tool_registry import Toolbox

from . import due, reminder_requests, reminders, schedules, undo
from .tables import Reminder

tools = Toolbox()


@tools.serve(wire.SET_REMINDER)
def set_reminder(tx: Transaction, request: wire.SetReminder) -> wire.ReminderSet:
    run = tx.get(Run, request.run_id)
    if made := reminder_requests.set_or_ask(tx, run, request):
        when = reminders.when_words(made, tx.get(Person, run.person_id))
        return wire.ReminderSet(needs_approval=False, id=made.id[:SHORT_ID_LENGTH], when=when)
    return wire.ReminderSet(needs_approval=True)


@tools.serve(wire.LIST_REMINDERS)
def list_reminders(tx: Transaction, request: wire.InChat) -> wire.Reminders:
    person = directory.speaker(tx, request.account)
    seen = due.visible(tx, person, request.group)
    listed = (one for one in seen if one.chore or one.state == "WAITING")
    return wire.Reminders(reminders=tuple(reminders.view(tx, one, person) for one in listed))


@tools.serve(wire.CANCEL_REMINDER)
def cancel_reminder(tx: Transaction, request: wire.ReminderRef) -> wire.ReminderChanged:
    person = directory.speaker(tx, request.account)
    seen = due.visible(tx, person, request.group)
    reminder = lookup.first(one for one in seen if request.id in (one.id, one.series))
    last_look = reminders.view(tx, reminder, person).model_dump()
    with undo.recording(tx, person, reminders.UNDOING, reminder.series) as undo_id:
        reminders.cancel(tx, reminder, person)
    return wire.ReminderChanged(**last_look, undo_id=undo_id)


@tools.serve(wire.FINISH_REMINDER)
def finish_reminder(tx: Transaction, request: wire.ReminderRef) -> wire.ReminderChanged:
    person, reminder = _tapped(tx, request)
    with undo.recording(tx, person, reminders.UNDOING, reminder.series) as undo_id:
        reminders.finish(tx, reminder, person)
    shown = reminders.view(tx, reminder, person).model_dump()
    return wire.ReminderChanged(**shown, undo_id=undo_id)


@tools.serve(wire.SNOOZE_REMINDER)
def snooze_reminder(tx: Transaction, request: wire.SnoozeReminder) -> wire.ReminderChanged:
    person, reminder = _tapped(tx, request)
    with undo.recording(tx, person, reminders.UNDOING, reminder.series) as undo_id:
        reminders.move(tx, reminder, request.until, person)
    shown = reminders.view(tx, reminder, person).model_dump()
    return wire.ReminderChanged(**shown, undo_id=undo_id)


@tools.serve(wire.CREATE_SCHEDULE)
def create_schedule(tx: Transaction, request: wire.CreateSchedule) -> wire.ScheduleCreated:
    run = tx.get(Run, request.run_id)
    room = conversations.room_of_run(tx, run)
    if not (room.is_private or group.is_open_room(tx, room)):
        raise Declined("chat.direct_only")
    plan = request.plan.model_copy(update={"for_group": not room.is_private})
    owner = tx.get(Person, run.person_id)
    schedules.check(tx, owner, plan)
    if why := "schedule_fixed" if plan.call else request.ask_because:
        asking.ask(tx, owner, schedules.card(owner, plan, why, request.origin), run)
        return wire.ScheduleCreated(schedule=None)
    schedule = schedules.create(tx, owner, plan, run.agent_id, run)
    return wire.ScheduleCreated(schedule=schedules.view(tx, schedule, owner))


@tools.serve(wire.LIST_SCHEDULES)
def list_schedules(tx: Transaction, request: Speaker) -> wire.Schedules:
    person = directory.speaker(tx, request.account)
    return wire.Schedules(
        schedules=tuple(schedules.view(tx, one, person) for one in schedules.of(tx, person))
    )


@tools.serve(wire.CHANGE_SCHEDULE)
def change_schedule(tx: Transaction, request: wire.ChangeSchedule) -> wire.ScheduleView:
    person = directory.speaker(tx, request.account)
    here = request.group
    seen = schedules.in_group(tx, person, here) if here else schedules.of(tx, person)
    schedule = lookup.first(one for one in seen if one.id == request.id)
    if request.action == "remove":
        schedules.remove(tx, schedule)
    elif request.action == "pause":
        schedules.pause(tx, schedule)
    elif schedule.state == "PAUSED":
        schedules.resume(tx, schedule)
    return schedules.view(tx, schedule, person)


def _tapped(tx: Transaction, request: wire.ReminderRef) -> tuple[Person, Reminder]:
    person = directory.speaker(tx, request.account)
    for reminder in due.visible(tx, person, request.group):
        if reminder.id == request.id and reminder.state != "DONE":
            return person, reminder
    raise Declined("reminder.gone")
