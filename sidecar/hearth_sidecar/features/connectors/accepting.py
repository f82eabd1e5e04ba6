"""The operator's yes to a connector's folder, as it is now."""

import asyncio
import json
import shutil
from pathlib import Path

from hearth_sidecar.base.errors import OperatorError
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.outbox import queue
from hearth_sidecar.store.database import Transaction

from . import accepted, connections, folder, sharing, updating
from .host import NotRunning, Session
from .launch import Launch, Listing
from .manifest import AMBIGUOUS_PROTOCOL, FOREIGN_PROTOCOL_REASON
from .tables import Connection, Connector

_OWN_PYTHON = ("python", "python3")


def examine(
    path: Path, executable: str | None, operator_env: dict[str, str], trial: dict[str, str]
) -> Connector:
    """Load the folder, and start its server once to see which tools it has."""
    loaded, folder_hash = folder.load(path), folder.content_hash(path)
    manifest = loaded.manifest
    if odd := set(operator_env) - set(manifest.operator_env):
        raise OperatorError(f"--env {min(odd)}: the manifest's operator_env does not name it.")
    required = (name for name in manifest.operator_env if loaded.server.env[name] == f"${{{name}}}")
    if missing := [name for name in required if name not in operator_env]:
        raise OperatorError(f"{manifest.id} needs a setting. Add `--env {missing[0]}=VALUE`.")
    program = _program(loaded.server, executable)
    try:
        listing = asyncio.run(_list(Launch.of(loaded, program, trial, operator_env, None)))
    except NotRunning:
        raise OperatorError(
            f"{path / '.mcp.json'}: the server did not start and list its tools. "
            "If it needs credentials even for that, add `--field KEY=VALUE`."
        ) from None
    _check_listing(loaded, listing)
    return Connector(
        id=manifest.id,
        folder=str(path),
        folder_hash=folder_hash,
        manifest=manifest.model_dump_json(),
        server=loaded.server.model_dump_json(),
        listed_tools=json.dumps(listing),
        operator_env=json.dumps(operator_env),
        executable=program,
        accepted_at=0,
    )


def accept(tx: Transaction, row: Connector) -> updating.Update | None:
    """Returns the update, if it replaces a different version."""
    new, stored = accepted.of(row), tx.db.get(Connector, row.id)
    old = accepted.of(stored) if stored else new
    update = updating.Update(old, new) if old.pin != new.pin else None
    for other in accepted.all_accepted(tx):
        if other.manifest.id != row.id and (clash := set(other.tools) & set(new.tools)):
            raise OperatorError(f"{other.manifest.id} has a tool called {min(clash)} already.")
    for connection in tx.all(Connection, Connection.connector_id == row.id):
        if update:
            kept = set(filter(update.keeps_grants, new.tools))
            connections.changed(tx, "connection.updated", connection, "cli", except_tools=kept)
        sharing.close_unless_it_fits(tx, connection, new.manifest)
    if update:
        updating.carry_cards_over(tx, update)
    row.accepted_at = tx.now
    tx.db.merge(row)
    sharing.ask_to_choose(tx)
    _changed(tx, "connector.accepted", row)
    return update


def remove(tx: Transaction, row: Connector) -> None:
    for connection in tx.all(Connection, Connection.connector_id == row.id):
        connections.disconnect(tx, connection, "cli")
    _changed(tx, "connector.removed", row)
    tx.db.delete(row)


def _changed(tx: Transaction, event: str, row: Connector) -> None:
    chain.record(tx, event, tool=row.id, channel="cli", subject=row.folder_hash)
    tx.invalidate_snapshots()
    queue.announce_roster(tx)


def _program(server: folder.Server, chosen: str | None) -> str:
    if server.url or (not chosen and server.command in _OWN_PYTHON):
        return ""
    if not chosen:
        raise OperatorError(
            f"This server runs with `{server.command}`. Name it with `--executable PATH`."
        )
    if found := shutil.which(chosen):
        return str(Path(found).absolute())
    raise OperatorError(f"--executable: there is no program {chosen!r}.")


async def _list(launch: Launch) -> Listing:
    session = Session(launch)
    try:
        return await session.list_tools()
    finally:
        session.end()
        await asyncio.gather(session.task, return_exceptions=True)


def _check_listing(loaded: folder.Folder, listing: Listing) -> None:
    manifest, file = loaded.manifest, loaded.path / "assistant.json"
    if absent := {*manifest.tools, *manifest.helpers} - set(listing):
        raise OperatorError(f"{file}: tools.{min(absent)}: the server has no such tool")
    if unmarked := [name for name in manifest.helpers if not listing[name]["read_only"]]:
        raise OperatorError(f"{file}: tools.{min(unmarked)}: the server must mark it readOnlyHint")
    if guard := manifest.execution_guard:
        filled = {accepted.TICKET_ARGUMENT, *(one.arg for one in guard.scope_fields)}
        for name in guard.operations:
            if lacking := filled - set(listing[name]["parameters"].get("properties", ())):
                if guard.protocol == AMBIGUOUS_PROTOCOL and accepted.TICKET_ARGUMENT in lacking:
                    raise OperatorError(
                        f"{file}: tools.{name}: must take `{accepted.TICKET_ARGUMENT}`. "
                        f"Without it, {FOREIGN_PROTOCOL_REASON}"
                    )
                raise OperatorError(f"{file}: tools.{name}: must take `{min(lacking)}`")
    if len({accepted.model_name(manifest.id, name) for name in listing}) < len(listing):
        raise OperatorError(f"{file}: tools: two names differ only in punctuation")
