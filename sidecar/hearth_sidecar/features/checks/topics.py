"""What checks have told a person, so that it is not told again."""

from sqlmodel import col, or_

from hearth.wire import checks as wire
from hearth_sidecar.base.durations import DAY
from hearth_sidecar.core.feedback import events
from hearth_sidecar.core.people import lookup
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.features.follow_ups import follow_ups
from hearth_sidecar.store.database import Transaction

from .tables import Check, Topic

_LOOK_BACK = 30 * DAY
_KIND = "finding"


def add(tx: Transaction, check: Check, seen: wire.Seen) -> Topic:
    topic = tx.add(Topic(owner_id=check.owner_id, check_id=check.id, created_at=tx.now))
    tx.seal(topic, "seen", seen.model_dump_json())
    return topic


def note_delivery(tx: Transaction, check_id: str) -> None:
    for topic in tx.all(Topic, Topic.check_id == check_id, col(Topic.told_at).is_(None)):
        topic.told_at = tx.now
        events.record(tx, topic.owner_id, _KIND, topic.id, "SURFACED", _seen(tx, topic).topic)


def dismiss(tx: Transaction, person: Person, topic_id: str) -> None:
    topic = lookup.own(tx, Topic, topic_id, person.id)
    topic.dismissed = True
    events.record(tx, person.id, _KIND, topic.id, "DISMISSED", _seen(tx, topic).topic)


def history(tx: Transaction, person: Person) -> wire.History:
    counts = or_(col(Topic.dismissed), col(Topic.told_at) > tx.now - _LOOK_BACK)
    told = tx.all(Topic, Topic.owner_id == person.id, counts, order=col(Topic.created_at))
    return wire.History(
        seen=tuple(_seen(tx, topic) for topic in told),
        dismissed=events.dismissed_topics(tx, person.id),
        follow_ups=tuple(follow_ups.live_titles(tx, person)),
    )


def prune(tx: Transaction) -> None:
    tx.delete_all(Topic, Topic.created_at < tx.now - 2 * _LOOK_BACK, ~col(Topic.dismissed))
    tx.delete_all(Check, Check.created_at < tx.now - _LOOK_BACK)


def _seen(tx: Transaction, topic: Topic) -> wire.Seen:
    seen = wire.Seen.model_validate_json(tx.unseal(topic, "seen"))
    return seen.model_copy(update={"dismissed": topic.dismissed})
