"""The keys of a manifest that are about its owner's browser, and the driver's own names."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Annotated
from urllib.parse import urlsplit

from publicsuffixlist import PublicSuffixList
from pydantic import AfterValidator

DRIVER = "browse"
HOST_TOOLS = ("screen", "lend", "take_back")  # the driver's, which only the host calls
GIVEN_ARGUMENT = "address_was_given"  # of the driver's `open`, filled by the host
CALL_SECONDS = 150

_ORIGIN = re.compile(r"https://(\*\.)?((?:[a-z0-9-]+\.)+[a-z0-9-]+)(?::(\d{1,5}))?")


def _checked(origin: str) -> str:
    if not (found := _ORIGIN.fullmatch(origin)):
        raise ValueError("must be like https://www.example.com or https://*.example.com")
    if found[1] and PublicSuffixList().is_public(found[2]):
        raise ValueError(f"anyone can have a site under {found[2]}")
    return origin


Origin = Annotated[str, AfterValidator(_checked)]


def host_and_port(origin: str) -> str:
    place = origin.removeprefix("https://")
    return place if ":" in place else f"{place}:443"


def covers(globs: Iterable[str], url: str | None) -> bool:
    parts = urlsplit(url or "")
    place = f"{parts.hostname}:{parts.port or 443}"
    return parts.scheme == "https" and any(fnmatchcase(place, glob) for glob in globs)
