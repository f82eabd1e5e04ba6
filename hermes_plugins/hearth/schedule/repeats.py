"""Reading a repeat rule from words: "every other Tuesday at 6pm"."""

import re
from datetime import date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from ..wire.languages import SOURCE_LANGUAGE
from ..wire.repeats import LAST, MAX_EVERY_UNITS, SECONDS_IN, Repeat
from . import time_words, times
from .time_words import Tokens, Unclear

FORMS = (
    "`every day`, `weekdays`, `every other tuesday`, `every 8 hours`, "
    "`last day of the month`, `first monday of the month`, `every year`"
)

_UNITS = "MINUTE|HOUR|DAY|WEEK|MONTH|YEAR"
_FIRST_YEAR = 1900
_RRULE_UNITS = {"MINUTELY": "MINUTE", "HOURLY": "HOUR", "DAILY": "DAY"}
_RRULE_DAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_RRULE = re.compile(
    r"(?:RRULE:)?FREQ=(\w+LY)(?:;INTERVAL=(\d{1,4}))?"
    rf"(?:;BYDAY=(-1|[1-4])?((?:(?:{'|'.join(_RRULE_DAYS)}),?)+)|;BYMONTHDAY=(-1|\d\d?))?"
)


def is_repeat(said: str, language: str = SOURCE_LANGUAGE) -> bool:
    readings = time_words.readings(said, language)
    return bool(_RRULE.fullmatch(said.upper())) or any(one.has("EVERY|EACH") for one in readings)


def read(
    said: str,
    when: str,
    now: float,
    timezone: str,
    language: str = SOURCE_LANGUAGE,
    usual_clock: time = times.USUAL_CLOCK,
) -> Repeat:
    """Read a rule, which `when` may start. Raises ValueError, in words for the model."""
    local = datetime.fromtimestamp(now, ZoneInfo(timezone))
    start = times.local_moment(when, local, language) if when else None
    try:
        if rrule := _RRULE.fullmatch(said.upper()):
            return _rule(_rrule_tokens(rrule), local, start, usual_clock)
        return time_words.read(said, language, lambda one: _rule(one, local, start, usual_clock))
    except (Unclear, OverflowError):
        raise ValueError(f"Give one rule with one time of day, like {FORMS}.") from None


def check_cron_steps(cron: str) -> None:
    """Refuse a step that cron does not keep: `*/14` days is the 1st, the 15th and the 29th."""
    spans = (("minutes", 60), ("hours", 24), ("days", 1), ("months", 12))
    for field, (unit, span) in zip(cron.split(), spans, strict=False):
        if (step := re.fullmatch(r"\*/(\d{1,4})", field)) and span % (int(step[1]) or 1):
            raise ValueError(f"Cron cannot keep that step. Say `every {step[1]} {unit}` instead.")


def _rule(tokens: Tokens, local: datetime, start: datetime | None, usual_clock: time) -> Repeat:
    said_clock = times.take_clock(tokens)
    clock = said_clock.settled().time if said_clock else start.time() if start else usual_clock
    ending = tokens.take(r"(UNTIL|FOR) ((?:(?!FROM|EVERY)\S+ ?)+?)(?= FROM| EVERY|$)")
    first_day = start.date() if start else None
    if beginning := tokens.take(r"FROM ((?:(?!EVERY|TO)\S+ ?)+?)(?= EVERY|$)"):
        first_day = _day(beginning[1], local.date())
    on_date = times.take_date(tokens)
    fields = _pattern(tokens, yearly=bool(on_date))
    tokens.take_all("EVERY|EACH|FROM")
    tokens.finish()
    unit = fields["unit"]
    if on_date:
        first_day = date(on_date[0] or _leap_year(local.year), *on_date[1:])
        if unit != "year" or (fields["every"] > 1 and not on_date[0]):
            first_day = _day("DATE:{}:{}:{}".format(*on_date), local.date())
    if unit in SECONDS_IN and not (said_clock or start or first_day):
        begins = local + timedelta(seconds=fields["every"] * SECONDS_IN[unit])
    else:
        first_day = first_day or local.date() + timedelta(days=clock <= local.time())
        begins = datetime.combine(first_day, clock)
    if not _FIRST_YEAR <= begins.year <= local.year + 5:
        raise ValueError("That starts too long ago, or years away.")
    named_day = begins if start or on_date or beginning else local
    if unit == "week" and not fields["weekdays"]:
        fields["weekdays"] = (named_day.weekday(),)
    if unit == "year" and named_day is local:
        raise ValueError("Give the date, like `every year on 14 June`.")
    if unit in ("month", "year") and not (fields["nth"] or fields["month_day"]):
        fields["month_day"] = named_day.day
    begins = begins.replace(tzinfo=None, second=0, microsecond=0)
    return Repeat(**fields, start=begins, until=_last_day(ending, begins) if ending else None)


