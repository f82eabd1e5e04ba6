"""The tool with which a watch's run says what it found. Code decides what goes on the card."""

from typing import Any

from pydantic import Field

from ..gate.replies import safe_literal
from ..identity.own_tools import OwnTool, ToolArguments
from ..identity.run import Run
from ..wire import watches as wire
from ..wire.attention import TITLE_LIMIT
from ..wire.calls import Call, encode_arguments
from ..wire.i18n import one_line
from . import dates
from .calendars import Calendars

MAX_DATES = 20  # that are offered; the rest are only named
_MAX_YEARS_AHEAD = 3


class _Date(ToolArguments):
    title: str = Field(min_length=1, max_length=120)
    start: str = Field(description="Local 2027-03-04T10:00, or a date alone")
    end: str = ""
    location: str = Field(default="", max_length=200)
    moved: bool = Field(default=False, description="It replaces an earlier date or time")
    was: str = Field(default="", description="The earlier date, if known")


class _Todo(ToolArguments):
    text: str = Field(min_length=1, max_length=TITLE_LIMIT)
    due: str = Field(default="", description="A date")


class _Report(ToolArguments):
    summary: str = Field(min_length=1, max_length=600, description="A sentence or two")
    dates: list[_Date] = Field(default_factory=list, max_length=60)
    todos: list[_Todo] = Field(default_factory=list, max_length=10)


def _report(run: Run, given: _Report) -> dict[str, Any]:
    zone, situation = run.snapshot.person.timezone, run.situation()
    today = run.snapshot.person.local(situation.now).date()

    def shown(text: str, limit: int = 200) -> str:
        return safe_literal(one_line(text, limit), situation)

    try:
        found = dates.without_repeats([_date(one, zone) for one in given.dates])
        todos = [_todo(shown(one.text), one.due, zone) for one in given.todos]
    except (ValueError, OverflowError):
        return {"error": "Write each date as 2027-03-04, and each time as 2027-03-04T10:00."}
    calendars, calls, known, left = Calendars(run, today), list[Call](), [], []
    taken: set[dates.Event] = set()
    for one in found:
        call, is_to_come = None, dates.day_of(one.end or one.start) >= str(today)
        is_near = int(one.start[:4]) <= today.year + _MAX_YEARS_AHEAD
        if is_to_come and is_near and len(calls) < MAX_DATES:
            match = dates.match(
                one, [e for e in calendars.events_for(one) if e not in taken], found
            )
            if match.kind == "known":
                known.append(shown(one.title))
                continue
            if match.event:
                taken.add(match.event)
                call = calendars.moving(one, match.event)
            elif match.kind == "new":
                call = calendars.adding(one)
        if call:
            calls.append(call)
        else:
            left.append(f"{one.start.replace('T', ' ')} {shown(one.title)}")
    findings = wire.Findings(
        run_id=run.snapshot.run_id,
        summary=shown(given.summary, 600),
        calls=(*calls, *todos),
        known=tuple(known),
        left=tuple(left),
    )
    run.sidecar.call(wire.REPORT, findings)
    run.has_asked = True  # nobody would read the model's next words, so it is not called again
    return {"status": "reported"}


def _date(given: _Date, zone: str) -> dates.Date:
    start, end, was = (
        text and dates.local(text, zone) for text in (given.start, given.end, given.was)
    )
    if not start:
        raise ValueError("no start")
    return dates.Date(given.title, start, end, given.location, given.moved, dates.day_of(was))


def _todo(text: str, due: str, zone: str) -> Call:
    by = {"watch_due": dates.day_of(dates.local(due, zone))} if due else {}
    arguments = encode_arguments({"watch_todo": text} | by)
    return Call(tool=wire.TODO_TOOL, arguments=arguments, why="watch_todo")


REPORT = OwnTool(wire.REPORT_TOOL, "Report the message, once. This ends the run.", _Report, _report)
