"""Caps, and how much of each is used. Days and months are those of the household's time zone."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from sqlmodel import col, select

from hearth.wire.ledger import Limit, Period, Unit
from hearth.wire.money import limit_words
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.people import directory
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.people.wording import button
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.tables import HOUSE

from .tables import Cap, Spend

PERIODS: tuple[Period, ...] = ("day", "month")
UNITS: tuple[Unit, ...] = ("micro_usd", "tokens", "unpriced")
USD = 1_000_000

_ADD = """
    INSERT INTO spend (owner_id, span, micro_usd, tokens, unpriced, top_ups)
    VALUES (?, ?, ?, ?, ?, 0) ON CONFLICT (owner_id, span) DO UPDATE SET
        micro_usd = spend.micro_usd + excluded.micro_usd,
        tokens = spend.tokens + excluded.tokens,
        unpriced = spend.unpriced + excluded.unpriced
    RETURNING *"""
_ZONE = """
    SELECT timezone FROM person WHERE role = 'admin' AND status != 'removed'
    ORDER BY status != 'active', created_at LIMIT 1"""
_WARNING_SHARE = 0.8
_PERSON_DEFAULTS = {
    ("day", "micro_usd"): 5 * USD,
    ("month", "micro_usd"): 50 * USD,
    ("day", "unpriced"): 3_000_000,
}
_HOUSE_DEFAULTS = {
    ("day", "micro_usd"): 20 * USD,
    ("month", "micro_usd"): 200 * USD,
    ("day", "unpriced"): 12_000_000,
}


class Span(NamedTuple):
    name: str
    starts_at: float
    ends_at: float


def spans(tx: Transaction) -> dict[Period, Span]:
    """The zone is the first active admin's, so that nobody else can reset a cap by moving."""
    zone = next((admin.timezone for admin in tx.sql(_ZONE)), "UTC")
    now = datetime.fromtimestamp(tx.now, ZoneInfo(zone))
    day = now.replace(hour=0, minute=0, second=0, microsecond=0)
    month = day.replace(day=1)
    next_month = (month + timedelta(days=32)).replace(day=1)
    return {
        "day": Span(f"{day:%Y-%m-%d}", day.timestamp(), (day + timedelta(days=1)).timestamp()),
        "month": Span(f"{month:%Y-%m}", month.timestamp(), next_month.timestamp()),
    }


def limits(tx: Transaction, *owner_ids: str) -> tuple[Limit, ...]:
    now = spans(tx)
    current = col(Spend.span).in_([span.name for span in now.values()])
    theirs = select(Spend).where(col(Spend.owner_id).in_(owner_ids), current)
    return _limits(tx, now, owner_ids, tx.execute(theirs).all())


def _limits(
    tx: Transaction, now: dict[Period, Span], owner_ids: Sequence[str], rows: Sequence[Any]
) -> tuple[Limit, ...]:
    caps = tx.sql("SELECT * FROM cap")
    spent = {(row.owner_id, row.span): row for row in rows}
    found = []
    for owner_id in owner_ids:
        amounts = _amounts(owner_id, caps)
        for period, span in now.items():
            row = spent.get((owner_id, span.name))
            for unit in UNITS:
                if (amount := amounts.get((period, unit))) is not None:
                    limit = Limit(
                        house=owner_id == HOUSE,
                        period=period,
                        unit=unit,
                        cap=amount + amount * (row.top_ups if row else 0) // 2,
                        used=getattr(row, unit, 0),
                        resets_at=span.ends_at,
                    )
                    found.append(limit)
    return tuple(found)


def charge(
    tx: Transaction, person_id: str, amounts: dict[Unit, int], own_account: bool = False
) -> None:
    """`person_id` is HOUSE for a call that is nobody's in particular."""
    now = spans(tx)
    owners = (person_id,) if own_account else tuple(dict.fromkeys((person_id, HOUSE)))
    added = [amounts[unit] for unit in UNITS]
    rows = [tx.sql(_ADD, one, span.name, *added)[0] for one in owners for span in now.values()]
    after = _limits(tx, now, owners, rows)
    for house in (False, True):
        own = [limit for limit in after if limit.house == house]
        if crossed := _first_to_cross(own, amounts, 1):
            tx.invalidate_snapshots()  # stops every run at its next model call
            _offer_top_up(tx, person_id, crossed)
        elif crossed := _first_to_cross(own, amounts, _WARNING_SHARE):
            for reader in directory.admins(tx) if house else [tx.get(Person, person_id)]:
                budget = limit_words(crossed, reader.language)
                directory.notify(tx, reader, "spend.warning", budget=budget)


def set_cap(tx: Transaction, owner_id: str, period: Period, unit: Unit, amount: int) -> None:
    tx.db.merge(Cap(owner_id=owner_id, period=period, unit=unit, amount=amount))
    subject = f"{period} {unit} {amount}"
    chain.record(tx, "budget.set", person_id=owner_id, channel="cli", subject=subject)
    tx.invalidate_snapshots()


def top_up(tx: Transaction, owner_id: str, admin: Person) -> bool:
    """Add half again to each period that is nearly spent, until that period ends."""
    low = {one.period for one in limits(tx, owner_id) if one.used >= _WARNING_SHARE * one.cap}
    for period in low:
        _spend(tx, owner_id, spans(tx)[period]).top_ups += 1
        chain.record(
            tx,
            "budget.topped_up",
            person_id=owner_id,
            approver_id=admin.id,
            channel="chat",
            subject=period,
        )
    tx.invalidate_snapshots()
    return bool(low)


def _amounts(owner_id: str, caps: Sequence[Cap]) -> dict[tuple[str, str], int]:
    chosen = {(cap.period, cap.unit): cap.amount for cap in caps if cap.owner_id == owner_id}
    amounts = (_HOUSE_DEFAULTS if owner_id == HOUSE else _PERSON_DEFAULTS) | chosen
    if ("day", "tokens") in chosen:  # the operator's own token cap replaces the backstop
        del amounts["day", "unpriced"]
    return amounts


def _spend(tx: Transaction, owner_id: str, span: Span) -> Spend:
    row = tx.db.get(Spend, (owner_id, span.name))
    return row or tx.add(Spend(owner_id=owner_id, span=span.name))


def _first_to_cross(after: list[Limit], added: dict[Unit, int], share: float) -> Limit | None:
    crossing = (one for one in after if one.used - added[one.unit] < share * one.cap <= one.used)
    return next(crossing, None)


def _offer_top_up(tx: Transaction, person_id: str, limit: Limit) -> None:
    name = "" if limit.house else tx.get(Person, person_id).name
    for admin in directory.admins(tx):
        command = f"/spend topup {HOUSE if limit.house else person_id}"
        offer = button(admin, "spend.top_up", command)
        directory.notify(
            tx,
            admin,
            "spend.house_reached" if limit.house else "spend.reached",
            ((offer,),),
            name=name,
            budget=limit_words(limit, admin.language),
        )
