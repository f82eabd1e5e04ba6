"""Hearth's own worker: one job, two runs in Hermes, and a commit however it ends."""

import json
import logging
import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass

from sqlmodel import col, select

from hearth.wire.i18n import say
from hearth.wire.outbox import ProbeReport
from hearth.wire.research import Status
from hearth_sidecar.base.errors import OperatorError
from hearth_sidecar.core.audit.tables import AuditRow
from hearth_sidecar.core.people import directory
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.runs import background_runs
from hearth_sidecar.core.runs.tables import Conversation, Errand, Run
from hearth_sidecar.features.ai_accounts import accounts as ai_accounts
from hearth_sidecar.features.ledger import budgets
from hearth_sidecar.features.research import jobs, prompts
from hearth_sidecar.features.research.tables import ResearchJob
from hearth_sidecar.ops.doctor.live import live
from hearth_sidecar.store.database import Store, Transaction
from hearth_sidecar.store.engines import StoreUnavailable
from hearth_sidecar.store.tables import HOUSE

log = logging.getLogger(__name__)

# A read-only run with these alone, and no memories, can reach nothing that is the person's own.
_WEB_TOOLS = ("web_search", "web_extract")
_GATHER_SECONDS, _WRITE_SECONDS = 600, 300
_MAX_JOB_SECONDS = 30 * 60
_LEASE_SECONDS = 300
_RENEW_EVERY = 60
_LOOK_EVERY = 0.25
_PROBE_SECONDS = 20
_IDLE_SECONDS = 5
_AFTER_TROUBLE_SECONDS = 60  # so that a short outage does not use up a job's attempts
_NOT_THE_JOBS_FAULT = ("paused", "halted", "disabled", "budget", "stopped")
_FINAL = ("no_web", "had_tools")  # another attempt would end the same way


@dataclass(frozen=True)
class Report:
    job_id: str
    status: str  # as stored
    problem: str = ""  # a word of Hearth's own, never text from a model or an exception


class _Unfinished(Exception):
    def __init__(self, problem: str) -> None:
        self.problem = problem


def every_job(store: Store, stop: threading.Event) -> None:
    while not stop.is_set():
        try:
            if has_work(store):
                one_job(store, stop)
            else:
                stop.wait(_IDLE_SECONDS)
        except OperatorError as error:
            print(f"error: {error}", file=sys.stderr)
            stop.wait(_AFTER_TROUBLE_SECONDS)


def one_job(store: Store, stop: threading.Event) -> None:
    check_prerequisites(store)
    report = None if stop.is_set() else work_once(store, stop)
    if report and report.problem:
        raise OperatorError(f"Job {report.job_id} is {report.status} ({report.problem}).")
    print(f"Job {report.job_id} is {report.status}." if report else "No job is ready.", flush=True)


def check_prerequisites(store: Store) -> None:
    """Before any claim, so that a broken household costs no job an attempt."""
    with store.transaction() as tx:
        if tx.house.paused:
            raise OperatorError("Hearth is paused. Run `hearth resume` first.")
    for finding in live(store, store.home.settings(), _PROBE_SECONDS):
        if finding.status == "failed" and finding.check != "page":
            raise OperatorError(f"No job was claimed. {finding.detail} {finding.fix}")
    with store.transaction() as tx:
        report = tx.house.probe_report
        if report and not ProbeReport.model_validate_json(report).can_search:
            raise OperatorError(
                "No job was claimed. Hermes has no web search: choose a provider with "
                "`hermes tools`, and restart the gateway."
            )
        jobs.note_worker(tx, HOUSE)


def has_work(store: Store) -> bool:
    with store.transaction() as tx:
        jobs.note_worker(tx, HOUSE)
        return jobs.oldest_queued(tx, _may_spend(tx)) is not None


def work_once(store: Store, stop: threading.Event) -> Report | None:
    """None when no job waits for anyone who may spend."""
    with store.transaction() as tx:
        lease = jobs.claim(tx, _may_spend(tx), _LEASE_SECONDS, chat_first=True)
    return _Attempt(store, lease, stop).run() if lease else None


def _may_spend(tx: Transaction) -> list[str]:
    return [
        person.id
        for person in directory.everyone(tx)
        if not directory.stopped(tx, person) and _has_budget(tx, person.id)
    ]


def _has_budget(tx: Transaction, person_id: str) -> bool:
    owners = ai_accounts.budget_owners(person_id, ai_accounts.of(tx, person_id))
    return not any(limit.is_spent for limit in budgets.limits(tx, *owners))