def _pattern(tokens: Tokens, yearly: bool) -> dict[str, Any]:
    """The unit, how many of it, and which days."""
    nth = month_day = 0
    if tokens.has("MONTH") and (found := tokens.take(r"(?:([1-4]) NTH|LAST)(?= WD\d)")):
        nth = int(found[1] or LAST)
    if tokens.take("LAST (?:DAY|NTH)"):
        month_day = LAST
    counted = (
        tokens.take(rf"(?:(\d+) )?({_UNITS}) EACH")
        or tokens.take(rf"EVERY (?:(\d+) (?:NTH )?)?({_UNITS})")
        or tokens.take(r"EVERY (\d+)(?: NTH)?()(?= WD\d)")
        or tokens.take(rf"(?:(\d+) )?({_UNITS})")
    )
    weekdays: set[int] = set()
    for span in tokens.take_all(r"WD(\d)(?: TO WD(\d))?"):
        first, last = int(span[1]), int(span[2] or span[1])
        weekdays |= {(first + ahead) % 7 for ahead in range((last - first) % 7 + 1)}
    every, unit = (int(counted[1] or 1), counted[2].lower()) if counted else (1, "")
    day_of_month = {"month": r"(?:DAY )?(\d\d?)(?: NTH)?(?: DAY)?", "": r"(\d\d?) NTH"}.get(unit)
    if day_of_month and not month_day and (found := tokens.take(day_of_month)):
        month_day = int(found[1])
        if not 1 <= month_day <= 31:
            raise ValueError("There is no such day of the month.")
    if weekdays and (not unit or (unit, every) == ("day", 1)):
        unit = "week"
    unit = unit or ("month" if month_day else "year" if yearly else "")
    fits = unit == ("month" if nth else "week") and (not nth or len(weekdays) == 1)
    if not unit or (weekdays and (month_day or not fits)) or (month_day and unit != "month"):
        raise Unclear
    if not 1 <= every <= MAX_EVERY_UNITS:
        raise Unclear
    days = {"weekdays": tuple(sorted(weekdays)), "nth": nth, "month_day": month_day}
    return {"unit": unit, "every": every} | days


def _day(text: str, today: date) -> date:
    tokens = Tokens(text)
    days = times.take_days(tokens, today)
    tokens.finish()
    if not days:
        raise Unclear
    return days[0]


def _last_day(ending: re.Match[str], begins: datetime) -> date:
    if ending[1] == "UNTIL":
        return _day(ending[2], begins.date())
    tokens = Tokens(ending[2])
    end, in_days = times.take_duration(tokens, begins.replace(tzinfo=ZoneInfo("UTC")))
    tokens.finish()
    if not in_days:
        raise Unclear
    return end.date() - timedelta(days=1)


def _leap_year(year: int) -> int:
    """The latest leap year, which has every date. A yearly rule may start in the past."""
    return year - year % 4


def _rrule_tokens(rule: re.Match[str]) -> Tokens:
    unit = _RRULE_UNITS.get(rule[1], rule[1].removesuffix("LY"))
    place = rule[3] or rule[5]
    which = (
        "" if not place else "LAST" + " DAY" * bool(rule[5]) if place == "-1" else f"{place} NTH"
    )
    days = (f"WD{_RRULE_DAYS.index(day)}" for day in re.findall(r"\w\w", rule[4] or ""))
    return Tokens(f"EVERY {rule[2] or 1} {unit} {which} {' '.join(days)}")
