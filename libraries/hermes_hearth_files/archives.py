"""The zip archives that office files are."""

import io
from collections.abc import Callable
from zipfile import ZipFile


def with_parts_edited(
    data: bytes, prefixes: tuple[str, ...], edit: Callable[[bytes], bytes]
) -> bytes:
    """A copy in which each XML part whose name has one of the prefixes is edited."""
    written = io.BytesIO()
    with ZipFile(io.BytesIO(data)) as source, ZipFile(written, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            is_chosen = name.endswith(".xml") and name.startswith(prefixes)
            target.writestr(name, edit(content) if is_chosen else content)
    return written.getvalue()
