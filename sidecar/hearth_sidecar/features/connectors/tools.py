import json

from hearth.wire import connectors as wire
from hearth.wire.base import Declined, Done, Speaker
from hearth_sidecar.core.people import agents, directory, lookup
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.tool_registry import Toolbox

from . import accepted, connections, sharing, translations
from .tables import Connection, Connector

tools = Toolbox()


@tools.serve(wire.LIST_CONNECTIONS)
def list_connections(tx: Transaction, request: Speaker) -> wire.Connections:
    person = directory.speaker(tx, request.account)
    return wire.Connections(
        connections=tuple(_view(tx, one, person) for one in connections.visible_to(tx, person.id)),
        services={
            one.manifest.id: translations.title(one.manifest, person.language)
            for one in accepted.all_accepted(tx)
        },
        housemates=tuple(
            directory.view(one) for one in directory.active(tx) if one.id != person.id
        ),
    )


@tools.serve(wire.START_CONNECTING)
def start_connecting(tx: Transaction, request: wire.StartConnecting) -> wire.ConnectLink:
    person = directory.speaker(tx, request.account)
    row = lookup.required(tx.db.get(Connector, request.connector))
    link = connections.mint_link(tx, person.id, row.id)
    local = not tx.store.home.settings().card_links
    title = translations.title(accepted.of(row).manifest, person.language)
    return wire.ConnectLink(title=title, link=link, local=local)


@tools.serve(wire.CHANGE_CONNECTION)
def change_connection(tx: Transaction, request: wire.ChangeConnection) -> Done:
    connection = sharing.owned(tx, request.account, request.id)
    person = tx.get(Person, connection.owner_id)
    manifest = accepted.of(tx.get(Connector, connection.connector_id)).manifest
    if request.action == "disconnect":
        connections.disconnect(tx, connection, "chat")
        return Done(ok=True)
    if request.action == "unshare":
        connections.share_parts(tx, connection, {})
    elif request.action == "share":
        if not manifest.shareable or manifest.single_binding:
            raise Declined("connections.not_shareable")
        if manifest.shared_parts:
            raise Declined("sharing.by_part")
        connection.shared = True
    else:
        usable = agents.usable(tx, person.id)
        agent = next(
            (one for one in usable if request.agent and one.id.startswith(request.agent)), None
        )
        agent = agent or agents.find(tx, person.id, request.agent)
        others = [one for one in json.loads(connection.agents) if one != agent.id]
        if request.action == "attach":
            others = [*([] if manifest.single_binding else others), agent.id]
        connection.agents = json.dumps(others)
    for_owner = request.action not in ("share", "unshare")
    connections.changed(tx, f"connection.{request.action}", connection, "chat", for_owner=for_owner)
    return Done(ok=True)


def _view(tx: Transaction, connection: Connection, person: Person) -> wire.ConnectionView:
    connector = accepted.of(tx.get(Connector, connection.connector_id))
    kinds = {
        translations.words(connector.manifest, one.policy.title or one.own_name, person.language): (
            "read" if one.policy.risk == "read" else "write" if one.policy.spans else "outbound"
        )
        for one in connector.tools.values()
    }
    return wire.ConnectionView(
        id=connection.id,
        connector=connection.connector_id,
        title=translations.title(connector.manifest, person.language),
        label=tx.unseal(connection, "label"),
        state="changed" if not connector.unchanged else "dead" if connection.dead else "ready",
        owner=directory.name_unless_own(tx, connection.owner_id, person.id),
        shared=connection.shared,
        shareable=connector.manifest.shareable,
        by_part=connector.manifest.shared_parts is not None,
        shared_parts=tuple(connections.shared_parts(tx, connection).values()),
        agents=json.loads(connection.agents),
        tools=kinds,
    )
