"""Sharing an account by part: its owner's choice, and asking for it."""

from dataclasses import dataclass

from hearth.wire import connectors as wire
from hearth.wire.base import Declined, digest
from hearth.wire.i18n import one_line, quoted
from hearth_sidecar.core.people import directory, lookup
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.people.wording import button
from hearth_sidecar.store import damage
from hearth_sidecar.store.database import Transaction

from . import accepted, connections, translations, vault
from .answers import Answer
from .launch import Launch
from .manifest import Manifest, SharedParts
from .tables import Connection, Connector

MAX_LISTED_PARTS = 50
_KEY_CHARACTERS = 8  # with a connection's id and a verb, it must fit a button


@dataclass(frozen=True, repr=False)
class Choosing:
    """What it takes to list an account's parts for its owner."""

    connector: accepted.Accepted
    declared: SharedParts
    launch: Launch
    secrets: tuple[str, ...]

    def parts_in(self, answer: Answer) -> dict[str, str] | None:
        """Names by id, or None when the service gave no list."""
        items = answer.data.get(self.declared.items)
        if answer.failure or not isinstance(items, list):
            return None
        value, label = self.declared.value, self.declared.label
        return {
            str(item[value]): one_line(str(item.get(label) or item[value]))
            for item in items
            if isinstance(item, dict) and value in item
        }


def owned(tx: Transaction, account: str, connection_id: str) -> Connection:
    return lookup.own(tx, Connection, connection_id, directory.speaker(tx, account).id)


def begin(tx: Transaction, request: wire.ChooseParts) -> Choosing:
    """Stopping takes effect here, so that it never waits for the service."""
    connection = owned(tx, request.account, request.id)
    connector = accepted.of(tx.get(Connector, connection.connector_id))
    declared = connector.manifest.shared_parts
    if declared is None or connector.manifest.single_binding:
        raise Declined("connections.not_shareable")
    if request.action == "unshare":
        chosen = connections.shared_parts(tx, connection)
        kept = {part: name for part, name in chosen.items() if _key(part) != request.key}
        _store(tx, connection, kept, "connection.unshare")
    credentials = lookup.required(vault.load_if_readable(tx, connection), "connections.unusable")
    return Choosing(
        connector, declared, connector.launch(credentials), connector.secrets_among(credentials)
    )


def finish(tx: Transaction, request: wire.ChooseParts, listed: dict[str, str] | None) -> wire.Parts:
    """Share the part that was tapped, if the service still has it, and show them all."""
    connection = owned(tx, request.account, request.id)
    chosen = connections.shared_parts(tx, connection)
    if request.action == "share" and listed is not None:
        tapped = {part: name for part, name in listed.items() if _key(part) == request.key}
        if len(tapped) != 1:
            raise Declined("chat.not_found")
        chosen |= tapped
        _store(tx, connection, chosen, "connection.share")
    shown = dict(list((listed or {}).items())[:MAX_LISTED_PARTS])
    return wire.Parts(
        parts=tuple(
            wire.Part(key=_key(part), name=name, shared=part in chosen)
            for part, name in (chosen | shown).items()
        ),
        reachable=listed is not None,
    )


def close_unless_it_fits(tx: Transaction, connection: Connection, manifest: Manifest) -> None:
    """A yes to the whole account, or to parts, says nothing about the other way of sharing."""
    same_way = (manifest.shared_parts is None) == (connection.shared_parts is None)
    if connection.shared and not (manifest.shareable and same_way):
        connections.share_parts(tx, connection, {})
        connection.must_choose = manifest.shareable
        connections.changed(tx, "connection.unshare", connection, "cli", for_owner=False)


def ask_to_choose(tx: Transaction) -> None:
    """Tell each owner once that their sharing was closed, as soon as they can choose again."""
    damage.each(tx, tx.all(Connection, Connection.must_choose), _ask)


def _ask(tx: Transaction, connection: Connection) -> None:
    connector = accepted.of(tx.get(Connector, connection.connector_id))
    owner = tx.get(Person, connection.owner_id)
    if connector.unchanged and directory.direct_chat(tx, owner):
        connection.must_choose = False
        verb = "share" if connector.manifest.shared_parts else "show"
        offer = button(owner, "sharing.choose", f"/connections {verb} {connection.id}")
        label = quoted(tx.unseal(connection, "label"))
        title = translations.title(connector.manifest, owner.language)
        directory.notify(tx, owner, "sharing.closed", ((offer,),), title=title, label=label)


def _store(tx: Transaction, connection: Connection, parts: dict[str, str], event: str) -> None:
    if parts != connections.shared_parts(tx, connection):  # a second tap changes nothing
        connections.share_parts(tx, connection, parts)
        connections.changed(tx, event, connection, "chat", for_owner=False)


def _key(part: str) -> str:
    return digest(part)[:_KEY_CHARACTERS]
