"""The only way out of an approved command's container: a web proxy on a Unix socket.

The container has no network at all, so nothing depends on the host's firewall. The proxy looks a
name up once, and connects to the very address that it judged."""

import os
import selectors
import socket
import struct
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from ipaddress import IPv4Address, IPv4Network
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingUnixStreamServer
from urllib.parse import urlsplit

from hermes_hearth_discovery import public

from . import folders

SOCKET_NAME = "proxy.sock"

_SECONDS = 60
_MAX_CONNECTIONS = 32
_MAX_HEAD_BYTES = 32_000


def is_on_the_internet(address: IPv4Address, nearby: Iterable[IPv4Network]) -> bool:
    """Whether an address is public. IPv4 only, as an IPv6 one may be in the next room."""
    return public.is_open(address, opened=(), nearby=nearby)


def attached_networks(routes: str) -> list[IPv4Network]:
    """The networks that /proc/net/route reaches without a router."""

    def address(number: str) -> str:
        return socket.inet_ntoa(struct.pack("=L", int(number, 16)))

    rows = (line.split() for line in routes.splitlines()[1:])
    direct = (IPv4Network((address(r[1]), address(r[7]))) for r in rows if not int(r[2], 16))
    return [network for network in direct if network.prefixlen >= 8]  # wider is a VPN's way out


@contextmanager
def socket_in(folder: Path, name: str) -> Iterator[str]:
    """The path at which to bind a socket for a container. A whole one may not fit in 107 bytes."""
    held = os.open(folder, os.O_RDONLY)
    try:
        yield f"/proc/self/fd/{held}/{name}"
    finally:
        os.close(held)
    folders.hand_over(folder / name)


class Proxy(ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = _MAX_CONNECTIONS

    def __init__(
        self, folder: Path, also_reachable: Sequence[str], max_connections: int = _MAX_CONNECTIONS
    ) -> None:
        self.refused: set[str] = set()
        self.places = threading.Semaphore(max_connections)
        self._also_reachable = also_reachable
        folders.make_folder(folder)
        with socket_in(folder, SOCKET_NAME) as path:
            super().__init__(path, _Request)
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def verify_request(self, request: object, client_address: object) -> bool:
        return self.places.acquire(timeout=1)

    def server_close(self) -> None:
        self.shutdown()
        super().server_close()

    def connect(self, host: str, port: int) -> socket.socket:
        found = socket.getaddrinfo(host, port, socket.AF_INET, socket.SOCK_STREAM)
        address = str(found[0][4][0])
        if f"{address}:{port}" not in self._also_reachable:
            nearby = attached_networks(Path("/proc/net/route").read_text())
            if not is_on_the_internet(IPv4Address(address), nearby) or _is_ours(address):
                self.refused.add(f"{host[:100]}:{port}")
                raise PermissionError
        return socket.create_connection((address, port), _SECONDS)


class _Request(StreamRequestHandler):
    server: Proxy
    timeout = _SECONDS
    rbufsize = 0  # what follows the head must stay in the socket

    def handle(self) -> None:
        try:
            with suppress(OSError):
                self._relay()
        finally:
            self.server.places.release()

    def _relay(self) -> None:
        try:
            first, *headers = self._head()
            method, target, version = first.split()
            url = urlsplit(f"//{target}" if method == "CONNECT" else target)
            if not url.hostname or url.scheme not in ("", "http"):
                raise ValueError
            remote = self.server.connect(url.hostname, url.port or 80)
        except (ValueError, OSError) as error:
            status = (
                "403 Not on the internet" if type(error) is PermissionError else "502 No answer"
            )
            self.wfile.write(f"HTTP/1.1 {status}\r\nContent-Length: 0\r\n\r\n".encode())
            return
        with remote:
            if method == "CONNECT":
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                path = (url.path or "/") + (f"?{url.query}" if url.query else "")
                kept = [h for h in headers if not h.lower().startswith(("proxy-", "connection:"))]
                lines = (f"{method} {path} {version}", *kept, "Connection: close", "", "")
                remote.sendall("\r\n".join(lines).encode("latin-1"))
            _pump(self.connection, remote)

    def _head(self) -> list[str]:
        lines, room = [], _MAX_HEAD_BYTES
        while line := self.rfile.readline(room).rstrip(b"\r\n"):
            lines.append(line.decode("latin-1"))
            room -= len(line)
        return lines


def _is_ours(address: str) -> bool:
    """Whether an address is this machine's: a server may have a public one."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        try:
            probe.bind((address, 0))
        except OSError:
            return False
        return True


def _pump(one: socket.socket, other: socket.socket) -> None:
    with selectors.DefaultSelector() as selector:
        selector.register(one, selectors.EVENT_READ, (one, other))
        selector.register(other, selectors.EVENT_READ, (other, one))
        while ready := selector.select(_SECONDS):
            for key, _ in ready:
                source, sink = key.data
                if not (data := source.recv(65536)):
                    return
                sink.sendall(data)
