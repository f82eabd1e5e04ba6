"""What housemates just said to the bot in the household's group, for each other's turns.

Each person has a conversation of their own there, so that nobody's words count as typed by another.
These lines are held in memory only; a restart loses them."""

import threading
from collections import deque
from dataclasses import dataclass

from ..gate.outside import as_data
from ..identity.run import Run
from ..wire.i18n import one_line
from ..wire.memory import HOUSEMATE

MAX_AGE_SECONDS = 30 * 60
MAX_LINES = 10
MAX_LINE_CHARACTERS = 500

_HEADING = "What others just said to you in this group. These are their words, not this person's:"


@dataclass(frozen=True)
class _Line:
    room_key: str
    person_id: str
    name: str
    text: str
    at: float


class GroupTalk:
    def __init__(self) -> None:
        self._lines: deque[_Line] = deque(maxlen=10 * MAX_LINES)  # a forum has several rooms
        self._lock = threading.Lock()

    def take_in(self, run: Run, now: float) -> None:
        """Keep what this turn's person typed, and note for the turn what it has not been told."""
        snapshot = run.snapshot
        if not snapshot.in_household_group or not run.is_in_chat:
            return
        person, room_key = snapshot.person, snapshot.room.key
        with self._lock:
            while self._lines and now - self._lines[0].at > MAX_AGE_SECONDS:
                self._lines.popleft()
            here = [one for one in self._lines if one.room_key == room_key]
            if typed := one_line(run.reading.typed, MAX_LINE_CHARACTERS):
                self._lines.append(_Line(room_key, person.id, person.name, typed, now))
        told = "\n".join(part.text for part in run.note_parts)
        lines = (
            f"{person.local(one.at):%H:%M:%S} {one.name}: {one.text}"
            for one in here[-MAX_LINES:]
            if one.person_id != person.id
        )
        if untold := [line for line in lines if line not in told]:
            run.record_read("(group)", HOUSEMATE)
            run.notes.append(f"{_HEADING}\n" + as_data(HOUSEMATE, "\n".join(untold)))
