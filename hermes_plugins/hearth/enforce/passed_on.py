"""Finding what a person forwarded or attached in their message, so it can be marked as data."""

import re
from collections.abc import Sequence

from ..gate.outside import as_data
from ..identity.typed import Reading
from ..wire.notes import OutsideSpan

_INLINED_FILE = re.compile(r"^\[Content of [^\]\n]*\]:\n", re.MULTILINE)


def spans_in(message: str, reading: Reading) -> tuple[OutsideSpan, ...]:
    """In order, and without overlap. The person's own words are in none of them."""
    inlined = _INLINED_FILE.search(message) if reading.origin == "attachment" else None
    file_start = inlined.end() if inlined else len(message)
    spans = [
        OutsideSpan(origin="forward", start=start, end=end)
        for start, end in _places_of(reading.forwards, message[:file_start])
    ]
    # Hermes does not mark a file's end, so it runs on to their next words.
    start = file_start
    for end, after in (*_places_of(reading.own, message, start), (len(message), 0)):
        if text := message[start:end].rstrip():
            spans.append(OutsideSpan(origin="attachment", start=start, end=start + len(text)))
        start = after + 1
    return tuple(spans)


def marked(text: str, message: str, spans: Sequence[OutsideSpan]) -> str:
    """`text` with its spans wrapped. It is all of `message`, or a part beside a picture."""
    offset = len(text) - len(text.lstrip()) - message.find(text.strip())
    for span in reversed(spans) if text.strip() in message else ():
        start, end = max(span.start + offset, 0), span.end + offset
        if start < min(end, len(text)):
            text = text[:start] + as_data(span.origin, text[start:end]) + text[end:]
    return text


def _places_of(texts: Sequence[str], message: str, start: int = 0) -> list[tuple[int, int]]:
    """Where each stands on lines of its own."""
    if not texts:
        return []
    any_of = "|".join(map(re.escape, sorted(texts, key=len, reverse=True)))
    pattern = re.compile(rf"^(?:{any_of})$", re.MULTILINE)
    return [found.span() for found in pattern.finditer(message, start)]
