"""Proactive checks."""

import re
import unicodedata
from typing import Literal

from .base import Done, Speaker, Tool, Wire
from .runs import RunRef

Level = Literal["IGNORE", "SURFACE", "ASK", "EXECUTE"]

REPORT_TOOL = "check_report"
REREAD_TOOL = "check_reread"
CHECK, EVALUATION = "check", "evaluation"  # the kinds of their background runs


class Finding(Wire):
    topic: str
    title: str
    why: str
    source: str  # a URL, or the name of a tool
    quote: str  # words that the source really held
    next_step: str
    freshness: Literal["current", "stale", "closed", "unknown"]
    matters_until: str = ""  # a date
    change: str = ""  # since it was last reported


class Problem(Wire):
    topic: str
    problem: str
    goal: str
    evidence: tuple[str, ...]  # topics of findings
    action: str
    action_type: Literal["action", "question"]
    benefit: str
    confidence: Literal["LOW", "MEDIUM", "HIGH"]
    side_effect: Literal["none", "internal", "external"]
    change: str = ""


class Seen(Wire):
    """A finding or a problem that reached the person before."""

    topic: str
    source: str = ""
    quote: str = ""
    is_problem: bool = False
    dismissed: bool = False


class History(Wire):
    seen: tuple[Seen, ...] = ()
    dismissed: frozenset[str] = frozenset()  # fingerprints of topic keys
    follow_ups: tuple[str, ...] = ()


class Sessions(Wire):
    """Hermes's ids of recent direct conversations, and the fingerprints of what was typed there."""

    session_ids: tuple[str, ...]
    typed_messages: frozenset[str]


class MemoryProposal(Wire):
    title: str
    content: str
    sensitive: bool


class Checked(Wire):
    """What is left of a report once code has validated it."""

    findings: tuple[Finding, ...] = ()
    problems: tuple[Problem, ...] = ()
    unread_sources: tuple[str, ...] = ()
    evaluation: str = ""  # the instruction for it, if there are problems


class SubmitCheck(RunRef):
    checked: Checked
    memories: tuple[MemoryProposal, ...] = ()
    persona: str = ""


class Circumstances(Wire):
    """All that the autonomy policy needs beside the evaluation."""

    problems: tuple[Problem, ...]
    checked_at: float
    installation_allows: bool
    person_consents: bool
    autonomous: bool  # this check was itself a further look


class Choice(Wire):
    level: Level
    reasons: tuple[str, ...]


class DecideCheck(RunRef):
    choices: tuple[Choice, ...]  # one for each problem


class CheckSettings(Wire):
    daily_at: str  # `08:00`, or empty
    quiet: tuple[int, int]  # from this hour until that one
    reread: bool
    look_further: bool
    further_allowed: bool


class ChangeChecks(Speaker):
    daily_at: str | None = None
    quiet: tuple[int, int] | None = None
    reread: bool | None = None
    look_further: bool | None = None


class FindingRef(Speaker):
    id: str


def topic_key(topic: str) -> str:
    """Equal for two spellings of one topic."""
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", topic).casefold()))


START_CHECK = Tool("checks_start", Speaker, Done, "Look now.")
CHANGE_CHECKS = Tool("checks_change", ChangeChecks, CheckSettings, "Show or change the settings.")
DISMISS_FINDING = Tool("checks_dismiss", FindingRef, Done, "Never raise this topic again.")
CHECK_HISTORY = Tool("checks_history", RunRef, History, "What a check must not repeat.")
CHECK_SESSIONS = Tool("checks_sessions", RunRef, Sessions, "What a check may reread.")
SUBMIT_CHECK = Tool("checks_submit", SubmitCheck, Done, "Store a validated report, once.")
CIRCUMSTANCES = Tool("checks_circumstances", RunRef, Circumstances, "For the autonomy policy.")
DECIDE_CHECK = Tool("checks_decide", DecideCheck, Done, "Store what the policy decided.")
