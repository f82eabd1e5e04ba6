"""The spaces' MCP tools. They wait on threads of their own, so a slow one delays nobody else."""

import asyncio
import json
import logging
import threading
from collections import defaultdict
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from hearth.wire import spaces as wire
from hearth.wire.base import Declined, Tool
from hearth.wire.connectors import ConnectorResult, StoredCallRef
from hearth_sidecar.core.approvals import executing, records
from hearth_sidecar.core.approvals.tables import Approval
from hearth_sidecar.core.people import directory
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.runs.tables import Run
from hearth_sidecar.store.database import Store, Transaction

from . import cleanup, engine, online
from .commands import Command
from .errors import SpaceError
from .folders import Folders
from .pool import NO_SPACES, Pool
from .session import Session

log = logging.getLogger(__name__)

_TICK_SECONDS = 0.25
_TIDY_SECONDS = 60
_BROKEN = "The space could not be reached. Its operator should run `hearth doctor`."
_WORK: dict[Tool[Any, Any], Callable[[Session, Any], wire.SpaceAnswer]] = {
    wire.RUN: Session.run,
    wire.JOB: Session.job,
    wire.READ: Session.read,
    wire.FETCH: Session.fetch,
    wire.WRITE: Session.write,
    wire.EDIT: Session.edit,
    wire.PUBLISH: Session.publish,
    wire.FREEZE: Session.freeze,
}


class SpaceService:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._pool = Pool(store)
        self._jobs: dict[str, dict[str, Command]] = defaultdict(dict)
        self._threads = ThreadPoolExecutor(128, thread_name_prefix="space")
        self._closed = threading.Event()

    def start(self) -> None:
        chores = {_TICK_SECONDS: self._pool.tick, _TIDY_SECONDS: lambda: cleanup.tidy(self._store)}
        for chore in chores.items():
            threading.Thread(target=self._repeat, args=chore, name="spaces", daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        self._pool.close()

    @property
    def handlers(self) -> dict[Tool[Any, Any], Callable[[Any], Awaitable[Any]]]:
        blocking: dict[Tool[Any, Any], Callable[[Any], Any]] = {
            **{tool: partial(self._in_session, work) for tool, work in _WORK.items()},
            wire.RUN_ONLINE: self._run_online,
        }
        return {tool: partial(self._on_a_thread, handler) for tool, handler in blocking.items()}

    async def _on_a_thread(self, handler: Callable[[Any], Any], request: Any) -> Any:
        return await asyncio.wrap_future(self._threads.submit(handler, request))

    def _in_session(self, work: Callable[[Session, Any], wire.SpaceAnswer], request: Any) -> Any:
        try:
            with self._store.transaction() as tx:
                session = self._session(tx, tx.get(Run, request.run_id))
            return work(session, request)
        except (SpaceError, *engine.FAILURES) as error:
            return wire.SpaceAnswer(ok=False, text=_words(error))

    def _run_online(self, request: StoredCallRef) -> ConnectorResult:
        try:
            with self._store.transaction() as tx:
                call = executing.claim(tx, request.approval_id)
                approval = tx.get(Approval, request.approval_id)
                if call.tool != wire.ONLINE_TOOL or not records.was_approved(tx, approval):
                    raise Declined("connections.no_approval")
                session = self._session(tx, tx.get(Run, approval.run_id))
            given = json.loads(call.arguments)
            worked, text = online.run(
                self._pool,
                session.space,
                session.person_id,
                approval.id,
                given["command"],
                given.get("files", ()),
            )
        except (SpaceError, *engine.FAILURES) as error:
            worked, text = False, _words(error)
        return ConnectorResult(state="SUCCEEDED" if worked else "FAILED", text=text)

    def _session(self, tx: Transaction, run: Run) -> Session:
        person = tx.get(Person, run.person_id)
        if directory.stopped(tx, person):
            raise SpaceError("Everything was halted.")
        space = Folders.for_run(tx, run)
        if space is None:
            raise SpaceError(NO_SPACES)
        jobs = self._jobs[space.id]
        return Session(self._pool, space, jobs, person.id, run.conversation_id, person.timezone)

    def _repeat(self, seconds: float, chore: Callable[[], None]) -> None:
        while not self._closed.is_set():
            try:
                chore()
            except Exception:
                log.exception("Looking after the spaces failed, and will be tried again")
            self._closed.wait(seconds)


def _words(error: Exception) -> str:
    if isinstance(error, SpaceError):
        return str(error)
    log.error("A space failed: %s", error)
    return _BROKEN
