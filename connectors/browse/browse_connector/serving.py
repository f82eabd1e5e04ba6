"""The MCP server. Every tool answers with JSON, and fails with one of the declared codes."""

import asyncio
import functools
import json
from collections.abc import Awaitable, Callable
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult, ContentBlock, ImageContent, TextContent, ToolAnnotations

from .browser import Browser
from .errors import Problem
from .filling import Filling
from .lending import Lending
from .reading import Reading, Result
from .screen import Screen

_CALL_SECONDS = 55  # the host gives up at 60

Work = Callable[..., Awaitable[Result]]


async def status() -> Result:
    return {}


def build_server(browser: Browser) -> MCPServer[None]:
    reading, lending = Reading(browser), Lending(browser)
    filling = Filling(browser, reading)
    reads: tuple[Work, ...] = (
        status, reading.open, reading.read, reading.follow, reading.hand_over, filling.preview_fill,
    )  # fmt: skip
    writes: tuple[Work, ...] = (
        filling.fill,
        Screen(browser).screen,
        lending.lend,
        lending.take_back,
    )
    server: MCPServer[None] = MCPServer("browse", log_level="CRITICAL")
    for work in (*reads, *writes):
        hints = ToolAnnotations(read_only_hint=work in reads)
        tool = _answering(browser, work, work == filling.fill)
        server.add_tool(tool, annotations=hints, structured_output=False)
    return server


def _answering(browser: Browser, work: Work, may_have_sent: bool) -> Callable[..., Any]:
    @functools.wraps(work)
    async def tool(**arguments: Any) -> CallToolResult:
        try:
            return _result(await asyncio.wait_for(work(**arguments), _CALL_SECONDS))
        except Problem as raised:
            problem = raised
        except TimeoutError:
            await browser.leave()  # a page that hangs would hang every later call
            problem = Problem(
                "OUTCOME_UNKNOWN" if may_have_sent else "UNAVAILABLE",
                "The page hung, and was closed.",
            )
        except Exception:  # Playwright's errors quote what was typed, and the relay's address
            problem = Problem("UNAVAILABLE", "The browser failed on this page. Open it again.")
        error = {"code": problem.code, "message": str(problem), "handoff": problem.handoff}
        return _result({"error": error}, failed=True)

    return tool


def _result(value: Result, failed: bool = False) -> CallToolResult:
    picture = value.pop("picture", "")
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    content: list[ContentBlock] = [
        TextContent(type="text", text=text.encode(errors="replace").decode())
    ]
    if picture:
        content.append(ImageContent(type="image", data=picture, mime_type="image/jpeg"))
    return CallToolResult(content=content, is_error=failed)
