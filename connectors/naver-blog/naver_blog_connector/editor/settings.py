"""Category and tags. Their layer also holds the button that publishes, which is never pressed."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

from playwright.async_api import Locator

from ..errors import invalid
from ..lines import tidy
from .tab import Tab

_TOGGLE = 'button[data-click-area="tpb.publish"]'  # only opens and closes the layer
_LAYER = "[class^=layer_publish]"
_CATEGORY = 'button[data-click-area="tpb*i.category"]'
_CATEGORY_NAME = "[data-testid^=categoryItemText_]"
_CHIP = 'span[id^="tag-item-"][aria-label]'
_MAX_TOGGLE_PRESSES = 3
_TOGGLE_SECONDS = 2


async def read(tab: Tab) -> tuple[str, list[str]]:
    async with _layer(tab, "reading the category and tags"):
        return await _category(tab), await _tags(tab)


async def categories(tab: Tab) -> list[str]:
    """Leaves the layer open, so the tab is good for nothing else."""
    with tab.step("listing the categories"):
        await _toggle(tab, to_open=True)
        return list(dict.fromkeys(await _open_categories(tab)))


async def write(tab: Tab, category: str, tags: Sequence[str]) -> None:
    """An empty category leaves the one that the editor chose."""
    async with _layer(tab, "setting the category and tags"):
        if category and category != await _category(tab):
            await _choose(tab, category)
        for tag in await _tags(tab):
            if tag not in tags:
                await _remove_tag(tab, tag)
        for tag in tags:
            if tag not in await _tags(tab):
                await _add_tag(tab, tag)
        if set(await _tags(tab)) != set(tags):
            raise ValueError


@asynccontextmanager
async def _layer(tab: Tab, doing: str) -> AsyncIterator[None]:
    with tab.step(doing):
        await _toggle(tab, to_open=True)
        yield
        await _toggle(tab, to_open=False)


async def _toggle(tab: Tab, *, to_open: bool) -> None:
    """The editor drops a press that comes while it is animating."""

    async def done() -> bool:
        return bool(await tab.page.locator(_LAYER).count()) == to_open

    for _ in range(_MAX_TOGGLE_PRESSES):
        if await done():
            return
        await tab.page.locator(_TOGGLE).click()
        with suppress(TimeoutError):
            await tab.until(done, _TOGGLE_SECONDS)
    await tab.until(done)


async def _category(tab: Tab) -> str:
    return tidy(await tab.page.locator(_CATEGORY).text_content() or "")


async def _open_categories(tab: Tab) -> list[str]:
    await tab.page.locator(_CATEGORY).click()
    return [tidy(name) for name in await tab.until(_options(tab).all_text_contents)]


def _options(tab: Tab) -> Locator:
    return tab.visible(_CATEGORY_NAME)


async def _choose(tab: Tab, category: str) -> None:
    async def chosen() -> bool:
        return await _category(tab) == category

    names = await _open_categories(tab)
    if category not in names:
        raise invalid("The blog has no category of that name.")
    await _options(tab).nth(names.index(category)).click()
    await tab.until(chosen)


async def _chips(tab: Tab) -> list[str]:
    labels = "chips => chips.map(chip => chip.getAttribute('aria-label'))"
    return [tidy(label) for label in await tab.page.locator(_CHIP).evaluate_all(labels)]


async def _tags(tab: Tab) -> list[str]:
    return list(dict.fromkeys(await _chips(tab)))


async def _add_tag(tab: Tab, tag: str) -> None:
    async def added() -> bool:
        return tag in await _tags(tab)

    field = tab.page.locator("#tag-input")
    await field.click()
    await tab.page.keyboard.insert_text(tag)
    await tab.settle()
    await field.press("Enter")  # on the field, wherever the focus has gone meanwhile
    await tab.until(added)


async def _remove_tag(tab: Tab, tag: str) -> None:
    async def removed() -> bool:
        return tag not in await _tags(tab)

    await tab.page.locator(_CHIP).nth((await _chips(tab)).index(tag)).locator("button").click()
    await tab.until(removed)
