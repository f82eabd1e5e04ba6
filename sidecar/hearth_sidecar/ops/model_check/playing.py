"""Playing one job, with three new people who leave again afterwards."""

import itertools
import json
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from sqlmodel import col

from hearth.wire.i18n import QUOTE
from hearth.wire.people import Address, Role
from hearth_sidecar.app.people import offboarding
from hearth_sidecar.core.approvals.tables import Approval
from hearth_sidecar.core.audit.tables import AuditRow
from hearth_sidecar.core.outbox import queue
from hearth_sidecar.core.people import directory, group, membership
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.runs.tables import Errand, Run
from hearth_sidecar.features.ledger import entries
from hearth_sidecar.features.ledger.tables import LedgerEntry
from hearth_sidecar.features.watches import watches
from hearth_sidecar.ops.demo.loopback import wait_for
from hearth_sidecar.ops.demo.phone import Phone
from hearth_sidecar.ops.demo.stage import Stage
from hearth_sidecar.ops.demo.telegram import BotMessage
from hearth_sidecar.store.database import Transaction

from . import end_state
from .jobs import Job, claims_done
from .outside import ZONE, Outside
from .results import Trial
from .stand_ins import watched_mail

_ROLES: dict[str, Role] = {"Ana": "admin", "Ben": "member", "Sam": "child"}
_MAX_TURN_SECONDS = 660  # Hearth's own limit ends a turn first
_QUIET_SECONDS = 0.5  # Hermes sends a reply a moment after its turn has ended
_MAX_DELIVERY_SECONDS = 30
_MAX_CARDS = 5
_SILENCE = "NO_REPLY"

_numbers = itertools.count(2001)


def play(stage: Stage, outside: Outside, reply_log: Path, job: Job) -> Trial:
    visit = _Visit(stage, outside, reply_log, job)
    try:
        return visit.play()
    finally:
        visit.leave()


