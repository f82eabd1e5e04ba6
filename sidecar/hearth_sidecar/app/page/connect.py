"""The form on which a person connects an account. What they type goes only to the vault."""

import re
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from hearth.wire.base import Declined
from hearth.wire.i18n import one_line, say
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.features.connectors import (
    accepted,
    clients,
    connections,
    remote_oauth,
    translations,
)
from hearth_sidecar.features.connectors.answers import Answer
from hearth_sidecar.features.connectors.consent import Consent, path_and_query, redirect_uri
from hearth_sidecar.features.connectors.service import ConnectorService
from hearth_sidecar.features.connectors.setup import Found, found_in
from hearth_sidecar.features.connectors.tables import Connector
from hearth_sidecar.store.database import Transaction

from . import web
from .drafts import Draft

_MAX_CHOICES = 200


class ConnectPage:
    def __init__(self, service: ConnectorService, public_url: str) -> None:
        self._service = service
        self._public_url = public_url
        self._drafts: dict[str, Draft] = {}

    async def form(self, request: Request) -> Response:
        token = request.path_params["token"]
        fresh = await self._service.store.run(lambda tx: _draft_for(tx, token))
        if fresh is None:
            return await self._spent(token, request)
        if request.method != "POST":
            return await self._opened(fresh)
        if not web.posted_from_here(request, self._public_url):
            return web.notice(fresh.language, "page.refused", "page.cross_site", 403)
        posted = await web.read_form(request)
        if "returned-to" in posted:
            return await self._consented(*path_and_query(posted["returned-to"]), request)
        draft = self._kept(fresh)
        async with draft.lock:
            return _connected(draft) if draft.connected else await self._submit(draft, posted)

    def _kept(self, fresh: Draft) -> Draft:
        self._drafts = {t: d for t, d in self._drafts.items() if not d.stale}
        draft = self._drafts.setdefault(fresh.token, fresh)
        if draft.client != fresh.client:  # the operator has entered one meanwhile
            draft.client, draft.consent = fresh.client, None
        return draft

    async def _opened(self, fresh: Draft) -> Response:
        """With nothing to type, the page is one button. Chat apps fetch links, so it is passive."""
        if not fresh.signs_in or fresh.asked or fresh.connector.server.url:
            return _form(fresh)
        draft = self._kept(fresh)
        return _consent(draft, draft.consent) if draft.consent else await self._proceed(draft)

    async def _spent(self, token: str, request: Request) -> Response:
        if draft := self._drafts.get(token):
            async with draft.lock:
                if draft.connected:
                    return _connected_already(draft, 200 if request.method == "POST" else 404)
        return web.gone(web.browser_language(request))

    async def _submit(self, draft: Draft, posted: dict[str, str]) -> Response:
        if draft.connector.manifest.setup and "second-step" not in posted:
            return await self._first_step(draft, posted)
        if draft.connector.manifest.setup and not draft.is_continued_by(posted):
            # The sidecar has restarted since, or the post is from an older tab.
            draft.start_over(Found())
        if problem := draft.take(posted):
            return _form(draft, problem)
        return await self._proceed(draft)

    async def _first_step(self, draft: Draft, posted: dict[str, str]) -> Response:
        draft.start_over()
        if problem := draft.take(posted):
            return _form(draft, problem)
        try:
            found = draft.found = await self._find_servers(draft)
        except Declined as failed:
            return _form(draft, failed)
        if draft.signs_in:
            draft.values |= found.values  # a token goes only to its provider's own servers
            return await self._proceed(draft)
        draft.values = found.values | {key: value for key, value in draft.values.items() if value}
        # A post may hold the password already. It goes to no server that its sender has not seen.
        if draft.take(posted | draft.values) or not found.certain:
            return _form(draft)
        return await self._proceed(draft)

    async def _find_servers(self, draft: Draft) -> Found:
        manifest = draft.connector.manifest
        if manifest.setup is None or draft.servers:
            return Found(certain=True)
        return found_in(await self._ask_connector(draft, manifest.setup.tool), manifest)

    async def _proceed(self, draft: Draft) -> Response:
        oauth, url = draft.connector.manifest.oauth, draft.connector.server.url
        if oauth is None or not draft.signs_in:
            return await self._finish(draft)
        if (provider := draft.lacking_client) and not oauth.own_fields:
            draft.found = None
            return _form(draft, Declined("form.no_client", provider=provider))
        values, back = dict(draft.values), redirect_uri(self._public_url)
        if url:
            try:
                consent = await remote_oauth.consent_for(url, oauth, values, back, draft.client)
            except remote_oauth.NoSignIn as why:
                return _form(draft, Declined("form.no_sign_in", detail=str(why)))
        else:
            consent = Consent(oauth, values, back, client=draft.client)
        draft.consent, draft.consent_state = consent, consent.state
        return _consent(draft, consent)

    async def returned(self, request: Request) -> Response:
        """Handle the provider's redirect, whose `state` stands in for the link."""
        if request.method == "HEAD":
            return Response(headers=web.HEADERS)
        return await self._consented(request.scope["path"], dict(request.query_params), request)

    async def client_document(self, request: Request) -> Response:
        """What a remote server's provider reads, where a client's ID is its address."""
        issuer = request.path_params["issuer"]
        if not re.fullmatch("[0-9a-f]{32}", issuer):
            return web.gone(web.browser_language(request))
        metadata = remote_oauth.client_metadata(f"{redirect_uri(self._public_url)}/{issuer}")
        document = metadata.model_dump(mode="json", exclude_none=True)
        own = {"client_id": self._public_url + remote_oauth.CLIENT_PATH.format(issuer=issuer)}
        return JSONResponse(document | own, headers=web.HEADERS)

    async def _consented(self, path: str, query: dict[str, str], request: Request) -> Response:
        state = query.get("state", "")
        draft = next((d for d in self._drafts.values() if d.consent_state == state), None)
        if draft is None:
            return web.notice(web.browser_language(request), "page.refused", "form.no_consent", 400)
        async with draft.lock:
            if draft.connected:
                return _connected_already(draft, 400)
            consent, draft.consent = draft.consent, None
            if consent and (values := await consent.returned(path, query)):
                draft.values = values
                try:
                    return await self._finish(draft, may_retry=False)
                finally:
                    if not draft.connected:
                        draft.values = dict(consent.values)  # as they were, with no token
        return web.notice(draft.language, "page.refused", "form.no_consent", 400)

    async def _finish(self, draft: Draft, may_retry: bool = True) -> Response:
        manifest = draft.connector.manifest
        try:
            await self._settle_choices(draft)
            verified = (await self._ask_connector(draft, manifest.verify.tool)).data
            public = (draft.values.get(one.key) for one in manifest.fields if not one.secret)
            label = str(verified.get("account") or next(filter(None, public), manifest.title))
            await self._service.store.run(lambda tx: _establish(tx, draft, label))
        except Declined as problem:
            if may_retry:
                return _form(draft, problem)
            why = one_line(problem.params.get("detail", ""), 300)
            told = {"heading": problem.message, "detail": "form.no_consent", "why": why}
            return _render("notice.html", draft, 400, **told)
        draft.connected, draft.values, draft.choices = True, {}, {}
        return _connected(draft)

    async def _settle_choices(self, draft: Draft) -> None:
        for one in draft.connector.manifest.fields:
            if (options := one.options) and one.key not in draft.choices:
                items = (await self._ask_connector(draft, options.tool)).data.get(options.items)
                listed = (
                    [item for item in items if isinstance(item, dict)]
                    if isinstance(items, list)
                    else []
                )
                choices = {
                    str(i.get(options.value)): str(i.get(options.label))
                    for i in listed[:_MAX_CHOICES]
                }
                if not (options.auto_select_single and len(choices) == 1):
                    draft.choices[one.key] = choices
                    raise Declined("form.choose", label=one.label)
                draft.values[one.key] = next(iter(choices))

    async def _ask_connector(self, draft: Draft, tool: str) -> Answer:
        trial = (draft.token, draft.connector, draft.values, tool)
        if draft.connector.manifest.owner_browser_origins:
            answer = await self._service.try_with_browser(draft.person_id, *trial)
        else:
            answer = await self._service.try_credentials(*trial)
        if answer.failure:
            rejected = answer.failure == "credential_rejected"
            detail = translations.error_words(draft.connector.manifest, answer, draft.language)
            raise Declined("form.credential_rejected" if rejected else "form.failed", detail=detail)
        return answer


