"""The sidecar's own authorization. Whatever the plugin says, a write needs an approval or a
grant, and money needs the order guard's own approval."""

import json
from dataclasses import dataclass
from typing import Any

from hearth.wire.base import Declined
from hearth.wire.calls import Call
from hearth.wire.connectors import CONNECTION_ARGUMENT, ConnectorTool
from hearth_sidecar.core.approvals import records
from hearth_sidecar.core.approvals.tables import Approval
from hearth_sidecar.core.people import directory, group, lookup
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.policy import grants
from hearth_sidecar.core.runs import conversations
from hearth_sidecar.core.runs.tables import Run
from hearth_sidecar.features.spaces.folders import Folders
from hearth_sidecar.store.database import Transaction

from . import accepted, browser_keys, connections, order_guard, vault
from .launch import Launch
from .tables import Connection, Connector


@dataclass(frozen=True, repr=False)
class Permit:
    """One tool on one connection, which this run may use."""

    connector: accepted.Accepted
    connection_id: str
    own_name: str
    policy: ConnectorTool
    arguments: dict[str, Any]
    scope: dict[str, str]
    launch: Launch
    secrets: tuple[str, ...]
    pin: str
    granted: bool
    dead: bool
    space: Folders | None
    shared_parts: frozenset[str] = frozenset()
    confined: bool = False  # to the shared parts
    person_id: str = ""
    conversation_id: str = ""
    run_id: str = ""

    @property
    def server_key(self) -> str:
        """A confined view has a process of its own, which never sees the other parts."""
        if self.connector.manifest.browser_driver:
            return driver_key(self.person_id)
        return f"{self.connection_id} shared" if self.confined else self.connection_id


def driver_key(person_id: str) -> str:
    """By person, as the driver also serves those who have only a connector that borrows it."""
    return f"browser {person_id}"


def permit(tx: Transaction, run: Run, tool: str, arguments: str) -> Permit:
    """Permit one call, taking the risk and the accounts from the sidecar's own rows."""
    values = json.loads(arguments)
    connection_id = values.pop(CONNECTION_ARGUMENT, "")
    stopped, policy, granted = connector_facts(tx, run, tool, connection_id)
    if stopped or policy is None:
        raise Declined("connections.unusable")
    named = (one for one in policy.accounts if one.id == connection_id)
    account = lookup.first(named, "connections.unusable")
    if policy.risk == "financial":
        order_guard.check_who_orders(tx, run, connection_id)
    connection = tx.get(Connection, connection_id)
    connector = accepted.of(tx.get(Connector, connection.connector_id))
    credentials = lookup.required(vault.load_if_readable(tx, connection), "connections.unusable")
    own_name = connector.tools[tool].own_name
    if own_name in connector.manifest.previews:
        values.pop(accepted.VERSION_ARGUMENT, None)
    values.pop(browser_keys.GIVEN_ARGUMENT, None)
    zone = connector.manifest.time_zone_argument
    if connector.takes(own_name, zone) and not values.get(zone):
        values[zone] = tx.get(Person, run.person_id).timezone
    parts = frozenset(connections.shared_parts(tx, connection))
    alone = connection.owner_id == run.person_id and conversations.room_of_run(tx, run).is_private
    confined = connector.manifest.shared_parts is not None and not alone
    return Permit(
        connector=connector,
        connection_id=connection_id,
        own_name=own_name,
        policy=policy,
        arguments=values,
        scope=connector.scope_of(credentials),
        launch=connector.launch(credentials, parts if confined else None),
        secrets=connector.secrets_among(credentials),
        pin=account.pin,
        granted=granted,
        dead=connection.dead,
        space=Folders.for_run(tx, run),
        shared_parts=parts,
        confined=confined,
        person_id=run.person_id,
        conversation_id=run.conversation_id,
        run_id=run.id,
    )


def authorised(tx: Transaction, approval_id: str, call: Call) -> Permit:
    approval = tx.get(Approval, approval_id)
    run = tx.get(Run, approval.run_id)
    allowed = permit(tx, run, call.tool, call.arguments)
    if allowed.pin != call.pin or (run.read_only and allowed.policy.risk != "read"):
        raise Declined("connections.unusable")
    if allowed.policy.risk == "financial":
        order_guard.confirmed(tx, approval, call)
    if not (records.was_approved(tx, approval) or (allowed.granted and allowed.policy.spans)):
        raise Declined("connections.no_approval")
    return allowed


def connector_facts(
    tx: Transaction, run: Run, tool: str, connection_id: str
) -> tuple[bool, ConnectorTool | None, bool]:
    """Whether the run is stopped, the tool as it may use it, and whether a grant covers that."""
    room = conversations.room_of_run(tx, run)
    agents = conversations.agents_from_root(tx, run)
    policy = connections.tools_for(tx, run.person_id, agents, room.is_private).get(tool)
    unattended = room.kind == "event"
    stopped = bool(directory.stopped(tx, tx.get(Person, run.person_id)))
    stopped = stopped or group.is_closed_room(tx, room)
    held = grants.for_run(tx, run, room) if policy and policy.spans and len(agents) == 1 else ()
    granted = any(
        (grant.tool, grant.connection) == (tool, connection_id)
        and (grant.unattended or not unattended)
        for grant in held
    )
    return stopped or bool(policy and policy.attended_only and unattended), policy, granted
