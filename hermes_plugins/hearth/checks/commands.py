"""/check."""

import re
from typing import Any

from ..chat.commands import Asked
from ..chat.messages import Outgoing
from ..wire import checks as wire
from ..wire.base import Declined

_USUAL_TIME = "08:00"
_CLOCK = re.compile(r"([01]?\d|2[0-3]):[0-5]\d")
_HOURS = re.compile(r"([01]?\d|2[0-3])-([01]?\d|2[0-3])")
_SWITCHES = {"reread": "reread", "further": "look_further"}


def check(asked: Asked) -> Outgoing:
    """Look ahead now. `/check settings` shows when that happens by itself."""
    verb, _, value = asked.argument.lower().partition(" ")
    if not verb:
        asked.sidecar.call(wire.START_CHECK, asked.speaker)
        return asked.reply("check.started", asked.button("check.settings", "/check settings"))
    if verb == "dismiss":
        asked.sidecar.call(wire.DISMISS_FINDING, wire.FindingRef(account=asked.account, id=value))
        return asked.reply("check.dismissed")
    return _menu(asked, **_changes(verb, value))


def checks_menu(asked: Asked) -> Outgoing:
    """The menu of checks. With a time as its argument, that is the time on offer."""
    return _menu(asked, asked.argument if _CLOCK.fullmatch(asked.argument) else "")


def _changes(verb: str, value: str) -> dict[str, Any]:
    if verb == "on" and _CLOCK.fullmatch(value or _USUAL_TIME):
        return {"daily_at": value or _USUAL_TIME}
    if verb == "quiet" and (hours := _HOURS.fullmatch(value)):
        return {"quiet": (int(hours[1]), int(hours[2]))}
    if verb in _SWITCHES and value in ("on", "off"):
        return {_SWITCHES[verb]: value == "on"}
    if verb in ("off", "settings"):
        return {"daily_at": ""} if verb == "off" else {}
    raise Declined("check.usage")


def _menu(asked: Asked, offered_time: str = "", **changes: Any) -> Outgoing:
    now = asked.sidecar.call(
        wire.CHANGE_CHECKS, wire.ChangeChecks(account=asked.account, **changes)
    )
    lines = [
        asked.say("check.about"),
        asked.say("check.daily_on" if now.daily_at else "check.daily_off", time=now.daily_at),
        asked.say("check.quiet", start=now.quiet[0], end=now.quiet[1]),
    ]
    buttons = [asked.button("check.look_now", "/check")]
    if offered_time or not now.daily_at:
        time = offered_time or _USUAL_TIME
        buttons.append(asked.button("check.turn_on", f"/check on {time}", time=time))
    if now.daily_at:
        buttons.append(asked.button("check.turn_off", "/check off"))
    for verb, name in _SWITCHES.items():
        if name == "reread" or now.further_allowed:
            state, other = ("on", "off") if getattr(now, name) else ("off", "on")
            lines += [asked.say(f"check.{verb}_is_on")] * (state == "on")
            buttons.append(asked.button(f"check.{verb}_{other}", f"/check {verb} {other}"))
    return Outgoing("\n".join(lines), tuple((button,) for button in buttons))
