"""The sidecar process: two listeners and the clock."""

import asyncio
import contextlib
import gc
import logging
import signal
import socket
import ssl
import sys
import threading
import time
from collections.abc import Iterator
from typing import Literal

import httpx2
import uvicorn
from starlette.types import ASGIApp

from hearth_sidecar.base.errors import OperatorError
from hearth_sidecar.base.home import Home, Settings
from hearth_sidecar.core.household import open_store
from hearth_sidecar.core.outbox.doorbell import ring
from hearth_sidecar.features.connectors.host import Host
from hearth_sidecar.features.connectors.service import ConnectorService
from hearth_sidecar.features.memory.indexer import Indexer
from hearth_sidecar.features.spaces.service import SpaceService
from hearth_sidecar.features.watches.polling import Poller
from hearth_sidecar.hermes.hermes_home import HermesHome
from hearth_sidecar.store.database import Store

from .alarm import Alarm
from .clock import Clock
from .mcp_server import mcp_app
from .page.app import page_app
from .upkeep import pruning

log = logging.getLogger(__name__)

# A verdict gives up the interpreter some forty times, at each query and each socket. While another
# thread computes, it waits this long to get it back: at Python's own 5 ms, 200 ms in all.
_SWITCH_SECONDS = 0.0002


class _Listener(uvicorn.Server):
    def __init__(
        self, app: ASGIApp, host: str, port: int, setting: str, parser: Literal["h11", "httptools"]
    ) -> None:
        # No access log: the page's paths are approval links.
        config = uvicorn.Config(
            app,
            http=parser,
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=2,
        )
        super().__init__(config)
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            self.socket = socket.create_server((host, port), family=family)
        except OSError as error:
            raise OperatorError(
                f"Cannot listen on {host}:{port} ({setting}): {error.strerror}. "
                "Is Hearth running already?"
            ) from None
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # one handler stops both listeners


def serve(home: Home) -> None:
    settings = home.settings()
    store = open_store(home)
    with home.to_ourselves("A household has one sidecar"):
        _serve(store, settings)


def _serve(store: Store, settings: Settings) -> None:
    home = store.home
    connectors = ConnectorService(store, Host())
    connectors.host.take_over(home.path)
    spaces = SpaceService(store)
    listeners = [
        _Listener(
            mcp_app(store, home.mcp_token(), connectors, spaces),
            "127.0.0.1",
            settings.mcp_port,
            "mcp_port",
            "httptools",  # the quicker, since every model round waits for it
        ),
        _Listener(
            page_app(store, settings.public_url, connectors),
            settings.page_host,
            settings.page_port,
            "page_port",
            "h11",  # it bounds a stranger's headers
        ),
    ]
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.freeze()  # a full collection stops every thread, and need not walk the imported modules
    clock = household_clock(store, settings)
    threading.Thread(target=clock.run, name="clock", daemon=True).start()
    threading.Thread(target=store.eraser.keep_trying, name="eraser", daemon=True).start()
    indexer = Indexer(store)
    indexer.start()
    spaces.start()
    pruning.start(store)
    log.info("Hearth is up. Approval links start with %s", settings.public_url)
    try:
        asyncio.run(_listen(listeners, connectors, Poller(store, connectors)))
    finally:
        clock.stop()
        indexer.stop()
        spaces.close()


def household_clock(store: Store, settings: Settings) -> Clock:
    # The doorbell is plain HTTP on loopback, so no authority's certificate is worth its memory.
    client = httpx2.Client(trust_env=False, verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
    secret = store.home.doorbell_secret()
    hermes = HermesHome.of(settings)
    return Clock(
        store,
        ring=lambda: ring(client, settings.doorbell_url, secret, time.time()),
        alarm=Alarm(store, hermes).sound,
        gateway_is_running=hermes.gateway_is_running,
    )


async def _listen(listeners: list[_Listener], connectors: ConnectorService, poller: Poller) -> None:
    def stop() -> None:
        for listener in listeners:
            listener.should_exit = True

    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop)
    chores = [asyncio.create_task(one.run()) for one in (poller, connectors.browsers)]
    await asyncio.gather(*(listener.serve([listener.socket]) for listener in listeners))
    for chore in chores:
        chore.cancel()
    await connectors.browsers.close()
    await connectors.host.close()
