"""What a connector's answer means."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from mcp import types

from hearth.wire.browser import Handoff
from hearth.wire.runs import RESULT_LIMIT

from .manifest import Category, Manifest

_MESSAGE_LENGTH = 300
_SHORTEST_SECRET = 4
_JPEG = re.compile(r"/9j/[A-Za-z0-9+/=]{1,2000000}")


@dataclass(frozen=True)
class Answer:
    text: str
    failure: Category | None = None
    declared: bool = False  # the failure's code is in the manifest
    undo: str = ""  # the arguments that would take a write back, as JSON
    code: str = ""
    picture: str = ""  # a JPEG in base64, from a connector that uses the browser
    handoff: Handoff | None = None

    @property
    def data(self) -> dict[str, Any]:
        return _object_in(self.text)

    def for_model(self, *, wrote: bool) -> str:
        if self.failure is None:
            return self.text
        told = "Not done." if wrote else "NOT CHECKED. Say so; this is not an empty result."
        if wrote and self.failure == "outcome_unknown":
            told = "The outcome was lost: it may have happened. Do not retry."
        return json.dumps({"error": told, "category": self.failure, "detail": self.text})


def read(result: types.CallToolResult, manifest: Manifest, secrets: Iterable[str]) -> Answer:
    answer = _words_of(result, manifest, secrets)
    if not manifest.owner_browser_env:
        return answer
    pictures = (
        part.data
        for part in result.content
        if isinstance(part, types.ImageContent) and _JPEG.fullmatch(part.data)
    )
    return replace(answer, picture=next(pictures, ""), handoff=_handoff_in(result, manifest))


def _handoff_in(result: types.CallToolResult, manifest: Manifest) -> Handoff | None:
    """The hand-off that it asks for. A connector that borrows the browser gets its login page."""
    texts = (part.text for part in result.content if isinstance(part, types.TextContent))
    with suppress(KeyError, TypeError, ValueError):
        said = _object_in(next(texts, ""))
        asked = (said["error"] if result.is_error else said)["handoff"]
        return Handoff(need=asked["need"], url=manifest.owner_browser_login_url or asked["url"])
    return None


def _words_of(result: types.CallToolResult, manifest: Manifest, secrets: Iterable[str]) -> Answer:
    text = "\n".join(part.text for part in result.content if isinstance(part, types.TextContent))
    if not text and result.structured_content is not None:
        text = json.dumps(result.structured_content, ensure_ascii=False)
    for secret in secrets:
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, "[secret removed]")
    if not result.is_error:
        cut = "\n[Cut here: the result is too long. Ask for less.]" * (len(text) > RESULT_LIMIT)
        return Answer(text[: RESULT_LIMIT - len(cut)] + cut)
    error = _object_in(text).get("error")
    if not isinstance(error, dict):
        # Not one of the connector's own errors: a crash in mid-write looks the same.
        invalid = "validation error" in text
        return Answer(text[:_MESSAGE_LENGTH], "invalid_input" if invalid else "outcome_unknown")
    code = str(error.get("code"))
    words = str(error.get("message") or code)[:_MESSAGE_LENGTH]
    if (rule := manifest.errors.get(code)) is None:
        return Answer(words, "unavailable")
    if details := {name: error[name] for name in rule.details if isinstance(error.get(name), int)}:
        words += f" {json.dumps(details)}"
    return Answer(words, rule.category, declared=True, code=code)


def _object_in(text: str) -> dict[str, Any]:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return data if isinstance(data, dict) else {}
