"""/group, and the model's way to bring up its buttons in a group."""

from collections.abc import Callable
from typing import Any

from pydantic import Field

from ..chat.commands import Asked
from ..chat.messages import Outgoing
from ..identity.own_tools import OwnTool, ToolArguments, with_receipt
from ..identity.run import Run
from ..wire import group as wire
from ..wire.brief import USUAL_TIME
from ..wire.people import Address
from .brief_commands import brief_menu

MARK = "on"  # it needs a head count, so `GroupGuard` carries it out
UNMARK = "off"


class _Menu(ToolArguments):
    brief_at: str = Field(default="", max_length=20, description="HH:MM or off")


def group(asked: Asked) -> Outgoing:
    """Show the household's group. An admin marks one with `on` and stops sharing with `off`."""
    if asked.argument.lower() != UNMARK:
        return group_menu(asked)
    asked.sidecar.call(wire.UNMARK_GROUP, wire.UnmarkGroup(account=asked.account))
    return asked.reply("group.unmarked")


def group_menu(asked: Asked) -> Outgoing:
    state = asked.sidecar.call(wire.CHECK_GROUP, wire.CheckGroup(chat=asked.group)).state
    if state == "other" and asked.group is None:
        return asked.reply("group.none")
    message, label, verb = {
        "open": ("group.is_open", "group.unmark", UNMARK),
        "closed": ("group.is_closed", "group.reopen", MARK),
        "other": ("group.offer", "group.mark", MARK),
    }[state]
    may_tap = asked.group is not None or asked.person.role == "admin"
    return asked.reply(message, *[asked.button(label, f"/group {verb}")] * may_tap)


def marked(asked: Asked) -> Outgoing:
    if asked.group is None:
        return asked.reply("group.reopened")
    offer = asked.button("brief.turn_on", f"/brief {USUAL_TIME}", time=USUAL_TIME)
    return asked.reply("group.marked", offer)


def group_tool(post: Callable[[Address, Outgoing], None]) -> OwnTool[Any]:
    def show(run: Run, given: _Menu) -> dict[str, Any]:
        if run.use("group_menu") > 1:
            return {"error": "It is shown already."}
        chat = run.snapshot.room.address
        asked = Asked(run.sidecar, run.account, run.snapshot.person, given.brief_at, group=chat)
        post(chat, brief_menu(asked) if given.brief_at else group_menu(asked))
        shown = {"status": "shown", "changed": "nothing, until someone taps a button"}
        return with_receipt(run, shown, given.brief_at, in_room=True)

    description = "Show buttons to start or stop sharing in this group, or for its morning brief."
    return OwnTool("group_menu", description, _Menu, show)
