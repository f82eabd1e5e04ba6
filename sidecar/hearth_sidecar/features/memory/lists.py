"""The household's lists. Anyone adds to them, reads them and ticks items off."""

import json
from collections.abc import Sequence
from itertools import groupby

from pydantic import ValidationError
from sqlmodel import col, func, or_, select

from hearth.wire import list_layout, list_names
from hearth.wire import memory as wire
from hearth.wire.base import Declined
from hearth.wire.i18n import one_line, quoted
from hearth.wire.outbox import Notice
from hearth.wire.people import Address
from hearth_sidecar.core.approvals.handlers import CardHandler
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.people import directory, group, lookup
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.people.wording import button
from hearth_sidecar.core.runs import receipts
from hearth_sidecar.core.runs.tables import Run
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.sealed import new_id

from . import list_messages
from .access import Access
from .tables import ListItem, ListMessage

_COLLECTION = "home"  # an agent gets the lists with this one
_MAX_ITEMS = 500
_MAX_RECEIPT_LINE_CHARACTERS = 2500
_NOT_TICKED = col(ListItem.ticked_at).is_(None)


def count(tx: Transaction, access: Access) -> int:
    if _COLLECTION not in access.collections:
        return 0
    return tx.db.exec(select(func.count()).select_from(ListItem).where(_NOT_TICKED)).one()


def read(tx: Transaction, access: Access, name: str) -> list[wire.ListItemView]:
    items = _on_list(everything(tx, access), name)
    if any(item.added_by for item in items):
        access.reads_housemates_words(tx)
    return items


def add(tx: Transaction, access: Access, new: wire.NewItems) -> int:
    person, items = access.person, everything(tx, access)
    name = list_names.name_for(new.list, dict.fromkeys(item.list for item in items))
    lines = (" ".join(line.split()) for line in new.items.splitlines())
    texts = {text.casefold(): text for text in lines if text}
    for item in items:
        if item.list == name:
            texts.pop(item.text.casefold(), None)
    if len(items) + len(texts) > _MAX_ITEMS:
        raise Declined("lists.full")
    if not texts:
        receipts.send(tx, access.run, person, "lists.known", in_room=True)
        return 0
    last = tx.first(ListItem, order=col(ListItem.position).desc())
    added, change_id = [], new_id()
    for position, text in enumerate(texts.values(), last.position + 1 if last else 1):
        row = ListItem(owner_id=person.id, position=position, change_id=change_id)
        tx.seal(row, "list_name", name)
        tx.seal(row, "text", text)
        added.append(wire.ListItemView(id=tx.add(row).id, list=name, text=text, added_by=""))
    changed(tx, access, "list.added", [item.id for item in added])
    confirm(tx, access, "lists.added", added, change_id)
    return len(added)


def add_approved(tx: Transaction, run: Run, arguments: str) -> bool:
    access = Access.of_run(tx, run)
    try:
        given = {k: v for k, v in json.loads(arguments).items() if v is not None}
        add(tx, access, wire.NewItems.model_validate(given))
    except (Declined, ValidationError) as error:
        message = error.message if isinstance(error, Declined) else "lists.unfit"
        directory.notify(tx, access.person, message)
        return False
    return True


def tick(tx: Transaction, access: Access, item_id: str) -> wire.ListItemView:
    row = lookup.required(tx.db.get(ListItem, item_id))
    last_look = view(tx, access, row)
    if not last_look.ticked:  # two people may tap the same item
        mark_ticked(tx, row, new_id())
        changed(tx, access, "list.ticked", [row.id])
    return last_look


def mark_ticked(tx: Transaction, row: ListItem, change_id: str) -> None:
    row.ticked_at, row.change_id = tx.now, change_id


def changed(tx: Transaction, access: Access, event: str, item_ids: Sequence[str]) -> None:
    who = {"event": event, "person_id": access.person.id}
    chain.record_all(tx, [who | {"subject": item_id} for item_id in item_ids])
    list_messages.refresh(tx)


def confirm(
    tx: Transaction, access: Access, message: str, items: list[wire.ListItemView], change_id: str
) -> None:
    person = access.person
    buttons = (
        button(person, "memory.undo", f"/lists undo {change_id}"),
        button(person, "lists.show", "/lists"),
    )
    text = in_words(access, items)
    # After a card, the receipt goes where the card was. The group is told how its request ended.
    here = bool(access.run and access.run.ended_at is None)
    receipts.send(tx, access.run, person, message, (buttons,), in_room=here, text=text)


def in_words(access: Access, items: list[wire.ListItemView]) -> str:
    lines = (
        f"{wire.list_title(name, access.person.language)}: {', '.join(one.text for one in some)}"
        for name, some in groupby(items, lambda item: item.list)
    )
    return quoted("\n".join(one_line(line, _MAX_RECEIPT_LINE_CHARACTERS) for line in lines))


def notice(tx: Transaction, message_id: str) -> Notice | None:
    """A list message as it should read now. None once its chat may no longer see the lists."""
    message = tx.db.get(ListMessage, message_id)
    if message is None:
        return None
    person, chat = tx.get(Person, message.owner_id), Address.model_validate_json(message.chat)
    own_chats = map(directory.chat_of, directory.accounts(tx, person))
    if person.status != "active" or not (chat in own_chats or group.is_open_chat(tx, chat)):
        return None
    items = everything(tx, Access(person), ticked_since=message.shown_at)
    items = _on_list(items, tx.unseal(message, "list_name"))
    page = list_layout.page(chat, items, message.first_item, person.language)
    return page.model_copy(update={"replaces": message.message_id})


def everything(
    tx: Transaction, access: Access, ticked_since: float | None = None
) -> list[wire.ListItemView]:
    if _COLLECTION not in access.collections:
        raise Declined("memory.closed")
    also = () if ticked_since is None else (col(ListItem.ticked_at) >= ticked_since,)
    rows = tx.all(ListItem, or_(_NOT_TICKED, *also), order=col(ListItem.position))
    items = lookup.undamaged(rows, lambda row: view(tx, access, row))
    return sorted(items, key=lambda item: (item.list != wire.SHOPPING, item.list))


def view(tx: Transaction, access: Access, row: ListItem) -> wire.ListItemView:
    name = tx.unseal(row, "list_name")
    return wire.ListItemView(
        id=row.id,
        # It may have been stored before Hearth knew this name for the shopping list.
        list=wire.SHOPPING if list_names.key_of(name) == wire.SHOPPING else name,
        text=tx.unseal(row, "text"),
        added_by=directory.name_unless_own(tx, row.owner_id, access.person.id),
        ticked=row.ticked_at is not None,
    )


def _on_list(items: list[wire.ListItemView], name: str) -> list[wire.ListItemView]:
    """A name that fits no list may be another word for one, so then all are given."""
    key = list_names.key_of(name)
    return [item for item in items if name and list_names.key_of(item.list) == key] or items


CARD = CardHandler(
    "tool",
    lambda tx, yes: add_approved(tx, tx.get(Run, yes.approval.run_id), yes.call.arguments),
    only_if=lambda call: call.tool == wire.LIST_TOOL,
    sends_receipt="always",
)
