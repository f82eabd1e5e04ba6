"""What a model's reply may contain. A reply passes no tool gate, yet Hermes and the chat app
upload the files that it names and fetch the pictures and previews that it links."""

import html
import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from ..chat.scrub import REFERENCE
from .addresses import canonical_url, links_in, replace_links, tappable_in, trim_link
from .catalogue import built_in
from .situation import Situation

# Hermes's Telegram formatter swaps text between NULs for other parts of the reply.
_DIRECTIVE = re.compile(r"\[\[(?:audio_as_voice|as_document)\]\]|\x00", re.IGNORECASE)
_MEDIA_TAG = re.compile(r"(MEDIA):(?=\s*+(?:[`\"'~/\\]|[a-z]:[/\\]))", re.IGNORECASE)
_PATH = re.compile(
    r"(?<![/:\w.])(?:~/|/|[a-z]:[/\\])"
    r"(?:(?!(?<=[-\\])[a-z]:[/\\])[\w./\\-])*",  # up to a drive letter, which starts another
    re.IGNORECASE,
)
_UP_TO_FILE_NAME = re.compile(r".*[/\\](?=[\w.-]+?\.(?:[^\W\d]|7z))", re.IGNORECASE)
_LABELLED_LINK = re.compile(
    r"!?\[([^\[\]]{0,500})\]\(\s*+([^\s()]*+(?:\([^\s()]*+\)[^\s()]*+)*)\s*+\)"
)
_LINK_JOINT = re.compile(r"\]\(|\]:(?=\s*+\S+?[:.]\S)")
_HTML_TAG = re.compile(r"<(?=\s*(?:img|a|video|audio|source|iframe|tg-[\w-]+)[\s/])", re.IGNORECASE)
_SLACK_LINK = re.compile(r"<([a-z]+:[^\s|>]+)(\|?)", re.IGNORECASE)
# One tap on these would approve something or lift a stop, under whatever pretext stands beside it.
_DECIDING_COMMAND = re.compile(r"(?<![^\W_])(?<!/)/(?=(?:yes|halt)(?![^\W_]))", re.IGNORECASE)
_MARKUP = re.compile(r"[*~`\\]|\|\||(?<![^\W_])_|_(?![^\W_])")
_MAX_PASSES = 8


def safe_reply(text: str, situation: Situation | None) -> str:
    """Without a situation, no link counts as known."""
    may_stay = cache(partial(_may_stay, situation))
    # Taking one thing out can join its neighbours into another.
    for _ in range(_MAX_PASSES):
        cleaned = _one_pass(text, may_stay)
        if cleaned == text:
            return text
        text = cleaned
    return re.sub(r"[/\\<\[\]:.&\x00]", " ", text)


def safe_literal(text: str, situation: Situation) -> str:
    """For the model's words inside one of Hearth's messages, where no markup is rendered."""
    return _with_links_broken(text, partial(_may_stay, situation))


def safe_arguments(tool: str, values: dict[str, Any], situation: Situation) -> dict[str, Any]:
    """The arguments, with `safe_literal` applied to those that are posted without a card."""
    texts = (name for name in built_in(tool).posted_arguments if isinstance(values.get(name), str))
    return values | {name: safe_literal(values[name], situation) for name in texts}


def _may_stay(situation: Situation | None, link: str) -> bool:
    if situation is None:
        return False
    # In a clean conversation nobody has told the model where to send anything.
    if not situation.snapshot.mark:
        return True
    canonical = canonical_url(link) or ""
    if situation.was_given(canonical):
        return True
    # An app may end a trusted site's link early, and find a second one in the rest.
    trusted = situation.is_known_url(link) and not links_in(canonical.partition("/")[2])
    return trusted or situation.outside.quotes(link)


def _with_links_broken(text: str, may_stay: Callable[[str], bool]) -> str:
    return replace_links(text, lambda link: link if may_stay(trim_link(link)) else _defanged(link))


def _one_pass(text: str, may_stay: Callable[[str], bool]) -> str:
    text = _DIRECTIVE.sub("", text)
    text = _MEDIA_TAG.sub(lambda m: "" if m[1] == "MEDIA" else f"{m[1]}：", text)
    text = _LABELLED_LINK.sub(_unlabelled, text)
    text = _LINK_JOINT.sub(lambda m: f"] {m[0][1]}", text)
    text = _HTML_TAG.sub("‹", text)
    text = REFERENCE.sub("＠", text)  # a subagent's answer comes back as a message
    text = _SLACK_LINK.sub(lambda m: f"‹{m[1]} |" if m[2] else m[0], text)
    text = _PATH.sub(_file_name, text)
    text = _DECIDING_COMMAND.sub("∕", text)
    text = _with_links_broken(text, may_stay)
    return re.sub(r"\S+", lambda m: _safe_when_rendered(m[0], may_stay), text)


def _unlabelled(match: re.Match[str]) -> str:
    label, target = match.groups()
    if "/" not in target and not links_in(target):
        return match[0]  # code, such as `handlers[0](event)`
    return target if label in ("", target) else f"{label} ({target})"


def _file_name(path: re.Match[str]) -> str:
    folders = _UP_TO_FILE_NAME.match(path[0])
    return path[0][folders.end() :] if folders else path[0]


def _safe_when_rendered(word: str, may_stay: Callable[[str], bool]) -> str:
    """Apps look for links and commands once the markup is gone, as in `evil**.**com`."""
    shown = _rendered(word)
    if shown == word:
        return word
    kept = {trim_link(_rendered(link)) for link in tappable_in(word)}
    hidden = any(link not in kept and not may_stay(link) for link in tappable_in(shown))
    return _inert(shown) if hidden or _DECIDING_COMMAND.search(shown) else word


def _rendered(word: str) -> str:
    # A number of thousands of digits is no character, and Python refuses to read it.
    return _MARKUP.sub("", re.sub(r"&#?\w{1,32};", lambda m: html.unescape(m[0]), word))


def _inert(text: str) -> str:
    return text.replace(".", "․").replace("/", "∕")


def _defanged(link: str) -> str:
    """Still readable, but no app will preview it or make it tappable."""
    address = trim_link(link)
    return _inert(re.sub(r"^https?://", "", address, flags=re.IGNORECASE)) + link[len(address) :]
