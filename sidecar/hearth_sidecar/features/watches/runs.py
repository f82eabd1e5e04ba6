"""The read-only run that each new item starts, within the day's limits."""

import json

from sqlmodel import col, select

from hearth.wire import watches as wire
from hearth.wire.i18n import quoted, say
from hearth_sidecar.base.durations import DAY, WEEK
from hearth_sidecar.core.people import directory
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.runs import background_runs
from hearth_sidecar.core.runs.tables import Conversation, Errand, Run
from hearth_sidecar.features.connectors import accepted
from hearth_sidecar.features.connectors.tables import Connection, Connector
from hearth_sidecar.features.ledger.tables import LedgerEntry
from hearth_sidecar.features.reports import delivery
from hearth_sidecar.store.database import Transaction

from . import watches
from .tables import Watch

MAX_ARRIVALS_A_DAY = 20  # that one watch mentions
MAX_RUNS_A_DAY = 15  # this and the next two are for all of a person's watches
MAX_MICRO_USD_A_DAY = 1_000_000
MAX_TOKENS_A_DAY = 500_000  # which also bounds a model that has no known price
MAX_RUN_SECONDS = 300

_REMEMBERED_IDS = 100


def take_in(tx: Transaction, watch: Watch, state: watches.State, items: list[watches.Item]) -> None:
    others = (watches.state_of(tx, one) for one in watches.active(tx, watch.owner_id) if items)
    seen = {i for one in others if one.plan.connection == state.plan.connection for i in one.seen}
    for item in (one for one in items if one.id not in seen):
        if not 0 <= tx.now - watch.counted_since < DAY:
            watch.counted_since, watch.arrivals = tx.now, 0
        watch.arrivals += 1
        state.seen = [*state.seen, item.id][-_REMEMBERED_IDS:]
        if watch.arrivals <= MAX_ARRIVALS_A_DAY:
            state.waiting.append(item)
        elif watch.arrivals == MAX_ARRIVALS_A_DAY + 1:
            owner = tx.get(Person, watch.owner_id)
            directory.notify(tx, owner, "watch.flood", source=quoted(state.plan.source))
    _start_next(tx, watch, state)


def ended(tx: Transaction, errand: Errand) -> None:
    """A run that ended with no report. Its owner still hears that something came."""
    message = "watch.over_limit" if errand.failure == "budget" else "watch.unread"
    tell(tx, tx.get(Person, errand.owner_id), errand.subject, message, tx.unseal(errand, "title"))
    go_on(tx, errand)


def go_on(tx: Transaction, after: Errand) -> None:
    watch = tx.db.get(Watch, after.subject)
    if watch and watch.next_at is not None:
        _start_next(tx, watch, watches.state_of(tx, watch))


def tell(tx: Transaction, owner: Person, watch_id: str, message: str, text: str) -> None:
    words = say(owner.language, message, text=quoted(text))
    delivery.send(tx, owner, wire.KIND, watch_id, text.partition("\n")[0], words)


def _start_next(tx: Transaction, watch: Watch, state: watches.State) -> None:
    """One run at a time: a correction is read after its letter, and spend is known in between."""
    owner = tx.get(Person, watch.owner_id)
    connection = tx.db.get(Connection, state.plan.connection)
    if (
        state.waiting
        and connection
        and not directory.stopped(tx, owner)
        and not background_runs.unfinished(tx, Errand.subject == watch.id)
    ):
        if _is_over_limit(tx, owner):
            labels = "\n\n".join(item.label for item in state.waiting)
            tell(tx, owner, watch.id, "watch.over_limit", labels)
            state.waiting = []
        else:
            _start(tx, watch, connection, state.waiting.pop(0))
    watches.save(tx, watch, state)


def _is_over_limit(tx: Transaction, owner: Person) -> bool:
    since = tx.now - DAY
    runs = tx.all(
        Errand, Errand.owner_id == owner.id, Errand.kind == wire.KIND, Errand.created_at > since
    )
    theirs = select(Run.id).where(
        Run.conversation_id == Conversation.id,
        col(Conversation.errand_id).in_([one.id for one in runs]),
    )
    calls = tx.all(LedgerEntry, LedgerEntry.at > since, col(LedgerEntry.run_id).in_(theirs))
    return (
        len(runs) >= MAX_RUNS_A_DAY
        or sum(one.micro_usd or 0 for one in calls) >= MAX_MICRO_USD_A_DAY
        or sum(one.input_tokens + one.output_tokens for one in calls) >= MAX_TOKENS_A_DAY
    )


def _start(tx: Transaction, watch: Watch, connection: Connection, item: watches.Item) -> None:
    manifest = accepted.of(tx.get(Connector, connection.connector_id)).manifest
    own_names = manifest.watch.reads if manifest.watch else ()
    reads = [accepted.model_name(manifest.id, name) for name in own_names]
    # The two writes are named for the card's sake. In this run, which only reads, they are refused.
    calendar = (wire.LIST_EVENTS, wire.CREATE_EVENT, wire.CHANGE_EVENT)
    calendars = [n for one in accepted.all_accepted(tx) for n in one.tools if n.endswith(calendar)]
    instruction = wire.INSTRUCTION.format(
        id=json.dumps(item.id, ensure_ascii=False),
        account=json.dumps(tx.unseal(connection, "label"), ensure_ascii=False),
        reads=" and ".join(reads),
        report=wire.REPORT_TOOL,
    )
    errand = background_runs.start(
        tx,
        tx.get(Person, watch.owner_id),
        wire.KIND,
        instruction,
        subject=watch.id,
        read_only=True,
        tools=(*reads, "file_read", "vision_analyze", wire.REPORT_TOOL, *calendars),
        seconds=MAX_RUN_SECONDS,
        agent_id=watch.agent_id,
    )
    tx.seal(errand, "title", item.label)
    errand.cards_expire_at = tx.now + WEEK
