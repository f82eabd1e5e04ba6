"""Finding and comparing URLs and addresses. What cannot be read one way only matches nothing."""

import re
import string
from collections.abc import Iterable
from urllib.parse import urlsplit

_LABEL = r"[^\W_][\w-]{0,62}"
_HOST = rf"(?:{_LABEL}\.){{1,10}}[^\W\d_][\w-]{{1,62}}"
_REST = r"[^\s<>\"`]"
_START = r"(?<![\w@./-])"
# A run of dotted labels is tried from its start only: any length is found, in linear time.
_LABELS = r"(?<![\w-])(?<![\w-]\.)(?:[\w-]++\.)"
_COMMON_ENDINGS = (
    "com|org|net|io|co|me|ly|app|dev|xyz|info|biz|site|top|link|ru|cn|uk|de|kr"
    "|ai|ca|eu|fr|jp|nl|tv|us|edu|gov|club|online|shop|tech|website"
)
_HOST_END = r"(?![a-z0-9]|[.-][a-z0-9]|[\w.+-]{0,64}@\w)"

# What a chat app would make tappable. `light.kitchen` and `notes.txt` are not links.
LINK = re.compile(
    rf"(?:https?|(?<![a-z])[a-z][a-z0-9+]{{1,15}})://{_REST}+"
    rf"|(?<![\w@.-])www\.{_REST}+"
    rf"|{_LABELS}+[^\W\d_][\w-]++\.?(?::\d++)?(?:/|\?(?=\w)){_REST}*"
    rf"|(?<![\w.])\d{{1,3}}(?:\.\d{{1,3}}){{3}}(?::\d++)?[/?]{_REST}+"
    rf"|(?<!@){_LABELS}+(?:{_COMMON_ENDINGS}){_HOST_END}"
    # A subdomain can carry data, so with one any country's ending counts.
    rf"|(?<!@){_LABELS}{{2,}}(?!gz|xz|js|ts)[a-z]{{2}}{_HOST_END}",
    re.IGNORECASE,
)
_LINK_SIGN = re.compile(r"\.(?:[\w-]|(?<=[wW]\.)\S)")  # much cheaper to look for than a link
_SCHEME = re.compile(r"[a-z][a-z+.-]*://", re.IGNORECASE)
_PLAIN_AUTHORITY = re.compile(r"https?://[^/?#@\[\]]{1,260}(?:[/?#]|$)", re.IGNORECASE | re.ASCII)
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_BARE_HOST = re.compile(rf"{_START}{_HOST}(?![\w@-])")
_EMAIL = re.compile(rf"(?<![\w.+%-])[\w.+%-]{{1,64}}@{_HOST}")
_HANDLE = re.compile(r"(?<![\w.+-])(?:[@#]\w[\w.-]*\w|\+?\w*\d[\w-]{4,})")
_ASCII_HOST = re.compile(r"[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63})*")
_PARTICLE = re.compile(r"(?<=[\x21-\x7e])[\uac00-\ud7a3]{1,4}$")  # Korean glues these on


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


def links_in(text: str) -> list[str]:
    if "://" not in text and not _LINK_SIGN.search(text):
        return []
    return [trim_link(match.group()) for match in LINK.finditer(text)]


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
    found = [*links_in(text), *_BARE_HOST.findall(text), *emails_in(text), *_HANDLE.findall(text)]
    found += [link.partition("#")[0] for link in links_in(text)]
    found += [_PARTICLE.sub("", address) for address in found]
    return {canonical_address(address) for address in found}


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
