"""The person at the screen. Only the host calls this, for its page."""

import base64
from contextlib import suppress
from typing import Any, Literal

from playwright.async_api import Error, Page

from . import needs, sites
from .browser import Browser
from .errors import Problem
from .guard import Seen
from .reading import Result
from .visit import DESK, Visit

PHONE: Any = {"width": 360, "height": 480}
Action = Literal[
    "take", "show", "look", "tap", "type", "enter", "back", "up", "down", "left", "right", "done"
]  # fmt: skip

_SCROLLS = {"up": (0, -360), "down": (0, 360), "left": (-270, 0), "right": (270, 0)}
_FOCUSED = f"""() => {{
    let e = document.activeElement;
    while (e?.shadowRoot?.activeElement) e = e.shadowRoot.activeElement;
    const takesText = e?.isContentEditable || e?.matches(
        "textarea, select, input:not([type=submit], [type=button], [type=checkbox], [type=radio])");
    return takesText && document.hasFocus() ? ({needs.DESCRIBE})(e) : null;
}}"""
_SETTLING_SECONDS = 4


class Screen:
    def __init__(self, browser: Browser) -> None:
        self._browser = browser

    async def screen(
        self, url: str, action: Action, text: str = "", x: int = 0, y: int = 0
    ) -> Result:
        visit = await self._browser.visit_to(sites.site_of(url))
        if action == "done":
            await self._hand_back(visit, url)
        elif not visit.limits.person_has_screen:
            await _take(visit, url)
        elif action not in ("show", "look", "take"):
            with suppress(Error):  # the picture shows what came of it
                await _act(visit, action, text, x, y)
            await visit.settle(_SETTLING_SECONDS)
        return await _shown(visit) if action == "show" else {}

    async def _hand_back(self, visit: Visit, url: str) -> None:
        await visit.close_popups()
        visit.limits.person_has_screen, visit.is_signed_in = False, True
        visit.limits.others.clear()
        await visit.make_private()
        await visit.keep_login(self._browser.relay, always=True)
        await visit.page.set_viewport_size(DESK)
        if not visit.is_on_its_site:  # no yes covers the site at which they left it
            await visit.page.goto("about:blank")
            with suppress(Problem):
                await visit.go_to(url)
        await _empty_secret_fields(visit)
        visit.guard.seen = Seen()


async def _take(visit: Visit, url: str) -> None:
    visit.limits.person_has_screen = True
    visit.limits.others.clear()
    await visit.page.set_viewport_size(PHONE)
    # A page that has been kept from its captcha or its scripts is loaded again.
    if visit.page.url != url or visit.guard.page_was_cut_short:
        with suppress(Problem):  # Chromium's own page says why
            await visit.go_to(url)
    with suppress(Error):
        for field in await visit.page.locator("input:visible").all():
            if needs.of_field(await field.evaluate(needs.DESCRIBE)):
                await field.evaluate("(e) => e.scrollIntoView({block: 'center', inline: 'center'})")
                break


async def _act(visit: Visit, action: Action, text: str, x: int, y: int) -> None:
    page = visit.page
    if action == "tap":
        await page.mouse.click(x, y)
    elif action == "back":
        await page.go_back(wait_until="commit")
    elif action in _SCROLLS:
        await page.mouse.move(PHONE["width"] / 2, PHONE["height"] / 2)
        await page.mouse.wheel(*_SCROLLS[action])
    elif text and (field := await _focused(page)):
        if needs.of_field(field):
            visit.secrets.add(text)
        if field["tag"] != "select":
            await page.keyboard.press("ControlOrMeta+a")
        await page.keyboard.type(text)
    if action == "enter":
        await page.keyboard.press("Enter")


async def _focused(page: Page) -> needs.Field | None:
    for frame in page.frames:
        with suppress(Error):
            if field := await frame.evaluate(_FOCUSED):
                return dict(field)
    return None


async def _shown(visit: Visit) -> Result:
    page, field = visit.page, await _focused(visit.page)
    return PHONE | {  # type: ignore[no-any-return]
        "host": sites.host_of(page.url),
        "host_is_other": sites.site_of(page.url) not in (visit.limits.site, ""),
        "is_encrypted": not page.url.startswith("http:"),
        "can_type": field is not None,
        "is_secret": field is not None and field["type"] == "password",
        "picture": base64.b64encode(
            await page.screenshot(type="jpeg", quality=70, caret="initial")
        ).decode(),
    }


async def _empty_secret_fields(visit: Visit) -> None:
    """A snapshot would tell the model what they hold."""
    for frame in visit.page.frames:
        with suppress(Error):
            for field in await frame.locator("input:not([type=hidden])").all():
                is_secret = needs.of_field(await field.evaluate(needs.DESCRIBE))
                if is_secret or await field.input_value() in visit.secrets:
                    await field.evaluate("(e) => { e.value = '' }")
