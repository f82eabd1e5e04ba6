"""An account's calendars, and the events stored in them."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from urllib.parse import quote, unquote, urlsplit
from uuid import uuid4

from .dav import APPLE, CALDAV, DAV, Dav, Resource
from .discovery import Profile, is_calendar
from .errors import Failure, invalid
from .feeds import Feeds
from .privacy import masked

WRITING = ("all", "write", "write-content", "bind")


@dataclass(frozen=True)
class Collection:
    id: str
    name: str
    url: str
    writable: bool
    source: str | None = None  # the address of a subscription

    def require_writable(self) -> None:
        if not self.writable:
            raise Failure("FORBIDDEN", f"The calendar {self.name} is read-only.")

    def event_id(self, file_name: str) -> str:
        return f"{self.id}/{file_name}"

    def event_url(self, file_name: str) -> str:
        return self.url + quote(file_name, safe="@")


@dataclass(frozen=True)
class Stored:
    calendar: Collection
    file_name: str
    text: str
    version: str
    is_masked: bool = False

    @property
    def id(self) -> str:
        return self.calendar.event_id(self.file_name)


class Account:
    def __init__(
        self,
        dav: Dav,
        profile: Profile,
        shared: frozenset[str] | None = None,
        feeds: Feeds | None = None,
    ) -> None:
        """With `shared`, it is a housemate's view: only the calendars with those ids exist."""
        self._dav = dav
        self._home = profile.homes[0]
        self.feeds = feeds or Feeds()
        self.is_shared_view = shared is not None
        self.owner = profile.owner
        wanted = (
            "<d:resourcetype/><d:displayname/><d:current-user-privilege-set/>"
            "<c:supported-calendar-component-set/><a:source/>"
        )
        found = [entry for home in profile.homes for entry in dav.propfind(home, wanted, depth=1)]
        calendars = [_collection(entry) for entry in found if _holds_events(entry)]
        calendars = [each for each in calendars if shared is None or each.id in shared]
        self.calendars = sorted(calendars, key=lambda calendar: (calendar.name, calendar.id))

    def named(self, name: str) -> list[Collection]:
        """The calendars with that name or id; all of them for no name."""
        wanted = name.strip().casefold()
        found = [each for each in self.calendars if wanted in ("", each.id, each.name.casefold())]
        if not found:
            raise Failure("NOT_FOUND", "There is no such calendar; see list_calendars.")
        return found

    def destination(self, name: str) -> Collection:
        found = self.named(name)
        candidates = [calendar for calendar in found if calendar.writable] or found[:1]
        if len(candidates) > 1:
            choices = ", ".join(f"{calendar.name} ({calendar.id})" for calendar in candidates)
            raise invalid(f"Name one calendar: {choices}.")
        candidates[0].require_writable()
        return candidates[0]

    def read_near(
        self, name: str, start: datetime, end: datetime
    ) -> tuple[list[Stored], list[str]]:
        """The events, and a sentence on each calendar that failed. If all did, that is raised."""
        # Subscriptions last, so that a slow one cannot use up the others' time.
        calendars = sorted(self.named(name), key=lambda each: each.source is not None)
        found, failed = [], []
        for calendar in calendars:
            try:
                found += self._stored_in(calendar, start, end)
            except Failure as failure:
                if failure.code == "LOGIN_REJECTED":
                    raise
                failed.append((calendar, failure))
        if len(failed) == len(calendars):
            raise failed[0][1]
        gaps = [f"The calendar {each.name} was not read. {why.message}" for each, why in failed]
        return [self._as_seen(stored) for stored in found], gaps

    def events_near(self, name: str, start: datetime, end: datetime) -> list[Stored]:
        """Released in 0.1.0. Like `read_near`, but any calendar that fails is raised."""
        found, gaps = self.read_near(name, start, end)
        if gaps:
            raise Failure("UNAVAILABLE", gaps[0])
        return found

    def _stored_in(self, calendar: Collection, start: datetime, end: datetime) -> list[Stored]:
        if calendar.source is not None:
            events = self.feeds.events(calendar.source, self._dav.seconds_left)
            return [Stored(calendar, name, text, "") for name, text in events.items()]
        # The server places floating and all-day times in a zone of its own, so ask for more.
        margin = timedelta(days=2)
        first, last = (start - margin).astimezone(UTC), (end + margin).astimezone(UTC)
        span = f'<c:time-range start="{first:%Y%m%dT%H%M%SZ}" end="{last:%Y%m%dT%H%M%SZ}"/>'
        return [
            Stored(
                calendar,
                _last_segment(entry.url),
                entry.text(CALDAV + "calendar-data"),
                entry.text(DAV + "getetag"),
            )
            for entry in self._dav.query(calendar.url, span)
            if entry.url.rstrip("/") != calendar.url.rstrip("/")
        ]

    def event(self, event_id: str) -> Stored:
        calendar_id, _, file_name = event_id.partition("/")
        calendar = next((each for each in self.calendars if each.id == calendar_id), None)
        leaves_calendar = not file_name.strip(".") or "/" in file_name or "\\" in file_name
        if calendar is None or leaves_calendar:
            raise Failure("NOT_FOUND", "There is no such event; use an id from list_events.")
        if calendar.source is not None:
            text = self.feeds.events(calendar.source).get(file_name)
            if text is None:
                raise Failure("NOT_FOUND", "There is no such event; list the events again.")
            return self._as_seen(Stored(calendar, file_name, text, ""))
        text, version = self._dav.get(calendar.event_url(file_name))
        return self._as_seen(Stored(calendar, file_name, text, version))

    def save(self, calendar: Collection, file_name: str, text: str, version: str | None) -> str:
        return self._dav.put(calendar.event_url(file_name), text, version)

    def version_of(self, event_id: str) -> str:
        """For after a write, which a failure here must not make look failed."""
        try:
            return self.event(event_id).version
        except Failure:
            return ""

    def remove(self, stored: Stored) -> None:
        self._dav.delete(stored.calendar.event_url(stored.file_name), stored.version)

    def subscribe(self, name: str, source: str) -> str:
        url = f"{self._home.rstrip('/')}/{uuid4()}/"
        self._dav.make_subscription(url, name, source)
        return _id_of(url)

    def unsubscribe(self, subscription: Collection) -> None:
        self._dav.delete(subscription.url, None)

    def _as_seen(self, stored: Stored) -> Stored:
        text = masked(stored.text) if self.is_shared_view else None
        return stored if text is None else replace(stored, text=text, is_masked=True)


def _holds_events(entry: Resource) -> bool:
    kinds = entry.find(CALDAV + "supported-calendar-component-set", CALDAV + "comp")
    has_events = not kinds or any(kind.get("name") == "VEVENT" for kind in kinds)
    return _is_subscription(entry) or (is_calendar(entry) and has_events)


def _is_subscription(entry: Resource) -> bool:
    return bool(entry.find(DAV + "resourcetype", APPLE + "subscribed"))


def _id_of(url: str) -> str:
    return sha256(unquote(urlsplit(url).path).encode()).hexdigest()[:8]


def _collection(entry: Resource) -> Collection:
    url = entry.url.rstrip("/") + "/"
    rights = DAV + "current-user-privilege-set"
    name = entry.text(DAV + "displayname") or _last_segment(url)
    if _is_subscription(entry):
        return Collection(_id_of(url), name, url, False, entry.text(APPLE + "source"))
    may_write = any(entry.find(rights, DAV + right) for right in WRITING)
    return Collection(_id_of(url), name, url, may_write or rights not in entry.properties)


def _last_segment(url: str) -> str:
    return unquote(urlsplit(url).path.rstrip("/").rpartition("/")[2])
