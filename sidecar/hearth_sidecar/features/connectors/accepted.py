"""An accepted connector: its manifest, joined with the tools that its server listed."""

import hashlib
import json
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from hearth.wire.base import ToolSchema, digest
from hearth.wire.connectors import ConnectorTool
from hearth.wire.policy import Risk
from hearth_sidecar.store.database import Transaction

from . import browser_keys, translations
from .folder import Folder, Server, content_hash
from .launch import Launch, Listing
from .manifest import Manifest, ToolPolicy
from .tables import Connector

VERSION_ARGUMENT = "expected_version"  # filled by the host from the preview
TICKET_ARGUMENT = "approval_ticket"  # filled by the host, for a FINANCIAL tool

_MAX_NAME_CHARS = 64
_RISKS: dict[str, Risk] = {"READ": "sensitive", "SENSITIVE": "sensitive", "WRITE": "write"}


@dataclass(frozen=True)
class Offered:
    own_name: str
    policy: ConnectorTool
    schema: ToolSchema


@dataclass(frozen=True)
class Accepted:
    folder: Path
    folder_hash: str
    manifest: Manifest
    server: Server
    listing: Listing
    operator_env: dict[str, str]
    executable: str
    tools: dict[str, Offered]  # by the name that the model sees
    pin: str  # of everything that the operator accepted

    def launch(self, values: dict[str, str], only: Collection[str] | None = None) -> Launch:
        """`only` confines the server to those parts of the account."""
        loaded = Folder(self.folder, self.manifest, self.server)
        whole = Launch.of(
            loaded, self.executable, values, self.operator_env, self.listing, self.pin
        )
        if only is None or self.manifest.shared_parts is None:
            return whole
        confined = {self.manifest.shared_parts.env: json.dumps(sorted(only))}
        return replace(whole, variables=whole.variables | confined)

    def secrets_among(self, values: dict[str, str]) -> tuple[str, ...]:
        return tuple(values.get(field.key, "") for field in self.manifest.fields if field.secret)

    def scope_of(self, values: dict[str, str]) -> dict[str, str]:
        """The arguments that tie an order to the account that was connected."""
        guard = self.manifest.execution_guard
        return {one.arg: values.get(one.field, "") for one in guard.scope_fields} if guard else {}

    def takes(self, tool: str, argument: str) -> bool:
        return argument in self.listing[tool]["parameters"].get("properties", ())

    @property
    def unchanged(self) -> bool:
        try:
            return content_hash(self.folder) == self.folder_hash
        except OSError:
            return False


def model_name(connector_id: str, tool: str) -> str:
    name = re.sub(r"[^A-Za-z0-9_]", "_", f"{connector_id}__{tool}")
    shortened = f"{name[:55]}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"
    return name if len(name) <= _MAX_NAME_CHARS else shortened


def all_accepted(tx: Transaction) -> list[Accepted]:
    return [of(row) for row in tx.held(tx.all(Connector, order=Connector.id))]


def browser_driver(tx: Transaction) -> Accepted | None:
    row = tx.db.get(Connector, browser_keys.DRIVER)
    return of(row) if row and of(row).manifest.browser_driver else None


def of(row: Connector) -> Accepted:
    stored = (row.manifest, row.server, row.listed_tools, row.operator_env)
    return _parsed(row.folder, row.folder_hash, row.executable, *stored)


@lru_cache(maxsize=64)
def _parsed(
    folder: str,
    folder_hash: str,
    executable: str,
    manifest_json: str,
    server: str,
    listed: str,
    env: str,
) -> Accepted:
    manifest, listing = Manifest.model_validate_json(manifest_json), json.loads(listed)
    offered = (_offer(manifest, name, listing[name]) for name in listing)
    return Accepted(
        Path(folder),
        folder_hash,
        manifest,
        Server.model_validate_json(server),
        listing,
        json.loads(env),
        executable,
        {one.schema.name: one for one in offered if one},
        digest(f"{folder_hash} {executable} {listed} {env}"),
    )


def _offer(manifest: Manifest, name: str, listed: dict[str, Any]) -> Offered | None:
    """A tool as the model gets it. None if undeclared, destructive, money or the host's own."""
    policy = manifest.policy_of(name)
    hidden = policy.needs == "always" if policy else manifest.default_tool_policy == "deny"
    hidden = hidden or bool(manifest.setup and name == manifest.setup.tool)
    hidden = hidden or (manifest.browser_driver and name in browser_keys.HOST_TOOLS)
    if hidden or name in (*manifest.previews.values(), *manifest.undo.values()):
        return None
    parameters = _lean(listed["parameters"], hide=VERSION_ARGUMENT * (name in manifest.previews))
    parameters["properties"].pop(browser_keys.GIVEN_ARGUMENT, None)
    if (zone := manifest.time_zone_argument) in parameters["required"]:
        parameters["required"].remove(zone)
    if isinstance(asked := parameters["properties"].get(zone), dict) and asked.get("readOnly"):
        del parameters["properties"][zone]
    schema = ToolSchema(
        name=model_name(manifest.id, name),
        description=(policy.description if policy else "") or listed["description"],
        parameters=parameters,
    )
    rule = _rule(policy) if policy else ConnectorTool(risk=None)
    if manifest.execution_guard and name == manifest.execution_guard.prepare_tool:
        # It only reads, but calling it is how the model asks for an order.
        rule = ConnectorTool(title=rule.title, risk="financial", attended_only=True)
    watch = manifest.watch
    has_own_account = "account" in parameters["properties"]
    on_a_card = () if rule.risk == "read" else (rule.title, *rule.labels.values())
    extras = {
        "translations": translations.of_texts(manifest, on_a_card),
        "only_verifies": name == manifest.verify.tool and not parameters["properties"],
        "watch_filter": watch.filter if watch and name == watch.tool else "",
        "attended_only": rule.attended_only or manifest.owner_browser_env is not None,
        "opens_sites": manifest.browser_driver and name == "open",
        "has_preview": name in manifest.previewers,
        "wordless": manifest.shared_parts.wordless if manifest.shared_parts else (),
        "file_argument": manifest.attaches.get(name, ""),
        "account_argument": "hearth_account" if has_own_account else "account",
    }
    return Offered(name, rule.model_copy(update=extras), schema)


def _rule(policy: ToolPolicy) -> ConnectorTool:
    return ConnectorTool(
        title=policy.title,
        risk="read" if policy.is_free_read else _RISKS[policy.risk],
        outbound=bool(policy.outbound),
        spans=policy.spans,
        attended_only=policy.attended_only,
        labels=policy.arg_labels,
    )


def _lean(parameters: dict[str, Any], hide: str) -> dict[str, Any]:
    """A schema without the titles and empty defaults that every request would pay for."""

    def untitled(schema: Any) -> Any:
        if not isinstance(schema, dict):
            return schema
        return {k: v for k, v in schema.items() if k != "title" and (v or k != "default")}

    properties = parameters.get("properties", {})
    return {
        **untitled(parameters),
        "properties": {name: untitled(one) for name, one in properties.items() if name != hide},
        "required": [name for name in parameters.get("required", ()) if name != hide],
    }
