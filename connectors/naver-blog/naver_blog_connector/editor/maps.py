"""Putting a map where the cursor is. Only a place in Korea can be found."""

import re
from contextlib import suppress

from ..errors import invalid
from ..lines import Place, tidy
from .tab import Tab

_RESULT = ".se-place-map-search-result-link"
_ROWS = "links => links.map(link => (link.closest('li') ?? link.parentElement).innerText)"
_SEARCH_SECONDS = 5


async def insert_map(tab: Tab, place: Place) -> None:
    maps = tab.page.locator(".se-component.se-placesMap")
    position = await maps.count()
    await tab.visible("button.se-map-toolbar-button").first.click()
    region = tab.visible(".se-popup-label-select-button")
    if tidy(await region.inner_text()) != "국내":  # "Domestic"; the editor keeps the last choice
        await region.click()
        await tab.visible("label[for=popup-select-option-domestic]").click()
    # Some places are found only by their address.
    found = await _search(tab, place.name, place) or await _search(tab, place.address, place)
    if len(found) != 1:
        raise invalid(
            f"Map {position + 1} matches {len(found)} places. Give its name and road address "
            "exactly as Naver Map has them, or leave it out."
        )
    await tab.page.locator(_RESULT).nth(found[0]).click()
    await tab.visible(".se-place-add-button:enabled").first.click()
    await tab.visible(".se-popup-button-confirm").click()
    await maps.nth(position).wait_for(state="attached")


def is_same(place: Place, row: str) -> bool:
    """Whether a search result, a name above an address, is this place."""
    name, address, *_ = (*filter(None, map(tidy, row.splitlines())), "", "")
    address = address.removesuffix(f" {name}")
    return name == place.name and _comparable(address) == _comparable(place.address)


async def _search(tab: Tab, words: str, place: Place) -> list[int]:
    """The positions of the matching results. Old results stay on show, so wait for a match."""

    async def matches() -> list[int]:
        rows = await tab.page.locator(_RESULT).evaluate_all(_ROWS)
        return [position for position, row in enumerate(rows) if is_same(place, row)]

    field = tab.page.get_by_placeholder("장소명을 입력하세요")
    await field.click()
    await field.fill(words)
    await field.press("Enter")
    with suppress(TimeoutError):
        return await tab.until(matches, min(_SEARCH_SECONDS, tab.timeouts.step))
    return []


def _comparable(address: str) -> str:
    """With the province in its short form: 서울특별시 is 서울, and 충청북도 is 충북."""
    province, _, rest = address.removeprefix("대한민국 ").partition(" ")
    province = re.sub(r"^(.).([남북])도$", r"\1\2", province)
    return f"{re.sub(r'(?<=..)(특별자치|특별|광역)?[시도]$', '', province)} {rest}"
