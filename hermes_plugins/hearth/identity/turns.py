"""From Hermes's turns to Hearth's runs."""

import time
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from ..gate import limits
from ..gate.addresses import typed_addresses
from ..hermes import api_modes, session
from ..sidecar import Sidecar
from ..wire import runs as wire
from ..wire import watches
from ..wire.base import digest
from ..wire.people import Address
from .model_question import MAX_MODEL_CALLS, Question
from .run import Run
from .typed import Reading, TypedWords

_REMEMBERED = 500


class NotAllowed(Exception):
    """This turn gets no run. Only a member is told so."""

    def __init__(self, member: bool) -> None:
        self.member = member


@dataclass
class Turn:
    session_id: str
    platform: str
    account: str
    message: Any
    previous_text: str | None
    previous_unanswered: bool = False
    run: Run | None = None
    resumes_nothing: bool = False


def message_digest(text: str) -> str:
    return digest(text.strip())


class Turns:
    def __init__(self, sidecar: Sidecar, typed: TypedWords, private_folders: tuple[str, ...]):
        self._sidecar = sidecar
        self._typed = typed
        self._private_folders = private_folders
        self._turns: OrderedDict[str, Turn] = OrderedDict()
        self._parents: OrderedDict[str, Run] = OrderedDict()  # by the subagent's session
        self._tasks: OrderedDict[str, Run] = OrderedDict()  # by ticket
        self._answered: OrderedDict[str, bool] = OrderedDict()  # by approved call
        self.questions: dict[str, Callable[[Run], Question]] = {}  # by kind of background run

    def begin(self, turn_id: str, turn: Turn) -> None:
        """Begin a turn, with no I/O: newer Hermes may give up waiting for this."""
        if earlier := self.latest_in(turn.session_id):
            earlier.ended, earlier.busy_until = True, 0  # Hermes does not report every end
        _remember(self._turns, turn_id, turn)

    def adopt(self, parent_turn_id: str, child_session_id: str) -> None:
        if parent := self.running(parent_turn_id):
            _remember(self._parents, child_session_id, parent)

    def account_of(self, turn_id: str) -> str:
        turn = self._turns.get(turn_id)
        return turn.account if turn else ""

    def running(self, turn_id: str) -> Run | None:
        turn = self._turns.get(turn_id)
        return turn.run if turn else None

    def latest_in(self, session_id: str) -> Run | None:
        newest_first = reversed(list(self._turns.values()))
        return next((turn.run for turn in newest_first if turn.session_id == session_id), None)

    def open(self, turn_id: str) -> Run:
        """The turn's run, opened on first use. Call this on the turn's own thread."""
        turn = self._turns.get(turn_id)
        if turn is None:
            raise NotAllowed(member=False)
        if turn.run is None:
            parent = self._parents.get(turn.session_id)
            if parent:
                turn.run = self._open_child(parent)
            elif ticket := session.ticket_of(turn.account):
                turn.run = self._open_task(ticket)
            else:
                turn.run = self._open_root(turn)
        return turn.run

    def others_at_work(self, run: Run, now: float) -> int:
        """How many more of Hermes's turn threads this run's person is holding."""
        runs = (turn.run for turn in list(self._turns.values()))
        return sum(
            other.snapshot.person.id == run.snapshot.person.id and now < other.busy_until
            for other in runs
            if other and other is not run and other.parent is None
        )

    def answering(self) -> tuple[str, ...]:
        """The ids of the runs whose turn is under way."""
        runs = (turn.run for turn in list(self._turns.values()))
        return tuple(run.snapshot.run_id for run in runs if run and not run.ended)

    def note_wake_ended(self, run: Run, answered: bool) -> None:
        for outcome in run.outcomes:
            if outcome.state == "SUCCEEDED" and outcome.id not in self._answered:
                _remember(self._answered, outcome.id, answered and outcome.new)

    def was_answered(self, approval_id: str) -> bool | None:
        """Whether the turn that this call woke said anything of its own. None until it ends."""
        return self._answered.get(approval_id)

    def take_task(self, ticket: str) -> Run | None:
        return self._tasks.pop(ticket, None)

    def end(self, turn_id: str) -> None:
        turn = self._turns.pop(turn_id, None)
        if turn and turn.run:
            turn.run.ended = True
            self._sidecar.call(wire.END_RUN, turn.run.ref)

    def _open_root(self, turn: Turn) -> Run:
        room = session.current_room(turn.platform)
        if room is None or not turn.account:
            raise NotAllowed(member=False)
        if self._typed.is_group(Address(platform=room.platform, chat_id=room.chat_id)):
            room = room.model_copy(update={"kind": "group"})
        now, text = time.time(), api_modes.text_of(turn.message)
        reading = self._typed.claim(turn.account, room.chat_id, text, now)
        if turn.platform == "cli":
            # A terminal cannot tell typing from a pipe, so someone is there but nothing is typed.
            reading = replace(reading, starter="person")
        if turn.resumes_nothing and reading.starter == "automatic":
            reading = replace(reading, starter="wake")  # which is silent unless something is new
        if api_modes.has_picture(turn.message):
            reading = replace(reading, origin="attachment")
        previous = turn.previous_text
        request = wire.OpenRun(
            account=turn.account,
            session_id=turn.session_id,
            room=room,
            starter=reading.starter,
            message_digest=message_digest(text),
            previous_digest="" if previous is None else message_digest(previous),
            # Hermes joins two messages with no answer between them.
            joined_digest=message_digest(f"{previous}\n\n{text}")
            if turn.previous_unanswered
            else "",
            wholly_typed=not reading.origin,
            outside=reading.origin,
            typed_addresses=_likeliest_first(typed_addresses(reading.written)),
            attachments=reading.attachments,
            reply_to=reading.reply_to,
            query=(reading.typed or reading.untyped)[: wire.QUERY_LENGTH],
        )
        return self._run(self._sidecar.call(wire.OPEN_RUN, request), turn.account, reading)

    def _open_child(self, parent: Run) -> Run:
        request = wire.OpenChildRun(parent_run_id=parent.snapshot.run_id)
        run = self._run(self._sidecar.call(wire.OPEN_CHILD_RUN, request), parent.account, Reading())
        run.parent, run.allowance = parent, parent.allowance
        return run

    def _open_task(self, ticket: str) -> Run:
        opened = self._sidecar.call(wire.OPEN_TASK_RUN, wire.OpenTaskRun(ticket=ticket))
        run = self._run(opened, opened.account, Reading(untyped=opened.task, origin="task"))
        if errand := run.snapshot.errand:
            run.allowance.seconds = min(errand.seconds, limits.SECONDS)
            if errand.kind == watches.KIND:
                run.allowance.most_model_calls = watches.MAX_MODEL_CALLS
            if make_question := self.questions.get(errand.kind):
                run.question = make_question(run)
                run.task, run.allowance.most_model_calls = run.question.text, MAX_MODEL_CALLS
        _remember(self._tasks, ticket, run)
        return run

    def _run(self, opened: wire.OpenedRun, account: str, reading: Reading) -> Run:
        if opened.snapshot is None:
            raise NotAllowed(member=opened.known)
        return Run(
            sidecar=self._sidecar,
            account=account,
            snapshot=opened.snapshot,
            reading=reading,
            allowance=limits.Allowance(time.time(), session.model_call_ceiling(limits.MODEL_CALLS)),
            private_folders=self._private_folders,
            memories=opened.memories,
            outcomes=opened.outcomes,
            agent=opened.agent,
            colleagues=opened.colleagues,
            housemates=opened.housemates,
            projects=opened.projects,
            task=opened.task,
        )


def _likeliest_first(addresses: set[str]) -> tuple[str, ...]:
    """The sidecar keeps only so many, and a pasted table is full of numbers that look like ids."""
    return tuple(sorted(addresses, key=lambda one: ("@" not in one and "/" not in one, one)))


def _remember(items: "OrderedDict[str, Any]", key: str, value: Any) -> None:
    """Keep a bounded number, because Hermes does not report the end of every turn."""
    items[key] = value
    while len(items) > _REMEMBERED:
        items.popitem(last=False)
