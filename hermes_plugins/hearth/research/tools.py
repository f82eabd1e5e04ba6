"""The model's tools for research. The gate marks what `research_read` returns as outside text."""

from typing import Any

from pydantic import Field

from ..gate.addresses import urls_in
from ..identity.own_tools import OwnTool, ToolArguments
from ..identity.run import Run
from ..wire import research as wire

_JOBS_IN_A_TURN = 2


class _Start(ToolArguments):
    question: str = Field(min_length=1, max_length=wire.PROMPT_LIMIT, description="Self-contained")


class _Read(ToolArguments):
    about: str = Field(default="", max_length=200)


def _start(run: Run, given: _Start) -> dict[str, Any]:
    if run.use("research_start") > _JOBS_IN_A_TURN:
        return {"error": f"At most {_JOBS_IN_A_TURN} research jobs in one turn."}
    # Row 5's rule: a link that would take a card here is not opened there either.
    known = tuple(filter(run.situation().was_given, urls_in(given.question)))
    request = wire.Ask(**run.asker, question=given.question, known_urls=known)
    if run.sidecar.call(wire.ASK, request).has_worker:
        return {"status": "queued", "note": "They have a receipt, and will be sent the answer."}
    note = "Research is not running now, so this may wait long. Say so, and help them meanwhile."
    return {"status": "queued", "note": note}


def _read(run: Run, given: _Read) -> dict[str, Any]:
    found = run.sidecar.call(wire.FIND, wire.Find(account=run.account, about=given.about)).jobs
    if not found:
        return {"error": "There is no such research."}
    return found[0].model_dump(include={"status", "question", "answer"})


TOOLS: tuple[OwnTool[Any], ...] = (
    OwnTool("research_start", "Queue long web research, answered later.", _Start, _start),
    OwnTool("research_read", "Read a research answer.", _Read, _read),
)
