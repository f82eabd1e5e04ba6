"""/dream."""

from ..chat.commands import Asked
from ..chat.messages import Outgoing
from ..wire import dreams as wire


def dream(asked: Asked) -> Outgoing:
    """Show the menu for tidying up memories. `/dream now` does it once, and `on` every week."""
    verb, _, value = asked.argument.lower().partition(" ")
    if verb == "now":
        asked.sidecar.call(wire.START_DREAM, asked.speaker)
        return asked.reply("dream.started")
    if verb == "undo" and value:
        done = asked.sidecar.call(wire.REVERT_DREAM, wire.DreamRef(account=asked.account, id=value))
        return asked.reply("dream.undone_partly" if done.edited_since else "dream.undone")
    return dream_menu(asked, {"on": True, "off": False}.get(verb))


def dream_menu(asked: Asked, weekly: bool | None = None) -> Outgoing:
    request = wire.ChangeDreams(account=asked.account, weekly=weekly)
    settings = asked.sidecar.call(wire.CHANGE_DREAMS, request)
    state, other = ("on", "off") if settings.weekly else ("off", "on")
    buttons = [
        asked.button("dream.now", "/dream now"),
        asked.button(f"dream.turn_{other}", f"/dream {other}"),
    ]
    for one in settings.applied:
        words = {"time": asked.local_time(one.at), "number": one.changes}
        buttons.append(asked.button("dream.undo_of", f"/dream undo {one.id}", **words))
    text = f"{asked.say('dream.about')}\n{asked.say(f'dream.is_{state}')}"
    return Outgoing(text, tuple((button,) for button in buttons))
