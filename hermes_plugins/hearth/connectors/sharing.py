"""Choosing which parts of an account, such as its calendars, the household may read."""

from ..chat.commands import Asked, rows
from ..chat.messages import Outgoing
from ..wire import connectors as wire
from ..wire.i18n import one_line, quoted

_BUTTON_NAME_CHARACTERS = 30


def choose(asked: Asked, listing: wire.Connections, request: wire.ChooseParts) -> Outgoing:
    """Carry out a tap on a part, if there was one, and show the choice as it now stands."""
    found = asked.sidecar.call(wire.CHOOSE_PARTS, request, wire.WAIT_SECONDS)
    parts = sorted(found.parts, key=lambda part: (part.name, part.key))
    heading = asked.say("sharing.heading" if found.reachable else "sharing.unreachable")
    lines, buttons = [heading], []
    for number, part in enumerate(parts, 1):
        lines.append(asked.say("sharing.is_on" if part.shared else "sharing.is_off", number=number))
        lines.append(quoted(part.name))
        action = "unshare" if part.shared else "share"
        command = f"/connections {action} {request.id} {part.key}"
        name = one_line(part.name, _BUTTON_NAME_CHARACTERS)
        buttons.append(asked.button(f"sharing.{action}", command, number=number, name=name))
    lines += ["", readers(asked, listing)]
    return Outgoing("\n".join(lines), rows(buttons, 1))


def readers(asked: Asked, listing: wire.Connections) -> str:
    names = [
        asked.say("sharing.child", name=one.name) if one.role == "child" else one.name
        for one in listing.housemates
    ]
    return asked.say("sharing.readers" if names else "sharing.no_readers", names=", ".join(names))
