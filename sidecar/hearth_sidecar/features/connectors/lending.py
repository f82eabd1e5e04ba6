"""Who has a person's browser: the driver for one conversation, a borrower, or the person."""

import asyncio
import json
import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from hearth.wire.browser import Handoff
from hearth.wire.i18n import say
from hearth.wire.languages import SOURCE_LANGUAGE
from hearth_sidecar.core.approvals.tables import Approval
from hearth_sidecar.core.people import directory
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.features.browser import container
from hearth_sidecar.features.browser.access import Access
from hearth_sidecar.features.browser.pool import Browser, NoBrowser, Pool
from hearth_sidecar.features.browser.relay import Relay
from hearth_sidecar.features.spaces import folders
from hearth_sidecar.store.database import Store, Transaction

from . import accepted, answers
from .answers import Answer
from .authorization import Permit, driver_key
from .host import Host, NoAnswer, NotRunning
from .launch import Launch
from .manifest import Manifest

log = logging.getLogger(__name__)

Send = Callable[[Launch], Awaitable[Answer]]

# For the browser to be free. An approved call waits twice, for its preview too, and both waits,
# a process's start and the call's own time must fit in the time for which the plugin waits.
MAX_BORROWER_WAIT_SECONDS = 10
MAX_DRIVER_WAIT_SECONDS = 25

_TICK_SECONDS = 0.25


