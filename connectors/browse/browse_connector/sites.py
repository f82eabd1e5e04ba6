"""Addresses, and the site that each belongs to."""

import glob
import ipaddress
import re
from urllib.parse import urlsplit

from publicsuffixlist import PublicSuffixList

from .errors import Problem

_SUFFIXES = PublicSuffixList()
_PLAIN = re.compile(r"https?://[^/?#@\\\s\[\]]+(?:[/?#]\S*)?", re.IGNORECASE)


def checked(text: str) -> str:
    """A web address that Chromium and Hearth read alike."""
    url = text.strip() if "://" in text else f"https://{text.strip()}"
    if not (_PLAIN.fullmatch(url) and site_of(url)):
        raise Problem("INVALID_INPUT", "That is not a plain http or https address.")
    return url


def host_of(url: str) -> str:
    """In ASCII. Empty for anything but a web address."""
    try:
        parts = urlsplit(url)
        is_web = parts.scheme in ("http", "https") and parts.port != 0
        return (parts.hostname or "").encode("idna").decode() if is_web else ""
    except ValueError:
        return ""


def site_of(url: str) -> str:
    """The registrable domain: as far as a cookie can reach."""
    host = host_of(url)
    try:
        return str(ipaddress.ip_address(host))
    except ValueError:
        return _SUFFIXES.privatesuffix(host) or host


def place_of(url: str) -> str:
    """The proxy's pattern for this host and port alone."""
    parts = urlsplit(url)
    return f"{glob.escape(host_of(url))}:{parts.port or (443 if parts.scheme == 'https' else 80)}"


def places_on(site: str) -> list[str]:
    is_suffix = _SUFFIXES.is_public(site)  # what lies beneath belongs to others
    return [f"{glob.escape(site)}:*", *([] if is_suffix else [f"*.{glob.escape(site)}:*"])]


def is_front_page(url: str) -> bool:
    """Whether an address says nothing but the name of its site."""
    parts = urlsplit(url)
    is_bare = parts.path in ("", "/") and not (parts.query or parts.fragment)
    return is_bare and host_of(url).removeprefix("www.") == site_of(url)


def front_page_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}/"
