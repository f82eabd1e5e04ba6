"""The queue for the plugin, which speaks for a person in chat."""

from sqlmodel import col

from hearth.wire import research as wire
from hearth.wire.base import Declined, Speaker
from hearth.wire.checks import topic_key
from hearth_sidecar.core.people import directory, lookup
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.runs.tables import Run
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.tool_registry import Toolbox

from . import jobs, notifications
from .tables import ResearchJob

tools = Toolbox()

_LISTED = 12
_SEARCHED = 200


@tools.serve(wire.ASK)
def ask(tx: Transaction, request: wire.Ask) -> wire.Queued:
    person = directory.speaker(tx, request.account)
    job = jobs.enqueue(tx, person, request.question, from_chat=True, known_urls=request.known_urls)
    job.conversation_id = tx.get(Run, request.run_id).conversation_id if request.run_id else ""
    has_worker = jobs.has_worker(tx, person)
    notifications.receipt(tx, person, job, has_worker)
    return wire.Queued(has_worker=has_worker)


@tools.serve(wire.RECENT)
def recent(tx: Transaction, request: Speaker) -> wire.Jobs:
    person = directory.speaker(tx, request.account)
    latest = jobs.latest(tx, person, _LISTED)
    return wire.Jobs(jobs=tuple(notifications.view(tx, person, job, whole=False) for job in latest))


@tools.serve(wire.FIND)
def find(tx: Transaction, request: wire.Find) -> wire.Jobs:
    """The question that holds most of the words; of equals, one with an answer, then the newest."""
    person, words = directory.speaker(tx, request.account), topic_key(request.about).split()

    def fit(job: ResearchJob) -> tuple[int, bool]:
        question = topic_key(tx.unseal(job, "prompt"))
        return sum(word in question for word in words), job.status == "completed"

    best = max(jobs.latest(tx, person, _SEARCHED), key=fit, default=None)
    if best is None or (words and not fit(best)[0]):
        return wire.Jobs(jobs=())
    return wire.Jobs(jobs=(notifications.view(tx, person, best, whole=True),))


@tools.serve(wire.OPEN)
def open_job(tx: Transaction, request: wire.JobRef) -> wire.JobView:
    person, job = _named(tx, request)
    job.opened = job.status == "completed"
    return notifications.view(tx, person, job, whole=True)


@tools.serve(wire.CANCEL)
def cancel(tx: Transaction, request: wire.JobRef) -> wire.JobView:
    person, job = _named(tx, request)
    if not jobs.cancel(tx, job):
        raise Declined("research.ended")
    return notifications.view(tx, person, job, whole=False)


@tools.serve(wire.RETRY)
def retry(tx: Transaction, request: wire.JobRef) -> wire.JobView:
    person, job = _named(tx, request)
    jobs.retry(tx, person, job)
    return notifications.view(tx, person, job, whole=True)


def _named(tx: Transaction, request: wire.JobRef) -> tuple[Person, ResearchJob]:
    person = directory.speaker(tx, request.account)
    starts = col(ResearchJob.id).between(request.id, f"{request.id}g")
    job = tx.first(ResearchJob, ResearchJob.owner_id == person.id, starts) if request.id else None
    return person, lookup.required(job)
