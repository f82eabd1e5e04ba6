"""The house's running browsers: one for each person, and a limit on them all."""

import asyncio
import logging
import socket
import time
from dataclasses import dataclass, field

from hearth.wire.browser import CARD_MINUTES
from hearth_sidecar.base.errors import OperatorError
from hearth_sidecar.core.people import directory
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.store.database import Store

from . import settings
from .container import Container

log = logging.getLogger(__name__)


class NoBrowser(Exception):
    """Its argument is a message of the catalogue."""


@dataclass
class Browser:
    container: Container
    holder: str  # another holder gets a new container, and finds nothing of this one's
    loan: dict[str, object] | None = None  # the driver's arguments, while a connector borrows it
    screen_for: str = ""  # the card under which its person has the screen
    needed_until: float = 0
    sockets: list[socket.socket] = field(default_factory=list)

    @property
    def is_at_work(self) -> bool:
        """Whether a borrower's job is still connected."""
        return self.loan is not None and any(one.fileno() >= 0 for one in self.sockets)

    @property
    def is_idle(self) -> bool:
        return time.monotonic() > self.needed_until and not self.is_at_work

    def keep(self, *, for_a_card: bool = False) -> None:
        minutes = max(self.container.settings.idle_minutes, CARD_MINUTES * for_a_card)
        self.needed_until = max(self.needed_until, time.monotonic() + 60 * minutes)

    async def devtools(self) -> socket.socket:
        opened = await asyncio.to_thread(self.container.devtools)
        self.sockets = [opened, *(one for one in self.sockets if one.fileno() >= 0)]
        return opened


class Pool:
    def __init__(self, store: Store) -> None:
        self._store, self._home = store, store.home
        self.running: dict[str, Browser] = {}
        self._starting = asyncio.Lock()

    def settings(self) -> settings.BrowserSettings | None:
        try:
            return settings.load(self._home)
        except OperatorError:  # doctor names the mistake
            return None

    async def start(self, person_id: str, holder: str) -> Browser:
        """A caller that gives up must not leave a container that nobody knows of."""
        return await asyncio.shield(self._start(person_id, holder))

    async def _start(self, person_id: str, holder: str) -> Browser:
        async with self._starting:
            if running := self.running.get(person_id):
                if running.holder != holder:
                    raise NoBrowser("browser.busy")
                return running
            if (current := self.settings()) is None:
                raise NoBrowser("browser.off")
            if len(self.running) >= current.at_once:
                raise NoBrowser("browser.full")
            person = await self._store.read(lambda tx: directory.view(tx.get(Person, person_id)))
            try:
                container = await asyncio.to_thread(Container, self._home, current, person)
            except OperatorError as error:
                log.warning("A browser did not start. %s", error)
                raise NoBrowser("browser.broken") from None
            browser = self.running[person_id] = Browser(container, holder)
            browser.keep()
            return browser

    async def end(self, person_id: str) -> None:
        if browser := self.running.pop(person_id, None):
            await asyncio.to_thread(browser.container.end)
