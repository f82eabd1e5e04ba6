"""The plugin's MCP client. Anything but a well-formed, prompt answer is `Unavailable`."""

import asyncio
import json
from typing import Any

from .posting import Poster
from .wire import MCP_VERSION
from .wire.base import Declined, Reply, Request, Tool
from .wire.words import catalogue

DEADLINE_SECONDS = 2.0


class Unavailable(Exception):
    pass


class Sidecar:
    def __init__(self, url: str, token: str) -> None:
        headers = {
            "Authorization": f"Bearer {token}",
            "Accept": "application/json, text/event-stream",
            "Content-Type": "application/json",
            "MCP-Protocol-Version": MCP_VERSION,
        }
        self._poster = Poster(url, headers)

    def call(
        self, tool: Tool[Request, Reply], request: Request, seconds: float = DEADLINE_SECONDS
    ) -> Reply:
        try:
            return self._exchange(tool, request, seconds)
        except Declined:
            raise
        except Exception as error:
            raise Unavailable(f"{tool.name}: {type(error).__name__}") from error

    async def acall(self, tool: Tool[Request, Reply], request: Request) -> Reply:
        return await asyncio.to_thread(self.call, tool, request)

    def _exchange(self, tool: Tool[Request, Reply], request: Request, seconds: float) -> Reply:
        params = {"name": tool.name, "arguments": request.model_dump(mode="json")}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        body = json.dumps(message, ensure_ascii=False, allow_nan=False).encode()
        result: dict[str, Any] = json.loads(self._poster.post(body, seconds))["result"]
        content = result["structuredContent"]
        if not result.get("isError"):
            return tool.reply.model_validate(content)
        if content["declined"] not in catalogue("en"):
            raise ValueError("declined for a reason that this plugin does not know")
        raise Declined(content["declined"], **content["params"])
