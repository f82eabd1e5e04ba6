"""A model call's row in the ledger: opened before the call, and closed with what it used."""

from typing import Any

from sqlalchemy import Select, bindparam, func, insert, select, update
from sqlmodel import col

from hearth.wire import ledger as wire
from hearth.wire.base import Done
from hearth_sidecar.base.durations import DAY
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.runs.tables import Conversation, Errand, Run
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.sealed import new_id
from hearth_sidecar.store.tables import HOUSE, House

from . import budgets, pricing
from .tables import LedgerEntry

FAILED = "model.failed"  # the audit's event, whose subject is the cause

_ABANDONED_AFTER_SECONDS = 1200  # a turn's ten minutes, and the plugin's five of trying to report
_USUAL_INPUT_TOKENS = 5000
_WHOSE: "Select[*tuple[Any, ...]]" = select(
    col(Run.id).label("run_id"),
    *(col(one) for one in (Run.person_id, Run.agent_id, Run.tier, Conversation.errand_id)),
).join(Conversation, col(Conversation.id) == Run.conversation_id)
_NOBODYS = {"run_id": "", "person_id": HOUSE, "agent_id": "", "tier": "", "errand_id": ""}
_SCHEDULE = select(col(Errand.subject)).filter_by(id=bindparam("errand_id"), kind="task")
_OPEN = insert(LedgerEntry).values(schedule_id=func.coalesce(_SCHEDULE.scalar_subquery(), ""))
_CHANGE = update(LedgerEntry).filter_by(id=bindparam("entry_id"))
_CLOSE = _CHANGE.filter_by(status="open").returning(
    col(LedgerEntry.run_id), col(LedgerEntry.person_id), col(LedgerEntry.own_account)
)
_FLAT_RATE = select(col(House.flat_rate))
_CHANGE_LIVE_RUN = update(Run).filter_by(id=bindparam("run_id"), ended_at=None)


def open_entry(
    tx: Transaction,
    *,
    run_id: str,
    person_id: str,
    agent_id: str,
    tier: str,
    errand_id: str,
    own_account: bool = False,
) -> str:
    entry_id = new_id()
    whose = {"run_id": run_id, "person_id": person_id, "agent_id": agent_id, "tier": tier}
    entry = {"id": entry_id, "at": tx.now, "errand_id": errand_id, "own_account": own_account}
    tx.execute(_OPEN, entry | whose)
    return entry_id


def meter(tx: Transaction, request: wire.Meter) -> Done:
    run_id = _close(tx, request)
    if run_id:
        status = "failed" if _has_failed(request) else "running"
        tx.execute(_CHANGE_LIVE_RUN, {"run_id": run_id, "status": status})
    return Done(ok=run_id is not None)


def meter_other(tx: Transaction, request: wire.OtherCall) -> Done:
    if tx.db.get(LedgerEntry, request.entry_id):
        return Done(ok=False)
    in_session = _WHOSE.where(col(Conversation.session_id) == request.session_id)
    run = (
        tx.execute(_WHOSE.where(col(Run.id) == request.run_id)).first()
        or tx.execute(in_session.order_by(col(Run.started_at).desc()).limit(1)).first()
    )
    entry = {"id": request.entry_id, "at": tx.now, "own_account": request.own_account}
    tx.execute(_OPEN, entry | (run._asdict() if run else _NOBODYS))
    return Done(ok=_close(tx, request) is not None)


def close_abandoned(tx: Transaction) -> None:
    """Count each call whose report never came, as after a crash, like its person's last one."""
    overdue = col(LedgerEntry.at).between(tx.now - DAY, tx.now - _ABANDONED_AFTER_SECONDS)
    for entry in tx.all(LedgerEntry, overdue, LedgerEntry.status == "open"):
        last = tx.first(
            LedgerEntry,
            col(LedgerEntry.at).between(entry.at - 30 * DAY, entry.at),
            LedgerEntry.person_id == entry.person_id,
            LedgerEntry.status == "done",
            order=col(LedgerEntry.at).desc(),
        )
        like = last or LedgerEntry(
            at=entry.at, run_id="", person_id="", agent_id="", input_tokens=_USUAL_INPUT_TOKENS
        )
        reading = wire.Meter(
            entry_id=entry.id,
            model=like.model,
            provider=like.provider,
            tokens=wire.Tokens(input=like.input_tokens, output=like.output_tokens, estimated=True),
            failure=wire.INTERRUPTED,
            micro_usd=like.micro_usd,
            flat_rate=like.flat_rate,
        )
        _close(tx, reading)


def _has_failed(reading: wire.Meter) -> bool:
    return bool(reading.failure) or reading.tokens is None


def _close(tx: Transaction, reading: wire.Meter) -> str | None:
    """Count an open entry, and return its run's id. None if it was closed before."""
    status = "failed" if _has_failed(reading) else "done"
    named = reading.model_dump(include={"entry_id", "model", "provider"})
    closed = tx.execute(_CLOSE, named | {"status": status}).first()
    if closed is None:
        return None
    run_id, person_id, own_account = closed
    if reading.failure not in ("", wire.INTERRUPTED):
        whose = {"run_id": run_id, "person_id": "" if person_id == HOUSE else person_id}
        chain.record(tx, FAILED, subject=reading.failure, **whose)
    if tokens := reading.tokens:
        price, version = reading.micro_usd, "reported"
        if price is None:
            price, version = pricing.micro_usd(reading, tokens), pricing.VERSION
        house_is_flat = tx.execute(_FLAT_RATE).scalar_one()
        flat_rate = (house_is_flat and not own_account) or pricing.is_flat_rate(reading)
        counted = {
            "input_tokens": tokens.input,
            "output_tokens": tokens.output,
            "cache_read_tokens": tokens.cache_read,
            "cache_write_tokens": tokens.cache_write,
            "estimated": tokens.estimated,
            "micro_usd": price,
            "pricing_version": version,
            "flat_rate": flat_rate,
        }
        tx.execute(_CHANGE, {"entry_id": reading.entry_id, **counted})
        # A list price of zero, as for a free model, would never reach a money cap.
        billed, count = 0 if flat_rate else price or 0, tokens.input + tokens.output
        amounts: dict[wire.Unit, int] = {
            "micro_usd": billed,
            "tokens": count,
            "unpriced": 0 if billed else count,
        }
        budgets.charge(tx, person_id, amounts, own_account)
    return str(run_id)
