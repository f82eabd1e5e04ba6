"""A stored call in words. Card and page both show what this module returns."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from . import order_words
from .calls import Call, Destination
from .connectors import CONNECTION_ARGUMENT
from .decoding import embedded_json, hides_letters, unescaped
from .i18n import catalogue, one_line, say, visible
from .languages import translation_for
from .people import Language
from .policy import GrantScope, GrantSpan

_MAX_SUMMARY_CHARACTERS = 100


class Field(NamedTuple):
    label: str
    value: str


def tool_title(tool: str, language: Language) -> str:
    if known := catalogue(language).get(f"tool.{tool}"):
        return known
    server, _, name = tool.removeprefix("mcp__").rpartition("__")
    return f"{_humanised(name)} ({visible(server)})" if server else _humanised(name)


def call_title(call: Call, language: Language) -> str:
    if call.handoff:
        return say(language, "handoff.title")
    return visible(_translated(call, call.title, language)) or tool_title(call.tool, language)


def fields(call: Call, language: Language) -> list[Field]:
    """What a connector says it would do, then every argument that this does not put in words."""
    values = json.loads(call.arguments)
    if order := call.order:  # what will be sent, rather than what the model asked for
        values = order.terms.show | order.terms.args | order.notes
    elif call.preview:
        values = {name: one for name, one in values.items() if name not in call.preview.replaces}
    if call.account:
        values[CONNECTION_ARGUMENT] = call.account
    previewed = call.preview.show.items() if call.preview else ()
    labelled = (
        (_translated(call, call.labels.get(name, name), language), value)
        for name, value in (*previewed, *values.items())
    )
    return [
        field
        for label, value in labelled
        for field in _flatten(_label(label, language), value, language)
    ]


def summary(call: Call, language: Language) -> str:
    """One line that tells this call from its neighbours."""
    title = call_title(call, language)
    if order := call.order:  # whole, since a summary may stand beside an Approve button
        lines = [f"{f.label}: {' '.join(f.value.split())}" for f in fields(call, language)]
        return "\n".join((f"{title} · {order_words.cost(order, language)}", *lines))
    if call.handoff:
        return f"{title}: {one_line(call.handoff.host)}"
    details = [destination.value for destination in call.destinations]
    details = details or [f.value for f in fields(call, language) if f.value != call.account][:3]
    details = [one for one in dict.fromkeys(details) if one.strip()]
    # A detail that would be cut is left out whole, unless it is the first or a destination.
    while (
        len(details) > 1
        and len(", ".join(details)) > _MAX_SUMMARY_CHARACTERS
        and not call.destinations
    ):
        details.pop()
    line = one_line(", ".join(details), _MAX_SUMMARY_CHARACTERS)
    return f"{title}: {line}" if details else title


def reason(call: Call, language: Language) -> str:
    return say(language, f"why.{call.why}", origin=origin_words(call.origin, language))


def origin_words(origin: str, language: Language) -> str:
    kind, _, tool = origin.partition(":")
    if kind == "tool":
        return say(language, "origin.tool", tool=tool_title(tool, language))
    return say(language, f"origin.{kind or 'history'}")


def destination_note(destination: Destination, requester: str, language: Language) -> str:
    if destination.origin == "typed":
        message = "destination.typed_by" if requester else "destination.typed"
        return say(language, message, name=requester)
    if requester and destination.origin in ("contact", "remembered"):
        return say(language, "destination.contact_of", name=requester)
    if not destination.is_odd:
        return say(language, f"destination.{destination.origin}", contact=destination.contact)
    return say(language, "destination.outside", origin=origin_words(destination.origin, language))


def offer_words(span: GrantSpan, scope: GrantScope, language: Language) -> str:
    return say(language, "offer.site" if scope.site else f"offer.{span}")


def scope_words(scope: GrantScope) -> str:
    values = (json.loads(value) for value in scope.arguments.values())
    parts = (part for value in values for part in (value if isinstance(value, list) else [value]))
    return one_line(scope.site or ", ".join(str(part) for part in parts if part is not None), 200)


def _translated(call: Call, text: str, language: Language) -> str:
    """A connector's title or label. Values are never translated: they are what will be sent."""
    known = translation_for(language, call.translations)
    previewed = translation_for(language, call.preview.translations) if call.preview else {}
    return previewed.get(text) or known.get(text) or text


def _label(name: str, language: Language) -> str:
    return catalogue(language).get(f"field.{name}") or _humanised(name)


def _humanised(name: str) -> str:
    words = re.sub(r"(?<=\w)_(?=\w)", " ", visible(name).replace("\n", "‹U+000A›"))
    return words[:1].upper() + words[1:]


def _flatten(label: str, value: Any, language: Language) -> Iterator[Field]:
    if isinstance(value, dict) and value:
        for name, inner in value.items():
            yield from _flatten(f"{label} › {_label(name, language)}", inner, language)
    elif isinstance(value, list) and value:
        for number, inner in enumerate(value, 1):
            yield from _flatten(f"{label} {number}" if len(value) > 1 else label, inner, language)
    elif isinstance(value, str):
        yield Field(label, visible(value))
        # Escapes would keep a reader from seeing what the tool gets.
        if hides_letters(value) or ("\\u" in value and embedded_json(value)):
            yield Field(say(language, "card.decoded", label=label), visible(unescaped(value)))
    else:
        yield Field(label, json.dumps(value))
