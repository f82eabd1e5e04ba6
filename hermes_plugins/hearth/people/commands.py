"""/hearth, /me, /halt and /invite."""

from dataclasses import replace

from ..chat.commands import Asked
from ..chat.messages import Outgoing
from ..wire import locales
from ..wire import people as wire
from ..wire.base import Declined
from ..wire.i18n import one_line, quoted
from ..wire.profile import profile_buttons, zone_buttons

_ZONE_LENGTH = 40


def help_menu(asked: Asked) -> Outgoing:
    """Show help, with buttons for the other commands."""
    menus = [
        "now",
        "memories",
        "project",
        "dream",
        "schedules",
        "check",
        "connections",
        "grants",
        "agent",
        "lessons",
        "tier",
        "spend",
        *["ai"] * (asked.person.role != "child"),
        "household",
        "contacts",
        "me",
    ] + ["invite"] * (asked.person.role == "admin")
    commands = {name: f"/{name}" for name in menus} | {"check": "/check settings"}
    buttons = tuple((asked.button(f"help.menu_{name}", to),) for name, to in commands.items())
    return Outgoing(asked.say("help.text"), buttons)


def me(asked: Asked) -> Outgoing:
    """Show your time zone and language. `/me ZONE` or `/me LANGUAGE` changes one."""
    if not asked.argument:
        return profile_menu(asked)
    language = locales.named(asked.argument, asked.person.language)
    request = wire.SetProfile(
        account=asked.account,
        language=language,
        timezone=None if language else asked.argument,
        with_news=True,
    )
    person = asked.sidecar.call(wire.SET_PROFILE, request)
    now = replace(asked, person=person)
    text = "\n\n".join(filter(None, (_profile(now, "people.saved"), person.zone_news)))
    buttons = ((now.button("help.menu_schedules", "/schedules"),),) if person.zone_news else ()
    # Any other menu stays, since its language may be tapped next.
    return Outgoing(text, buttons, in_place=asked.tapped_text == _profile(asked, "people.zone"))


def profile_menu(asked: Asked) -> Outgoing:
    """The profile menu. A language as its argument is offered first, and a time zone alone."""
    if "/" in asked.argument:
        zones = zone_buttons(one_line(asked.argument, _ZONE_LENGTH), asked.person.timezone)
        return Outgoing(_profile(asked, "people.zone"), zones)
    own = asked.person.language
    first = (locales.named(asked.argument, own), locales.from_tag(asked.phone_language), own)
    buttons = profile_buttons(asked.person.timezone, first=first)
    return Outgoing(_profile(asked, "people.profile"), buttons)


def halt_request(account: str, argument: str, channel: str) -> wire.SetHalt:
    return wire.SetHalt(account=account, halted=argument.lower() != "off", channel=channel)


def halt(asked: Asked) -> Outgoing:
    """Stop everything of yours at once. `/halt off` lifts that."""
    request = halt_request(asked.account, asked.argument, asked.channel)
    asked.sidecar.call(wire.SET_HALT, request)
    if not request.halted:
        return asked.reply("people.unhalted")
    return asked.reply("people.halted", asked.button("people.unhalt", "/halt off"))


def halt_menu(asked: Asked) -> Outgoing:
    return asked.reply("people.halt_which", asked.button("people.halt", "/halt"))


def invite(asked: Asked) -> Outgoing:
    """For admins: `/invite [member|child] NAME` makes an invite that works once."""
    first_word, _, name = asked.argument.partition(" ")
    role = next((role for role in wire.ROLES if role == first_word.lower()), None)
    if role is None or not name:
        return invite_menu(asked)
    request = wire.CreateInvite(account=asked.account, name=name, role=role)
    made = asked.sidecar.call(wire.CREATE_INVITE, request)
    return asked.reply("people.invite", name=made.name, link=made.link)


def invite_menu(asked: Asked) -> Outgoing:
    if asked.person.role != "admin":
        raise Declined("chat.admins_only")
    name = " ".join(asked.argument.split())
    if not name:
        return asked.reply("people.invite_usage")
    if not wire.NAME.fullmatch(name):
        raise Declined("people.bad_name")
    buttons = (
        asked.button(f"people.invite_{role}", f"/invite {role} {name}")
        for role in ("member", "child")
    )
    return asked.reply("people.invite_which", *buttons, name=quoted(name))


def _profile(asked: Asked, message: str) -> str:
    person = asked.person
    language = locales.language_name(person.language, person.language)
    return asked.say(message, timezone=person.timezone, language=language)
