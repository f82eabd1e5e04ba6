"""Cancels an event, one occurrence or a series. It is only marked, so all of it stays stored."""

from typing import Any, Literal

from icalendar import Event

from .account import Account
from .changing import exception_for, opened, revise
from .components import is_cancelled, master_of, repeats, set_text, span, text_of, time_of
from .errors import Failure, event_changed, invalid
from .guests import notified, other_organizer
from .plans import Plan, facts
from .times import zone_named


def plan_cancellation(
    account: Account,
    event: str,
    time_zone: str,
    occurrence: str = "",
    scope: Literal["one", "series"] = "one",
) -> Plan:
    zone = zone_named(time_zone)
    stored, content = opened(account, event)
    if other_organizer(content.events[0], account.owner):
        raise Failure("FORBIDDEN", "Only its organizer can cancel it; decline in a calendar app.")
    is_one = repeats(content) and scope == "one"
    chosen = [exception_for(content, occurrence, zone)] if is_one else content.events
    targets = [each for each in chosen if not is_cancelled(each)]
    if not targets:
        raise invalid("That is cancelled already.")
    shown = targets[0] if is_one else master_of(content) or targets[0]
    show = facts(shown, span(shown), zone, with_description=False)
    if repeats(content):
        show["Scope"] = "This occurrence only" if is_one else "The whole series, past and future"
    statuses = {_key(each): text_of(each, "STATUS") for each in targets}
    for each in targets:
        set_text(each, "STATUS", "CANCELLED")
    revise(content, targets)
    return Plan(
        account,
        stored.calendar,
        stored.file_name,
        content,
        show,
        stored.version,
        undo={"statuses": statuses},
        pinned_by_preview=True,
    )


def undo_cancel_event(account: Account, event: str, statuses: dict[str, str]) -> dict[str, Any]:
    """Give cancelled occurrences their earlier status, and keep whatever else has changed."""
    stored, content = opened(account, event)
    targets = [each for each in content.events if _key(each) in statuses and is_cancelled(each)]
    master = master_of(content)
    series_is_off = master is not None and is_cancelled(master) and "" not in statuses
    if len(targets) != len(statuses) or series_is_off or notified(content, account.owner):
        raise event_changed()
    for each in targets:
        each.pop("STATUS")
        if status := statuses[_key(each)]:
            set_text(each, "STATUS", status)
    revise(content, targets)
    plan = Plan(account, stored.calendar, stored.file_name, content, {}, stored.version)
    return plan.save(stored.version)


def _key(event: Event) -> str:
    """An occurrence's original start; empty for a series' master or a single event."""
    if "RECURRENCE-ID" not in event:
        return ""
    return time_of(event, "RECURRENCE-ID").isoformat()
