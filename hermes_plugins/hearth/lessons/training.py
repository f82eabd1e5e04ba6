"""The questions of a training, what they cost, and which lessons may stand."""

import json
import re
from collections.abc import Iterable
from typing import Any

from ..agents.context import lessons_text
from ..gate.addresses import emails_in
from ..gate.outside import as_data
from ..identity.model_question import Question, Report, listed_in
from ..identity.run import Run
from ..memory.language import mentions
from ..wire import lessons as wire
from ..wire.ledger import Tokens
from .examples import size

_DISTIL = f"""\
Below are tasks with model answers. Work out what would let you answer other tasks of this kind \
the same way: method, form, tone and length. Reply with JSON alone: a list of at most \
{wire.MAX_LESSONS} lessons, each one instruction of under {wire.MAX_LESSON_CHARACTERS} characters, \
in this person's language. A lesson is general. It repeats no single answer, says nothing about \
this person or anyone else, and holds no name, address, link or long number."""
_TRY = "Answer this task. You have no tools. Reply with the answer alone."
_LINK_OR_LONG_NUMBER = re.compile(r"://|\bwww\.|\d(?:[ -]?\d){6,}", re.IGNORECASE)
_BYTES_A_TOKEN = 3
_TOKENS_AROUND_A_QUESTION = 800  # Hermes's instructions, Hearth's, and the lessons
_TOKENS_AN_ANSWER = 500
_MAX_ANSWER_CHARACTERS = 2000


def estimate(training: wire.Training) -> Tokens:
    sent = sum(map(size, training.studied)) + 2 * sum(map(size, training.trials))
    return Tokens(
        input=sent // _BYTES_A_TOKEN + training.calls * _TOKENS_AROUND_A_QUESTION,
        output=training.calls * _TOKENS_AN_ANSWER,
    )


def question(run: Run) -> Question:
    run_id, name = run.snapshot.run_id, run.snapshot.person.name
    material = run.sidecar.call(wire.TRAINING_MATERIAL, run.ref)

    def read(answer: str) -> Report:
        if material.training.lessons:
            step = wire.SubmitStep(run_id=run_id, answer=answer[:_MAX_ANSWER_CHARACTERS])
        else:
            step = wire.SubmitStep(run_id=run_id, lessons=sound(listed_in(answer), name))
        return wire.SUBMIT_STEP, step

    return Question(next_text(material), read)


def next_text(material: wire.Material) -> str:
    """A trial's two questions differ in the new lessons alone, and neither shows its answer."""
    training = material.training
    if not training.lessons:
        studied = json.dumps([one.model_dump() for one in training.studied], ensure_ascii=False)
        return f"{_DISTIL}\n{as_data('attachment', studied)}"
    trial, is_taught = divmod(len(training.answers), 2)
    lessons = lessons_text((*material.known, *training.lessons * is_taught))
    return "\n\n".join(filter(None, (material.persona, lessons, _TRY, training.trials[trial].task)))


def sound(proposed: Iterable[Any], person_name: str) -> tuple[str, ...]:
    """Without any that is too long, names the person, or holds an address, link or long number."""
    lines = (" ".join(one.split()) for one in proposed if isinstance(one, str))
    kept = (
        line
        for line in lines
        if 0 < len(line) <= wire.MAX_LESSON_CHARACTERS
        and not (emails_in(line) or _LINK_OR_LONG_NUMBER.search(line))
        and not mentions(line, person_name)
    )
    return tuple(dict.fromkeys(kept))[: wire.MAX_LESSONS]
