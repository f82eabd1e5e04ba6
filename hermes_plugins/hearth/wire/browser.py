"""A person's browser, as far as cards and the gate know of it."""

from typing import Literal
from urllib.parse import urlsplit

from .base import Wire

CARD_MINUTES = 30  # for a card about a page, which a browser must keep open meanwhile
SIGNED_IN = "signed_in"  # the reason on a card that approves a site for a conversation


class Handoff(Wire):
    """A page at which its person must take over."""

    need: Literal["login", "captcha", "device_check", "payment", "other"]
    url: str

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""


def is_on_site(host: str, site: str) -> bool:
    return f".{host}".endswith(f".{site}")
