"""One tool call's requests: where they may go, how long they take and what a failure means."""

import time
from dataclasses import dataclass, field
from typing import Any
from xml.sax.saxutils import escape

import niquests
from caldav.davclient import DAVClient
from caldav.lib.error import AuthorizationError, RateLimitError
from caldav.response import DAVResponse

from .addresses import checked_url, follow
from .errors import Failure, event_changed, outcome_unknown

DAV = "{DAV:}"
CALDAV = "{urn:ietf:params:xml:ns:caldav}"
APPLE = "{http://calendarserver.org/ns/}"
NAMESPACES = (
    'xmlns:d="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav" xmlns:a="http://calendarserver.org/ns/"'
)
WRITES = ("PUT", "DELETE", "MKCOL")
XML = {"Content-Type": "application/xml; charset=utf-8"}
MAX_REDIRECTS = 5
REQUEST_SECONDS = 20.0


@dataclass(frozen=True)
class Login:
    url: str
    username: str
    password: str = field(repr=False)
    access_token: str = field(default="", repr=False)  # in place of the password


@dataclass(frozen=True)
class Resource:
    url: str
    properties: dict[str, Any]

    def text(self, name: str) -> str:
        return "".join(self.properties[name].itertext()).strip() if name in self.properties else ""

    def find(self, name: str, tag: str) -> list[Any]:
        return list(self.properties[name].iter(tag)) if name in self.properties else []

    def links(self, name: str) -> list[str]:
        return [href.text.strip() for href in self.find(name, DAV + "href") if href.text]


class _StayingClient(DAVClient):
    """Follows no redirect, not even for GET, so that `Dav` can judge each one."""

    MAX_REDIRECTS = 0

    @staticmethod
    def _follows_redirects(method: str) -> bool:
        return False


