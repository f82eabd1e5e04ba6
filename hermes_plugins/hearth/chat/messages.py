"""Messages in and out, in terms that hold on every platform."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ..wire.contacts import ContactDetails
from ..wire.i18n import QUOTE
from ..wire.outbox import Button
from ..wire.people import Address

_CONTINUED = QUOTE + "  "


class Refused(Exception):
    """The platform will not take messages for this chat: the bot is blocked, or a topic closed."""


@dataclass(frozen=True)
class GroupChange:
    """What the platform itself reports of a group."""

    newcomers: tuple[str, ...] = ()  # accounts
    bot_added: bool = False
    moved: tuple[str, str] | None = None  # its old id and its new one


@dataclass(frozen=True)
class Inbound:
    account: str  # empty when the platform names no sender
    chat: Address
    direct: bool
    text: str
    message_id: str = ""
    forwarded: bool = False
    edited: bool = False
    reply_to: str = ""
    language_hint: str = ""
    tapped: bool = False
    tapped_label: str = ""
    tapped_text: str = ""  # of the message under the button
    tapped_among: tuple[str, ...] = ()  # the commands of all its buttons
    # Said in a group, to someone other than the bot. Earlier messages may show that it was not.
    chatter: bool = field(default=False, compare=False)
    has_file: bool = False  # or anything else that is not text
    voice: bool = False  # a voice note; `text` is its caption
    contact: ContactDetails | None = None  # one that was shared
    vcard: str = ""  # more about that contact
    file_too_large: bool = False  # for the platform to hand over
    hidden_links: tuple[str, ...] = ()  # the addresses behind its linked words
    group_change: GroupChange | None = None

    @property
    def command(self) -> str:
        first_word = self.text.split(maxsplit=1)[0] if self.text.startswith("/") else ""
        name = first_word[1:].partition("@")[0].lower()
        return "" if "/" in name else name

    @property
    def argument(self) -> str:
        return "".join(self.text.split(maxsplit=1)[1:]).strip()


@dataclass(frozen=True)
class Outgoing:
    text: str
    buttons: tuple[tuple[Button, ...], ...] = ()
    names_its_commands: bool = False  # so a platform without buttons need add nothing
    quiet: bool = False
    in_place: bool = False  # of the message that was tapped, which it settles
    starts_afresh: bool = False  # a new conversation begins before this is sent
    resumes: str = ""  # the session that becomes current again before this is sent
    then_tell_hermes: str = ""  # in the person's session, as a message that they did not type
    without_buttons: str = ""  # how to answer where there are none, in place of their commands

    def with_buttons_as_text(self) -> str:
        if self.without_buttons:
            return f"{self.text}\n{self.without_buttons}"
        if self.names_its_commands or not self.buttons:
            return self.text
        lines = (f"{button.label}: {button.command}" for row in self.buttons for button in row)
        return "\n".join((self.text, "", *lines))


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def split(text: str, limit: int) -> list[str]:
    """Messages of at most `limit` UTF-16 units. Nothing is dropped; quoted lines stay quoted."""
    parts: list[list[str]] = [[]]
    room = limit
    for line in (piece for whole in text.split("\n") for piece in _wrapped(whole, limit)):
        if utf16_length(line) > room:
            parts.append([])
            room = limit
        parts[-1].append(line)
        room -= utf16_length(line) + 1
    return [message for part in parts if (message := "\n".join(part)).strip()]


def _wrapped(line: str, limit: int) -> Iterator[str]:
    prefix = _CONTINUED if line.startswith(QUOTE) else ""
    while utf16_length(line[: limit + 1]) > limit:
        cut = limit
        while (excess := utf16_length(line[:cut]) - limit) > 0:
            cut -= (excess + 1) // 2
        cut = line.rfind(" ", cut // 2, cut) + 1 or cut
        yield line[:cut]
        line = prefix + line[cut:]
    yield line
