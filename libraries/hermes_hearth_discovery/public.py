"""Which names and addresses are on the internet, and requests that go to those alone."""

import socket
import struct
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address
from pathlib import Path
from typing import Any

import httpx2

# Reserved by RFC 6761, 6762 and 8375, or in common use at home: they name nothing public.
PRIVATE_ENDINGS = {"arpa", "example", "home", "internal", "invalid", "lan", "local"}
PRIVATE_ENDINGS |= {"localdomain", "localhost", "onion", "test"}


def is_public_name(host: str) -> bool:
    name, _, ending = host.rpartition(".")
    # A last label that starts with a digit is a number in disguise, such as 0x7f.1.
    return bool(name) and ending[:1].isalpha() and ending not in PRIVATE_ENDINGS


def is_open(
    address: IPv4Address, opened: Iterable[IPv4Network], nearby: Iterable[IPv4Network]
) -> bool:
    """Whether a request may go there: the operator `opened` it, or it is public and not `nearby`.

    IPv4 only, since a public IPv6 address may be in the next room."""
    if any(address in network for network in opened):
        return True
    return address.is_global and not address.is_multicast and all(address not in n for n in nearby)


def attached_networks() -> list[IPv4Network]:
    """The networks that this host reaches without a router, where Linux lists them."""

    def address(number: str) -> str:
        return socket.inet_ntoa(struct.pack("=L", int(number, 16)))

    rows = []
    with suppress(OSError):
        rows = [line.split() for line in Path("/proc/net/route").read_text().splitlines()[1:]]
    direct = (IPv4Network((address(r[1]), address(r[7]))) for r in rows if not int(r[2], 16))
    return [network for network in direct if network.prefixlen >= 8]  # wider is a VPN's way out


@contextmanager
def request_at(
    address: IPv4Address, method: str, url: httpx2.URL, headers: dict[str, str], seconds: float
) -> Iterator[httpx2.Response]:
    """Connect to the address that was checked, so that a second DNS answer changes nothing."""
    with (
        httpx2.Client(**_direct(seconds)) as client,
        client.stream(method, **_aimed(address, url, headers)) as response,
    ):
        yield response


@asynccontextmanager
async def send_at(
    address: IPv4Address | IPv6Address, request: httpx2.Request, seconds: float
) -> AsyncIterator[httpx2.Response]:
    """As `request_at`, for a request with a body and a caller who may cancel it."""
    aimed = _aimed(address, request.url, dict(request.headers))
    async with (
        httpx2.AsyncClient(**_direct(seconds)) as client,
        client.stream(request.method, content=request.read(), **aimed) as response,
    ):
        yield response


def _direct(seconds: float) -> dict[str, Any]:
    tls = httpx2.create_ssl_context()  # the environment may name certificates, but no proxy
    return {"verify": tls, "trust_env": False, "follow_redirects": False, "timeout": seconds}


def _aimed(
    address: IPv4Address | IPv6Address, url: httpx2.URL, headers: dict[str, str]
) -> dict[str, Any]:
    named = httpx2.Headers(headers)
    named["Host"] = url.netloc.decode()
    return {
        "url": url.copy_with(host=str(address)),
        "headers": named,
        "extensions": {"sni_hostname": url.raw_host.decode()},
    }
