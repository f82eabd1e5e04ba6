"""Playwright's accessibility snapshot, without what only costs tokens."""

import math
import re

_WRAPPER = re.compile(r"- (?:generic|list|listitem|rowgroup|separator)(?: \[ref=\w+\])?:?")
_REF_OF_TEXT = re.compile(
    r"^(- (?:generic|listitem|paragraph|row|code|strong|emphasis|img)\b[^[]*) \[ref=\w+\](?=:|$)"
)


def compact(snapshot: str, enough: float = math.inf) -> str:
    """It may stop once it is longer than `enough`."""
    lines: list[str] = []
    length = -1
    parents: list[int] = []  # the indents of the kept lines around this one
    hidden_at = None
    for line in snapshot.splitlines():
        text = line.lstrip(" ")
        indent = len(line) - len(text)
        if hidden_at is not None and indent > hidden_at:
            continue
        hidden_at = indent if text.startswith("- generic [aria-hidden]") else None
        while parents and parents[-1] >= indent:
            parents.pop()
        if hidden_at is None and not _WRAPPER.fullmatch(text):
            lines.append(" " * len(parents) + _plain(text))
            parents.append(indent)
            if (length := length + len(lines[-1]) + 1) > enough:
                break
    return "\n".join(lines)


def _plain(line: str) -> str:
    """What has a pointer can be pressed, so it keeps its ref."""
    if found := _REF_OF_TEXT.match(line):
        return found[1] + line[found.end() :]
    return line.replace(" [cursor=pointer]", "").replace(" [active]", "")
