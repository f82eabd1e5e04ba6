"""Doing the sidecar's work inside Hermes: lease, do, acknowledge."""

import asyncio
import logging
import time
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from ..approvals import card
from ..approvals.runner import Runner
from ..attention.brief import send_brief
from ..chat.in_place import AnsweredMessages
from ..chat.messages import Outgoing, Refused
from ..checks.findings import failed_tools
from ..checks.tools import apply_policy
from ..dreams import question as dreams
from ..hermes import files, internals, telegram, tools
from ..hermes.gateway import Gateway, Undeliverable
from ..identity.model_question import Question
from ..identity.roster import Roster
from ..identity.turns import Turns
from ..identity.typed import wake_text
from ..ledger.rules import DELEGATED_AT_ONCE
from ..lessons import training
from ..schedule import task_results
from ..sidecar import Sidecar, Unavailable
from ..wire import VERSION
from ..wire import outbox as wire
from ..wire.agents import FINISH_TASK, FinishTask
from ..wire.approvals import CardView
from ..wire.base import Declined, Done, Request, Tool
from ..wire.checks import EVALUATION
from ..wire.dreams import DREAM
from ..wire.i18n import say
from ..wire.lessons import LESSONS
from ..wire.people import Address
from .background import Background
from .group_guard import GroupGuard

log = logging.getLogger(__name__)

_REPORT_ATTEMPTS = 120
_CATCH_UP_SECONDS = 1.5
_WAIT_FOR_ANSWER_SECONDS = 30
_LOOK_AGAIN_SECONDS = 0.1


