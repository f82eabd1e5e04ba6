"""SQLite or PostgreSQL, made to behave alike: one writer at a time, and durable commits."""

from collections import namedtuple
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DatabaseError, DBAPIError, OperationalError

from hearth_sidecar.base.errors import OperatorError
from hearth_sidecar.base.home import Home

WAIT_SECONDS = 10.0
MAX_READERS = 32  # at once; the pool is larger, so that they never leave a writer waiting

_SNAPSHOT = "hearth_snapshot"
_WRITERS_LOCK = int.from_bytes(b"hearth")
# By SQLite's error name or PostgreSQL's SQLSTATE.
_LOCKED = ("SQLITE_BUSY", "SQLITE_LOCKED", "55P03")
_FULL = ("SQLITE_FULL", "53100")
_DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "XX001", "XX002")
_NOT_ALLOWED = ("SQLITE_READONLY", "42501", "25006")


class StoreUnavailable(OperatorError):
    """The database cannot work just now. What was committed before is safe."""


def engine_for(home: Home) -> Engine:
    if url := home.database_url():
        return postgres_engine(url)
    return sqlite_engine(home.database)


def sqlite_engine(file: Path) -> Engine:
    if not file.exists():
        file.touch(mode=0o600)
    engine = create_engine(
        URL.create("sqlite", database=str(file)),
        connect_args={"check_same_thread": False, "timeout": WAIT_SECONDS, "isolation_level": None},
        max_overflow=MAX_READERS,
        hide_parameters=True,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _record: Any) -> None:
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "secure_delete=ON"):
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "begin")
    def lock_at_once(connection: Connection) -> None:
        # Check-then-write is atomic everywhere, against `hearth` commands too.
        on_the_driver(connection, "BEGIN" if _is_snapshot(connection) else "BEGIN IMMEDIATE")

    return engine


def postgres_engine(address: str) -> Engine:
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgresql", "postgres"):
        raise OperatorError("database_url must be like postgresql://USER:PASSWORD@HOST/DATABASE.")
    try:
        engine = create_engine(
            url.set(drivername="postgresql+psycopg"),
            connect_args={"connect_timeout": 5, "client_encoding": "utf8"},
            isolation_level="READ COMMITTED",  # so that a writer sees what it has waited for
            pool_pre_ping=True,
            max_overflow=MAX_READERS,
            hide_parameters=True,
        )
    except ImportError:
        raise OperatorError(
            "database_url needs the `postgres` extra. In a checkout: uv tool install '.[postgres]'"
        ) from None

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _record: Any) -> None:
        connection.execute(f"SET lock_timeout = {round(WAIT_SECONDS * 1000)}")
        connection.execute("SET synchronous_commit = on")
        connection.commit()

    @event.listens_for(engine, "begin")
    def lock_at_once(connection: Connection) -> None:
        if _is_snapshot(connection):
            connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        elif connection.get_execution_options().get("isolation_level") != "AUTOCOMMIT":
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_WRITERS_LOCK})")

    return engine


def snapshot(engine: Engine) -> Engine:
    """An engine whose transactions see the database as of their first query."""
    return engine.execution_options(**{_SNAPSHOT: True})


def on_the_driver(connection: Connection, statement: str, values: Sequence[Any] = ()) -> list[Any]:
    """Run a statement on the driver's own cursor, with SQLAlchemy's errors and named rows."""
    driver = connection.dialect.loaded_dbapi
    if driver.paramstyle != "qmark":
        statement = statement.replace("?", "%s")
    try:
        with closing(connection.connection.cursor()) as cursor:
            cursor.execute(statement, values)
            names = tuple(column[0] for column in cursor.description or ())
            return [_row_type(names)(*row) for row in cursor.fetchall()] if names else []
    except driver.Error as error:
        raise DBAPIError.instance(statement, None, error, driver.Error) from error


@cache
def _row_type(names: tuple[str, ...]) -> Any:
    return namedtuple("Row", names, rename=True)


def erase_leftovers(engine: Engine) -> None:
    """One attempt, for an engine without a store. See `leftovers`."""
    from .leftovers import Eraser

    Eraser(engine, nullcontext()).attempt()


def name_of(engine: Engine) -> str:
    """The database's name, without a password, which a URL can carry in its query too."""
    kind = "PostgreSQL database" if engine.name == "postgresql" else "database"
    return f"{kind} {engine.url.database}"


def locked(engine: Engine) -> StoreUnavailable:
    return StoreUnavailable(
        f"The {name_of(engine)} stayed locked for {WAIT_SECONDS:g} seconds. "
        "Close the program that holds it, and try again."
    )


@contextmanager
def explained(engine: Engine) -> Iterator[None]:
    """Put the machine's faults in words. Mistakes of ours pass as they are."""
    try:
        yield
    except DatabaseError as error:
        if trouble := _trouble(engine, error):
            raise trouble from None
        raise


def _trouble(engine: Engine, error: DBAPIError) -> StoreUnavailable | None:
    cause, name = error.orig, name_of(engine)
    code = getattr(cause, "sqlite_errorname", None) or getattr(cause, "sqlstate", None) or ""
    if code.startswith(_LOCKED):
        return locked(engine)
    if code.startswith(_FULL):
        return StoreUnavailable(f"The disk of the {name} is full. Free some space, and try again.")
    if code.startswith("SQLITE_IOERR"):
        return StoreUnavailable(f"The disk of the {name} is full or failing ({code}).")
    if code.startswith(_DAMAGED):
        return StoreUnavailable(f"The {name} is damaged. Run `hearth restore --replace FILE`.")
    if code.startswith(_NOT_ALLOWED):
        return StoreUnavailable(f"Hearth may not write to the {name}. Make Hearth its owner.")
    if isinstance(error, OperationalError) and code != "SQLITE_ERROR":
        return StoreUnavailable(f"Cannot use the {name}: {str(cause).splitlines()[0].strip()}")
    return None


def _is_snapshot(connection: Connection) -> bool:
    return _SNAPSHOT in connection.get_execution_options()
