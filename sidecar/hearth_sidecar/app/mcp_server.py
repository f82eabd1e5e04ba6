"""The MCP listener: streamable HTTP on loopback, behind a bearer token.

The plugin's token opens the whole wire contract. A person's opens their research queue alone."""

import hmac
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from pydantic import ValidationError
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from hearth.wire import VERSION
from hearth.wire.base import Declined, Tool, Wire
from hearth.wire.i18n import say
from hearth.wire.languages import SOURCE_LANGUAGE
from hearth.wire.ledger import SPENDING
from hearth.wire.memory import MEMORY_HISTORY
from hearth.wire.spaces import FILE_BYTES
from hearth_sidecar.features.connectors.service import ConnectorService
from hearth_sidecar.features.files.service import FileService
from hearth_sidecar.features.research import client_tools, tokens
from hearth_sidecar.features.spaces.service import SpaceService
from hearth_sidecar.store.database import Store, Transaction
from hearth_sidecar.store.tool_registry import Handler

from .tool_table import TOOLS

log = logging.getLogger(__name__)


_ONLY_READING = (SPENDING, MEMORY_HISTORY)  # however much they read, no writer waits for them

Offered = dict[Tool[Any, Any], Callable[[Any], Awaitable[Any]]]

_CALLER = "hearth.caller"  # in the ASGI scope, which no client can write to


@dataclass(frozen=True)
class _Caller:
    """Whoever holds a token, with the tools that it opens."""

    offered: Offered
    is_plugin: bool


def mcp_app(
    store: Store, token: str, connectors: ConnectorService, spaces: SpaceService
) -> ASGIApp:
    plugin = _Caller(_for_the_plugin(store, connectors) | spaces.handlers, is_plugin=True)

    async def identify(bearer: bytes) -> _Caller | None:
        if hmac.compare_digest(bearer, token.encode()):
            return plugin
        personal = bearer.decode("latin-1")
        if not personal.startswith(tokens.PREFIX):
            return None
        holder = await store.run(lambda tx: tokens.holder(tx, personal))
        return _Caller(_for_a_person(store, personal), is_plugin=False) if holder else None

    server = Server(
        "hearth",
        version=VERSION,
        on_list_tools=_list_tools,
        on_call_tool=_call_tool,
        get_tool_input_schema=lambda _name: None,
    )
    server.middleware.clear()  # the SDK's tracing, which nothing here collects
    app = server.streamable_http_app(
        json_response=True, stateless_http=True, max_request_body_size=2 * FILE_BYTES
    )
    return _RequireToken(app, identify)


def _for_the_plugin(store: Store, connectors: ConnectorService) -> Offered:
    async def call(tool: Tool[Any, Any], handler: Handler[Any, Any], request: Wire) -> Any:
        run = store.read if tool in _ONLY_READING else store.run
        return await run(lambda tx: handler(tx, request))

    offered: Offered = connectors.handlers | FileService(store, connectors.held).handlers
    return offered | {tool: partial(call, tool, handler) for tool, handler in TOOLS.values()}


def _for_a_person(store: Store, token: str) -> Offered:
    def as_its_holder(tool: Tool[Any, Any], request: Wire, tx: Transaction) -> Wire:
        person = tokens.holder(tx, token)  # again, in case it has just been revoked
        if person is None:
            raise Declined("chat.not_found")
        return client_tools.HANDLERS[tool](tx, person, request)

    async def call(tool: Tool[Any, Any], request: Wire) -> Wire:
        return await store.run(partial(as_its_holder, tool, request))

    return {tool: partial(call, tool) for tool in client_tools.HANDLERS}


async def _list_tools(context: Any, _params: Any) -> types.ListToolsResult:
    caller: _Caller = context.request.scope[_CALLER]
    return types.ListToolsResult(
        tools=[
            types.Tool(
                name=tool.name,
                description=tool.description,
                input_schema=tool.request.model_json_schema(),
                output_schema=None if caller.is_plugin else tool.reply.model_json_schema(),
            )
            for tool in caller.offered
        ]
    )


async def _call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
    return await _call(context.request.scope[_CALLER], params)


async def _call(caller: _Caller, params: types.CallToolRequestParams) -> types.CallToolResult:
    tool = next((one for one in caller.offered if one.name == params.name), None)
    if tool is None:
        return _failure("There is no such tool.")
    try:
        request = tool.request.model_validate(params.arguments or {})
    except ValidationError as error:
        return _failure(str(error))
    try:
        reply = await caller.offered[tool](request)
    except Declined as declined:
        if not caller.is_plugin:
            return _failure(say(SOURCE_LANGUAGE, declined.message, **declined.params))
        details = {"declined": declined.message, "params": declined.params}
        return _failure(declined.message, details | {"recorded": declined.is_recorded})
    except Exception:
        log.exception("%s failed", tool.name)
        return _failure("The sidecar failed; see its log.")
    # Many clients show a model only the text.
    content = [] if caller.is_plugin else [_text(reply.model_dump_json())]
    return types.CallToolResult(content=content, structured_content=reply.model_dump(mode="json"))


def _failure(text: str, details: dict[str, Any] | None = None) -> types.CallToolResult:
    return types.CallToolResult(content=[_text(text)], structured_content=details, is_error=True)


def _text(text: str) -> types.ContentBlock:
    return types.TextContent(type="text", text=text)


class _RequireToken:
    def __init__(
        self, app: ASGIApp, identify: Callable[[bytes], Awaitable[_Caller | None]]
    ) -> None:
        self._app = app
        self._identify = identify

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        header = dict(scope.get("headers", ())).get(b"authorization", b"")
        scheme, _, bearer = header.partition(b" ")
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
        elif scheme.lower() == b"bearer" and (caller := await self._identify(bearer)):
            await self._app({**scope, _CALLER: caller}, receive, send)
        else:
            refusal = PlainTextResponse("Unauthorized", 401, {"WWW-Authenticate": "Bearer"})
            await refusal(scope, receive, send)
