"""Whether what a housemate would read is in the person's own words."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from ..wire.connectors import CONNECTION_ARGUMENT
from ..wire.languages import every_language_data
from ..wire.memory import SHOPPING
from .arguments import Arguments

_LETTER = r"[^\W_\u3040-\u30ff\u3400-\u9fff]"  # of a script that puts spaces between words
# Some languages join these to a noun, and a list holds the noun alone.
_PARTICLES = "|".join(
    re.escape(particle)
    for data in every_language_data("language").values()
    for particle in data.get("particles", ())
)
_RUN_START = re.compile(rf"(?<!{_LETTER})|(?!{_LETTER})")
_RUN_END = re.compile(rf"(?<!{_LETTER})|(?:{_PARTICLES})?(?!{_LETTER})")


def all_typed(texts: Iterable[str], typed: str) -> bool:
    """Whether each line is a run of the typed text, in the typed order, with no word used twice.

    Order, repetition, case, spacing and punctuation could each spell out something else."""
    # Naming the list that is meant when none is named adds nothing.
    lines = [
        line
        for text in texts
        if text and text != SHOPPING
        for line in text.removesuffix("\n").split("\n")
    ]
    if not typed.strip() or not all(line and line == line.strip() for line in lines):
        return False
    tidy = " ".join(unicodedata.normalize("NFC", typed).replace("’", "'").split())
    ended = [*lines[:-1], *(re.sub(r"(?<=\w)\.$", "", last) for last in lines[-1:])]
    return _in_order(ended, typed) or _in_order(ended, tidy)


def calls_typed(calls: Sequence[dict[str, Any]], typed: str) -> bool:
    """`all_typed` for each argument across a turn's calls to one tool, so they cannot shuffle."""
    written: dict[str, list[str]] = defaultdict(list)
    previous: dict[str, Any] = {}
    for values in calls:
        # An argument that stays as it was, such as the list's name, says nothing new.
        changed = {name: value for name, value in values.items() if previous.get(name) != value}
        for leaf in Arguments.of(changed or values).as_given:
            written[leaf.path[0]].append(leaf.text)
        previous = values
    written.pop(CONNECTION_ARGUMENT, None)
    # The empty list makes a call without words fail too, when nothing was typed.
    return all(all_typed(texts, typed) for texts in (*written.values(), []))


def _in_order(lines: list[str], typed: str) -> bool:
    folded, position = _folded(typed), 0
    for line in lines:
        wanted = _folded(line)
        start = folded.find(wanted, position)
        while start >= 0 and not _is_run(line, typed, start):
            start = folded.find(wanted, start + 1)
        if start < 0:
            return False
        position = start + len(line)
    return True


def _is_run(line: str, typed: str, start: int) -> bool:
    end = start + len(line)
    if not (_RUN_START.match(typed, start) and _RUN_END.match(typed, end)):
        return False
    said = typed[start:end]
    return line in (said, said.lower(), said[0].upper() + said[1:], said.capitalize(), said.title())


def _folded(text: str) -> str:
    """Lower case of the same length, so that positions hold."""
    return text.replace("İ", "i").lower()
