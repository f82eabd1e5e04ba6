"""/watches."""

from ..chat.commands import Asked, rows
from ..chat.messages import Outgoing
from ..wire import watches as wire
from ..wire.i18n import quoted


def watches(asked: Asked) -> Outgoing:
    """List the senders that are watched for you, with a button to stop each."""
    verb, _, watch_id = asked.argument.partition(" ")
    if verb not in ("stop", "resume"):
        return watches_menu(asked)
    change = wire.ChangeWatch(account=asked.account, id=watch_id.strip(), active=verb == "resume")
    watch = asked.sidecar.call(wire.CHANGE_WATCH, change)
    message, undo = ("watch.started", "stop") if change.active else ("watch.stopped", "resume")
    button = asked.button(f"watch.{undo}", f"/watches {undo} {watch.id}")
    return asked.reply(message, button, source=quoted(watch.source))


def watches_menu(asked: Asked) -> Outgoing:
    found = asked.sidecar.call(wire.LIST_WATCHES, asked.speaker).watches
    if not found:
        return asked.reply("watch.none")
    lines, buttons = [asked.say("watch.heading")], []
    for number, one in enumerate(found, 1):
        lines.append(quoted(f"{number}. {one.source} → {one.account}"))
        buttons.append(asked.button("watch.stop_item", f"/watches stop {one.id}", number=number))
    return Outgoing("\n".join(lines), rows(buttons))
