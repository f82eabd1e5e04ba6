"""What the model is told about the calls that it asked for. None of it touches Hermes's disk."""

from collections.abc import Iterator, Sequence

from ..gate.outside import as_data
from ..identity.typed import WAKE
from ..wire.calls import State
from ..wire.notes import NotePart
from ..wire.runs import RESULT_LIMIT, Outcome

_MEANING: dict[State, str] = {
    "PENDING": "is still waiting for approval. Until you hear otherwise, call card_withdraw if "
    "they correct or drop it",
    "EXECUTING": "was approved and is running",
    "SUCCEEDED": "was approved and has run; do not repeat it. The person has a receipt, so answer "
    "exactly NO_REPLY unless they need its result or work is left",
    "FAILED": "was approved but did not work; the person knows. Say what else they can try",
    "UNKNOWN": "was approved, but its outcome was lost; do not try it again unless asked",
    "REJECTED": "was rejected; do not ask again unless the person does",
    "WITHDRAWN": "was withdrawn, as the person corrected or dropped it, and will not run. A "
    "correction needs a new call, unless you have made that already",
    "EXPIRED": "expired unanswered and did not run",
}


def described(outcomes: Sequence[Outcome]) -> dict[str, str]:
    """A text for each outcome. Results are given whole, newest first, while they fit."""
    texts, room = {}, 2 * RESULT_LIMIT
    for outcome in reversed(outcomes):
        text = f"Hearth: request {outcome.id} ({outcome.tool}) {_MEANING[outcome.state]}."
        if outcome.agent:
            ending = "has answered" if outcome.state == "SUCCEEDED" else "could not finish its task"
            text = f"Hearth: the agent {outcome.agent} {ending}."
        if outcome.report:
            text = (
                "Hearth: a scheduled task or check has sent them a message. They may refer to it."
            )
        text = outcome.note or text
        if 0 < len(outcome.result) <= room:
            room -= len(outcome.result)
            text += f" Its result:\n{as_data(f'tool:{outcome.tool}', outcome.result)}"
        texts[outcome.id] = text
    return texts


def note_parts(outcomes: Sequence[Outcome], message: str) -> Iterator[NotePart]:
    texts, unwoken = described(outcomes), without_a_wake(outcomes, [message])
    briefs = described([outcome.model_copy(update={"result": ""}) for outcome in outcomes])
    for outcome in outcomes:
        yield NotePart(
            text=texts[outcome.id],
            keys=(f"outcome:{outcome.id}:{outcome.state}",),
            brief=briefs[outcome.id] if outcome.result else "",
            wake_id="" if outcome.id in unwoken else outcome.id,
        )


def expand_wakes(text: str, texts: dict[str, str]) -> str:
    """Put each outcome where its wake stands, so that later turns see it in the same place."""
    return WAKE.sub(lambda wake: texts.get(wake[1], "Hearth: an earlier request has ended."), text)


def without_a_wake(outcomes: Sequence[Outcome], user_texts: Sequence[str]) -> list[str]:
    """Ids of those that no wake carries: rejections, and results whose wake was dropped."""
    woken = {found for text in user_texts for found in WAKE.findall(text)}
    return [outcome.id for outcome in outcomes if outcome.id not in woken]
