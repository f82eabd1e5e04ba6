"""/agent and /skill."""

from collections.abc import Callable
from typing import Any

from ..chat.commands import Asked, rows
from ..chat.messages import Outgoing
from ..chat.scrub import scrubbed
from ..wire import agents as wire
from ..wire.i18n import one_line, quoted

_SKILL_ACTIONS = ("pin", "unpin", "remove")


def agent(asked: Asked) -> Outgoing:
    """List your agents, with buttons to choose, change or delete one."""
    verb, name, text = [*asked.argument.split(maxsplit=2), "", "", ""][:3]
    if not verb:
        return agent_menu(asked)
    if not name and verb.lower() not in _VERBS:
        verb, name = "use", verb
    if not name or verb.lower() not in _VERBS:
        return asked.reply("agent.usage")
    return _VERBS[verb.lower()](asked, name, scrubbed(text))


def agent_menu(asked: Asked) -> Outgoing:
    lines, buttons = [asked.say("agent.heading")], []
    for one in asked.sidecar.call(wire.LIST_AGENTS, asked.speaker).agents:
        notes = [asked.say("agent.in_use")] * one.current
        if one.published:
            notes.append(asked.say("agent.by" if one.owner else "agent.published", owner=one.owner))
        lines.append(f"• {one.name}" + (f" ({', '.join(notes)})" if notes else ""))
        use = asked.button("agent.use", f"/agent use {one.id}", name=one.name)
        buttons.append((use, asked.button("agent.open", f"/agent show {one.id}", name=one.name)))
    return Outgoing("\n".join(lines), tuple(buttons))


def skill(asked: Asked) -> Outgoing:
    """List your agent's skills, with buttons to use or remove one."""
    action, _, name = asked.argument.partition(" ")
    if not action:
        return skill_menu(asked)
    if action not in _SKILL_ACTIONS or not name:
        action, name = "call", action
    request = wire.ChangeSkill(account=asked.account, skill=name.strip(), action=action)
    asked.sidecar.call(wire.CHANGE_SKILL, request)
    return asked.reply("skill.call" if action == "call" else "skill.changed")


def skill_menu(asked: Asked) -> Outgoing:
    current = asked.sidecar.call(wire.SHOW_AGENT, wire.AgentRef(account=asked.account))
    if not current.skills:
        return asked.reply("skill.none")
    lines, buttons = [asked.say("skill.heading", agent=current.name)], []
    for number, one in enumerate(current.skills, 1):
        notes = [
            asked.say(f"skill.{flag}") for flag in ("pinned", "needs_host") if getattr(one, flag)
        ]
        lines.append(f"{number}. {one.name}" + (f" ({', '.join(notes)})" if notes else ""))
        lines.append(quoted(one_line(one.description)))
        for action in ("unpin" if one.pinned else "pin", "remove"):
            buttons.append(
                asked.button(f"skill.{action}", f"/skill {action} {one.name}", number=number)
            )
    return Outgoing("\n".join(lines), () if current.owner else rows(buttons, 4))


def _ref(asked: Asked, name: str) -> wire.AgentRef:
    return wire.AgentRef(account=asked.account, agent=name)


def _details(asked: Asked, shown: wire.AgentView) -> Outgoing:
    def listed(values: tuple[str, ...]) -> str:
        if values == ("*",):
            return asked.say("agent.all")
        return ", ".join(values) or asked.say("agent.none")

    actions = ["use"]
    if not shown.owner:
        actions.append("history")
        if shown.name != wire.DEFAULT_AGENT:
            actions += ["unpublish" if shown.published else "publish", "delete"]
    text = asked.say(
        "agent.details",
        name=shown.name,
        persona=quoted(shown.persona) if shown.persona else asked.say("agent.no_persona"),
        tools=listed(shown.tools),
        collections=listed(shown.collections),
        tier=shown.tier or asked.say("agent.usual"),
        skills=listed(tuple(skill.name for skill in shown.skills)),
    )
    buttons = [
        asked.button(f"agent.{a}", f"/agent {a} {shown.id}", name=shown.name) for a in actions
    ]
    return Outgoing(text, rows(buttons, 2))


def _change(asked: Asked, name: str, **change: Any) -> Outgoing:
    request = wire.ChangeAgent(account=asked.account, agent=name, **change)
    changed = asked.sidecar.call(wire.CHANGE_AGENT, request)
    if change.get("published"):
        return asked.reply("agent.is_published", name=changed.name)
    return _details(asked, changed)


def _new(asked: Asked, name: str, persona: str) -> Outgoing:
    request = wire.CreateAgent(account=asked.account, name=name.rstrip(":"), persona=persona)
    return _details(asked, asked.sidecar.call(wire.CREATE_AGENT, request))


def _use(asked: Asked, name: str, _text: str) -> Outgoing:
    chosen = asked.sidecar.call(wire.USE_AGENT, _ref(asked, name))
    # A conversation keeps its agent for life, so the switch takes a new one.
    return Outgoing(asked.say("agent.switched", name=chosen.name), starts_afresh=True)


def _history(asked: Asked, name: str, _text: str) -> Outgoing:
    versions = asked.sidecar.call(wire.PERSONA_HISTORY, _ref(asked, name)).versions
    if not versions:
        return asked.reply("agent.no_history")
    lines = [quoted(f"{old.revision}. {one_line(old.persona, 300)}") for old in versions]
    buttons = [
        asked.button(
            "agent.restore", f"/agent restore {name} {old.revision}", revision=old.revision
        )
        for old in versions
    ]
    return Outgoing("\n".join((asked.say("agent.history"), *lines)), rows(buttons))


def _restore(asked: Asked, name: str, revision: str) -> Outgoing:
    if not (revision.isascii() and revision.isdigit()):
        return _history(asked, name, "")
    return _change(asked, name, restore_revision=int(revision[:9]))


def _delete(asked: Asked, name: str, confirmation: str) -> Outgoing:
    if confirmation == "yes":
        return asked.reply(
            "agent.deleted", name=asked.sidecar.call(wire.DELETE_AGENT, _ref(asked, name)).name
        )
    doomed = asked.sidecar.call(wire.SHOW_AGENT, _ref(asked, name))
    sure = asked.button("agent.delete", f"/agent delete {doomed.id} yes")
    return asked.reply("agent.delete_sure", sure, name=doomed.name)


def _names(text: str) -> tuple[str, ...]:
    names = text.replace(",", " ").split()
    return ("*",) if "all" in names else tuple(name for name in names if name != "none")


def _setting(field: str, read: Callable[[str], Any]) -> Callable[[Asked, str, str], Outgoing]:
    def change(asked: Asked, name: str, text: str) -> Outgoing:
        return _change(asked, name, **{field: read(text)}) if text else asked.reply("agent.usage")

    return change


_VERBS: dict[str, Callable[[Asked, str, str], Outgoing]] = {
    "new": _new,
    "use": _use,
    "show": lambda asked, name, _: _details(
        asked, asked.sidecar.call(wire.SHOW_AGENT, _ref(asked, name))
    ),
    "persona": _setting("persona", str),
    "tools": _setting("tools", _names),
    "collections": _setting("collections", lambda text: _names(text.lower())),
    "tier": _setting("tier", lambda text: "" if text == "usual" else text),
    "publish": lambda asked, name, _: _change(asked, name, published=True),
    "unpublish": lambda asked, name, _: _change(asked, name, published=False),
    "history": _history,
    "restore": _restore,
    "delete": _delete,
}
