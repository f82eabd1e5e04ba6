"""The model's tools for reminders and scheduled tasks."""

import json
import time
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, WithJsonSchema

from ..gate.addresses import canonical_url, links_in
from ..gate.outside import words
from ..gate.shared_words import all_typed
from ..identity.own_tools import OwnTool, ToolArguments, with_receipt
from ..identity.run import Run
from ..wire import schedule as wire
from ..wire.calls import Call
from ..wire.repeats import Repeat
from . import repeats, times

FixedCall = Callable[[Run, str, dict[str, Any]], Call | None]

MAX_PEOPLE_TAKING_TURNS = 12

_REMINDERS_IN_A_TURN = 10
_SENT_TO = "reminder to "  # in `run.shared`, before a name


class _Reminder(ToolArguments):
    text: str = Field(min_length=1, max_length=wire.REMINDER_LIMIT)
    when: str = Field(default="", max_length=100, description=f"Local time: {times.FORMS}")
    to: list[str] = Field(
        default=[],
        max_length=MAX_PEOPLE_TAKING_TURNS,
        description=f"A housemate (keep the person's words), or `{wire.THIS_GROUP}`. "
        "Several take turns, in this order",
    )
    repeat: str = Field(
        default="",
        max_length=100,
        description="`every other tuesday`, `yearly`. Then `when` is the time of day or first date",
    )
    chore: bool = Field(default=False, description="The household sees it")


def _decoded(value: object) -> object:
    return json.loads(value.strip() or "{}") if isinstance(value, str) else value


# Asked for as text, since some providers refuse an object with no properties. Either is taken.
_JsonObject = Annotated[
    dict[str, Any], BeforeValidator(_decoded), WithJsonSchema({"type": "string"})
]


class _Schedule(ToolArguments):
    title: str = Field(min_length=1, max_length=wire.TITLE_LIMIT)
    when: str = Field(max_length=100, description="`weekdays 07:30`, cron, or one time")
    instruction: str = Field(default="", max_length=wire.INSTRUCTION_LIMIT)
    tool: str = Field(default="", description="Instead: one fixed call, approved once")
    arguments: _JsonObject = Field(default={}, description="Of `tool`, as a JSON object")
    useful_minutes: int = Field(default=wire.USUAL_CARD_MINUTES, ge=5, le=24 * 60)


def _remind(run: Run, given: _Reminder) -> dict[str, Any]:
    if run.use("reminder_create") > _REMINDERS_IN_A_TURN:
        return {"error": f"At most {_REMINDERS_IN_A_TURN} reminders in one turn."}
    try:
        due_at, repeat = _times(run, given.when, given.repeat)
    except ValueError as problem:
        return {"error": str(problem)}
    to, *then_to = [name.strip() for one in given.to for name in one.split(",")] or [""]
    # The turn's reminders to one person are read as one text, or several could shuffle its words.
    # Everyone reads a chore or the group's, so those count with all the others.
    everyone = bool(given.chore or then_to or to.casefold() == wire.THIS_GROUP)
    sent_to = _SENT_TO + ("" if everyone else " ".join(words(to)) or wire.ONESELF)
    same = {what for what, _ in run.shared if what.startswith(_SENT_TO) and everyone}
    same = (same | {sent_to, _SENT_TO}) - {_SENT_TO + wire.ONESELF}
    earlier = [values["text"] for what, values in run.shared if what in same]
    is_typed = all_typed([*earlier, given.text], run.reading.typed)
    request = wire.SetReminder(
        run_id=run.snapshot.run_id,
        text=given.text,
        due_at=due_at,
        to=to,
        then_to=tuple(then_to),
        repeat=repeat,
        chore=given.chore,
        # Row 7's rule, on the text alone. Outside text could also choose who gets the words.
        first_hand=not run.snapshot.mark and is_typed,
    )
    if (made := run.sidecar.call(wire.SET_REMINDER, request)).needs_approval:
        return {"hearth": "pending"}
    run.shared.append((sent_to, {"text": given.text}))
    result = {"status": "set", "id": made.id, "due": made.when}
    in_room = given.chore or to.casefold() == wire.THIS_GROUP
    return with_receipt(run, result, given.text, given.when, made.when, in_room=in_room)


def _times(run: Run, when: str, rule: str) -> tuple[float, Repeat | None]:
    """One time, or a rule. Models also put a rule in `when`."""
    person, now = run.snapshot.person, time.time()
    if repeats.is_repeat(when, person.language):
        when, rule = "", when
    if rule:
        return 0, repeats.read(rule, when, now, person.timezone, person.language)
    return times.resolve(when, now, person.timezone, person.language), None


def _schedule(fixed_call: FixedCall, run: Run, given: _Schedule) -> dict[str, Any]:
    if bool(given.instruction) == bool(given.tool):
        return {"error": "Give either `instruction` or `tool`."}
    person, situation = run.snapshot.person, run.situation()
    cron = " ".join(given.when.split()) if times.is_cron(given.when) else ""
    try:
        repeats.check_cron_steps(cron)
        once_at, repeat = (0, None) if cron else _times(run, given.when, "")
    except ValueError as problem:
        return {"error": f"{problem} To repeat, say `every day at 07:30`, or give cron."}
    call = fixed_call(run, given.tool, given.arguments) if given.tool else None
    if given.tool and call is None:
        return {"error": "That call needs a yes each time, or changes nothing. Use `instruction`."}
    typed_urls = filter(situation.was_typed, links_in(given.instruction))
    plan = wire.Plan(
        title=given.title,
        cron=cron,
        repeat=repeat,
        once_at=once_at,
        timezone=person.timezone,
        instruction=given.instruction,
        known_urls=tuple(filter(None, map(canonical_url, typed_urls))),
        call=call,
        card_minutes=given.useful_minutes,
    )
    request = wire.CreateSchedule(
        run_id=run.snapshot.run_id,
        plan=plan,
        ask_because=reason_to_ask(plan, run.reading.typed, run.snapshot.mark),
        origin=run.latest_origin,
    )
    if (made := run.sidecar.call(wire.CREATE_SCHEDULE, request).schedule) is None:
        return {"hearth": "pending"}
    return with_receipt(
        run, {"status": "scheduled", "when": made.when}, given.title, made.when, in_room=True
    )


def reason_to_ask(plan: wire.Plan, typed: str, mark: str) -> str:
    """The reason why a task needs a card. Empty when it may start at once."""
    if plan.call:
        return "schedule_fixed"
    if mark:
        return "schedule_outside"
    return "" if typed else "schedule_indirect"


def schedule_tools(fixed_call: FixedCall) -> tuple[OwnTool[Any], ...]:
    return (
        OwnTool("reminder_create", "Set a reminder or a chore.", _Reminder, _remind),
        OwnTool(
            "schedule_create",
            "Schedule a task that needs you. It runs without this chat's history.",
            _Schedule,
            partial(_schedule, fixed_call),
        ),
    )
