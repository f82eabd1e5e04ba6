"""A visit: one site in a context of its own, which holds that site's login and no other."""

import asyncio
import time
import uuid
from contextlib import suppress
from typing import Any

from playwright.async_api import BrowserContext, Dialog, Error, Page, Request

from .errors import Problem
from .guard import Guard
from .relay import Login, Relay
from .rules import Limits
from .sites import site_of

DESK: Any = {"width": 1024, "height": 768}
LOAD_SECONDS = 25

_QUIET_SECONDS = 0.4
_MAX_SETTLING_SECONDS = 5
_SHORTEST_SECRET = 4


class Visit:
    def __init__(self, context: BrowserContext, page: Page, guard: Guard, limits: Limits) -> None:
        self.id = uuid.uuid4().hex
        self.context, self.guard, self.limits = context, guard, limits
        self.first_page = page
        self.wanted_url = ""  # of the last navigation, which may have been turned away
        self.is_signed_in = False
        self.secrets: set[str] = set()  # typed at the screen
        self._kept_cookies: Any = None
        self._loading: set[Request] = set()
        self._popups: list[Page] = []
        context.on("dialog", self._answer)
        context.on("request", lambda request: self._loading.add(request))
        context.on("requestfinished", lambda request: self._loading.discard(request))
        context.on("requestfailed", lambda request: self._loading.discard(request))
        page.on("framenavigated", lambda _: setattr(guard, "page_url", self.page.url))
        page.on("popup", self._popped_up)

    @property
    def page(self) -> Page:
        """At the screen, a login's pop-up comes to the front."""
        return next((one for one in self._popups[::-1] if not one.is_closed()), self.first_page)

    async def go_to(self, url: str, referer: str | None = None) -> None:
        self.wanted_url = url
        try:
            await self.page.goto(
                url, wait_until="domcontentloaded", referer=referer, timeout=1000 * LOAD_SECONDS
            )
        except Error as error:
            if "ERR_ABORTED" not in error.message:  # else the guard has seen why
                reason = "".join(error.message.partition("net::")[2].split()[:1]) or "timed out"
                words = f"The site did not answer, or is not on the internet ({reason})."
                raise Problem("UNAVAILABLE", words) from None
        await self.settle()

    async def settle(
        self, seconds: float = _MAX_SETTLING_SECONDS, quiet: float = _QUIET_SECONDS
    ) -> None:
        """Wait until the page has been quiet for a moment."""
        busy_at = began = time.monotonic()
        while (now := time.monotonic()) - began < seconds:
            busy_at = now if self._loading or self.guard.is_busy else busy_at
            if now - max(busy_at, self.guard.active_at) > quiet:
                return
            await asyncio.sleep(0.03)
        self._loading.clear()  # a request that never ends must not slow every later step

    async def make_private(self) -> None:
        self.limits.is_private = True
        await self.guard.tell_proxy()

    async def keep_login(self, relay: Relay, *, always: bool = False) -> None:
        """Sites renew their cookies as they are used, and a crash must not lose the new ones."""
        if self.is_signed_in and (always or await self.context.cookies() != self._kept_cookies):
            storage = await self.context.storage_state(indexed_db=True)
            await relay.keep(self.limits.site, Login(storage, sorted(self.limits.helpers)))
            self._kept_cookies = storage["cookies"]

    async def close_popups(self) -> None:
        for page in self._popups:
            await page.close()
        self._popups.clear()

    def without_secrets(self, text: str) -> str:
        for secret in self.secrets:
            text = text.replace(secret, "[hidden]") if len(secret) >= _SHORTEST_SECRET else text
        return text

    @property
    def is_on_its_site(self) -> bool:
        return site_of(self.page.url) == self.limits.site

    async def _popped_up(self, page: Page) -> None:
        if self.limits.person_has_screen:
            self._popups.append(page)
        with suppress(Error):
            if self.limits.person_has_screen:
                await page.set_viewport_size(self.first_page.viewport_size or DESK)
            else:
                await page.close()

    async def _answer(self, dialog: Dialog) -> None:
        """A question is answered yes only where a person has asked for what raised it."""
        is_asked_for = self.limits.person_has_screen or self.limits.step_is_running
        self.guard.seen.dialog = dialog.message[:300]
        with suppress(Error):
            await (
                dialog.accept()
                if is_asked_for or dialog.type == "beforeunload"
                else dialog.dismiss()
            )
