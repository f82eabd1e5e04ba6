"""The one tool-less question to a model about a check's problems, and its answer."""

import json
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, TypeAdapter

from ..gate.outside import as_data
from ..identity.model_question import listed_in
from ..wire.checks import Finding, Problem, topic_key

CRITERIA = ("goal_alignment", "urgency", "benefit", "cost", "risk", "evidence_quality")

_INSTRUCTION = f"""\
Judge each problem below for this person. Reply with JSON alone: a list with one object for each \
problem, in their order, whose keys are {", ".join(CRITERIA)}. Each value is \
{{"level": "LOW|MEDIUM|HIGH|UNKNOWN", "confidence": "LOW|MEDIUM|HIGH", \
"evidence": [topics of the findings that show it]}}."""


class Score(BaseModel):
    level: Literal["LOW", "MEDIUM", "HIGH", "UNKNOWN"] = "UNKNOWN"
    confidence: Literal["LOW", "MEDIUM", "HIGH"] = "LOW"
    evidence: list[str] = []


Scores = dict[str, Score]  # by criterion


def instruction(problems: Sequence[Problem], findings: Sequence[Finding]) -> str:
    shown = {
        "problems": [problem.model_dump() for problem in problems],
        "findings": [finding.model_dump() for finding in findings],
    }
    return f"{_INSTRUCTION}\n{as_data('event', json.dumps(shown, ensure_ascii=False))}"


def read(answer: str, problems: Sequence[Problem]) -> list[Scores | None]:
    """Each problem's scores, or None for each if unusable. One citing no finding is UNKNOWN."""
    try:
        listed = listed_in(answer)
        known = [{name: one[name] for name in CRITERIA if name in one} for one in listed]
        given = TypeAdapter(list[Scores]).validate_python(known)
        return [_grounded(*pair) for pair in zip(given, problems, strict=True)]
    except (ValueError, TypeError, RecursionError):
        return [None] * len(problems)


def _grounded(scores: Scores, problem: Problem) -> Scores:
    topics = set(map(topic_key, problem.evidence))

    def checked(score: Score) -> Score:
        cites = score.level != "UNKNOWN" and topics & set(map(topic_key, score.evidence))
        return score if cites else Score()

    return {name: checked(scores.get(name, Score())) for name in CRITERIA}