class OutboxWorker:
    def __init__(
        self, gateway: Gateway, sidecar: Sidecar, roster: Roster, runner: Runner, turns: Turns
    ) -> None:
        self._turns = turns
        turns.questions[DREAM] = partial(dreams.question, gateway.user_texts)
        turns.questions[LESSONS] = training.question
        self._gateway = gateway
        self._sidecar = sidecar
        self._roster = roster
        self._runner = runner
        self.group_guard = GroupGuard(gateway, sidecar, roster)
        self.answered = AnsweredMessages()
        self._background = Background(gateway.loop)
        self._rung = asyncio.Event()
        self._working: set[str] = set()
        self._lanes: dict[str, asyncio.Semaphore] = {}
        self._call_threads = ThreadPoolExecutor(8, thread_name_prefix="hearth-call")

    def ring(self) -> None:
        self._gateway.loop.call_soon_threadsafe(self._rung.set)

    async def answer_rings(self) -> None:
        first = True
        while True:
            # Unrung too, so that the sidecar can tell a quiet hour from an outage.
            with suppress(TimeoutError):
                await asyncio.wait_for(self._rung.wait(), wire.HEARTBEAT_SECONDS)
            self._rung.clear()
            try:
                lease = wire.Lease(
                    working=tuple(self._working),
                    first=first,
                    plugin_version=VERSION,
                    answering=self._turns.answering(),
                )
                jobs = (await self._sidecar.acall(wire.LEASE, lease)).jobs
            except Exception as error:
                # The sidecar may have leased them all the same, and would then not ring again.
                log.warning("Hearth could not claim its work: %r", error)
                self._gateway.loop.call_later(5, self.ring)
                continue
            first = False
            for job in jobs:
                self._working.add(job.id)
                self._background.start(self._carry(job))

    async def caught_up(self, chat: Address) -> None:
        """Wait for pending reports, so an answer cannot overtake its card's delivery."""
        if lane := self._lanes.get(_chat_lane(chat)):
            with suppress(TimeoutError):
                async with asyncio.timeout(_CATCH_UP_SECONDS), lane:
                    pass

    async def edits(self, to: Address, message_id: str, message: Outgoing) -> bool:
        """Edit a sent message into `message`. False if that failed, so it is still to be sent."""
        try:
            return await self._gateway.edit(to, message_id, message.text, message.buttons)
        except Exception as error:
            log.info("Hearth could not edit a message: %s", type(error).__name__)
            return False

    async def _carry(self, job: wire.Job) -> None:
        if isinstance(job.work, wire.Notice) and await self._model_answers(job.work):
            await self._report(wire.ACKNOWLEDGE, wire.Acknowledge(id=job.id, ok=True))
            self._working.discard(job.id)
            return
        width = DELEGATED_AT_ONCE if isinstance(job.work, wire.RunTask) else 1
        async with self._lanes.setdefault(_lane(job.work), asyncio.Semaphore(width)):
            try:
                done = await self._do(job)
            except Exception as error:
                log.warning("Hearth will retry a %s job: %s", job.work.kind, type(error).__name__)
                done = wire.Acknowledge(id=job.id, ok=False, refused=isinstance(error, Refused))
            await self._report(wire.ACKNOWLEDGE, done)
        self._working.discard(job.id)

    async def _do(self, job: wire.Job) -> wire.Acknowledge:
        gateway = self._gateway
        await self.group_guard.before_sending(job.id, await self._chat_of(job.work))
        match job.work:
            case wire.CardDelivery(to=to, copy_id=copy_id, card=view):
                await self._send_picture(to, view)
                ids = tuple(await gateway.send(to, card.render(view)))
                return wire.Acknowledge(id=job.id, ok=True, copy_id=copy_id, message_ids=ids)
            case wire.Notice(to=to, text=text, buttons=buttons, replaces=edited) if edited:
                await gateway.edit(to, edited, text, buttons)
            case wire.Notice():
                ids = await self._show(job.work)
                return wire.Acknowledge(id=job.id, ok=True, message_ids=ids)
            case wire.FileDelivery():
                await files.send(gateway, job.work)
            case wire.ClearButtons(to=to, message_id=message_id, text=text) if text:
                await self._replace(to, message_id, text)
            case wire.ClearButtons(to=to, message_id=message_id):
                if not self.answered.was_replaced(to, message_id):  # or Undo would go
                    await gateway.clear_buttons(to, message_id)
            case wire.RunCall(approval_id=approval_id):
                run = self._runner.run_approved
                await gateway.loop.run_in_executor(self._call_threads, run, approval_id)
            case wire.RunTask(ticket=ticket):
                await self._run_task(ticket)
            case wire.Wake(session_id=session_id, approval_ids=approval_ids):
                await gateway.wake(session_id, wake_text(approval_ids))
            case wire.SendBrief(request=request):
                threads = self._call_threads  # a slow calendar must not hold one of the loop's own
                await gateway.loop.run_in_executor(threads, send_brief, self._sidecar, request)
            case wire.SyncRoster():
                await self._roster.refresh(gateway)
            case wire.Probe():
                report = await asyncio.to_thread(self._probe)
                return wire.Acknowledge(id=job.id, ok=True, report=report)
        return wire.Acknowledge(id=job.id, ok=True)

    async def _send_picture(self, to: Address, view: CardView) -> None:
        """Show the page that a card is about. Where no file can be sent, the card's link has it."""
        if picture := view.items[0].call.picture:
            caption = say(view.language, "page.picture")
            with suppress(Undeliverable):
                await files.upload(self._gateway, to, "page.jpg", b64decode(picture), caption)

    async def _show(self, notice: wire.Notice) -> tuple[str, ...]:
        to, place = notice.to, notice.in_place
        if place and (text := self.answered.claim(to, place, time.time())):
            if await self.edits(to, place.message_id, Outgoing(text, notice.buttons)):
                return (place.message_id,)
            self.answered.release(to, place.message_id)
        message = Outgoing(notice.text, notice.buttons, quiet=notice.quiet)
        return tuple(await self._gateway.send(to, message))

    async def _model_answers(self, receipt: wire.Notice) -> bool:
        """Wait for the turn that an approved read wakes. If it is slow or has nothing to say, the
        receipt must go, since its reader was promised an answer."""
        deadline = time.monotonic() + _WAIT_FOR_ANSWER_SECONDS
        while receipt.unless_answered and time.monotonic() < deadline:
            if (answered := self._turns.was_answered(receipt.unless_answered)) is not None:
                return answered
            await asyncio.sleep(_LOOK_AGAIN_SECONDS)
        return False

    async def _replace(self, to: Address, message_id: str, text: str) -> None:
        with suppress(Refused):  # the message was deleted
            if await self._gateway.edit(to, message_id, text):
                return
        await self._gateway.send(to, Outgoing(text))

    async def _chat_of(self, work: wire.Work) -> Address | None:
        """The chat in which this work would say something."""
        if isinstance(work, wire.Wake):
            return await self._gateway.chat_of(work.session_id)
        return None if isinstance(work, wire.ClearButtons) else getattr(work, "to", None)

    async def _run_task(self, ticket: str) -> None:
        try:
            await self._gateway.run_task(ticket)
        except Exception as error:
            log.warning("A task failed: %s", type(error).__name__)
        finished = FinishTask(ticket=ticket, result=None)
        if run := self._turns.take_task(ticket):
            kind = run.snapshot.errand.kind if run.snapshot.errand else ""
            if kind == EVALUATION:
                await asyncio.to_thread(apply_policy, run)
            result, failure = run.answer, run.refused_for or "no_answer"
            if kind == "task" and result is not None:
                unread = failed_tools(run.situation())
                result, failure = task_results.outcome(result, unread, run.snapshot.person.language)
            if run.question and result is not None:
                result = await self._hand_in(run.question, result)
            finished = FinishTask(
                ticket=ticket, result=result, failure=failure, tools_sent=run.tools_sent
            )
        await self._report(FINISH_TASK, finished)

    async def _hand_in(self, question: Question, answer: str) -> str | None:
        """Report what an answer says. Returns the run's result, in which its words are not kept."""
        try:
            await self._report(*await asyncio.to_thread(question.read, answer))
        except (ValueError, Declined):
            return None
        return ""

    async def _report(self, tool: Tool[Request, Done], request: Request) -> None:
        """Report a job with retries, so that a restart of the sidecar loses no finished work."""
        for _ in range(_REPORT_ATTEMPTS):
            try:
                await self._sidecar.acall(tool, request)
                return
            except Unavailable:
                await asyncio.sleep(1)

    def _probe(self) -> wire.ProbeReport:
        adapters = self._gateway.adapters
        return wire.ProbeReport(
            plugin_version=VERSION,
            hermes_version=internals.hermes_version(),
            host_call_refused='"hearth": "refused"' in tools.try_host_call(),
            missing_internals=internals.missing(
                self._gateway.runner, adapters.get(telegram.PLATFORM)
            ),
            platforms=tuple(adapters),
            clock=time.time(),
            can_search=tools.is_available("web_search"),
        )


def _lane(work: wire.Work) -> str:
    """A job's lane. Messages to one chat keep their order, and so do one person's calls."""
    if isinstance(work, wire.RunCall | wire.RunTask):
        return f"{work.kind}:{work.lane}"
    if isinstance(work, wire.Notice | wire.FileDelivery | wire.CardDelivery | wire.ClearButtons):
        return _chat_lane(work.to)
    return f"brief:{work.request.person_id}" if isinstance(work, wire.SendBrief) else work.kind


def _chat_lane(chat: Address) -> str:
    return f"{chat.platform}:{chat.chat_id}"
