"""/schedules."""

import time
from dataclasses import replace

from ..chat.commands import Asked, rows
from ..chat.messages import Outgoing
from ..wire import schedule as wire
from ..wire.agenda import UNDO_CHANGE, UndoRef
from ..wire.i18n import one_line, quoted
from ..wire.outbox import Button
from . import times

_NEXT_SHOWN = 30
_CHORES_SHOWN = 20
_SNOOZES = {"snooze": "+1h", "tomorrow": "+1d"}

_Listed = tuple[list[str], list[Button]]


def schedules(asked: Asked) -> Outgoing:
    """List reminders, chores and tasks, with buttons to tick off, pause or cancel each."""
    verb, _, row_id = asked.argument.partition(" ")
    named = {"account": asked.account, "id": row_id.strip()}
    if verb == "undo":
        asked.sidecar.call(UNDO_CHANGE, UndoRef(**named))
        return asked.reply("agenda.undone")
    if verb in ("cancel", "done", *_SNOOZES):
        return _change_reminder(asked, verb, wire.ReminderRef(**named, group=asked.group))
    if verb not in ("pause", "resume", "remove"):
        return schedules_menu(asked)
    request = wire.ChangeSchedule.model_validate(named | {"action": verb, "group": asked.group})
    task = asked.sidecar.call(wire.CHANGE_SCHEDULE, request)
    next_at = wire.time_words(task.next_at, asked.person) if task.next_at else ""
    undo = [asked.button("schedule.resume", f"/schedules resume {task.id}")] * (verb == "pause")
    return asked.reply(f"schedule.after_{verb}", *undo, title=quoted(task.title), time=next_at)


def _change_reminder(asked: Asked, verb: str, which: wire.ReminderRef) -> Outgoing:
    if verb in _SNOOZES:
        until = times.resolve(_SNOOZES[verb], time.time(), asked.person.timezone)
        snooze = wire.SnoozeReminder(**dict(which), until=until)
        verb, changed = "snooze", asked.sidecar.call(wire.SNOOZE_REMINDER, snooze)
    else:
        tool = wire.FINISH_REMINDER if verb == "done" else wire.CANCEL_REMINDER
        changed = asked.sidecar.call(tool, which)
    undo = asked.button("agenda.undo", f"/schedules undo {changed.undo_id}")
    reply = asked.reply(f"agenda.after_{verb}", undo, text=quoted(changed.text), time=changed.when)
    # Only a reminder that has arrived offers Snooze. A list that was tapped must stay.
    return replace(reply, in_place=f"/schedules snooze {which.id}" in asked.tapped_among)


def schedules_menu(asked: Asked) -> Outgoing:
    here = wire.InChat(account=asked.account, group=asked.group)
    listed = asked.sidecar.call(wire.LIST_REMINDERS, here).reminders
    waiting = tuple(one for one in listed if not one.chore)[:_NEXT_SHOWN]
    chores = tuple(one for one in listed if one.chore)[:_CHORES_SHOWN]
    tasks = () if asked.group else asked.sidecar.call(wire.LIST_SCHEDULES, asked.speaker).schedules
    if not (waiting or chores or tasks):
        return asked.reply("reminder.none")
    reminder_lines, reminder_buttons = _reminders(asked, waiting)
    chore_lines, chore_buttons = _chores(asked, chores, len(waiting) + 1)
    task_lines, task_buttons = _tasks(asked, tasks, len(waiting) + len(chores) + 1)
    parts = (reminder_lines, chore_lines, task_lines)
    text = "\n\n".join("\n".join(lines) for lines in parts if len(lines) > 1)
    return Outgoing(text, rows(reminder_buttons) + rows(chore_buttons, 2) + rows(task_buttons, 2))


def _reminders(asked: Asked, waiting: tuple[wire.ReminderView, ...]) -> _Listed:
    lines, buttons = [asked.say("reminder.heading")], []
    for number, one in enumerate(waiting, 1):
        others = (("for", one.to), ("from", one.sender))
        notes = [asked.say(f"reminder.{kind}", name=name) for kind, name in others if name]
        lines.append(", ".join((f"{number}. {one.when}", *notes)))
        lines.append(quoted(one_line(one.text)))
        buttons.append(
            asked.button("reminder.cancel_item", f"/schedules cancel {one.id}", number=number)
        )
    return lines, buttons


def _chores(asked: Asked, chores: tuple[wire.ReminderView, ...], first_number: int) -> _Listed:
    lines, buttons = [asked.say("chore.heading")], []
    for number, one in enumerate(chores, first_number):
        message = f"chore.line_{one.status}" if one.status else "chore.line"
        lines.append(f"{number}. {asked.say(message, name=one.to, time=one.when)}")
        lines.append(quoted(one_line(one.text)))
        for verb in {"": ("done", "cancel"), "arrived": ("done",), "done": ()}[one.status]:
            command = f"/schedules {verb} {one.id}"
            buttons.append(asked.button(f"reminder.{verb}_item", command, number=number))
    return lines, buttons


def _tasks(asked: Asked, tasks: tuple[wire.ScheduleView, ...], first_number: int) -> _Listed:
    lines, buttons = [asked.say("schedule.heading")], []
    for number, task in enumerate(tasks, first_number):
        lines += [
            f"{number}. {task.when}",
            quoted("\n".join(filter(None, (task.title, task.fixed_call)))),
        ]
        if task.next_at:
            next_at = wire.time_words(task.next_at, asked.person)
            lines.append(asked.say("schedule.next", time=next_at))
        else:
            lines.append(asked.say("schedule.paused"))
        for verb in ("pause" if task.next_at else "resume", "remove"):
            command = f"/schedules {verb} {task.id}"
            buttons.append(asked.button(f"schedule.{verb}_item", command, number=number))
    return lines, buttons
