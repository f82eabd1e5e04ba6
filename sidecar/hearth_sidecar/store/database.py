"""The store, and the transaction through which everything reads and writes it.

There is one writer at a time, and every verdict is a write. So what grows with a member's data
is computed in `Transaction.aside`, and written in `Store.batch`es."""

import asyncio
import hashlib
import hmac
import logging
import threading
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from sqlalchemy import CursorResult, Engine, Executable, delete
from sqlmodel import Session, SQLModel, select

from hearth.wire.base import fingerprint
from hearth_sidecar.base.home import Home

from . import engines
from .keys import KeyRing
from .leftovers import Eraser
from .sealed import OwnedRow, Unreadable, decrypt, encrypt
from .tables import HOUSE, House

log = logging.getLogger(__name__)

Table = TypeVar("Table", bound=SQLModel)
Result = TypeVar("Result")

_MAX_ASIDES = 50  # for one request; any more are computed in its transaction
_PAUSE_SECONDS = 0.025  # after a batch; a writer in another process looks about this often
_MAX_GIVE_WAY_SECONDS = 0.05  # at a time, since that writer may be waiting for this very reader


class _StepAside(BaseException):
    """Leaves the transaction. Not an Exception, which a handler might catch on the way."""

    def __init__(self, key: Hashable, work: Callable[["Transaction"], Any]) -> None:
        self.key, self.work = key, work


class Store:
    def __init__(
        self, home: Home, engine: Engine, keys: KeyRing, clock: Callable[[], float] = time.time
    ) -> None:
        self.home = home
        self.engine = engine
        self.keys = keys
        self.clock = clock
        self.on_work: Callable[[], None] = lambda: None  # called once outbox rows are committed
        self.wake_indexer: Callable[[], None] | None = None  # set where one runs: in the sidecar
        self.asked_at = time.monotonic()  # of the latest request, to which slow work gives way
        self._turnstile = threading.RLock()  # fairer and quicker than SQLite's busy polling
        # One thread, since they would queue at the turnstile anyway, and not in order.
        self._in_turn = ThreadPoolExecutor(1, thread_name_prefix="store")
        self._aside = ThreadPoolExecutor(engines.MAX_READERS, thread_name_prefix="aside")
        self.eraser = Eraser(engine, self._turnstile)

    @contextmanager
    def transaction(self) -> Iterator["Transaction"]:
        with self._locked() as tx:
            yield tx
        _tidy_up(tx.after_release)

    @contextmanager
    def batch(self) -> Iterator["Transaction"]:
        """One of many short transactions. Whoever waited for it goes before the next."""
        with self.transaction() as tx:
            yield tx
        time.sleep(_PAUSE_SECONDS)

    @contextmanager
    def _locked(self) -> Iterator["Transaction"]:
        if not self._turnstile.acquire(timeout=engines.WAIT_SECONDS):
            raise engines.locked(self.engine)
        try:
            with (
                engines.explained(self.engine),
                Session(self.engine, expire_on_commit=False) as session,
                session.begin(),
            ):
                session.connection()  # takes the writers' lock
                transaction = Transaction(self, session)
                yield transaction
            _tidy_up(transaction.after_commit)
        finally:
            self._turnstile.release()

    @contextmanager
    def reading(self) -> Iterator["Transaction"]:
        """For long reads: the store as of the first query, holding nobody up. Nothing is saved."""
        with (
            engines.explained(self.engine),
            Session(engines.snapshot(self.engine), autoflush=False) as session,
        ):
            yield _Reader(self, session, self._turnstile)

    async def run(self, work: Callable[["Transaction"], Result]) -> Result:
        """One transaction, off the event loop. It is begun anew after each of its asides."""
        in_thread = asyncio.get_running_loop().run_in_executor
        asides: dict[Hashable, Future[Any]] = {}

        def transact(asked_at: float) -> tuple["Transaction", Result]:
            if time.monotonic() - asked_at > engines.WAIT_SECONDS:
                raise engines.locked(self.engine)
            with self._locked() as tx:
                tx.asides = asides
                return tx, work(tx)

        while True:
            self.asked_at = time.monotonic()
            try:
                tx, result = await in_thread(self._in_turn, transact, self.asked_at)
                break
            except _StepAside as step:
                asides[step.key] = done = self._aside.submit(self._read, step.work)
            await asyncio.gather(asyncio.wrap_future(done), return_exceptions=True)
        if tx.after_release:
            await in_thread(self._aside, _tidy_up, tx.after_release)
        return result

    async def read(self, work: Callable[["Transaction"], Result]) -> Result:
        """`reading`, off the event loop."""
        return await asyncio.wrap_future(self._aside.submit(self._read, work))

    def _read(self, work: Callable[["Transaction"], Result]) -> Result:
        with self.reading() as tx:
            return work(tx)

    def erase_leftovers(self) -> None:
        self.eraser.attempt()

    def close(self) -> None:
        self.engine.dispose()


def _tidy_up(actions: dict[str, Callable[[], None]]) -> None:
    for action in actions.values():
        try:
            action()
        except Exception as error:  # what is committed must not be reported as failed
            log.error("Tidying up after a commit failed: %s", error)


