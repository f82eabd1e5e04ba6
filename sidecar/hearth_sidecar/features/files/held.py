"""Files that connectors hand over, such as a mail's attachment. They are only ever in memory."""

import secrets
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from hearth.wire.files import HELD

MAX_HELD_SECONDS = 30 * 60
MAX_HELD_BYTES = 100_000_000


class HeldFile(NamedTuple):
    reader: str
    name: str
    data: bytes
    until: float


def reader_in(person_id: str, conversation_id: str) -> str:
    """Who may open a file that a run fetched: its person, in its conversation."""
    return f"{person_id} {conversation_id}"


class HeldFiles:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._files: dict[str, HeldFile] = {}
        self._lock = threading.Lock()

    def hold(self, reader: str, name: str, data: bytes) -> str:
        """Keep a file, at the cost of the oldest ones, and return what opens it."""
        handle = HELD + secrets.token_hex(6)
        with self._lock:
            self._files[handle] = HeldFile(reader, name, data, self._clock() + MAX_HELD_SECONDS)
            while sum(len(one.data) for one in self._files.values()) > MAX_HELD_BYTES:
                del self._files[next(iter(self._files))]
        return handle

    def get(self, reader: str, handle: str) -> HeldFile | None:
        self.drop_expired()
        found = self._files.get(handle)
        return found if found and found.reader == reader else None

    def drop_expired(self) -> None:
        with self._lock:
            now = self._clock()
            self._files = {key: one for key, one in self._files.items() if one.until > now}
