"""The order of a card's parts, which the chat and the page share."""

import re

from . import display
from .approvals import CardView
from .calls import Call
from .i18n import QUOTE, quoted
from .languages import SOURCE_LANGUAGE
from .people import Language

_RECIPIENT_LABELS = ("From", "To", "Recipient", "Recipients", "Cc", "Bcc")
_BODY_LABELS = ("Text", "Body")  # last, as in a letter
# A label may go on with a number or an inner name: `To 2`, `To › Address`.
_RECIPIENT = re.compile(rf"({'|'.join(_RECIPIENT_LABELS)})(?:$|,| [\d›(])")


def field_groups(call: Call, language: Language) -> tuple[list[display.Field], list[display.Field]]:
    """The recipients and the other fields, so that no long text stands between To and Bcc."""
    ranked, others, bodies = [], [], []
    untranslated = display.fields(call, SOURCE_LANGUAGE)
    for field, source in zip(display.fields(call, language), untranslated, strict=True):
        # Without a destination, `To` is more likely the end of a range than a person.
        if call.destinations and (match := _RECIPIENT.match(source.label)):
            ranked.append((_RECIPIENT_LABELS.index(match[1]), field))
        elif source.label in _BODY_LABELS:
            bodies.append(field)
        else:
            others.append(field)
    return [field for _, field in sorted(ranked, key=lambda pair: pair[0])], others + bodies


def field_line(field: display.Field, before: str = "") -> str:
    # Further lines are indented, so that a value cannot pose as another field.
    indent = " " * (6 if before else 2)
    return QUOTE + f"{before}{field.label}: {field.value}".replace("\n", f"\n{QUOTE}{indent}")


def in_full(call: Call, language: Language) -> str:
    """A call's title and fields, for a receipt that takes its card's place."""
    fields = (field for group in field_groups(call, language) for field in group)
    return "\n".join((quoted(display.call_title(call, language)), *map(field_line, fields)))


def can_be_changed(card: CardView) -> bool:
    """Whether the card invites its reader to reply with a correction."""
    call = card.items[0].call
    return not (
        card.requester
        or card.open_until
        or call.order
        or call.kind in ("account", "skill", "lessons")
    )
