"""The calendars of a watch's run: what is in them, and the calls that would add or move a date."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import Any

from ..identity.run import Run
from ..wire import watches as wire
from ..wire.calls import Call
from ..wire.connectors import CONNECTION_ARGUMENT
from . import accounts
from .dates import Date, Event, day_of, is_timed, local

_MAX_MOVE_DAYS = 180  # how far from its new day a moved date is looked for
_MAX_PAGES = 10


class Calendars:
    def __init__(self, run: Run, today: date) -> None:
        self._run, self._today, self._zone = run, today, run.snapshot.person.timezone
        tools = run.snapshot.connector_tools
        self._connectors = {
            account.id: name.removesuffix(wire.LIST_EVENTS)
            for name, tool in tools.items()
            if name.endswith(wire.LIST_EVENTS)
            for account in tool.accounts
        }
        self._listed: dict[tuple[str, str], list[Event]] = {}
        self._unreadable: set[str] = set()  # a date may be there already, so none is added
        self._destinations = run.sidecar.call(wire.DESTINATIONS, run.ref).best_first

    def events_for(self, found: Date) -> list[Event]:
        """Every event that this date could be."""
        day = day_of(found.start)
        periods = {(day, day), (found.was or day, found.was or day)}
        if found.moved and not found.was:
            reach = timedelta(days=_MAX_MOVE_DAYS)
            middle = date.fromisoformat(day)
            periods = {(str(max(middle - reach, self._today)), str(middle + reach))}
        for period in periods - self._listed.keys():
            self._listed[period] = [
                event for one in self._connectors for event in self._list(one, *period)
            ]
        return list(dict.fromkeys(event for period in periods for event in self._listed[period]))

    def adding(self, found: Date) -> Call | None:
        for wanted in self._destinations:
            for connection, connector in self._connectors.items():
                if wanted.connection not in ("", connection):
                    continue
                if connection in self._unreadable:
                    return None
                values = {"title": found.title, "calendar": wanted.calendar}
                if call := self._offer(connector + wire.CREATE_EVENT, connection, found, values):
                    return call
        return None

    def moving(self, found: Date, event: Event) -> Call | None:
        values = {"event": event.id, "occurrence": event.occurrence}
        if is_timed(event.start) and not is_timed(found.start) and not found.end:
            values["start"] = found.start + event.start[len(found.start) :]  # it keeps its time
        elif is_timed(found.start) and not is_timed(event.start) and not found.end:
            hour_later = datetime.fromisoformat(found.start) + timedelta(hours=1)
            values["end"] = hour_later.isoformat(timespec="minutes")
        return self._offer(event.tool, event.connection, found, values)

    def _offer(self, tool: str, connection: str, found: Date, more: dict[str, str]) -> Call | None:
        values = {"start": found.start, "end": found.end, "location": found.location} | more
        given = {name: value for name, value in values.items() if value}
        call = accounts.offer(self._run, tool, self._on(connection) | given)
        subject = wire.OfferedDate(
            title=found.title, start=found.start, moved=found.moved or bool(found.was)
        )
        return call and call.model_copy(update={"subject": subject.model_dump_json()})

    def _on(self, connection: str) -> dict[str, Any]:
        return {CONNECTION_ARGUMENT: connection, "time_zone": self._zone}

    def _list(self, connection: str, start: str, end: str) -> Iterator[Event]:
        connector, values = self._connectors[connection], self._on(connection)
        values |= {"start": start, "end": end}
        for _ in range(_MAX_PAGES):
            if (answer := accounts.read(self._run, connector + wire.LIST_EVENTS, values)) is None:
                break
            for one in answer.get("events", ()):
                yield Event(
                    one.get("title", ""),
                    local(one["start"], self._zone),
                    one["event"],
                    one.get("occurrence", ""),
                    connector + wire.CHANGE_EVENT,
                    connection,
                )
            if "next_offset" not in answer:
                return
            values = values | {"offset": answer["next_offset"]}
        self._unreadable.add(connection)
