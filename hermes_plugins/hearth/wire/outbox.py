"""Work that the sidecar wants done inside Hermes."""

from typing import Annotated, Literal

from pydantic import Field

from .approvals import CardView
from .base import Done, Tool, Wire
from .brief import OpenBrief
from .people import Address

HEARTBEAT_SECONDS = 30


class Button(Wire):
    """A tap runs `command` as if the person had typed it. Without buttons, it is shown as text."""

    label: str
    command: str


def rows(buttons: list[Button], width: int = 3) -> tuple[tuple[Button, ...], ...]:
    starts = range(0, len(buttons), width)
    return tuple(tuple(buttons[start : start + width]) for start in starts)


class InPlace(Wire):
    """What a message may become instead, if its reader has only just answered it."""

    message_id: str
    text: str


class Notice(Wire):
    kind: Literal["notice"] = "notice"
    to: Address
    text: str
    buttons: tuple[tuple[Button, ...], ...] = ()
    quiet: bool = False
    replaces: str = ""  # the id of a message to edit, instead of sending one
    in_place: InPlace | None = None
    unless_answered: str = ""  # an approved read's id; the model's answer to it can stand for this


class FileDelivery(Wire):
    kind: Literal["file"] = "file"
    to: Address
    name: str
    text: str
    caption: str


class CardDelivery(Wire):
    kind: Literal["card"] = "card"
    to: Address
    copy_id: str
    card: CardView


class ClearButtons(Wire):
    kind: Literal["clear_buttons"] = "clear_buttons"
    to: Address
    message_id: str
    text: str = ""  # takes the message's place, or follows it where it cannot be edited


class RunCall(Wire):
    kind: Literal["call"] = "call"
    approval_id: str
    lane: str  # calls of one lane run in the order of their approval


class RunTask(Wire):
    kind: Literal["task"] = "task"
    ticket: str
    lane: str


class Wake(Wire):
    kind: Literal["wake"] = "wake"
    session_id: str
    approval_ids: tuple[str, ...]


class SendBrief(Wire):
    kind: Literal["brief"] = "brief"
    request: OpenBrief


class SyncRoster(Wire):
    kind: Literal["roster"] = "roster"


class Probe(Wire):
    kind: Literal["probe"] = "probe"


Work = (
    Notice
    | FileDelivery
    | CardDelivery
    | ClearButtons
    | RunCall
    | RunTask
    | Wake
    | SendBrief
    | SyncRoster
    | Probe
)


class Job(Wire):
    id: str
    work: Annotated[Work, Field(discriminator="kind")]


class Lease(Wire):
    working: tuple[str, ...] = ()  # any other leased job was lost, and is handed out again
    first: bool = False  # since the gateway started
    plugin_version: str = ""
    answering: tuple[str, ...] = ()  # runs whose receipts wait for the end of their turn


class Jobs(Wire):
    jobs: tuple[Job, ...]


class ProbeReport(Wire):
    """What the running plugin found out about the Hermes around it."""

    plugin_version: str
    hermes_version: str
    host_call_refused: bool
    missing_internals: tuple[str, ...]
    platforms: tuple[str, ...]
    clock: float
    can_search: bool = False


class Acknowledge(Wire):
    id: str
    ok: bool
    refused: bool = False  # by the platform, for a reason that waiting will not cure
    copy_id: str = ""
    message_ids: tuple[str, ...] = ()
    report: ProbeReport | None = None


class Hello(Wire):
    plugin_version: str


HELLO = Tool("outbox_hello", Hello, Done, "Ask for a ring, which hands the plugin its gateway.")
LEASE = Tool("outbox_lease", Lease, Jobs, "Claim the work that is due.")
ACKNOWLEDGE = Tool("outbox_acknowledge", Acknowledge, Done, "Report a job done or failed.")
