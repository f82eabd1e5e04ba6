"""Sorting each inbound message before Hermes sees it: stranger, command, answer or conversation."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Awaitable
from typing import Any

from ..agents import packages
from ..approvals.commands import plain_answer
from ..chat import spoken
from ..chat.messages import Inbound, Outgoing
from ..hermes import admission, events, hidden_links
from ..hermes.gateway import Gateway
from ..hermes.telegram_arrivals import MAX_DOWNLOAD_MB
from ..identity.roster import Roster
from ..identity.typed import TypedWords
from ..people import contacts, group_commands
from ..people.commands import halt_request
from ..people.joining import Joining, language_of
from ..sidecar import Sidecar, Unavailable
from ..wire import approvals
from ..wire.agents import STOP_WORK, StopWork
from ..wire.base import Declined
from ..wire.household import ANSWER_MESSAGE, AnswerMessage
from ..wire.i18n import say
from ..wire.people import SET_HALT, Member
from . import router
from .background import Background
from .group_guard import is_guarded
from .outbox_worker import OutboxWorker
from .voice_notes import VoiceNotes

log = logging.getLogger(__name__)


class Intake:
    def __init__(
        self,
        gateway: Gateway,
        sidecar: Sidecar,
        roster: Roster,
        typed: TypedWords,
        courier: OutboxWorker,
    ):
        self._outbox = courier
        self._group_guard = courier.group_guard
        self._gateway = gateway
        self._sidecar = sidecar
        self._roster = roster
        self._typed = typed
        self._joining = Joining(sidecar)
        self._voice_notes = VoiceNotes(gateway, roster, typed, self._takes_spoken_reply)
        self._background = Background(gateway.loop)
        self._screened: deque[Inbound] = deque(maxlen=500)  # and found to be Hermes's

    def admits(self, event: Any) -> bool:
        """Whether Hermes may have this message now. What needs a wait is handed back later."""
        inbound = self._inbound_of(event)
        if not self._passes_at_once(inbound):
            self._background.start(self._screen_then_hand_back(inbound, event))
            return False
        return self._let_in(inbound, event)

    async def takes_while_busy(self, event: Any) -> bool:
        """Whether Hearth takes a message to a busy chat; those skip the hook."""
        try:
            if event.internal:
                return False
            inbound = self._inbound_of(event)
            if not self._passes_at_once(inbound) and await self.takes(inbound):
                return True
            return not self._let_in(inbound, event)
        except Exception:
            log.exception("Hearth dropped a message")
            return True

    async def takes(self, inbound: Inbound) -> bool:
        """True when Hearth has dealt with the message and Hermes must not see it."""
        try:
            taken = await self._sort(inbound)
        except Declined as declined:
            self._tell(inbound, declined.message, **declined.params)
            return True
        except Unavailable:
            known = self._roster.get(inbound.account) or admission.is_allowed(
                self._gateway.runner, inbound.account
            )
            if known and not await self._halts(inbound):
                self._tell(inbound, "stop.unavailable")
            return True
        if not taken:
            self._screened.append(inbound)
            self._hear(inbound)
        return taken

    async def _halts(self, inbound: Inbound) -> bool:
        """A /halt needs no roster, which a gateway that started in an outage does not have."""
        if inbound.command != "halt" or inbound.forwarded or inbound.edited:
            return False
        halt = halt_request(inbound.account, inbound.argument, "command")
        try:
            await self._sidecar.acall(SET_HALT, halt)
        except Unavailable:
            return False
        self._tell(inbound, "stop.halted" if halt.halted else "people.unhalted")
        return True

    async def tap(self, inbound: Inbound) -> str:
        """Handle a tap, and return the toast, which only the person who tapped sees."""
        language = self._roster.language_of(inbound.account)
        try:
            member = await self._member(inbound.account)
            if member is None:
                return ""
            await self._before_answering(inbound, member)
            self._outbox.answered.note(inbound, time.time())
            await self._run_command(inbound, member)
        except Declined as declined:
            return say(language, declined.message, **declined.params)
        except Unavailable:
            return say(language, "stop.unavailable")
        toast = {"yes": "answer.approved", "no": "answer.rejected"}.get(inbound.command)
        return say(language, toast) if toast else ""

    def _inbound_of(self, event: Any) -> Inbound:
        return events.inbound_of(event, self._gateway.adapters.get(event.source.platform.value))

    def _passes_at_once(self, inbound: Inbound) -> bool:
        member = self._roster.get(inbound.account)
        if member is None or inbound.edited or inbound.file_too_large:
            return False
        if inbound.command:
            return member.chat is not None and router.is_for_hermes(inbound, member)
        needs_sorting = member.stopped or inbound.reply_to or inbound.chatter
        needs_sorting = needs_sorting or is_guarded(inbound.chat)
        return inbound in self._screened or not needs_sorting

    def _let_in(self, inbound: Inbound, event: Any) -> bool:
        """Let a message through to Hermes. False for what Hearth handles after all."""
        if inbound.command in router.START_AFRESH:
            self._background.start(self._start_afresh(inbound, event))
            return False
        if inbound.command == "stop":
            stop = StopWork(account=inbound.account, chat=inbound.chat)
            self._background.start(self._sidecar.acall(STOP_WORK, stop))
        if self._voice_notes.holds(inbound, event):
            return False
        if inbound.direct and (package := packages.find(event.media_urls or ())):
            offer = asyncio.to_thread(packages.offer, self._sidecar, inbound.account, package)
            self._background.start(self._explaining_failure(inbound, offer))
            return False
        if inbound.direct and (files := contacts.vcard_files(event.media_urls or ())):
            captioned = bool(inbound.text)
            saving = asyncio.to_thread(
                contacts.import_files, self._sidecar, inbound.account, files, captioned
            )
            self._background.start(self._explaining_failure(inbound, saving))
            if not captioned:
                return False
        self._hear(inbound, event.media_urls)
        if links := self._links_behind(inbound, event.text or ""):
            event.text = hidden_links.appended(event.text, links)
        events.scrub(event)
        events.allow_silence(event)
        return True

    def _links_behind(self, inbound: Inbound, text: str) -> list[str]:
        """Hermes joins messages that come together, and keeps the details of the first alone."""
        if inbound.command:
            return []
        same = (inbound.account, inbound.chat)
        heard = [one for one in self._screened if (one.account, one.chat) == same]
        later = heard[heard.index(inbound) + 1 :] if inbound in heard else []
        joined = [inbound, *(one for one in later if one.text in text)]
        return [link for one in joined for link in one.hidden_links]

    async def _start_afresh(self, inbound: Inbound, event: Any) -> None:
        """Start a new conversation, without Hermes's answer, which offers closed commands."""
        refusal = await self._gateway.reset_session(event)
        language = self._roster.language_of(inbound.account)
        await self._gateway.send(inbound.chat, Outgoing(refusal or say(language, "chat.afresh")))

    def _hear(self, inbound: Inbound, attachments: Any = ()) -> None:
        member = self._roster.get(inbound.account)
        if member and member.chat and not inbound.command:
            self._typed.hear(inbound, time.time(), attachments or ())

    async def _screen_then_hand_back(self, inbound: Inbound, event: Any) -> None:
        if not await self.takes(inbound):
            await self._gateway.hand_back(event)

    async def _member(self, account: str) -> Member | None:
        member = self._roster.get(account)
        if account and (member is None or member.stopped):
            await self._roster.refresh(self._gateway, unless_just_failed=True)
        return self._roster.get(account)

    async def _sort(self, inbound: Inbound) -> bool:
        await self._group_guard.overhear(inbound)
        if inbound.chatter or inbound.group_change:
            return True
        member = await self._member(inbound.account)
        if inbound.edited:  # it would run a command again; a live location is edited all the time
            if member and inbound.text:
                self._tell(inbound, "chat.edited")
            return True
        if member is None:
            await self._maybe_join(inbound)
            return True
        if member.chat is None:  # an event source gives no commands and gets no answers
            return bool(inbound.command or member.stopped)
        if inbound.file_too_large:
            self._tell(inbound, "chat.file_too_large", limit=str(MAX_DOWNLOAD_MB))
            return True
        await self._before_answering(inbound, member)
        if inbound.command:
            if router.is_for_hermes(inbound, member):
                return False
            self._background.start(
                self._explaining_failure(inbound, self._run_command(inbound, member))
            )
            return True
        if member.stopped:
            if inbound.direct:
                self._tell(inbound, f"stop.{member.stopped}")
            return True
        if inbound.contact:
            self._take_contact(inbound)
            return True
        if inbound.voice or not (inbound.direct and inbound.reply_to):
            return False
        return await self._answers_message(inbound) or await self._answers_card(inbound)

    def _take_contact(self, inbound: Inbound) -> None:
        if inbound.direct:
            saving = asyncio.to_thread(contacts.import_shared, self._sidecar, inbound)
            self._background.start(self._explaining_failure(inbound, saving))
        else:
            self._tell(inbound, "chat.direct_only")

    async def _answers_message(self, inbound: Inbound) -> bool:
        """A typed reply to a housemate's message goes to that housemate, with no model."""
        if inbound.forwarded or inbound.has_file or not inbound.text:
            return False
        self._outbox.answered.note(inbound, time.time())
        return await self._passes_on(inbound, inbound.text)

    async def _takes_spoken_reply(self, note: Inbound, words: str) -> bool:
        """A spoken reply reaches a housemate as a typed one does, but leaves a card as it is."""
        said = f"{note.text}\n{spoken.MARK}{words}".strip()
        if not note.forwarded and await self._passes_on(note, said):
            return True
        if plain_answer(words, self._roster.language_of(note.account)) is None:
            return False
        card = approvals.FindCard(account=note.account, message_id=note.reply_to)
        if is_card := (await self._sidecar.acall(approvals.FIND_CARD, card)).ok:
            self._tell(note, "chat.voice_answers_no_card")
        return is_card

    async def _passes_on(self, inbound: Inbound, text: str) -> bool:
        """Pass a reply on to the housemate whom it answers. False if it answers none of theirs."""
        await self._outbox.caught_up(inbound.chat)
        answer = AnswerMessage(account=inbound.account, reply_to=inbound.reply_to, text=text)
        try:
            return (await self._sidecar.acall(ANSWER_MESSAGE, answer)).ok
        except Declined as declined:
            self._tell(inbound, declined.message, **declined.params)
            return True

    async def _before_answering(self, inbound: Inbound, member: Member) -> None:
        if inbound.command not in ("halt", "stop", "group"):  # stopping waits for no head count
            await self._group_guard.before_answering(inbound, member)

    async def _maybe_join(self, inbound: Inbound) -> None:
        if await self._joining.attempt(inbound, time.time()):
            await self._roster.refresh(self._gateway)
            if self._roster.get(inbound.account) is None:
                waiting = Outgoing(say(language_of(inbound), "people.join_waiting"))
                self._background.start(self._gateway.send(inbound.chat, waiting))

    async def _answers_card(self, inbound: Inbound) -> bool:
        """A plain yes or no decides the card. Any other reply withdraws it, and goes to Hermes."""
        await self._outbox.caught_up(inbound.chat)
        language = self._roster.language_of(inbound.account)
        approve = None if inbound.forwarded else plain_answer(inbound.text, language)
        card = {"account": inbound.account, "message_id": inbound.reply_to}
        try:
            if approve is None:
                await self._sidecar.acall(approvals.WITHDRAW_CARD, approvals.WithdrawCard(**card))
                return False
            answer = approvals.Answer.model_validate(
                card | {"approve": approve, "channel": "reply"}
            )
            await self._sidecar.acall(approvals.ANSWER, answer)
        except Declined as declined:
            if declined.message == "answer.unknown_code":  # it was not a card
                return False
            self._tell(inbound, declined.message, **declined.params)
        return True

    async def _explaining_failure(self, inbound: Inbound, work: Awaitable[None]) -> None:
        try:
            await work
        except Declined as declined:
            self._tell(inbound, declined.message, **declined.params)
        except Unavailable:
            self._tell(inbound, "stop.unavailable")

    async def _run_command(self, inbound: Inbound, member: Member) -> None:
        if inbound.command in router.ABOUT_CARDS:
            await self._outbox.caught_up(inbound.chat)
        marks_group = (inbound.command, inbound.argument.lower()) == ("group", group_commands.MARK)
        if marks_group and not inbound.forwarded:
            marked = await self._group_guard.mark(inbound, member)
            self._background.start(self._reply(inbound, member, marked))
        elif reply := await asyncio.to_thread(router.run, self._sidecar, inbound, member):
            if inbound.command == "me" and inbound.argument:  # the next tap is in the new language
                await self._roster.refresh(self._gateway)
            self._background.start(self._reply(inbound, member, reply))

    async def _reply(self, inbound: Inbound, member: Member, reply: Outgoing) -> None:
        if reply.then_tell_hermes and inbound.tapped:
            await self._gateway.clear_buttons(inbound.chat, inbound.message_id)
        if reply.starts_afresh:
            event = self._gateway.event_from(inbound, member.person.name, "/new")
            refusal = await self._gateway.reset_session(event)
            reply = Outgoing(refusal) if refusal else reply
        if reply.resumes:
            event = self._gateway.event_from(inbound, member.person.name, "")
            if not await self._gateway.resume_session(event, reply.resumes):
                reply = Outgoing(say(member.person.language, "now.cannot_continue"))
        if reply.in_place and await self._outbox.edits(inbound.chat, inbound.message_id, reply):
            return
        await self._gateway.send(inbound.chat, reply)
        if text := reply.then_tell_hermes:
            await self._gateway.hand_back(
                self._gateway.event_from(inbound, member.person.name, text)
            )

    def _tell(self, inbound: Inbound, message: str, **params: str) -> None:
        text = say(self._roster.language_of(inbound.account), message, **params)
        self._background.start(self._gateway.send(inbound.chat, Outgoing(text)))