def _made_a_call(tx: Transaction, errand: Errand) -> bool:
    conversation = select(Conversation.id).where(Conversation.errand_id == errand.id)
    runs = select(Run.id).where(col(Run.conversation_id).in_(conversation))
    allowed = (col(AuditRow.run_id).in_(runs), AuditRow.event == "call.allow")
    return tx.first(AuditRow, *allowed, order=col(AuditRow.seq).desc()) is not None


class _Attempt:
    def __init__(self, store: Store, lease: jobs.Lease, stop: threading.Event) -> None:
        self._store, self._stop = store, stop
        self._job_id, self._owner_id, self._token = lease.job.id, lease.job.owner_id, lease.token
        self._started_at = self._renewed_at = store.clock()

    def run(self) -> Report:
        answer = problem = ""
        try:
            answer = self._research()
        except _Unfinished as unfinished:
            problem = unfinished.problem
        except Exception:
            log.exception("Research job %s failed", self._job_id)
            problem = "error"
        try:
            return self._commit(answer, problem)
        except StoreUnavailable:
            return self._commit(answer, problem)  # the store was busy; once more

    def _research(self) -> str:
        with self._store.transaction() as tx:
            job = self._held(tx)
            question, urls = tx.unseal(job, "prompt"), json.loads(tx.unseal(job, "known_urls"))
            earlier = jobs.earlier(tx, self._owner_id)
        gathering, notes = self._ask(prompts.gather(question), _WEB_TOOLS, _GATHER_SECONDS, urls)
        if not gathering.tools_sent:
            raise _Unfinished("no_web")
        writing, answer = self._ask(prompts.write(question, notes, earlier), (), _WRITE_SECONDS)
        if writing.tools_sent != 0:  # counted on each request as it left for the provider
            raise _Unfinished("had_tools")
        answer = answer[: prompts.OUTPUT_LIMIT]
        with self._store.transaction() as tx:
            if _made_a_call(tx, gathering):
                return answer
            language = tx.get(Person, self._owner_id).language
        return f"{answer}\n\n{say(language, 'research.no_sources')}"

    def _ask(
        self, instruction: str, tools: Sequence[str], seconds: int, urls: Sequence[str] = ()
    ) -> tuple[Errand, str]:
        """Run one step in the background, and return the ended run with its answer."""
        with self._store.transaction() as tx:
            errand = background_runs.start(
                tx,
                tx.get(Person, self._held(tx).owner_id),
                "research",
                instruction,
                subject=self._job_id,
                read_only=True,
                tools=tools,
                seconds=seconds,
                known_urls=urls,
            )
            errand.impersonal = True
        while not self._stop.wait(_LOOK_EVERY):
            with self._store.transaction() as tx:
                self._held(tx)
                errand = tx.get(Errand, errand.id)
                if errand.state not in background_runs.UNFINISHED:
                    if answer := tx.unseal(errand, "result").strip():
                        return errand, answer
                    raise _Unfinished(errand.failure or "no_answer")
                if tx.now - self._started_at > _MAX_JOB_SECONDS:
                    raise _Unfinished("timeout")
        raise _Unfinished("stopped")

    def _held(self, tx: Transaction) -> ResearchJob:
        job = tx.db.get(ResearchJob, self._job_id)
        if job is None or not jobs.holds(tx, job, self._token):
            raise _Unfinished("lease_lost")
        if tx.now - self._renewed_at > _RENEW_EVERY:
            self._renewed_at = tx.now
            jobs.renew(tx, job, self._token, _LEASE_SECONDS)
        return job

    def _commit(self, answer: str, problem: str) -> Report:
        with self._store.transaction() as tx:
            job = tx.db.get(ResearchJob, self._job_id)
            if job is None:
                return Report(self._job_id, "cancelled")
            if not problem:
                changed = jobs.commit(tx, job, self._token, "completed", answer)
            elif problem in _NOT_THE_JOBS_FAULT:
                changed = jobs.release(tx, job, self._token)
            else:
                why = problem if problem in (*_FINAL, "timeout") else "other"
                words = say(tx.get(Person, job.owner_id).language, f"research.why_{why}")
                status: Status = "failed" if problem in _FINAL else "queued"
                changed = jobs.commit(tx, job, self._token, status, words)
            if not changed:
                problem = "" if job.status == "cancelled" else "lease_lost"
            return Report(job.id, job.status, problem)