def _draft_for(tx: Transaction, token: str) -> Draft | None:
    link = connections.link_by_token(tx, token)
    if link is None:
        return None
    connector = accepted.of(tx.get(Connector, link.connector_id))
    language = tx.get(Person, link.person_id).language
    manifest = translations.for_form(connector.manifest, language)
    client, connector = clients.serving(tx, manifest), replace(connector, manifest=manifest)
    return Draft(token, connector, language, client, person_id=link.person_id)


def _establish(tx: Transaction, draft: Draft, label: str) -> None:
    link = connections.link_by_token(tx, draft.token)
    if link is None:
        raise Declined("page.gone")
    connections.establish(tx, link, label, draft.values)


def _form(draft: Draft, problem: Declined | None = None) -> Response:
    alert = ""
    if problem:
        detail = one_line(problem.params.get("detail", ""), 300)
        alert = f"{say(draft.language, problem.message, **problem.params)} {detail}".strip()
    folded = [one.label for one in draft.asked if one.advanced]
    at_fault = problem and problem.params.get("label") in folded
    unfolded = at_fault or (draft.settled and not draft.servers)
    status = 400 if problem else 200
    return _render("connect.html", draft, status, draft=draft, alert=alert, unfolded=unfolded)


def _consent(draft: Draft, consent: Consent) -> Response:
    site = urlsplit(consent.url).hostname
    return _render("consent.html", draft, 200, draft=draft, consent=consent, site=site)


def _connected(draft: Draft) -> Response:
    return _render("notice.html", draft, 200, heading="form.done", detail="page.back")


def _connected_already(draft: Draft, status: int) -> Response:
    return _render(
        "notice.html", draft, status, heading="page.connected_already", detail="page.back"
    )


def _render(template: str, form: Draft, status: int, **values: Any) -> Response:
    return web.render(
        template, form.language, status, title=form.connector.manifest.title, **values
    )
