"""What a person is shown about their memory. Nothing here changes anything."""

import time

from ..chat.commands import Asked, rows
from ..chat.messages import Outgoing
from ..wire import memory as wire
from ..wire.display import origin_words
from ..wire.i18n import one_line, quoted
from ..wire.lists import SHOW_LISTS, ShowLists
from ..wire.money import bar
from . import context

_PAGE = 9
_LINE = 300


def overview(asked: Asked, query: str = "", offset: int = 0) -> Outgoing:
    found = _find(asked, query, offset)
    if query or offset:
        more = "" if query else "/memories from"
        return _listing(asked, found, "memory.heading", offset, more)
    extras = [asked.button(f"memory.{name}", f"/memories {name}") for name in _extras(found)]
    if not found.entries:
        return asked.reply("memory.none", *extras)
    listed = _listing(asked, found, "memory.heading", 0, "/memories from")
    return Outgoing(f"{listed.text}\n\n{_bar(asked)}", listed.buttons + rows(extras))


def household(asked: Asked, offset: int = 0) -> Outgoing:
    found = _find(asked, "", offset, household=True)
    if not found.entries:
        return asked.reply("memory.none_shared")
    return _listing(asked, found, "memory.heading_shared", offset, "/memories shared")


def which_to_forget(asked: Asked) -> Outgoing:
    found = _find(asked, asked.argument, 0)
    if not found.total and not asked.argument:
        return asked.reply("memory.none")
    more = "" if asked.argument else "/memories from"
    return _listing(asked, found, "memory.which", 0, more, ("memory.forget", "/forget"))


def entry(asked: Asked, memory: wire.MemoryView, news: str = "") -> Outgoing:
    """One memory, whole, with everything that this person may do to it."""
    text = "\n".join(filter(None, (news, quoted(memory.text), _facts(asked, memory))))
    if memory.shared_by:
        actions = ["unshare"] * (memory.shared and asked.person.role == "admin")
    else:
        actions = [
            "edit",
            "on" if memory.retrieval == "off" else "off",
            "unshare" if memory.shared else "share",
            "unpin" if memory.retrieval == "always" else "pin",
            "move",
            *["history"] * (memory.revision > 1),
        ]
    buttons = [asked.button(f"memory.{a}", f"/memories {a} {memory.id}") for a in actions]
    if not memory.shared_by:
        buttons.append(asked.button("memory.forget_it", f"/forget {memory.id}"))
    return Outgoing(text, rows(buttons, 2))


def history(asked: Asked, memory: wire.MemoryView, earlier: wire.Memories) -> Outgoing:
    lines, buttons = [asked.say("memory.heading_history")], []
    for number, old in enumerate(earlier.entries[:_PAGE], 1):
        lines += [quoted(f"{number}. {old.text}"), f"   {_source(asked, old)}"]
        command = f"/memories undo {memory.id} {memory.revision} {old.revision}"
        buttons.append(asked.button("memory.restore", command, number=number))
    return Outgoing("\n".join(lines), rows(buttons)) if buttons else asked.reply("chat.not_found")


def collections(asked: Asked, memory: wire.MemoryView) -> Outgoing:
    buttons = (
        asked.button(f"collection.{name}", f"/memories move {memory.id} {name}")
        for name in wire.COLLECTIONS
    )
    return asked.reply("memory.which_collection", *buttons, text=quoted(one_line(memory.text)))


def export_offer(asked: Asked) -> Outgoing:
    return asked.reply("memory.export_offer", asked.button("memory.export", "/memories export"))


def lists(asked: Asked, offset: int = 0, in_place: bool = False) -> None:
    """The sidecar sends this one, and keeps it up to date."""
    request = ShowLists(
        account=asked.account,
        group=asked.group,
        message_id=asked.message_id if in_place else "",
        name=asked.argument[:80],
        offset=offset,
    )
    asked.sidecar.call(SHOW_LISTS, request)


def _extras(found: wire.Memories) -> tuple[str, ...]:
    return ("shared", "import", "export") if found.entries else ("shared", "import")


def _find(asked: Asked, query: str, offset: int, *, household: bool = False) -> wire.Memories:
    request = wire.SearchMemory(
        account=asked.account, query=query[:200], limit=_PAGE, offset=offset, household=household
    )
    return asked.sidecar.call(wire.SEARCH_MEMORY, request)


def _listing(
    asked: Asked,
    found: wire.Memories,
    heading: str,
    offset: int,
    more: str,
    button: tuple[str, str] = ("memory.open", "/memories show"),
) -> Outgoing:
    """A page of memories. `more` is the command for the next; a search has none."""
    if not found.entries:
        return asked.reply("memory.no_match")
    lines, buttons = [asked.say(heading, total=found.total if more else len(found.entries))], []
    for number, memory in enumerate(found.entries, offset + 1):
        lines += [
            quoted(f"{number}. {one_line(memory.text, _LINE)}"),
            f"   {_facts(asked, memory)}",
        ]
        buttons.append(asked.button(button[0], f"{button[1]} {memory.id}", number=number))
    if more and offset + _PAGE < found.total:
        buttons.append(asked.button("memory.more", f"{more} {offset + _PAGE}"))
    return Outgoing("\n".join(lines), rows(buttons))


def _facts(asked: Asked, memory: wire.MemoryView) -> str:
    if memory.shared_by:
        return asked.say(
            "source.housemate", name=memory.shared_by, date=asked.local_date(memory.updated_at)
        )
    states = {
        f"collection.{memory.collection}": memory.collection != "core",
        "memory.is_document": memory.document,
        "memory.is_shared": memory.shared,
        "memory.is_pinned": memory.retrieval == "always",
        "memory.is_off": memory.retrieval == "off",
    }
    held = (asked.say(state) for state, holds in states.items() if holds)
    return " · ".join((_source(asked, memory), *held))


def _source(asked: Asked, memory: wire.MemoryView) -> str:
    source = "outside" if memory.origin else memory.source
    try:
        origin = origin_words(memory.origin, asked.person.language)
    except KeyError:  # from the export of a newer Hearth
        origin = asked.say("origin.history")
    words = asked.say(f"source.{source}", date=asked.local_date(memory.updated_at), origin=origin)
    restored = memory.imported and source != "import"
    return asked.say("source.by_a_file", source=words) if restored else words


def _bar(asked: Asked) -> str:
    recalled = asked.sidecar.call(wire.MEMORY_IN_USE, asked.speaker)
    given = context.assemble(recalled, asked.person.timezone, time.time())
    share = len(given.standing) / given.standing_room
    percent = round(share * 100)
    return asked.say("memory.budget", bar=bar(share), percent=percent, count=given.given_whole)
