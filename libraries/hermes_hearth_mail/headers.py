"""A mail's headers as text. Read leniently, since real mail breaks every rule."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from email.message import Message
from email.policy import Compat32
from email.utils import parsedate_to_datetime

from .addresses import Mailbox, distinct, mailboxes, without_comments
from .charsets import decode_raw_header, decode_text, decode_words

MAX_HEADER_CHARACTERS = 100_000
MAX_PARAMETER_CHARACTERS = 5_000
_MESSAGE_ID = re.compile(r"<[!-;=?-~]{1,900}>")


class Untouched(Compat32):
    """Keeps 8-bit header bytes, which the stock policies replace."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        if name.lower() == "content-transfer-encoding":  # the parser compares it as it stands
            return re.sub(r"[\s\"';]", "", without_comments(value[:200])).lower()
        if name.lower() == "content-type":  # a boundary may be folded
            value = re.sub(r"[\r\n]", "", value)
        return value.replace("\0", "")


class Headers:
    def __init__(self, fields: Iterable[tuple[str, str]], charset: str = "") -> None:
        """`charset` is the body's, in which old mail also writes its headers."""
        self._fields: dict[str, list[str]] = {}
        for name, value in fields:
            self._fields.setdefault(name.lower(), []).append(value[:MAX_HEADER_CHARACTERS])
        self._charset = ""  # `self.charset` decodes a header, and so reads this
        self._charset = self.charset or charset

    def _values(self, name: str) -> list[str]:
        return [
            " ".join(decode_raw_header(value, self._charset).split())
            for value in self._fields.get(name.lower(), [])
        ]

    def text(self, name: str) -> str:
        return decode_words(next(iter(self._values(name)), ""))

    def parameter(self, header: str, name: str) -> str:
        value = next(iter(self._fields.get(header.lower(), [])), "")
        holder = Message(Untouched())
        holder[header] = re.sub(r"\r?\n", "", value[:MAX_PARAMETER_CHARACTERS])
        try:
            found = holder.get_param(name, "", header)
        except (TypeError, ValueError):  # one broken parameter must not hide the mail
            return ""
        if isinstance(found, tuple):
            data = re.sub(r"[^\0-\xff\udc80-\udcff]", "?", found[2])
            return decode_words(
                decode_text(data.encode("latin-1", "surrogateescape"), found[0] or "")
            )
        return decode_words(decode_raw_header(found, self._charset))

    @property
    def charset(self) -> str:
        return next(iter(re.findall(r"[\w.:-]+", self.parameter("Content-Type", "charset"))), "")

    @property
    def disposition(self) -> str:
        return self.text("Content-Disposition").partition(";")[0].strip().lower()

    @property
    def file_name(self) -> str:
        named = self.parameter("Content-Disposition", "filename")
        return named or self.parameter("Content-Type", "name")

    @property
    def subject(self) -> str:
        return self.text("Subject")

    def mailboxes(self, name: str) -> list[Mailbox]:
        return [one for value in self._values(name) for one in mailboxes(value)]

    def addresses(self, name: str) -> list[str]:
        return [one.address for one in self.mailboxes(name)]

    def people(self, name: str) -> list[str]:
        people = [str(one) for one in self.mailboxes(name)]
        return people or [decode_words(value) for value in self._values(name) if value]

    @property
    def date(self) -> datetime | None:
        """None unless it names a moment: with an unknown zone, the hour would be a guess."""
        written = re.sub(r" ?: ?", ":", without_comments(self.text("Date")[:200]))
        written = re.sub(r"(?:GMT|UTC)?([+-]\d\d):?(\d\d)\b", r"\1\2", written)
        try:
            date = parsedate_to_datetime(written)
        except (ValueError, OverflowError, IndexError):
            return None
        if date.tzinfo is None and "-0000" in written:
            date = date.replace(tzinfo=UTC)
        return date if date.tzinfo and 1900 < date.year < 9999 else None

    def ids(self, name: str) -> list[str]:
        return _MESSAGE_ID.findall(" ".join(self._values(name)))

    @property
    def message_id(self) -> str:
        bare = "".join(self._values("Message-ID")[:1])
        return next(iter(self.ids("Message-ID") or _MESSAGE_ID.findall(f"<{bare}>")), "")

    @property
    def lineage(self) -> list[str]:
        """The ids from the conversation's first mail down to this one."""
        ids = [*self.ids("References"), *self.ids("In-Reply-To")[:1], self.message_id]
        return list(dict.fromkeys(filter(None, ids)))

    def reply_recipients(self, own_address: str) -> tuple[list[str], list[str]]:
        """Whom a reply goes to, and whom a reply to all adds in Cc."""
        authors = self.addresses("Reply-To") or self.addresses("From")
        # Answering one's own mail continues it to the same people.
        to = distinct(authors, [own_address])
        if authors and not to:
            to = distinct(self.addresses("To"), [own_address]) or authors[:1]
        return to, distinct(self.addresses("To") + self.addresses("Cc"), [own_address, *to])

    def is_from(self, sender: str) -> bool:
        """By the address or its domain, never by the name, which anyone can choose."""
        wanted = sender.strip().lower().removeprefix("@")
        endings = () if "@" in wanted else (f"@{wanted}", f".{wanted}")
        found = [address.lower() for address in self.addresses("From")]
        return any(address == wanted or address.endswith(endings) for address in found)
