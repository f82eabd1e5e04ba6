"""A visit: one site in a context of its own, which holds that site's login and no other."""

import asyncio
import time
import uuid
from contextlib import suppress
from typing import Any
from urllib.parse import quote, quote_plus

from playwright.async_api import BrowserContext, Dialog, Error, Page, Request

from .errors import Problem
from .guard import Guard
from .relay import Login, Relay
from .sites import site_of
from .traffic import Traffic

DESK: Any = {"width": 1024, "height": 768}
LOAD_SECONDS = 20

_QUIET_SECONDS = 0.4
_MAX_SETTLING_SECONDS = 5
_SHORTEST_SECRET = 4


class Visit:
    def __init__(self, context: BrowserContext, page: Page, guard: Guard, traffic: Traffic) -> None:
        self.id = uuid.uuid4().hex
        self.context, self.guard = context, guard
        self.traffic, self.limits = traffic, traffic.limits
        self.first_page = page
        self.wanted_url = ""  # of the last navigation, which may have been turned away
        self.is_signed_in = False
        self.has_models_query = False  # an address of this visit had one that the model wrote
        self.was_typed_in = False
        self.secrets: set[str] = set()  # typed at the screen
        self.question = ""  # a dialog that was put to the person at the screen, and dismissed
        self._kept: Login | None = None
        self._loading: set[Request] = set()
        self._popups: list[Page] = []
        context.on("dialog", self._answer)
        context.on("request", lambda request: self._loading.add(request))
        context.on("requestfinished", lambda request: self._loading.discard(request))
        context.on("requestfailed", lambda request: self._loading.discard(request))
        page.on("framenavigated", lambda _: setattr(traffic, "page_url", self.page.url))
        page.on("popup", self._popped_up)

    @property
    def page(self) -> Page:
        """At the screen, a login's pop-up comes to the front."""
        return next((one for one in self._popups[::-1] if not one.is_closed()), self.first_page)

    @property
    def is_on_its_site(self) -> bool:
        return site_of(self.page.url) == self.limits.site

    def handoff(self, need: str) -> dict[str, str]:
        """At the screen a page may go anywhere, so no query of the model's is loaded there."""
        url = self.page.url if self.is_on_its_site else self.wanted_url
        plain = url.partition("?")[0].partition("#")[0]
        return {
            "need": need,
            "url": plain if self.has_models_query and not self.was_typed_in else url,
        }

    async def go_to(self, url: str, referer: str | None = None) -> None:
        self.wanted_url = url
        try:
            await self.page.goto(
                url, wait_until="domcontentloaded", referer=referer, timeout=1000 * LOAD_SECONDS
            )
        except Error as error:
            if "ERR_ABORTED" not in error.message:  # else the traffic has noted why
                reason = "".join(error.message.partition("net::")[2].split()[:1]) or "timed out"
                await self.clear()  # Chromium's page for the error would cut the next one short
                words = f"The page did not load, or its site is not on the internet ({reason})."
                raise Problem("UNAVAILABLE", words) from None
        await self.settle()

    async def clear(self) -> None:
        with suppress(Error):  # an earlier navigation may arrive first
            await self.page.goto("about:blank")
        await self.page.wait_for_url("about:blank")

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
        await self.traffic.tell_proxy()

    async def keep_login(self, relay: Relay) -> None:
        """Sites renew their tokens as they are used, and a crash must not lose the new ones."""
        if not self.is_signed_in:
            return
        storage: Any
        try:
            storage = await self.context.storage_state(indexed_db=True)
        except Error:  # some databases cannot be exported
            storage = await self.context.storage_state()
        own = {
            "cookies": [one for one in storage["cookies"] if self._is_own(one["domain"])],
            "origins": [
                one for one in storage["origins"] if site_of(one["origin"]) == self.limits.site
            ],
        }
        if (login := Login(own, sorted(self.limits.helpers))) != self._kept:
            await relay.keep(self.limits.site, login)
            self._kept = login

    async def drop_other_logins(self) -> None:
        """Such as that of the provider through which the person has signed in here."""
        for domain in {one["domain"] for one in await self.context.cookies()}:
            if not self._is_own(domain):
                await self.context.clear_cookies(domain=domain)

    async def close_popups(self) -> None:
        for page in self._popups:
            await page.close()
        self._popups.clear()

    def without_secrets(self, text: str) -> str:
        for secret in (one for one in self.secrets if len(one) >= _SHORTEST_SECRET):
            for spelling in (secret, quote(secret, safe=""), quote_plus(secret)):
                text = text.replace(spelling, "[hidden]")
        return text

    def _is_own(self, domain: str) -> bool:
        return site_of(f"https://{domain.removeprefix('.')}") == self.limits.site

    async def _popped_up(self, page: Page) -> None:
        with suppress(Error):
            if self.limits.person_has_screen:
                self._popups.append(page)
                await page.set_viewport_size(self.first_page.viewport_size or DESK)
            else:
                await page.close()

    async def _answer(self, dialog: Dialog) -> None:
        """Yes is for an approved step, and for a person who has read the question and insists."""
        words = self.traffic.seen.dialog = dialog.message[:300]
        is_yes = dialog.type == "beforeunload" or bool(self.limits.step and self.limits.step.pages)
        if self.limits.person_has_screen and dialog.type == "confirm":
            is_yes = words == self.question
            self.question = "" if is_yes else words
            self.traffic.seen.dialog = self.question
        with suppress(Error):
            await (dialog.accept() if is_yes else dialog.dismiss())
