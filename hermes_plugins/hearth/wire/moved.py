"""Import paths of earlier releases, which still lead to their code."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from pkgutil import resolve_name
from types import CodeType, ModuleType
from typing import Any

# A package's row covers those of its modules that have none of their own.
MODULES = {
    "hearth.front_door": "hearth.ingress",
    "hearth.front_door.courier": "hearth.ingress.outbox_worker",
    "hearth.posting": "hearth.http_client",
    "hearth.spaces.lending": "hearth.spaces.file_staging",
    "hearth.wire.words": "hearth.wire.i18n",
    "hearth_sidecar.agents": "hearth_sidecar.features.agents",
    "hearth_sidecar.agents.definitions": "hearth_sidecar.core.people.agents",
    "hearth_sidecar.agents.tables": "hearth_sidecar.core.people.agent_tables",
    "hearth_sidecar.alarm": "hearth_sidecar.app.alarm",
    "hearth_sidecar.approvals": "hearth_sidecar.core.approvals",
    "hearth_sidecar.approvals.tools": "hearth_sidecar.app.approval_tools",
    "hearth_sidecar.attention": "hearth_sidecar.app.now",
    "hearth_sidecar.attention.follow_ups": "hearth_sidecar.features.follow_ups.follow_ups",
    "hearth_sidecar.attention.items": "hearth_sidecar.features.now_items",
    "hearth_sidecar.attention.now": "hearth_sidecar.app.now.now",
    "hearth_sidecar.attention.tables": "hearth_sidecar.features.follow_ups.tables",
    "hearth_sidecar.audit": "hearth_sidecar.core.audit",
    "hearth_sidecar.backup": "hearth_sidecar.ops.backup",
    "hearth_sidecar.backup.layout": "hearth_sidecar.core.backup_file.layout",
    "hearth_sidecar.backup.packing": "hearth_sidecar.core.backup_file.packing",
    "hearth_sidecar.backup.recovery_key": "hearth_sidecar.core.backup_file.recovery_key",
    "hearth_sidecar.backup.writing": "hearth_sidecar.core.backup_file.writing",
    "hearth_sidecar.checks": "hearth_sidecar.features.checks",
    "hearth_sidecar.checks.concluding": "hearth_sidecar.features.checks.results",
    "hearth_sidecar.checks.looking": "hearth_sidecar.features.checks.start",
    "hearth_sidecar.clock": "hearth_sidecar.app.clock",
    "hearth_sidecar.connectors": "hearth_sidecar.features.connectors",
    "hearth_sidecar.connectors.carrying": "hearth_sidecar.features.connectors.file_transfer",
    "hearth_sidecar.connectors.lock": "hearth_sidecar.features.connectors.authorization",
    "hearth_sidecar.demo": "hearth_sidecar.ops.demo",
    "hearth_sidecar.doctor": "hearth_sidecar.ops.doctor",
    "hearth_sidecar.durations": "hearth_sidecar.base.durations",
    "hearth_sidecar.errors": "hearth_sidecar.base.errors",
    "hearth_sidecar.feedback": "hearth_sidecar.core.feedback",
    "hearth_sidecar.files": "hearth_sidecar.base.files",
    "hearth_sidecar.home": "hearth_sidecar.base.home",
    "hearth_sidecar.household": "hearth_sidecar.core.household",
    "hearth_sidecar.install": "hearth_sidecar.ops.install",
    "hearth_sidecar.install.changes": "hearth_sidecar.hermes.changes",
    "hearth_sidecar.install.hermes_home": "hearth_sidecar.hermes.hermes_home",
    "hearth_sidecar.install.inside_hermes": "hearth_sidecar.hermes.inside_hermes",
    "hearth_sidecar.install.record": "hearth_sidecar.hermes.record",
    "hearth_sidecar.install.telegram_bot": "hearth_sidecar.hermes.telegram_bot",
    "hearth_sidecar.ledger": "hearth_sidecar.features.ledger",
    "hearth_sidecar.logs": "hearth_sidecar.base.logs",
    "hearth_sidecar.mcp_server": "hearth_sidecar.app.mcp_server",
    "hearth_sidecar.mcp_shortcut": "hearth_sidecar.app.mcp_server",
    "hearth_sidecar.memory": "hearth_sidecar.features.memory",
    "hearth_sidecar.memory.keeper": "hearth_sidecar.features.memory.indexer",
    "hearth_sidecar.memory.moving": "hearth_sidecar.features.memory.import_export",
    "hearth_sidecar.memory.shelves": "hearth_sidecar.features.memory.index_cache",
    "hearth_sidecar.orders": "hearth_sidecar.features.connectors",
    "hearth_sidecar.orders.caps": "hearth_sidecar.features.connectors.order_caps",
    "hearth_sidecar.orders.guard": "hearth_sidecar.features.connectors.order_guard",
    "hearth_sidecar.orders.preparing": "hearth_sidecar.features.connectors.order_preparing",
    "hearth_sidecar.orders.tables": "hearth_sidecar.features.connectors.order_tables",
    "hearth_sidecar.orders.tickets": "hearth_sidecar.features.connectors.order_tickets",
    "hearth_sidecar.outbox": "hearth_sidecar.core.outbox",
    "hearth_sidecar.outbox.outage": "hearth_sidecar.app.outbox.outage",
    "hearth_sidecar.outbox.parcels": "hearth_sidecar.app.outbox.handlers",
    "hearth_sidecar.outbox.tools": "hearth_sidecar.app.outbox.tools",
    "hearth_sidecar.page": "hearth_sidecar.app.page",
    "hearth_sidecar.people": "hearth_sidecar.core.people",
    "hearth_sidecar.people.invites": "hearth_sidecar.app.people.invites",
    "hearth_sidecar.people.leaving": "hearth_sidecar.app.people.offboarding",
    "hearth_sidecar.people.tools": "hearth_sidecar.app.people.tools",
    "hearth_sidecar.policy": "hearth_sidecar.core.policy",
    "hearth_sidecar.reports": "hearth_sidecar.features.reports",
    "hearth_sidecar.research": "hearth_sidecar.features.research",
    "hearth_sidecar.research.telling": "hearth_sidecar.features.research.notifications",
    "hearth_sidecar.research.worker": "hearth_sidecar.cli.research_worker",
    "hearth_sidecar.runs": "hearth_sidecar.core.runs",
    "hearth_sidecar.runs.endings": "hearth_sidecar.app.runs.endings",
    "hearth_sidecar.runs.errands": "hearth_sidecar.core.runs.background_runs",
    "hearth_sidecar.runs.opening": "hearth_sidecar.app.runs.opening",
    "hearth_sidecar.runs.recording": "hearth_sidecar.app.runs.recording",
    "hearth_sidecar.runs.snapshots": "hearth_sidecar.app.runs.snapshots",
    "hearth_sidecar.runs.tools": "hearth_sidecar.app.runs.tools",
    "hearth_sidecar.schedule": "hearth_sidecar.features.schedule",
    "hearth_sidecar.schedule.firing": "hearth_sidecar.app.firing",
    "hearth_sidecar.server": "hearth_sidecar.app.server",
    "hearth_sidecar.serving": "hearth_sidecar.store.tool_registry",
    "hearth_sidecar.spaces": "hearth_sidecar.features.spaces",
    "hearth_sidecar.spaces.desk": "hearth_sidecar.features.spaces.session",
    "hearth_sidecar.spaces.tidying": "hearth_sidecar.features.spaces.cleanup",
    "hearth_sidecar.store.rotation": "hearth_sidecar.ops.backup.rotation",
    "hearth_sidecar.upkeep": "hearth_sidecar.app.upkeep",
    "hearth_sidecar.yaml_edits": "hearth_sidecar.base.yaml_edits",
    "hearth_sidecar.yaml_file": "hearth_sidecar.base.yaml_file",
}

# Names that left their module, or whose first form now lives elsewhere.
_CARDS = "hearth_sidecar.app.card_table"
NAMES = {
    "hearth_sidecar.approvals.asking": {"ask": f"{_CARDS}:ask"},
    "hearth_sidecar.approvals.deciding": {
        name: f"{_CARDS}:{name}" for name in ("decide", "withdraw", "expire_overdue")
    },
    "hearth_sidecar.connectors.lock": {"claim": "hearth_sidecar.core.approvals.executing:claim"},
    "hearth_sidecar.mcp_shortcut": {
        "answering_calls": f"{__name__}:_sdk_alone",
        "Caller": "collections.abc:Callable",
    },
    "hearth_sidecar.runs.snapshots": {
        "connector_facts": "hearth_sidecar.features.connectors.authorization:connector_facts"
    },
}
# Names that changed within their module: the old module, the old name and the new.
RENAMED = {
    "hearth.front_door.courier": {"Courier": "OutboxWorker"},
    "hearth_sidecar.memory.keeper": {"Keeper": "Indexer"},
    "hearth_sidecar.outbox.parcels": {"Parcel": "Handler"},
    "hearth_sidecar.research.jobs": {"MOST_ATTEMPTS": "MAX_ATTEMPTS"},
    "hearth_sidecar.spaces.desk": {"Desk": "Session"},
    "hearth_sidecar.spaces.frozen": {"MOST_FILES": "MAX_FILES"},
}


def _sdk_alone(sdk: object, call: object) -> object:
    return sdk  # which answers every call itself


def new_name(old: str) -> str | None:
    package, _, module = old.rpartition(".")
    return MODULES.get(old) or (f"{MODULES[package]}.{module}" if package in MODULES else None)


class _SplitModule(ModuleType):
    """An old module, some of whose names went to another place than the rest."""

    def __getattr__(self, name: str) -> Any:
        if place := NAMES[self.__name__].get(name):
            return resolve_name(place)
        return getattr(import_module(str(new_name(self.__name__))), name)


class _Importer:
    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if new_name(name) else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        return _SplitModule(spec.name) if spec.name in NAMES else None

    def exec_module(self, old: ModuleType) -> None:
        new = import_module(str(new_name(old.__name__)))
        for was, name in RENAMED.get(old.__name__, {}).items():
            setattr(new, was, getattr(new, name))
        if hasattr(new, "__path__"):
            old.__path__ = []  # a package of its own, as its modules went different ways
        elif old.__name__ not in NAMES:
            sys.modules[old.__name__] = new

    def get_code(self, name: str) -> CodeType:
        """What `python -m` runs."""
        source = f"import runpy; runpy.run_module({new_name(name)!r}, run_name='__main__')"
        return compile(source, name, "exec")


_IMPORTER = _Importer()


def install() -> None:
    if _IMPORTER not in sys.meta_path:
        sys.meta_path.insert(0, _IMPORTER)
