"""Choosing a file's parser. Its first bytes decide, since senders' names for files often lie."""

import io
from functools import partial

from .pages import BROKEN, LOCKED, TOO_LARGE, Page, Unreadable

MAX_UNPACKED_BYTES = 200_000_000

_PICTURES = (
    b"\xff\xd8\xff",
    b"\x89PNG",
    b"GIF87a",
    b"GIF89a",
    b"II*\0",
    b"MM\0*",
    b"II+\0",
    b"MM\0+",
)
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_BINARY_ENDINGS = (".pdf", ".docx", ".xlsx", ".ods", ".jpg", ".jpeg", ".png")
_MAX_NESTED_MAILS = 3


def pages_of(data: bytes, name: str, zone: str = "UTC", depth: int = 0) -> list[Page]:
    try:
        return _parsed(data, name.lower(), zone, depth)
    except (Unreadable, ImportError):  # a missing parser is no fault of the file's
        raise
    except MemoryError:
        raise Unreadable(TOO_LARGE) from None
    except Exception:  # each parser raises kinds of its own
        raise Unreadable(BROKEN) from None


def _parsed(data: bytes, name: str, zone: str, depth: int) -> list[Page]:
    if not data:
        raise Unreadable("The file is empty.")
    if data.startswith(b"%PDF-") or (name.endswith(".pdf") and b"%PDF-" in data[:1024]):
        from . import pdf

        return pdf.pages(data)
    is_bitmap = (data[:2], data[6:10]) == (b"BM", bytes(4))
    if data.startswith(_PICTURES) or is_bitmap or (data[:4], data[8:12]) == (b"RIFF", b"WEBP"):
        from . import pictures

        return pictures.pages(data)
    if data.startswith(b"PK\3\4"):
        return _zipped(data)
    if data.startswith(_OLD_OFFICE):
        return _old_office(data)
    if name.endswith(_BINARY_ENDINGS):
        raise Unreadable(BROKEN)
    from . import texts

    if name.endswith(".eml") and depth < _MAX_NESTED_MAILS:
        return texts.mail_pages(data, zone, partial(pages_of, zone=zone, depth=depth + 1))
    return texts.pages(data, name, zone)


def _zipped(data: bytes) -> list[Page]:
    from zipfile import ZipFile

    with ZipFile(io.BytesIO(data)) as archive:
        if sum(one.file_size for one in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise Unreadable(TOO_LARGE)
        folders = {name.partition("/")[0] for name in archive.namelist()}
        kind = archive.read("mimetype") if "mimetype" in archive.namelist() else b""
    if "word" in folders:
        from . import word

        return word.pages(data)
    if "xl" in folders or b"spreadsheet" in kind:
        from . import sheets

        return sheets.pages(data)
    from .texts import UNKNOWN_KIND

    raise Unreadable(UNKNOWN_KIND)


def _old_office(data: bytes) -> list[Page]:
    """Office's container from before 2007, which also wraps today's locked files."""

    def has_stream(name: str) -> bool:
        return f"{name}\0".encode("utf-16-le") in data

    if has_stream("EncryptedPackage"):
        raise Unreadable(LOCKED)
    if has_stream("WordDocument") or not (has_stream("Workbook") or has_stream("Book")):
        raise Unreadable("This old Office format cannot be read. Ask for a PDF or a .docx.")
    from . import sheets

    return sheets.pages(data)
