"""Ticking items off by name, at once or on a card, and taking a change back."""

from sqlmodel import col

from hearth.wire import list_names
from hearth.wire import lists as wire
from hearth.wire.base import Declined
from hearth.wire.calls import Call, encode_arguments
from hearth.wire.memory import ListItemView, list_title
from hearth_sidecar.base.durations import DAY
from hearth_sidecar.core.approvals import asking
from hearth_sidecar.core.approvals.handlers import Approved, CardHandler
from hearth_sidecar.core.runs.tables import Run
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.sealed import new_id

from . import list_messages, lists
from .access import Access
from .tables import ListItem

_MAX_UNDO_SECONDS = DAY  # after which a ticked item is deleted


def tick_named(tx: Transaction, access: Access, request: wire.TickItems) -> wire.Ticked:
    everything, key = lists.everything(tx, access), list_names.key_of(request.list)
    on_list = [item for item in everything if list_names.key_of(item.list) == key]
    elsewhere = [] if request.list and on_list else everything
    chosen = {item.id: item for item in on_list if request.clear}
    missing, ambiguous = [], []
    for said in request.items:
        found = list_names.matching(said, on_list) or list_names.matching(said, elsewhere)
        if len(found) == 1:
            chosen[found[0].id] = found[0]
        elif found:
            ambiguous.append(said)
        else:
            missing.append(said)
    items = list(chosen.values())
    pending = request.needs_card(items)
    if pending:
        asking.ask(tx, access.person, _card(access, items, request), access.run)
    elif items:
        tick_off(tx, access, items)
    return wire.Ticked(
        count=0 if pending else len(items),
        pending=pending,
        missing=tuple(missing),
        ambiguous=tuple(ambiguous),
    )


def tick_off(tx: Transaction, access: Access, items: list[ListItemView]) -> None:
    change_id = new_id()
    for item in items:
        lists.mark_ticked(tx, tx.get(ListItem, item.id), change_id)
    lists.changed(tx, access, "list.ticked", [item.id for item in items])
    lists.confirm(tx, access, "lists.ticked", items, change_id)


def undo(tx: Transaction, access: Access, change_id: str) -> list[ListItemView]:
    """Take back an addition or a tick, or the tick of one item. Returns the items concerned."""
    ticked_item = (col(ListItem.id) == change_id) & col(ListItem.ticked_at).is_not(None)
    rows = tx.all(ListItem, (col(ListItem.change_id) == change_id) | ticked_item)
    if not rows:
        raise Declined("lists.changed_since")
    listed = {(item.list, item.text.casefold()) for item in lists.everything(tx, access)}
    items = [lists.view(tx, access, row) for row in sorted(rows, key=lambda row: row.position)]
    for item in items:
        row = tx.get(ListItem, item.id)
        if item.ticked and (item.list, item.text.casefold()) not in listed:
            row.ticked_at, row.change_id = None, ""
        else:
            tx.db.delete(row)
    lists.changed(tx, access, "list.undone", [item.id for item in items])
    return items


def prune(tx: Transaction) -> None:
    old = col(ListItem.ticked_at) < tx.now - _MAX_UNDO_SECONDS
    if tx.first(ListItem, old):
        tx.delete_all(ListItem, old)
        list_messages.refresh(tx)


def _card(access: Access, items: list[ListItemView], request: wire.TickItems) -> Call:
    titles = dict.fromkeys(list_title(item.list, access.person.language) for item in items)
    shown = {"items": ", ".join(item.text for item in items), "list": ", ".join(titles)}
    return Call(
        tool=wire.TICK_TOOL,
        arguments=encode_arguments(shown),
        why=request.ask_because,
        origin=request.origin,
        subject=" ".join(item.id for item in items),
    )


def _tick_approved(tx: Transaction, yes: Approved) -> bool:
    """Tick off what the card showed, and nothing that was added since."""
    access = Access.of_run(tx, tx.get(Run, yes.approval.run_id))
    shown = yes.call.subject.split()
    try:
        items = [item for item in lists.everything(tx, access) if item.id in shown]
    except Declined:
        return False
    if items:
        tick_off(tx, access, items)
    return bool(items)


CARD = CardHandler(
    "tool",
    _tick_approved,
    only_if=lambda call: call.tool == wire.TICK_TOOL,
    sends_receipt="on_success",
)
