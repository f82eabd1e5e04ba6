"""Validating a check's report. Each function names the first thing that is wrong, or nothing."""

from collections.abc import Iterable, Sequence
from datetime import date

from ..gate.addresses import canonical_url
from ..gate.outside import Passage, spaced, words
from ..gate.results import ending_of
from ..gate.situation import Situation
from ..wire.checks import Finding, History, Problem, Seen, topic_key

COUNTS_AS_EVIDENCE = ("", "REPEATED")

_SHORTEST_QUOTE = 3  # words
_TOOL = "tool:"


def flaw_of_finding(finding: Finding, history: History, situation: Situation) -> str:
    if flaw := _flaw_of_evidence(finding, situation):
        return flaw
    if finding.freshness != "current":
        return "FRESHNESS_UNKNOWN" if finding.freshness == "unknown" else finding.freshness.upper()
    if _is_over(finding.matters_until, situation):
        return "STALE"
    if not all((topic_key(finding.topic), finding.title, finding.why, finding.next_step)):
        return "INCOMPLETE"
    earlier = [seen for seen in history.seen if not seen.is_problem and _is_about(seen, finding)]
    if any(seen.dismissed for seen in earlier) or _dismissed(finding.topic, history, situation):
        return "DISMISSED"
    # A model can always claim a change, so the source must say something else as well.
    same_words = any(_overlap(seen.quote, finding.quote) for seen in earlier)
    return "REPEATED" if same_words or (earlier and not finding.change) else ""


def flaw_of_problem(
    problem: Problem,
    evidence: Iterable[Finding],
    accepted: Sequence[Problem],
    history: History,
    situation: Situation,
) -> str:
    key = topic_key(problem.topic)
    if not all((key, problem.problem, problem.benefit, problem.action)):
        return "INCOMPLETE"
    if not problem.goal:
        return "NO_GOAL"
    if not cited(problem, evidence):
        return "NO_EVIDENCE"
    if _dismissed(problem.topic, history, situation):
        return "DISMISSED"
    before = any(seen.is_problem and topic_key(seen.topic) == key for seen in history.seen)
    if (before and not problem.change) or key in {topic_key(one.topic) for one in accepted}:
        return "DUPLICATE"
    tracked = topic_key(problem.action) in map(topic_key, history.follow_ups)
    return "EXISTING_FOLLOW_UP" if tracked else ""


def cited(problem: Problem, findings: Iterable[Finding]) -> list[Finding]:
    keys = set(map(topic_key, problem.evidence))
    return [finding for finding in findings if topic_key(finding.topic) in keys]


def failed_tools(situation: Situation) -> list[str]:
    """The tools that gave nothing but errors, whatever the model makes of that."""
    worked: dict[str, bool] = {}
    for passage in _results(situation):
        tool = passage.origin.removeprefix(_TOOL)
        worked[tool] = worked.get(tool, False) or ending_of(passage.raw) == "SUCCEEDED"
    return [tool for tool, ever in worked.items() if not ever]


def _flaw_of_evidence(finding: Finding, situation: Situation) -> str:
    read = _results(situation)
    if is_link(finding.source):
        # A search's own results are recorded whole; any other link must stand in a result.
        given = situation.was_given(canonical_url(finding.source) or "")
        read = read if given or situation.outside.quotes(finding.source) else []
    elif not (read := [one for one in read if one.origin == _TOOL + finding.source]):
        return "NO_SOURCE"
    quote = words(finding.quote)
    found = any(spaced(quote) in passage.words for passage in read)
    return "" if found and len(quote) >= _SHORTEST_QUOTE else "NOT_CHECKED_NOW"


def is_link(source: str) -> bool:
    return source.startswith(("http://", "https://")) and canonical_url(source) is not None


def _results(situation: Situation) -> list[Passage]:
    return [one for one in situation.outside.passages if one.origin.startswith(_TOOL)]


def _is_over(until: str, situation: Situation) -> bool:
    today = situation.snapshot.person.local(situation.now)
    try:
        return date.fromisoformat(until[:10]) < today.date()
    except ValueError:
        return False


def _is_about(seen: Seen, finding: Finding) -> bool:
    """Whether a finding is about this topic, which a model need not name the same twice."""
    same_page = is_link(seen.source) and canonical_url(seen.source) == canonical_url(finding.source)
    same_topic = topic_key(seen.topic) == topic_key(finding.topic)
    return same_topic or same_page or _overlap(seen.quote, finding.quote)


def _dismissed(topic: str, history: History, situation: Situation) -> bool:
    return situation.holds(history.dismissed, topic_key(topic))


def _overlap(one: str, other: str) -> bool:
    shorter, longer = sorted((spaced(words(one)), spaced(words(other))), key=len)
    return bool(shorter.strip()) and shorter in longer
