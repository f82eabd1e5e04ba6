"""DNS and https look-ups for a domain that a member typed. A failure is an empty answer."""

import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address
from typing import Any

import dns.exception
import dns.resolver
import httpx2

from . import public

MAX_SECONDS = 20.0
MAX_STEP_SECONDS = 3.0
MAX_REDIRECTS = 4
MAX_PAGE_BYTES = 100_000
_HEADERS = {"Accept-Encoding": "identity", "User-Agent": "Hearth"}
_HOST = re.compile(r"[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63})+")


@dataclass(frozen=True)
class Page:
    url: str  # after any redirects
    status: int
    headers: httpx2.Headers
    body: bytes


class Lookups:
    """The look-ups of one search, which share its time limit."""

    def __init__(
        self,
        resolver: dns.resolver.Resolver | None = None,
        opened: Sequence[IPv4Network] = (),
        https_port: int = 443,
    ) -> None:
        self._resolver, self._opened, self._https_port = resolver, opened, https_port
        self._deadline = time.monotonic() + MAX_SECONDS

    def services(self, service: str, domain: str) -> list[tuple[str, int]]:
        """The public hosts and ports of an SRV record, best first."""
        records = self._records(f"_{service}._tcp.", domain, "SRV")
        records.sort(key=lambda record: (record.priority, -record.weight))
        targets = ((_text(record.target), record.port) for record in records)
        return [(host, port) for host, port in targets if port and self.is_public(host)]

    def service_path(self, service: str, domain: str) -> str:
        """The `path` in the TXT record beside an SRV record."""
        records = self._records(f"_{service}._tcp.", domain, "TXT")
        texts = (text.decode("ascii", "replace") for record in records for text in record.strings)
        return next((text.removeprefix("path=") for text in texts if text.startswith("path=/")), "")

    def mail_exchanger(self, domain: str) -> str:
        records = self._records("", domain, "MX")
        return _text(min(records, key=lambda one: one.preference).exchange) if records else ""

    def is_public(self, host: str) -> bool:
        """Whether all its addresses are public. IPv6 counts too, as the caller connects by name."""
        return self._address_of(host) is not None and all(
            IPv6Address(record.address).is_global for record in self._records("", host, "AAAA")
        )

    def fetch(self, address: str, method: str = "GET") -> Page | None:
        """Ask with no login, over https only, and check each hop before it is made."""
        with suppress(httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError, OverflowError):
            url = httpx2.URL(address)
            for _ in range(MAX_REDIRECTS + 1):
                checked = self._address_of(url.raw_host.decode())
                if checked is None or url.scheme != "https" or url.userinfo:
                    break
                url = url.copy_with(port=url.port or self._https_port)
                with public.request_at(checked, method, url, _HEADERS, self._seconds()) as response:
                    if not response.has_redirect_location:
                        body = self._body(response)
                        return Page(str(url), response.status_code, response.headers, body)
                    url = url.join(response.headers["Location"])
        return None

    def _body(self, response: httpx2.Response) -> bytes:
        body = b""
        for chunk in response.iter_raw():  # raw, so that nothing is inflated past the limit
            body += chunk
            if len(body) > MAX_PAGE_BYTES or not self._seconds():
                return b""
        return body

    def _address_of(self, host: str) -> IPv4Address | None:
        found = [IPv4Address(record.address) for record in self._records("", host, "A")]
        nearby = public.attached_networks()
        is_open = found and all(public.is_open(one, self._opened, nearby) for one in found)
        return found[0] if is_open else None

    def _records(self, prefix: str, host: str, kind: str) -> list[Any]:
        if not (is_host_name(host) and self._seconds()):
            return []
        try:
            self._resolver = self._resolver or dns.resolver.Resolver()
            # The last dot keeps the host's own search domains out of it.
            return list(self._resolver.resolve(f"{prefix}{host}.", kind, lifetime=self._seconds()))
        except (dns.exception.DNSException, OSError):
            return []

    def _seconds(self) -> float:
        return max(0, min(MAX_STEP_SECONDS, self._deadline - time.monotonic()))


def is_host_name(host: str) -> bool:
    """A name that could be public: no number, and nothing like `nas` or `router.lan`."""
    return bool(_HOST.fullmatch(host)) and public.is_public_name(host)


def _text(name: Any) -> str:
    return str(name).lower().rstrip(".")
