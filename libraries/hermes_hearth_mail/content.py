"""The text and the attachments of a mail, however its parts are nested."""

import re
from dataclasses import dataclass, field
from datetime import tzinfo

from .charsets import codec_for, decode_text, is_encoded_twice, printable
from .headers import Headers
from .html_text import html_to_text
from .invitations import invitation_text
from .parts import ATTACHED_MAIL, Part
from .plain_text import enriched_to_text, unflowed, without_uuencoded

_META_CHARSET = re.compile(rb"""<meta[^>]+charset=["']?([\w-]+)""", re.IGNORECASE)
_BODIES = ("text/plain", "text/html")
_CALENDAR = "text/calendar"
_BINARY = "application/octet-stream"
_OTHER_TEXT = (
    _CALENDAR,
    "text/enriched",
    "text/rfc822-headers",
    "message/delivery-status",
    "message/disposition-notification",
)
_DAMAGED = "The mail is cut short or badly formed, so some of it may be missing."
_GARBLED = "The mail's charset is missing or wrong, so some letters may be wrong."
_ENCRYPTED = "The mail is encrypted or sealed with a signature; only a mail app opens it."
_WARNINGS = {
    "multipart/encrypted": _ENCRYPTED,
    "application/pkcs7-mime": _ENCRYPTED,
    "application/x-pkcs7-mime": _ENCRYPTED,
    "application/ms-tnef": "Outlook packed part of this mail in winmail.dat, which is not opened.",
    "message/partial": "This is one piece of a mail that was sent in several.",
    "message/external-body": "Part of this mail is kept elsewhere, and was not fetched.",
}


@dataclass
class Content:
    text: str = ""
    attachments: list[Part] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # why the text may not be all or right


def is_shown(part: Part) -> bool:
    """Whether a part without children belongs to the text, so that its data is needed."""
    kind, disposition = part.media_type, part.headers.disposition
    if kind in ATTACHED_MAIL or kind.startswith("multipart/"):
        return True  # a multipart whose boundary never comes is shown as it is, not lost
    is_file = disposition == "attachment" or (part.name and disposition != "inline")
    if kind == _CALENDAR:
        return disposition != "attachment"
    return kind in _BODIES + _OTHER_TEXT and not is_file


def content_of(part: Part, zone: tzinfo | None = None) -> Content:
    """`zone` is the reader's, for the times inside the text."""
    if part.children:
        content = _of_container(part, zone)
    elif is_shown(part):
        content = _of_text(part, zone)
    else:
        content = Content(attachments=[part])
    warnings = [*content.warnings, _WARNINGS.get(part.media_type, ""), _DAMAGED * part.damaged]
    if "\ufffd" in part.name + "".join(map(part.headers.text, ("Subject", "From", "To", "Cc"))):
        warnings.append(_GARBLED)
    content.warnings = list(dict.fromkeys(filter(None, warnings)))
    return content


def _of_text(part: Part, zone: tzinfo | None) -> Content:
    kind, charset = part.media_type, part.headers.charset
    if kind == "text/html" and not charset and (meta := _META_CHARSET.search(part.data[:4096])):
        charset = meta[1].decode()
    text = printable(decode_text(part.data, charset))
    guessed = codec_for(charset) in ("", "utf-8") or charset.lower() == "us-ascii"
    garbled = "\ufffd" in text or (guessed and "\ufffd" in part.data.decode(errors="replace"))
    garbled = garbled or is_encoded_twice(text, charset)
    files = [part] if part.name or kind == _CALENDAR else []
    if kind == "text/plain":
        text, inside = without_uuencoded(text)
        files += [Part(Headers([]), _BINARY, name, data, size=len(data)) for name, data in inside]
    if kind == "text/html":
        text = printable(html_to_text(text))
    elif kind == _CALENDAR:
        text = printable(invitation_text(text, zone))
    elif kind == "text/enriched":
        text = enriched_to_text(text)
    elif part.headers.parameter("Content-Type", "format").lower() == "flowed":
        text = unflowed(text, part.headers.parameter("Content-Type", "delsp").lower() == "yes")
    return Content(text.strip(), files, [_GARBLED] * garbled)


def _of_container(part: Part, zone: tzinfo | None) -> Content:
    contents = [content_of(child, zone) for child in part.children]
    shown = [(c, one.text) for c, one in zip(part.children, contents, strict=True) if one.text]
    if part.media_type == "multipart/alternative":
        texts = _best_alternative([text for c, text in shown if c.media_type != _CALENDAR])
        texts += [text for child, text in shown if child.media_type == _CALENDAR]
    else:
        texts = [text + _ending(child) for child, text in shown[:-1]]
        texts += [text for _, text in shown[-1:]]
    if part.media_type in ATTACHED_MAIL:
        title = f"--- Attached mail{f': {part.name}' if part.name else ''} ---"
        texts.insert(0, f"{title}\n{heading(part.children[0].headers, zone)}".strip())
    return Content(
        "\n\n".join(texts),
        [one for each in contents for one in each.attachments],
        [one for each in contents for one in each.warnings],
    )


def _ending(part: Part) -> str:
    """The line that closes an attached mail, so that what follows cannot pass as its words."""
    has_mail = any(one.media_type in ATTACHED_MAIL for one in part.walk())
    return "\n--- End of attached mail ---" if has_mail else ""


def _best_alternative(texts: list[str]) -> list[str]:
    """The last is what a mail app shows, but either may be a stub like "Open in browser"."""
    sizes = [len(re.sub(r"https?://\S+|\s", "", text)) for text in texts]
    most = max(sizes, default=0)
    best = [text for text, size in zip(texts, sizes, strict=True) if 2 * size >= most][-1:]
    if best == texts[-1:]:
        return best
    # A short one may also be the news, beside a template that nobody updated.
    return [*best, f"--- Mail apps show this version instead ---\n{texts[-1]}"]


def heading(headers: Headers, zone: tzinfo | None) -> str:
    date = headers.date
    lines = {
        "From": ", ".join(headers.people("From")),
        "To": ", ".join(headers.people("To")),
        "Cc": ", ".join(headers.people("Cc")),
        "Date": date.astimezone(zone or date.tzinfo).isoformat() if date else headers.text("Date"),
        "Subject": headers.subject,
    }
    return "\n".join(f"{name}: {value}" for name, value in lines.items() if value)
