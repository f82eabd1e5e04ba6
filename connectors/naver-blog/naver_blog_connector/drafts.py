"""A draft's four fields, and the rules that they must meet before a browser is touched."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from . import lines
from .errors import Problem, invalid
from .lines import Existing, Line, Photo, Place, Sticker, Text, tidy

MAX_TITLE_CHARS = 100
MAX_CATEGORY_CHARS = 50
MAX_TAGS = 30
MAX_TAG_CHARS = 30
MAX_BODY_CHARS = 20_000
MAX_PHOTOS = 10  # the host lends no more files
MAX_LINES_OF_KIND = {Photo: 50, Sticker: 30, Place: 30}

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")


@dataclass(frozen=True)
class Draft:
    title: str
    category: str
    tags: tuple[str, ...]
    body: str

    @classmethod
    def of(cls, title: str, category: str, tags: Sequence[str], body: str) -> Self:
        bare = (tidy(tag).lstrip("# ") for tag in tags)
        return cls(tidy(title), tidy(category), tuple(dict.fromkeys(bare)), body)

    @property
    def tidy_lines(self) -> list[str]:
        return [tidy(line) for line in lines.split(self.body)]

    @property
    def revision(self) -> str:
        fields = [self.title, self.category, sorted(self.tags), self.tidy_lines]
        return hashlib.sha256(json.dumps(fields).encode()).hexdigest()[:16]


def new_lines(draft: Draft, photo_count: int) -> list[Line]:
    """Check a new draft and parse its body. Photos that no line places go at the end."""
    _check_fields(draft, None)
    body = lines.parse(draft.body)
    if any(isinstance(line, Existing) for line in body):
        raise invalid("An [existing …] line works only in overwrite_draft.")
    for kind, most in MAX_LINES_OF_KIND.items():
        if sum(isinstance(line, kind) for line in body) > most:
            raise invalid("A draft holds at most 50 photos, 30 stickers and 30 maps.")
    placed = {line.number for line in body if isinstance(line, Photo)}
    given = range(1, photo_count + 1)
    if missing := placed.difference(given):
        raise invalid(f"The body places photo {min(missing)}, but `photos` has {photo_count}.")
    return [*body, *(Photo(number) for number in given if number not in placed)]


def edited(
    base: Draft,
    title: str | None,
    category: str | None,
    tags: Sequence[str] | None,
    body: str | None,
) -> Draft:
    """`base` with the fields that were given, checked."""
    draft = Draft.of(
        base.title if title is None else title,
        category or base.category,
        base.tags if tags is None else tags,
        base.body if body is None else body,
    )
    if draft.revision == base.revision:
        raise invalid("Nothing differs from `base`.")
    if replace(draft, body=base.body).revision == draft.revision:
        draft = replace(draft, body=base.body)
    _check_fields(draft, base)
    unused = set(lines.parse(base.body))
    for line in lines.parse(draft.body):
        if isinstance(line, Text):
            continue
        if line not in unused:
            raise invalid(
                "An overwrite can move or drop each [existing …] line of `base`, but cannot "
                "repeat one or add a photo, sticker or map. For those, save a new draft."
            )
        unused.remove(line)
    return draft


def check_revision(draft: Draft, revision: str) -> None:
    if draft.revision != revision:
        message = "The draft has changed on Naver since it was read. Read it again."
        raise Problem("DRAFT_CHANGED", message)


def _check_fields(draft: Draft, base: Draft | None) -> None:
    """What an overwrite leaves alone need not meet our limits: Naver has accepted it."""
    mistakes = {
        "title": (
            not 0 < len(draft.title) <= MAX_TITLE_CHARS,
            f"The title needs 1 to {MAX_TITLE_CHARS} characters.",
        ),
        "category": (
            len(draft.category) > MAX_CATEGORY_CHARS,
            f"A category has at most {MAX_CATEGORY_CHARS} characters.",
        ),
        "tags": (
            len(draft.tags) > MAX_TAGS
            or not all(re.fullmatch(f"[^#, ]{{1,{MAX_TAG_CHARS}}}", tag) for tag in draft.tags),
            f"Give up to {MAX_TAGS} tags of 1 to {MAX_TAG_CHARS} characters, "
            "with no space, # or comma.",
        ),
        "body": (
            len(draft.body) > MAX_BODY_CHARS,
            f"The body has at most {MAX_BODY_CHARS} characters.",
        ),
    }
    for name, (made, message) in mistakes.items():
        if made and (base is None or getattr(draft, name) != getattr(base, name)):
            raise invalid(message)
    if _CONTROL.search("".join((draft.title, draft.category, *draft.tags, draft.body))):
        raise invalid("The draft holds a control character.")
