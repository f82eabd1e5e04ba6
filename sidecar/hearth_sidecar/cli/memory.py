"""`hearth memory`. Nothing here shows or accepts a memory: that is for its owner, in chat."""

from pathlib import Path
from typing import Annotated

import typer

from hearth_sidecar.base.errors import OperatorError

from .shared import household, person_named

app = typer.Typer(help="People's memories.", no_args_is_help=True)


@app.command("import")
def import_files(
    name: str,
    files: Annotated[
        list[Path],
        typer.Argument(help="Markdown or text notes, an export, or Hermes's MEMORY.md or USER.md."),
    ],
) -> None:
    """Send a person one card on which to review and accept the notes in these files."""
    import asyncio

    from hearth_sidecar.core.people import directory
    from hearth_sidecar.features.memory import import_export
    from hearth_sidecar.store.database import Transaction

    contents = [(file.name, file.read_bytes()) for file in files]

    def offer(tx: Transaction) -> tuple[str, int]:
        person = directory.named(tx, name)
        if directory.direct_chat(tx, person) is None:
            raise OperatorError(f"{person.name} has no chat yet in which to review these notes.")
        return person.name, import_export.import_files(tx, person, contents)

    with household(only_reading=True) as opened:
        owner, count = asyncio.run(opened.store.run(offer))  # which reads the files aside
    if count:
        notes = "1 note" if count == 1 else f"{count} notes"
        print(f"{owner} gets a card with {notes}, and has 24 hours to accept it.")
    else:
        print(f"There is nothing in there that {owner}'s memory lacks.")


@app.command()
def budget(name: str, characters: Annotated[int | None, typer.Argument()] = None) -> None:
    """Show or set how much of a person's memory goes into each model request."""
    from hearth.wire.memory import LARGEST_BUDGET, SMALLEST_BUDGET
    from hearth_sidecar.features.memory import index_cache

    if characters is not None and not SMALLEST_BUDGET <= characters <= LARGEST_BUDGET:
        raise OperatorError(f"A budget is {SMALLEST_BUDGET} to {LARGEST_BUDGET} characters.")
    with person_named(name) as (tx, person):
        shelf = index_cache.shelf(tx, person.id)
        shelf.budget = characters or shelf.budget
    print(f"Each of {person.name}'s requests holds up to {shelf.budget} characters of memory.")
