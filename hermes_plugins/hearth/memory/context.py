"""Which memories go into a request. An item that does not fit is skipped whole, never cut."""

from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from ..wire.memory import MemoryView, Recalled, SharedRef
from ..wire.notes import NotePart

# Shares of the budget. They are fixed, so that no message can change the standing part.
_STANDING, _INDEX, _RELEVANT = 0.5, 0.25, 0.25
_SOURCES = {"chat": "said", "command": "said", "approval": "approved", "import": "imported"}
_NEWS = "New or changed memories. Each replaces an earlier entry with its id:"


@dataclass(frozen=True)
class Context:
    standing: str  # whatever the message is
    for_this_turn: str
    given_whole: int = 0  # entries in the standing part
    standing_room: int = 0


class _Line(NamedTuple):
    memory: MemoryView
    text: str
    whole: bool  # or only its title

    @property
    def key(self) -> str:
        return f"memory:{self.memory.id}:{self.memory.revision}:{'text' if self.whole else 'title'}"

    def is_among(self, told: Set[str]) -> bool:
        return self.key in told or self._replace(whole=True).key in told


@dataclass(frozen=True)
class _Section:
    heading: str
    lines: tuple[_Line, ...]

    @property
    def text(self) -> str:
        return "\n".join((self.heading, *(one.text for one in self.lines))) if self.lines else ""


def assemble(recalled: Recalled, timezone: str, now: float) -> Context:
    """What the first turn of a conversation is given."""
    standing, index, relevant = _sections(recalled, timezone, now)
    return Context(
        standing=_part(standing, index).text,
        for_this_turn="\n".join(filter(None, (relevant.text, _counts_and_references(recalled)))),
        given_whole=len(standing.lines),
        standing_room=int(recalled.budget * (_STANDING + _INDEX)),
    )


def standing_part(recalled: Recalled, timezone: str, now: float) -> NotePart:
    standing, index, _ = _sections(recalled, timezone, now)
    return _part(standing, index)


def turn_parts(recalled: Recalled, timezone: str, now: float, told: Set[str]) -> Iterator[NotePart]:
    """The memories that the conversation has not been told yet, and today's counts."""
    standing, index, relevant = _sections(recalled, timezone, now)
    for section in (replace(standing, heading=_NEWS), index, relevant):
        if untold := tuple(line for line in section.lines if not line.is_among(told)):
            yield _part(replace(section, lines=untold))
    if counts := "\n".join(_counts(recalled)):
        yield NotePart(text=counts)
    for ref in recalled.shared_relevant:
        yield NotePart(text=_reference(ref), memory_ids=(ref.id,))


def _part(*sections: _Section) -> NotePart:
    lines = [line for section in sections for line in section.lines]
    return NotePart(
        text="\n".join(filter(None, (section.text for section in sections))),
        keys=tuple(line.key for line in lines),
        memory_ids=tuple(line.memory.id for line in lines),
    )


def _sections(recalled: Recalled, timezone: str, now: float) -> tuple[_Section, _Section, _Section]:
    """The standing facts, the index, and what is relevant to the message."""
    zone = ZoneInfo(timezone)

    def day(moment: float) -> date:
        return datetime.fromtimestamp(moment, zone).date()

    def line(memory: MemoryView, whole: bool, age: str = "") -> _Line:
        said = f"{_SOURCES[memory.source]} {day(memory.updated_at):%a %Y-%m-%d}{age}"
        text = memory.text if whole else _name(memory)
        return _Line(memory, f"- [{memory.id}, {said}] {' '.join(text.split())}", whole)

    def aged(memory: MemoryView) -> _Line:
        days = (day(now) - day(memory.updated_at)).days
        age = {0: "today", 1: "yesterday"}.get(days, f"{days} days ago")
        return line(memory, _is_given_whole(memory), f", {age}")

    budget = recalled.budget
    standing = _fitted(
        "What you remember about this person. Words like 'tomorrow' count from an entry's date:",
        (line(m, True) for m in recalled.entries if _is_given_whole(m)),
        budget * _STANDING,
    )
    given = {one.memory.id for one in standing.lines}
    index = _fitted(
        "More memories, which memory_read opens (memory_search finds older ones):",
        (line(m, False) for m in recalled.entries if m.id not in given),
        budget * _INDEX,
    )
    relevant = _fitted(
        "Memories that may bear on this message:",
        (aged(m) for m in recalled.relevant if m.id not in given),
        budget * _RELEVANT - len(_counts_and_references(recalled)) - 1,
    )
    return standing, index, relevant


def _is_given_whole(memory: MemoryView) -> bool:
    return not memory.document or memory.retrieval == "always"


def _name(memory: MemoryView) -> str:
    return f"Document: {memory.title}" if memory.document else memory.title


def _counts(recalled: Recalled) -> Iterable[str]:
    """Only how much there is, since housemates' words would taint the conversation."""
    if recalled.waiting:
        yield f"Requests waiting for this person's yes or no: {recalled.waiting}."
    if recalled.list_items:
        yield f"Items on the household's lists (list_read): {recalled.list_items}."
    if recalled.shared:
        yield f"Memories that housemates share (memory_search): {recalled.shared}."


def _reference(ref: SharedRef) -> str:
    return f"- [{ref.id}] shared by {ref.shared_by}, may bear on this message"


def _counts_and_references(recalled: Recalled) -> str:
    return "\n".join((*_counts(recalled), *map(_reference, recalled.shared_relevant)))


def _fitted(heading: str, lines: Iterable[_Line], room: float) -> _Section:
    chosen, room = [], room - len(heading) - 1
    for line in lines:
        if len(line.text) + 1 <= room:
            chosen.append(line)
            room -= len(line.text) + 1
    return _Section(heading, tuple(chosen))
