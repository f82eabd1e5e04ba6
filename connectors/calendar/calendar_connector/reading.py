"""The tools that list and read."""

import json
import re
import unicodedata
from typing import Any
from zoneinfo import ZoneInfo

from icalendar import Event

from . import occurrences
from .account import Account
from .components import (
    TEXT_PROPERTIES,
    is_cancelled,
    master_of,
    parse,
    repeats,
    span,
    text_of,
    time_of,
)
from .errors import invalid
from .guests import known_as, replies
from .times import in_words, iso, last_day, read_period, zone_named

PAGE_EVENTS = 100
PAGE_CHARACTERS = 60_000
LISTED_CHARACTERS = 300
LISTED_GUESTS = 20
READ_CHARACTERS = 15_000


def list_calendars(account: Account) -> dict[str, Any]:
    """List the calendars."""
    return {
        "calendars": [
            {"id": each.id, "name": each.name, "writable": each.writable}
            | ({} if each.source is None else {"subscribed": True})
            for each in account.calendars
        ]
    }


def list_events(
    account: Account,
    start: str,
    end: str,
    time_zone: str,
    calendar: str = "",
    search: str = "",
    offset: int = 0,
) -> dict[str, Any]:
    """List events, repeats expanded. start, end: ISO dates (inclusive) or local times.
    time_zone: IANA name, default the person's. calendar: name or id, default all."""
    _check_offset(offset)
    zone = zone_named(time_zone)
    period = read_period(start, end, zone)
    reading = occurrences.read(account, calendar, *period, zone)
    found = [each for each in reading.found if _mentions(each.event, search)]
    page, size = [], 0
    for occurrence in found[offset : offset + PAGE_EVENTS]:
        page.append(_listed(occurrence, zone))
        size += len(json.dumps(page[-1], ensure_ascii=False))
        if size > PAGE_CHARACTERS:
            break
    result: dict[str, Any] = {"time_zone": zone.key, "total": len(found), "events": page}
    if offset + len(page) < len(found):
        result["next_offset"] = offset + len(page)
    return result | reading.warning()


def read_event(
    account: Account, event: str, time_zone: str, occurrence: str = "", offset: int = 0
) -> dict[str, Any]:
    """Read all of an event that list_events cut short."""
    _check_offset(offset)
    zone = zone_named(time_zone)
    calendar = parse(account.event(event).text)
    if occurrence and repeats(calendar):
        found = occurrences.find(calendar, occurrence, zone)
    else:
        found = master_of(calendar) or calendar.events[0]
    lines = [f"When: {in_words(*span(occurrences.as_read(calendar, found, zone)), zone)}"]
    lines += ["Status: cancelled"] * is_cancelled(found)
    lines += [f"Guest: {guest} ({reply})" for guest, reply in replies(found).items()]
    lines += [f"{key.title()}: {text_of(found, name)}" for key, name in TEXT_PROPERTIES.items()]
    text, stop = "\n".join(lines), offset + READ_CHARACTERS
    return {"text": text[offset:stop]} | ({"next_offset": stop} if stop < len(text) else {})


def unreadable_warning(ids: list[str]) -> dict[str, Any]:
    """Released in 0.1.0. The tools use `Reading.warning`."""
    gaps = [f"{len(ids)} stored event(s) could not be read."] if ids else []
    return occurrences.Reading([], gaps).warning()


def _check_offset(offset: int) -> None:
    if offset < 0:
        raise invalid("offset cannot be negative.")


def _mentions(event: Event, search: str) -> bool:
    text = _plain(" ".join(text_of(event, name) for name in TEXT_PROPERTIES.values()))
    return all(word in text for word in _plain(search).split())


def _plain(text: str) -> str:
    """Without case, accents or curly apostrophes. Syllables are put together again."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).replace("’", "'")


def _listed(occurrence: occurrences.Occurrence, zone: ZoneInfo) -> dict[str, Any]:
    event = occurrence.event
    start, end = span(event)
    texts = {key: text_of(event, name) for key, name in TEXT_PROPERTIES.items()}
    guests = list(replies(event).items())
    is_cut = len(guests) > LISTED_GUESTS or max(map(len, texts.values())) > LISTED_CHARACTERS
    entry = {
        "event": occurrence.stored.id,
        "occurrence": occurrence.repeats and iso(time_of(event, "RECURRENCE-ID"), zone),
        "calendar": occurrence.stored.calendar.name,
        "day": f"{occurrence.start.astimezone(zone):%a}",
        "start": iso(start, zone),
        "end": iso(last_day(start, end), zone),
        "all_day": occurrence.all_day,
        **{key: text[:LISTED_CHARACTERS] for key, text in texts.items()},
        "tentative": text_of(event, "STATUS").upper() == "TENTATIVE",
        "organizer": known_as(event.get("ORGANIZER", "")),
        "guests": dict(guests[:LISTED_GUESTS]),
        "cut": is_cut and "read_event has the rest",
        "warning": occurrence.doubt,
    }
    return {key: value for key, value in entry.items() if value}
