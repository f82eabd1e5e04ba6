"""What Hearth added to a conversation's requests, kept so that later requests repeat it exactly."""

from uuid import uuid4

from pydantic import Field

from .base import Done, Tool, Wire
from .runs import RunRef

INSTRUCTIONS = "instructions"  # the place of the part that goes before every message


class OutsideSpan(Wire):
    """Characters of a message that its sender forwarded or attached."""

    origin: str
    start: int
    end: int


class NotePart(Wire):
    """One piece of a turn's note. Most need only `text`."""

    text: str
    keys: tuple[str, ...] = ()  # what it tells; a conversation is told each thing once
    revocable: bool = False  # withdrawn as soon as no new turn would tell its keys
    memory_ids: tuple[str, ...] = ()  # withdrawn as soon as one of these may not be seen
    brief: str = ""  # stands in for a long text once newer ones have used up the room
    wake_id: str = ""  # it goes where this wake stands in the message, and not after it
    outside: tuple[OutsideSpan, ...] = ()  # wrapped in the message itself
    place: str = ""  # names its message; set when the note is written
    id: str = Field(default_factory=lambda: uuid4().hex)


class SentRequest(Wire):
    """Enough of a request to tell whether the next one only adds to it."""

    messages: int = 0
    fingerprint: str = ""
    thinking_from: int = 0  # thinking in earlier messages is bound to a prefix that has changed


class KeptNotes(Wire):
    parts: tuple[NotePart, ...] = ()  # oldest first
    last_request: SentRequest = SentRequest()


class KeepNotes(RunRef):
    added: tuple[NotePart, ...] = ()
    dropped: tuple[str, ...] = ()  # ids
    last_request: SentRequest = SentRequest()


LOAD_NOTES = Tool("notes_load", RunRef, KeptNotes, "The notes of a conversation's earlier turns.")
KEEP_NOTES = Tool("notes_keep", KeepNotes, Done, "Keep what was added to a request.")
