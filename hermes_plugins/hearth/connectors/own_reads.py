"""Reads that Hearth's own code makes for a run. The gate judges them as it would the model's."""

from typing import Any

from ..gate import rules
from ..gate.situation import Situation
from ..identity.run import Ruling, Run


def may_read(run: Run, tool: str, values: dict[str, Any]) -> bool:
    """Whether the gate allows this call without a card. The decision is recorded either way."""

    def judge(situation: Situation) -> Ruling:
        verdict = rules.decide(tool, values, situation)
        return Ruling("allow" if verdict.action == "allow" else "refuse", verdict.rule)

    return run.rule_on(tool, judge)[0].action == "allow"
