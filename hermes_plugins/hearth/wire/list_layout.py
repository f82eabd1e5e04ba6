"""The lists as one message, with a button for each item."""

from collections.abc import Sequence

from .i18n import one_line, quoted, say
from .memory import ListItemView, list_title
from .outbox import Button, Notice, rows
from .people import Address, Language

# A page must fit one Telegram message and one keyboard, or it could not be edited in place.
MAX_PAGE_ITEMS = 21
_MAX_PAGE_CHARACTERS = 1800  # each may take two UTF-16 units
_MAX_ITEM_CHARACTERS = 1000
_MAX_LABEL_CHARACTERS = 12


def page(to: Address, items: Sequence[ListItemView], offset: int, language: Language) -> Notice:
    """A ticked item keeps its place, so that no button moves under a finger."""
    if not items:
        return Notice(to=to, text=say(language, "lists.none"))
    offset = offset if offset < len(items) else 0
    lines, buttons, name = [say(language, "lists.heading")], list[Button](), None
    for number, item in enumerate(items[offset : offset + MAX_PAGE_ITEMS], offset + 1):
        title = ["", quoted(f"{list_title(item.list, language)}:")] * (item.list != name)
        longer = [*lines, *title, _line(number, item)]
        if buttons and len("\n".join(longer)) > _MAX_PAGE_CHARACTERS:
            break
        lines, name = longer, item.list
        mark, verb = ("↩", "undo") if item.ticked else ("✓", "done")
        label = f"{mark} {number}. {one_line(item.text, _MAX_LABEL_CHARACTERS)}"
        buttons.append(Button(label=label, command=f"/lists {verb} {item.id}"))
    keyboard = list(rows(buttons))
    if len(buttons) < len(items):
        end = (offset + len(buttons)) % len(items)
        label = say(language, "memory.more" if end else "lists.from_the_top")
        keyboard.append((Button(label=label, command=f"/lists from {end}"),))
    return Notice(to=to, text="\n".join(lines), buttons=tuple(keyboard))


def _line(number: int, item: ListItemView) -> str:
    text = one_line(item.text, _MAX_ITEM_CHARACTERS)
    if item.ticked:
        return quoted(f"{number}. ✅ {text}")
    return quoted(f"{number}. {text}" + f" ({item.added_by})" * bool(item.added_by))
