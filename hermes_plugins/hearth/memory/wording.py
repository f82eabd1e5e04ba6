"""Comparing a model's wording of a fact with the sentences that the person typed."""

import re
from dataclasses import dataclass

from ..gate.outside import OutsideText, words
from . import language
from .vocabulary import UNKNOWN, Vocabulary, likeliest, vocabularies

_CODE = re.compile(r"[a-z]+\d\w*")  # such as a booking's, which denies nothing in any language
_FIGURE = re.compile(r"(?:WD|MON|-)?\d[\d.,:/]*")
_KEY_LETTERS = 3
# Of a wording's words, those that must stand before a closing "remember that".
_MIN_SHARE_BEFORE_A_REQUEST = 0.5


def is_faithful(wording: str, typed: str, speaker: str) -> bool:
    """Whether a wording has the words of whole typed sentences, in order, and only listed others.

    What is not listed as harmless is doubted, so an unknown language or word cannot slip by."""
    said = language.sentences(typed)
    starts = min(_first_heading(said) + 1, len(said))

    def fits(known: Vocabulary) -> bool:
        names = {name + end for name in known.words(speaker) for end in ("", known.possessive)}
        wrote, sentences = known.words(wording), [known.typed_words(one) for one in said]
        return any(_restates(known, wrote, sentences[at:], names) for at in range(starts))

    return all(map(fits, likeliest(f"{typed}\n{wording}")))


def is_correction(wording: str, old: str, typed: str) -> bool:
    """Whether a wording is the old entry, with its numbers, weekdays or months as newly typed."""

    def fits(known: Vocabulary) -> bool:
        said = [word for one in language.sentences(typed) for word in known.typed_words(one)]
        wrote, kept = known.words(wording), known.words(old)
        if len(wrote) != len(kept) or language.is_negated(" ".join(said)):
            return False
        changes = [(was, now) for was, now in zip(kept, wrote, strict=True) if was != now]
        return (
            known is not UNKNOWN
            and bool(changes)
            and all(_FIGURE.fullmatch(was) for was, _ in changes)
            and [now for _, now in changes] == list(filter(_FIGURE.fullmatch, said))
        )

    return all(map(fits, likeliest(f"{old}\n{typed}\n{wording}")))


def is_label(title: str, content: str) -> bool:
    """Whether a title says nothing of its own: it is part of the content, or a single topic."""
    known = likeliest(f"{title}\n{content}")[0]
    telling = [word for word in known.words(title) if word not in known.neutral]
    is_part = title.casefold() in content.casefold() and not language.is_negated(content)
    return is_part or len(words(" ".join(telling))) <= 1


@dataclass(frozen=True)
class Source:
    """The typed sentences that a wording is about."""

    text: str
    share: float  # of the wording's words, which they have too
    translated: bool
    points_elsewhere: bool  # as "remember that one" does


def source_of(wording: str, typed: str, speaker: str) -> Source:
    """From the first sentence that shares a word with the wording to the last; else all."""
    theirs, models = likeliest(typed), likeliest(wording)
    typed, asked_in = _before_closing_request(typed)
    wanted = _keys(models[0], wording) - _keys(models[0], speaker)
    said, known = language.sentences(typed), {theirs[0], models[0]}
    shared = [{key for one in known for key in _keys(one, text)} & wanted for text in said]
    places = [at for at, found in enumerate(shared) if found] or [0, len(said)]
    start = min(places[0], _first_heading(said))
    pattern = r"\s*".join(map(re.escape, " ".join(said[start : places[-1] + 1]).split()))
    text = found[0] if (found := re.search(pattern, typed)) else typed
    telling = min((_keys(one, " ".join(one.typed_words(text))) for one in known), key=len)
    other_script = wording.isascii() and not re.search("[A-Za-z]", typed)
    other_words = UNKNOWN not in (*theirs, *models) and not set(theirs) & set(models)
    share = len(set().union(*shared)) / max(len(wanted), 1)
    translated = other_script or other_words
    is_filler = asked_in is not None and (
        not asked_in.pointing.isdisjoint(asked_in.words(text))
        or (share < _MIN_SHARE_BEFORE_A_REQUEST and not translated)
    )
    return Source(text, share, translated, points_elsewhere=len(telling) < 2 or is_filler)


def _before_closing_request(typed: str) -> tuple[str, Vocabulary | None]:
    """The text without a "remember that" at its end, and that request's language."""
    for known in vocabularies():
        if found := known.closing_request.search(typed):
            before = typed[: found.start()].rstrip(" ")
            # With no mark before them they may be part of the fact: "I never remember that".
            is_apart = not before or before[-1] in ",;.!?\n"
            return before.rstrip(",;\n") if is_apart else typed, known
    return typed, None


def draws_on(outside: OutsideText, wording: str, typed: str) -> bool:
    """Whether a wording has a name, a figure or most of its words from outside text."""
    known = likeliest(wording)[0]
    said = _keys(known, typed) | _keys(likeliest(typed)[0], typed)
    said |= language.numbers(typed, spelled_too=True)
    telling = {word: keys for word in words(wording) if (keys := _keys(known, word))}
    added = (word for word, keys in telling.items() if not keys & said)
    taken = {word for word in added if any(f" {word} " in one.words for one in outside.passages)}
    names = set(words(" ".join(language.names(wording))))
    # Beside a typed figure, a new one is more likely the same in another form.
    figures = set() if any(map(str.isdigit, said)) else set(filter(str.isdigit, taken))
    return 2 * len(taken) > len(telling) or bool(figures or taken & names)


def _restates(
    known: Vocabulary, wrote: list[str], sentences: list[list[str]], names: set[str]
) -> bool:
    """Whether `wrote` is used up by the first of these sentences, or the first few."""
    if not wrote:
        return False
    rest, addable = wrote[::-1], known.addable | names
    for sentence in sentences:
        for at, word in enumerate(sentence):
            if word in known.neutral:
                continue
            forms = _forms(known, word) if at and sentence[at - 1] in known.first_person else {word}
            while rest and rest[-1] not in forms and rest[-1] in addable:
                rest.pop()
            if rest and rest[-1] in forms:
                rest.pop()
            elif not _CODE.fullmatch(word) or sentence[at + 1 :] or wrote[-1] in known.addable:
                return False
        if set(rest) <= addable:
            return len(rest) < len(wrote)
    return False


def _first_heading(sentences: list[str]) -> int:
    """What follows a line such as "Things I never eat:" means nothing without it."""
    headings = (at for at, one in enumerate(sentences) if one.endswith((":", "：")))
    return next(headings, len(sentences))


def _forms(known: Vocabulary, verb: str) -> set[str]:
    changed = (verb.removesuffix(old) + new for old, new in known.endings if verb.endswith(old))
    return {verb, *changed}


def _keys(known: Vocabulary, text: str) -> set[str]:
    """Enough of each telling word to find its other forms and its abbreviations."""
    telling = " ".join(word for word in known.words(text) if word not in known.addable)
    return {word if word[-1].isdigit() else word[:_KEY_LETTERS] for word in words(telling)}
