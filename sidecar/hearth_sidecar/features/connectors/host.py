"""Running connectors' servers: one for each connection, kept warm, and ended when idle."""

import asyncio
import os
import shutil
import sys
import tempfile
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import httpx2
from mcp import Client, StdioServerParameters, stdio_client, types
from mcp.client.streamable_http import streamable_http_client

from hearth.wire.base import digest
from hearth.wire.connectors import CALL_SECONDS

from .folder import PLUGIN_ROOT
from .launch import Launch, Listing

IDLE_SECONDS = 600.0

_START_SECONDS = 30
_MAX_LIST_PAGES = 20
_PREFIX = "hearth-connector-"  # of each server's temporary folder


Question = Callable[[str], Awaitable[bool]]  # a server's yes-or-no elicitation, by its message


async def _no(*_: str) -> bool:
    return False


class NotRunning(Exception):
    """The server could not be started or reached, so nothing was sent to it."""


class ToolsChanged(NotRunning):
    pass


class Unauthorized(NotRunning):
    """A remote server turned the request away for its credentials, so nothing ran."""


class Forbidden(NotRunning):
    """A remote server turned the request away for lack of a permission, so nothing ran."""


class NoAnswer(Exception):
    """The call was sent, and may have run."""


class Session:
    """One running server. The SDK's contexts must be entered and left by one task: ours."""

    def __init__(
        self,
        launch: Launch,
        idle_seconds: float = IDLE_SECONDS,
        on_question: Question = _no,
        prefix: str = _PREFIX,
    ) -> None:
        self._prefix = prefix
        self.launch = launch
        self._on_question = on_question
        self._idle_seconds = idle_seconds
        self.output: Path | None = None
        self._client: Client | None = None
        self._settled, self._stop = asyncio.Event(), asyncio.Event()
        self._used_at = time.monotonic()
        self._users, self._retired = 0, False
        self._refusals: list[httpx2.Response] = []
        self.task = asyncio.create_task(self._live())

    @property
    def ended(self) -> bool:
        return self._stop.is_set()

    def end(self) -> None:
        self._stop.set()
        if self._client is None:
            self.task.cancel()

    def retire(self) -> None:
        """End once the calls that have begun are answered."""
        self._retired = True
        if not self._users:
            self.end()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        self._users += 1
        try:
            yield
        finally:
            self._users -= 1
            if self._retired:
                self.retire()

    async def list_tools(self) -> Listing:
        """List the server's tools, which proves that it still offers what was accepted."""
        listing: Listing = {}
        try:
            async with asyncio.timeout(_START_SECONDS):
                client, cursor = await self._ready(), None
                for _ in range(_MAX_LIST_PAGES):
                    page = await client.list_tools(cursor=cursor)
                    listing |= {tool.name: _described(tool) for tool in page.tools}
                    if not (cursor := page.next_cursor):
                        break
        except Exception as error:
            self.end()
            raise self._refusal_of("") or NotRunning(type(error).__name__) from None
        if self.launch.listing not in (None, listing):
            self.end()
            raise ToolsChanged
        return listing

    async def call(
        self, tool: str, arguments: dict[str, Any], seconds: float
    ) -> types.CallToolResult:
        self._used_at = time.monotonic() + seconds
        mark = uuid.uuid4().hex  # tells this call's refusal from that of another beside it
        meta: Any = {"hearth/call": mark} if self.launch.server.url else None
        try:
            async with asyncio.timeout(seconds):
                return await (await self._ready()).call_tool(tool, arguments, meta=meta)
        except Exception as error:
            self.end()
            raise self._refusal_of(mark) or NoAnswer(type(error).__name__) from None
        finally:
            self._used_at = time.monotonic()

    async def _note_refusal(self, response: httpx2.Response) -> None:
        if response.status_code in (401, 403) and response.request.method == "POST":
            self._refusals.append(response)

    def _refusal_of(self, mark: str) -> NotRunning | None:
        for response in self._refusals:
            if mark.encode() in response.request.content:
                return Unauthorized() if response.status_code == 401 else Forbidden()
        return None

    async def _ready(self) -> Client:
        await self._settled.wait()
        if self._client is None or self.ended:
            raise ConnectionError
        return self._client

    async def _live(self) -> None:
        try:
            # Its errors may quote credentials, and callers learn enough from `_ready`.
            with (
                suppress(Exception),
                tempfile.TemporaryDirectory(prefix=self._prefix) as home,
                tempfile.TemporaryDirectory(prefix=self._prefix) as output,
            ):
                self.output = Path(output) if self.launch.output_env else None
                async with _connect(
                    self.launch, self._on_question, self._note_refusal, home, output
                ) as self._client:
                    self._settled.set()
                    while (left := self._used_at + self._idle_seconds - time.monotonic()) > 0:
                        with suppress(TimeoutError):
                            await asyncio.wait_for(self._stop.wait(), left)
                            break
                    self._stop.set()
        finally:
            self._stop.set()
            self._settled.set()


