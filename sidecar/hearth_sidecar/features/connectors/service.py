"""Calls to connectors. They wait outside any transaction, so a slow one delays nobody else."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from pydantic import ValidationError

from hearth.wire import connectors as wire
from hearth.wire.base import Declined, Tool
from hearth.wire.browser import SIGNED_IN
from hearth.wire.calls import Call
from hearth.wire.i18n import say
from hearth.wire.languages import SOURCE_LANGUAGE
from hearth.wire.orders import Order
from hearth_sidecar.core.approvals import executing
from hearth_sidecar.core.approvals.tables import Approval
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.runs import conversations
from hearth_sidecar.core.runs.tables import Run
from hearth_sidecar.features.browser.pool import NoBrowser
from hearth_sidecar.features.files.held import MAX_HELD_SECONDS, HeldFiles, reader_in
from hearth_sidecar.store.database import Store, Transaction

from . import (
    answers,
    authorization,
    browser_keys,
    connections,
    file_transfer,
    handoff,
    order_guard,
    order_preparing,
    order_tickets,
    sharing,
    translations,
    undoing,
)
from .accepted import TICKET_ARGUMENT, VERSION_ARGUMENT, Accepted
from .answers import Answer
from .host import Forbidden, Host, NoAnswer, NotRunning, ToolsChanged, Unauthorized
from .launch import Launch
from .lending import Lending, Send
from .renewal import AccessTokens
from .tables import Connection
from .tokens import ClientRejected, SignInEnded, TokenError

_CHANGED = Answer(
    "The connector has changed, and its operator must accept it again.", "unavailable"
)
_UNAUTHORIZED = Answer("The service rejected the sign-in.", "credential_rejected")
_FORBIDDEN = Answer("The service does not allow this with the permissions given.", "forbidden")


@dataclass(frozen=True, repr=False)
class _Target:
    connection_id: str
    server_key: str
    connector: Accepted
    secrets: tuple[str, ...]


class ConnectorService:
    def __init__(self, store: Store, host: Host) -> None:
        self.store = store
        self.host = host
        self.held = HeldFiles()
        self.browsers = Lending(store, host)
        self._tokens = AccessTokens(store)
        host.on_question = self._redeem

    @property
    def handlers(self) -> dict[Tool[Any, Any], Callable[[Any], Awaitable[Any]]]:
        return {
            wire.READ_CONNECTOR: self.read,
            wire.PREVIEW_CONNECTOR: self.preview,
            wire.RUN_CONNECTOR: self.run,
            wire.UNDO_CONNECTOR: self.undo,
            wire.CHOOSE_PARTS: self.choose_parts,
        }

    async def read(self, request: wire.ConnectorCall) -> wire.ConnectorResult:
        permit = await self.store.run(lambda tx: _permit(tx, request))
        if permit.policy.risk != "read":
            raise Declined("connections.no_approval")
        given = {browser_keys.GIVEN_ARGUMENT: True} if request.addresses_given else {}
        arguments = permit.arguments | (given if permit.policy.opens_sites else {})
        reader = reader_in(permit.person_id, permit.conversation_id)
        answer = await self._call(permit, permit.own_name, arguments, reader=reader)
        return _result(answer, wrote=False)

    async def preview(self, request: wire.ConnectorCall) -> wire.ConnectorResult:
        permit = await self.store.run(lambda tx: _permit(tx, request))
        preview = await self._preview(permit)
        if isinstance(preview, wire.Preview):
            if order := preview.order:
                offered = await self.store.run(lambda tx: _offer(tx, request, permit, order))
                if isinstance(offered, Declined):
                    raise offered
                words = translations.of_order(permit.connector.manifest, offered)
                preview = wire.Preview(order=offered, translations=words)
            return wire.ConnectorResult(state="SUCCEEDED", text="", preview=preview)
        await self.store.run(lambda tx: _mark(tx, request))  # the model will read why it failed
        return wire.ConnectorResult(state="FAILED", text=preview.for_model(wrote=False))

    async def run(self, request: wire.StoredCallRef) -> wire.ConnectorResult:
        call = await self.store.run(lambda tx: executing.claim(tx, request.approval_id))
        try:
            answer, refused_by = await self._checked_write(request.approval_id, call), ""
        except Declined as declined:
            answer = Answer("Something changed since it was allowed.", "forbidden")
            refused_by = declined.message
        result = _result(answer, wrote=True)

        def finish(tx: Transaction) -> None:
            approval = tx.db.get(Approval, request.approval_id)
            if approval and approval.state == "EXECUTING":
                if answer.undo:
                    undoing.keep(tx, approval, answer.undo)
                executing.finish(tx, approval, result.state, result.text, refused_by)

        await self.store.run(finish)
        return result

    async def undo(self, request: wire.UndoCall) -> wire.UndoResult:
        claimed = await self.store.run(lambda tx: undoing.begin(tx, request))
        arguments = json.loads(claimed.call.undo)
        answer = await self._call(claimed.permit, claimed.tool, arguments, write=True)
        return await self.store.run(lambda tx: undoing.finish(tx, claimed, answer))

    async def choose_parts(self, request: wire.ChooseParts) -> wire.Parts:
        choosing, listed = await self.store.run(lambda tx: sharing.begin(tx, request)), None
        if choosing.connector.unchanged:
            target = _Target(request.id, request.id, choosing.connector, choosing.secrets)
            answer = await self._send(target, choosing.launch, choosing.declared.tool, {}, False)
            listed = choosing.parts_in(answer)
        return await self.store.run(lambda tx: sharing.finish(tx, request, listed))

    async def try_credentials(
        self, key: str, connector: Accepted, values: dict[str, str], tool: str
    ) -> Answer:
        """Call a verify or options tool with credentials that are not stored yet."""
        return await self._try(key, connector, values, tool, connector.launch(values))

    async def try_with_browser(
        self, person_id: str, key: str, connector: Accepted, values: dict[str, str], tool: str
    ) -> Answer:
        """The same, for a connector that borrows this person's browser."""
        launch, send = connector.launch(values), partial(self._try, key, connector, values, tool)
        return await self.browsers.call(person_id, "", key, connector.manifest, launch, send)

    async def _try(
        self, key: str, connector: Accepted, values: dict[str, str], tool: str, launch: Launch
    ) -> Answer:
        if not connector.unchanged:
            return _CHANGED
        try:
            result = await self.host.write(key, launch, tool, {})
        except Unauthorized:
            return _UNAUTHORIZED
        except Forbidden:
            return _FORBIDDEN
        except (NotRunning, NoAnswer):
            return Answer("The service did not answer.", "unavailable")
        finally:
            self.host.end(key)
        secrets = (*connector.secrets_among(values), launch.token)
        return answers.read(result, connector.manifest, secrets)

    async def _checked_write(self, approval_id: str, call: Call) -> Answer:
        permit = await self.store.run(lambda tx: authorization.authorised(tx, approval_id, call))
        arguments = permit.arguments
        if not permit.connector.unchanged:
            raise Declined("connections.changed")
        if permit.policy.risk == "financial":
            return await self._send_order(approval_id, call, permit)
        if call.handoff or call.why == SIGNED_IN:
            await self._take_over_site(approval_id, call, permit)
        if permit.policy.has_preview:
            now = await self._preview(permit)
            if not (isinstance(now, wire.Preview) and call.was_shown_as(now)):
                raise Declined("connections.changed")
            if permit.connector.takes(permit.own_name, VERSION_ARGUMENT):
                arguments = arguments | {VERSION_ARGUMENT: now.version}
            # The preview took time, in which a halt or a disconnect may have come.
            await self.store.run(lambda tx: authorization.authorised(tx, approval_id, call))
        return undoing.taken_from(await self._write(permit, arguments), permit)

    async def _write(self, permit: authorization.Permit, arguments: dict[str, Any]) -> Answer:
        manifest = permit.connector.manifest
        with ExitStack() as files:
            if manifest.owner_attachments_env:
                folder = self.host.attachment_folder(permit.server_key)
                laid_out = file_transfer.laid_out(permit, arguments, folder)
                given = await asyncio.to_thread(files.enter_context, laid_out)
            else:
                given = await asyncio.to_thread(file_transfer.with_attachments, permit, arguments)
            reader = reader_in(permit.person_id, permit.conversation_id) * manifest.browser_driver
            return await self._call(permit, permit.own_name, given, write=True, reader=reader)

    async def _take_over_site(
        self, approval_id: str, call: Call, permit: authorization.Permit
    ) -> None:
        """Act on a yes that lets this conversation use a person's login."""
        if call.handoff:
            try:
                await self.browsers.hand_back(permit.person_id, approval_id, call.handoff)
            except NoBrowser as problem:
                raise Declined(str(problem)) from None
        await self.store.run(lambda tx: handoff.approve_site(tx, permit, call.subject))

    async def _send_order(
        self, approval_id: str, call: Call, permit: authorization.Permit
    ) -> Answer:
        now = await self._preview(permit)
        if isinstance(now, Answer):
            return Answer(now.text, "unavailable")  # nothing was sent, however preparing failed
        if not (now.order and call.order and now.order.terms == call.order.terms):
            raise Declined("connections.changed")
        ticket = await self.store.run(lambda tx: order_tickets.issue(tx, approval_id, call))
        terms = call.order.terms
        arguments: dict[str, object] = {**terms.args, **permit.scope, TICKET_ARGUMENT: ticket}
        answer = await self._call(permit, terms.tool, arguments, write=True)
        redeemed = await self.store.run(lambda tx: order_tickets.void(tx, approval_id))
        # Once it was free to send, only the connector's own word shows that it did not.
        lost = redeemed and answer.failure and not answer.declared
        return Answer(answer.text, "outcome_unknown") if lost else answer

    async def _redeem(self, connection_id: str, message: str) -> bool:
        try:
            claim = order_tickets.Claim.model_validate_json(message)
        except ValidationError:
            return False  # some other question, and nobody is there to answer it
        return await self.store.run(lambda tx: order_tickets.redeem(tx, connection_id, claim))

    async def _preview(self, permit: authorization.Permit) -> wire.Preview | Answer:
        tool = permit.connector.manifest.previewers.get(permit.own_name)
        if tool is None:
            raise Declined("chat.not_found")
        answer = await self._call(permit, tool, permit.arguments)
        if answer.failure:
            return answer
        if permit.policy.risk == "financial":
            order = order_preparing.order_in(answer, permit.connector)
            return order if isinstance(order, Answer) else wire.Preview(order=order)
        try:
            # No other tool may dress its card as an order's.
            preview = wire.Preview.model_validate({**json.loads(answer.text), "order": None})
        except (TypeError, ValueError):
            return Answer("The connector's preview cannot be read.", "unavailable")
        part = preview.part if permit.connector.manifest.shared_parts else ""
        words = translations.of_texts(permit.connector.manifest, preview.show)
        ours = {"part": part, "shared": part in permit.shared_parts, "translations": words}
        return preview.model_copy(update=ours | {"picture": answer.picture})

    async def _call(
        self,
        permit: authorization.Permit,
        tool: str,
        arguments: dict[str, object],
        write: bool = False,
        reader: str = "",
    ) -> Answer:
        if not permit.connector.unchanged:
            return _CHANGED
        target = _Target(permit.connection_id, permit.server_key, permit.connector, permit.secrets)
        answer = await self._with_what_it_borrows(
            permit, lambda launch: self._send(target, launch, tool, arguments, write)
        )
        if answer.failure == "credential_rejected" or (permit.dead and not answer.failure):
            await self.store.run(lambda tx: _note_health(tx, permit, dead=bool(answer.failure)))
        if (folder := self.host.output_folder(permit.server_key)) and "path" in answer.data:
            hold = partial(self.held.hold, reader) if reader else None
            asyncio.get_running_loop().call_later(MAX_HELD_SECONDS + 60, self.held.drop_expired)
            kept = await asyncio.to_thread(file_transfer.with_output, permit, answer, folder, hold)
            is_done = write and permit.policy.risk != "read"  # whatever became of its file
            return replace(kept, failure=answer.failure) if is_done else kept
        return answer

    async def _with_what_it_borrows(self, permit: authorization.Permit, send: Send) -> Answer:
        manifest, launch, key = permit.connector.manifest, permit.launch, permit.server_key
        if name := manifest.owner_attachments_env:
            folder = {name: str(self.host.attachment_folder(key))}
            launch = replace(launch, variables=launch.variables | folder)
        if not manifest.owner_browser_env:
            return await send(launch)
        whose = (permit.person_id, permit.conversation_id, key)
        answer = await self.browsers.call(*whose, manifest, launch, send)
        if wanted := answer.handoff:
            try:
                await self.store.run(lambda tx: handoff.ask(tx, permit, wanted))
            except Declined as declined:  # the call's own outcome stands
                why = say(SOURCE_LANGUAGE, declined.message)
                return replace(answer, text=f"{answer.text}\nBut no card could be sent. {why}")
        return answer

    async def _send(
        self, target: _Target, launch: Launch, tool: str, arguments: dict[str, object], write: bool
    ) -> Answer:
        """Send a call, with a fresh access token if the account was signed in to."""
        if not launch.token:
            return await self._send_once(target, launch, tool, arguments, write)
        try:
            launch = replace(launch, token=await self._tokens.current(target.connection_id))
            answer = await self._send_once(target, launch, tool, arguments, write)
            if answer.failure != "credential_rejected":
                return answer
            # Only a new token can tell a stale one from a sign-in that has ended.
            token = await self._tokens.current(target.connection_id, rejected=launch.token)
        except SignInEnded:
            return Answer("The sign-in has expired or was revoked.", "credential_rejected")
        except ClientRejected:
            words = "The provider rejects the household's OAuth client; its operator must renew it."
            return Answer(words, "unavailable")
        except TokenError:
            return Answer("The sign-in could not be renewed just now.", "unavailable")
        if write and answer is not _UNAUTHORIZED:  # a connector's write is sent once
            return Answer("The sign-in had to be renewed first. Ask again.", "unavailable")
        return await self._send_once(target, replace(launch, token=token), tool, arguments, write)

    async def _send_once(
        self, target: _Target, launch: Launch, tool: str, arguments: dict[str, object], write: bool
    ) -> Answer:
        send = self.host.write if write else self.host.read
        try:
            result = await send(target.server_key, launch, tool, arguments)
        except ToolsChanged:
            return _CHANGED
        except Unauthorized:
            return _UNAUTHORIZED
        except Forbidden:
            return _FORBIDDEN
        except NotRunning:
            return Answer("The connector did not start.", "unavailable")
        except NoAnswer:
            return Answer(
                "The connector did not answer.", "outcome_unknown" if write else "unavailable"
            )
        return answers.read(result, target.connector.manifest, (*target.secrets, launch.token))


