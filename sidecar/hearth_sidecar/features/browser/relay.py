"""The address at which a connector finds its owner's browser: Chromium's debugging protocol, on
loopback, behind a token. The driver also sets the proxy's hosts there, and keeps logins."""

import asyncio
import io
import json
import logging
import secrets
from collections.abc import Callable
from contextlib import closing, suppress
from email.message import Message
from http import HTTPStatus
from http.client import HTTPException, parse_headers

from .access import Access, Refused

log = logging.getLogger(__name__)

MAX_BODY_BYTES = 2_000_000

_SECONDS = 60
_CHUNK_BYTES = 256 * 1024
_FROM_A_PAGE = ("Origin", "Sec-Fetch-Site", "Sec-Fetch-Mode")

_Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class Relay:
    def __init__(self, access_of: Callable[[str], Access | None]) -> None:
        self._access_of = access_of
        self._tokens: dict[str, str] = {}
        self._server: asyncio.Server | None = None
        self._starting = asyncio.Lock()

    async def address(self, key: str) -> str:
        """The address for the connector's process with this key. Nothing listens until then."""
        async with self._starting:
            self._server = self._server or await asyncio.start_server(self._serve, "127.0.0.1")
        token = self._tokens.setdefault(key, secrets.token_hex(24))
        return f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}/{token}"

    def close(self) -> None:
        if self._server:
            self._server.close()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, asyncio.CancelledError):
            try:
                async with asyncio.timeout(_SECONDS):
                    answer = await self._answer(reader)
            except Refused as refused:
                writer.write(_response(refused.status))
            except (ValueError, EOFError, HTTPException, asyncio.LimitOverrunError):
                writer.write(_response(HTTPStatus.BAD_REQUEST))
            except Exception as error:  # its text could hold a token
                log.warning("The browser's relay failed: %s", type(error).__name__)
                writer.write(_response(HTTPStatus.BAD_GATEWAY))
            else:
                if isinstance(answer, bytes):
                    writer.write(answer)
                else:
                    await _carry((reader, writer), answer)
            await writer.drain()

    async def _answer(self, reader: asyncio.StreamReader) -> bytes | _Streams:
        """A whole response, or Chromium's end of a WebSocket."""
        first, headers = await _head(reader)
        method, target, _ = first.split()
        _, token, path = target.split("/", 2)
        key = next((k for k, own in self._tokens.items() if secrets.compare_digest(own, token)), "")
        if any(name in headers for name in _FROM_A_PAGE) or not (access := self._access_of(key)):
            raise Refused(HTTPStatus.NOT_FOUND)
        if (length := int(headers.get("Content-Length", 0))) > MAX_BODY_BYTES:
            raise Refused(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        body = (await reader.readexactly(length)).decode()
        match method, path.split("/"):
            case "PUT", ["hosts"]:
                access.allow_only([str(glob) for glob in json.loads(body)])
                return _response(HTTPStatus.OK)
            case "GET", ["login", site]:
                return _response(HTTPStatus.OK, (await access.login(site)).encode())
            case "PUT", ["login", site]:
                await access.keep_login(site, body)
                return _response(HTTPStatus.OK)
            case _, ["json" | "devtools", *_]:
                pass
            case _:
                raise Refused(HTTPStatus.NOT_FOUND)
        theirs = await asyncio.open_unix_connection(sock=await access.devtools())
        theirs[1].write(_forwarded(method, path, headers))
        if "Upgrade" in headers:
            return theirs
        with closing(theirs[1]):
            first, headers = await _head(theirs[0])
            data = await theirs[0].readexactly(min(int(headers["Content-Length"]), MAX_BODY_BYTES))
        ours = (await self.address(key)).removeprefix("http://").encode()
        return _response(
            HTTPStatus(int(first.split()[1])), data.replace(b"ws://localhost", b"ws://" + ours)
        )


async def _head(reader: asyncio.StreamReader) -> tuple[str, Message]:
    first, _, rest = (await reader.readuntil(b"\r\n\r\n")).partition(b"\r\n")
    return first.decode("ascii"), parse_headers(io.BytesIO(rest))


def _forwarded(method: str, path: str, headers: Message) -> bytes:
    kept = [
        f"{name}: {value}"
        for name, value in headers.items()
        if name.lower() in ("upgrade", "connection", "sec-websocket-key", "sec-websocket-version")
    ]
    return "\r\n".join((f"{method} /{path} HTTP/1.1", "Host: localhost", *kept, "", "")).encode()


def _response(status: HTTPStatus, body: bytes = b"") -> bytes:
    head = f"HTTP/1.1 {status.value} {status.phrase}\r\nContent-Length: {len(body)}\r\n"
    return f"{head}Content-Type: application/json\r\nConnection: close\r\n\r\n".encode() + body


async def _carry(one: _Streams, other: _Streams) -> None:
    async def copy(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        with closing(sink), suppress(OSError):
            while data := await source.read(_CHUNK_BYTES):
                sink.write(data)
                await sink.drain()

    await asyncio.gather(copy(one[0], other[1]), copy(other[0], one[1]))
