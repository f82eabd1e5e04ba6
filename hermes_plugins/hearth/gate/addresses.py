"""Finding and comparing URLs and addresses. What cannot be read one way only matches nothing."""

import re
import string
from collections.abc import Callable, Iterable, Iterator
from urllib.parse import urlsplit

from ..wire.decoding import unescaped
from .suffixes import has_public_suffix

_LABEL = r"[^\W_][\w-]{0,62}"
_HOST = rf"(?:{_LABEL}\.){{1,10}}[^\W\d_][\w-]{{1,62}}"
_REST = r"[^\s<>\"`]"
_START = r"(?<![\w@./-])"
# A run of dotted labels is tried from its start only: any length is found, in linear time.
_LABELS = r"(?<![\w-])(?<![\w-]\.)(?:[\w-]++\.)"
_IN_A_LABEL = r"[\w\u0300-\u1dff\u2600-\u27bf\U0001f300-\U0001faff-]"  # with marks and emoji
_DOTTED = re.compile(
    rf"(?<!{_IN_A_LABEL})(?<!{_IN_A_LABEL}\.)(?<!@)(?:{_IN_A_LABEL}++\.)+{_IN_A_LABEL}++"
)
_HOST_END = re.compile(r"(?![a-z0-9]|[.-][a-z0-9]|[\w.+-]{0,64}@\w)", re.IGNORECASE)
_AFTER_A_HOST = re.compile(rf"(?:\.?:\d++)?(?:\.?[/?#]{_REST}+)?")
_MAX_ENDING_LETTERS = 24
# Home Assistant's ids and files' names can look like a domain, but one with no room for data.
_DEVICE = (
    "alarm_control_panel|automation|binary_sensor|button|calendar|camera|climate|cover|fan|group"
    "|device_tracker|humidifier|input_boolean|input_button|input_number|input_select|input_text"
    "|light|lock|media_player|notify|number|person|remote|scene|script|select|sensor|siren|switch"
    "|timer|todo|tts|vacuum|valve|water_heater|weather|zone"
)
_DEVICE_IN_A_ROOM = re.compile(rf"(?:{_DEVICE})\.(?:kitchen|office|garden|living|studio)")
_DEVICE_OR_FILE = re.compile(
    rf"(?:{_DEVICE})\.(?!com$|net$|org$)[a-z]+|[\w-]+\.(?i:md|py|sh|rs|pl|ps|so|zip|mov|java)"
)

# A link that shows itself by its scheme or its path. A bare host takes the public suffix list.
LINK = re.compile(
    rf"(?:https?|(?<![a-z])[a-z][a-z0-9+]{{1,15}})://{_REST}+"
    rf"|(?<![\w@.-])www\.{_REST}+"
    rf"|{_LABELS}+[^\W\d_][\w-]++\.?(?::\d++)?(?:/|\?(?=\w)){_REST}*"
    rf"|(?<![\w.])\d{{1,3}}(?:\.\d{{1,3}}){{3}}(?::\d++)?[/?#]{_REST}+",
    re.IGNORECASE,
)
_LINK_SIGN = re.compile(r"\.\S")  # much cheaper to look for than a link
_SCHEME = re.compile(r"[a-z][a-z+.-]*://", re.IGNORECASE)
_PLAIN_AUTHORITY = re.compile(r"https?://[^/?#@\[\]]{1,260}(?:[/?#]|$)", re.IGNORECASE | re.ASCII)
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_BARE_HOST = re.compile(rf"{_START}{_HOST}(?![\w@-])")
_EMAIL = re.compile(rf"(?<![\w.+%-])[\w.+%-]{{1,64}}@{_HOST}")
_HANDLE = re.compile(r"(?<![\w.+-])(?:[@#]\w[\w.-]*\w|\+?\w*\d[\w-]{4,})")
_ASCII_HOST = re.compile(r"[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63})*")
_PARTICLE = re.compile(r"(?<=[\x21-\x7e])[\uac00-\ud7a3]{1,4}$")  # written with no space before


def canonical_url(text: str) -> str | None:
    """Host, port, path, query and fragment of a web URL. None for anything ambiguous."""
    if not text.isprintable() or " " in text or "\\" in text:
        return None
    url = text if _SCHEME.match(text) else f"https://{text}"
    # Checked before parsing, which takes quadratic time on a long run of accents.
    if not _PLAIN_AUTHORITY.match(url):
        return None
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        return None
    host = _ascii_host(parts.hostname or "")
    if host is None:
        return None
    if port is not None and port != {"http": 80, "https": 443}[parts.scheme]:
        host = f"{host}:{port}"
    query = f"?{parts.query}" if parts.query else ""
    fragment = f"#{parts.fragment}" if parts.fragment else ""
    return f"{host}{parts.path or '/'}{query}{fragment}"


def site_of(url: str) -> str | None:
    canonical = canonical_url(url)
    return canonical.partition("/")[0] if canonical else None


