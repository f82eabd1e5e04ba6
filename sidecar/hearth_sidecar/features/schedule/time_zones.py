"""What happens to repeating things when their owner changes time zone."""

from datetime import datetime
from zoneinfo import ZoneInfo

from hearth.wire.i18n import one_line, quoted, say
from hearth.wire.repeats import SECONDS_IN
from hearth_sidecar.core.people import directory
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.people.wording import button
from hearth_sidecar.store import damage
from hearth_sidecar.store.database import Transaction

from . import reminders, schedules
from .tables import Reminder, Schedule

MAX_NAMED_ENTRIES = 10


def follow(tx: Transaction, person: Person, old_zone: str, notify: bool = True) -> str:
    """Move a person's own tasks and reminders to their new zone, and return what to tell them.

    What belongs to a place or to other people stays: a fixed call, a chore, a shared reminder."""
    if old_zone == person.timezone:
        return ""
    moved: list[str] = []
    kept: list[str] = []

    def task(tx: Transaction, schedule: Schedule) -> None:
        plan = schedules.plan_of(tx, schedule)
        if plan.timezone == person.timezone or not schedules.keeps_the_clock(plan):
            return
        if not plan.call:
            schedules.set_plan(tx, schedule, plan.model_copy(update={"timezone": person.timezone}))
            if schedule.state == "ACTIVE":
                schedules.resume(tx, schedule, "moved")
        (kept if plan.call else moved).append(plan.title)

    def reminder(tx: Transaction, one: Reminder) -> None:
        rule = one.rule
        if rule is None or rule.unit in SECONDS_IN or one.timezone == person.timezone:
            return
        only_theirs = one.recipient_id == person.id and not (one.group or one.turns or one.chore)
        if only_theirs:
            # The same day and hour there. If that has passed it comes now, rather than never.
            local = datetime.fromtimestamp(one.slot_at, ZoneInfo(one.timezone))
            slot_at = local.replace(tzinfo=ZoneInfo(person.timezone)).timestamp()
            if one.due_at == one.slot_at:  # a time that was moved just once keeps its moment
                one.due_at = slot_at
            one.timezone, one.slot_at = person.timezone, slot_at
            reminders.requeue(tx, one)
        (moved if only_theirs else kept).append(tx.unseal(one, "text"))

    damage.each(tx, schedules.of(tx, person), task)
    damage.each(tx, reminders.involving(tx, person), reminder)
    parts = [
        say(person.language, message, zone=person.timezone, texts=_listed(texts))
        for message, texts in (("schedule.zone_moved", moved), ("schedule.zone_kept", kept))
        if texts
    ]
    text = "\n\n".join(parts)
    if text and notify:
        menu = button(person, "help.menu_schedules", "/schedules")
        directory.notify(tx, person, "schedule.zone_changed", ((menu,),), text=text)
    return text and say(person.language, "schedule.zone_changed", text=text)


def _listed(texts: list[str]) -> str:
    shown = [one_line(text) for text in texts[:MAX_NAMED_ENTRIES]]
    return quoted("\n".join(shown + ["…"] * (len(texts) > MAX_NAMED_ENTRIES)))
