"""The tools that only a check has, and the step that follows its evaluation."""

import json
import time
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from typing import Any

from pydantic import Field

from ..gate.outside import words
from ..gate.replies import safe_literal, safe_reply
from ..gate.situation import Situation
from ..identity.own_tools import OwnTool, ToolArguments
from ..identity.run import Run
from ..identity.turns import message_digest
from ..memory.language import is_sensitive
from ..wire import checks as wire
from ..wire.agents import PERSONA_LIMIT
from ..wire.display import tool_title
from ..wire.i18n import one_line
from ..wire.memory import CONTENT_LIMIT, title_from
from . import autonomy, evaluation, findings

UserTexts = Callable[[str], list[str]]  # of a session

_MAX_FINDINGS = 5
_MAX_PROBLEMS = 3
_MAX_MEMORIES = 3
_TEXT_LENGTH = 300
_LINK_LENGTH = 2000
_REREAD_LENGTH = 12_000


class _Memory(ToolArguments):
    content: str = Field(min_length=1, max_length=CONTENT_LIMIT)
    quote: str = Field(description="Their own words that say so")


class _Report(ToolArguments):
    findings: list[wire.Finding] = Field(default=[])
    problems: list[wire.Problem] = Field(default=[])
    unread_sources: list[str] = Field(default=[])
    memories: list[_Memory] = Field(default=[])
    persona: str = Field(default="", max_length=PERSONA_LIMIT, description="Your whole new persona")


class _Nothing(ToolArguments):
    pass


def check_tools(user_texts: UserTexts) -> tuple[OwnTool[Any], ...]:
    def reread(run: Run, _given: _Nothing) -> dict[str, Any]:
        allowed = run.sidecar.call(wire.CHECK_SESSIONS, run.ref)
        run.reread = typed_in(allowed, run, user_texts)
        return {"their_messages": run.reread}

    return (
        OwnTool(wire.REPORT_TOOL, "Report this check. Call it once, last.", _Report, _report),
        OwnTool(wire.REREAD_TOOL, "Read what they typed in the last week.", _Nothing, reread),
    )


def apply_policy(run: Run) -> None:
    """Apply the autonomy policy to the answer of an evaluation."""
    circumstances = run.sidecar.call(wire.CIRCUMSTANCES, run.ref)
    scores = evaluation.read(run.answer or "", circumstances.problems)
    choices = tuple(autonomy.decide(circumstances, scores, time.time()))
    run.sidecar.call(
        wire.DECIDE_CHECK, wire.DecideCheck(run_id=run.snapshot.run_id, choices=choices)
    )


def _report(run: Run, given: _Report) -> dict[str, Any]:
    situation, run_id = run.situation(), run.snapshot.run_id
    history = run.sidecar.call(wire.CHECK_HISTORY, run.ref)
    trimmed = partial(_trimmed, situation)
    new, evidence, problems = [], [], list[wire.Problem]()
    for finding in map(trimmed, given.findings[:_MAX_FINDINGS]):
        flaw = findings.flaw_of_finding(finding, history, situation)
        evidence += [finding] * (flaw in findings.COUNTS_AS_EVIDENCE)
        if not flaw:
            new.append(finding)
            seen = wire.Seen(topic=finding.topic, quote=finding.quote)
            history = history.model_copy(update={"seen": (*history.seen, seen)})
    for problem in map(trimmed, given.problems[:_MAX_PROBLEMS]):
        if not findings.flaw_of_problem(problem, evidence, problems, history, situation):
            topics = tuple(finding.topic for finding in findings.cited(problem, evidence))
            problems.append(problem.model_copy(update={"evidence": topics}))
    title = partial(tool_title, language=run.snapshot.person.language)
    unread = [*map(title, findings.failed_tools(situation))] or given.unread_sources
    said = " ".join(words(" ".join(run.reread)))
    memories = [
        one for one in given.memories if words(one.quote) and " ".join(words(one.quote)) in said
    ]
    request = wire.SubmitCheck(
        run_id=run_id,
        checked=wire.Checked(
            findings=tuple(new),
            problems=tuple(problems),
            unread_sources=tuple(
                one_line(safe_reply(name, situation)) for name in unread[:_MAX_FINDINGS]
            ),
            evaluation=evaluation.instruction(problems, evidence) if problems else "",
        ),
        memories=tuple(
            wire.MemoryProposal(
                title=title_from(one.content),
                content=one.content,
                sensitive=is_sensitive(one.content),
            )
            for one in memories[:_MAX_MEMORIES]
        ),
        persona=given.persona if run.reread else "",
    )
    if not run.sidecar.call(wire.SUBMIT_CHECK, request).ok:
        return {"error": "This check has been reported already."}
    return {"status": "reported", "new_findings": len(new), "note": "End your turn."}


def _trimmed(situation: Situation, part: Any) -> Any:
    """Each text is one line, cut if too long. A made-up link is broken, or as a source refused."""

    def line(name: str, text: str) -> str:
        if name == "source":
            return one_line(text, _LINK_LENGTH)
        return safe_literal(one_line(text, _TEXT_LENGTH), situation)

    texts = {name: line(name, value) for name, value in part if isinstance(value, str)}
    return part.model_copy(update=texts)


def typed_in(allowed: wire.Sessions, run: Run, user_texts: UserTexts) -> list[str]:
    """Recent messages known to be wholly typed: no forwards, quotes or attachments."""
    situation = run.situation()
    typed = [
        text
        for session_id in allowed.session_ids
        for text in user_texts(session_id)
        if situation.holds(allowed.typed_messages, message_digest(text))
    ]
    sizes = accumulate(len(json.dumps(text, ensure_ascii=False)) + 2 for text in reversed(typed))
    return typed[len(typed) - sum(size <= _REREAD_LENGTH for size in sizes) :]
