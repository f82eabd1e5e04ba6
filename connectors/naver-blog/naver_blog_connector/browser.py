"""The owner's browser, borrowed for one call or job."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress

from playwright.async_api import BrowserContext, Error, Playwright

from .config import Config
from .errors import Problem

_SESSION_COOKIES = {"NID_AUT", "NID_SES"}

Driver = Callable[[], AbstractAsyncContextManager[Playwright]]


class Browser:
    def __init__(self, config: Config, driver: Driver) -> None:
        self._config, self._driver = config, driver
        self._turn = asyncio.Lock()  # two editors at once would take each other's focus

    @asynccontextmanager
    async def borrowed(self) -> AsyncIterator[BrowserContext]:
        timeouts = self._config.timeouts
        try:
            await asyncio.wait_for(self._turn.acquire(), timeouts.queue)
        except TimeoutError:
            raise Problem("BUSY", "Another draft is being saved. Try again later.") from None
        try:
            async with self._driver() as playwright:
                try:
                    browser = await playwright.chromium.connect_over_cdp(
                        self._config.browser_url, timeout=timeouts.connect * 1000
                    )
                except Error:
                    message = "The browser cannot be reached just now."
                    raise Problem("BROWSER_UNREACHABLE", message) from None
                try:
                    yield browser.contexts[0]
                finally:
                    with suppress(Error):
                        await browser.close()  # only disconnects
        finally:
            self._turn.release()


async def is_signed_in(context: BrowserContext) -> bool:
    cookies = await context.cookies("https://blog.naver.com/")
    return {cookie.get("name") for cookie in cookies} >= _SESSION_COOKIES
