"""Leaving out of a reply what a receipt or a card has just said."""

import re
from collections.abc import Iterable

from ..gate.outside import words
from ..wire.i18n import LANGUAGES, catalogue

_SENTENCE = re.compile(r".+?(?:[.!?。！？]+(?=\s|$)|\n|$)\s*", re.DOTALL)
_STEM_LETTERS = 4
_MAX_ECHO_CHARACTERS = 600


def without_echo(reply: str, shown: Iterable[str], typed: str) -> str:
    """The reply from its first sentence that says something new.

    A sentence is an echo when it only acknowledges, or restates what was shown in words that the
    person or the receipt used. In doubt it stays: saying a thing twice is the smaller harm."""
    confirming = _words_of("echo.confirming_words")
    filler = _words_of("echo.filler_words") | confirming
    phrases = "|".join(_in_every_language("echo.acknowledgements")).split("|")
    acknowledgements = {(), *(tuple(words(phrase)) for phrase in phrases)}
    subject = _stems(set(words(" ".join(shown))) - filler)
    known = subject | _stems(words(typed))

    def is_echo(sentence: str) -> bool:
        if all(tuple(words(part)) in acknowledgements for part in sentence.split(",")):
            return True
        said = _stems(set(words(sentence)) - filler)
        # "It was sent" may also answer a question.
        confirms = not _asks(typed) and not confirming.isdisjoint(words(sentence))
        return not _asks(sentence) and said <= known and (confirms or bool(said & subject))

    for sentence in _SENTENCE.finditer(reply):
        if sentence.end() > _MAX_ECHO_CHARACTERS or not is_echo(sentence[0]):
            return reply[sentence.start() :]
    return ""


def mentions(reply: str, shown: Iterable[str]) -> bool:
    """Whether a reply confirms something, or uses a word of what was shown."""
    telling = _words_of("echo.confirming_words").union(*map(words, shown))
    return not telling.isdisjoint(words(reply))


def _asks(text: str) -> bool:
    return any(mark in text for mark in "?？")


def _words_of(message: str) -> set[str]:
    return {word for line in _in_every_language(message) for word in words(line)}


def _in_every_language(message: str) -> list[str]:
    """The model may answer in any of them."""
    return [catalogue(language).get(message, "") for language in LANGUAGES]


def _stems(found: Iterable[str]) -> set[str]:
    """Enough of each word to match its other forms. `09` is `9`, and `9am` stays as it is."""
    return {word.lstrip("0") if word[0].isdigit() else word[:_STEM_LETTERS] for word in found}
