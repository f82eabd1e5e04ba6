"""Connector calls that Hearth's own code makes for a run. The gate judges them as the model's."""

import json
from dataclasses import replace
from typing import Any

from ..connectors.calls import ask_sidecar
from ..connectors.own_reads import may_read
from ..enforce.stored_calls import stored_call
from ..gate import rules
from ..gate.attempt import Attempt
from ..gate.connections import as_previewed
from ..identity.run import Ruling, Run
from ..wire.calls import Call
from ..wire.connectors import PREVIEW_CONNECTOR, READ_CONNECTOR
from ..wire.watches import DATE_REASON


def read(run: Run, tool: str, values: dict[str, Any]) -> dict[str, Any] | None:
    """A read's answer, which must not reach the model. None if it was refused or failed."""
    if not may_read(run, tool, values):
        return None
    result = ask_sidecar(run, READ_CONNECTOR, tool, values)
    try:
        answer = json.loads(result.text)
    except ValueError:
        return None
    return answer if result.state == "SUCCEEDED" and isinstance(answer, dict) else None


def offer(run: Run, tool: str, values: dict[str, Any]) -> Call | None:
    """A write for a card, whatever was granted. None if the person could not make it either."""
    writable = run.snapshot.model_copy(update={"read_only": False})
    situation = replace(run.situation(), snapshot=writable)
    if rules.decide(tool, values, situation).action == "refuse":
        return None
    run.rule_on(tool, lambda _: Ruling("allow", "6.preview"))
    if (preview := ask_sidecar(run, PREVIEW_CONNECTOR, tool, values).preview) is None:
        return None
    attempt = Attempt.of(tool, values, as_previewed(situation, tool, preview))
    reason = f"{DATE_REASON}_shared" if attempt.traits.shared else DATE_REASON
    return stored_call(attempt, rules.Verdict("ask", f"10.{reason}"), preview)
