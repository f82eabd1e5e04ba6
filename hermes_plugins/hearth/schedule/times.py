"""Working out a time in the person's zone. Code does this, since models get dates wrong."""

import calendar
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from ..wire.languages import SOURCE_LANGUAGE
from . import time_words
from .time_words import UNITS, Tokens, Unclear

FORMS = "`in 1h 30m`, `18:00`, `tomorrow 07:30`, `friday 09:00`, `2027-03-28 07:30`"
USUAL_CLOCK = time(9)  # for a day without a time
MAX_AHEAD_SECONDS = 5 * 366 * 24 * 3600

_SECONDS = {"SECOND": 1, "MINUTE": 60, "HOUR": 3600}
_DAYS = {"DAY": 1, "WEEK": 7}
_MONTHS = {"MONTH": 1, "YEAR": 12}
_PARTS_OF_DAY = {"MORNING": 9, "AFTERNOON": 15, "EVENING": 19, "NIGHT": 21}
_SOON = timedelta(hours=3)
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:[\d:.]+(?:Z|[+-][\d:]+)?")
_ISO_DURATION = re.compile(r"P((?:\d+[WD])*)(?:T((?:\d+[HMS])+))?")
_CLOCKS = (
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?: OCLOCK| HOUR)?",
    rf"(?P<hour>\d\d?)\.(?P<minute>\d\d)(?! (?:{UNITS}))(?: OCLOCK)?",
    r"(?P<shift>\d\d?)(?: MINUTE)? (?P<way>PAST|TO) (?P<hour>\d\d?)(?: OCLOCK)?",
    r"(?P<hour>\d\d?) OCLOCK(?: (?P<minute>\d\d?)(?! (?:MON|NTH|DAY))(?: MINUTE)?)?",
    r"(?P<hour>\d\d?)(?= [AP]M)",
    r"AT (?P<hour>\d\d?)(?! (?:MON\d|NTH))",
)


@dataclass(frozen=True)
class Clock:
    """A time of day as it was said."""

    minutes: int  # after midnight; a whole day or more is the night that follows
    either_half: bool = False  # "3:15" may be in the afternoon, unlike "03:15"
    bare_hour: bool = False

    @property
    def time(self) -> time:
        return time(*divmod(self.minutes % (24 * 60), 60))

    def settled(self) -> "Clock":
        """As a time on a 24-hour clock, unless that is in the small hours and so hardly meant."""
        if self.either_half and self.minutes < (7 if self.bare_hour else 6) * 60:
            late = f"{self.time.hour + 12}:{self.time:%M}"
            raise ValueError(f"Is that {self.time:%H:%M} or {late}, local time? Give one of them.")
        return self

    def on(self, day: date, local: datetime) -> datetime:
        """A time that a clock change skips comes an hour on; one that it repeats, once."""
        return datetime.combine(day, time(), local.tzinfo) + timedelta(minutes=self.minutes)


def is_cron(when: str) -> bool:
    """Whether `when` is meant as cron. No time in words starts with two such fields."""
    return bool(re.match(r"[\d*][\d*/,-]* +[\d*][\d*/,-]* +[\d*?L]", when))


def resolve(when: str, now: float, timezone: str, language: str = SOURCE_LANGUAGE) -> float:
    """Work out the time that was meant. Raises ValueError, in words for the model."""
    local = datetime.fromtimestamp(now, ZoneInfo(timezone))
    moment = local_moment(when, local, language).timestamp()
    if not now < moment < now + MAX_AHEAD_SECONDS:
        raise ValueError(f"That is past, or years away. It is {local:%A %Y-%m-%d %H:%M} now.")
    return moment


