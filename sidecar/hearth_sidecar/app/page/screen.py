"""A browser's screen, on the page of a hand-off card. What is typed there goes only to the site."""

from dataclasses import dataclass
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from hearth.wire.base import Declined
from hearth.wire.browser import Handoff, is_on_site
from hearth.wire.people import Language
from hearth_sidecar.app import card_table
from hearth_sidecar.core.approvals import cards, records
from hearth_sidecar.core.approvals.tables import Approval
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.runs.tables import Run
from hearth_sidecar.features.browser import logins
from hearth_sidecar.features.browser.pool import NoBrowser
from hearth_sidecar.features.connectors import authorization
from hearth_sidecar.features.connectors.service import ConnectorService
from hearth_sidecar.store.database import Transaction

from . import web

_ACTIONS = ("type", "enter", "back", "reload", "up", "down", "left", "right")


@dataclass(frozen=True, repr=False)
class _Card:
    approval_id: str
    handoff: Handoff
    permit: authorization.Permit
    reader_id: str
    language: Language
    requester: str  # empty for one's own browser


async def page(request: Request, service: ConnectorService, public_url: str) -> Response | None:
    """None unless the link is that of a hand-off card which is waiting."""
    token = request.path_params["token"]
    try:
        card = await service.store.read(lambda tx: _card(tx, token))
    except Declined:
        return web.notice(web.browser_language(request), "page.refused", "screen.unusable", 409)
    if card is None:
        return None
    is_theirs = service.browsers.has_screen(card.permit.person_id, card.approval_id)
    try:
        if request.method != "POST":  # chat apps fetch links, so only a tap takes the screen
            return await _show(service, card) if is_theirs else _render(card, None)
        if not web.posted_from_here(request, public_url):
            return web.notice(card.language, "page.refused", "page.cross_site", 403)
        await _act(service, card, await web.read_form(request), is_theirs)
    except NoBrowser as problem:
        return _render(card, None, str(problem))
    except Declined:
        return web.notice(card.language, "page.refused", "screen.unusable", 409)
    # After a redirect, a reload neither types nor taps again.
    return Response(status_code=303, headers={**web.HEADERS, "Location": token})


async def _act(
    service: ConnectorService, card: _Card, form: dict[str, str], is_theirs: bool
) -> None:
    wanted, action = form.get("do", ""), dict[str, object](action="look")
    if wanted in ("done", "cancel", "forget"):
        await service.store.run(lambda tx: _settle(tx, card, wanted))
        if wanted == "forget":
            await service.browsers.end(card.permit.person_id)
        return
    if wanted in _ACTIONS:
        action = {"action": wanted, "text": form.get("text", "")}
    elif all(form.get(axis, "").isdecimal() for axis in ("x", "y")):
        action = {"action": "tap", "x": int(form["x"][:5]), "y": int(form["y"][:5])}
    if not is_theirs:
        await service.store.run(lambda tx: _record(tx, card))
    action["view"] = form.get("view", "")
    await service.browsers.screen(card.permit, card.approval_id, card.handoff, **action)


async def _show(service: ConnectorService, card: _Card) -> Response:
    seen = await service.browsers.screen(card.permit, card.approval_id, card.handoff, action="show")
    return _render(card, seen.data | {"picture": seen.picture})


def _render(card: _Card, screen: dict[str, Any] | None, alert: str = "") -> Response:
    status = 503 if alert else 200
    return web.render("screen.html", card.language, status, card=card, screen=screen, alert=alert)


def _card(tx: Transaction, token: str) -> _Card | None:
    copy = cards.by_link(tx, token)
    approval = next(iter(records.on_card(tx, copy.card_id)), None) if copy else None
    if not (copy and approval and approval.state == "PENDING"):
        return None
    if not (call := records.call_of(tx, approval)).handoff:
        return None
    permit = authorization.permit(tx, tx.get(Run, approval.run_id), call.tool, call.arguments)
    reader, owner = tx.get(Person, copy.approver_id), tx.get(Person, approval.owner_id)
    requester = "" if reader.id == owner.id else owner.name
    return _Card(approval.id, call.handoff, permit, reader.id, reader.language, requester)


def _settle(tx: Transaction, card: _Card, how: str) -> None:
    approval, reader = tx.get(Approval, card.approval_id), tx.get(Person, card.reader_id)
    if approval.state == "PENDING":  # a double tap's second half finds it settled
        card_table.decide(tx, [approval], reader, approve=how == "done", channel="link")
    if how == "forget":
        for site, row in logins.of(tx, approval.owner_id).items():
            if is_on_site(card.handoff.host, site):
                logins.forget(tx, row)


def _record(tx: Transaction, card: _Card) -> None:
    whose = {"person_id": card.permit.person_id, "approver_id": card.reader_id}
    chain.record(tx, "browser.screen", channel="link", subject=card.approval_id, **whose)
