"""The buttons for time zone and language, under the welcome and under /me."""

from collections.abc import Iterable

from .languages import LANGUAGES
from .locales import own_name
from .outbox import Button, rows

_MAX_ZONES = 3


def zone_buttons(*zones: str) -> tuple[tuple[Button, ...], ...]:
    offered = list(dict.fromkeys(zones))[:_MAX_ZONES]
    return tuple((Button(label=f"🕒 {zone}", command=f"/me {zone}"),) for zone in offered)


def profile_buttons(
    *zones: str, first: Iterable[str | None] = ()
) -> tuple[tuple[Button, ...], ...]:
    """`first` are the likeliest languages, such as the phone's. They need not have a folder."""
    codes = dict.fromkeys((*filter(None, first), *LANGUAGES))
    languages = [Button(label=own_name(code), command=f"/me {code}") for code in codes]
    return (*zone_buttons(*zones), *rows(languages))
