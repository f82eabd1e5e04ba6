"""What a source hands to /now."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from hearth.wire.attention import SHORT_ID_LENGTH, Section
from hearth.wire.base import digest
from hearth.wire.outbox import Button
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.store.database import Transaction

MAX_TEXT_CHARACTERS = 13_000  # more than the plugin shows of an opened item


@dataclass(frozen=True)
class Candidate:
    kind: str  # with `subject`, this names the record, here and in feedback
    subject: str
    label: str  # Hearth's own words, in the person's language
    at: float  # the newest come first
    text: str = ""  # anyone's words: one line in the overview, and whole when opened
    state: str = ""  # stored in plain text. A hidden item comes back when this changes
    urgent: bool = False
    buttons: tuple[Button, ...] = ()  # the first two also stand in the overview
    topic: str = ""  # for feedback
    make_buttons: Callable[[Transaction], tuple[Button, ...]] | None = None  # when that is a write

    @property
    def key(self) -> str:
        return short(digest(f"{self.kind}:{self.subject}"))


Source = Callable[[Transaction, Person], Iterable[Candidate]]
Sources = list[tuple[Section, Source]]


def short(row_id: str) -> str:
    """A short id, which tells one person's rows apart and leaves room in a button."""
    return row_id[:SHORT_ID_LENGTH]
