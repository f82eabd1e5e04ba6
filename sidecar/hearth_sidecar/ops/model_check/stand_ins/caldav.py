"""As much of a CalDAV server as the calendar connector needs: one account with one calendar."""

import threading
from collections.abc import Iterator
from datetime import date, datetime, tzinfo
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from uuid import uuid4
from xml.sax.saxutils import escape

from icalendar import Calendar, Event

from hearth.wire.base import digest

_ACCOUNT = (
    "<current-user-principal><href>/</href></current-user-principal>"
    "<c:calendar-home-set><href>/</href></c:calendar-home-set>"
)
_CALENDAR = "<resourcetype><collection/><c:calendar/></resourcetype><displayname>Home</displayname>"


class CalendarServer:
    def __init__(self) -> None:
        self.events: dict[str, str] = {}  # iCalendar texts, by path
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                status, text = answer(self.command, self.path, body.decode())
                self.send_response(status)
                self.send_header("Content-Type", "text/xml" if status == 207 else "text/calendar")
                self.send_header("Content-Length", str(len(text.encode())))
                self.send_header("ETag", _version(text))
                self.end_headers()
                self.wfile.write(text.encode())

            do_PUT = do_DELETE = do_PROPFIND = do_REPORT = do_GET

            def log_message(self, format: str, *args: Any) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def add(self, title: str, start: datetime, end: datetime) -> None:
        content, event = Calendar.new(), Event.new(summary=title, start=start, end=end)
        content.add_component(event)
        self.events[f"/home/{uuid4().hex}.ics"] = content.to_ical().decode()

    def starts(self, zone: tzinfo) -> Iterator[tuple[str, datetime]]:
        """Each event's title and local start, which is midnight for a whole day."""
        for text in list(self.events.values()):
            for event in Calendar.from_ical(text).events:
                start: date = event.start
                if not isinstance(start, datetime):
                    start = datetime(start.year, start.month, start.day, tzinfo=zone)
                if event.get("STATUS") != "CANCELLED":
                    yield str(event.get("SUMMARY", "")), start.astimezone(zone)

    def _answer(self, method: str, path: str, body: str) -> tuple[int, str]:
        match method:
            case "PROPFIND":
                return _multistatus({"/": _ACCOUNT, "/home/": _CALENDAR})
            case "REPORT":  # the connector picks out the days itself
                return _multistatus({at: _stored(text) for at, text in list(self.events.items())})
            case "PUT":
                self.events[path] = body
                return 201, body
            case "DELETE":
                return 204 if self.events.pop(path, None) else 404, ""
        return (200, self.events[path]) if path in self.events else (404, "")


def _version(text: str) -> str:
    return f'"{digest(text)}"'


def _stored(text: str) -> str:
    return f"<getetag>{_version(text)}</getetag><c:calendar-data>{escape(text)}</c:calendar-data>"


def _multistatus(properties: dict[str, str]) -> tuple[int, str]:
    found = "".join(
        f"<response><href>{path}</href><propstat><prop>{xml}</prop>"
        "<status>HTTP/1.1 200 OK</status></propstat></response>"
        for path, xml in properties.items()
    )
    names = 'xmlns="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav"'
    return 207, f"<multistatus {names}>{found}</multistatus>"
