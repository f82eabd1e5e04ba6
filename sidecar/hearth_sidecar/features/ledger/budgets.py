"""Caps, and how much of each is used. Days and months are those of the household's time zone."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import product
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from sqlalchemy import bindparam, insert, update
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

_CAPS = select(Cap).where(col(Cap.owner_id).in_(bindparam("owners")))
_CURRENT = col(Spend.owner_id).in_(bindparam("owners")), col(Spend.span).in_(bindparam("spans"))
_SPENT = select(Spend).where(*_CURRENT)
_ADD = (
    update(Spend)
    .where(*_CURRENT)
    .values({unit: getattr(Spend, unit) + bindparam(f"more_{unit}") for unit in UNITS})
    .returning(col(Spend.owner_id), col(Spend.span))
)
_ZONE = (
    select(Person.timezone)
    .where(Person.role == "admin", Person.status != "removed")
    .order_by(col(Person.status) != "active", col(Person.created_at))
    .limit(1)
)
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
    now = datetime.fromtimestamp(tx.now, ZoneInfo(tx.execute(_ZONE).scalar() or "UTC"))
    day = now.replace(hour=0, minute=0, second=0, microsecond=0)
    month = day.replace(day=1)
    next_month = (month + timedelta(days=32)).replace(day=1)
    return {
        "day": Span(f"{day:%Y-%m-%d}", day.timestamp(), (day + timedelta(days=1)).timestamp()),
        "month": Span(f"{month:%Y-%m}", month.timestamp(), next_month.timestamp()),
    }


def limits(tx: Transaction, *owner_ids: str) -> tuple[Limit, ...]:
    return _limits(tx, spans(tx), owner_ids)


def _limits(
    tx: Transaction, now: dict[Period, Span], owner_ids: Sequence[str]
) -> tuple[Limit, ...]:
    caps: Sequence[Any] = tx.execute(_CAPS, {"owners": owner_ids}).all()
    rows = tx.execute(_SPENT, {"owners": owner_ids, "spans": [one.name for one in now.values()]})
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
    before = _limits(tx, now, owners)
    more = {f"more_{unit}": amounts[unit] for unit in UNITS}
    names = [span.name for span in now.values()]
    added = tx.execute(_ADD, {"owners": owners, "spans": names, **more})
    for owner_id, name in set(product(owners, names)) - set(map(tuple, added)):
        tx.execute(insert(Spend), {"owner_id": owner_id, "span": name, **amounts})
    for house in (False, True):
        own = [limit for limit in before if limit.house == house]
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


def _first_to_cross(before: list[Limit], added: dict[Unit, int], share: float) -> Limit | None:
    crossing = (one for one in before if one.used < share * one.cap <= one.used + added[one.unit])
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
