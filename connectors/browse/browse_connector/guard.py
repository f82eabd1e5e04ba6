"""Pausing every request of the whole browser, workers and redirects included, for the rules."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path

from playwright.async_api import CDPSession, Error

from .relay import Relay
from .rules import Limits
from .traffic import STOP, Event, Reply, Traffic


class Guard:
    def __init__(self, session: CDPSession, relay: Relay, output: Path) -> None:
        self._session, self._relay, self._output = session, relay, output
        self.active_at = 0.0
        self._traffic: Traffic | None = None
        self._allowed: list[str] | None = None
        self._telling_proxy = asyncio.Lock()
        self._judging: set[asyncio.Task[None]] = set()

    async def start(self) -> None:
        self._session.on("Fetch.requestPaused", self._paused)
        await self._session.send("Fetch.enable", {"patterns": [{"urlPattern": "*"}]})

    async def open(self, limits: Limits) -> Traffic:
        self._traffic = traffic = Traffic(self._session, limits, self._output, self._tell_proxy)
        await self._tell_proxy()
        return traffic

    def close(self) -> None:
        self._traffic = None

    @property
    def is_busy(self) -> bool:
        return bool(self._judging)

    async def _tell_proxy(self) -> None:
        async with self._telling_proxy:
            places = self._traffic.limits.places if self._traffic else []
            if places != self._allowed:
                self._allowed = None
                await self._relay.allow_only(places)
                self._allowed = places

    def _paused(self, event: Event) -> None:
        self._judging.add(task := asyncio.create_task(self._decide(event, self._traffic)))
        task.add_done_callback(self._judging.discard)

    async def _decide(self, event: Event, traffic: Traffic | None) -> None:
        method, parameters = STOP
        with suppress(Exception):  # what cannot be judged does not pass
            method, parameters = await self._reply(event, traffic) if traffic else STOP
        self.active_at = time.monotonic()
        with suppress(Error):  # its page has gone
            await self._session.send(
                f"Fetch.{method}", {"requestId": event["requestId"], **parameters}
            )

    async def _reply(self, event: Event, traffic: Traffic) -> Reply:
        is_page = event["resourceType"] == "Document" and await self._is_a_tab(event["frameId"])
        is_response = "responseStatusCode" in event or "responseErrorReason" in event
        return await (traffic.response if is_response else traffic.request)(event, is_page)

    async def _is_a_tab(self, frame_id: str) -> bool:
        try:
            found = await self._session.send("Target.getTargetInfo", {"targetId": frame_id})
        except Error:  # a frame in its parent's process is no target
            return False
        return bool(found["targetInfo"]["type"] != "iframe")
