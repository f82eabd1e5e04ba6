"""The words of a morning brief. Whatever someone else wrote stays a quoted line."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from ..wire.brief import BriefFacts, DueLine
from ..wire.i18n import one_line, quoted, say
from ..wire.locales import date_words
from ..wire.people import PersonView

MAX_LINES_IN_A_SECTION = 12


@dataclass(frozen=True)
class Event:
    title: str
    location: str = ""
    start: datetime | None = None  # None: all day
    end: datetime | None = None


def lay_out(
    facts: BriefFacts,
    events: Iterable[Event],
    unread_calendars: Sequence[str],
    reader: PersonView,
    now: float,
    *,
    for_group: bool,
    asked_for: bool,
) -> str:
    """Empty when there is nothing to say and nobody asked."""
    language, today = reader.language, reader.local(now)

    def due_lines(chore: bool) -> list[str]:
        wanted = (one for one in facts.due if one.chore == chore)
        return [_due_line(one, today, language, for_group) for one in wanted]

    def section(heading: str, lines: Sequence[str], count: int = 0) -> str:
        shown = lines[:MAX_LINES_IN_A_SECTION]
        left = max(count, len(lines)) - len(shown)
        more = [say(language, "brief.more", count=left)] * (left > 0)
        return "\n".join((say(language, heading), *map(quoted, shown), *more)) if lines else ""

    in_order = sorted(events, key=lambda one: one.start.timestamp() if one.start else 0)
    event_lines = dict.fromkeys(_event_line(one, today, language) for one in in_order)
    unread = [say(language, source) for source in facts.unread] + [
        say(language, "brief.source_calendar", label=one_line(label)) for label in unread_calendars
    ]
    sections = [
        section("brief.events", list(event_lines)),
        section("brief.reminders", due_lines(chore=False)),
        section("brief.chores", due_lines(chore=True)),
        section("brief.waiting", [one_line(one) for one in facts.waiting], facts.waiting_count),
        section("brief.unread", unread),
    ]
    if not (any(sections) or asked_for):
        return ""
    heading = say(language, "brief.heading", date=date_words(today, language, "full"))
    body = list(filter(None, sections)) or [say(language, "brief.nothing")]
    return "\n\n".join((heading, *body))


def _event_line(event: Event, today: datetime, language: str) -> str:
    start, end = (one and one.astimezone(today.tzinfo) for one in (event.start, event.end))
    if start and start.date() == today.date():
        when = f"{start:%H:%M}"
    elif start and end and end.date() == today.date():
        when = say(language, "brief.until", time=f"{end:%H:%M}")
    else:
        when = say(language, "brief.all_day")
    title = one_line(event.title) or say(language, "brief.untitled")
    return " · ".join(filter(None, (when, title, one_line(event.location, 40))))


def _due_line(item: DueLine, today: datetime, language: str, with_name: bool) -> str:
    due = datetime.fromtimestamp(item.due_at, today.tzinfo)
    when = say(language, "brief.overdue") if due.date() < today.date() else f"{due:%H:%M}"
    return " · ".join(filter(None, (when, item.name * with_name, one_line(item.text))))
