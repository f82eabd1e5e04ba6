"""Which requests of a page may go out. The proxy holds the same line for whatever this misses."""

from dataclasses import dataclass, field
from typing import Literal

from .sites import place_of, places_on, site_of

Verdict = Literal["pass", "elsewhere", "blocked", "held"]

_READS = ("GET", "HEAD", "OPTIONS")


@dataclass(frozen=True)
class Request:
    method: str
    url: str
    is_page: bool  # it would replace a tab's page, or open a pop-up
    follows_approved: bool = False  # a redirect of a request that an approved step made

    @property
    def is_write(self) -> bool:
        return self.method not in _READS

    @property
    def name(self) -> str:
        """As a card shows it."""
        return f"{self.method} {self.url.partition('://')[2].partition('?')[0]}"


@dataclass
class Step:
    """An approved step, and what has become of the writes that it caused."""

    pages: int = 1  # it is over once this many pages have been asked for
    only: frozenset[str] | None = None  # the names of the writes on its card, if it had any
    writes: dict[str, Request] = field(default_factory=dict)  # by id
    answered: set[str] = field(default_factory=set)

    def covers(self, request: Request) -> bool:
        return self.pages > 0 and (self.only is None or request.name in self.only)

    @property
    def is_in_doubt(self) -> bool:
        """A form's own post decides. Among a script's, some are cut short by the next page."""
        if forms := {key for key, one in self.writes.items() if one.is_page}:
            return not forms <= self.answered
        return bool(self.writes) and not self.answered & self.writes.keys()


@dataclass
class Limits:
    """Those of one visit to one site."""

    site: str
    is_private: bool = False  # its pages hold something of the person's
    helpers: set[str] = field(default_factory=set)  # loaded from while the person had the screen
    others: set[str] = field(default_factory=set)  # in use while there is nothing to lose
    person_has_screen: bool = False
    step: Step | None = None

    @property
    def places(self) -> list[str]:
        """What the proxy allows."""
        others = self.others if self.person_has_screen or not self.is_private else ()
        return [*places_on(self.site), *sorted({*self.helpers, *others})]

    def judge(self, request: Request) -> Verdict:
        site = site_of(request.url)
        if not site:
            return "blocked"
        if self.person_has_screen:
            return "pass"
        if site != self.site:
            if request.is_page:
                return "elsewhere"
            is_known = not self.is_private or place_of(request.url) in self.helpers
            return "pass" if is_known and not request.is_write else "blocked"
        is_approved = request.follows_approved or (self.step and self.step.covers(request))
        return "held" if request.is_write and not is_approved else "pass"