class Host:
    def __init__(
        self, call_seconds: float = CALL_SECONDS, idle_seconds: float = IDLE_SECONDS
    ) -> None:
        self._call_seconds, self._idle_seconds = call_seconds, idle_seconds
        self.on_question: Callable[[str, str], Awaitable[bool]] = _no  # given the key too
        self._sessions: dict[str, Session] = {}
        self._checked: set[Session] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        self._prefix, self._salt = _PREFIX, uuid.uuid4().hex

    def take_over(self, household: Path) -> None:
        """Erase what this household's servers had written when its last sidecar was killed."""
        self._prefix = f"{_PREFIX}{digest(str(household))[:12]}-"
        for folder in Path(tempfile.gettempdir()).glob(f"{self._prefix}*"):
            shutil.rmtree(folder, ignore_errors=True)

    async def read(
        self, key: str, launch: Launch, tool: str, arguments: dict[str, Any]
    ) -> types.CallToolResult:
        session = self._session(key, launch)
        if session in self._checked:
            started, seconds = time.monotonic(), launch.call_seconds or self._call_seconds
            try:
                with session.in_use():
                    return await session.call(tool, arguments, seconds)
            except NoAnswer:
                if time.monotonic() - started >= seconds:
                    raise
                # It may have died while idle, and a read is safe to repeat.
        return await self.write(key, launch, tool, arguments)

    async def write(
        self, key: str, launch: Launch, tool: str, arguments: dict[str, Any]
    ) -> types.CallToolResult:
        """Send a write once, and only to a server that has just answered."""
        session = self._session(key, launch)
        with ExitStack() as using:
            using.enter_context(session.in_use())
            try:
                await session.list_tools()
            except NotRunning:
                if session not in self._checked:
                    raise
                session = self._session(key, launch)
                using.enter_context(session.in_use())
                await session.list_tools()
            self._checked = {session, *(one for one in self._checked if not one.ended)}
            return await session.call(tool, arguments, launch.call_seconds or self._call_seconds)

    def attachment_folder(self, key: str) -> Path:
        """Where a server finds an approved call's files. It exists only during that call."""
        return Path(tempfile.gettempdir(), f"{self._prefix}{digest(self._salt + key)[:24]}")

    def output_folder(self, key: str) -> Path | None:
        """The server's own output folder, since a shared account serves several people."""
        session = self._sessions.get(key)
        return session.output if session else None

    def end(self, key: str) -> None:
        if session := self._sessions.pop(key, None):
            session.end()

    async def close(self) -> None:
        for key in list(self._sessions):
            self.end(key)
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _session(self, key: str, launch: Launch) -> Session:
        session = self._sessions.get(key)
        if session and session.launch == launch and session.launch.token != launch.token:
            self._sessions.pop(key).retire()  # a write may be under way with the old token
            session = None
        if session is None or session.ended or session.launch != launch:
            self.end(key)
            idle_seconds = max(self._idle_seconds, launch.idle_seconds)
            session = self._sessions[key] = Session(
                launch, idle_seconds, partial(self.on_question, key), self._prefix
            )
            self._tasks.add(session.task)
            session.task.add_done_callback(self._tasks.discard)
        return session


@asynccontextmanager
async def _connect(
    launch: Launch,
    on_question: Question,
    on_response: Callable[[httpx2.Response], Awaitable[None]],
    home: str,
    output: str,
) -> AsyncIterator[Client]:
    async def answer(context: Any, params: types.ElicitRequestParams) -> types.ElicitResult:
        if await on_question(params.message):
            return types.ElicitResult(action="accept", content={})
        return types.ElicitResult(action="decline")

    server = launch.server
    if server.url:
        filled = {name: _filled(value, launch.variables) for name, value in server.headers.items()}
        headers = {name: value for name, value in filled.items() if value}
        headers |= {"Authorization": f"Bearer {launch.token}"} if launch.token else {}
        async with (
            httpx2.AsyncClient(
                headers=headers,
                follow_redirects=False,
                timeout=CALL_SECONDS,
                event_hooks={"response": [on_response]},
            ) as http,
            Client(
                streamable_http_client(server.url, http_client=http), mode="legacy", cache=None
            ) as client,
        ):
            yield client
        return
    with Path(os.devnull).open("w") as log:
        plain = {"HOME": home, "LANG": "C.UTF-8", "PYTHONDONTWRITEBYTECODE": "1"}
        plain |= {launch.output_env: output} if launch.output_env else {}
        plain |= {launch.token_env: launch.token} if launch.token_env else {}
        process = StdioServerParameters(
            command=launch.executable or sys.executable,
            args=[argument.replace(PLUGIN_ROOT, f"{launch.folder}/") for argument in server.args],
            env=plain | launch.variables,
            cwd=home,
        )
        async with Client(
            stdio_client(process, errlog=log),
            mode="legacy",
            cache=None,
            elicitation_callback=answer,
        ) as client:
            yield client


def _filled(template: str, variables: dict[str, str]) -> str:
    prefix, _, name = template.removesuffix("}").partition("${")
    return variables[name] and prefix + variables[name]


def _described(tool: types.Tool) -> dict[str, Any]:
    read_only = bool(tool.annotations and tool.annotations.read_only_hint)
    return {
        "description": tool.description or "",
        "parameters": tool.input_schema,
        "read_only": read_only,
    }
