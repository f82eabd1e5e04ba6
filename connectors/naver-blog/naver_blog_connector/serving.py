"""The MCP server. Every tool answers with JSON, and fails with one of the declared codes."""

import asyncio
import functools
import inspect
import json
from collections.abc import Awaitable, Callable
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from playwright.async_api import async_playwright
from pydantic import ValidationError

from . import previews
from .browser import Browser, Driver
from .config import Config
from .errors import Problem, explained, invalid
from .jobs import Result
from .tools import Tools

Tool = Callable[..., Awaitable[Result]]


class BlogServer(MCPServer[None]):
    def __init__(self, config: Config, driver: Driver = async_playwright) -> None:
        super().__init__("naver-blog", log_level="WARNING")
        tools = Tools(config, Browser(config, driver))
        reads: tuple[Tool, ...] = (
            tools.session_status,
            tools.list_drafts,
            tools.list_categories,
            tools.render_draft,
            tools.draft_job,
            previews.preview_read,
            previews.preview_save,
            previews.preview_overwrite,
        )
        saves: tuple[Tool, ...] = (tools.save_draft, tools.overwrite_draft)
        self._parameters: dict[str, set[str]] = {}
        for tool in (*reads, tools.read_draft, *saves):
            self._parameters[tool.__name__] = set(inspect.signature(tool).parameters)
            self.add_tool(
                # A save keeps its own time: cutting it off here would report a plain failure.
                _answering(tool, None if tool in saves else config.timeouts.read),
                description=" ".join((tool.__doc__ or "").split()),
                annotations=ToolAnnotations(read_only_hint=tool in reads),
                structured_output=False,
            )

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        # Models fill the arguments that they do not use with null.
        given = {key: value for key, value in arguments.items() if value is not None}
        if unknown := given.keys() - self._parameters.get(name, set()):
            return _failure(invalid(f"{name} does not take {', '.join(sorted(unknown))}."))
        try:
            return await super().call_tool(name, given, context)
        except Exception as error:
            if not isinstance(error.__cause__, ValidationError):
                raise
            names = sorted({str(one["loc"][0]) for one in error.__cause__.errors()})
            return _failure(invalid(f"Missing or of the wrong type: {', '.join(names)}."))


def _answering(tool: Tool, seconds: float | None) -> Callable[..., Any]:
    @functools.wraps(tool)
    async def answer(**arguments: Any) -> CallToolResult:
        try:
            async with asyncio.timeout(seconds):
                return _result(await tool(**arguments))
        except Exception as error:
            return _failure(explained(error))

    return answer


def _failure(problem: Problem) -> CallToolResult:
    return _result({"error": problem.as_json()}, failed=True)


def _result(value: Result, failed: bool = False) -> CallToolResult:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return CallToolResult(content=[TextContent(type="text", text=text)], is_error=failed)
