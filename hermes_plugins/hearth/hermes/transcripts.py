"""Reading a conversation back from Hermes's store."""

from dataclasses import dataclass
from typing import Any

from . import internals
from .api_modes import SILENCE, text_of


@dataclass
class Exchange:
    """One message and the words of its answer. Tool calls and their results are left out."""

    said: str
    answer: str = ""
    at: float = 0  # if Hermes has it


def exchanges(runner: Any, session_id: str) -> list[Exchange]:
    """Oldest first, and none for a conversation that was deleted. Blocks."""
    load = internals.reach(runner, "session_store.load_transcript")
    found: list[Exchange] = []
    for message in load(session_id) if load else ():
        role, text = message.get("role"), text_of(message.get("content"))
        if role == "user":
            at = message.get("timestamp")
            found.append(Exchange(text, at=at if isinstance(at, int | float) else 0))
        elif role == "assistant" and found and text.strip() != SILENCE:
            found[-1].answer = f"{found[-1].answer}\n{text}".strip()
    return found
