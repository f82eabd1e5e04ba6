"""Showing an outcome on the message that a person has just answered, instead of in a new one.

An edit makes no notification, so it is only for someone who is still looking at that message."""

from dataclasses import dataclass

from ..wire.i18n import QUOTE
from ..wire.outbox import InPlace
from ..wire.people import Address
from .messages import Inbound

LOOKING_SECONDS = 30

_KEPT_SECONDS = 600


@dataclass
class _Answered:
    at: float
    link_lines: tuple[str, ...]  # of a card
    replaced: bool = False


class AnsweredMessages:
    """The messages that were lately tapped or replied to. A restart forgets them, which only
    costs a new message."""

    def __init__(self) -> None:
        self._answered: dict[tuple[str, str, str], _Answered] = {}

    def note(self, inbound: Inbound, now: float) -> None:
        lately = self._answered.items()
        self._answered = {key: one for key, one in lately if now - one.at < _KEPT_SECONDS}
        message_id = inbound.message_id if inbound.tapped else inbound.reply_to
        own_lines = (one for one in inbound.tapped_text.split("\n") if not one.startswith(QUOTE))
        link_lines = tuple(line for line in own_lines if "/a/" in line)
        if not self.was_replaced(inbound.chat, message_id):
            self._answered[_key(inbound.chat, message_id)] = _Answered(now, link_lines)

    def claim(self, chat: Address, place: InPlace, now: float) -> str:
        """The message's new text, for the first outcome alone. Empty if a new one must be sent."""
        answered = self._answered.get(_key(chat, place.message_id))
        if answered is None or answered.replaced or now - answered.at > LOOKING_SECONDS:
            return ""
        answered.replaced = True
        return "\n".join((place.text, *answered.link_lines))

    def release(self, chat: Address, message_id: str) -> None:
        """Take back a claim whose edit failed."""
        self._answered.pop(_key(chat, message_id), None)

    def was_replaced(self, chat: Address, message_id: str) -> bool:
        answered = self._answered.get(_key(chat, message_id))
        return bool(answered and answered.replaced)


def _key(chat: Address, message_id: str) -> tuple[str, str, str]:
    return chat.platform, chat.chat_id, message_id
