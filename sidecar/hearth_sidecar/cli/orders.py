"""`hearth orders`."""

import re
from datetime import datetime
from decimal import Decimal
from typing import Annotated

import typer

from hearth_sidecar.base.errors import OperatorError

from .shared import AsJson, household, person_named, print_rows

app = typer.Typer(help="Orders that move money, and their caps.", no_args_is_help=True)

Amount = Annotated[str | None, typer.Option(metavar="N")]


@app.command()
def cap(
    name: Annotated[str, typer.Argument(help="An adult.")],
    currency: Annotated[str, typer.Argument(help="Such as KRW or USD.")],
    per_order: Amount = None,
    per_day: Amount = None,
) -> None:
    """Set a person's caps in one currency. Both start at zero, which allows no order."""
    from hearth.wire.orders import CURRENCY, amount_words
    from hearth_sidecar.features.connectors import order_caps

    currency = currency.upper()
    if not re.fullmatch(CURRENCY, currency):
        raise OperatorError(f"{currency!r} is not a currency's code, such as KRW or USD.")
    if per_order is None and per_day is None:
        raise OperatorError("Name a cap, such as --per-order 500 --per-day 1000.")
    amounts = _amount("--per-order", per_order), _amount("--per-day", per_day)
    with person_named(name) as (tx, person):
        if person.role == "child" and any(amounts):
            raise OperatorError(f"{person.name} is a child, and children cannot order.")
        stored = order_caps.set_cap(tx, person.id, currency, *amounts)
    each, daily = Decimal(stored.per_order), Decimal(stored.per_day)
    if each and daily:
        limits = f"{amount_words(each, currency)} at once and {amount_words(daily, currency)} a day"
        print(f"{person.name} may order {limits}.")
    else:
        print(f"{person.name} cannot order in {currency} until both caps are above zero.")
    if (own := stored.in_force) != stored.maximum:
        print(
            f"{person.name} has chosen less, which only they can raise: "
            f"{amount_words(own.per_order, currency)} at once and "
            f"{amount_words(own.per_day, currency)} a day."
        )


@app.command("caps")
def list_caps(as_json: AsJson = False) -> None:
    """List every cap, and how much of today's is used."""
    from hearth_sidecar.core.people import directory
    from hearth_sidecar.features.connectors import order_caps
    from hearth_sidecar.features.connectors.order_tables import OrderCap

    with household() as tx:
        rows = [
            {
                "name": person.name,
                "currency": one.currency,
                "per_order": one.per_order,
                "per_day": one.per_day,
                "own_per_order": one.own_per_order or "",
                "own_per_day": one.own_per_day or "",
                "used_today": f"{order_caps.used_today(tx, person.id, one.currency):f}",
            }
            for person in directory.everyone(tx)
            for one in tx.all(OrderCap, OrderCap.owner_id == person.id, order=OrderCap.currency)
        ]
    print_rows(rows, as_json, "No caps are set, so nobody can order. See `hearth orders cap`.")


@app.command("list")
def list_orders(as_json: AsJson = False) -> None:
    """List the approved orders: when, whose, how much and how they ended, but not what for."""
    from hearth_sidecar.core.approvals.tables import Approval
    from hearth_sidecar.core.people.tables import Person
    from hearth_sidecar.features.connectors.order_tables import GuardedOrder

    with household() as tx:
        rows = [
            {
                "at": datetime.fromtimestamp(one.confirmed_at)
                .astimezone()
                .isoformat(" ", "seconds"),
                "name": tx.get(Person, one.owner_id).name,
                "amount": tx.unseal(one, "amount"),
                "currency": one.currency,
                "state": tx.get(Approval, one.approval_id).state,
                "ticket_redeemed": one.redeemed_at is not None,
            }
            for one in tx.all(GuardedOrder, order=GuardedOrder.confirmed_at)
            if one.confirmed_at is not None
        ]
    print_rows(rows, as_json, "No order has been approved.")


def _amount(option: str, text: str | None) -> Decimal | None:
    from hearth.wire.orders import amount_from

    try:
        return None if text is None else amount_from(text)
    except ValueError:
        raise OperatorError(f"{option} takes plain digits, such as 1200 or 99.50.") from None
