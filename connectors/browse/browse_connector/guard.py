"""Pausing every request of the whole browser, workers and redirects included, for the rules."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from playwright.async_api import CDPSession, Error

from . import downloads
from .relay import Relay
from .rules import Limits, Request
from .sites import host_of, place_of, site_of

_MAX_OTHER_HOSTS = 200


@dataclass
class Seen:
    """What the model has not been told yet."""

    elsewhere: str = ""
    held: int = 0
    blocked: set[str] = field(default_factory=set)
    dialog: str = ""
    file: Path | None = None
    file_problem: str = ""


class Guard:
    def __init__(self, session: CDPSession, relay: Relay, output: Path) -> None:
        self._session, self._relay, self._output = session, relay, output
        self.limits: Limits | None = None
        self.seen = Seen()
        self.wants_file = False
        self.page_url = ""
        self.page_was_cut_short = False  # some request of it did not pass
        self.active_at = 0.0
        self._approved: set[str] = set()
        self._allowed: list[str] | None = None
        self._telling_proxy = asyncio.Lock()
        self._judging: set[asyncio.Task[None]] = set()

    async def start(self) -> None:
        self._session.on("Fetch.requestPaused", self._paused)
        await self._session.send("Fetch.enable", {"patterns": [{"urlPattern": "*"}]})

    async def tell_proxy(self) -> None:
        async with self._telling_proxy:
            places = self.limits.places if self.limits else []
            if places != self._allowed:
                self._allowed = None
                await self._relay.allow_only(places)
                self._allowed = places

    @property
    def is_busy(self) -> bool:
        return bool(self._judging)

    def _paused(self, event: dict[str, Any]) -> None:
        self._judging.add(task := asyncio.create_task(self._decide(event)))
        task.add_done_callback(self._judging.discard)

    async def _decide(self, event: dict[str, Any]) -> None:
        ref, passing = {"requestId": event["requestId"]}, None
        with suppress(Exception):  # what cannot be judged does not pass
            is_response = "responseStatusCode" in event or "responseErrorReason" in event
            passing = await (self._response(event) if is_response else self._request(event))
        self.active_at = time.monotonic()
        with suppress(Error):  # its page has gone
            if passing is None:  # `Aborted` leaves the present page in place
                await self._session.send("Fetch.failRequest", ref | {"errorReason": "Aborted"})
            else:
                await self._session.send("Fetch.continueRequest", ref | passing)

    async def _request(self, event: dict[str, Any]) -> dict[str, Any] | None:
        url, limits = event["request"]["url"], self.limits
        is_page = event["resourceType"] == "Document" and await self._is_a_tab(event["frameId"])
        if limits is None or limits is not self.limits:
            return None
        follows = event.get("redirectedRequestId") in self._approved
        verdict = limits.judge(Request(event["request"]["method"], url, is_page, follows))
        if verdict == "elsewhere":
            self.seen.elsewhere = url
        elif verdict == "held":
            self.seen.held += 1
        elif verdict == "blocked":
            self.seen.blocked.add(host_of(url))
        self.page_was_cut_short = verdict != "pass" or (self.page_was_cut_short and not is_page)
        if verdict != "pass":
            return None
        if limits.step_is_running or follows:
            self._approved.add(event["requestId"])
            limits.step_pages -= is_page and not follows
        if site_of(url) != limits.site and len(limits.others) < _MAX_OTHER_HOSTS:
            limits.others.add(place_of(url))
            if limits.person_has_screen and not is_page and site_of(self.page_url) == limits.site:
                limits.helpers.add(place_of(url))
            await self.tell_proxy()
        return {"interceptResponse": is_page and not limits.person_has_screen}

    async def _response(self, event: dict[str, Any]) -> dict[str, Any] | None:
        if not downloads.is_a_file(event, self.wants_file):
            return {}
        try:
            self.seen.file = await downloads.save(self._session, event, self._output)
        except downloads.TooLarge as error:
            self.seen.file_problem = str(error)
        return None

    async def _is_a_tab(self, frame_id: str) -> bool:
        try:
            found = await self._session.send("Target.getTargetInfo", {"targetId": frame_id})
        except Error:  # a frame in its parent's process is no target
            return False
        return bool(found["targetInfo"]["type"] != "iframe")
