"""The connection to a person's Chromium, and its one visit."""

from contextlib import suppress
from pathlib import Path

from playwright.async_api import Browser as Chromium
from playwright.async_api import Error, Playwright, async_playwright

from .errors import Problem
from .guard import Guard
from .relay import Relay
from .rules import Limits
from .visit import DESK, Visit

_CONNECT_SECONDS = 50
_ACTION_SECONDS = 8


class Browser:
    def __init__(self, relay: Relay, output: Path) -> None:
        self.relay, self.output = relay, output
        self._playwright: Playwright | None = None
        self._connected: tuple[Chromium, Guard] | None = None
        self._visit: Visit | None = None

    @property
    def visit(self) -> Visit:
        if self._visit is None or self._visit.first_page.is_closed():
            raise Problem("INVALID_INPUT", "No page is open. Use browse__open first.")
        return self._visit

    async def connect(self) -> Chromium:
        """The host starts the browser when this connects."""
        self._playwright = self._playwright or await async_playwright().start()
        chromium = self._playwright.chromium
        return await chromium.connect_over_cdp(self.relay.address, timeout=1000 * _CONNECT_SECONDS)

    async def visit_to(self, site: str) -> Visit:
        """The visit to this site. Any other ends first, so no two sites are ever open together."""
        with suppress(Problem):
            if self.visit.limits.site == site:
                return self.visit
        login = await self.relay.login(site)
        await self.leave()
        chromium, guard = await self._guarded()
        context = await chromium.new_context(
            storage_state=login.storage if login else None,
            viewport=DESK,
            device_scale_factor=2,  # for a phone's screen
            accept_downloads=False,
            service_workers="block",
        )
        context.set_default_timeout(1000 * _ACTION_SECONDS)
        limits = Limits(site, is_private=bool(login), helpers=set(login.helpers if login else ()))
        traffic = await guard.open(limits)
        self._visit = Visit(context, await context.new_page(), guard, traffic)
        self._visit.is_signed_in = bool(login)
        return self._visit

    async def leave(self) -> None:
        visit, self._visit = self._visit, None
        if visit:
            visit.guard.close()  # what a page sends as it closes goes nowhere
            with suppress(Error):
                await visit.context.close()

    async def _guarded(self) -> tuple[Chromium, Guard]:
        if not (self._connected and self._connected[0].is_connected()):
            chromium = await self.connect()
            guard = Guard(await chromium.new_browser_cdp_session(), self.relay, self.output)
            await guard.start()
            self._connected = chromium, guard
        return self._connected
