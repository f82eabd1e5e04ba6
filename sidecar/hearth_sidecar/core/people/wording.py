"""Buttons and times, in one person's language and zone."""

from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from hearth.wire import schedule
from hearth.wire.i18n import say
from hearth.wire.outbox import Button

from . import directory
from .tables import Person


def button(person: Person, label: str, command: str, **params: object) -> Button:
    return Button(label=say(person.language, label, **params), command=command)


def local_time(moment: float, person: Person) -> datetime:
    return datetime.fromtimestamp(moment, ZoneInfo(person.timezone))


def at_clock(clock: time, day_of: datetime, days_later: int = 0) -> float:
    """When the clock there shows this time, on that day or so many days later."""
    day = day_of.date() + timedelta(days=days_later)
    return datetime.combine(day, clock, day_of.tzinfo).timestamp()


def time_words(moment: float, person: Person) -> str:
    return schedule.time_words(moment, directory.view(person))


def day_words(moment: float, person: Person, now: float) -> str:
    """A time in words, as briefly as leaves no doubt: `today 14:00`."""
    local, today = local_time(moment, person), local_time(now, person).date()
    if near := {-1: "yesterday", 0: "today", 1: "tomorrow"}.get((local.date() - today).days):
        return say(person.language, f"now.{near}", clock=f"{local:%H:%M}")
    return schedule.local_time_words(moment, directory.view(person))
