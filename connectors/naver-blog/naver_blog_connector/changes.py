"""What an overwrite changes, for the person who approves it."""

from difflib import SequenceMatcher

from .drafts import Draft


def between(old: Draft, new: Draft) -> dict[str, str]:
    """Each change in words, under its label on the card. `translations/` is keyed by label."""
    changes = {
        "New title": new.title if new.title != old.title else "",
        "New category": new.category if new.category != old.category else "",
        "Tags to add": ", ".join(tag for tag in new.tags if tag not in old.tags),
        "Tags to remove": ", ".join(tag for tag in old.tags if tag not in new.tags),
        "Text (− removed, + added)": _line_changes(old.tidy_lines, new.tidy_lines),
    }
    return {label: words for label, words in changes.items() if words}


def _line_changes(old: list[str], new: list[str]) -> str:
    """Every line has a mark, so that no line of text can pass for a change."""
    passages = []
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(1):
        shown = []
        for kind, old_from, old_to, new_from, new_to in group:
            if kind == "equal":
                shown += [f"· {line}" for line in old[old_from:old_to] if line]
            else:
                shown += [f"− {line}".rstrip() for line in old[old_from:old_to]]
                shown += [f"+ {line}".rstrip() for line in new[new_from:new_to]]
        passages.append("\n".join(shown))
    return "\n…\n".join(passages)
