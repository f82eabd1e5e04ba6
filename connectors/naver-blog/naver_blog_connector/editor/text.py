"""Typing the title and the body, with a marker in the place of each photo, sticker and map."""

import re
from collections.abc import Sequence
from itertools import count

from playwright.async_api import Locator

from ..lines import Line, Text, tidy
from .tab import BODY, TITLE, Tab

# The editor drops the letters that arrive in one piece with an emoji.
_EMOJI = re.compile("([\U0001f000-\U0001faff\u2600-\u27bf\u2b00-\u2bff\ufe0f\u200d]+)")
_BLANK = r"[\s\u200b]*"
_TEXT_OF_LAST = """paragraphs => {
    const last = paragraphs.at(-1).cloneNode(true);
    last.querySelectorAll('.se-placeholder').forEach(hint => hint.remove());
    return last.textContent;
}"""


def marker_for(body: Sequence[Line]) -> str:
    """As short as it can be, since it is erased key by key."""
    texts = {tidy(line.text) for line in body if isinstance(line, Text)}
    return next(marker for length in count(1) if (marker := "§" * length) not in texts)


async def type_title(tab: Tab, title: str) -> None:
    with tab.step("typing the title"):
        await tab.visible(TITLE).click()
        await _type(tab, tab.visible(TITLE), title)


async def type_body(tab: Tab, body: Sequence[Line], marker: str) -> None:
    paragraphs = tab.page.locator(BODY)
    with tab.step("typing the text"):
        await paragraphs.last.click()
        for position, line in enumerate(body):
            if position:
                await tab.page.keyboard.press("Enter")
                await paragraphs.nth(position).wait_for(state="attached")
            await _type(tab, paragraphs, line.text if isinstance(line, Text) else marker)


async def erase_first_marker(tab: Tab, marker: str) -> None:
    """Leaves the cursor in its paragraph."""
    marked = tab.page.locator(BODY).filter(has_text=re.compile(rf"^{_BLANK}{marker}{_BLANK}$"))
    before = await marked.count()

    async def erased() -> bool:
        return await marked.count() < before

    await marked.first.click()
    await tab.page.keyboard.press("End")
    for _ in marker:
        await tab.page.keyboard.press("Backspace")
        await tab.settle()
    await tab.until(erased)


async def _type(tab: Tab, paragraphs: Locator, text: str) -> None:
    typed = ""

    async def shown() -> bool:
        return tidy(await paragraphs.evaluate_all(_TEXT_OF_LAST)) == tidy(typed)

    for piece in filter(None, _EMOJI.split(text)):
        typed += piece
        await tab.page.keyboard.insert_text(piece)
        await tab.until(shown)
        await tab.settle()