def within(site: str | None, trusted: Iterable[str]) -> bool:
    """Whether the site is one of these or a subdomain of one."""
    return site is not None and f".{site}".endswith(tuple(f".{one}" for one in trusted))


def canonical_address(text: str) -> str:
    """One spelling for a URL, a mail address or any other name of a recipient."""
    text = text.strip()
    if _EMAIL.fullmatch(text):
        mailbox, _, host = text.rpartition("@")
        return f"{_ascii_lower(mailbox)}@{_ascii_host(host.lower()) or host}"
    return (canonical_url(text) if "." in text else None) or _ascii_lower(text)


def tappable_in(text: str) -> list[str]:
    return [trim_link(text[start:end]) for start, end in _link_spans(text)]


def links_in(text: str) -> list[str]:
    """Without `switch.tv` and `notes.md`, which in an argument name a device and a file."""
    return [link for link in tappable_in(text) if not _DEVICE_OR_FILE.fullmatch(link)]


def replace_links(text: str, link: Callable[[str], str], rest: Callable[[str], str] = str) -> str:
    """Rewrite whatever a chat app would make tappable, and the text between."""
    parts, done = [], 0
    for start, end in _link_spans(text):
        parts += [rest(text[done:start]), link(text[start:end])]
        done = end
    return "".join((*parts, rest(text[done:])))


def unescaped_around_links(text: str) -> str:
    """A link's own escapes are part of its address. Those around it may hide more of it."""
    return text if unescaped(text) == text else replace_links(text, str, unescaped)


def urls_in(text: str) -> tuple[str, ...]:
    """The web links in a text, in their canonical form."""
    return tuple(filter(None, map(canonical_url, links_in(text))))


def emails_in(text: str) -> list[str]:
    return _EMAIL.findall(text) if "@" in text else []


def trim_link(link: str) -> str:
    """Leave off the punctuation of the sentence around it."""
    link = link.rstrip(".,;:!?'*")
    for opening, closing in ("()", "[]"):
        if link.endswith(closing) and link.count(closing) > link.count(opening):
            link = link[:-1].rstrip(".,;:!?'*")
    return link


def typed_addresses(text: str) -> set[str]:
    """Everything in a person's own words that could later be a destination."""
    # None has a space in it, so of a long paste only the words that could be one are searched.
    words = dict.fromkeys(text.replace("\n", " ").split(" "))
    dotted = " ".join(word for word in words if "." in word or "://" in word)
    links, handles = links_in(dotted), _HANDLE.findall(" ".join(words))
    found = {*links, *_BARE_HOST.findall(dotted), *emails_in(dotted), *handles}
    found |= {link.partition("#")[0] for link in links}
    found |= {_PARTICLE.sub("", address) for address in found if not address.isascii()}
    return {canonical_address(address) for address in found}


def _link_spans(text: str) -> Iterator[tuple[int, int]]:
    if "://" not in text and not _LINK_SIGN.search(text):
        return
    done = 0
    for link in LINK.finditer(text):
        yield from _bare_hosts(text, done, link.start())
        yield link.span()
        done = link.end()
    yield from _bare_hosts(text, done, len(text))


def _bare_hosts(text: str, position: int, stop: int) -> Iterator[tuple[int, int]]:
    while dotted := _DOTTED.search(text, position, stop):
        position = dotted.end()
        if (end := _end_of_host(dotted)) and (after := _AFTER_A_HOST.match(text, end, stop)):
            position = max(position, after.end())
            if not _DEVICE_IN_A_ROOM.fullmatch(trim_link(text[dotted.start() : after.end()])):
                yield dotted.start(), after.end()


def _end_of_host(dotted: re.Match[str]) -> int | None:
    """Of the longest host in a run of dotted words. Markup or a particle may follow it."""
    labels, end = dotted[0].split("."), dotted.end()
    for before, label in zip(labels[-2::-1], labels[:0:-1], strict=True):
        start = end - len(label)
        for length in range(min(len(label), _MAX_ENDING_LETTERS), 1, -1):
            can_end = _HOST_END.match(dotted.string, start + length)
            if can_end and has_public_suffix(f"{before[-63:]}.{label[:length]}"):
                return start + length
        end = start - 1
    return None


def _ascii_lower(text: str) -> str:
    # str.lower would turn the Kelvin sign into a plain k.
    return text.translate(_ASCII_LOWER)


def _ascii_host(host: str) -> str | None:
    host = host.removesuffix(".")
    if host.isascii():
        return host if _ASCII_HOST.fullmatch(host) else None
    try:
        encoded = host.encode("idna").decode()
        # Clients disagree on names that IDNA folds, such as those with ß.
        folded = encoded.encode().decode("idna") != host
    except UnicodeError:
        return None
    return encoded if not folded and _ASCII_HOST.fullmatch(encoded) else None
