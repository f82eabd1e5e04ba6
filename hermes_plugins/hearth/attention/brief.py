"""Putting a morning brief together. No model is called, and each calendar read passes the gate."""

import time
from typing import Any

from pydantic import AwareDatetime, BaseModel, TypeAdapter, ValidationError

from ..connectors.calls import ask_sidecar
from ..connectors.own_reads import may_read
from ..gate import rules
from ..gate.limits import Allowance
from ..identity.run import Run
from ..identity.typed import Reading
from ..sidecar import MAX_BULK_SECONDS, Sidecar, Unavailable
from ..wire import brief as wire
from ..wire.base import Declined
from ..wire.connectors import CONNECTION_ARGUMENT, READ_CONNECTOR
from ..wire.watches import LIST_EVENTS
from .brief_layout import Event, lay_out

_MOMENT = TypeAdapter(AwareDatetime)


class _Listed(BaseModel):
    title: str = ""
    location: str = ""
    start: str
    end: str = ""
    all_day: bool = False

    def as_event(self) -> Event:
        if self.all_day:
            return Event(self.title, self.location)
        start, end = map(_MOMENT.validate_python, (self.start, self.end or self.start))
        return Event(self.title, self.location, start, end)


class _Listing(BaseModel):
    events: list[_Listed]
    warning: Any = None
    next_offset: int = 0


def send_brief(sidecar: Sidecar, request: wire.OpenBrief) -> None:
    """Blocks for as long as the calendars take."""
    facts = sidecar.call(wire.OPEN_BRIEF, request, MAX_BULK_SECONDS)
    if facts.snapshot is None:
        return
    now = time.time()
    run = Run(sidecar, "", facts.snapshot, Reading(), Allowance(now), private_folders=())
    events, unread = _todays_events(run, now)
    text = lay_out(
        facts,
        events,
        unread,
        run.snapshot.person,
        now,
        for_group=request.for_group,
        asked_for=request.asked_for,
    )
    sidecar.call(wire.FINISH_BRIEF, wire.FinishBrief(run_id=run.snapshot.run_id, text=text))


def _todays_events(run: Run, now: float) -> tuple[list[Event], list[str]]:
    """The events, and the labels of the accounts that could not be read in full."""
    zone = run.snapshot.person.timezone
    today = run.snapshot.person.local(now).date().isoformat()
    events, unread = [], []
    for tool, declared in run.snapshot.connector_tools.items():
        if not (tool.endswith(LIST_EVENTS) and rules.is_offered(tool, run.snapshot)):
            continue
        for account in declared.accounts:
            values = {CONNECTION_ARGUMENT: account.id, "start": today, "end": today}
            try:
                listing = _read(run, tool, values | {"time_zone": zone})
                events += [one.as_event() for one in listing.events]
                is_whole = not (listing.warning or listing.next_offset)
            except (Declined, Unavailable, ValidationError):
                is_whole = False
            if not is_whole:
                unread.append(account.label)
    return events, unread


def _read(run: Run, tool: str, values: dict[str, Any]) -> _Listing:
    if not may_read(run, tool, values):
        raise Declined("connections.unusable")
    return _Listing.model_validate_json(ask_sidecar(run, READ_CONNECTOR, tool, values).text)
