"""The person at the screen. Only the host calls this, for its page."""

import base64
import hashlib
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from playwright.async_api import Error, Page

from . import needs, sites
from .browser import Browser
from .errors import Problem
from .reading import Result
from .traffic import Seen
from .visit import DESK, Visit

PHONE: Any = {"width": 360, "height": 480}
Action = Literal[
    "take", "show", "look", "tap", "type", "enter", "back", "reload", "up", "down", "left", "right",
    "done",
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


class _Focus(NamedTuple):
    field: needs.Field | None
    url: str  # of the frame that would get what is typed


class Screen:
    def __init__(self, browser: Browser) -> None:
        self._browser = browser
        self._inputs = 0
        self._was_stale = False

    async def screen(
        self, url: str, action: Action, view: str = "", text: str = "", x: int = 0, y: int = 0
    ) -> Result:
        visit = await self._browser.visit_to(sites.site_of(url))
        if action == "done":
            await self._hand_back(visit, url)
        elif not visit.limits.person_has_screen:
            await _take(visit, url)
        elif action not in ("show", "look", "take"):
            focus = await _focus(visit.page)
            self._was_stale = view != self._view(visit, focus)
            if not self._was_stale:
                self._inputs += 1
                with suppress(Error, Problem):  # the picture shows what came of it
                    await _act(visit, action, text, focus, x, y)
                await visit.settle(_SETTLING_SECONDS)
        return await self._shown(visit) if action == "show" else {}

    def _view(self, visit: Visit, focus: _Focus) -> str:
        """Names a picture. Input counts once, and only for the hosts that were shown with it."""
        hosts = [sites.host_of(url) for url in (visit.page.url, focus.url)]
        return hashlib.sha256(f"{visit.id} {self._inputs} {hosts}".encode()).hexdigest()[:16]

    async def _shown(self, visit: Visit) -> Result:
        focus = await _focus(visit.page)
        view, was_stale, self._was_stale = self._view(visit, focus), self._was_stale, False
        dialog, visit.traffic.seen.dialog = visit.traffic.seen.dialog, ""
        picture = await visit.page.screenshot(type="jpeg", quality=70, caret="initial")
        return {
            **PHONE,
            "view": view,
            "was_stale": was_stale,
            "dialog": dialog,
            "is_question": dialog == visit.question,
            "host": sites.host_of(focus.url),
            "host_is_other": sites.site_of(focus.url) not in (visit.limits.site, ""),
            "is_encrypted": not focus.url.startswith("http:"),
            "can_type": focus.field is not None,
            "is_secret": focus.field is not None and focus.field["type"] == "password",
            "picture": base64.b64encode(picture).decode(),
        }

    async def _hand_back(self, visit: Visit, url: str) -> None:
        await visit.close_popups()
        visit.limits.person_has_screen, visit.is_signed_in = False, True
        visit.limits.others.clear()
        await visit.make_private()
        await visit.drop_other_logins()
        await visit.keep_login(self._browser.relay)
        await visit.page.set_viewport_size(DESK)
        if not visit.is_on_its_site:  # no yes covers the site at which they left it
            await visit.clear()
            with suppress(Problem):
                await visit.go_to(url)
        await _empty_secret_fields(visit)
        visit.traffic.seen = Seen()


async def _take(visit: Visit, url: str) -> None:
    if visit.page.url != url:  # what is there must not run once the limits are lifted
        await visit.clear()
    visit.limits.person_has_screen = True
    visit.limits.others.clear()
    visit.traffic.seen = Seen()
    await visit.page.set_viewport_size(PHONE)
    # A page that was kept from its captcha is loaded again, unless that would empty its form.
    if visit.page.url != url or (visit.traffic.page_was_cut_short and not visit.was_typed_in):
        with suppress(Problem):  # Chromium's own page says why
            await visit.go_to(url)
    with suppress(Error):
        for field in await visit.page.locator("input:visible").all():
            if needs.of_field(await field.evaluate(needs.DESCRIBE)):
                await field.evaluate("(e) => e.scrollIntoView({block: 'center', inline: 'center'})")
                break


async def _act(visit: Visit, action: Action, text: str, focus: _Focus, x: int, y: int) -> None:
    page = visit.page
    if action == "tap":
        await page.mouse.click(x, y)
    elif action == "back":
        await page.go_back(wait_until="commit")
    elif action == "reload":  # by its address, so that no form is posted again
        await visit.go_to(page.url.partition("#")[0])
    elif action in _SCROLLS:
        await page.mouse.move(PHONE["width"] / 2, PHONE["height"] / 2)
        await page.mouse.wheel(*_SCROLLS[action])
    elif text and focus.field:
        if needs.of_field(focus.field):
            visit.secrets.add(text)
        if focus.field["tag"] != "select":
            await page.keyboard.press("ControlOrMeta+a")
        await page.keyboard.type(text)
    if action == "enter":
        await page.keyboard.press("Enter")


async def _focus(page: Page) -> _Focus:
    for frame in page.frames:
        with suppress(Error):
            if field := await frame.evaluate(_FOCUSED):
                return _Focus(field, frame.url if sites.host_of(frame.url) else page.url)
    return _Focus(None, page.url)


async def _empty_secret_fields(visit: Visit) -> None:
    """A snapshot would tell the model what they hold."""
    for frame in visit.page.frames:
        with suppress(Error):
            for field in await frame.locator("input:not([type=hidden])").all():
                is_secret = needs.of_field(await field.evaluate(needs.DESCRIBE))
                if is_secret or await field.input_value() in visit.secrets:
                    await field.evaluate("(e) => { e.value = '' }")
