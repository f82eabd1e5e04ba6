"""Each rule in words, for the model and for `hearth policy explain`."""

from typing import Any

from ..wire.base import fingerprint
from ..wire.runs import Snapshot
from .addresses import typed_addresses
from .connections import on_an_account
from .outside import OutsideText, Passage
from .rules import decide
from .situation import Situation

REASONS = {
    "1.paused": "Hearth is paused.",
    "1.halted": "This person has stopped everything.",
    "1.disabled": "This person is disabled.",
    "1.cancelled": "This work was cancelled.",
    "1.limit": "This turn has used up its tool calls or its time.",
    "1.unknown_speaker": "Hearth does not know who is speaking.",
    "1.unavailable": "Hearth's sidecar is not answering.",
    "1.error": "Hearth failed while judging this call.",
    "2.off": "This tool reaches the host or what everyone shares, and is off for good.",
    "2.destructive": "Destructive tools never run.",
    "2.financial": "Money moves only through a connector's order guard.",
    "2.role": "This tool is not open to this person's role.",
    "2.agent": "This tool is not open to this agent.",
    "2.errand": "This tool is not for this kind of run.",
    "2.account": "No such account is connected here. With several, name one in `account`.",
    "2.no_space": "There is no execution space here.",
    "2.unattended": "This tool runs only while its person is there.",
    "2.room": "This tool is private, and works only in a direct chat.",
    "2.not_a_group": "This tool works only in a group.",
    "2.host_path": "Files on the host cannot be named, except this person's own attachments.",
    "2.rejected": "This very call has just been rejected.",
    "3.read_only": "This run may only read.",
    "4.too_large": "The arguments are over 256 KiB or nested past 32.",
    "5.fetch": "It opens a URL that was not typed, found by a search, or on a trusted site.",
    "5.signed_in": "It opens a site where the person is signed in, for the first time here.",
    "5.nobody_to_ask": "This run may open only URLs that a search returned, or trusted sites.",
    "6.read": "It only reads.",
    "6.own_space": "It stays inside the person's own space.",
    "7.shared": "Housemates can read it, and its words were not typed in this turn.",
    "8.own": "It is Hearth's own tool, bound by its own rules.",
    "9.policy": "The operator's policy lets this write run.",
    "9.grant": "The person's grant covers this write.",
    "10.unknown_outcome": "The outcome of the same call was lost before.",
    "10.link": "It would be covered, but it carries a link that was not typed.",
    "10.copied": "It would be covered, but it copies six words or a long number of outside text.",
    "10.unchecked": "It would be covered, but some outside text can no longer be compared.",
    "10.outbound": "It sends data to outsiders.",
    "10.write": "It changes something, and nothing covers it.",
    "10.financial": "It prepares an order, which its owner must confirm in chat.",
    "10.sensitive": "It is sensitive, and nothing covers it.",
    "10.unclassified": "Nobody has classified this tool.",
}


def explain_call(
    tool: str, values: dict[str, Any], snapshot: Snapshot, now: float, typed: str, outside: str
) -> dict[str, str]:
    """The verdict in a conversation of one typed message and, if given, one outside text."""
    hashes = frozenset(fingerprint(snapshot.key, found) for found in typed_addresses(typed))
    snapshot = snapshot.model_copy(update={"typed": hashes, "mark": "message" if outside else ""})
    if declared := snapshot.connector_tools.get(tool):
        values = on_an_account(declared, values)
    read = OutsideText((Passage("message", outside),) if outside else ())
    verdict = decide(tool, values, Situation(snapshot, now, typed, read))
    return {"verdict": verdict.action, "rule": verdict.rule, "reason": REASONS[verdict.rule]}
