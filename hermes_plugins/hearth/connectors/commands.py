"""/connect and /connections."""

from collections.abc import Iterator

from ..chat.commands import Asked, rows
from ..chat.messages import Outgoing
from ..wire import connectors as wire
from ..wire.agents import LIST_AGENTS
from ..wire.base import Declined
from ..wire.i18n import one_line, quoted
from ..wire.outbox import Button
from . import sharing

_ACTIONS = ("disconnect", "share", "unshare", "attach", "detach")
_SHORT_ID = 8  # two ids and a verb must fit a button


def connect(asked: Asked) -> Outgoing:
    """`/connect [SERVICE]` sends a link on which to connect an account."""
    services = _listing(asked).services
    name = asked.argument.lower()
    if name not in services:
        return asked.reply(
            "connect.which" if services else "connect.none", *_offers(asked, services)
        )
    made = asked.sidecar.call(
        wire.START_CONNECTING, wire.StartConnecting(account=asked.account, connector=name)
    )
    message = "connect.link_local" if made.local else "connect.link"
    return asked.reply(message, title=made.title, link=made.link)


def connections(asked: Asked) -> Outgoing:
    """List your connected accounts, with buttons to share or disconnect each."""
    action, connection_id, which = [*asked.argument.split(), "", "", ""][:3]
    if not connection_id:
        return connections_menu(asked)
    if action == "undo":
        return _undo(asked, connection_id)
    if action == "share" or (action == "unshare" and which):
        listing = _listing(asked)
        if any(one.by_part for one in listing.connections if one.id == connection_id):
            request = wire.ChooseParts(
                account=asked.account,
                id=connection_id,
                action="list" if not which else "share" if action == "share" else "unshare",
                key=which,
            )
            return sharing.choose(asked, listing, request)
    if action in _ACTIONS:
        change = wire.ChangeConnection(
            account=asked.account, id=connection_id, action=action, agent=which
        )
        asked.sidecar.call(wire.CHANGE_CONNECTION, change)
    if action == "disconnect":
        return asked.reply("connections.disconnected")
    return _details(asked, connection_id)


def connections_menu(asked: Asked) -> Outgoing:
    listing = _listing(asked)
    offers = _offers(asked, listing.services)
    if not listing.connections:
        return asked.reply("connect.which" if offers else "connect.none", *offers)
    lines, buttons = [asked.say("connections.heading")], []
    for number, one in enumerate(listing.connections, 1):
        lines.append(f"\n{number}. " + "\n".join(_describe(asked, one)))
        buttons.append(
            asked.button("connections.open", f"/connections show {one.id}", number=number)
        )
    return Outgoing("\n".join(lines), rows(buttons) + rows(offers, 2))


def _undo(asked: Asked, approval_id: str) -> Outgoing:
    request = wire.UndoCall(account=asked.account, id=approval_id)
    undone = asked.sidecar.call(wire.UNDO_CONNECTOR, request, wire.WAIT_SECONDS)
    if undone.outcome != "unreachable":
        return asked.reply(f"undo.{undone.outcome}", what=quoted(undone.what))
    again = asked.button("undo.button", f"/connections undo {approval_id}")
    return asked.reply("undo.unreachable", again)


def _listing(asked: Asked) -> wire.Connections:
    return asked.sidecar.call(wire.LIST_CONNECTIONS, asked.speaker)


def _offers(asked: Asked, services: dict[str, str]) -> list[Button]:
    return [
        asked.button("connect.button", f"/connect {name}", title=t) for name, t in services.items()
    ]


def _describe(asked: Asked, one: wire.ConnectionView) -> Iterator[str]:
    notes = [asked.say(f"connections.{one.state}")]
    if one.shared:
        notes.append(
            asked.say("connections.by" if one.owner else "connections.shared", owner=one.owner)
        )
    yield f"{one.title}: {', '.join(notes)}"
    yield quoted(one_line(one.label))
    if one.shared_parts:
        yield asked.say("sharing.only")
        yield quoted("\n".join(one.shared_parts))
    for kind in ("read", "write", "outbound"):
        if titles := [title for title, its_kind in one.tools.items() if its_kind == kind]:
            yield asked.say(f"connections.{kind}", tools=", ".join(titles))


def _details(asked: Asked, connection_id: str) -> Outgoing:
    listing = _listing(asked)
    one = next((c for c in listing.connections if c.id == connection_id), None)
    if one is None:
        raise Declined("chat.not_found")
    if one.owner:
        return Outgoing("\n".join(_describe(asked, one)))
    agents = asked.sidecar.call(LIST_AGENTS, asked.speaker).agents
    names = ", ".join(agent.name for agent in agents if agent.id in one.agents)
    buttons = []
    for agent in agents:
        action = "detach" if agent.id in one.agents else "attach"
        command = f"/connections {action} {one.id} {agent.id[:_SHORT_ID]}"
        buttons.append(asked.button(f"connections.{action}", command, name=agent.name))
    if one.by_part and one.shared:
        buttons.append(asked.button("sharing.choose", f"/connections share {one.id}"))
    for action in ["unshare" if one.shared else "share"] * one.shareable + ["disconnect"]:
        buttons.append(asked.button(f"connections.{action}", f"/connections {action} {one.id}"))
    attached = asked.say("connections.agents", names=names or asked.say("agent.none"))
    readers = [sharing.readers(asked, listing)] * one.shareable
    return Outgoing("\n".join((*_describe(asked, one), attached, *readers)), rows(buttons, 2))
