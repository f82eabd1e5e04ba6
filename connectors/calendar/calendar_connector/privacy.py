"""What housemates see of an event that is marked private: only that its time is taken."""

from .components import parse, serialize, text_of

TIMING = {"UID", "DTSTAMP", "DTSTART", "DTEND", "DURATION", "STATUS", "TRANSP"}
TIMING |= {"RRULE", "RDATE", "EXDATE", "EXRULE", "RECURRENCE-ID"}


def masked(text: str) -> str | None:
    """The event with only its times left, or None if it is public.

    As RFC 5545 asks, an unknown CLASS counts as private."""
    try:
        content = parse(text)
    except Exception:
        return ""  # its class cannot be read, so it stays an event that cannot be read
    if all(text_of(event, "CLASS").upper() in ("", "PUBLIC") for event in content.events):
        return None
    for event in content.events:
        for name in set(event) - TIMING:
            del event[name]
        event.subcomponents = []
        event.add("SUMMARY", "Busy (private)")
    try:
        return serialize(content)
    except Exception:
        return ""