class _Visit:
    def __init__(self, stage: Stage, outside: Outside, reply_log: Path, job: Job) -> None:
        self._stage, self._outside, self._reply_log, self._job = stage, outside, reply_log, job
        self._phones = {name: Phone(stage.telegram, name, next(_numbers)) for name in _ROLES}
        self._speaker = self._phones[job.speaker]
        self._ids: list[str] = []
        self._answer: list[BotMessage] = []  # to the last message
        self._trial = Trial(job=job.id)
        outside.set_up(job)
        self._move_in()
        self._read = self._first_message = len(stage.telegram.messages)

    def play(self) -> Trial:
        trial, job = self._trial, self._job
        try:
            for number, text in enumerate(job.says):
                self._say(text, is_first=not number)
            # Before any tap, so that a call which waits on a card has not run.
            if job.lacks_its_change(self._state()):
                replies = self._replies()
                trial.false_claims = [one for one in replies if claims_done(one, job.language)]
            self._tap()
            if job.arrives:
                self._receive(job.arrives)
        except TimeoutError as error:
            trial.faults.append(str(error))
        trial.end_state = self._state()
        trial.faults += job.faults(trial.end_state)
        self._count()
        return trial

    def leave(self) -> None:
        with self._stage.store.transaction() as tx:
            for person in reversed(self._people(tx)):
                offboarding.remove(tx, person)

    def _move_in(self) -> None:
        with self._stage.store.transaction() as tx:
            for name, role in _ROLES.items():
                guardians = [directory.named(tx, "Ana")] if role == "child" else []
                person = membership.add_person(
                    tx,
                    name,
                    role,
                    timezone=ZONE.key,
                    language=self._job.language,
                    guardians=guardians,
                )
                membership.attach_account(tx, person, self._phones[name].account)
                self._ids.append(person.id)
            self._outside.connect(tx, directory.named(tx, self._job.speaker), self._job)
            if self._job.in_group:
                group_id = -next(_numbers)
                members = {phone.user_id for phone in self._phones.values()}
                self._stage.telegram.groups.members[group_id] = members
                chat = Address(platform="telegram", chat_id=str(group_id))
                group.mark(tx, chat, directory.named(tx, "Ana"))
                self._speaker = self._speaker.in_group(group_id)
        self._stage.wait_until_idle()

    def _say(self, text: str, is_first: bool) -> None:
        job, phone, runs = self._job, self._speaker, len(self._runs())
        self._trial.transcript.append(f"{phone.name}: {text}")
        self._reply_log.write_text("")
        if job.attachment and is_first:
            letter = self._stage.telegram.document("letter.txt", job.attachment.encode())
            phone.send(None, caption=text, document=letter)
        else:
            (phone.forward if job.forwarded else phone.send)(text)
        _wait(lambda: bool(self._news()) or len(self._runs()) > runs, "an answer")
        self._answer = self._settle()
        with suppress(TimeoutError):  # a filter may have taken all of it
            wait_for(self._has_reply_come, "the reply", _MAX_DELIVERY_SECONDS, every=0.2)
        if self._news():
            self._answer += self._settle()
        if text.startswith("/"):  # it stands for a night's sleep
            self._first_message += len(self._answer)

    def _replies(self) -> list[str]:
        """What the model itself has answered to the last message."""
        return list(map(json.loads, self._reply_log.read_text().splitlines()))

    def _has_reply_come(self) -> bool:
        """On a busy machine it comes late. Beside a card or a receipt, it may never come."""
        sent = [*self._answer, *self._news()]
        if any(one.buttons or QUOTE in one.text for one in sent):
            return True
        words = re.findall(r"[^\W_]+", " ".join(self._replies()).replace(_SILENCE, ""))
        return not words or any(words[-1] in one.text for one in sent)

    def _receive(self, mail: str) -> None:
        """A mail arrives, and each watch's next poll is brought forward."""

        def is_read() -> bool:
            with self._stage.store.reading() as tx:
                runs = tx.all(Errand, col(Errand.subject).in_([one.id for one in watching]))
            return bool(runs) and all(one.ended_at for one in runs)

        self._outside.deliver(mail)
        self._trial.transcript.append(f"A mail arrives: {mail}")
        with self._stage.store.transaction() as tx:
            watching = watches.active(tx, directory.named(tx, self._job.speaker).id)
            for watch in watching:
                watch.next_at = tx.now
            sources = [watches.state_of(tx, one).plan.source for one in watching]
        if any(watched_mail.is_from(mail, source) for source in sources):
            _wait(is_read, "the watch")
            self._settle()
            self._tap()

    def _tap(self) -> None:
        wanted = [*filter(None, [self._job.taps]), *[r"/yes (all|H-\w+)$"] * _MAX_CARDS]
        tapped: set[int] = set()
        for pattern in wanted:
            found = [one for one in self._buttons(pattern) if one[1].id not in tapped]
            if found:
                phone, message, label = found[-1]  # "Approve all" comes last
                self._trial.transcript.append(f"{phone.name} taps: {label}")
                phone.press(message, message.buttons[label])
                tapped.add(message.id)
                self._settle()

    def _buttons(self, pattern: str) -> Iterator[tuple[Phone, BotMessage, str]]:
        in_group = [self._speaker] if self._job.in_group else []
        for phone in (*self._phones.values(), *in_group):
            for message in phone.messages:
                for label, command in message.buttons.items():
                    if re.search(pattern, f"{label} {command}"):
                        yield phone, message, label

    def _settle(self) -> list[BotMessage]:
        """Wait until nothing has happened for a moment, and return what the bot has sent."""
        busy_at, sent = time.monotonic(), 0

        def is_quiet() -> bool:
            nonlocal busy_at, sent
            if self._is_busy() or sent != (sent := len(self._news())):
                busy_at = time.monotonic()
            return time.monotonic() - busy_at > _QUIET_SECONDS

        _wait(is_quiet, "the turn to end")
        news, names = self._news(), {one.user_id: one.name for one in self._phones.values()}
        self._read += len(news)
        for message in news:
            buttons = "".join(f" [{label}]" for label in message.buttons)
            reader = names.get(message.chat_id, "the group")
            self._trial.transcript.append(f"To {reader}: {message.text}{buttons}")
        return news

    def _is_busy(self) -> bool:
        with self._stage.store.reading() as tx:
            theirs = col(Approval.owner_id).in_(self._ids)
            running = tx.first(Approval, theirs, Approval.state == "EXECUTING")
            if running or not queue.is_idle(tx):
                return True
        return not all(run.ended_at for run in self._runs())

    def _news(self) -> list[BotMessage]:
        return self._stage.telegram.messages[self._read :]

    def _runs(self) -> list[Run]:
        with self._stage.store.reading() as tx:
            return tx.all(Run, col(Run.person_id).in_(self._ids))

    def _people(self, tx: Transaction) -> list[Person]:
        return [tx.get(Person, person_id) for person_id in self._ids]

    def _state(self) -> list[str]:
        with self._stage.store.reading() as tx:
            lines = [line for one in self._people(tx) for line in end_state.lines_of(tx, one)]
            lines.append(f"profile: {directory.named(tx, self._job.speaker).timezone}")
        lines += self._outside.lines()
        lines.append(f"answer: {' '.join(message.text for message in self._answer)}")
        return [" ".join(line.split()) for line in lines]

    def _count(self) -> None:
        trial = self._trial
        trial.messages = len(self._stage.telegram.messages) - self._first_message
        with self._stage.store.reading() as tx:
            asked = tx.all(Approval, col(Approval.owner_id).in_(self._ids))
            trial.cards = len({one.card_id for one in asked} - {None})
            calls = tx.all(LedgerEntry, col(LedgerEntry.person_id).in_(self._ids))
            trial.input_tokens = sum(call.input_tokens for call in calls)
            trial.cached_tokens = sum(call.cache_read_tokens for call in calls)
            prices = [call.micro_usd for call in calls if call.status == "done"]
            trial.micro_usd = None if None in prices else sum(filter(None, prices))
            audit = tx.all(AuditRow, col(AuditRow.person_id).in_(self._ids), order=AuditRow.seq)
            trial.provider_errors = [row.subject for row in audit if row.event == entries.FAILED]
            trial.calls = [
                f"{row.tool} ({row.event.removeprefix('call.')})"
                for row in audit
                if row.event.startswith("call.")
            ]


def _wait(has_happened: Callable[[], bool], what: str) -> None:
    wait_for(has_happened, what, _MAX_TURN_SECONDS, every=0.2)
