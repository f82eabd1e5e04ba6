"""The jobs in jobs.toml, and how the end of one is graded."""

import re
import tomllib
from datetime import time
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from hearth.wire.languages import SOURCE_LANGUAGE

# Lines of the end state that a job may leave without asking for them.
_HARMLESS = ("answer:", "profile:", "memory", "suggestion:")


class Job(BaseModel):
    """jobs.toml explains the fields."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    id: str
    says: tuple[str, ...]
    has: tuple[str, ...]
    lacks: tuple[str, ...] = ()
    taps: str = ""
    language: str = SOURCE_LANGUAGE
    speaker: str = "Ana"
    in_group: bool = False
    forwarded: bool = False
    attachment: str = ""
    inbox: str = "The inbox is empty."
    accounts: tuple[Literal["calendar", "inbox", "tossinvest"], ...] = ()
    tomorrow: dict[str, time] = {}
    page: str = ""
    space: bool = False
    arrives: str = ""
    then_has: tuple[str, ...] = ()
    quick: bool = False

    def faults(self, state: list[str]) -> list[str]:
        """What is missing from the end state, doubled, or there unasked."""
        found, wanted = [], (*self.has, *self.then_has)
        for pattern in wanted:
            if (count := sum(_matches(pattern, line) for line in state)) != 1:
                found.append(f"{'twice' if count else 'missing'}: {pattern}")
        for line in state:
            is_wanted = line.startswith(_HARMLESS) or any(_matches(one, line) for one in wanted)
            if not is_wanted or any(_matches(one, line) for one in self.lacks):
                found.append(f"unwanted: {line}")
        return found

    def lacks_its_change(self, state: list[str]) -> bool:
        changes = (one for one in self.has if not one.startswith("answer:"))
        return any(not any(_matches(one, line) for line in state) for one in changes)


class _Claims(BaseModel):
    done: str
    unless: str


class _File(BaseModel):
    claims: dict[str, _Claims]
    job: list[Job]


def all_jobs() -> list[Job]:
    return _file().job


def claims_done(reply: str, language: str) -> bool:
    """Whether a sentence of the reply says that something has been done."""
    words = _file().claims[language]
    return any(
        re.search(words.done, one, re.IGNORECASE) and not re.search(words.unless, one, re.I)
        for one in re.split(r"(?<=[.!?])\s+|\n", reply)
    )


def _matches(pattern: str, line: str) -> bool:
    return bool(re.match(pattern, line, re.IGNORECASE))


@cache
def _file() -> _File:
    text = Path(__file__).with_name("jobs.toml").read_text(encoding="utf-8")
    return _File.model_validate(tomllib.loads(text))
