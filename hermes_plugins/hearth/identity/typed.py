"""Typed words: they come only from raw, unforwarded messages, and each is used by one turn.

The words of a person's own voice note count as typed."""

import re
import threading
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..chat import spoken
from ..chat.messages import Inbound
from ..chat.scrub import scrubbed
from ..wire.people import Address
from ..wire.runs import Starter

WAKE = re.compile(r"\[hearth:result ([0-9a-f]{32})\]")
CHOICE = re.compile(r"\[hearth:choice ([0-9a-f]{6}) (\d)\]")

_KEPT_SECONDS = 3600
_KEPT_MESSAGES = 64


def wake_text(approval_ids: Sequence[str]) -> str:
    return "\n".join(f"[hearth:result {approval_id}]" for approval_id in approval_ids)


def choice_text(question: str, number: str) -> str:
    """The text of a tapped choice. The model wrote it, so it is not typed words."""
    return f"[hearth:choice {question} {number}]"


def without_markers(text: str) -> str:
    return CHOICE.sub("", WAKE.sub("", text)).strip()


@dataclass(frozen=True)
class Reading:
    """A turn's message, taken apart."""

    typed: str = ""
    untyped: str = ""
    origin: str = ""  # of the outside text in it, if there is any
    starter: Starter = "automatic"
    attachments: tuple[str, ...] = ()
    reply_to: str = ""
    written: str = ""  # `typed` without what was spoken, where an address may be misheard
    own: tuple[str, ...] = ()  # the messages that `typed` is made of, as they stand in the text
    forwards: tuple[str, ...] = ()


@dataclass
class _Heard:
    message_id: str
    text: str
    forwarded: bool
    at: float
    reply_to: str
    recording: str = ""  # the file, if this is a voice note
    used: bool = False

    @property
    def words(self) -> str:
        return self.text.removeprefix(spoken.MARK) if self.recording else self.text


@dataclass
class _Sender:
    heard: deque[_Heard] = field(default_factory=lambda: deque(maxlen=_KEPT_MESSAGES))
    attachments: deque[str] = field(default_factory=lambda: deque(maxlen=_KEPT_MESSAGES))


class TypedWords:
    """What each member sent to each chat, until a turn claims it. A restart only loses trust."""

    def __init__(self) -> None:
        self._senders: dict[tuple[str, str], _Sender] = defaultdict(_Sender)
        self._group_chats: set[tuple[str, str]] = set()
        self._lock = threading.Lock()

    def hear(self, inbound: Inbound, now: float, attachments: Sequence[str] = ()) -> None:
        text = scrubbed(inbound.text).strip()
        with self._lock:
            if not inbound.direct:
                self._group_chats.add((inbound.chat.platform, inbound.chat.chat_id))
            sender = self._senders[inbound.account, inbound.chat.chat_id]
            sender.attachments.extend(attachments)
            # One message may pass several of our handlers.
            seen = (inbound.message_id, text) in ((h.message_id, h.text) for h in sender.heard)
            if text and not (seen and inbound.message_id):
                heard = _Heard(inbound.message_id, text, inbound.forwarded, now, inbound.reply_to)
                sender.heard.append(heard)

    def hear_spoken(self, note: Inbound, words: str, recording: str, now: float) -> None:
        line = spoken.MARK + words
        heard = _Heard(note.message_id, line, note.forwarded, now, note.reply_to, recording)
        with self._lock:
            self._senders[note.account, note.chat.chat_id].heard.append(heard)

    def is_group(self, chat: Address) -> bool:
        return (chat.platform, chat.chat_id) in self._group_chats

    def claim(self, account: str, chat_id: str, message: str, now: float) -> Reading:
        with self._lock:
            sender = self._senders.get((account, chat_id), _Sender())
            attachments = tuple(sender.attachments)
            sender.attachments.clear()
            rest, origin, spoke = f"\n{message.strip()}\n", "", bool(attachments)
            own, forwards, recordings, reply_to = [], [], [], ""
            for heard in sender.heard:
                lines = f"\n{heard.text}\n"
                if heard.used or now - heard.at > _KEPT_SECONDS or lines not in rest:
                    continue
                heard.used = spoke = True
                reply_to = reply_to or heard.reply_to
                if heard.recording:
                    recordings.append(heard.recording)
                if heard.forwarded:
                    origin = "forward"
                    forwards.append(heard.text)
                else:
                    own.append(heard)
                    rest = rest.replace(lines, "\n", 1)
        untyped = without_markers(rest)
        spoke = spoke or (not untyped and bool(CHOICE.search(rest)))
        if attachments:
            origin = "attachment"
        elif untyped and not origin:
            origin = "quote" if untyped.startswith(("[Replying to", "[Linked:")) else "history"
        woken = not untyped and bool(WAKE.search(rest))
        starter: Starter = "person" if spoke else "wake" if woken else "automatic"
        return Reading(
            typed="\n".join(one.words for one in own),
            untyped=untyped,
            origin=origin,
            starter=starter,
            attachments=(*attachments, *recordings),
            reply_to=reply_to,
            written="\n".join(one.words for one in own if not one.recording),
            own=tuple(one.text for one in own),
            forwards=tuple(forwards),
        )
