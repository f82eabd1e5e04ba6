"""Hermes's speech recognition, used early. Left to itself, Hermes transcribes after Hearth has
seen the message, and then fetches whatever `@url:` the transcript holds."""

import asyncio
import logging
from contextvars import ContextVar
from typing import Any

from ..wire.languages import SOURCE_LANGUAGE
from ..wire.people import Language
from . import internals

log = logging.getLogger(__name__)

LANGUAGE_HOOK = "pre_transcription"
MAX_TRANSCRIPTION_SECONDS = 300

_TRANSCRIBE = "_enrich_message_with_transcription"
_language: ContextVar[str] = ContextVar("hearth_spoken_language", default="")


def can_transcribe(runner: Any) -> bool:
    return internals.reach(runner, _TRANSCRIBE) is not None


def recordings_in(event: Any) -> list[str]:
    """The files that Hermes would transcribe. It leaves audio files and documents alone."""
    if not event.media_urls or event.message_type.value in ("audio", "document"):
        return []
    is_voice, kinds = event.message_type.value == "voice", _kinds(event)
    return [path for path, kind in kinds.items() if is_voice or kind.startswith("audio/")]


async def transcribe(runner: Any, path: str, language: Language) -> str:
    """What the operator's speech recognition hears. Empty if it fails or is switched off."""
    # Someone who never chose a language is left to the operator's setting.
    _language.set("" if language == SOURCE_LANGUAGE else language.partition("-")[0])
    try:
        listening = internals.reach(runner, _TRANSCRIBE)("", [path])
        _, transcripts = await asyncio.wait_for(listening, MAX_TRANSCRIPTION_SECONDS)
        return " ".join(transcripts)
    except Exception as error:
        log.warning("Speech recognition failed: %s", type(error).__name__)
        return ""


def replace_recordings(event: Any, text: str) -> None:
    """Put a text in the place of a message's recordings, after its caption."""
    recordings = recordings_in(event)
    others = {path: kind for path, kind in _kinds(event).items() if path not in recordings}
    event.media_urls, event.media_types = list(others), list(others.values())
    event.text = f"{event.text or ''}\n{text}".strip()
    if not others:
        event.message_type = type(event.message_type)("text")


def has_language_hook() -> bool:
    return internals.has_hook(LANGUAGE_HOOK)


def language_hint(**_: Any) -> dict[str, str] | None:
    """The sender's language. Newer Hermes otherwise takes all speech for English."""
    return {"language": language} if (language := _language.get()) else None


def _kinds(event: Any) -> dict[str, str]:
    return dict.fromkeys(event.media_urls, "") | dict(
        zip(event.media_urls, event.media_types, strict=False)
    )
