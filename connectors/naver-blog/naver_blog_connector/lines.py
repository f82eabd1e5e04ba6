"""A body's lines: a paragraph each, or a special line in Korean or English."""

import re
from dataclasses import dataclass

from .errors import invalid

EXISTING_KINDS = {"photo": "사진", "sticker": "스티커", "map": "지도", "object": "구성요소"}

_ENGLISH = {korean: english for english, korean in EXISTING_KINDS.items()}
_KIND = "|".join((*EXISTING_KINDS, *_ENGLISH))
# Wider than the exact forms, so that a near miss is refused and never saved as text.
_SPECIAL = re.compile(
    rf"\\*\[(?:(?:photo|사진) ?\d|(?:sticker|스티커|map|지도) ?:"
    rf"|(?:existing|기존) (?:{_KIND})).*\]",
    re.IGNORECASE,
)
_PHOTO = re.compile(r"(?i)\[(?:photo|사진) ?(\d{1,2})(?: ?: ?(.+\.[a-z]{3,4}))?\]")
_STICKER = re.compile(r"(?i)\[(?:sticker|스티커) ?: ?([a-z0-9_-]{1,64})\]")
_MAP = re.compile(r"(?i)\[(?:map|지도) ?: ?([^| ][^|]*?) ?\| ?([^| ][^|]*)\]")
_EXISTING = re.compile(rf"(?i)\[(?:existing|기존) ({_KIND}) (\d{{1,4}})\]")


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Photo:
    number: int
    name: str = ""


@dataclass(frozen=True)
class Sticker:
    code: str


@dataclass(frozen=True)
class Place:
    name: str
    address: str


@dataclass(frozen=True)
class Existing:
    """Something other than text in a loaded draft, counted from 1 within its kind."""

    kind: str
    number: int


Line = Text | Photo | Sticker | Place | Existing


def tidy(text: str) -> str:
    """Text as it is compared, since the editor swaps spaces and adds invisible ones."""
    return " ".join(re.sub("[\u200b\ufeff]", "", text).split())


def split(body: str) -> list[str]:
    return re.split(r"\r\n?|\n", body.rstrip())


def parse(body: str) -> list[Line]:
    return [_parse_line(line, number) for number, line in enumerate(split(body), 1)]


def spell(line: Text | Existing, korean: bool) -> str:
    """Write a line so that `parse` reads it back. Text that looks special gets a backslash."""
    if isinstance(line, Text):
        return "\\" * bool(_SPECIAL.fullmatch(line.text)) + line.text
    if korean:
        return f"[기존 {EXISTING_KINDS[line.kind]} {line.number}]"
    return f"[existing {line.kind} {line.number}]"


def _parse_line(raw: str, number: int) -> Line:
    line = tidy(raw)
    if not _SPECIAL.fullmatch(line):
        return Text(raw.rstrip())
    if line.startswith("\\"):
        return Text(line[1:])
    if found := _PHOTO.fullmatch(line):
        return Photo(int(found[1]), found[2] or "")
    if found := _STICKER.fullmatch(line):
        return Sticker(found[1])
    if found := _MAP.fullmatch(line):
        return Place(found[1], found[2].strip())
    if found := _EXISTING.fullmatch(line):
        return Existing(_ENGLISH.get(found[1], found[1].lower()), int(found[2]))
    raise invalid(
        f"Line {number} is none of [photo N], [sticker: code] and [map: name | address]. "
        "If it is meant as text, put a backslash before it."
    )
