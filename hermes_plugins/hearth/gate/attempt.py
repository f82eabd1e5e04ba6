"""One tool call in its situation, with the facts about it that several rules need."""

import json
import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import unquote

from ..chat.scrub import REFERENCE
from ..wire.browser import is_on_site
from ..wire.calls import call_identity, encode_arguments
from ..wire.decoding import unescaped
from ..wire.policy import GrantScope, GrantView
from .addresses import links_in, site_of, unescaped_around_links
from .arguments import Arguments, Leaf
from .catalogue import Traits
from .connections import connector_traits
from .policy import traits_of
from .situation import Situation
from .targets import other_targets

_OTHER_TARGETS = "*"  # in a grant's scope, in place of an argument's name
_URL_NAME = re.compile(
    r"(?:^|[_-]|(?<=[a-z])(?=[A-Z]))"
    r"(?i:(?:url|uri|link|href|endpoint|host|hostname|site|website|webpage)s?)$"
)
_WEB_SCHEME = re.compile(r"https?://", re.IGNORECASE)
_LOCAL_PATH = re.compile(r"\s*(?:[/~\\.]|file:|[a-z]:[/\\])", re.IGNORECASE)
_PRIVATE_PATH = re.compile(r"(?:^|[/\\])\.(?:hermes|hearth)(?:[/\\]|$)|^(?:file:)?/+proc/", re.I)


@dataclass(frozen=True)
class Attempt:
    tool: str
    arguments: Arguments
    traits: Traits
    situation: Situation

    @classmethod
    def of(cls, tool: str, values: dict[str, Any], situation: Situation) -> "Attempt":
        policy, declared = situation.snapshot.policy, situation.snapshot.connector_tools.get(tool)
        traits = (
            connector_traits(tool, declared, values, policy)
            if declared
            else traits_of(tool, values, policy)
        )
        return cls(tool, Arguments.of(values), traits, situation)

    @property
    def written(self) -> list[str]:
        """The texts that the model wrote, which leaves out the connection's id."""
        return [text for text in self.arguments.texts if text != self.traits.connection]

    @cached_property
    def readings(self) -> list[str]:
        """All that the model wrote: as given, with its JSON decoded, and with no escapes left."""
        given, decoded = map(self._joined, (self.arguments.as_given, self.arguments.as_decoded))
        return list(dict.fromkeys((given, decoded, unescaped(decoded))))

    @cached_property
    def links(self) -> list[str]:
        return [link for text in _spellings(self.written) for link in links_in(text)]

    def _joined(self, leaves: list[Leaf]) -> str:
        values_first = sorted(leaves, key=lambda leaf: leaf.is_name)
        return "\n".join(leaf.text for leaf in values_first if leaf.text != self.traits.connection)

    def is_among(self, fingerprints: frozenset[str]) -> bool:
        if not fingerprints:
            return False
        identity = call_identity(self.tool, encode_arguments(self.arguments.values))
        return self.situation.holds(fingerprints, identity)

    @cached_property
    def fetched(self) -> list[str]:
        """What the tool would fetch. For a tool that we do not know, anything like a URL."""
        names = self.traits.url_arguments
        if names == ():
            return []
        if names is not None:
            values = self.arguments.values
            chosen = {name: values[name] for name in names if name in values}
            given = (self.arguments if len(chosen) == len(values) else Arguments.of(chosen)).texts
            return [text for text in given if text and not self.is_own_attachment(text)]
        named = self.arguments.named(_URL_NAME)
        if self.traits.risk != "read":
            return named  # a link in a write's text is sent, not fetched; row 9 sees it
        inline = [url for text in _spellings(self.arguments.texts) for url in _urls_in(text)]
        return list(dict.fromkeys([*named, *inline]))

    @cached_property
    def unknown_urls(self) -> list[str]:
        unknown = [url for url in self.fetched if not self.situation.is_known_url(url)]
        if not unknown:
            return []
        granted = {grant.scope.site for grant in self._live_grants if grant.scope.site}
        return [url for url in unknown if not granted or site_of(url) not in granted]

    @cached_property
    def locked_site(self) -> str:
        """The site that this would open with the person's login, with no yes to that yet."""
        snapshot = self.situation.snapshot
        if not ((declared := snapshot.connector_tools.get(self.tool)) and declared.opens_sites):
            return ""
        hosts = [(site_of(url) or "").partition(":")[0] for url in self.fetched]
        return next((s for s in snapshot.locked_sites if any(is_on_site(h, s) for h in hosts)), "")

    def is_own_attachment(self, text: str) -> bool:
        return self.situation.is_own_file(text)

    @property
    def reaches_host(self) -> bool:
        if any(self.arguments.values.get(name) for name in self.traits.banned_arguments):
            return True
        if self.traits.echoed and any(map(_hides_reference, self.arguments.texts)):
            return True
        # Hermes's own tools open anything that is not a web URL as a file.
        if self.traits.url_arguments and not all(map(_WEB_SCHEME.match, self.fetched)):
            return True
        if self.traits.own:
            return False
        return any(map(self._points_at_secrets, _spellings(self.arguments.texts)))

    @property
    def argument_scope(self) -> GrantScope:
        return GrantScope(arguments=self._scope_by(self.traits.grant_by))

    @property
    def has_grant(self) -> bool:
        return any(
            not grant.scope.site and self._within(grant.scope) for grant in self._live_grants
        )

    @cached_property
    def _live_grants(self) -> list[GrantView]:
        snapshot = self.situation.snapshot
        return [
            grant
            for grant in snapshot.grants
            if grant.tool == self.tool
            and grant.connection == self.traits.connection
            and self.traits.risk is not None
            and grant.expires_at > self.situation.now
            and (grant.unattended or snapshot.room.kind != "event")
        ]

    def _within(self, scope: GrantScope) -> bool:
        names = [name for name in scope.arguments if name != _OTHER_TARGETS]
        return scope.arguments == self._scope_by(names)

    def _scope_by(self, names: Collection[str]) -> dict[str, str]:
        """A grant that is narrowed at all is narrowed to every target that its call named."""
        scope = {name: _as_json(self.arguments.values.get(name)) for name in names}
        if others := other_targets(self.arguments, names) if names else []:
            scope[_OTHER_TARGETS] = _as_json([f"{one.path[-1]}: {one.text}" for one in others])
        return scope

    def _points_at_secrets(self, text: str) -> bool:
        if ("/" not in text and "\\" not in text) or self.is_own_attachment(text):
            return False
        spellings = [text]
        if _LOCAL_PATH.match(text):
            spellings.append(posixpath.normpath(unquote(text.strip())))
        return any(
            _PRIVATE_PATH.search(spelling)
            or any(f"{folder}/" in f"{spelling}/" for folder in self.situation.private_folders)
            for spelling in spellings
        )


def _spellings(texts: list[str]) -> list[str]:
    return list(dict.fromkeys((*texts, *map(unescaped_around_links, texts))))


def _hides_reference(text: str) -> bool:
    """Hermes also reads a list that is given as JSON text, with whatever it escapes."""
    return bool(REFERENCE.search(text.replace("@", " @"))) or ("\\u" in text and "[" in text)


def _urls_in(text: str) -> list[str]:
    if _WEB_SCHEME.match(text.lstrip()):
        return [text.strip()]  # a tool would take all of it, whatever follows the first link
    # A bare `school.org` in a mail search is a search term.
    return [link for link in links_in(text) if "/" in link or "?" in link]


def _as_json(value: Any) -> str:
    return json.dumps(value, sort_keys=True)
