"""Backups, keys and pruning."""

import os
import sys
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hearth_sidecar.base.errors import OperatorError

from .shared import current_home, print_rows

if TYPE_CHECKING:
    from hearth_sidecar.base.home import Home
    from hearth_sidecar.store.database import Store

app = typer.Typer()
keys = typer.Typer(help="The key that protects people's data.", no_args_is_help=True)

_KEY_VARIABLE = "HEARTH_RECOVERY_KEY"


@app.command()
def backup(
    file: Annotated[str, typer.Argument(metavar="FILE", help="In a folder, it gets a dated name.")],
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace any file.")] = False,
) -> None:
    """Write the household to one encrypted file, while it runs."""
    from hearth_sidecar.core.audit import chain
    from hearth_sidecar.core.backup_file import writing

    target = _backup_file(os.fspath(file), overwrite)
    with closing(_existing_store()) as store:
        home = store.home
        if target.resolve().is_relative_to(home.path) and target.resolve().parent != home.backups:
            raise OperatorError(f"Keep backups outside {home.path}, best on another disk.")
        left_out = writing.back_up(home, store.engine, target)
        with store.transaction() as tx:
            chain.record(tx, "house.backed_up", channel="cli")
    print(f"Wrote {target} ({target.stat().st_size / 1e6:,.2f} MB).")
    for reason, count in left_out.items():
        print(f"Left out of the workspaces, {reason}: {count}")
    if home.recovery_key.exists():
        print(
            f"Only the recovery key opens it. Move {home.recovery_key} to a safe place off this\n"
            "machine, such as a password manager. Making backups does not need it."
        )


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    key: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help=f"The recovery key. Or set {_KEY_VARIABLE}, or paste it."
        ),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Set aside the household that is here.")
    ] = False,
) -> None:
    """Bring a household back from a backup. It starts paused."""
    from hearth_sidecar.ops.backup import restoring

    home = current_home()
    if not file.is_file():
        raise OperatorError(f"There is no file {file}.")
    restored = restoring.restore(home, file, _recovery_key(home, key), replace=replace)
    made_at = datetime.fromtimestamp(restored.made_at).astimezone()
    print(f"Restored the household as it was on {made_at:%Y-%m-%d at %H:%M %Z}, with these people:")
    print_rows(restored.people, False, "(nobody)")
    for words, count in restored.voided.items():
        print(f"Voided {words}: {count}")
    if restored.audit_problems:
        print("Warning: the backup's audit chain was broken. See `hearth audit verify`.")
    if restored.set_aside:
        print(f"What was here is in {restored.set_aside}. Delete it once all is well.")
    steps = ["Remove or disable again anyone who has left since, and redo later policy changes."]
    steps += [] if home.installed else ["Run `hearth install`."]
    if restored.connectors_to_accept:
        names = ", ".join(restored.connectors_to_accept)
        steps.append(f"Accept again, with `hearth connector add`: {names}.")
    steps += _steps_for_spaces(home, restored.had_spaces) + _steps_for_the_browser(home)
    steps.append("Start the sidecar and the gateway, and run `hearth resume`.")
    print("\nThe household is paused. Next:")
    for number, step in enumerate(steps, 1):
        print(f"  {number}. {step}")


def _steps_for_the_browser(home: "Home") -> list[str]:
    from hearth_sidecar.features.browser import settings as browser

    try:
        current = browser.load(home)
    except OperatorError as mistake:
        return [f"Mend the browser's settings. {mistake}"]
    if current is None:
        return []
    steps = [
        f"The browser is on, with the image {current.image} at {current.engine}. "
        "If this machine lacks that, run `hearth browser build`."
    ]
    if opened := ", ".join(current.also_reachable.values()):
        steps.append(f"Check in {browser.file_of(home)} that it should still reach: {opened}.")
    return steps


def _steps_for_spaces(home: "Home", had_spaces: bool) -> list[str]:
    from hearth_sidecar.features.spaces import settings as spaces

    try:
        current = spaces.load(home)
    except OperatorError as mistake:
        return [f"Mend the spaces' settings. {mistake}"]
    if current is None:  # the backup is from before they were kept
        again = "Run `hearth space build`, and mount any folders again. The files are back."
        return [again] if had_spaces else []
    steps = [
        f"Spaces are on, with the image {current.image} at {current.engine}. "
        "If this machine lacks that, run `hearth space build`."
    ]
    opened = [*(mount.path for mount in current.mounts.values()), *current.also_reachable]
    if opened:
        steps.append(
            f"Check in {spaces.file_of(home)} that spaces should still reach: {', '.join(opened)}."
        )
    return steps


@app.command()
def prune() -> None:
    """Delete old runs and transcripts now, as the sidecar does daily."""
    from hearth_sidecar.app.upkeep import pruning

    with closing(_existing_store()) as store:
        runs, transcripts = pruning.prune(store)
    print(f"Old runs deleted: {runs}. Old transcripts deleted: {transcripts}.")


@keys.command()
def rotate() -> None:
    """Replace the master key, while the household runs. Safe to interrupt and repeat."""
    from hearth_sidecar.ops.backup import rotation

    with closing(_existing_store()) as store:
        key_id = rotation.rotate(store)
    print(f"The master key is now {key_id}, and the old one no longer opens the database.")
    print("Earlier backups still open with the recovery key.")


def _backup_file(named: str, overwrite: bool) -> Path:
    file = Path(named)
    if file.is_dir():
        file /= f"hearth-{datetime.now():%Y-%m-%d-%H%M%S}.age"
    elif named.endswith(("/", "/.")):
        raise OperatorError(f"There is no folder {file}.")
    elif not (file.suffix or file.exists() or overwrite):  # a disk that is not mounted, say
        raise OperatorError(f"There is no folder {file}. For a file, name it {file.name}.age.")
    if not file.parent.is_dir():
        raise OperatorError(f"There is no folder {file.parent}.")
    if file.exists() and not file.is_file():
        raise OperatorError(f"{file} is not a plain file.")
    if file.exists() and not overwrite:
        raise OperatorError(f"{file} exists. Name a new file or a folder, or add --overwrite.")
    return file


def _existing_store() -> "Store":
    """Open the store, if any: a wrong HEARTH_HOME must not back up an empty household."""
    from hearth_sidecar.core.household import open_store

    home = current_home()
    if not (home.key_file.exists() or home.audit_head.exists()):
        raise OperatorError(f"There is no household in {home.path}. Check HEARTH_HOME.")
    return open_store(home)


def _recovery_key(home: "Home", file: Path | None) -> Any:
    from hearth_sidecar.core.backup_file import recovery_key

    if file:
        return recovery_key.from_file(file)
    if text := os.environ.get(_KEY_VARIABLE):
        return recovery_key.parse(text, _KEY_VARIABLE)
    if home.recovery_key.exists():
        return recovery_key.from_file(home.recovery_key)
    if not sys.stdin.isatty():
        raise OperatorError(f"Give the recovery key, with --key FILE or in {_KEY_VARIABLE}.")
    return recovery_key.parse(typer.prompt("Recovery key", hide_input=True), "what you pasted")
