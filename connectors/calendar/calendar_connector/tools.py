"""The table of tools. Each write and its preview are made from one planning function."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from inspect import Parameter, signature
from typing import Any

from hermes_hearth_discovery.lookups import Lookups

from .account import Account
from .availability import free_time
from .cancelling import plan_cancellation, undo_cancel_event
from .changing import plan_change
from .creating import plan_creation, undo_create_event
from .errors import Failure, invalid
from .exporting import export_events
from .finding import find_server
from .plans import Plan
from .reading import list_calendars, list_events, read_event
from .subscribing import preview_subscribe, subscribe, undo_subscribe

CREATE = """Add an event without guests. start, end: ISO local times, or dates (inclusive) for
all-day. Title it in the person's words. repeat: RRULE like FREQ=WEEKLY;COUNT=8."""
CHANGE = """Change an event that has no guests. Copy event and occurrence from list_events. Empty
arguments stay as they are. With scope 'series', start and end are that occurrence's new times and
the rest move alike."""
CANCEL = "Cancel an event that has no guests: one occurrence, or with scope 'series' all."
CANCEL_WITH_GUESTS = "Like cancel_event, but notifies the guests."
CREATE_WITH_GUESTS = "Like create_event, and invites attendees (email addresses)."
CHANGE_WITH_GUESTS = "Like change_event, but notifies the guests. attendees: addresses to add."
EXPECTED_VERSION = Parameter("expected_version", Parameter.KEYWORD_ONLY, default="", annotation=str)


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    run: Callable[..., dict[str, Any]]  # Takes the account, then the parameters.
    parameters: list[Parameter]
    writes: bool = False
    seconds: float = 45  # The host waits for 60.
    opens_account: bool = True  # If not, `run` takes nothing.


def all_tools(username: str, lookups: Callable[[], Lookups] = Lookups) -> Iterator[Tool]:
    def check_account(account: Account) -> dict[str, Any]:
        return {"account": username}

    def find() -> dict[str, Any]:
        return find_server(username, lookups())

    yield Tool("find_server", "Find the server of the address.", find, [], opens_account=False)
    yield Tool("check_account", "Check the login.", check_account, [], seconds=8)
    yield from _plain(list_calendars, list_events, export_events, read_event, free_time)
    yield from _plain(preview_subscribe)
    yield from _write("create_event", CREATE, plan_creation)
    yield from _write("create_event_with_guests", CREATE_WITH_GUESTS, plan_creation)
    yield from _write("change_event", CHANGE, plan_change)
    yield from _write("change_event_with_guests", CHANGE_WITH_GUESTS, plan_change)
    yield from _write("cancel_event", CANCEL, plan_cancellation)
    yield from _write("cancel_event_with_guests", CANCEL_WITH_GUESTS, plan_cancellation)
    yield from _plain(subscribe, undo_subscribe, undo_create_event, undo_cancel_event, writes=True)


def check_names(tool: Tool, arguments: dict[str, Any]) -> None:
    """Refuse arguments that the SDK would drop in silence though the card showed them."""
    unknown = arguments.keys() - {parameter.name for parameter in tool.parameters}
    if unknown & {"attendees", "guests"} and tool.name.endswith(("create_event", "change_event")):
        raise _has_guests(tool.name.removeprefix("preview_"))
    if unknown:
        raise invalid(f"There is no argument {min(unknown)[:40]!r}.")


def _plain(*functions: Callable[..., dict[str, Any]], writes: bool = False) -> Iterator[Tool]:
    """Tools that take their name and description from their function."""
    for each in functions:
        yield Tool(each.__name__, each.__doc__ or "", each, _parameters(each), writes)


def _write(name: str, description: str, planner: Callable[..., Plan]) -> Iterator[Tool]:
    outbound = name.endswith("_with_guests")
    versioned = planner is not plan_creation  # a new event has no version to expect

    def plan(account: Account, **arguments: Any) -> Plan:
        planned = planner(account, **arguments)
        if planned.recipients and not outbound:
            raise _has_guests(name)
        return planned

    def preview(account: Account, **arguments: Any) -> dict[str, Any]:
        return plan(account, **arguments).preview() | {"replaces": sorted(arguments)}

    def save(account: Account, expected_version: str = "", **arguments: Any) -> dict[str, Any]:
        return plan(account, **arguments).save(expected_version)

    parameters = [each for each in _parameters(planner) if outbound or each.name != "attendees"]
    yield Tool(f"preview_{name}", f"Show what {name} would do.", preview, parameters)
    version = [EXPECTED_VERSION] if versioned else []
    yield Tool(name, description, save, parameters + version, writes=True)


def _parameters(function: Callable[..., Any]) -> list[Parameter]:
    return list(signature(function).parameters.values())[1:]


def _has_guests(name: str) -> Failure:
    return Failure("HAS_GUESTS", f"This would notify other people; use {name}_with_guests.")