class Dav:
    def __init__(self, login: Login, seconds: float) -> None:
        self.url = checked_url(login.url)
        self._proof = "sign-in" if login.access_token else "user name or password"
        self._deadline = time.monotonic() + seconds
        self._client = _StayingClient(
            self.url,
            username=login.username,
            password=login.access_token or login.password,
            auth_type="bearer" if login.access_token else None,
            enable_rfc6764=False,
            rate_limit_handle=False,
        )
        self._client.session.close()
        # Revocation look-ups, proxies and .netrc would each bring in another host or login.
        session = niquests.Session(retries=0, disable_http3=True, revocation_configuration=None)
        session.trust_env = False
        self._client.session = session

    def close(self) -> None:
        self._client.session.close()

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def propfind(self, url: str, properties: str, depth: int = 0) -> list[Resource]:
        body = f"<d:propfind {NAMESPACES}><d:prop>{properties}</d:prop></d:propfind>"
        return self._resources(*self._request("PROPFIND", url, body, {"Depth": str(depth), **XML}))

    def query(self, url: str, condition: str) -> list[Resource]:
        body = (
            f"<c:calendar-query {NAMESPACES}><d:prop><d:getetag/><c:calendar-data/></d:prop>"
            f'<c:filter><c:comp-filter name="VCALENDAR"><c:comp-filter name="VEVENT">{condition}'
            "</c:comp-filter></c:comp-filter></c:filter></c:calendar-query>"
        )
        answered, response = self._request("REPORT", url, body, {"Depth": "1", **XML})
        if condition and response.status in (400, 500):
            return self.query(url, "")  # one odd event can break the server's own filter
        if response.status in (404, 410):
            raise Failure("NOT_FOUND", "The server no longer has that calendar.")
        return self._resources(answered, response)

    def get(self, url: str) -> tuple[str, str]:
        """The text and its ETag."""
        # Proxies that compress also alter the ETag, which then never matches on a write.
        headers = {"Accept": "text/calendar", "Accept-Encoding": "identity"}
        _, response = self._request("GET", url, "", headers)
        if response.status in (404, 410):
            raise Failure("NOT_FOUND", "There is no such event; list the events again.")
        if response.status != 200:
            raise _unavailable(response.status)
        return response.raw, str(response.headers.get("ETag", ""))

    def put(self, url: str, text: str, version: str | None) -> str:
        """Replace exactly that version, or with None create. Returns the new ETag, if given."""
        condition = {"If-None-Match": "*"} if version is None else {"If-Match": version}
        headers = {"Content-Type": "text/calendar; charset=utf-8", **condition}
        return str(self._write("PUT", url, text, headers).headers.get("ETag", ""))

    def delete(self, url: str, version: str | None) -> None:
        self._write("DELETE", url, "", {"If-Match": version} if version else {})

    def make_subscription(self, url: str, name: str, source: str) -> None:
        body = (
            f"<d:mkcol {NAMESPACES}><d:set><d:prop>"
            "<d:resourcetype><d:collection/><a:subscribed/></d:resourcetype>"
            f"<d:displayname>{escape(name)}</d:displayname>"
            f"<a:source><d:href>{escape(source)}</d:href></a:source></d:prop></d:set></d:mkcol>"
        )
        self._write("MKCOL", url, body, XML)

    def _write(self, method: str, url: str, body: str, headers: dict[str, str]) -> DAVResponse:
        response = self._request(method, url, body, headers)[1]
        status = response.status
        if status == 412:
            raise event_changed()
        if 400 <= status < 500 or status == 507:
            raise Failure("FORBIDDEN", f"The server refused to save it (HTTP {status}).")
        if status not in (200, 201, 204):
            raise outcome_unknown()
        return response

    def _resources(self, url: str, response: DAVResponse) -> list[Resource]:
        if response.status >= 500:
            raise _unavailable(response.status)
        tree = response.tree
        if response.status != 207 or tree is None or tree.tag != DAV + "multistatus":
            raise Failure("NOT_CALDAV", "That address does not answer as a CalDAV server.")
        return [self._resource(url, entry) for entry in tree.findall(DAV + "response")]

    def _resource(self, base: str, entry: Any) -> Resource:
        if " 507" in entry.findtext(DAV + "status", ""):
            raise Failure("UNAVAILABLE", "The server cut its answer short; ask for fewer days.")
        properties = {
            element.tag: element
            for group in entry.findall(DAV + "propstat")
            if " 200" in group.findtext(DAV + "status", "")
            for element in group.findall(f"{DAV}prop/*")
        }
        href = entry.findtext(DAV + "href", "").strip()
        return Resource(follow(self.url, base, href), properties)

    def _request(
        self, method: str, url: str, body: str, headers: dict[str, str]
    ) -> tuple[str, DAVResponse]:
        url = follow(self.url, self.url, url)
        # 303 reports a finished write, which must not be sent again.
        redirects = (301, 302, 307, 308) if method in WRITES else (301, 302, 303, 307, 308)
        for _ in range(MAX_REDIRECTS + 1):
            response = self._send(method, url, body, headers)
            if response.status not in redirects:
                return url, response
            url = follow(self.url, url, str(response.headers.get("Location", "")))
        raise Failure("NOT_CALDAV", "The server redirects in a circle.")

    def _send(self, method: str, url: str, body: str, headers: dict[str, str]) -> DAVResponse:
        remaining = self.seconds_left
        if remaining < 1:
            raise Failure("UNAVAILABLE", "The calendar server is too slow.")
        self._client.timeout = int(min(remaining, REQUEST_SECONDS))
        try:
            return self._client.request(url, method, body, headers)
        except AuthorizationError as error:
            if error.status == 403:
                raise Failure("FORBIDDEN", "The server does not allow this account that.") from None
            raise Failure("LOGIN_REJECTED", f"The {self._proof} was rejected.") from None
        except Exception as error:
            if isinstance(error, RateLimitError) and getattr(error, "status", None) == 429:
                raise _unavailable(429) from None
            if method in WRITES:
                raise outcome_unknown() from None
            if isinstance(error, niquests.exceptions.SSLError):
                raise Failure(
                    "BAD_CERTIFICATE", "The server has no certificate that can be trusted."
                ) from None
            raise Failure("UNAVAILABLE", "The calendar server gave no usable answer.") from None


def _unavailable(status: int) -> Failure:
    return Failure("UNAVAILABLE", f"The calendar server is not available (HTTP {status}).")
