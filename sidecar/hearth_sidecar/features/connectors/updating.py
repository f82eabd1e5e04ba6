"""Which cards and grants outlive an update of a built-in connector. Anyone else's keeps none."""

from dataclasses import dataclass
from typing import Any

from hearth.wire.calls import Call
from hearth_sidecar.core.approvals import records
from hearth_sidecar.core.approvals.tables import Approval
from hearth_sidecar.store import damage
from hearth_sidecar.store.database import Transaction

from . import folder
from .accepted import Accepted, Offered

_RISK_FIELDS = {"risk", "outbound", "attended_only", "file_argument"}


@dataclass(frozen=True)
class Update:
    old: Accepted
    new: Accepted

    def keeps_calls(self, tool: str) -> bool:
        """Whether the tool has the same risk, and reads each call that it took as before."""
        old, new = self.old.tools.get(tool), self.new.tools.get(tool)
        if not (old and new and self._is_hearths_own) or old.policy.risk == "financial":
            return False
        before, after = _arguments(old), _arguments(new)
        return (
            old.policy.model_dump(include=_RISK_FIELDS)
            == new.policy.model_dump(include=_RISK_FIELDS)
            and set(old.policy.spans) <= set(new.policy.spans)
            and all(after.get(name) == schema for name, schema in before.items())
            and set(new.schema.parameters["required"]) <= set(old.schema.parameters["required"])
        )

    def keeps_grants(self, tool: str) -> bool:
        """A grant covers later calls too, so a new argument would widen it."""
        return self.keeps_calls(tool) and (
            _arguments(self.old.tools[tool]) == _arguments(self.new.tools[tool])
        )

    def carried_over(self, call: Call) -> Call:
        """The call, pinned to the new files if it may be kept. Otherwise its old pin voids it."""
        connection, _, pin = call.pin.rpartition(".")
        if pin != self.old.pin or not self.keeps_calls(call.tool):
            return call
        return call.model_copy(
            update={
                "pin": f"{connection}.{self.new.pin}",
                "offers": call.offers if self.keeps_grants(call.tool) else (),
                "carried_over": True,
            }
        )

    @property
    def _is_hearths_own(self) -> bool:
        old, new = self.old, self.new
        return (
            new.folder == (folder.built_in() / new.manifest.id).resolve()
            and (
                old.folder == new.folder or old.folder.match("hearth_sidecar/built_in_connectors/*")
            )
            and (old.executable, old.operator_env) == (new.executable, new.operator_env)
        )


def carry_cards_over(tx: Transaction, update: Update) -> None:
    def carry(tx: Transaction, approval: Approval) -> None:
        call = update.carried_over(records.call_of(tx, approval))
        tx.seal(approval, "call", call.model_dump_json())

    waiting = tx.all(Approval, Approval.state == "PENDING")
    damage.each(tx, [one for one in waiting if one.tool in update.old.tools], carry)


def _arguments(tool: Offered) -> dict[str, Any]:
    return {
        name: schema | {"description": ""} if isinstance(schema, dict) else schema
        for name, schema in tool.schema.parameters["properties"].items()
    }
