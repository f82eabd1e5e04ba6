"""The model's tools to read and change reminders, chores, tasks and follow-ups."""

import json
import time
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from pydantic import Field

from ..gate.addresses import canonical_url, links_in
from ..gate.outside import as_data
from ..gate.shared_words import all_typed
from ..identity.own_tools import OwnTool, ToolArguments, with_receipt
from ..identity.run import Run
from ..schedule import repeats, times
from ..wire import agenda as wire
from ..wire.attention import SHORT_ID_LENGTH
from ..wire.i18n import one_line
from ..wire.schedule import INSTRUCTION_LIMIT
from . import naming

MAX_CHANGES_IN_A_TURN = 10
MAX_LISTED_ENTRIES = 60
MAX_LISTED_CHARACTERS = 300

_READ_TOOL = "schedule_read"
_NEVER = "never"
_REWORDED = "reworded"  # in `run.shared`


class _Read(ToolArguments):
    about: str = Field(default="", max_length=200)


class _Change(ToolArguments):
    action: wire.Action
    which: str = Field(
        default="", max_length=200, description="Its words or id; omit for the latest"
    )
    when: str = Field(default="", max_length=100)
    repeat: str = Field(default="", max_length=100, description=f"Or `{_NEVER}`")
    text: str = Field(default="", max_length=INSTRUCTION_LIMIT)


def _read(run: Run, given: _Read) -> str:
    entries = [one for one in _entries(run) if one.kind == "chore" or one.status != "done"]
    if given.about:
        about = {one.series for one in naming.meant(entries, given.about, "change", time.time())}
        entries = [one for one in entries if one.series in about] or entries
    return _listing(run, {}, entries)


def _change(run: Run, given: _Change) -> dict[str, Any] | str:
    if run.use(wire.CHANGE_TOOL) > MAX_CHANGES_IN_A_TURN:
        return {"error": f"At most {MAX_CHANGES_IN_A_TURN} changes in one turn."}
    entries, now = _entries(run), time.time()
    replied_to = [one for one in entries if run.reading.reply_to in one.message_ids]
    which = given.which or (replied_to[0].id if replied_to else "")
    found = naming.meant(entries, which, given.action, now)
    if not found:
        return {"error": f"Nothing matches. `{_READ_TOOL}` lists what there is."}
    if len(found) > 1:
        return _listing(run, {"error": "Several match. Give one's id, or ask them."}, found)
    try:
        change = _as_change(run, found[0], given, now)
    except ValueError as problem:
        return {"error": str(problem)}
    request = wire.AskChange(
        run_id=run.snapshot.run_id,
        change=change,
        ask_because=_reason_to_ask(run, found[0], change, now),
        origin=run.latest_origin,
    )
    changed = run.sidecar.call(wire.CHANGE_ENTRY, request)
    if changed.needs_approval:
        return {"hearth": "pending"}
    if change.text and found[0].shared:
        run.shared.append((_REWORDED, {"text": change.text}))
    result = {"status": "ok"} | (
        {} if given.action in ("cancel", "done") else {"when": changed.when}
    )
    return with_receipt(run, result, change.text or found[0].text, changed.when, in_room=True)


def _reason_to_ask(run: Run, entry: wire.Entry, change: wire.Change, now: float) -> str:
    """The reason why a change needs a card. Empty when it is made at once."""
    typed, tainted = run.reading.typed, bool(run.snapshot.mark)
    if change.text and entry.shared:
        earlier = [values["text"] for what, values in run.shared if what == _REWORDED]
        if tainted or not all_typed([*earlier, change.text], typed):
            return "reminder"
    if not typed:
        return "change_indirect"
    if tainted and change.text and entry.kind == "task":
        return "schedule_outside"
    named = naming.is_named(entry, change.action, typed, run.reading.reply_to, now)
    return "change_outside" if tainted and not named else ""


