"""The gate. The first matching row decides, and the verdict names it."""

from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from ..wire.browser import SIGNED_IN
from ..wire.connectors import CONNECTION_ARGUMENT
from ..wire.people import ROLES
from ..wire.runs import Action, Snapshot
from .attempt import Attempt
from .catalogue import Traits
from .connections import connector_traits
from .outside import phrases
from .policy import rules_for, traits_of, under
from .shared_words import calls_typed
from .situation import Situation


@dataclass(frozen=True)
class Verdict:
    action: Action
    rule: str  # the row's number, a dot, and the reason
    origin: str = ""  # the outside text behind the reason, if any

    @property
    def reason(self) -> str:
        return self.rule.partition(".")[2]


def decide(tool: str, values: dict[str, Any], situation: Situation) -> Verdict:
    try:
        attempt = Attempt.of(tool, values, situation)
        return next(filter(None, (row(attempt) for row in _ROWS)))
    except Exception:
        return Verdict("refuse", "1.error")


def stop_verdict(situation: Situation) -> Verdict | None:
    """Row 1, which also governs model calls."""
    if situation.snapshot.stopped:
        return Verdict("refuse", f"1.{situation.snapshot.stopped}")
    if situation.snapshot.cancelled:
        return Verdict("refuse", "1.cancelled")
    return Verdict("refuse", "1.limit") if situation.over_limit else None


def is_offered(tool: str, snapshot: Snapshot) -> bool:
    """Whether some call of this tool could get past rows 2 and 3."""

    def is_open(traits: Traits) -> bool:
        barred = snapshot.read_only and traits.risk != "read"
        return not barred and _closed_because(tool, traits, snapshot) is None

    if declared := snapshot.connector_tools.get(tool):
        on_first = {CONNECTION_ARGUMENT: declared.accounts[0].id if declared.accounts else ""}
        return is_open(connector_traits(tool, declared, on_first, snapshot.policy))
    narrower = (under(rule, tool) for rule in rules_for(tool, snapshot.policy) if rule.when)
    variants = (traits_of(tool, {}, snapshot.policy), *narrower)
    return any(map(is_open, variants))


def _closed_because(tool: str, traits: Traits, snapshot: Snapshot) -> str | None:
    if traits.off:
        return "off"
    if traits.risk == "destructive" or (traits.risk == "financial" and not traits.guarded):
        return traits.risk
    if ROLES.index(snapshot.person.role) < ROLES.index(traits.role):
        return "role"
    for globs in () if traits.for_every_agent else snapshot.tool_limits:
        if not any(fnmatchcase(tool, glob) for glob in globs):
            return "agent"
    if snapshot.errand and not any(fnmatchcase(tool, glob) for glob in snapshot.errand.tools):
        return "errand"
    if traits.errands_own and not (snapshot.errand and tool in snapshot.errand.tools):
        return "errand"
    if traits.needs_account:
        return "account"
    if traits.needs_space and not snapshot.has_space:
        return "no_space"
    if traits.attended_only and snapshot.room.kind == "event":
        return "unattended"
    if traits.guarded and snapshot.depth:
        return "unattended"
    if traits.group_only and snapshot.room.kind != "group":
        return "not_a_group"
    shared_here = traits.in_household_group and snapshot.in_household_group
    if traits.direct_only and not (snapshot.room.is_private or shared_here):
        return "room"
    # What only admins may use is the operator's own. A group or an event's target would read it.
    if traits.role != "admin" or snapshot.room.is_private:
        return None
    return None if snapshot.room.kind == "event" and traits.risk == "write" else "room"


def _stopped(attempt: Attempt) -> Verdict | None:
    return stop_verdict(attempt.situation)


def _not_open(attempt: Attempt) -> Verdict | None:
    snapshot = attempt.situation.snapshot
    if reason := _closed_because(attempt.tool, attempt.traits, snapshot):
        return Verdict("refuse", f"2.{reason}")
    if attempt.arguments.too_large:
        return None  # nothing more can be read from these; row 4 refuses them
    if attempt.reaches_host:
        return Verdict("refuse", "2.host_path")
    return Verdict("refuse", "2.rejected") if attempt.is_among(snapshot.rejected) else None


def _write_in_read_only_run(attempt: Attempt) -> Verdict | None:
    barred = attempt.situation.snapshot.read_only and attempt.traits.risk != "read"
    return Verdict("refuse", "3.read_only") if barred else None


def _too_large(attempt: Attempt) -> Verdict | None:
    return Verdict("refuse", "4.too_large") if attempt.arguments.too_large else None


def _opens_signed_in_site(attempt: Attempt) -> Verdict | None:
    return Verdict("ask", f"5.{SIGNED_IN}") if attempt.locked_site else None


def _fetches_unknown_url(attempt: Attempt) -> Verdict | None:
    if not attempt.unknown_urls:
        return None
    snapshot = attempt.situation.snapshot
    if snapshot.errand and snapshot.read_only:
        return Verdict("refuse", "5.nobody_to_ask")  # it would be over before the answer came
    return Verdict("ask", "5.fetch")


def _harmless(attempt: Attempt) -> Verdict | None:
    if attempt.traits.risk == "read":
        return Verdict("allow", "6.read")
    return Verdict("allow", "6.own_space") if attempt.traits.own_space else None


def _shares_untyped_words(attempt: Attempt) -> Verdict | None:
    if not attempt.traits.shared:
        return None
    situation = attempt.situation
    earlier = [values for tool, values in situation.shared if tool == attempt.tool]
    declared = situation.snapshot.connector_tools.get(attempt.tool)
    wordless = declared.wordless if declared else ()
    worded = [
        {name: value for name, value in values.items() if name not in wordless}
        for values in (*earlier, attempt.arguments.values)
    ]
    return None if calls_typed(worded, situation.typed) else Verdict("ask", "7.shared")


def _own_tool(attempt: Attempt) -> Verdict | None:
    return Verdict("allow", "8.own") if attempt.traits.own else None


def _covered_write(attempt: Attempt) -> Verdict | None:
    traits = attempt.traits
    if traits.risk is None or traits.outbound or traits.approval == "always":
        return None
    if traits.approval != "none" and not attempt.has_grant:
        return None
    allowed = Verdict("allow", "9.policy" if traits.approval == "none" else "9.grant")
    return _lapse(attempt) or allowed


def _lapse(attempt: Attempt) -> Verdict | None:
    """Why a covered write asks after all."""
    situation = attempt.situation
    if attempt.is_among(situation.snapshot.unknown):
        return Verdict("ask", "10.unknown_outcome")
    if not all(map(situation.was_typed, attempt.links)):
        return Verdict("ask", "10.link")
    for text in attempt.readings:
        if origin := situation.outside.copied_from(text, situation.typed):
            return Verdict("ask", "10.copied", origin)
    if situation.outside.incomplete and any(any(phrases(text)) for text in attempt.readings):
        return Verdict("ask", "10.unchecked")
    return None


def _anything_else(attempt: Attempt) -> Verdict:
    if attempt.is_among(attempt.situation.snapshot.unknown):
        return Verdict("ask", "10.unknown_outcome")
    reason = "outbound" if attempt.traits.outbound else attempt.traits.risk or "unclassified"
    return Verdict("ask", f"10.{reason}")


_ROWS: tuple[Callable[[Attempt], Verdict | None], ...] = (
    _stopped,
    _not_open,
    _write_in_read_only_run,
    _too_large,
    _opens_signed_in_site,
    _fetches_unknown_url,
    _harmless,
    _shares_untyped_words,
    _own_tool,
    _covered_write,
    _anything_else,
)
