"""Which project a name means, and which of the model's edits take a card."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from ..gate.outside import words
from ..gate.shared_words import all_typed
from ..memory.language import is_sensitive, mentions
from ..wire.languages import every_language_data
from ..wire.project_views import ProjectHead, ProjectView
from ..wire.projects import Edit

CHOICE_SECONDS = 2 * 3600  # for which a person is taken to mean the project that they chose

_MIN_TELLING_LETTERS = 4


@dataclass(frozen=True)
class Turn:
    typed: str
    is_tainted: bool
    now: float
    by_person: bool = True  # it began with their message or tap
    written: tuple[str, ...] = ()  # the lines that it has put into shared projects unasked
    has_this_file: bool = False  # the file came with its message


def meant(said: str, heads: Sequence[ProjectHead]) -> list[ProjectHead]:
    """The projects that an id, a name or a part of one fits best."""
    wanted = words(said)

    def fit(head: ProjectHead) -> int:
        name = words(head.name)
        if said == head.id:
            return 4
        if said.casefold() == head.name.casefold() or (wanted and wanted == name):
            return 3
        if wanted and set(wanted) <= set(name):
            return 2
        return int(bool(name) and set(name) <= set(wanted))

    best = max(map(fit, heads), default=0)
    return [head for head in heads if best and fit(head) == best]


def points_to(typed: str, text: str) -> bool:
    """Whether typed words hold all of a text, a long word of it, or two of its words in a row.

    Common words alone point to nothing."""
    said, own = words(typed), words(text)
    telling = set(said) & set(own) - _common_words()
    pairs = set(pairwise(said)) & set(pairwise(own))
    return bool(telling) and (
        set(own) <= set(said)
        or any(len(word) >= _MIN_TELLING_LETTERS for word in telling)
        or any(telling.intersection(pair) for pair in pairs)
    )


def is_chosen(project: ProjectHead, turn: Turn) -> bool:
    """Whether the person, and not some outside text, brought this project up.

    It takes the whole name: a housemate could fill one with words that any message has."""
    is_telling = not _common_words().issuperset(words(project.name))
    return not turn.is_tainted or (is_telling and mentions(turn.typed, project.name))


def is_typed(edit: Edit, turn: Turn) -> bool:
    """Whether an edit is in typed words. Earlier edits count too, so they cannot shuffle them."""
    is_named = not edit.name or all_typed([edit.name], turn.typed)
    return is_named and all_typed([*turn.written, *edit.lines], turn.typed)


def reason_to_ask(edit: Edit, project: ProjectView | None, turn: Turn) -> str:
    """A `why.*` message, or nothing if the edit is done at once. A new project is None."""
    if edit.action == "share":
        return "project_share"
    if edit.action in ("pin", "unpin"):
        return ""  # their own accepted skill, for themselves alone
    if not turn.by_person:
        return "list_indirect"
    is_shared = bool(project and project.others)
    if not (is_shared or turn.is_tainted):
        return ""
    if edit.action == "attach":
        if is_shared and not turn.has_this_file:
            return "project_file"
    elif edit.action != "remove" and not is_typed(edit, turn):
        return "shared" if is_shared else "project_outside"
    if not (project and turn.is_tainted):
        return ""
    if edit.action in ("remove", "replace") and not _names_entry(edit.number, project, turn):
        return "list_outside"
    if not is_shared:
        return ""
    # Typed words may be meant for the assistant alone, and outside text may ask for a copy. The
    # whole message counts, since a secret can be copied without the words that mark it as one.
    if edit.lines and is_sensitive("\n".join((turn.typed, *edit.lines))):
        return "project_sensitive"
    is_recent = turn.now - project.chosen_at <= CHOICE_SECONDS
    return "" if is_recent or is_chosen(project, turn) else "project_unchosen"


def _names_entry(number: int, project: ProjectView, turn: Turn) -> bool:
    text = "".join(entry.text for entry in project.entries if entry.number == number)
    return str(number) in words(turn.typed) or points_to(turn.typed, text)


@cache
def _common_words() -> frozenset[str]:
    lists = (data.get("common", "") for data in every_language_data("search").values())
    return frozenset(words(" ".join(lists)))
