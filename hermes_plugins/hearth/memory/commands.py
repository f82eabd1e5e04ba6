"""/remember, /note, /memories, /forget and /lists. Buttons send these too."""

import re
from dataclasses import replace
from typing import Any

from ..chat.commands import Asked
from ..chat.messages import Outgoing
from ..chat.scrub import scrubbed
from ..wire import memory as wire
from ..wire.base import Declined
from ..wire.export import EXPORT_RECORDS
from ..wire.i18n import one_line, quoted
from ..wire.lists import TICK_ONE, UNDO_CHANGE, ChangeList
from . import menus
from .guard import Statement

_ID = rf"[0-9a-f]{{{wire.ID_LENGTH}}}"
_NUMBER = r"\d{1,9}"
_SWITCHES: dict[str, dict[str, Any]] = {
    "off": {"retrieval": "off"},
    "on": {"retrieval": "auto"},
    "pin": {"retrieval": "always"},
    "unpin": {"retrieval": "auto"},
    "share": {"shared": True},
    "unshare": {"shared": False},
}


def remember(asked: Asked) -> Outgoing | None:
    """`/remember TEXT` saves the text word for word."""
    if not asked.argument:
        return asked.reply("memory.usage")
    return _store(asked, asked.argument)


def note(asked: Asked) -> Outgoing | None:
    """`/note TITLE`, with the text on the following lines, saves a note under that title."""
    name, _, content = asked.argument.partition("\n")
    if not content.strip() or len(name) > wire.TITLE_LIMIT:
        return asked.reply("memory.note_usage")
    return _store(asked, content.strip(), scrubbed(name), document=True)


def memories(asked: Asked) -> Outgoing | None:
    """Show your memories. `/memories WORDS` searches, and `/memories export` sends your data."""
    said = asked.argument
    if asked.group:
        return _undo_in_group(asked)
    if found := re.fullmatch(rf"(\w+) ({_ID})(?:\s+(.+))?", said, re.DOTALL):
        return _about_one(asked, found[1], found[2], found[3] or "")
    if page := re.fullmatch(rf"from ({_NUMBER})", said):
        return menus.overview(asked, offset=int(page[1]))
    if page := re.fullmatch(rf"shared(?: ({_NUMBER}))?", said):
        return menus.household(asked, int(page[1] or 0))
    if said == "export":
        _export(asked)
        return None  # the sidecar sends the files
    return asked.reply("memory.how_to_import") if said == "import" else menus.overview(asked, said)


def _export(asked: Asked) -> None:
    has_records = asked.sidecar.call(EXPORT_RECORDS, asked.speaker).ok
    try:
        asked.sidecar.call(wire.EXPORT_MEMORY, asked.speaker)
    except Declined as declined:
        if not (has_records and declined.message == "memory.none"):
            raise


def forget(asked: Asked) -> Outgoing:
    """`/forget WORDS` finds memories, with a button to delete each."""
    if not re.fullmatch(_ID, asked.argument):
        return menus.which_to_forget(asked)
    request = wire.MemoryRef(account=asked.account, id=asked.argument)
    gone = asked.sidecar.call(wire.FORGET_MEMORY, request)
    return asked.reply("memory.forgotten", text=quoted(one_line(gone.text, wire.CONTENT_LIMIT)))


