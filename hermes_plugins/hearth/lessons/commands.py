"""/lessons."""

from ..chat.commands import Asked
from ..chat.messages import Outgoing
from ..wire import lessons as wire
from ..wire.i18n import quoted


def lessons(asked: Asked) -> Outgoing:
    """List what your agents have learned from examples, with a button to remove each set."""
    verb, _, value = asked.argument.partition(" ")
    if verb.lower() != "remove":
        return lessons_menu(asked)
    asked.sidecar.call(wire.REMOVE_LESSONS, wire.LessonSetRef(account=asked.account, id=value))
    return asked.reply("lessons.removed")


def lessons_menu(asked: Asked) -> Outgoing:
    sets = asked.sidecar.call(wire.LIST_LESSONS, asked.speaker).sets
    blocks, buttons = [asked.say("lessons.about")], []
    for number, one in enumerate(sets, 1):
        text = "\n".join((one.title, *(f"• {lesson}" for lesson in one.lessons)))
        blocks.append(asked.say("lessons.set", number=number, name=one.agent, text=quoted(text)))
        buttons.append(
            (asked.button("lessons.remove", f"/lessons remove {one.id}", number=number),)
        )
    return Outgoing("\n\n".join(blocks), tuple(buttons))
