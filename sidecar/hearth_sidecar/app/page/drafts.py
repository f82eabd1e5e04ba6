"""A connection form in progress: which fields it shows now, and what has been typed."""

import asyncio
import time
from dataclasses import dataclass, field

from hearth.wire.base import Declined
from hearth.wire.people import Language
from hearth_sidecar.base.durations import DAY
from hearth_sidecar.features.connectors.accepted import Accepted
from hearth_sidecar.features.connectors.consent import Consent
from hearth_sidecar.features.connectors.manifest import FormField, Guide
from hearth_sidecar.features.connectors.setup import Found, fits
from hearth_sidecar.features.connectors.tokens import Client

_DRAFT_SECONDS = 30 * 60


@dataclass(repr=False)
class Draft:
    """It lives in memory only, since it holds secrets."""

    token: str
    connector: Accepted
    language: Language
    client: Client | None = None  # the household's, at this connector's provider
    values: dict[str, str] = field(default_factory=dict)
    choices: dict[str, dict[str, str]] = field(default_factory=dict)  # field -> value -> label
    found: Found | None = None  # once the first of two steps is done
    consent: Consent | None = None
    consent_state: str | None = None  # outlives the consent, which is used once
    connected: bool = False
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)  # a double tap posts twice
    started_at: float = field(default_factory=time.monotonic)
    person_id: str = ""

    @property
    def stale(self) -> bool:
        return time.monotonic() - self.started_at > (DAY if self.connected else _DRAFT_SECONDS)

    @property
    def at_first_step(self) -> bool:
        return self.connector.manifest.setup is not None and self.found is None

    @property
    def asked(self) -> list[FormField]:
        manifest = self.connector.manifest
        fields = [one for one in manifest.fields if not one.options or one.key in self.choices]
        if manifest.setup and self.at_first_step:
            return [one for one in fields if one.key in manifest.setup.asks or one.advanced]
        if (oauth := manifest.oauth) and self.signs_in:
            given = oauth.own_fields if self.client else {oauth.refresh_token}
            return [one for one in fields if one.key not in given]
        return fields

    @property
    def signs_in(self) -> bool:
        """Where a setup tool decides, only some accounts do."""
        manifest = self.connector.manifest
        wanted = manifest.setup is None or (self.found is not None and self.found.sign_in)
        return manifest.oauth is not None and wanted

    @property
    def lacking_client(self) -> str:
        """The provider at which the operator has yet to register, if that stands in the way."""
        oauth = self.connector.manifest.oauth
        return oauth.provider if oauth and self.signs_in and not self.client else ""

    @property
    def settled(self) -> tuple[str, ...]:
        """The keys of the first step, which the second only shows."""
        setup = self.connector.manifest.setup
        return setup.asks if setup and self.found else ()

    @property
    def servers(self) -> list[str]:
        """Where the password will go. Empty while any of it is unknown."""
        setup = self.connector.manifest.setup
        known = [self.values.get(key, "") for key in setup.finds] if setup else []
        return known if all(known) else []

    @property
    def guide(self) -> Guide | None:
        setup = self.connector.manifest.setup
        return setup.guides.get(self.found.guide) if setup and self.found else None

    def needs(self, one: FormField) -> bool:
        setup = self.connector.manifest.setup
        return one.required or bool(setup and self.found and one.key in setup.finds)

    def is_continued_by(self, posted: dict[str, str]) -> bool:
        """Whether a second step's post is for the address whose password is being asked for."""
        if self.found is None or self.found.sign_in:
            return False
        return all(posted.get(key, "").strip() == self.values.get(key, "") for key in self.settled)

    def start_over(self, found: Found | None = None) -> None:
        """A password or a token for another address must not follow to this one's servers."""
        self.values, self.choices, self.found, self.consent = {}, {}, found, None

    def take(self, posted: dict[str, str]) -> Declined | None:
        """Keep the posted values of the fields that are asked, and give the first problem."""
        problems = []
        for one in self.asked:
            # A secret is never sent back to the browser, so on a second try a blank one stands.
            kept = self.values.get(one.key, "") if one.secret else ""
            value = self.values[one.key] = posted.get(one.key, "").strip() or kept
            if not value and self.needs(one):
                problems.append(Declined("form.missing", label=one.label))
            elif value and not (value in self.choices.get(one.key, [value]) and fits(one, value)):
                problems.append(Declined("form.mismatch", label=one.label))
        return next(iter(problems), None)