def lists(asked: Asked) -> Outgoing | None:
    """Show the household's lists, add to them, or tick an item off."""
    if change := re.fullmatch("(done|undo) ([0-9a-f]{32})", asked.argument):
        tapped = asked.message_id if asked.channel == "tap" else ""
        one = ChangeList(account=asked.account, group=asked.group, message_id=tapped, id=change[2])
        asked.sidecar.call(TICK_ONE if change[1] == "done" else UNDO_CHANGE, one)
        return None  # the list is edited, or a receipt follows
    if add := re.fullmatch(r"add\s+(.+)", scrubbed(asked.argument), re.DOTALL):
        if asked.group:
            raise Declined("chat.direct_only")
        if len(add[1]) > wire.CONTENT_LIMIT:
            return asked.reply("chat.too_long", limit=wire.CONTENT_LIMIT)
        new = wire.NewItems(items=add[1].replace(", ", "\n"))
        asked.sidecar.call(wire.ADD_ITEMS, wire.AddItems(account=asked.account, new=new))
        return None  # the sidecar's receipt follows
    if later := re.fullmatch(rf"from ({_NUMBER}) ?(.*)", asked.argument):
        menus.lists(replace(asked, argument=later[2]), int(later[1]), asked.channel == "tap")
    else:
        menus.lists(asked)
    return None


def _undo_in_group(asked: Asked) -> Outgoing:
    """All that /memories does in a group. It shows no text: an earlier revision may be private."""
    tapped = re.fullmatch(rf"undo ({_ID}) ({_NUMBER})", asked.argument)
    if tapped is None:
        raise Declined("chat.direct_only")
    undo = wire.UndoMemory(account=asked.account, id=tapped[1], revision=int(tapped[2]))
    asked.sidecar.call(wire.UNDO_MEMORY, undo)
    return asked.reply("group.undone")


def _about_one(asked: Asked, action: str, memory_id: str, rest: str) -> Outgoing | None:
    ref: dict[str, Any] = {"account": asked.account, "id": memory_id}
    if action == "undo" and (numbers := re.fullmatch(rf"({_NUMBER})(?: ({_NUMBER}))?", rest)):
        undo = wire.UndoMemory(**ref, revision=int(numbers[1]), back_to=int(numbers[2] or 0))
        restored = asked.sidecar.call(wire.UNDO_MEMORY, undo).restored
        if restored is None:
            return asked.reply("memory.undone")
        return asked.reply("memory.restored", text=quoted(restored.text))
    if changes := {"collection": rest} if action == "move" and rest else _SWITCHES.get(action):
        memory = asked.sidecar.call(wire.ADJUST_MEMORY, wire.AdjustMemory(**ref, **changes))
        return menus.entry(asked, memory, asked.say(f"memory.done_{action}"))
    memory = asked.sidecar.call(wire.READ_MEMORY, wire.MemoryRef(**ref, own_only=action != "show"))
    if action == "edit":
        return _edit(asked, memory, rest)
    if action == "history":
        earlier = asked.sidecar.call(wire.MEMORY_HISTORY, wire.MemoryRef(**ref))
        return menus.history(asked, memory, earlier)
    return menus.collections(asked, memory) if action == "move" else menus.entry(asked, memory)


def _edit(asked: Asked, memory: wire.MemoryView, rest: str) -> Outgoing | None:
    """Edit a memory at a named revision, so no words that its sender never saw are lost."""
    if new := re.fullmatch(r"v([1-9]\d{0,8})\s+(.+)", rest, re.DOTALL):
        name = memory.title if memory.document else ""
        return _store(asked, new[2], name, memory_id=memory.id, revision=int(new[1]))
    command = quoted(f"/memories edit {memory.id} v{memory.revision} …")
    return asked.reply("memory.how_to_edit", text=quoted(one_line(memory.text)), command=command)


def _store(asked: Asked, typed: str, title: str = "", **more: Any) -> Outgoing | None:
    """Store a memory. Only a document comes with a title."""
    content, limit = scrubbed(typed), wire.DOCUMENT_LIMIT if title else wire.CONTENT_LIMIT
    if len(content) > limit:
        return asked.reply("chat.too_long", limit=limit)
    title = title or wire.title_from(content)
    request = wire.Remember(
        account=asked.account,
        title=title,
        content=content,
        sensitive=Statement(title, content).sensitive,
        **more,
    )
    known = asked.sidecar.call(wire.REMEMBER, request).result == "known"
    return asked.reply("memory.known") if known else None  # the sidecar's receipt follows
