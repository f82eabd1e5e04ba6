"""Changing and showing the household's lists. Adding and reading are in `memory`."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from . import list_names
from .base import Done, Speaker, Tool, Wire
from .memory import CONTENT_LIMIT, ListItemView, Reader
from .people import Address

TICK_TOOL = "list_tick"
MAX_NAMED_ITEMS = 50


class TickItems(Reader):
    items: tuple[Annotated[str, Field(max_length=CONTENT_LIMIT)], ...] = Field(
        default=(), max_length=MAX_NAMED_ITEMS
    )
    list: str = ""
    clear: bool = False
    ask_because: str = ""  # a `why.*` message; empty ticks at once
    unless_named_in: str = ""  # typed words, which spare the card if they name what is ticked
    origin: str = ""

    def needs_card(self, items: Sequence[ListItemView]) -> bool:
        if not (items and self.ask_because):
            return False
        if self.clear:
            return not list_names.names_list(self.unless_named_in, items[0].list)
        return not all(list_names.names_item(self.unless_named_in, one.text) for one in items)


class Ticked(Wire):
    """Holds only the asker's own words, so reading it taints nothing."""

    count: int = 0
    pending: bool = False
    missing: tuple[str, ...] = ()
    ambiguous: tuple[str, ...] = ()


class ListCommand(Speaker):
    group: Address | None = None  # the chat, when it is not the person's own
    message_id: str = ""  # of a list that was tapped, which is then edited in place


class ShowLists(ListCommand):
    name: str = ""
    offset: int = 0


class ChangeList(ListCommand):
    id: str  # of an item; for Undo, also of a whole change


TICK_ITEMS = Tool("lists_tick_named", TickItems, Ticked, "Tick items off by name, or clear a list.")
SHOW_LISTS = Tool("lists_show", ShowLists, Done, "Send the lists, as a message kept up to date.")
TICK_ONE = Tool("lists_tick_one", ChangeList, Done, "Tick an item off, and show the result.")
UNDO_CHANGE = Tool("lists_undo", ChangeList, Done, "Take back an addition or a tick.")
