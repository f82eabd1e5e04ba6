"""A model call's row in the ledger: opened before the call, and closed with what it used."""

from typing import Any

from sqlalchemy import Select, select
from sqlmodel import col

from hearth.wire import ledger as wire
from hearth.wire.base import Done
from hearth_sidecar.base.durations import DAY
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.runs.tables import Conversation, Run
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.sealed import new_id
from hearth_sidecar.store.tables import HOUSE

from . import budgets, pricing
from .tables import LedgerEntry

FAILED = "model.failed"  # the audit's event, whose subject is the cause

_ABANDONED_AFTER_SECONDS = 1200  # a turn's ten minutes, and the plugin's five of trying to report
_USUAL_INPUT_TOKENS = 5000
_WHOSE: "Select[*tuple[Any, ...]]" = select(
    *map(col, (Run.id, Run.person_id, Run.agent_id, Run.tier, Conversation.errand_id))
).join(Conversation, col(Conversation.id) == Run.conversation_id)
_NOBODYS = ("", HOUSE, "", "", "")
_OPEN = """
    INSERT INTO ledger (
        id, at, own_account, run_id, person_id, agent_id, tier, schedule_id, status, provider,
        model, input_tokens, cache_read_tokens, cache_write_tokens, output_tokens, estimated,
        flat_rate, pricing_version
    ) VALUES (
        ?, ?, ?, ?, ?, ?, ?,
        coalesce((SELECT subject FROM errand WHERE id = ? AND kind = 'task'), ''), 'open', '',
        '', 0, 0, 0, 0, false, false, ''
    )"""
_CLOSE = """
    UPDATE ledger SET status = ?, model = ?, provider = ? WHERE id = ? AND status = 'open'
    RETURNING run_id, person_id, own_account"""
_COUNT = """
    UPDATE ledger SET input_tokens = ?, output_tokens = ?, cache_read_tokens = ?,
        cache_write_tokens = ?, estimated = ?, micro_usd = ?, pricing_version = ?, flat_rate = ?
    WHERE id = ?"""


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
    tx.sql(_OPEN, entry_id, tx.now, own_account, run_id, person_id, agent_id, tier, errand_id)
    return entry_id


def meter(tx: Transaction, request: wire.Meter) -> Done:
    run_id = _close(tx, request)
    if run_id:
        status = "failed" if _has_failed(request) else "running"
        tx.sql("UPDATE run SET status = ? WHERE id = ? AND ended_at IS NULL", status, run_id)
    return Done(ok=run_id is not None)


def meter_other(tx: Transaction, request: wire.OtherCall) -> Done:
    if tx.db.get(LedgerEntry, request.entry_id):
        return Done(ok=False)
    in_session = _WHOSE.where(col(Conversation.session_id) == request.session_id)
    run = (
        tx.execute(_WHOSE.where(col(Run.id) == request.run_id)).first()
        or tx.execute(in_session.order_by(col(Run.started_at).desc()).limit(1)).first()
    )
    tx.sql(_OPEN, request.entry_id, tx.now, request.own_account, *(run or _NOBODYS))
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
    closed = tx.sql(_CLOSE, status, reading.model, reading.provider, reading.entry_id)
    if not closed:
        return None
    run_id, person_id, own_account = closed[0]
    if reading.failure not in ("", wire.INTERRUPTED):
        whose = {"run_id": run_id, "person_id": "" if person_id == HOUSE else person_id}
        chain.record(tx, FAILED, subject=reading.failure, **whose)
    if tokens := reading.tokens:
        price, version = reading.micro_usd, "reported"
        if price is None:
            price, version = pricing.micro_usd(reading, tokens), pricing.VERSION
        ((house_is_flat,),) = tx.sql("SELECT flat_rate FROM house")
        flat_rate = bool(house_is_flat and not own_account) or pricing.is_flat_rate(reading)
        counts = (tokens.input, tokens.output, tokens.cache_read, tokens.cache_write)
        tx.sql(_COUNT, *counts, tokens.estimated, price, version, flat_rate, reading.entry_id)
        # A list price of zero, as for a free model, would never reach a money cap.
        billed, count = 0 if flat_rate else price or 0, tokens.input + tokens.output
        amounts: dict[wire.Unit, int] = {
            "micro_usd": billed,
            "tokens": count,
            "unpriced": 0 if billed else count,
        }
        budgets.charge(tx, person_id, amounts, own_account)
    return str(run_id)
