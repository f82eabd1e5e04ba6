"""What every page shares: headers, the look, and the check on where a post came from."""

import base64
import hashlib
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from hearth.wire import card_layout, display
from hearth.wire.i18n import say, visible
from hearth.wire.languages import LANGUAGES, SOURCE_LANGUAGE, best_match, shipped
from hearth.wire.people import Language

_FOLDER = Path(__file__).parent
_STYLE = (_FOLDER / "page.css").read_text(encoding="utf-8")
_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; img-src data:; "
        "form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}
_COOKIE = "hearth_same_site"
_MAX_FORM_BYTES = 32 * 1024
_MAX_LANGUAGES_CHARS = 200
_TEMPLATES = Environment(
    loader=FileSystemLoader(_FOLDER), autoescape=True, undefined=StrictUndefined, trim_blocks=True
)


def posted_from_here(request: Request, public_url: str) -> bool:
    if fetch_site := request.headers.get("sec-fetch-site"):
        return fetch_site == "same-origin"
    origin = request.headers.get("origin")
    if origin == "null":
        # Over plain HTTP, a page with no referrer posts like any other site's; a cookie tells.
        return _COOKIE in request.cookies
    public = urlsplit(public_url)
    return origin in (
        None,
        f"{public.scheme}://{public.netloc}",
        f"{request.url.scheme}://{request.url.netloc}",
    )


async def read_form(request: Request) -> dict[str, str]:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > _MAX_FORM_BYTES:
            return {}
    return dict(parse_qsl(body.decode("ascii", "replace")))


def browser_language(request: Request) -> Language:
    """The first of a browser's languages that Hearth has. Browsers list them best first."""
    wanted = request.headers.get("accept-language", "")[:_MAX_LANGUAGES_CHARS].split(",")
    found = (best_match(one.partition(";")[0].strip(), LANGUAGES) for one in wanted)
    return next(filter(None, found), SOURCE_LANGUAGE)


def gone(language: Language) -> Response:
    return notice(language, "page.gone", "page.gone_detail", 404)


def notice(language: Language, heading: str, detail: str, status: int) -> Response:
    return render("notice.html", language, status, heading=heading, detail=detail, title="")


def render(template: str, language: Language, status: int, **values: Any) -> Response:
    html = _TEMPLATES.get_template(template).render(
        language=shipped(language),
        style=_STYLE,
        say=lambda message, **params: say(language, message, **params),
        card_layout=card_layout,
        display=display,
        visible=visible,
        **values,
    )
    response = HTMLResponse(html, status, HEADERS)
    if "<form" in html:
        response.set_cookie(_COOKIE, "1", httponly=True, samesite="strict")
    return response
