"""The photos that the host lends for one call."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from .errors import Problem, invalid
from .lines import Line, Photo

MAX_PHOTO_BYTES = 20 * 2**20

_SIGNATURES = {
    "jpeg": rb"\xff\xd8\xff",
    "png": rb"\x89PNG\r\n\x1a\n",
    "gif": rb"GIF8[79]a",
    "webp": rb"RIFF....WEBP",
    "heic": rb"....ftyp(?:hei[cxms]|hev[cx]|m[is]f1)",
}
_SUFFIXES = {".jpg", *(f".{kind}" for kind in _SIGNATURES)}


@dataclass(frozen=True)
class Image:
    kind: str
    data: bytes = field(repr=False)


def check_labels(labels: Sequence[str], body: Sequence[Line]) -> None:
    """Check what can be told from a card's labels, such as `inbox/cat.jpg (12.3 kB, #9f86d081)`."""
    paths = [PurePosixPath(re.sub(r" \([^()]*\)$", "", label)) for label in labels]
    for number, path in enumerate(paths, 1):
        if path.suffix.lower() not in _SUFFIXES:
            raise _unusable(number)
    for line in body:
        if not isinstance(line, Photo):
            continue
        if PurePosixPath(line.name).name not in ("", paths[line.number - 1].name):
            raise invalid(f"The line for photo {line.number} names another file than `photos`.")


def read(folder: str, names: Sequence[str]) -> list[Image]:
    return [_read(folder, name, number) for number, name in enumerate(names, 1)]


def _read(folder: str, name: str, number: int) -> Image:
    path = Path(folder, name)
    try:
        if not folder or path.name != name or path.is_symlink() or not path.is_file():
            raise _unusable(number)
        with path.open("rb") as file:
            data = file.read(MAX_PHOTO_BYTES + 1)
    except (OSError, ValueError):
        raise _unusable(number) from None
    # The content decides the kind, since chat apps name any picture .jpg.
    kinds = [kind for kind, start in _SIGNATURES.items() if re.match(start, data, re.DOTALL)]
    if not kinds or len(data) > MAX_PHOTO_BYTES:
        raise _unusable(number)
    return Image(kinds[0], data)


def _unusable(number: int) -> Problem:
    wanted = "a JPEG, PNG, GIF, WebP or HEIC picture of up to 20 MiB"
    return Problem("PHOTO_INVALID", f"Photo {number} is not {wanted}.")
