"""Every tool call: ask the gate, record the verdict, and only then let anything run."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

from pydantic import ValidationError

from ..approvals.corrections import withdraw_corrected
from ..approvals.runner import Runner
from ..connectors import calls as connector_calls
from ..files.opening import with_page
from ..gate import asks, results, rules
from ..gate.arguments import Arguments
from ..gate.attempt import Attempt
from ..gate.connections import as_previewed, on_an_account
from ..gate.explain import REASONS
from ..gate.outside import as_data
from ..gate.replies import safe_arguments, safe_literal
from ..gate.situation import Situation
from ..hermes import tools
from ..identity.own_tools import OwnTool
from ..identity.run import Ruling, Run
from ..identity.turns import Turns
from ..sidecar import Unavailable
from ..spaces.asking import NotDone
from ..spaces.file_staging import with_files
from ..wire.base import Declined
from ..wire.connectors import PREVIEW_CONNECTOR, READ_CONNECTOR, Preview
from ..wire.i18n import say
from ..wire.languages import SOURCE_LANGUAGE
from ..wire.memory import HOUSEMATE
from ..wire.runs import NOTE_SEARCH, Recorded, Searched
from . import advice
from .steps import step_words
from .stored_calls import stored_call

_LOST_OUTCOME = json.dumps({"error": "The outcome was lost: it may have happened. Do not retry."})
# In a parallel batch Hermes calls the middleware again from inside `next_call`.
_already_allowed: ContextVar[tuple[str, str, dict[str, Any]] | None] = ContextVar(
    "hearth_already_allowed", default=None
)


def refusal(rule: str, reason: str = "", then: str = "") -> str:
    told = {"error": reason or REASONS[rule], "next": then or advice.after_rule(rule)}
    return json.dumps({"hearth": "refused", "rule": rule} | told)


class ToolGuard:
    def __init__(
        self,
        turns: Turns,
        runner: Runner,
        own_tools: Sequence[OwnTool[Any]],
        show_progress: Callable[[Run], None],
    ) -> None:
        self._show_progress = show_progress
        self._turns = turns
        self._runner = runner
        self._own_tools = {tool.name: tool for tool in own_tools}

    def around_call(
        self, tool: str, values: dict[str, Any], next_call: Callable[..., Any], turn_id: str
    ) -> Any:
        if _already_allowed.get() == (turn_id, tool, values):
            return next_call(values)
        run = self._turns.running(turn_id)
        if run is None:
            return refusal("1.unknown_speaker")
        try:
            if own := self._own_tools.get(tool):
                values = own.normalized(values)
            with (
                with_page(run, tool, tools.coerced(tool, values)) as drawn,
                with_files(run, tool, drawn) as values,
            ):
                return self._gated(run, tool, values, next_call, turn_id)
        except NotDone as problem:
            _record_refusal(run, tool, "8.not_done")
            return results.for_model(tool, json.dumps({"error": str(problem)}), "", ())
        except Declined as declined:
            if not declined.is_recorded:
                _record_refusal(run, tool, f"8.{declined.message}")
            return _declined(declined)
        except Unavailable:
            return refusal("1.unavailable")

    def _gated(
        self, run: Run, tool: str, values: dict[str, Any], next_call: Callable[..., Any], turn: str
    ) -> Any:
        run.allowance.tool_calls += 1
        values = safe_arguments(tool, values, run.situation())
        declared, preview = run.snapshot.connector_tools.get(tool), None
        if declared:
            values = on_an_account(declared, values)
            if declared.has_preview and _may_preview(run, tool, values):
                looked = connector_calls.ask_sidecar(run, PREVIEW_CONNECTOR, tool, values)
                if (preview := looked.preview) is None:
                    return as_data(f"tool:{tool}", advice.after_failed_preview(looked.text))
        try:
            ruling, recorded = run.rule_on(tool, lambda now: _judge(tool, values, now, preview))
        except Declined as declined:
            _record_refusal(run, tool, "10.cannot_ask")
            return _declined(declined)
        if ruling.action == "refuse":
            return refusal(ruling.rule)
        self._note_step(run, tool, values)
        if ruling.action == "ask":
            _note_card(run, values)
            return _pending(run, recorded)
        if tool in self._own_tools:
            own_result = self._run_own(self._own_tools[tool], run, values)
            return as_data(ruling.marks, own_result) if ruling.marks else own_result
        if ruling.call:
            finish = self._runner.execute(recorded.approval_id, ruling.call)
            self._runner.report(finish)
            result = _LOST_OUTCOME if finish.state == "UNKNOWN" else finish.result
        elif declared:
            result = connector_calls.ask_sidecar(run, READ_CONNECTOR, tool, values).text
        else:
            entered = _already_allowed.set((turn, tool, values))
            try:
                result = next_call(values)
            finally:
                _already_allowed.reset(entered)
        if tool == "web_search" and (urls := results.search_hits(str(result))):
            run.sidecar.call(NOTE_SEARCH, Searched(run_id=run.snapshot.run_id, urls=urls))
        return results.for_model(tool, result, ruling.marks, self._runner.secrets())

    def _note_step(self, run: Run, tool: str, values: dict[str, Any]) -> None:
        root = run
        while root.parent:
            root = root.parent
        language, room = root.snapshot.person.language, root.snapshot.room
        declared = run.snapshot.connector_tools.get(tool)
        step = step_words(tool, declared, values if room.kind == "direct" else {}, language)
        root.steps.append(safe_literal(step, run.situation()))
        if root.use("(progress)") == 1 and not root.task and room.kind != "event":
            self._show_progress(root)

    @staticmethod
    def _run_own(tool: OwnTool[Any], run: Run, values: dict[str, Any]) -> str:
        try:
            result = tool.run(run, values)
        except ValidationError as error:
            _record_refusal(run, tool.name, "8.invalid")
            problems = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            return json.dumps({"error": "; ".join(problems), "next": advice.AFTER_BAD_ARGUMENTS})
        if isinstance(result, dict) and _is_on_a_card(result):
            _note_card(run, values)
        if isinstance(result, dict) and "error" in result:
            _record_refusal(run, tool.name, "8.refused")
        return result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)


def _is_on_a_card(result: dict[str, Any]) -> bool:
    return result.get("hearth") == "pending" or result.get("status") == "proposed"


def _note_card(run: Run, values: dict[str, Any]) -> None:
    if run.snapshot.room.kind == "direct":  # elsewhere the reply is all that the room sees
        run.shown += [text for _, text in Arguments.of(values).strings]
    with suppress(Unavailable):  # the call is on its card either way
        withdraw_corrected(run)


def _record_refusal(run: Run, tool: str, rule: str) -> None:
    with suppress(Unavailable):  # it is refused either way
        run.rule_on(tool, lambda _: Ruling("refuse", rule))


def _declined(declined: Declined) -> str:
    reason = say(SOURCE_LANGUAGE, declined.message, **declined.params)
    return refusal("declined", reason, advice.after_decline(declined.message))


def _pending(run: Run, recorded: Recorded) -> str:
    """A name taints the conversation, so only those whom a child would not expect are named."""
    pending = {"hearth": "pending", "request": recorded.approval_id}
    if run.snapshot.room.kind == "group":
        pending["next"] = "The card is not shown here. Say in one line that it awaits approval."
    elif recorded.approvers and run.snapshot.room.kind == "direct":
        pending["next"] = "Hearth tells them who was asked, and later the answer. Do not repeat it."
    if recorded.stand_ins:
        named = pending | {"asked": ", ".join(recorded.approvers)}
        run.record_read("(household)", HOUSEMATE)
        return as_data(HOUSEMATE, json.dumps(named, ensure_ascii=False))
    asked = "their guardians" if recorded.approvers else "the person"
    return json.dumps(pending | {"asked": asked})


def _may_preview(run: Run, tool: str, values: dict[str, Any]) -> bool:
    """Whether a preview may run. It reads the account, so it is on the record either way."""
    if rules.decide(tool, values, run.situation()).action == "refuse":
        return False
    run.rule_on(tool, lambda _: Ruling("allow", "6.preview"))
    return True


def _judge(
    tool: str, values: dict[str, Any], situation: Situation, preview: Preview | None
) -> Ruling:
    situation = as_previewed(situation, tool, preview)
    verdict = rules.decide(tool, values, situation)
    if verdict.action == "refuse":
        return Ruling("refuse", verdict.rule)
    attempt = Attempt.of(tool, values, situation)
    stored = verdict.action == "ask" or verdict.rule.startswith("9.")
    call = stored_call(attempt, verdict, preview) if stored else None
    shares = values if attempt.traits.shared else None
    return Ruling(verdict.action, verdict.rule, asks.result_origin(attempt), call, shares)
