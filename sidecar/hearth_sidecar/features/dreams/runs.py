"""Starting a dream, by request or by the week, and telling of one that failed."""

from hearth.wire.base import Declined
from hearth.wire.dreams import DREAM
from hearth_sidecar.base.durations import DAY, WEEK
from hearth_sidecar.core.approvals.tables import Approval
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.people import agents, directory
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.runs import background_runs
from hearth_sidecar.core.runs.tables import Conversation, Errand
from hearth_sidecar.store import damage
from hearth_sidecar.store.database import Transaction

from .tables import WeeklyDream

ASKED_FOR, WEEKLY = "asked_for", "weekly"  # the subject of its run
CARD_SECONDS = 6 * DAY  # so that it is settled before the next


def set_weekly(tx: Transaction, person: Person, weekly: bool) -> None:
    row = tx.db.get(WeeklyDream, person.id)
    if weekly == bool(row):
        return
    if row:
        tx.db.delete(row)
        for errand in _under_way(tx, person):
            background_runs.cancel(tx, errand)
    else:
        tx.add(WeeklyDream(person_id=person.id, next_at=tx.now + WEEK))
    tx.db.flush()
    event = "consent.given" if weekly else "consent.withdrawn"
    chain.record(tx, event, person_id=person.id, subject=DREAM)


def start_now(tx: Transaction, person: Person) -> None:
    directory.check_not_stopped(tx, person)
    if _card_waits(tx, person):
        raise Declined("dream.card_waits")
    if not _under_way(tx, person):
        _start(tx, person, ASKED_FOR)


def start_due(tx: Transaction) -> None:
    damage.each(tx, tx.all(WeeklyDream, WeeklyDream.next_at <= tx.now), _start_weekly)


def ended(tx: Transaction, errand: Errand) -> None:
    """A dream that proposed nothing usable. A weekly one only ever tells of a spent budget."""
    spent, owner = errand.failure == "budget", tx.get(Person, errand.owner_id)
    if errand.subject == ASKED_FOR or (spent and background_runs.is_first_over_budget(tx, errand)):
        directory.notify(tx, owner, "schedule.budget" if spent else "dream.failed")


def _start_weekly(tx: Transaction, due: WeeklyDream) -> None:
    person, due.next_at = tx.get(Person, due.person_id), tx.now + WEEK
    spoke = (Conversation.person_id == person.id, Conversation.last_spoken_at > tx.now - WEEK)
    is_held = directory.stopped(tx, person) or _card_waits(tx, person) or _under_way(tx, person)
    if not is_held and tx.first(Conversation, *spoke):
        _start(tx, person, WEEKLY)


def _start(tx: Transaction, person: Person, subject: str) -> None:
    agent = agents.current(tx, person.id)
    own_id = agent.id if agent.owner_id == person.id else ""
    errand = background_runs.ask_model(tx, person, DREAM, subject, own_id)
    errand.cards_expire_at = tx.now + CARD_SECONDS


def _under_way(tx: Transaction, person: Person) -> list[Errand]:
    return background_runs.unfinished(tx, Errand.owner_id == person.id, Errand.kind == DREAM)


def _card_waits(tx: Transaction, person: Person) -> bool:
    waiting = (Approval.kind == DREAM, Approval.state == "PENDING", Approval.expires_at > tx.now)
    return tx.first(Approval, Approval.owner_id == person.id, *waiting) is not None
