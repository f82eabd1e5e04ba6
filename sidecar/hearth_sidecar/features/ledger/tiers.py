"""Which model a run uses."""

from hearth.wire.base import Declined
from hearth.wire.ledger import TIERS, ModelChoice
from hearth_sidecar.core.audit import chain
from hearth_sidecar.store.database import Transaction

from .tables import Tier


def on_offer(tx: Transaction) -> list[Tier]:
    order = {name: position for position, name in enumerate(TIERS)}
    return sorted(tx.all(Tier), key=lambda tier: (order.get(tier.name, len(order)), tier.name))


def checked(tx: Transaction, name: str) -> str:
    for offered in ("", *(tier.name for tier in on_offer(tx))):
        if offered.casefold() == name.casefold():
            return offered
    raise Declined("tier.unknown")


def resolve(tx: Transaction, name: str) -> ModelChoice:
    """A tier's model. A name that is no longer offered gets none, rather than another."""
    if name and (tier := tx.db.get(Tier, name)):
        return ModelChoice(name=name, model=tier.model, effort=tier.effort)
    return ModelChoice(name=name)


def offer(tx: Transaction, name: str, model: str, effort: str) -> None:
    tx.db.merge(Tier(name=name, model=model, effort=effort))
    _changed(tx, "tier.set", f"{name} {model} {effort}".strip())


def withdraw(tx: Transaction, name: str) -> None:
    tx.delete_all(Tier, Tier.name == name)
    _changed(tx, "tier.unset", name)


def _changed(tx: Transaction, event: str, subject: str) -> None:
    chain.record(tx, event, channel="cli", subject=subject)
    tx.invalidate_snapshots()