def _as_change(run: Run, entry: wire.Entry, given: _Change, now: float) -> wire.Change:
    change = wire.Change(kind=entry.kind, id=entry.id, action=given.action)
    person = run.snapshot.person
    if given.action == "snooze":
        due_at = times.resolve(given.when or "+1h", now, person.timezone, person.language)
        return change.model_copy(update={"due_at": due_at})
    if given.action != "change":
        return change
    if not (given.when or given.repeat or given.text):
        raise ValueError("Give a new `when`, `repeat` or `text`.")
    update = _new_times(run, entry, given, now) if given.when or given.repeat else {}
    if entry.kind == "follow_up" and update.keys() - {"due_at"}:
        raise ValueError("A follow-up cannot repeat. Set a reminder instead.")
    if entry.kind == "task" and entry.repeats and "due_at" in update and "once" not in update:
        raise ValueError(f"Give the task's whole new rule as `repeat`, or `{_NEVER}`.")
    typed_urls = filter(run.situation().was_typed, links_in(given.text))
    urls = tuple(filter(None, map(canonical_url, typed_urls)))
    return change.model_copy(update=update | {"text": given.text, "known_urls": urls})


def _new_times(run: Run, entry: wire.Entry, given: _Change, now: float) -> dict[str, Any]:
    """The new time or rule. What was not said stays: "make it 4pm" keeps the day."""
    person = run.snapshot.person
    when, rule, once = given.when, given.repeat, given.repeat.lower() == _NEVER
    if not rule and (times.is_cron(when) or repeats.is_repeat(when, person.language)):
        when, rule = "", when
    if entry.kind == "task" and times.is_cron(rule):
        repeats.check_cron_steps(rule)
        return {"cron": " ".join(rule.split())}
    old = person.local(entry.due_at or now)
    is_ahead = old.timestamp() > now
    if rule and not once:
        start = when or (f"{old:%Y-%m-%d %H:%M}" if is_ahead and not entry.repeats else "")
        clock = old.time() if entry.due_at else times.USUAL_CLOCK
        return {"repeat": repeats.read(rule, start, now, person.timezone, person.language, clock)}
    if once and not when:
        return {"once": True, "due_at": entry.due_at if is_ahead else None}
    if said := times.clock_alone(when, person.language):
        moment = said.on(old.date(), old)
        if said.either_half and (old.hour >= 12 or moment.hour < 6):
            moment = moment.replace(hour=moment.hour + 12)
        if entry.repeat and not once:
            start_at = datetime.combine(old.date(), moment.time())
            if entry.repeat.unit == "year":  # whose start gives the month
                start_at = datetime.combine(entry.repeat.start, moment.time())
            return {"repeat": entry.repeat.model_copy(update={"start": start_at})}
        if is_ahead and moment.timestamp() > now:
            when = f"{moment:%Y-%m-%d %H:%M}"
    elif is_ahead and times.is_day_alone(when, old, person.language):
        when = f"{when} {old:%H:%M}"
    due = {"due_at": times.resolve(when, now, person.timezone, person.language)}
    return due | {"once": True} if once else due


def _entries(run: Run) -> tuple[wire.Entry, ...]:
    return run.sidecar.call(wire.READ_AGENDA, run.ref).entries


def _listing(run: Run, result: dict[str, Any], entries: Sequence[wire.Entry]) -> str:
    """Entries for the model. Only words and names that may be somebody else's taint the run."""
    shown = entries[:MAX_LISTED_ENTRIES]
    lines = [
        {
            "id": one.id[:SHORT_ID_LENGTH],
            "text": one_line(one.text, MAX_LISTED_CHARACTERS),
            "detail": one.detail,
            **one.model_dump(include={"kind", "when", "to", "sender", "status"}),
        }
        for one in shown
    ]
    result = result | {"entries": [{k: v for k, v in line.items() if v} for line in lines]}
    if len(entries) > len(shown):
        result["left_out"] = len(entries) - len(shown)
    text = json.dumps(result, ensure_ascii=False)
    if all(one.own_words and not (one.to or one.sender) for one in shown):
        return text
    origin = f"tool:{_READ_TOOL}"
    run.record_read(_READ_TOOL, origin)
    return as_data(origin, text)


TOOLS: tuple[OwnTool[Any], ...] = (
    OwnTool(_READ_TOOL, "List reminders, chores, tasks and follow-ups.", _Read, _read),
    OwnTool(wire.CHANGE_TOOL, "Change a reminder, chore, task or follow-up.", _Change, _change),
)
