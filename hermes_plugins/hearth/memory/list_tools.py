"""The model's tools for the household's lists."""

import json
from typing import Annotated, Any

from pydantic import Field

from ..gate.outside import as_data
from ..identity.own_tools import OwnTool, ToolArguments, with_receipt
from ..identity.run import Run
from ..wire import list_names, lists
from ..wire import memory as wire

_EVERYTHING = ("all", "*", "everything")  # what a model writes for an item when it means `clear`


class _Add(ToolArguments, wire.NewItems):
    pass


class _Read(ToolArguments):
    list: str = Field(default="all", max_length=40, description="Its name, or 'all'")


class _Tick(ToolArguments):
    items: Annotated[str, Field(max_length=wire.CONTENT_LIMIT, description="One a line")] = ""
    list: str = Field(default="", max_length=40)
    clear: bool = Field(default=False, description="Instead: the whole list")


def _one_shopping_list(values: dict[str, Any]) -> dict[str, Any]:
    """Any name for it becomes the one that the gate knows to say nothing."""
    name = values.get("list")
    is_shopping = isinstance(name, str) and list_names.key_of(name[:80]) == wire.SHOPPING
    return values | {"list": wire.SHOPPING} if name and is_shopping else values


def _add(run: Run, given: _Add) -> dict[str, Any]:
    new = wire.NewItems(items=given.items, list=given.list)
    added = run.sidecar.call(wire.ADD_ITEMS, wire.AddItems(**run.asker, new=new))
    shown = given.items, given.list or wire.SHOPPING
    return with_receipt(run, {"added": added.count}, *shown, in_room=True)


def _read(run: Run, given: _Read) -> dict[str, Any] | str:
    items = run.sidecar.call(wire.READ_LISTS, wire.ReadLists(**run.asker, name=given.list)).items
    by_name: dict[str, list[str]] = {}
    for item in items:
        by_name.setdefault(item.list, []).append(item.text)
    shown = {"lists": by_name}
    if any(item.added_by for item in items):
        return as_data(wire.HOUSEMATE, json.dumps(shown, ensure_ascii=False))
    return shown


def _tick(run: Run, given: _Tick) -> dict[str, Any]:
    means_all = given.items.lower() in _EVERYTHING
    items = () if means_all else tuple(filter(None, map(str.strip, given.items.splitlines())))
    if not (items or given.clear or means_all):
        return {"error": "Name the `items` to tick off, or set `clear` to empty the list."}
    if len(items) > lists.MAX_NAMED_ITEMS:
        return {"error": f"At most {lists.MAX_NAMED_ITEMS} items at once, or set `clear`."}
    typed = run.reading.typed
    request = lists.TickItems(
        **run.asker,
        items=items,
        list=given.list,
        clear=not items,
        ask_because="list_outside" if run.snapshot.mark else "" if typed else "list_indirect",
        unless_named_in=typed[: wire.CONTENT_LIMIT],
        origin=run.latest_origin,
    )
    ticked = run.sidecar.call(lists.TICK_ITEMS, request)
    result: dict[str, Any] = {"hearth": "pending"} if ticked.pending else {"ticked": ticked.count}
    if ticked.missing or ticked.ambiguous:
        left = {"not_on_a_list": ticked.missing, "fits_several_items": ticked.ambiguous}
        advice = "These were not ticked. Call list_read, then give its exact words, or tell them."
        return result | {name: said for name, said in left.items() if said} | {"error": advice}
    if ticked.pending:
        return result
    if not ticked.count:
        return {"error": "That list is empty or has another name. list_read shows them all."}
    return with_receipt(run, result, *items, given.list or wire.SHOPPING, in_room=True)


TOOLS: tuple[OwnTool[Any], ...] = (
    OwnTool(
        wire.LIST_TOOL,
        "Add to a household list, in their exact words.",
        _Add,
        _add,
        tidy=_one_shopping_list,
    ),
    OwnTool("list_read", "Read a household list.", _Read, _read),
    OwnTool(lists.TICK_TOOL, "Tick off or remove list items. No need to read first.", _Tick, _tick),
)
