"""A language's words as the memory guard compares them: one spelling for each meaning."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from ..wire.languages import every_language_data, folded, language_data

_DATE_OR_NUMBER_WORD = re.compile(r"(?:EVERY )?(WD\d|MON\d+|\d+)")
_NUMBER = r"(?:(?<!\S)-)?\d+(?:[.,:/]\d+)*"
_DAY_AND_MONTH = re.compile(r"(1[3-9]|2\d|3[01])[./]0?(1[0-2]|[1-9])")  # in no other order
# Other signs count as words: a question mark or a thumb can turn a sentence around.
_SIGN = r"""[^\w\s.,!;:()"“”「」、。-]"""


class Vocabulary:
    def __init__(self, guard: dict[str, Any], times: dict[str, Any]) -> None:
        lists = guard.get("wording", {})
        self.neutral, addable, self.first_person, lead_ins, self.pointing = (
            frozenset(map(_plain, listed(lists.get(name, ""))))
            for name in ("neutral", "addable", "first_person", "lead_in", "pointing")
        )
        request, after = (
            _any_of(listed(lists.get(name, "")), r"(?!\w)").replace("'", "['’]?")
            for name in ("closing_request", "after_request")
        )
        self.closing_request = re.compile(rf"(?i)(?<!\w){request}(?:[ ,]+{after}){{0,3}}[ .!]*\Z")
        self.endings: list[list[str]] = lists.get("endings", [])
        self.possessive: str = lists.get("possessive", "")
        self._suffixes = sorted(listed(lists.get("suffixes", "")), key=len, reverse=True)
        self._meanings = {word: word for word in addable} | {
            _plain(spelling): found[1]
            for tokens, spellings in times.get("tokens", {}).items()
            if (found := _DATE_OR_NUMBER_WORD.fullmatch(tokens))
            for spelling in listed(spellings)
        }
        for line in lists.get("same", "").splitlines():
            same = [_plain(one) for one in listed(line)]
            self._meanings |= dict.fromkeys(same, same[0])
        self._meanings |= {word: word for word in self.neutral}
        self.addable = frozenset(self._meanings[word] for word in addable) | self.neutral
        end, word = ("", r"[a-z][a-z\d]*|\w") if guard.get("joins_words") else (r"(?!\w)", r"\w+")
        self._word = re.compile(rf"{_any_of(self._meanings, end)}|{_NUMBER}|{word}|{_SIGN}")
        self._lead_in = re.compile(rf"(?:{_any_of(lead_ins, end)}[ ,.:!、]*)*")

    def words(self, text: str) -> list[str]:
        found: list[str] = []
        for word in map(self._meaning, self._word.findall(_plain(text))):
            if date := _DAY_AND_MONTH.fullmatch(word):
                found += [date[1], f"MON{date[2]}"]
            elif word.isdigit() and len(word) <= 2 and found and found[-1].startswith("MON"):
                found.insert(-1, word)
            else:
                found.append(word)
        return found

    def typed_words(self, sentence: str) -> list[str]:
        """Without an opening such as "no sorry" or "remember that"."""
        return self.words(self._lead_in.sub("", _plain(sentence), count=1))

    def evidence(self, text: str) -> int:
        """How many of a text's words show that it is in this language."""
        return len(self._meanings.keys() & self._word.findall(_plain(text)))

    def _meaning(self, word: str) -> str:
        if word not in self._meanings:
            stems = (word.removesuffix(one) for one in self._suffixes if word.endswith(one))
            word = next((stem for stem in stems if len(stem) > 1), word)
        return self._meanings.get(word, word.removesuffix(":00"))


def likeliest(text: str) -> list[Vocabulary]:
    """The languages that fit a text best. With no sign of any, one that lists no words."""
    evidence = {one: one.evidence(text) for one in vocabularies()}
    most = max(evidence.values())
    return [one for one, count in evidence.items() if count == most] if most else [UNKNOWN]


@cache
def vocabularies() -> list[Vocabulary]:
    guards = every_language_data("guard").items()
    return [Vocabulary(guard, language_data(code, "times")) for code, guard in guards]


def listed(words: str) -> list[str]:
    return [word.strip() for word in words.split("|") if word.strip()]


def _plain(text: str) -> str:
    return folded(text).replace("'", "")


def _any_of(words: Iterable[str], end: str) -> str:
    ends = {word: end if word[-1].isalnum() else "" for word in words}
    choices = (re.escape(word) + ends[word] for word in sorted(ends, key=len, reverse=True))
    return f"(?:{'|'.join(choices) or '(?!)'})"


UNKNOWN = Vocabulary({}, {})
