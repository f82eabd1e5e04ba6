"""People's connections: who may use which, and making and ending them."""

import json
import secrets
from collections.abc import Collection, Sequence
from urllib.parse import urlsplit

from sqlmodel import col, or_

from hearth.wire.approvals import LINK_TOKEN_BYTES
from hearth.wire.base import Declined
from hearth.wire.browser import is_on_site
from hearth.wire.connectors import Account, ConnectorTool
from hearth.wire.i18n import one_line, quoted
from hearth_sidecar.base.durations import DAY
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.people import agents as definitions
from hearth_sidecar.core.people import directory
from hearth_sidecar.core.people.agent_tables import Agent
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.policy import grants
from hearth_sidecar.core.policy.tables import Grant
from hearth_sidecar.features.browser import logins
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.tables import HOUSE

from . import accepted, translations, vault
from .manifest import Manifest
from .tables import Connection, Connector, FormLink

_MAX_CONNECTIONS = 20
_LINK_SECONDS = 30 * 60
_RECONNECT_LINK_SECONDS = DAY
_UNCONNECTED = ConnectorTool(risk=None)


def visible_to(tx: Transaction, person_id: str) -> list[Connection]:
    found = tx.all(
        Connection,
        or_(Connection.owner_id == person_id, Connection.shared),
        order=col(Connection.created_at),
    )
    return [one for one in tx.held(found) if tx.get(Person, one.owner_id).status == "active"]


def usable(
    tx: Transaction, person_id: str, agents: Sequence[Agent], private: bool
) -> list[Connection]:
    """The connections that all these agents hold. A housemate's reaches the default agent."""

    def holds(agent: Agent, one: Connection) -> bool:
        return agent.id in json.loads(one.agents) if one.owner_id == person_id else agent.is_default

    return [
        one
        for one in visible_to(tx, person_id)
        if (private or one.shared) and all(holds(agent, one) for agent in agents)
    ]


def tools_for(
    tx: Transaction, person_id: str, agents: Sequence[Agent], private: bool
) -> dict[str, ConnectorTool]:
    connectors = accepted.all_accepted(tx)
    held = usable(tx, person_id, agents, private) if connectors else []
    tools = {}
    for connector in connectors:
        accounts = tuple(
            Account(
                id=one.id,
                label=_label_for(tx, one, person_id),
                shared=one.shared,
                own=one.owner_id == person_id,
                pin=pin(one, connector),
            )
            for one in held
            if one.connector_id == connector.manifest.id
        )
        for name, offered in connector.tools.items():
            tools[name] = (
                offered.policy.model_copy(update={"accounts": accounts})
                if accounts
                else _UNCONNECTED
            )
    return tools


def pin(connection: Connection, connector: accepted.Accepted) -> str:
    return f"{connection.id}.{connection.revision}.{connector.pin}"


def mint_link(
    tx: Transaction, person_id: str, connector_id: str, seconds: float = _LINK_SECONDS
) -> str:
    token = secrets.token_hex(LINK_TOKEN_BYTES)
    tx.delete_all(FormLink, FormLink.expires_at < tx.now)
    hashed = tx.fingerprint(HOUSE, token)
    tx.add(
        FormLink(
            token_hash=hashed,
            person_id=person_id,
            connector_id=connector_id,
            expires_at=tx.now + seconds,
        )
    )
    return f"{tx.store.home.settings().public_url}/c/{token}"


def live_link(tx: Transaction, token: str) -> FormLink | None:
    """The link to any form, unless it has expired or its person is no longer active."""
    link = tx.first(
        FormLink, FormLink.token_hash == tx.fingerprint(HOUSE, token), FormLink.expires_at > tx.now
    )
    return link if link and tx.get(Person, link.person_id).status == "active" else None


def link_by_token(tx: Transaction, token: str) -> FormLink | None:
    link = live_link(tx, token)
    return link if link and tx.db.get(Connector, link.connector_id) else None


