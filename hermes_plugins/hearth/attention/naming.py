"""Which entry of the agenda some words mean."""

import re
from collections.abc import Sequence

from ..schedule.time_words import listed
from ..wire.agenda import Action, Entry
from ..wire.languages import folded

MIN_ID_CHARACTERS = 8
MAX_FRESH_AGE_SECONDS = 12 * 3600

# Scripts that put no spaces between words, or that join endings to them.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3"
_STEM_LENGTH = 5


def meant(entries: Sequence[Entry], which: str, action: Action, now: float) -> list[Entry]:
    """The best matches for an id or some words, one of each series. With neither, the latest."""
    live = [one for one in entries if one.status != "done"]
    if re.fullmatch(rf"[0-9a-f]{{{MIN_ID_CHARACTERS},}}", which):
        found = [one for one in live if one.id.startswith(which)]
        if found and action in ("done", "snooze"):
            return found
        found = [one for one in live if one.series in {other.series for other in found}]
    elif which:
        scores = {one.id: _score(one.text, which) for one in live}
        found = [one for one in live if scores[one.id] == max(scores.values()) > 0]
        # One that has come and gone yields to one that is still ahead.
        current = [one for one in found if one.status != "arrived" or _is_fresh(one, now)]
        found = [one for one in found if one.series in {other.series for other in current or found}]
    else:
        here = (
            one for one in live if one.message_ids or not (one.sender or one.status == "arrived")
        )
        fresh = [one for one in here if _is_fresh(one, now)]
        arrived = [one for one in fresh if one.status == "arrived" and action in ("done", "snooze")]
        latest = max(arrived or fresh, key=lambda one: one.touched_at, default=None)
        found = [one for one in live if latest and one.series == latest.series]

    def fit(one: Entry) -> tuple[bool, bool]:
        open_now = one.status == "arrived" and (one.kind == "chore" or _is_fresh(one, now))
        return action in ("done", "snooze") and open_now, one.repeats

    return list({one.series: one for one in sorted(found, key=fit)}.values())


def is_named(entry: Entry, action: Action, typed: str, reply_to: str, now: float) -> bool:
    """Whether the person's own message points at this entry."""
    if reply_to and reply_to in entry.message_ids:
        return True
    if entry.status == "arrived" and action in ("done", "snooze") and _is_fresh(entry, now):
        said = folded(typed)
        if any(
            re.search(rf"(?<![a-z]){re.escape(one)}(?![a-z])", said) for one in listed("arrived")
        ):
            return True
    return bool(_keywords(entry.text) & _keywords(typed))


def _is_fresh(entry: Entry, now: float) -> bool:
    return now - entry.touched_at < MAX_FRESH_AGE_SECONDS


def _score(text: str, which: str) -> float:
    """More than half of the words must be in the text, so "call mum" is never "call the vet"."""
    if folded(text) == folded(which):
        return 2
    wanted = _keywords(which)
    share = len(wanted & _keywords(text)) / len(wanted) if wanted else 0
    return share if share > 0.5 else 0


def _keywords(text: str) -> set[str]:
    """The stems of its telling words. Where words are not spaced, each pair of letters is one."""
    text, common = folded(text), listed("common")
    spaced = (word for word in re.findall(rf"[^\W_{_UNSPACED}]{{3,}}", text) if word not in common)
    pairs = re.findall(rf"(?=([{_UNSPACED}]{{2}}))", text)
    alone = re.findall(rf"(?<![{_UNSPACED}])[{_UNSPACED}](?![{_UNSPACED}])", text)
    stems = {word.removesuffix("s")[:_STEM_LENGTH] for word in spaced}
    return stems | ({*pairs, *alone} - common)
