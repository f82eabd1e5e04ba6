"""What several commands need: the home, the store, and tables or JSON."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hearth_sidecar.base.errors import OperatorError

if TYPE_CHECKING:
    from hearth_sidecar.base.home import Home
    from hearth_sidecar.core.people.tables import Person
    from hearth_sidecar.store.database import Transaction

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def current_home() -> "Home":
    from hearth_sidecar.base.home import Home

    return Home.from_environment()


def installed_home() -> "Home":
    home = current_home()
    home.settings()  # says so if Hearth is not installed
    return home


@contextmanager
def household(*, only_reading: bool = False) -> Iterator["Transaction"]:
    """One transaction on the store. A running sidecar notices the change by itself."""
    from hearth.wire.base import Declined
    from hearth.wire.i18n import say
    from hearth.wire.languages import SOURCE_LANGUAGE
    from hearth_sidecar.core.household import open_store

    store = open_store(current_home())
    try:
        with store.reading() if only_reading else store.transaction() as tx:
            yield tx
    except Declined as declined:
        raise OperatorError(say(SOURCE_LANGUAGE, declined.message, **declined.params)) from None
    finally:
        store.close()


@contextmanager
def person_named(name: str) -> Iterator[tuple["Transaction", "Person"]]:
    """`household`, for a command about one person."""
    from hearth_sidecar.core.people import directory

    with household() as tx:
        yield tx, directory.named(tx, name)


def print_rows(rows: Sequence[dict[str, Any]], as_json: bool, when_empty: str) -> None:
    if as_json:
        print(json.dumps(rows, indent=2, ensure_ascii=False))
        return
    if not rows:
        print(when_empty)
        return
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    from hearth.wire.i18n import visible

    table = Table(*(Column(name.upper(), overflow="fold") for name in rows[0]), box=None)
    for row in rows:
        table.add_row(*(Text(visible(_cell(value))) for value in row.values()))
    console = Console()
    console.width = console.width if console.is_terminal else 200
    console.print(table)


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else ""
    if isinstance(value, dict):
        return " ".join(f"{name}={_cell(inner)}" for name, inner in value.items())
    return ",".join(value) if isinstance(value, list | tuple) else str(value)
