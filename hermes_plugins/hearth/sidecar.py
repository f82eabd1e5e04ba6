"""The plugin's MCP client. Anything but a well-formed, prompt answer is `Unavailable`.

It speaks the revision of MCP that has no handshake and no session: each request says for itself
who asks, and in which version. So a restart of the sidecar loses nothing."""

import asyncio
import itertools
import json
from typing import Any

from .http_client import Poster
from .wire import MCP_VERSION, VERSION, contacts, memory
from .wire.agents import OFFER_SKILL
from .wire.base import Declined, Reply, Request, Tool
from .wire.export import EXPORT_RECORDS
from .wire.i18n import catalogue
from .wire.languages import SOURCE_LANGUAGE
from .wire.ledger import LAST_RUN

DEADLINE_SECONDS = 2.0
MAX_BULK_SECONDS = 30.0

# No verdicts: work on all of a person's memories, or on a file, which only they wait for.
_BULK = (memory.SEARCH_MEMORY, memory.IMPORT_MEMORY, OFFER_SKILL, LAST_RUN)
_BULK_CONTACTS = (contacts.IMPORT_CONTACTS, contacts.FIND_CONTACTS)
_EXPORTS = (memory.EXPORT_MEMORY, EXPORT_RECORDS)

_META = {
    "io.modelcontextprotocol/protocolVersion": MCP_VERSION,
    "io.modelcontextprotocol/clientInfo": {"name": "hearth-plugin", "version": VERSION},
    "io.modelcontextprotocol/clientCapabilities": {},
}


class Unavailable(Exception):
    pass


class Sidecar:
    def __init__(self, url: str, token: str) -> None:
        headers = {
            "Authorization": f"Bearer {token}",
            "Accept": "application/json, text/event-stream",
            "Content-Type": "application/json",
            "MCP-Protocol-Version": MCP_VERSION,
            "Mcp-Method": "tools/call",
        }
        self._ids = itertools.count(1)
        self._poster = Poster(url, headers)

    def call(
        self, tool: Tool[Request, Reply], request: Request, seconds: float | None = None
    ) -> Reply:
        if seconds is None:
            is_bulk = tool in (*_BULK, *_BULK_CONTACTS, *_EXPORTS)
            seconds = MAX_BULK_SECONDS if is_bulk else DEADLINE_SECONDS
        try:
            return self._exchange(tool, request, seconds)
        except Declined:
            raise
        except Exception as error:
            raise Unavailable(f"{tool.name}: {type(error).__name__}") from error

    async def acall(self, tool: Tool[Request, Reply], request: Request) -> Reply:
        return await asyncio.to_thread(self.call, tool, request)

    def _exchange(self, tool: Tool[Request, Reply], request: Request, seconds: float) -> Reply:
        params = {"name": tool.name, "arguments": request.model_dump(mode="json"), "_meta": _META}
        message = {
            "jsonrpc": "2.0",
            "id": next(self._ids),
            "method": "tools/call",
            "params": params,
        }
        body = json.dumps(message, ensure_ascii=False, allow_nan=False).encode()
        answer = json.loads(self._poster.post(body, seconds, {"Mcp-Name": tool.name}))
        if answer["id"] != message["id"]:
            raise ValueError("the answer to another request")
        result: dict[str, Any] = answer["result"]
        content = result["structuredContent"]
        if not result.get("isError"):
            return tool.reply.model_validate(content)
        if content["declined"] not in catalogue(SOURCE_LANGUAGE):
            raise ValueError("declined for a reason that this plugin does not know")
        declined = Declined(content["declined"], **content["params"])
        declined.is_recorded = content.get("recorded", False)
        raise declined
