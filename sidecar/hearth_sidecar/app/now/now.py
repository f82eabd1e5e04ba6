"""/now, computed afresh from the records each time."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import time

from sqlmodel import col

from hearth.wire import attention as wire
from hearth_sidecar.base.durations import DAY, WEEK
from hearth_sidecar.core.feedback import events
from hearth_sidecar.core.people import lookup
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.people.wording import at_clock, local_time
from hearth_sidecar.features.follow_ups.tables import FollowUp, NowMark, RecentConversation
from hearth_sidecar.features.now_items import MAX_TEXT_CHARACTERS, Candidate
from hearth_sidecar.store.database import Transaction

from .sources import SOURCES

log = logging.getLogger(__name__)

_SHOWN: dict[wire.Section, int] = dict.fromkeys(wire.SECTIONS, 10) | {"continue": 2}
_SHOWN_ALONE = 50
_MORNING = time(9)
_MARKS_KEPT = 90 * DAY  # past the last look at their item


@dataclass(frozen=True)
class _Entry:
    section: wire.Section
    candidate: Candidate
    mark: NowMark

    @property
    def hidden(self) -> bool:
        return self.mark.hidden_state == self.candidate.state

    def snoozed_until(self, now: float) -> float | None:
        until = self.mark.snoozed_until
        return until if until and until > now else None

    def is_put_aside(self, now: float) -> bool:
        return self.hidden or self.snoozed_until(now) is not None


def compute(tx: Transaction, person: Person, request: wire.AskNow) -> wire.Now:
    entries, unavailable = _gather(tx, person)
    wanted = [entry for entry in entries if entry.is_put_aside(tx.now) == request.put_aside]
    wanted.sort(key=lambda entry: (not entry.candidate.urgent, -entry.candidate.at))
    views = []
    for section in (request.only,) if request.only else wire.SECTIONS:
        here = [entry for entry in wanted if entry.section == section]
        shown = here[: _SHOWN_ALONE if request.only else _SHOWN[section]]
        if not request.put_aside:
            _note_surfaced(tx, shown)
        if here or section in unavailable:
            views.append(
                wire.SectionView(
                    section=section,
                    items=tuple(_item(tx, entry) for entry in shown),
                    count=len(here),
                    unavailable=section in unavailable,
                )
            )
    views.sort(key=lambda view: not any(item.urgent for item in view.items))
    put_aside = sum(entry.is_put_aside(tx.now) for entry in entries)
    return wire.Now(sections=tuple(views), put_aside=put_aside)


def open_item(tx: Transaction, person: Person, key: str) -> wire.Item:
    return _item(tx, _find(tx, person, key))


def control(tx: Transaction, person: Person, key: str, how: wire.Control) -> wire.Item:
    entry = _find(tx, person, key)
    was_put_aside, mark = entry.is_put_aside(tx.now), tx.add(entry.mark)
    mark.hidden_state = entry.candidate.state if how == "hide" else None
    days = {"tomorrow": 1, "week": 7}.get(how)
    mark.snoozed_until = at_clock(_MORNING, local_time(tx.now, person), days) if days else None
    if how != "show" and not was_put_aside:
        _feedback(tx, entry, "POSTPONED")
    return _item(tx, entry)


def prune(tx: Transaction) -> None:
    tx.delete_all(FollowUp, col(FollowUp.expires_at) <= tx.now)
    tx.delete_all(RecentConversation, RecentConversation.spoken_at <= tx.now - WEEK)
    tx.delete_all(NowMark, NowMark.touched_at < tx.now - _MARKS_KEPT)


def erase(tx: Transaction, person: Person) -> None:
    for table in (FollowUp, NowMark, RecentConversation):
        tx.delete_all(table, table.owner_id == person.id)


def _gather(tx: Transaction, person: Person) -> tuple[list[_Entry], set[wire.Section]]:
    """A record stands in the first section that has it."""
    found, unavailable = tx.aside(("now", person.id), lambda tx: _read_sources(tx, person))
    marks = {mark.key: mark for mark in tx.all(NowMark, NowMark.owner_id == person.id)}
    entries: dict[str, _Entry] = {}
    for section, one in found:
        mark = marks.get(one.key) or NowMark(owner_id=person.id, key=one.key, touched_at=tx.now)
        if tx.now - mark.touched_at > DAY:
            mark.touched_at = tx.now
        entries.setdefault(one.key, _Entry(section, one, mark))
    return list(entries.values()), unavailable


def _read_sources(
    tx: Transaction, person: Person
) -> tuple[list[tuple[wire.Section, Candidate]], set[wire.Section]]:
    """A broken source spoils only its own section."""
    found: list[tuple[wire.Section, Candidate]] = []
    unavailable: set[wire.Section] = set()
    for section, source in sorted(SOURCES, key=lambda pair: wire.SECTIONS.index(pair[0])):
        try:
            with tx.db.begin_nested():
                found += [
                    (section, replace(one, text=one.text[:MAX_TEXT_CHARACTERS]))
                    for one in source(tx, person)
                ]
        except Exception:
            log.exception("/now could not read %s", source.__name__)
            unavailable.add(section)
    return found, unavailable


def _find(tx: Transaction, person: Person, key: str) -> _Entry:
    entries, _ = _gather(tx, person)
    return lookup.first((one for one in entries if one.candidate.key == key), "now.gone")


def _note_surfaced(tx: Transaction, shown: Sequence[_Entry]) -> None:
    """Record that items were shown, once for each state of an item."""
    for entry in shown:
        if entry.mark.surfaced_state != entry.candidate.state:
            tx.add(entry.mark).surfaced_state = entry.candidate.state
            _feedback(tx, entry, "SURFACED")


def _feedback(tx: Transaction, entry: _Entry, event: events.Event) -> None:
    one = entry.candidate
    events.record(tx, entry.mark.owner_id, one.kind, one.subject, event, one.topic)


def _item(tx: Transaction, entry: _Entry) -> wire.Item:
    one = entry.candidate
    return wire.Item(
        key=one.key,
        label=one.label,
        text=one.text,
        urgent=one.urgent,
        buttons=one.make_buttons(tx) if one.make_buttons else one.buttons,
        hidden=entry.hidden,
        snoozed_until=entry.snoozed_until(tx.now),
    )