def establish(tx: Transaction, link: FormLink, label: str, values: dict[str, str]) -> None:
    """Store a connection. Connecting the same account again replaces its credentials."""
    manifest, label = accepted.of(tx.get(Connector, link.connector_id)).manifest, one_line(label)
    own = tx.all(Connection, Connection.owner_id == link.person_id)
    same = (
        one for one in own if (one.connector_id, tx.unseal(one, "label")) == (manifest.id, label)
    )
    connection = next(same, None)
    if connection:
        parts = shared_parts(tx, connection)
        moved = parts and not _same_place(tx, connection, manifest, values)
        connection.revision, connection.dead = connection.revision + 1, False
        if parts:  # sealed anew, for the new revision
            share_parts(tx, connection, {} if moved else parts)
            connection.must_choose = bool(moved)
    elif len(own) >= _MAX_CONNECTIONS:
        raise Declined("connect.too_many")
    else:
        # A housemate's agent gets an account only when its holder attaches it.
        default = definitions.usable(tx, link.person_id)[0]
        current = definitions.current(tx, link.person_id)
        mine = [agent.id for agent in (default, current) if agent.owner_id == link.person_id]
        agents = json.dumps(mine[-1:] if manifest.single_binding else sorted(set(mine)))
        connection = tx.add(
            Connection(
                owner_id=link.person_id, connector_id=manifest.id, agents=agents, created_at=tx.now
            )
        )
    tx.seal(connection, "label", label)
    vault.store(tx, connection, values)
    tx.db.delete(link)
    changed(tx, "connection.made", connection, "link")
    owner = tx.get(Person, link.person_id)
    title = translations.title(manifest, owner.language)
    directory.notify(tx, owner, "connect.done", title=title, label=quoted(label))


def shared_parts(tx: Transaction, connection: Connection) -> dict[str, str]:
    """The names, by id, of the parts that its owner chose to share."""
    return dict(json.loads(tx.unseal(connection, "shared_parts") or "{}"))


def share_parts(tx: Transaction, connection: Connection, parts: dict[str, str]) -> None:
    """With none, nothing of the connection is shared."""
    connection.shared, connection.must_choose, connection.shared_parts = bool(parts), False, None
    if parts:
        tx.seal(connection, "shared_parts", json.dumps(parts))


def disconnect(tx: Transaction, connection: Connection, channel: str) -> None:
    vault.erase(tx, connection)
    changed(tx, "connection.ended", connection, channel)
    tx.db.delete(connection)
    _forget_unused_logins(tx, connection.owner_id)


def _forget_unused_logins(tx: Transaction, person_id: str) -> None:
    """A browser's logins last while some connection of their owner's can use them."""
    own = tx.all(Connection, Connection.owner_id == person_id)
    manifests = [accepted.of(tx.get(Connector, one.connector_id)).manifest for one in own]
    if not any(one.browser_driver for one in manifests):
        hosts = [urlsplit(one.owner_browser_login_url or "").hostname or "" for one in manifests]
        for site, row in logins.of(tx, person_id).items():
            if not any(is_on_site(host, site) for host in hosts):
                logins.forget(tx, row)


def note_dead(tx: Transaction, connection: Connection, title: str) -> None:
    """Mark a connection as dead, and tell its owner once."""
    if not connection.dead:
        connection.dead = True
        link = mint_link(tx, connection.owner_id, connection.connector_id, _RECONNECT_LINK_SECONDS)
        label, owner = quoted(tx.unseal(connection, "label")), tx.get(Person, connection.owner_id)
        directory.notify(tx, owner, "connect.dead", title=title, label=label, link=link)


def changed(
    tx: Transaction,
    event: str,
    connection: Connection,
    channel: str,
    *,
    for_owner: bool = True,
    except_tools: Collection[str] = (),
) -> None:
    """Grants were given for the connection as it was. Sharing changes it only for the others."""
    for grant in grants.live(tx, Grant.connection_id == connection.id):
        if (for_owner or grant.owner_id != connection.owner_id) and grant.tool not in except_tools:
            grants.revoke(tx, grant, channel)
    chain.record(
        tx,
        event,
        person_id=connection.owner_id,
        tool=connection.connector_id,
        channel=channel,
        subject=connection.id,
    )
    tx.invalidate_snapshots()


def _same_place(
    tx: Transaction, connection: Connection, manifest: Manifest, values: dict[str, str]
) -> bool:
    """Whether only secrets differ. At another server, the same ids could name other parts."""
    if (old := vault.load_if_readable(tx, connection)) is None:
        return False
    return all(old.get(one.key) == values.get(one.key) for one in manifest.fields if not one.secret)


def _label_for(tx: Transaction, connection: Connection, person_id: str) -> str:
    label = tx.unseal(connection, "label")
    owner = directory.name_unless_own(tx, connection.owner_id, person_id)
    return f"{owner}: {label}" if owner else label
