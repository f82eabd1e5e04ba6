"""The list of drafts: reading it, loading from it, and saving to it."""

import asyncio
import json
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlencode

from playwright.async_api import Error

from ..errors import Problem, editor_changed
from ..jobs import Progress
from ..lines import tidy
from . import document
from .tab import Tab

_ASK_AGAIN_SECONDS = 0.5
_FETCH = "async path => (await fetch(path, {credentials: 'include', cache: 'no-store'})).text()"


@dataclass(frozen=True)
class Entry:
    draft_id: str
    title: str
    saved_at_ms: int | None


async def entries(tab: Tab) -> list[Entry]:
    with tab.step("listing the drafts"):
        return await _fetch(tab)


async def find(tab: Tab, draft_id: str) -> tuple[int, Entry]:
    for position, entry in enumerate(await entries(tab)):
        if entry.draft_id == draft_id:
            return position, entry
    raise Problem("DRAFT_NOT_FOUND", "That draft is not in the blog's list of drafts.")


async def load(tab: Tab, position: int, entry: Entry) -> None:
    async def loaded() -> bool:
        return (await document.read(tab)).draft_id == entry.draft_id

    with tab.step("loading the draft"):
        # "View saved drafts"
        await tab.visible('[aria-label*="임시저장된 글 보기"]').first.click()
        # The items carry no id, only their place and a title that may be cut short.
        item = tab.page.locator('[data-click-area="tpb*s.tlist"]').nth(position)
        shown = tidy(await item.locator("strong").first.text_content() or "").removesuffix("…")
        if entry.title and not (shown and entry.title.startswith(shown)):
            raise editor_changed("finding the draft in its list")
        await item.click()
        await tab.until(loaded)


async def save(tab: Tab, progress: Progress, what: str, title: str, draft_id: str = "") -> Entry:
    """Press save, once, and wait until the list shows a new draft, or `draft_id` as changed."""
    before = {one.draft_id: one for one in await entries(tab)}

    def is_it(entry: Entry) -> bool:
        if draft_id:
            return entry.draft_id == draft_id and entry != before.get(draft_id)
        return entry.draft_id not in before

    button = tab.page.get_by_role("button", name="저장", exact=True)  # "Save"
    with tab.step("looking for the save button"):
        await button.click(trial=True)  # a button that cannot be pressed is still a plain failure
    progress.unconfirmed = what
    await button.click()
    async with asyncio.timeout(tab.timeouts.confirm):
        while not tab.is_gone:
            with suppress(Error, LookupError, TypeError, ValueError):
                for entry in await _fetch(tab):
                    if entry.title == title and is_it(entry):
                        return entry
            await asyncio.sleep(_ASK_AGAIN_SECONDS)
    raise editor_changed("saving")


async def _fetch(tab: Tab) -> list[Entry]:
    query = urlencode({"blogId": tab.blog_id, "editorVersion": 4, "onlyCount": "false"})
    async with asyncio.timeout(tab.timeouts.step):
        answer = json.loads(await tab.page.evaluate(_FETCH, f"/TempPostList.naver?{query}"))
    if answer["isSuccess"] is not True:
        raise ValueError
    return [
        Entry(
            str(int(one["logNo"])),
            tidy(one["title"] or ""),
            one["modiDate"] if isinstance(one.get("modiDate"), int) else None,
        )
        for one in answer["result"]["tempPostList"]
    ]