def _permit(tx: Transaction, request: wire.ConnectorCall) -> authorization.Permit:
    return authorization.permit(tx, tx.get(Run, request.run_id), request.tool, request.arguments)


def _offer(
    tx: Transaction, request: wire.ConnectorCall, permit: authorization.Permit, order: Order
) -> Order | Declined:
    """Offer an order. A refusal is returned, since raising it would undo its record."""
    run = tx.get(Run, request.run_id)
    try:
        return order_guard.offer(tx, run.person_id, permit.connection_id, order)
    except Declined as declined:
        whose = {"person_id": run.person_id, "agent_id": run.agent_id, "run_id": run.id}
        chain.record(tx, "call.refuse", tool=request.tool, rule=declined.message, **whose)
        declined.is_recorded = True
        return declined


def _mark(tx: Transaction, request: wire.ConnectorCall) -> None:
    conversations.taint(tx, tx.get(Run, request.run_id), f"tool:{request.tool}")


def _note_health(tx: Transaction, permit: authorization.Permit, dead: bool) -> None:
    connection = tx.db.get(Connection, permit.connection_id)
    if connection and connections.pin(connection, permit.connector) == permit.pin:
        if dead:
            language = tx.get(Person, connection.owner_id).language
            title = translations.title(permit.connector.manifest, language)
            connections.note_dead(tx, connection, title)
        else:
            connection.dead = False


def _result(answer: Answer, wrote: bool) -> wire.ConnectorResult:
    text = answer.for_model(wrote=wrote).encode(errors="replace").decode()
    if wrote and answer.failure == "outcome_unknown":
        return wire.ConnectorResult(state="UNKNOWN", text=text)
    return wire.ConnectorResult(state="FAILED" if answer.failure else "SUCCEEDED", text=text)
