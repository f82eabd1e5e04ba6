"""The tools that only look: open, read and follow."""

import math
import re
import time
from contextlib import suppress
from typing import Any

from playwright.async_api import ElementHandle, Error

from . import needs, outline, sites
from .browser import Browser
from .errors import Problem
from .traffic import Seen
from .visit import Visit

Result = dict[str, Any]

HANDED_OVER = "Only they may do this, and they get a card for it. Say so in a line, then wait."

_PART_CHARACTERS = 20_000
_REF = re.compile(r"(?:f\d+)?e\d+")
_MAX_NAMED_HOSTS = 5
_FRAME_MS = 1500


class Reading:
    def __init__(self, browser: Browser) -> None:
        self._browser = browser

    async def open(self, url: str, address_was_given: bool = False) -> Result:
        """Open a page in their own browser, for accounts and forms. Public text: web_extract."""
        url = sites.checked(url)
        visit = await self._browser.visit_to(sites.site_of(url))
        if not (address_was_given or sites.is_front_page(url)):  # anything may be written in it
            if not visit.wanted_url and not visit.limits.is_private:
                await _gather_assets(visit, sites.front_page_of(url))
            visit.has_models_query |= "?" in url or "#" in url
            await visit.make_private()
        visit.traffic.takes_file = "file"
        await visit.go_to(url)
        return await self.arrived(visit)

    async def read(self, part: int = 1, screenshot: bool = False) -> Result:
        """The open page, with its refs."""
        visit = self._browser.visit
        if screenshot:
            file = self._browser.output / f"page-{time.strftime('%H%M%S')}.jpg"
            await visit.page.screenshot(path=file, type="jpeg", quality=70, scale="css")
            return {"path": file.name, "next": "vision_analyze takes `file` as its image_url."}
        return await described(visit, part)

    async def follow(self, ref: str, download: bool = False) -> Result:
        """Follow a link by its ref, or save its file."""
        visit = self._browser.visit
        link = await element(visit, ref)
        href = await link.evaluate("(e) => e.closest('a[href], area[href], [role=link]')?.href")
        if href is None and await link.get_attribute("role") != "link":
            raise Problem(
                "INVALID_INPUT",
                "That is no link. browse__fill presses it, after a card, so leave banners alone.",
            )
        url, here = href if isinstance(href, str) else "", visit.page.url
        visit.traffic.takes_file = "anything" if download else "file"
        if not sites.site_of(url) or url.startswith(here.partition("#")[0] + "#"):
            await link.click()
            await visit.settle()
        elif sites.site_of(url) == visit.limits.site:
            await visit.go_to(url, referer=here)
        else:
            visit.traffic.seen.elsewhere = url
        return await self.arrived(visit)

    async def hand_over(self) -> Result:
        """Give them the open page, to sign in or out, or pay."""
        forgetting = "To sign out for good, they tap More there, then Forget my sign-in."
        return {
            "handoff": self._browser.visit.handoff("other"),
            "next": f"{HANDED_OVER} {forgetting}",
        }

    async def arrived(self, visit: Visit) -> Result:
        """Where a step has led. A page that only asks for a person is handed to them."""
        visit.traffic.takes_file = "none"
        with suppress(Error):  # it is on its way to another page, and the next step keeps it
            await visit.keep_login(self._browser.relay)
        if file := visit.traffic.seen.file:
            visit.traffic.seen = Seen()
            return {"path": file.name, "bytes": file.stat().st_size}
        with suppress(Error):
            if visit.is_on_its_site and (need := await needs.of_page(visit.page)):
                return {"handoff": visit.handoff(need), "next": HANDED_OVER} | await described(
                    visit
                )
        return await described(visit)


async def _gather_assets(visit: Visit, url: str) -> None:
    """Load the front page while the site may still fetch its scripts from elsewhere."""
    if sites.is_front_page(url):
        with suppress(Problem):
            await visit.go_to(url)
        await visit.clear()
        visit.traffic.seen = Seen()


async def snapshot(visit: Visit, enough: float = math.inf) -> str:
    page = visit.page
    if not all(frame.url for frame in page.frames):  # Playwright waits for such a frame's document
        with suppress(Error):
            return outline.compact(await page.aria_snapshot(mode="ai", timeout=_FRAME_MS), enough)
    return outline.compact(await page.aria_snapshot(mode="ai"), enough)


async def described(visit: Visit, part: int = 1) -> Result:
    start, end = (part - 1) * _PART_CHARACTERS, part * _PART_CHARACTERS
    whole = await snapshot(visit, end)
    text = visit.without_secrets(whole)
    if part < 1 or (part > 1 and len(whole) <= start):
        raise Problem("INVALID_INPUT", f"This page has no part {part}. The first is 1.")
    seen, visit.traffic.seen = visit.traffic.seen, Seen()
    more = [f"More follows: browse__read with part={part + 1}."] * (len(whole) > end)
    notes = visit.without_secrets(" ".join((*_notes(seen), *more)))
    return {
        "url": visit.without_secrets(visit.page.url[:2000]),
        **({"note": notes} if notes else {}),
        "page": text[start:end],
    }


async def element(visit: Visit, ref: str) -> ElementHandle:
    ref = ref.strip("[] ").removeprefix("ref=")
    with suppress(Error):
        if _REF.fullmatch(ref) and (found := await visit.page.query_selector(f"aria-ref={ref}")):
            return found
    words = f"{ref[:20]!r} is not on the page now. Use a ref such as e12 from browse__read."
    raise Problem("INVALID_INPUT", words)


def _notes(seen: Seen) -> list[str]:
    blocked = ", ".join(sorted(filter(None, seen.blocked))[:_MAX_NAMED_HOSTS])
    notes = {
        f"It leads to another site, which was not opened: {seen.elsewhere[:4000]} . Use "
        "browse__open for that, or browse__hand_over if it is where this site signs people in.": (
            seen.elsewhere
        ),
        f"{seen.held} request(s) that could change things were held, often tracking. Only if "
        "content is missing, use browse__fill with press `load`, or the link's ref.": seen.held,
        f"The page was kept from reaching {blocked}.": blocked,
        f"The page showed a dialog: {seen.dialog}": seen.dialog,
        seen.file_problem: seen.file_problem,
    }
    return [note for note, applies in notes.items() if applies]
