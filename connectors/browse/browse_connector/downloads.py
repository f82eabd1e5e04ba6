"""Taking a file from a paused response. Chromium itself saves none."""

import base64
import mimetypes
import re
from email.message import EmailMessage
from pathlib import Path
from typing import Any, Literal
from urllib.parse import unquote, urlsplit

from playwright.async_api import CDPSession

MAX_BYTES = 25_000_000

Wish = Literal["none", "file", "anything"]  # `anything`: text too, which a browser would show

_PAGES = ("text/html", "application/xhtml+xml")
_TEXTS = ("text/plain", "application/json")


class TooLarge(Exception):
    pass


def is_a_file(event: dict[str, Any], wish: Wish) -> bool:
    """A web page never is, since that is how a site asks for a login instead."""
    headers, shown = _headers(event), (*_PAGES, *(() if wish == "anything" else _TEXTS))
    is_shown = headers.get_content_type() in shown and not headers.is_attachment()
    return event.get("responseStatusCode") == 200 and not is_shown


async def save(session: CDPSession, event: dict[str, Any], folder: Path) -> Path:
    taken = await session.send("Fetch.takeResponseBodyAsStream", {"requestId": event["requestId"]})
    stream, data = {"handle": taken["stream"]}, bytearray()
    try:
        while len(data) <= MAX_BYTES:
            piece = await session.send("IO.read", stream | {"size": 1_000_000})
            text = piece["data"]
            data += base64.b64decode(text) if piece.get("base64Encoded") else text.encode()
            if piece["eof"]:
                file = folder / _name(event)
                file.write_bytes(data)
                return file
    finally:
        await session.send("IO.close", stream)
    raise TooLarge(f"The file is over {MAX_BYTES // 1_000_000} MB, and was not kept.")


def _name(event: dict[str, Any]) -> str:
    headers = _headers(event)
    given = headers.get_filename() or unquote(urlsplit(event["request"]["url"]).path)
    name = re.sub(r"[^\w.-]", "_", given.rpartition("/")[2])[-60:].strip(".") or "download"
    ending = mimetypes.guess_extension(headers.get_content_type()) or ""
    return name if "." in name else name + ending


def _headers(event: dict[str, Any]) -> EmailMessage:
    headers = EmailMessage()
    for one in event.get("responseHeaders", ()):
        name = one["name"].lower()
        if name in ("content-type", "content-disposition") and name not in headers:
            headers[name] = " ".join(one["value"].split())
    return headers
