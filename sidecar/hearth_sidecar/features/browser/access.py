"""What one connector's process may have of its owner's browser, through the relay."""

import asyncio
import socket
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from http import HTTPStatus

from hearth.wire.browser import is_on_site
from hearth_sidecar.core.runs.tables import Conversation
from hearth_sidecar.store.database import Store, Transaction

from . import logins
from .pool import Browser, NoBrowser


class Refused(Exception):
    def __init__(self, status: HTTPStatus) -> None:
        self.status = status


@dataclass
class Access:
    store: Store
    person_id: str
    start: Callable[[], Awaitable[Browser]]
    is_driver: bool
    conversation_id: str = ""  # it gets the logins that are approved there
    host: str = ""  # and that of this host, where its person is at the screen or it is lent
    may_add_login: bool = False
    browser: Browser | None = None
    is_in_call: bool = True
    problem: NoBrowser | None = None
    _starting: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def devtools(self) -> socket.socket:
        if not self.is_in_call:
            raise Refused(HTTPStatus.FORBIDDEN)
        try:
            async with self._starting:
                self.browser = await self.start()
        except NoBrowser as problem:
            self.problem = problem
            raise Refused(HTTPStatus.SERVICE_UNAVAILABLE) from None
        return await self.browser.devtools()

    def allow_only(self, globs: list[str]) -> None:
        if not (self.is_driver and self.browser and self.browser.loan is None):
            raise Refused(HTTPStatus.FORBIDDEN)
        self.browser.container.proxy.allow_only(globs)

    async def login(self, site: str) -> str:
        """Empty where its person is not signed in."""

        def load(tx: Transaction) -> str:
            self._check(tx, site)
            row = logins.of(tx, self.person_id).get(site)
            return tx.unseal(row, "state") if row else ""

        return await self.store.read(load)

    async def keep_login(self, site: str, state: str) -> None:
        def keep(tx: Transaction) -> None:
            self._check(tx, site)
            row = logins.of(tx, self.person_id).get(site)
            if row is None and self.may_add_login and is_on_site(self.host, site):
                row = logins.add(tx, self.person_id, site)
            if row:  # one that was forgotten meanwhile stays so
                tx.seal(row, "state", state)

        await self.store.run(keep)

    def _check(self, tx: Transaction, site: str) -> None:
        if not (self.is_driver and self.is_in_call):
            raise Refused(HTTPStatus.FORBIDDEN)
        if self.host and is_on_site(self.host, site):
            return
        conversation = tx.db.get(Conversation, self.conversation_id)
        if conversation is None or site in logins.locked(tx, self.person_id, conversation):
            raise Refused(HTTPStatus.FORBIDDEN)
