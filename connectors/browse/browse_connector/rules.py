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


@dataclass
class Limits:
    """Those of one visit to one site."""

    site: str
    is_private: bool = False  # its pages hold something of the person's
    helpers: set[str] = field(default_factory=set)  # loaded from while the person had the screen
    others: set[str] = field(default_factory=set)  # in use while there is nothing to lose
    person_has_screen: bool = False
    step_pages: int = 0  # an approved step runs until this many pages have been asked for

    @property
    def step_is_running(self) -> bool:
        return self.step_pages > 0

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
            return "pass" if is_known and request.method in _READS else "blocked"
        is_approved = self.step_is_running or request.follows_approved
        return "pass" if request.method in _READS or is_approved else "held"
