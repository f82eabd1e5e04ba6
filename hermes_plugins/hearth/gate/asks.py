"""Turning a call into what is stored, and shown on its card."""

import re
from collections.abc import Sequence

from ..wire.calls import Call, Destination, encode_arguments
from ..wire.decoding import unescaped
from ..wire.policy import GrantScope, GrantSpan
from .addresses import canonical_address, emails_in, links_in, site_of, unescaped_around_links
from .attempt import Attempt
from .rules import Verdict
from .senders import is_sender
from .targets import RECIPIENT_NAME


def stored_call(attempt: Attempt, verdict: Verdict, pin: str, also_to: Sequence[str] = ()) -> Call:
    """`also_to` are recipients that no argument names, such as an event's guests."""
    offers, scope = _offers(attempt, verdict)
    return Call(
        tool=attempt.tool,
        arguments=encode_arguments(attempt.arguments.values),
        why=verdict.reason,
        origin=verdict.origin,
        destinations=_destinations(attempt, also_to),
        offers=offers,
        scope=scope,
        pin=pin,
        marks=result_origin(attempt),
        subject=attempt.locked_site,
    )


def result_origin(attempt: Attempt) -> str:
    """How the result marks the conversation. Empty when it is the person's own."""
    name = re.sub(r"[^\w.-]", "_", attempt.tool)[:128]
    return f"tool:{name}" if attempt.traits.outside_result else ""


def _offers(attempt: Attempt, verdict: Verdict) -> tuple[tuple[GrantSpan, ...], GrantScope]:
    """A longer yes, only where it would really spare the next card."""
    snapshot, traits = attempt.situation.snapshot, attempt.traits
    if snapshot.person.role != "child" and snapshot.room.kind != "event":
        sites = {site_of(url) for url in attempt.unknown_urls}
        if traits.risk == "read" and len(sites) == 1 and (site := sites.pop()):
            return ("conversation",), GrantScope(site=site)
        if verdict.reason in ("write", "sensitive") and traits.approval == "ask":
            return traits.spans, attempt.argument_scope
    return (), GrantScope()


def _destinations(attempt: Attempt, also_to: Sequence[str]) -> tuple[Destination, ...]:
    found = [*also_to, *attempt.fetched]
    for leaf in attempt.arguments.beneath(RECIPIENT_NAME):
        is_direct = not leaf.is_name and RECIPIENT_NAME.search(leaf.path[-1])
        for text in (leaf.text, unescaped(leaf.text)):
            found += _recipients(text) if is_direct else emails_in(text)
    for leaf in attempt.arguments.as_decoded:
        found += links_in(unescaped_around_links(leaf.text))
    unique = {canonical_address(value): value for value in found}.values()
    return tuple(
        Destination(value=value.encode(errors="replace").decode(), origin=_origin(attempt, value))
        for value in unique
    )


def _recipients(text: str) -> list[str]:
    """A part that is not plainly a mail address is shown whole, so nothing hides behind one."""
    found = []
    for part in filter(None, map(str.strip, re.split("[,;\n]", text))):
        emails = emails_in(part)
        plain = len(emails) == part.count("@") == 1 and part.rstrip(">").endswith(emails[0])
        exact = plain and part.rstrip(">").removesuffix(emails[0])[-1:] in ("", "<")
        found.append(emails[0] if exact else part)
    return found


def _origin(attempt: Attempt, value: str) -> str:
    situation = attempt.situation
    if situation.was_typed(value) or _stands_in(situation.typed, value):
        return "typed"
    if canonical_address(value) in map(canonical_address, emails_in(situation.remembered)):
        return "remembered"
    if is_sender(value, situation.outside):
        return "sender"
    site = site_of(value) if "/" in value else None
    return situation.outside.origin_of(value) or situation.outside.origin_of(site or "") or "model"


def _stands_in(typed: str, value: str) -> bool:
    """As whole words, so that `Ann` is not found in `Anna`."""
    if len(value) >= 100 or value not in typed:
        return False
    return bool(re.search(rf"(?<!\S){re.escape(value)}(?=[.,!?]?(?:\s|$))", typed))
