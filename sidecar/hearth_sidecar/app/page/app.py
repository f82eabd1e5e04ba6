"""The approval page: one form, no script, on a listener of its own."""

from typing import NamedTuple
from urllib.parse import urlsplit

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from hearth.wire import display
from hearth.wire.base import Declined
from hearth.wire.i18n import say
from hearth.wire.people import Language
from hearth.wire.policy import ALL_SPANS, NEVER_EXPIRES
from hearth_sidecar.app import card_table
from hearth_sidecar.core.approvals import cards, records
from hearth_sidecar.core.approvals.tables import CardCopy
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.people.wording import time_words
from hearth_sidecar.core.policy import grants
from hearth_sidecar.core.policy.tables import Grant
from hearth_sidecar.features.connectors.consent import RETURN_PATH
from hearth_sidecar.features.connectors.remote_oauth import CLIENT_PATH
from hearth_sidecar.features.connectors.service import ConnectorService
from hearth_sidecar.store.database import Store, Transaction
from hearth_sidecar.store.engines import StoreUnavailable

from . import ai_account, screen, web
from .connect import ConnectPage


class _Allowed(NamedTuple):
    """A grant, in words."""

    message: str
    until: str
    scope: str


def page_app(store: Store, public_url: str, connectors: ConnectorService) -> Starlette:
    connect = ConnectPage(connectors, public_url)

    async def card(request: Request) -> Response:
        token = request.path_params["token"]
        if handed_over := await screen.page(request, connectors, public_url):
            return handed_over
        if request.method != "POST":
            return await run_in_threadpool(_show, store, token, web.browser_language(request))
        if not web.posted_from_here(request, public_url):
            return web.notice(web.browser_language(request), "page.refused", "page.cross_site", 403)
        form = await web.read_form(request)
        form["item"] = request.query_params.get("item", "")
        return await run_in_threadpool(_decide, store, token, form, web.browser_language(request))

    async def form(request: Request) -> Response:
        return await ai_account.form(request, store, public_url) or await connect.form(request)

    async def elsewhere(request: Request, _error: Exception) -> Response:
        return web.gone(web.browser_language(request))

    async def unavailable(request: Request, _error: Exception) -> Response:
        return web.notice(web.browser_language(request), "upkeep.busy", "upkeep.busy_detail", 503)

    # A proxy may or may not strip the public URL's path.
    prefixes = {"", urlsplit(public_url).path}
    pages = {
        "/a/{token}": card,
        RETURN_PATH: connect.returned,
        RETURN_PATH + "/{issuer}": connect.returned,
        CLIENT_PATH: connect.client_document,
        "/c/{token}": form,
    }
    return Starlette(
        routes=[
            Route(prefix + path, page, methods=["GET", "POST"])
            for prefix in prefixes
            for path, page in pages.items()
        ],
        exception_handlers={404: elsewhere, 405: elsewhere, StoreUnavailable: unavailable},
    )


def _show(
    store: Store, token: str, fallback: Language, problem: Declined | None = None
) -> Response:
    with store.transaction() as tx:
        copy = cards.by_link(tx, token)
        view = cards.view(tx, copy) if copy else None
        allowed = _allowed_by(tx, copy) if copy else {}
    if view is None or not view.items:
        return web.gone(fallback)
    alert = say(view.language, problem.message, **problem.params) if problem else ""
    status = 409 if problem else 200
    return web.render("card.html", view.language, status, card=view, alert=alert, allowed=allowed)


def _allowed_by(tx: Transaction, copy: CardCopy) -> dict[int, _Allowed]:
    """The grants that were given on this card and still hold, by the call's number."""
    reader = tx.get(Person, copy.approver_id)
    return {
        approval.position: _Allowed(
            _how_long(grant),
            time_words(grant.expires_at, reader),
            display.scope_words(grants.view(tx, grant).scope),
        )
        for approval in records.on_card(tx, copy.card_id)
        for grant in grants.live(tx, Grant.owner_id == reader.id, Grant.approval_id == approval.id)
    }


def _how_long(grant: Grant) -> str:
    if grant.expires_at == NEVER_EXPIRES:
        return "page.granted_always"
    return "page.granted_conversation" if grant.conversation_id else "page.granted"


def _decide(store: Store, token: str, form: dict[str, str], fallback: Language) -> Response:
    if "decision" not in form and form.keys() & {"do", "x"}:  # a late tap on a browser's screen
        return _show(store, token, fallback)
    if form.get("decision") not in ("approve", "reject"):
        return web.notice(fallback, "page.refused", "page.cross_site", 400)
    approve = form["decision"] == "approve"
    try:
        with store.transaction() as tx:
            copy = cards.by_link(tx, token)
            if copy is None:
                return web.gone(fallback)
            chosen = [
                approval
                for approval in records.on_card(tx, copy.card_id)
                if form["item"] in ("", str(approval.position)) and approval.state == "PENDING"
            ]
            if not chosen:
                raise Declined("answer.decided")
            holder = tx.get(Person, copy.approver_id)
            for approval in chosen:
                wanted = form.get(f"grant{approval.position}")
                span = next((span for span in ALL_SPANS if span == wanted), None)
                card_table.decide(
                    tx, [approval], holder, approve=approve, channel="link", grant=span
                )
            more = any(one.state == "PENDING" for one in records.on_card(tx, copy.card_id))
            # With an anchor, a settled page's refresh would only scroll.
            anchor = f"#call{chosen[0].position}" if more else ""
    except Declined as problem:
        return _show(store, token, fallback, problem)
    return Response(status_code=303, headers={**web.HEADERS, "Location": token + anchor})