def local_moment(when: str, local: datetime, language: str) -> datetime:
    """The time that was meant, which may have passed."""
    said = when.replace(f"({local.tzinfo})", "").strip()  # as a receipt gives it
    try:
        if _ISO_TIME.fullmatch(said.upper()):
            return _iso_time(said.upper(), local)
        if duration := _ISO_DURATION.fullmatch(said.upper()):
            said = f"+{duration[1]}{duration[2] or ''}"
        return time_words.read(said, language, lambda tokens: moment_of(tokens, local))
    except (Unclear, OverflowError):
        raise ValueError(f"Give `when` in their local time, like {FORMS}.") from None


def clock_alone(when: str, language: str) -> Clock | None:
    """The time of day, if nothing else was said."""

    def parse(tokens: Tokens) -> Clock | None:
        clock = take_clock(tokens)
        tokens.finish()
        return clock

    with suppress(Unclear):
        return time_words.read(when, language, parse)
    return None


def is_day_alone(when: str, local: datetime, language: str) -> bool:
    """Whether `when` names a day, and no time of day."""

    def parse(tokens: Tokens) -> bool:
        days = take_days(tokens, local.date())
        tokens.finish()
        return bool(days)

    with suppress(ValueError):
        return time_words.read(when, language, parse)
    return False


def moment_of(tokens: Tokens, local: datetime) -> datetime:
    clock, days = take_clock(tokens), take_days(tokens, local.date())
    if not days and tokens.has(UNITS):
        moment, keeps_clock = take_duration(tokens, local)
        tokens.finish()
        if clock and not keeps_clock:
            raise Unclear
        return clock.settled().on(moment.date(), local) if clock else moment
    tokens.finish()
    if not (clock or days):
        raise Unclear
    clock = clock or Clock(USUAL_CLOCK.hour * 60)
    if days in ([], [local.date()]) and (nearer := _today(clock, local, named=bool(days))):
        return nearer
    days = days or [local.date() + timedelta(days=ahead) for ahead in (-1, 0, 1)]
    moments = [clock.settled().on(day, local) for day in days]
    return next((one for one in moments if one.timestamp() > local.timestamp()), moments[-1])


def take_clock(tokens: Tokens) -> Clock | None:
    found = next(filter(None, map(tokens.take, _CLOCKS)), None)
    part = tokens.take("|".join(_PARTS_OF_DAY))
    if found is None and part:
        found = re.fullmatch(r"(?:AHEAD\d )?(?P<hour>\d\d?)", tokens.text)
        if found is None:
            return Clock(_PARTS_OF_DAY[part[0]] * 60)
        tokens.take(found["hour"])
    if found is None:
        return None
    said, half = found.groupdict(), tokens.take("AM|PM")
    hour, minute = int(said["hour"]), int(said.get("minute") or 0)
    if not said.get("minute") and not tokens.has("HOUR") and tokens.take("HALF"):
        minute = 30
    contradicts_half = half and (hour == 24 or (hour > 12 and half[0] == "AM"))
    if minute > 59 or hour * 60 + minute > 24 * 60 or contradicts_half:
        raise ValueError("There is no such local time of day.")
    if hour <= 12 and (named := half or part):
        hour = _in_part_of_day(hour, named[0])
    shift = int(said.get("shift") or 0) * (-1 if said.get("way") == "TO" else 1)
    either_half = not (half or part) and hour < 12 and not said["hour"].startswith("0")
    return Clock(hour * 60 + minute + shift, either_half, not (minute or shift or ":" in found[0]))


def take_date(tokens: Tokens) -> tuple[int, int, int] | None:
    """Year, month and day. The year is 0 where none was said."""
    forms = (
        r"DATE:(?P<year>\d*):(?P<month>\d+):(?P<day>\d+)",
        r"(?P<day>\d\d?)(?: NTH)? MON(?P<month>\d+)(?: (?P<year>\d{4}))?",
        r"MON(?P<month>\d+) (?P<day>\d\d?)(?: NTH)?(?: (?P<year>\d{4}))?",
    )
    if (found := next(filter(None, map(tokens.take, forms)), None)) is None:
        return None
    year, month, day = (int(found[name] or 0) for name in ("year", "month", "day"))
    try:
        date(year or 2000, month, day)  # a leap year
    except ValueError:
        raise ValueError("There is no such date.") from None
    return year, month, day


