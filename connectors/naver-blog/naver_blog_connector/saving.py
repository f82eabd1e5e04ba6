"""Saving a new draft, and reading and overwriting an old one."""

import re
from collections.abc import Sequence

from playwright.async_api import BrowserContext

from . import drafts, lines
from .config import Config
from .drafts import Draft
from .editor import document, draft_list, maps, pictures, settings, text
from .editor.document import Document
from .editor.tab import Tab, opened
from .errors import editor_changed
from .jobs import Progress, Result
from .lines import Line, Photo, Place, Sticker, Text, tidy
from .photos import Image

COPY_PREFIX = "[덮어쓰기 전 원본] "  # "Original before the overwrite"

_KINDS: dict[type, str] = {Photo: "photo", Sticker: "sticker", Place: "map"}


async def save_new(
    tab: Tab, progress: Progress, draft: Draft, body: Sequence[Line], images: Sequence[Image]
) -> Result:
    await tab.watch_pop_ups(discard_autosave=True)
    # First, so that a wrong category fails before anything is typed or uploaded.
    await settings.write(tab, draft.category, draft.tags)
    marker = text.marker_for(body)
    await text.type_title(tab, draft.title)
    await text.type_body(tab, body, marker)
    for line in body:
        if not isinstance(line, Text):
            with tab.step(f"adding a {_KINDS[type(line)]}"):
                await text.erase_first_marker(tab, marker)
                await _insert(tab, line, images)
    outline = [Text(tidy(one.text)) if isinstance(one, Text) else _KINDS[type(one)] for one in body]
    await _compare(tab, draft, [one for one in outline if one != Text("")])
    saved = await draft_list.save(tab, progress, "the draft", draft.title)
    return _saved(tab, draft_id=saved.draft_id)


async def read_loaded(tab: Tab) -> tuple[Draft, Document]:
    category, tags = await settings.read(tab)
    with tab.step("reading the draft"):
        loaded = await document.read(tab)
        korean = bool(re.search("[가-힣]", loaded.title))
        body = "\n".join(lines.spell(line, korean) for line in loaded.lines).rstrip()
        return Draft.of(loaded.title, category, tags, body), loaded


async def overwrite(
    context: BrowserContext,
    config: Config,
    progress: Progress,
    draft_id: str,
    revision: str,
    new: Draft,
) -> Result:
    async with opened(context, config) as tab:
        await tab.watch_pop_ups(discard_autosave=True)
        await draft_list.load(tab, *await draft_list.find(tab, draft_id))
        old, loaded = await read_loaded(tab)
        drafts.check_revision(old, revision)
        rewritten = loaded.rewritten(new.title, lines.parse(new.body))
        async with opened(context, config) as second:
            await second.watch_pop_ups(discard_autosave=True)
            if new.category != old.category:  # try it here, so a wrong one leaves no copy behind
                await settings.write(second, new.category, ())
            await _save_copy(second, progress, old, loaded)
        await tab.page.bring_to_front()
        await settings.write(tab, new.category, new.tags)
        with tab.step("changing the text"):
            await document.write(tab, rewritten)
        await _compare(tab, new, rewritten.outline, draft_id)
        await draft_list.save(tab, progress, "the change", new.title, draft_id)
        return _saved(tab, draft_id=draft_id, copy_of_old_draft=progress.copy_id)


async def _save_copy(tab: Tab, progress: Progress, old: Draft, loaded: Document) -> None:
    title = tidy((COPY_PREFIX + old.title)[: drafts.MAX_TITLE_CHARS])
    await settings.write(tab, old.category, old.tags)
    with tab.step("copying the old draft"):
        await document.write(tab, loaded.as_copy(title))
    await _compare(tab, Draft(title, old.category, old.tags, ""), loaded.outline)
    copy = await draft_list.save(tab, progress, "the copy that comes before the change", title)
    progress.copy_id, progress.unconfirmed = copy.draft_id, ""


async def _insert(tab: Tab, line: Line, images: Sequence[Image]) -> None:
    match line:
        case Photo(number):
            await pictures.insert_photo(tab, images[number - 1])
        case Sticker(code):
            await pictures.insert_sticker(tab, code)
        case Place():
            await maps.insert_map(tab, line)


async def _compare(
    tab: Tab, draft: Draft, outline: Sequence[Text | str], draft_id: str = ""
) -> None:
    """Refuse to go on unless the editor holds what was approved, and would save it in its place."""
    doing = "comparing it with the draft"
    category, tags = await settings.read(tab)
    others = {one.draft_id for one in await draft_list.entries(tab)}
    with tab.step(doing):
        shown = await document.read(tab)
        same = (
            (shown.title, shown.outline, set(tags)) == (draft.title, outline, set(draft.tags))
            and draft.category in ("", category)
            and (shown.draft_id == draft_id if draft_id else shown.draft_id not in others)
        )
    if not same:
        raise editor_changed(doing)


def _saved(tab: Tab, **ids: str) -> Result:
    note = {"note": "Unfinished writing that Naver had only autosaved was discarded."}
    return {"saved": True, "published": False, **ids, **(note if tab.discarded_autosave else {})}
