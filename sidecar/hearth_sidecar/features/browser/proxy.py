"""A browser's only way out: the spaces' proxy, open to listed hosts alone."""

import socket
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from weakref import WeakKeyDictionary

from hearth_sidecar.features.spaces.proxy import Proxy

_MAX_CONNECTIONS = 256


class SiteProxy(Proxy):
    def __init__(self, folder: Path, also_reachable: Mapping[str, str]) -> None:
        self._routes = also_reachable
        self._allowed: Sequence[str] = ()
        self._open: WeakKeyDictionary[socket.socket, str] = WeakKeyDictionary()
        self._lock = threading.Lock()
        super().__init__(folder, (), _MAX_CONNECTIONS)

    def allow_only(self, globs: Sequence[str]) -> None:
        """Allow these `host:port`s from now on, and cut the connections to any other."""
        with self._lock:
            self._allowed = globs
            for connection, place in list(self._open.items()):
                if not self._allows(place):
                    with suppress(OSError):
                        connection.shutdown(socket.SHUT_RDWR)

    def connect(self, host: str, port: int) -> socket.socket:
        place = f"{host}:{port}"
        if not self._allows(place):  # before the look-up, since a name can carry data
            raise PermissionError
        if route := self._routes.get(place):
            address, _, number = route.partition(":")
            connection = socket.create_connection((address, int(number)))
        else:
            connection = super().connect(host, port)
        with self._lock:
            if not self._allows(place):
                connection.close()
                raise PermissionError
            self._open[connection] = place
        return connection

    def _allows(self, place: str) -> bool:
        return any(fnmatchcase(place, glob) for glob in self._allowed)