def take_days(tokens: Tokens, today: date) -> list[date]:
    """The dates that the tokens can mean, earliest first. Empty if no day was named."""
    days: list[date] = []
    if named := take_date(tokens):
        for year in [named[0]] if named[0] else range(today.year, today.year + 5):
            with suppress(ValueError):
                days.append(date(year, *named[1:]))
        days = [day for day in days if day >= today or named[0]][:2]
    elif found := tokens.take(r"(\d\d?) NTH"):
        ahead = (today + timedelta(days=count) for count in range(93))
        if not (days := [day for day in ahead if day.day == int(found[1])][:2]):
            raise ValueError("There is no such date.")
    elif found := tokens.take(r"AHEAD(\d)"):
        days = [today + timedelta(days=int(found[1]))]
    next_week, following = tokens.take("NEXT WEEK(?: WEEK)?"), tokens.take("NEXT")
    if weekday := tokens.take(r"WD(\d)"):
        if days:
            if days[0].weekday() != int(weekday[1]):
                raise ValueError(f"{days[0]} is a {days[0]:%A}. Which day is meant?")
            return days[:1]
        first = 7 - today.weekday() if next_week else int(bool(following))
        week = (today + timedelta(days=first + count) for count in range(8))
        return [day for day in week if day.weekday() == int(weekday[1])]
    if following or (next_week and days):
        raise Unclear
    return [today + timedelta(days=7)] if next_week else days


def take_duration(tokens: Tokens, local: datetime) -> tuple[datetime, bool]:
    """The time after a duration, and whether that is in whole days, which keep the clock time."""
    tokens.take_all("AFTER|FOR")
    amounts = tokens.take_all(rf"([\d.]+) ({UNITS})( HALF)?")
    counts = [(float(one[1]) + 0.5 * bool(one[3]), one[2]) for one in amounts]

    def total(worth: dict[str, int]) -> float:
        return sum(count * worth.get(unit, 0) for count, unit in counts)

    if not amounts or total(_MONTHS) % 1 or total(_MONTHS) > 1200:
        raise Unclear
    year, month = divmod(local.year * 12 + local.month - 1 + int(total(_MONTHS)), 12)
    day = min(local.day, calendar.monthrange(year, month + 1)[1])
    start = local.replace(year=year, month=month + 1, day=day)
    if total(_DAYS):  # adding even nothing would forget which of a repeated hour it is
        start += timedelta(days=min(total(_DAYS), 99_999))
    moment = datetime.fromtimestamp(start.timestamp() + total(_SECONDS), local.tzinfo)
    return moment, not total(_SECONDS)


def _in_part_of_day(hour: int, part: str) -> int:
    if part in ("NIGHT", "EVENING") and (hour == 12 or (part == "NIGHT" and hour < 5)):
        return 24 + hour % 12
    return hour % 12 + 12 * (part not in ("AM", "MORNING"))


def _today(clock: Clock, local: datetime, named: bool) -> datetime | None:
    """For a time with no am or pm, the one that is plainly meant today, if either is."""
    if not clock.either_half:
        return None
    early = clock.on(local.date(), local)
    late = early + timedelta(hours=12)
    if early > local and (early.hour >= 7 or early - local <= _SOON):
        return early
    likely = named or clock.bare_hour or early.hour < 7 or late - local <= _SOON
    return late if late > local and likely else None


def _iso_time(text: str, local: datetime) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise ValueError("There is no such date or local time.") from None
    here = moment.replace(tzinfo=local.tzinfo)
    if text.endswith("Z") and here.utcoffset():
        raise Unclear  # models put a Z after local times
    return moment.astimezone(local.tzinfo) if moment.tzinfo else here