class Lending:
    def __init__(self, store: Store, host: Host) -> None:
        self._store, self._host = store, host
        self._pool = Pool(store)
        self._access: dict[str, Access] = {}
        self._relay = Relay(self._access.get)
        self._locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._stopping: set[asyncio.Task[None]] = set()

    async def call(
        self,
        person_id: str,
        conversation_id: str,
        key: str,
        manifest: Manifest,
        launch: Launch,
        send: Send,
    ) -> Answer:
        """Send a call of a connector that uses the browser. It starts only if that connects."""
        try:
            async with self._turn(person_id, manifest):
                await self._check_screen(person_id)
                if manifest.browser_driver:
                    holder = _driver_in(conversation_id)
                    await self._make_way(person_id, holder)
                    start = partial(self._held_by, person_id, holder)
                else:
                    start = partial(self._lent_to, person_id, launch.pin, manifest)
                access = Access(
                    self._store, person_id, start, manifest.browser_driver, conversation_id
                )
                async with self._opened(key, access, manifest, launch) as launch:
                    answer = await send(launch)
                if answer.failure and access.problem:
                    raise access.problem
        except NoBrowser as problem:
            return Answer(say(SOURCE_LANGUAGE, str(problem)), "unavailable")
        if browser := self._pool.running.get(person_id):
            browser.keep(for_a_card=bool(answer.handoff or answer.picture))
        return answer

    async def screen(
        self, permit: Permit, approval_id: str, handoff: Handoff, **action: object
    ) -> Answer:
        """Do what a person asks at the screen, which is theirs from now until they hand it back."""
        person_id = permit.person_id
        is_driver = permit.connector.manifest.browser_driver
        holder = _driver_in(permit.conversation_id) if is_driver else approval_id
        async with self._locks[person_id]:
            if not self.has_screen(person_id, approval_id):
                await self._check_screen(person_id)
                await self._make_way(person_id, holder)
                action = {"action": "take"}
            browser = await self._held_by(person_id, holder)
            browser.screen_for = approval_id
            browser.keep(for_a_card=True)
            return await self._drive(person_id, browser, "screen", handoff.url, action)

    def has_screen(self, person_id: str, approval_id: str) -> bool:
        browser = self._pool.running.get(person_id)
        return bool(browser and browser.screen_for == approval_id)

    async def hand_back(self, person_id: str, approval_id: str, handoff: Handoff) -> None:
        """Keep the login that a person has made at the screen."""
        if not self.has_screen(person_id, approval_id):
            return  # at once, since a long call may have the browser
        async with self._locks[person_id]:
            if self.has_screen(person_id, approval_id):
                browser = self._pool.running[person_id]
                await self._drive(person_id, browser, "screen", handoff.url, {"action": "done"})
                browser.screen_for, browser.needed_until = "", 0
                browser.keep()

    async def run(self) -> None:
        """End the browsers that are halted, abandoned or idle."""
        folders.erase(container.doors(self._store.home))  # left by a sidecar that was killed
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            for person_id, browser in list(self._pool.running.items()):
                try:
                    await self._look_at(person_id, browser)
                except Exception:  # unwatched, it must not run
                    log.exception("Looking after a browser failed")
                    await self.end(person_id)

    async def close(self) -> None:
        await asyncio.gather(*map(self._stop, list(self._pool.running)))
        self._relay.close()

    async def end(self, person_id: str) -> None:
        self._host.end(driver_key(person_id))
        await self._pool.end(person_id)

    @asynccontextmanager
    async def _turn(self, person_id: str, manifest: Manifest) -> AsyncIterator[None]:
        """A person's browser for one call, which is refused if it would have to start too late."""
        seconds = MAX_DRIVER_WAIT_SECONDS if manifest.browser_driver else MAX_BORROWER_WAIT_SECONDS
        try:
            async with asyncio.timeout(seconds):
                await self._locks[person_id].acquire()
        except TimeoutError:
            raise NoBrowser("browser.busy") from None
        try:
            yield
        finally:
            self._locks[person_id].release()

    async def _look_at(self, person_id: str, browser: Browser) -> None:
        must_end = await self._store.read(partial(_must_end, person_id, browser.screen_for))
        if self._pool.running.get(person_id) is not browser:
            return
        if must_end or browser.container.has_ended:
            await self.end(person_id)
        elif self._is_spare(browser) and not self._locks[person_id].locked():
            self._stopping.add(task := asyncio.create_task(self._retire(person_id, browser)))
            task.add_done_callback(self._stopping.discard)

    def _is_spare(self, browser: Browser) -> bool:
        return browser.is_idle or browser.container.settings != self._pool.settings()

    async def _retire(self, person_id: str, browser: Browser) -> None:
        async with self._locks[person_id]:
            if self._pool.running.get(person_id) is browser and self._is_spare(browser):
                await self._stop(person_id)

    async def _check_screen(self, person_id: str) -> None:
        if (browser := self._pool.running.get(person_id)) and browser.screen_for:
            if not await self._store.read(partial(_must_end, person_id, browser.screen_for)):
                raise NoBrowser("browser.screen_taken")
            await self.end(person_id)

    async def _make_way(self, person_id: str, holder: str) -> None:
        browser = self._pool.running.get(person_id)
        if browser and (browser.holder != holder or browser.container.has_ended):
            if browser.is_at_work:
                raise NoBrowser("browser.busy")
            await self._stop(person_id)

    async def _held_by(self, person_id: str, holder: str) -> Browser:
        browser = self._pool.running.get(person_id)
        is_theirs = browser and browser.holder == holder
        return browser if browser and is_theirs else await self._pool.start(person_id, holder)

    async def _lent_to(self, person_id: str, holder: str, manifest: Manifest) -> Browser:
        await self._make_way(person_id, holder)
        browser = await self._held_by(person_id, holder)
        if browser.loan is None:
            loan: dict[str, object] = {
                "url": manifest.owner_browser_login_url,
                "hosts": manifest.browser_hosts,
            }
            try:
                await self._drive(person_id, browser, "lend", loan["url"], loan)
            except NoBrowser:
                await self.end(person_id)
                raise
            self._host.end(driver_key(person_id))
            browser.loan = loan
            browser.container.proxy.allow_only(manifest.browser_hosts)
        return browser

    async def _stop(self, person_id: str) -> None:
        """End a browser, after keeping what a borrower has changed of its login."""
        if (browser := self._pool.running.get(person_id)) and (loan := browser.loan):
            with suppress(NoBrowser):
                await self._drive(person_id, browser, "take_back", loan["url"], loan)
        await self.end(person_id)

    async def _drive(
        self, person_id: str, browser: Browser, tool: str, url: Any, arguments: dict[str, Any]
    ) -> Answer:
        """Call one of the driver's tools that are only for the host."""

        async def running() -> Browser:
            return browser

        driver = await self._store.read(accepted.browser_driver)
        if driver is None or not driver.unchanged:
            raise NoBrowser("browser.off")
        host, key = urlsplit(url).hostname or "", driver_key(person_id)
        access = Access(self._store, person_id, running, True, "", host, tool == "screen")
        async with self._opened(key, access, driver.manifest, driver.launch({})) as launch:
            try:
                result = await self._host.write(key, launch, tool, {**arguments, "url": url})
            except (NotRunning, NoAnswer):
                raise NoBrowser("browser.broken") from None
        answer = answers.read(result, driver.manifest, ())
        if answer.failure:
            log.warning("The browser's driver failed at %s: %s", tool, json.dumps(answer.code))
            raise NoBrowser("browser.broken")
        return answer

    @asynccontextmanager
    async def _opened(
        self, key: str, access: Access, manifest: Manifest, launch: Launch
    ) -> AsyncIterator[Launch]:
        """A launch with the relay's address, at which this access is open for one call."""
        address = {str(manifest.owner_browser_env): await self._relay.address(key)}
        access.browser = self._pool.running.get(access.person_id)
        self._access[key] = access
        try:
            yield replace(launch, variables=launch.variables | address)
        finally:
            access.is_in_call = False


def _driver_in(conversation_id: str) -> str:
    """The driver as a holder. The screen names the same one, and so finds its page still open."""
    return f"driver {conversation_id}"


def _must_end(person_id: str, screen_for: str, tx: Transaction) -> bool:
    """Whether its person is stopped, or has left the screen without handing it back."""
    card = tx.db.get(Approval, screen_for) if screen_for else None
    is_abandoned = screen_for and not (card and card.state in ("PENDING", "EXECUTING"))
    return bool(is_abandoned or directory.stopped(tx, tx.get(Person, person_id)))
