"""One person's phone, talking to the stand-in Telegram."""

from dataclasses import dataclass, field
from typing import Any

from hearth.wire.languages import SOURCE_LANGUAGE

from .loopback import wait_for
from .telegram import BOT, BotMessage, FakeTelegram


@dataclass
class Phone:
    telegram: FakeTelegram
    name: str
    user_id: int
    group_id: int | None = None  # the chat that is open; None for the direct one
    language: str = SOURCE_LANGUAGE
    _read: set[int] = field(default_factory=set)
    _watched: dict[int, str] = field(default_factory=dict)  # texts, as they were when answered

    @property
    def account(self) -> str:
        return f"telegram:{self.user_id}"

    @property
    def messages(self) -> list[BotMessage]:
        chat_id = self.group_id or self.user_id
        return [message for message in self.telegram.messages if message.chat_id == chat_id]

    def in_group(self, group_id: int) -> "Phone":
        return Phone(self.telegram, self.name, self.user_id, group_id, self.language)

    def send(self, text: str | None, reply_to: BotMessage | None = None, **fields: Any) -> None:
        """Write to the bot. In a group, what is no reply or command ends by mentioning it."""
        if self.group_id and not reply_to and not (text or "").startswith("/"):
            mention = f"@{BOT['username']}"
            if text is None:
                fields["caption"] = f"{fields.get('caption', '')} {mention}".lstrip()
            else:
                text = f"{text} {mention}"
        self.chatter(text, reply_to, **fields)

    def chatter(self, text: str | None, reply_to: BotMessage | None = None, **fields: Any) -> int:
        """Send exactly this, as people do among themselves. Returns the message's id."""
        if text is not None:
            fields["text"] = text
        if reply_to:
            fields["reply_to_message"] = reply_to.as_json()
            self._watched.setdefault(reply_to.id, reply_to.text)
        return self.telegram.write(self._sender, self.group_id or self.user_id, fields)

    def query_inline(self, text: str) -> None:
        self.telegram.query_inline(self._sender, text)

    def forward(self, text: str) -> None:
        self.send(text, forward_origin={"type": "hidden_user", "date": 1, "sender_user_name": "?"})

    def tap(self, message: BotMessage, label: str) -> str:
        """Tap the first button whose label holds this text, and return the toast."""
        return self.press(message, next(d for text, d in message.buttons.items() if label in text))

    def start_tap(self, message: BotMessage, data: str) -> str:
        self._watched.setdefault(message.id, message.text)
        return self.telegram.tap(self._sender, message, data)

    def press(self, message: BotMessage, data: str) -> str:
        tap_id = self.start_tap(message, data)
        wait_for(lambda: tap_id in self.telegram.toasts, "the answer to a tap")
        return self.telegram.toasts[tap_id]

    def expect(self, text: str, seconds: float = 40) -> BotMessage:
        """The first message with this text that has not been read yet.

        One that changes after this phone tapped it or replied to it is read again, but not as
        a new card."""

        def is_news(message: BotMessage) -> bool:
            changed = self._watched.get(message.id, message.text) != message.text
            return (changed and text != "/a/") or message.id not in self._read

        def look() -> BotMessage | None:
            return next((m for m in self.messages if text in m.text and is_news(m)), None)

        try:
            message = wait_for(look, f"{text!r} on {self.name}'s phone", seconds)
        except TimeoutError as error:
            raise TimeoutError(f"{error}. It has: {[m.text for m in self.messages]}") from None
        self._read.add(message.id)
        self._watched.pop(message.id, None)
        return message

    def unread(self) -> list[BotMessage]:
        """Read everything that is new."""
        new = [message for message in self.messages if message.id not in self._read]
        self._read.update(message.id for message in new)
        self._watched = {m.id: m.text for m in self.messages if m.id in self._watched}
        return new

    @property
    def _sender(self) -> dict[str, Any]:
        user = {"id": self.user_id, "is_bot": False, "first_name": self.name}
        return user | {"language_code": self.language}
