"""`chat_search`: what was said in one's own earlier conversations.

The sidecar chooses the conversations from the run, so no argument can name another's."""

import json
from collections.abc import Callable
from typing import Any

from pydantic import Field

from ..gate.outside import as_data
from ..hermes.transcripts import Exchange
from ..identity.own_tools import OwnTool, ToolArguments
from ..identity.run import Run
from ..identity.turns import message_digest
from ..identity.typed import without_markers
from ..wire import chat_search as wire
from .chat_ranking import best_first, excerpt

MAX_RESULTS = 5
MAX_SEARCHES_IN_A_TURN = 5
MAX_SEARCHED_CHARACTERS = 2_000_000  # the newest


class _Search(ToolArguments):
    query: str = Field(min_length=1, max_length=200, description="A few words that were used")


def chat_search_tool(exchanges_in: Callable[[str], list[Exchange]]) -> OwnTool[Any]:
    def search(run: Run, given: _Search) -> dict[str, Any] | str:
        if run.use("chat_search") > MAX_SEARCHES_IN_A_TURN:
            return {"error": f"At most {MAX_SEARCHES_IN_A_TURN} searches in one turn."}
        earlier = run.sidecar.call(wire.LIST_CHATS, run.ref)
        kept: list[tuple[wire.EarlierChat, Exchange]] = []
        room, cut = MAX_SEARCHED_CHARACTERS, earlier.more
        for chat in earlier.chats:
            if room < 0:
                cut = True
                break
            exchanges = exchanges_in(chat.session_id)
            kept += [(chat, one) for one in reversed(exchanges)]
            room -= sum(len(one.said) + len(one.answer) for one in exchanges)
        texts = [f"{without_markers(one.said)}\n{one.answer}" for _, one in kept]
        found = [kept[position] for position in best_first(given.query, texts)[:MAX_RESULTS]]
        if found:
            return _quoted(run, given.query, found)
        scope = "Only the newer ones were searched." if cut else "Old ones are deleted in time."
        return {"found": [], "note": f"No earlier conversation has these words. {scope}"}

    return OwnTool("chat_search", "Search their earlier conversations with you.", _Search, search)


def _quoted(run: Run, query: str, found: list[tuple[wire.EarlierChat, Exchange]]) -> str:
    messages = tuple(
        wire.FoundMessage(session_id=chat.session_id, message_digest=message_digest(one.said))
        for chat, one in found
    )
    request = wire.QuoteChats(run_id=run.snapshot.run_id, messages=messages)
    origins = run.sidecar.call(wire.QUOTE_CHATS, request).origins
    lines = []
    for (chat, one), origin in zip(found, origins, strict=True):
        shown = {
            "date": f"{run.snapshot.person.local(one.at or chat.began_at):%a %Y-%m-%d}",
            "they_said": excerpt(query, without_markers(one.said)),
            "you_said": excerpt(query, one.answer),
        }
        line = json.dumps(shown, ensure_ascii=False)
        lines.append(as_data(origin, line) if origin else line)
    return "\n".join(lines)
