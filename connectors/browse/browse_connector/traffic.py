"""One visit's requests: judging each, and noting what became of them."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from playwright.async_api import CDPSession, Error

from . import downloads
from .assets import Assets
from .rules import Limits, Request, Verdict
from .sites import host_of, place_of, site_of

Event = dict[str, Any]
Reply = tuple[str, dict[str, Any]]  # a method of Chromium's Fetch domain, and its parameters

STOP: Reply = "failRequest", {"errorReason": "Aborted"}  # which leaves the present page in place
_FAIL: Reply = "failRequest", {"errorReason": "BlockedByClient"}  # a frame then has a document

_MAX_OTHER_HOSTS = 200
_MAX_HELD = 10


@dataclass
class Seen:
    """What the model has not been told yet."""

    elsewhere: str = ""
    held: int = 0
    blocked: set[str] = field(default_factory=set)
    dialog: str = ""
    file: Path | None = None
    file_problem: str = ""


class Traffic:
    def __init__(
        self,
        session: CDPSession,
        limits: Limits,
        output: Path,
        tell_proxy: Callable[[], Awaitable[None]],
    ) -> None:
        self._session, self._output, self.tell_proxy = session, output, tell_proxy
        self.limits, self.seen = limits, Seen()
        self.takes_file: downloads.Wish = "none"
        self.page_url = ""
        self.held: set[str] = set()  # the names of this page's writes that did not pass
        self.page_was_cut_short = False
        self._assets = Assets()
        self._approved: set[str] = set()

    async def request(self, event: Event, is_page: bool) -> Reply:
        limits, url, key = self.limits, event["request"]["url"], event["requestId"]
        follows = event.get("redirectedRequestId") in self._approved
        request = Request(event["request"]["method"], url, is_page, follows)
        verdict = limits.judge(request)
        if verdict == "blocked" and (kept := self._assets.response_to(url)):
            return "fulfillRequest", kept
        self._note(request, verdict)
        if verdict != "pass":
            return _FAIL if verdict == "blocked" and not is_page else STOP
        is_step = bool((step := limits.step) and (follows or step.pages > 0))
        if step and is_step:
            self._approved.add(key)
            is_form = event["resourceType"] == "Document" and request.is_write  # in a frame too
            step.pages -= (is_page or is_form) and not follows
            step.writes |= {key: request} if request.is_write else {}
        is_other = site_of(url) != limits.site
        if is_other and len(limits.others) < _MAX_OTHER_HOSTS:
            limits.others.add(place_of(url))
            if limits.person_has_screen and not is_page and site_of(self.page_url) == limits.site:
                limits.helpers.add(place_of(url))
            await self.tell_proxy()
        is_asset = is_other and not limits.is_private and self._assets.wants(event)
        looks = is_page or is_asset or (is_step and request.is_write)
        return "continueRequest", {"interceptResponse": looks and not limits.person_has_screen}

    async def response(self, event: Event, is_page: bool) -> Reply:
        if (step := self.limits.step) and event.get("responseStatusCode", 500) < 500:
            step.answered.add(event["requestId"])
        if is_page and downloads.is_a_file(event, self.takes_file):
            await self._take_file(event)
            return STOP
        if self._assets.wants(event):
            with suppress(Error):
                await self._assets.keep(self._session, event)
        return "continueRequest", {}

    async def _take_file(self, event: Event) -> None:
        """One for each call, so that no page can fill the disk."""
        wish, self.takes_file = self.takes_file, "none"
        if wish != "none":
            try:
                self.seen.file = await downloads.save(self._session, event, self._output)
            except downloads.TooLarge as error:
                self.seen.file_problem = str(error)

    def _note(self, request: Request, verdict: Verdict) -> None:
        if verdict == "pass":
            if request.is_page:
                self.held, self.page_was_cut_short = set(), False
            return
        self.page_was_cut_short = True
        if verdict == "elsewhere":
            self.seen.elsewhere = request.url
        elif verdict == "held":
            self.seen.held += 1
            self.held |= {request.name} if len(self.held) < _MAX_HELD else set()
        elif len(self.seen.blocked) < _MAX_OTHER_HOSTS:
            self.seen.blocked.add(host_of(request.url))
