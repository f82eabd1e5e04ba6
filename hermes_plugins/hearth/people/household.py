"""/household and /answer."""

from collections.abc import Iterator, Sequence

from ..chat.commands import Asked
from ..chat.messages import Outgoing
from ..wire import household as wire
from ..wire.base import Declined
from ..wire.i18n import one_line
from ..wire.outbox import Button
from ..wire.people import ROLES

_SHORT_ID = 12  # two ids must fit in one button


def household(asked: Asked) -> Outgoing:
    """Show who lives here. An admin can change roles and guardians."""
    action, short_id, value, *_ = *asked.argument.split(), "", "", ""
    people = _everyone(asked)
    if action not in ("show", "ask", "role", "guard", "unguard", "forget"):
        return _menu(asked, people)
    person = _by_id(people, short_id)
    ref = {"account": asked.account, "id": person.id}
    role = next((role for role in ROLES if role == value), None)
    if action == "ask" and role:
        label, command = f"household.make_{role}", f"/household role {short_id} {role}"
        confirm = asked.button(label, command, name=person.name)
        return asked.reply(f"household.confirm_{role}", confirm, name=person.name)
    if action == "role" and role:
        people = asked.sidecar.call(wire.SET_ROLE, wire.SetRole(role=role, **ref)).people
    elif action in ("guard", "unguard"):
        guardian = _by_id(people, value)
        change = wire.SetGuardian(guardian_id=guardian.id, is_guardian=action == "guard", **ref)
        people = asked.sidecar.call(wire.SET_GUARDIAN, change).people
    elif action == "forget":
        people = asked.sidecar.call(wire.FORGET_NICKNAMES, wire.PersonRef(**ref)).people
    return _person_menu(asked, _by_id(people, short_id), people)


def household_menu(asked: Asked) -> Outgoing:
    """Everyone, or the one person whom the argument names."""
    return _menu(asked, _everyone(asked))


def answer(asked: Asked) -> None:
    """Answer a housemate's message. Its buttons send this; a reply to it does the same."""
    message_id, _, text = asked.argument.partition(" ")
    if not text.strip():
        raise Declined("chat.not_found")
    request = wire.AnswerMessage(account=asked.account, id=message_id, text=text.strip())
    if not asked.sidecar.call(wire.ANSWER_MESSAGE, request).ok:
        raise Declined("chat.not_found")


def _everyone(asked: Asked) -> Sequence[wire.Relative]:
    return asked.sidecar.call(wire.LIST_HOUSEHOLD, asked.speaker).people


def _by_id(people: Sequence[wire.Relative], short_id: str) -> wire.Relative:
    if found := next((one for one in people if one.id[:_SHORT_ID] == short_id[:_SHORT_ID]), None):
        return found
    raise Declined("chat.not_found")


def _menu(asked: Asked, people: Sequence[wire.Relative]) -> Outgoing:
    found = wire.meant(asked.argument, [(one.name, one.nicknames) for one in people])
    if len(found) == 1:
        return _person_menu(asked, people[found[0]], people)
    lines = (line for one in people for line in _lines(asked, one, people))
    buttons = tuple(
        (asked.button("household.change", f"/household show {one.id[:_SHORT_ID]}", name=one.name),)
        for one in people
        if any(_buttons(asked, one, people))
    )
    return Outgoing("\n".join((asked.say("household.heading"), *lines)), buttons)


def _person_menu(asked: Asked, person: wire.Relative, people: Sequence[wire.Relative]) -> Outgoing:
    buttons = tuple((button,) for button in _buttons(asked, person, people))
    return Outgoing("\n".join(_lines(asked, person, people)), buttons)


def _lines(asked: Asked, person: wire.Relative, people: Sequence[wire.Relative]) -> Iterator[str]:
    role = asked.say(f"household.role_{person.role}")
    yield asked.say("household.line", name=person.name, role=role)
    if person.role == "child":
        names = ", ".join(one.name for one in people if one.id in person.guardian_ids)
        message = "household.guardians" if names else "household.no_guardians"
        yield "   " + asked.say(message, names=names)
    if person.nicknames:
        yield "   " + asked.say("household.you_say", words=one_line(", ".join(person.nicknames)))


def _buttons(
    asked: Asked, person: wire.Relative, people: Sequence[wire.Relative]
) -> Iterator[Button]:
    short_id = person.id[:_SHORT_ID]
    if person.nicknames:
        command = f"/household forget {short_id}"
        yield asked.button("household.forget_words", command, name=person.name)
    if asked.person.role != "admin":
        return
    for role in ROLES:
        if role != person.role:
            command = f"/household ask {short_id} {role}"
            yield asked.button(f"household.make_{role}", command, name=person.name)
    for adult in people if person.role == "child" else ():
        if adult.role != "child":
            is_guardian = adult.id in person.guardian_ids
            action, label = ("unguard", "remove") if is_guardian else ("guard", "add")
            command = f"/household {action} {short_id} {adult.id[:_SHORT_ID]}"
            yield asked.button(f"household.{label}_guardian", command, name=adult.name)
