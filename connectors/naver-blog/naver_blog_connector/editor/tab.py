"""One tab with the editor in it.

The editor ignores events that a script makes, so every click and key here is a real one."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import TypeVar
from urllib.parse import parse_qs, urlencode, urlsplit

from playwright.async_api import BrowserContext, Dialog, Error, Locator, Page

from ..browser import is_signed_in
from ..config import Config
from ..errors import Need, Problem, editor_changed, person_needed

TITLE = ".se-documentTitle .se-text-paragraph"
BODY = ".se-component.se-text .se-text-paragraph"

_POLL_SECONDS = 0.05
_SETTLE_SECONDS = 0.15
_CLOSE_SECONDS = 5
_LOGIN_HOST = "nid.naver.com"
_UNFINISHED = "작성 중인 글이 있습니다"  # "There is a post in progress"
_PUBLISH_OR_DELETE = re.compile("발행|삭제")

Found = TypeVar("Found")


class Tab:
    def __init__(self, page: Page, config: Config) -> None:
        self.page, self.blog_id, self.timeouts = page, config.blog_id, config.timeouts
        self.discarded_autosave = False
        self._blocked = False

    def visible(self, selector: str) -> Locator:
        return self.page.locator(selector).filter(visible=True)

    async def until(
        self, look: Callable[[], Awaitable[Found | None]], seconds: float | None = None
    ) -> Found:
        async with asyncio.timeout(seconds or self.timeouts.step):
            while not (found := await look()):
                await asyncio.sleep(_POLL_SECONDS)
            return found

    async def settle(self) -> None:
        """The editor shows input before it has taken it in, and a key in between loses it."""
        await asyncio.sleep(_SETTLE_SECONDS)

    @contextmanager
    def step(self, doing: str) -> Iterator[None]:
        """Name the step in place of Playwright's message, which quotes the page."""
        try:
            yield
        except (Error, TimeoutError, LookupError, TypeError, ValueError):
            if self._at_login():
                raise person_needed("login") from None
            if self._blocked:
                raise _in_use() from None
            raise editor_changed(doing) from None

    async def watch_pop_ups(self, *, discard_autosave: bool) -> None:
        """Deal with the known pop-ups whenever they come, which may be well after the page."""
        boxes = self.visible(".se-popup-container, [role=dialog]")
        notice = boxes.filter(has_text=_UNFINISHED).first
        close_help = self.visible(".se-help-panel-close-button").first

        async def answer_notice() -> None:
            with suppress(Error):
                if discard_autosave:
                    self.discarded_autosave = True
                    # "Cancel" declines to go on with the autosaved text.
                    await notice.get_by_role("button", name="취소", exact=True).click()
                else:
                    self._blocked = True
                    await self.page.close()  # ends the click that is waiting behind the notice

        async def answer_help() -> None:
            with suppress(Error):
                await close_help.click()

        await self.page.add_locator_handler(notice, answer_notice)
        await self.page.add_locator_handler(close_help, answer_help)

    async def load(self) -> None:
        query = urlencode({"blogId": self.blog_id})
        try:
            await self.page.goto(
                f"https://blog.naver.com/PostWriteForm.naver?{query}",
                wait_until="commit",
                timeout=self.timeouts.page * 1000,
            )
        except Error:
            raise Problem("UNAVAILABLE", "Naver cannot be reached just now.") from None
        with self.step("opening"):
            await self.until(self._arrived, self.timeouts.page)
            if self._at_login():
                raise person_needed(await self._need())
        shown = parse_qs(urlsplit(self.page.url).query).get("blogId", [self.blog_id])
        if shown[0].lower() != self.blog_id.lower():
            message = "The Naver account that is signed in does not own the connected blog."
            raise Problem("WRONG_BLOG", message)

    @property
    def is_gone(self) -> bool:
        return self.page.is_closed() or self._at_login()

    async def _arrived(self) -> bool:
        with suppress(Error):  # a redirect may be under way
            return self._at_login() or await self.visible(TITLE).count() > 0
        return False

    def _at_login(self) -> bool:
        return urlsplit(self.page.url).hostname == _LOGIN_HOST

    async def _need(self) -> Need:
        await self.page.wait_for_load_state("domcontentloaded")
        if "device" in urlsplit(self.page.url).path.lower():
            return "device_check"
        return "captcha" if await self.visible("[id*=captcha]").count() else "login"


@asynccontextmanager
async def opened(context: BrowserContext, config: Config) -> AsyncIterator[Tab]:
    """A new tab with an empty editor. No other tab is touched."""
    if not await is_signed_in(context):
        raise person_needed("login")
    page = await context.new_page()
    try:
        page.on("dialog", _answer_dialog)
        page.set_default_timeout(config.timeouts.step * 1000)
        # In a larger window, clicks on low paragraphs do not reach the editor.
        await page.set_viewport_size({"width": 1280, "height": 720})
        tab = Tab(page, config)
        await tab.load()
        yield tab
    finally:
        with suppress(Error, TimeoutError):
            await asyncio.wait_for(page.close(), _CLOSE_SECONDS)


async def _answer_dialog(dialog: Dialog) -> None:
    """An open dialog stops the page. Accept it, unless it speaks of publishing or deleting."""
    with suppress(Error):
        await (dialog.dismiss() if _PUBLISH_OR_DELETE.search(dialog.message) else dialog.accept())


def _in_use() -> Problem:
    return Problem(
        "EDITOR_IN_USE",
        "Naver holds unfinished writing, which was left alone. It can be saved or discarded "
        "in Naver's editor. Saving a draft from here works, but discards it.",
    )
