"""A stored call, exactly as it is shown and as it runs."""

import json
from typing import Any, Literal

from .base import Wire
from .browser import Handoff
from .connectors import Preview
from .languages import Translations
from .orders import Order
from .policy import GrantScope, GrantSpan

State = Literal[
    "PENDING", "EXECUTING", "SUCCEEDED", "FAILED", "UNKNOWN", "REJECTED", "WITHDRAWN", "EXPIRED"
]
Ending = Literal["SUCCEEDED", "FAILED", "UNKNOWN"]
CallKind = Literal[
    "tool", "memory", "account", "persona", "skill", "reminder", "schedule", "message", "contact",
    "project", "dream", "lessons",
]  # fmt: skip
# A child answers these cards without a guardian.
OWN_KINDS = ("memory", "persona", "skill", "message", "contact", "project", "dream", "lessons")
# Where a recipient may come from with no warning.
KNOWN_ORIGINS = ("typed", "model", "contact", "shared_contact", "remembered", "sender")


class Destination(Wire):
    value: str
    origin: str  # one of KNOWN_ORIGINS, or the origin of the outside text that held it
    contact: str = ""  # its name, when it is a contact

    @property
    def is_odd(self) -> bool:
        return self.origin not in KNOWN_ORIGINS


class Call(Wire):
    kind: CallKind = "tool"
    tool: str
    arguments: str  # canonical JSON, so that nothing re-reads it differently
    why: str = ""  # the reason for asking, a `why.*` message
    origin: str = ""  # the outside text behind that reason, if any
    destinations: tuple[Destination, ...] = ()
    offers: tuple[GrantSpan, ...] = ()
    scope: GrantScope = GrantScope()
    pin: str = ""  # digest of the tool's definition; a change voids the approval
    marks: str = ""  # origin with which the result marks the conversation
    subject: str = ""  # what a call of Hearth's own is about, in its feature's terms
    fixed: bool = False  # approved once, and run by the clock
    private: bool = False  # when it was asked, no housemate would have read what it writes
    # For a connector's tool:
    account: str = ""
    title: str = ""
    labels: dict[str, str] = {}
    translations: Translations = {}
    preview: Preview | None = None
    undo: str = ""  # once it has run: the arguments of its undo tool, as JSON
    carried_over: bool = False  # to a later version of its connector
    handoff: Handoff | None = None  # the card hands over a browser's screen, and its yes is "Done"

    @property
    def picture(self) -> str:
        return self.preview.picture if self.preview else ""

    @property
    def needs_open_page(self) -> bool:
        return bool(self.handoff or self.picture)

    @property
    def order(self) -> Order | None:
        return self.preview.order if self.preview else None

    @property
    def identity(self) -> str:
        shown = call_identity(self.tool, self.arguments)
        by_subject = self.kind in ("persona", "skill", "schedule", "project", "dream", "lessons")
        if self.handoff:
            return f"{shown} {self.handoff.need} {self.handoff.url}"
        return f"{shown} {self.subject}" if by_subject else shown

    def was_shown_as(self, now: Preview) -> bool:
        """Whether its card stands for this preview. A later connector may word one differently."""
        if not self.carried_over:
            # A cursor blinks, so the version stands for the picture.
            return now.model_copy(update={"picture": self.picture}) == self.preview
        # With no preview, the card showed the arguments themselves.
        named = tuple(one for one in now.recipients if one.lower() in self.arguments.lower())
        then = self.preview or Preview(recipients=named)
        return (
            (now.recipients, now.version, now.shared)
            == (then.recipients, then.version, then.shared)
            and then.part in ("", now.part)
            and all(now.show.get(label, text) == text for label, text in then.show.items())
        )


def call_identity(tool: str, arguments: str) -> str:
    """Equal for two calls that differ at most in the order of their arguments."""
    return f"{tool} {json.dumps(json.loads(arguments), sort_keys=True)}"


def encode_arguments(arguments: Any) -> str:
    return json.dumps(arguments, separators=(",", ":"))
