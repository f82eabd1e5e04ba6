"""Attachments, moved from Hermes's shared cache to the space of the chat that they were sent in."""

import re
import threading
from collections import defaultdict, deque
from collections.abc import Sequence
from pathlib import Path

from ..hermes import files
from ..identity.run import Run
from ..wire import spaces as wire
from .asking import NotDone, ask

_WAIT_FOR_ITS_TURN_SECONDS = 900


class Arrivals:
    """A turn may claim a file whose own message is still queued. It is copied at once, but
    Hermes needs it in the cache until it has described or transcribed it."""

    def __init__(self) -> None:
        self._copied: dict[tuple[str, str], deque[str]] = defaultdict(lambda: deque(maxlen=100))

    def take_in(self, run: Run, message: str) -> None:
        if not run.snapshot.has_space or not run.is_in_chat:
            return
        copied = self._copied[run.account, run.snapshot.room.key]
        for path in dict.fromkeys(run.reading.attachments):
            try:
                _copy(run, Path(path))
            except (NotDone, OSError) as problem:
                reason = problem if isinstance(problem, NotDone) else "It could not be read."
                run.notes.append(f"An attachment was not put in the space. {reason}")
                continue
            copied.append(path)
            timer = threading.Timer(_WAIT_FOR_ITS_TURN_SECONDS, Path(path).unlink, [True])
            timer.daemon = True
            timer.start()
        for path in files.used_by(message, list(copied)):
            copied.remove(path)
            Path(path).unlink(missing_ok=True)
            if path not in message:
                run.notes.append(f"Their voice note is kept as {place_of(Path(path).name)}.")


def place_of(cached_name: str) -> str:
    """An attachment's place. A document keeps its own name, in a folder of its own."""
    return f"{wire.INBOX}/{files.DOCUMENT_PREFIX.sub(lambda found: found[1] + '/', cached_name)}"


def with_space_paths(text: str, private_folders: Sequence[str]) -> str:
    """Hermes's notes on attachments, naming each where it is now."""

    def moved(found: re.Match[str]) -> str:
        folder, start = found[1], found[2]
        return found[0] if any(Path(folder).glob(f"{start}*")) else place_of(start)

    return files.cached_paths(tuple(private_folders)).sub(moved, text)


def _copy(run: Run, file: Path) -> None:
    if file.stat().st_size > wire.FILE_BYTES:
        raise NotDone(f"It is larger than {wire.FILE_BYTES // 1_000_000} MB.")
    ask(run, wire.WRITE, file=wire.SpaceFile.of(place_of(file.name), file.read_bytes()))
