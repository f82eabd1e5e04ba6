"""What the cards show. A preview needs no browser, and refuses a faulty draft before any card."""

from collections.abc import Sequence

from pydantic import BaseModel

from . import changes, drafts
from .drafts import Draft
from .errors import invalid
from .jobs import Result
from .lines import tidy
from .photos import check_labels


class Base(BaseModel):
    title: str
    category: str
    tags: list[str]
    body: str

    @property
    def draft(self) -> Draft:
        return Draft.of(self.title, self.category, self.tags, self.body)


def checked_edit(
    revision: str,
    base: Base,
    title: str | None,
    category: str | None,
    tags: Sequence[str] | None,
    body: str | None,
) -> Draft:
    """The card compares with `base`, and the job checks `revision`, so the two must agree."""
    if base.draft.revision != revision:
        raise invalid("`base` and `revision` must be exactly what read_draft gave.")
    return drafts.edited(base.draft, title, category, tags, body)


async def preview_read(draft_id: str, title: str) -> Result:
    """The card for read_draft."""
    return {"show": {"Draft": tidy(title) or draft_id}, "replaces": ["draft_id", "title"]}


async def preview_save(
    title: str, body: str, category: str = "", tags: Sequence[str] = (), photos: Sequence[str] = ()
) -> Result:
    """The card for save_draft."""
    draft = Draft.of(title, category, tags, body)
    check_labels(photos, drafts.new_lines(draft, len(photos)))
    show = {
        "Title": draft.title,
        "Category": draft.category,
        "Tags": ", ".join(draft.tags),
        "Text": draft.body.rstrip(),
    }
    return {
        "show": {label: words for label, words in show.items() if words},
        "replaces": ["title", "category", "tags", "body", *([] if photos else ["photos"])],
    }


async def preview_overwrite(
    draft_id: str,
    revision: str,
    base: Base,
    title: str | None = None,
    body: str | None = None,
    category: str | None = None,
    tags: Sequence[str] | None = None,
) -> Result:
    """The card for overwrite_draft."""
    new = checked_edit(revision, base, title, category, tags, body)
    return {
        "show": {"Draft": base.draft.title or draft_id, **changes.between(base.draft, new)},
        "replaces": ["draft_id", "revision", "base", "title", "body", "category", "tags"],
    }
