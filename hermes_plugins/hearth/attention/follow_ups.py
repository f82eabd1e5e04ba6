"""/followups."""

import re
import time
from contextlib import suppress
from typing import Any, cast, get_args

from ..chat.commands import Asked, rows
from ..chat.listing import Listing
from ..chat.messages import Outgoing
from ..schedule import times
from ..wire import attention as wire
from ..wire.base import Declined
from ..wire.i18n import quoted
from ..wire.languages import SOURCE_LANGUAGE
from ..wire.outbox import Button

# Anything else after the command is the title of a new one.
_ABOUT_ONE = re.compile(rf"([a-z]+) ([0-9a-f]{{{wire.SHORT_ID_LENGTH}}})(?:\s+(.*))?", re.DOTALL)
_SHOWN = 90  # Telegram takes 100 buttons
_DATES = {"tomorrow": "tomorrow 09:00", "week": "in 1 week"}


def follow_ups(asked: Asked) -> Outgoing:
    """List your follow-ups. `/followups TITLE` adds one."""
    if not asked.argument:
        return follow_ups_menu(asked)
    found = _ABOUT_ONE.fullmatch(asked.argument)
    if found is None:
        request = wire.AddFollowUp(account=asked.account, title=asked.argument)
        return _receipt(asked, asked.sidecar.call(wire.ADD_FOLLOW_UP, request))
    verb, value = found[1], found[3] or ""
    which = {"account": asked.account, "id": found[2]}
    if verb in get_args(wire.FollowUpMove):
        move = wire.MoveFollowUp(**which, move=cast(wire.FollowUpMove, verb))
        return _receipt(asked, asked.sidecar.call(wire.MOVE_FOLLOW_UP, move))
    if verb == "change":
        return _whole(asked, asked.sidecar.call(wire.READ_FOLLOW_UP, wire.FollowUpRef(**which)))
    edit = wire.EditFollowUp.model_validate(which | _change(asked, verb, found[2], value))
    edited = asked.sidecar.call(wire.EDIT_FOLLOW_UP, edit)
    text = asked.say("follow_up.changed", label=edited.label, title=quoted(edited.title))
    return Outgoing(text, (edited.buttons,))


def follow_ups_menu(asked: Asked) -> Outgoing:
    live = asked.sidecar.call(wire.LIST_FOLLOW_UPS, asked.speaker).follow_ups
    if not live:
        return asked.reply("follow_up.none")
    listing = Listing(asked.say("follow_up.heading", count=len(live)))
    for one in live[:_SHOWN]:
        listing.add(one.label, one.title, one.buttons, f"/followups change {one.id}")
    return Outgoing("\n".join(listing.lines), listing.keyboard())


def _change(asked: Asked, verb: str, short_id: str, value: str) -> dict[str, Any]:
    if verb == "title":
        if not value:
            raise Declined("follow_up.how_to_rename", command=f"/followups title {short_id}")
        return {"title": value}
    if verb == "waiting":
        return {"waiting": value != "off"}
    if verb != "due":
        raise Declined("chat.unknown_command")
    if value == "none":
        return {"clear_due": True}
    if re.fullmatch(r"[0-9]{10}", value):  # from the button under a proposed date
        return {"due_at": int(value)}
    when = _DATES.get(value, value)
    try:
        return {"due_at": due_time(when, asked.person.timezone, asked.person.language)}
    except (ValueError, OverflowError):
        raise Declined("follow_up.bad_date") from None


def due_time(when: str, timezone: str, language: str = SOURCE_LANGUAGE) -> int:
    """A follow-up's due time. A bare day means its morning, or its end once that has passed."""
    now = time.time()
    try:
        return round(times.resolve(when, now, timezone, language))
    except ValueError:
        with suppress(ValueError):
            return round(times.resolve(f"{when} 23:59", now, timezone, language))
        raise


def _receipt(asked: Asked, one: wire.FollowUpView) -> Outgoing:
    buttons = one.buttons if one.state == "OPEN" else ()
    return asked.reply(f"follow_up.now_{one.state}", *buttons, title=quoted(one.title))


def _whole(asked: Asked, one: wire.FollowUpView) -> Outgoing:
    def to(label: str, verb: str, value: str = "") -> Button:
        return asked.button(f"follow_up.{label}", f"/followups {verb} {one.id} {value}".strip())

    ends = one.buttons if one.state == "PROPOSED" else (to("done", "done"), to("drop", "drop"))
    edits = [to(f"due_{when}", "due", when) for when in (*_DATES, "none")]
    edits.append(to("stop_waiting", "waiting", "off") if one.waiting else to("wait", "waiting"))
    edits.append(to("rename", "title"))
    return Outgoing(f"{one.label}\n{quoted(one.text)}", (ends, *rows(edits)))