class Transaction:
    def __init__(self, store: Store, session: Session) -> None:
        self.store = store
        self.db = session
        self.now = store.clock()
        self.after_commit: dict[str, Callable[[], None]] = {}  # quick, and before the next writer
        self.after_release: dict[str, Callable[[], None]] = {}  # slow, and beside other writers
        self.asides: dict[Hashable, Future[Any]] | None = None  # those done, under `Store.run`
        self._data_keys: dict[str, bytes] = {}
        self._held: list[SQLModel] = []  # the session's own cache is weak

    @property
    def can_step_aside(self) -> bool:
        return self.asides is not None and len(self.asides) < _MAX_ASIDES

    def aside(self, key: Hashable, work: Callable[["Transaction"], Result]) -> Result:
        """The result of slow `work`, which reads a snapshot while others use the store.

        Under `Store.run` this transaction is rolled back, and its handler runs again once the
        result is there. So `key` must be the same then, and `work` must not count on anything
        that this transaction wrote. Elsewhere `work` simply runs here."""
        if self.asides and key in self.asides:
            result: Result = self.asides[key].result()
            return result
        if not self.can_step_aside:
            return work(self)
        self.db.expunge_all()  # or the rollback would empty the rows that `work` refers to
        raise _StepAside(key, work)

    def give_way(self) -> None:
        """Between two steps of slow work. A writer has nobody to give way to."""

    def add(self, row: Table) -> Table:
        self.db.add(row)
        return row

    def get(self, table: type[Table], key: str | None) -> Table:
        row = self.db.get_one(table, key)
        self._held.append(row)
        return row

    def held(self, rows: list[Table]) -> list[Table]:
        """These rows, which `get` then finds without a query."""
        self._held += rows
        return rows

    def all(self, table: type[Table], *where: Any, order: Any = None) -> list[Table]:
        return list(self.db.exec(select(table).where(*where).order_by(order)))

    def first(self, table: type[Table], *where: Any, order: Any = None) -> Table | None:
        return self.db.exec(select(table).where(*where).order_by(order).limit(1)).first()

    def delete_all(self, table: type[SQLModel], *where: Any) -> None:
        self.db.exec(delete(table).where(*where).execution_options(synchronize_session="fetch"))

    def execute(
        self, statement: Executable, values: Any = None
    ) -> "CursorResult[*tuple[Any, ...]]":
        """Without the mapper, for many rows or every call. Loaded rows do not see its changes."""
        self.db.flush()
        return self.db.connection().execute(statement, values)

    def sql(self, statement: str, *values: object) -> Sequence[Any]:
        """Plain SQL that both databases read, with `?` for values. Only for what every verdict
        does, where it makes a model round 2 ms quicker than `execute` (docs/benchmarks.md)."""
        self.db.flush()
        return engines.on_the_driver(self.db.connection(), statement, values)

    @property
    def house(self) -> House:
        return self.get(House, HOUSE)

    def invalidate_snapshots(self) -> None:
        self.house.version += 1

    def seal(self, row: OwnedRow, column: str, text: str) -> None:
        setattr(row, column, self.encrypt(row, column, text))

    def unseal(self, row: OwnedRow, column: str) -> str:
        sealed = getattr(row, column)
        return "" if sealed is None else self.decrypt(row, column, sealed)

    def encrypt(self, row: OwnedRow, part: str, text: str) -> str:
        data = text.encode("utf-8", "replace")
        return encrypt(self._data_key(row.owner_id), row.place(part), data)

    def decrypt(self, row: OwnedRow, part: str, sealed: str) -> str:
        self.give_way()  # every long read of personal content passes here, row by row
        return decrypt(self._data_key(row.owner_id), row.place(part), sealed).decode()

    def subkey(self, owner_id: str, purpose: str) -> str:
        return hmac.new(self._data_key(owner_id), purpose.encode(), hashlib.sha256).hexdigest()

    def fingerprint_key(self, owner_id: str) -> str:
        return self.subkey(owner_id, "fingerprints")

    def fingerprint(self, owner_id: str, value: str) -> str:
        return fingerprint(self.fingerprint_key(owner_id), value)

    def _data_key(self, owner_id: str) -> bytes:
        # Cached for one transaction only, so a destroyed key is gone at once in every process.
        if owner_id not in self._data_keys:
            rows = self.sql("SELECT * FROM data_key WHERE owner_id = ?", owner_id)
            if not rows:
                raise Unreadable
            self._data_keys[owner_id] = self.store.keys.unwrap(rows[0])
        return self._data_keys[owner_id]


class _Reader(Transaction):
    """It holds no lock, but shares the interpreter, which a writer must win back at each query."""

    def __init__(self, store: Store, session: Session, turnstile: "threading.RLock") -> None:
        super().__init__(store, session)
        self._turnstile = turnstile
        self._began_at, self._waited = time.monotonic(), 0.0

    def give_way(self) -> None:
        """Let a writer finish, unless half of this reader's time has gone in waiting already."""
        now = time.monotonic()
        if self._waited <= (now - self._began_at) / 2:
            if self._turnstile.acquire(timeout=_MAX_GIVE_WAY_SECONDS):
                self._turnstile.release()
            self._waited += time.monotonic() - now
