"""Each turn's note: written once, after its message, and repeated there in every later request.

To tell the model something about one turn, append to `run.notes` before its first model call. To
tell it something once in a conversation, add a `NotePart` with a key to `_offered`."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import accumulate

from ..agents import context as agent_context
from ..approvals import outcomes
from ..hermes import telegram
from ..identity.run import Run
from ..memory import context
from ..people import context as people_context
from ..projects import context as project_context
from ..wire.base import digest
from ..wire.notes import INSTRUCTIONS, NotePart, OutsideSpan
from ..wire.runs import RESULT_LIMIT
from . import passed_on

TAG = "hearth_note"
MAX_RESULT_CHARACTERS = 2 * RESULT_LIMIT + 10_000  # in one request, with the words around them


@dataclass(frozen=True)
class Notes:
    standing: str  # for the instructions
    after_messages: list[str]  # for each user message; empty where it has no note
    wakes: dict[str, str]
    outside: list[tuple[OutsideSpan, ...]]  # for each user message


def for_request(run: Run, messages: Sequence[str], now: float) -> Notes:
    """The notes for these user messages. This turn's is written if the request lacks it."""
    # A place depends on every earlier message, so a note is never put on a mere look-alike.
    _, *places = accumulate(messages, lambda place, text: digest(place + text.strip()), initial="")
    wanted = {INSTRUCTIONS, *places}
    parts = [part for part in run.note_parts if part.place in wanted]
    if places and run.noted_at not in places:
        run.noted_at = places[-1]
        earlier = [part for part in parts if part.place != run.noted_at]  # a message sent again
        parts = _with_new_note(earlier, run, messages[-1], now)
    run.note_parts = tuple(parts)
    return _rendered(parts, places)


def _offered(run: Run, message: str, now: float, told: Set[str]) -> Iterator[NotePart]:
    """Everything that this turn could tell."""
    timezone = run.snapshot.person.timezone
    local = run.snapshot.person.local(now)
    yield NotePart(text=f"Now: {local:%A %Y-%m-%d %H:%M} ({timezone}).")
    yield from context.turn_parts(run.memories, timezone, now, told)
    yield from people_context.note_parts(run.housemates, timezone)
    yield from project_context.note_parts(project_context.of(run), told)
    yield from agent_context.skill_parts(run)
    yield from (NotePart(text=text) for text in run.notes)
    yield from outcomes.note_parts(run.outcomes, message)
    # Only Telegram tells a person's own caption from the file or the forward that it came with.
    is_told_apart = run.snapshot.room.platform == telegram.PLATFORM
    if is_told_apart and (spans := passed_on.spans_in(message.strip(), run.reading)):
        yield NotePart(text="", outside=spans)


def _with_new_note(parts: list[NotePart], run: Run, message: str, now: float) -> list[NotePart]:
    if all(part.place != INSTRUCTIONS for part in parts):
        standing = context.standing_part(run.memories, run.snapshot.person.timezone, now)
        parts = [*parts, standing.model_copy(update={"place": INSTRUCTIONS})]
    told = {key for part in parts for key in part.keys}
    offered = list(_offered(run, message, now, told))
    current = {key for part in offered for key in part.keys}
    kept = [part for part in parts if not part.revocable or current.issuperset(part.keys)]
    new = (part for part in offered if not (part.keys and told.issuperset(part.keys)))
    return kept + [part.model_copy(update={"place": run.noted_at}) for part in new]


def _rendered(parts: Sequence[NotePart], places: Sequence[str]) -> Notes:
    texts: dict[str, list[str]] = {}
    wakes, room = {}, MAX_RESULT_CHARACTERS
    for part in reversed(parts):
        room -= len(part.text) if part.brief else 0
        text = part.brief if part.brief and room < 0 else part.text
        if part.wake_id:
            wakes[part.wake_id] = text
        elif text:
            texts.setdefault(part.place, []).insert(0, text)
    notes = ("\n".join(texts.get(place, ())) for place in places)
    outside = {part.place: part.outside for part in parts if part.outside}
    return Notes(
        standing="".join(texts.get(INSTRUCTIONS, ())),
        after_messages=[note and f"<{TAG}>\n{note}\n</{TAG}>" for note in notes],
        wakes=wakes,
        outside=[outside.get(place, ()) for place in places],
    )
