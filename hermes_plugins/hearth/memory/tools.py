"""The model's memory tools. The owner comes from the run, never from an argument.

None of them accepts, shares, switches or forgets anything."""

import base64
import json
from pathlib import Path
from typing import Any

from pydantic import Field

from ..gate.outside import as_data
from ..hermes.files import DOCUMENT_PREFIX
from ..identity.own_tools import OwnTool, ToolArguments, with_receipt
from ..identity.run import Run
from ..wire import memory as wire
from ..wire.base import Declined
from .guard import Statement, judge
from .list_tools import TOOLS as LIST_TOOLS

_WRITES_IN_A_TURN = 5
_NOT_THEIRS = (
    "Not changed: only the housemate who shared this can change it. Say whose it is, and offer to "
    "send them the change as a message."
)
_TOLD = {
    "proposed": "Not saved yet. The person gets a card and decides; no tool can accept it. "
    "Do not repeat what the card says.",
    "known": "Already remembered.",
    "rejected_before": "Not saved: the person rejected this before.",
}


class _Remember(ToolArguments):
    title: str = Field(min_length=1, max_length=wire.TITLE_LIMIT)
    content: str = Field(min_length=1, max_length=wire.DOCUMENT_LIMIT)
    memory_id: str = Field(default="", description="Memory that this corrects")
    collection: str = Field(default="", json_schema_extra={"enum": [*wire.COLLECTIONS]})
    document: bool = Field(default=False, description="A longer note, named by its title")
    sensitive: bool = False


class _Search(ToolArguments):
    query: str = Field(min_length=1, max_length=200)
    limit: int = Field(default=10, ge=1, le=50)


class _Read(ToolArguments):
    id: str


class _Import(ToolArguments):
    file: str = Field(description="The attachment's path")


def _remember(run: Run, given: _Remember) -> dict[str, Any] | str:
    if run.use("memory_remember") > _WRITES_IN_A_TURN:
        return {"error": f"At most {_WRITES_IN_A_TURN} memories in one turn."}
    old = None
    if given.memory_id:
        ref = wire.MemoryRef(**run.asker, id=given.memory_id)
        old = run.sidecar.call(wire.READ_MEMORY, ref)
        if old.shared_by:
            return f"{_NOT_THEIRS}\n{_housemates({'shared_by': old.shared_by})}"
    document = given.document or len(given.content) > wire.CONTENT_LIMIT
    statement = Statement(given.title, given.content, given.sensitive, document, old)
    outside = run.outside if run.snapshot.mark else None
    verdict = judge(statement, run.reading.typed, run.snapshot.person.name, outside)
    statement = verdict.statement
    request = wire.Remember(
        **run.asker,
        title=statement.title,
        content=statement.content,
        memory_id=given.memory_id,
        revision=old.revision if old else 0,
        collection=given.collection,
        document=document,
        sensitive=statement.sensitive,
        propose_because=verdict.propose_because,
        origin=run.latest_origin,
    )
    stored = run.sidecar.call(wire.REMEMBER, request)
    result = {"status": stored.result, "id": stored.id}
    if stored.result == "saved":
        result |= {"in_their_own_words": statement.content} if verdict.verbatim else {}
        return with_receipt(run, result, statement.title, statement.content, in_room=True)
    return result | {"note": _TOLD[stored.result]}


def _search(run: Run, given: _Search) -> dict[str, Any]:
    request = wire.SearchMemory(**run.asker, query=given.query, limit=given.limit)
    found = run.sidecar.call(wire.SEARCH_MEMORY, request)
    own = [{"id": m.id, "title": m.title, "date": _date(run, m)} for m in found.entries]
    return {"memories": own + [ref.model_dump() for ref in found.shared]}


def _read(run: Run, given: _Read) -> dict[str, Any] | str:
    memory = run.sidecar.call(wire.READ_MEMORY, wire.MemoryRef(**run.asker, id=given.id))
    shown = memory.model_dump(include={"id", "title", "content"}) | {"date": _date(run, memory)}
    return _housemates(shown | {"shared_by": memory.shared_by}) if memory.shared_by else shown


def _import(run: Run, given: _Import) -> dict[str, Any]:
    if not run.situation().is_own_file(given.file):
        return {"error": "That is not the path of a file that they sent in this conversation."}
    if run.use("memory_import") > _WRITES_IN_A_TURN:
        return {"error": f"At most {_WRITES_IN_A_TURN} files in one turn."}
    path = Path(given.file)
    try:
        with path.open("rb") as file:
            data = file.read(wire.IMPORT_BYTES + 1)
    except OSError:
        raise Declined("chat.not_found") from None
    if len(data) > wire.IMPORT_BYTES:
        raise Declined("memory.too_large")
    name, encoded = DOCUMENT_PREFIX.sub("", path.name), base64.b64encode(data).decode()
    request = wire.ImportFile(**run.asker, name=name, base64=encoded)
    if run.sidecar.call(wire.IMPORT_MEMORY, request).ok:
        return {"status": "proposed", "note": _TOLD["proposed"]}
    return {"status": "known", "note": "The file holds nothing that is not remembered already."}


def _housemates(result: dict[str, Any]) -> str:
    return as_data(wire.HOUSEMATE, json.dumps(result, ensure_ascii=False))


def _date(run: Run, memory: wire.MemoryView) -> str:
    return f"{run.snapshot.person.local(memory.updated_at):%Y-%m-%d}"


TOOLS: tuple[OwnTool[Any], ...] = (
    OwnTool(
        "memory_remember",
        "Remember one lasting fact that they told you. Keep their language, words and word order; "
        "otherwise their own sentence is saved word for word.",
        _Remember,
        _remember,
    ),
    OwnTool("memory_search", "Search this person's and shared memories.", _Search, _search),
    OwnTool("memory_read", "Read one memory by id.", _Read, _read),
    OwnTool("memory_import", "Offer an attached file of notes as memories.", _Import, _import),
    *LIST_TOOLS,
)
