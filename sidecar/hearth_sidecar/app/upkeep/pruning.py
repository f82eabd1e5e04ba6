"""Forgetting old runs, old transcripts and old automatic backups, once a day."""

import logging
import threading
import time
from typing import Any

from sqlalchemy import bindparam, delete, exists, inspect, select
from sqlmodel import SQLModel, col

from hearth_sidecar.base.durations import DAY, HOUR
from hearth_sidecar.base.home import Home
from hearth_sidecar.core.approvals.tables import Approval, Card
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.people import directory
from hearth_sidecar.core.people.agent_tables import Delegation
from hearth_sidecar.core.policy.tables import Grant
from hearth_sidecar.core.runs.tables import Conversation, ConversationFact, Errand, Run, TurnNote
from hearth_sidecar.features.connectors.order_tables import GuardedOrder
from hearth_sidecar.hermes.hermes_home import HermesHome
from hearth_sidecar.hermes.record import Record
from hearth_sidecar.store.database import Store

log = logging.getLogger(__name__)

RUNS_KEPT_DAYS = 90
NOTES_KEPT_DAYS = 7  # after their conversation's last turn
UPGRADE_BACKUPS_KEPT_DAYS = 30

_FIRST_AFTER = HOUR  # by when a clock that was wrong at boot has been set
_ROWS_AT_ONCE = 200


def _outlived(before: float) -> dict[type[SQLModel], tuple[Any, ...]]:
    """The rows to prune, in order. Ledger, audit and a conversation's owner and taint stay."""
    # An UNKNOWN one stays, because asking for the same again must always take a card.
    settled = col(Approval.state).not_in(("PENDING", "EXECUTING", "UNKNOWN")) & (
        Approval.created_at < before
    )
    return {
        GuardedOrder: (col(GuardedOrder.approval_id).in_(select(col(Approval.id)).where(settled)),),
        Approval: (settled,),
        Card: (~exists().where(col(Approval.card_id) == Card.id),),
        Delegation: (Delegation.created_at < before,),
        Errand: (Errand.created_at < before,),
        Grant: (Grant.expires_at < before,),
        Run: (
            Run.started_at < before,
            col(Run.id).not_in(
                select(col(Approval.run_id)).where(col(Approval.run_id).is_not(None))
            ),
        ),
        ConversationFact: (
            col(ConversationFact.conversation_id).in_(
                select(col(Conversation.id)).where(
                    col(Conversation.created_at) < before,
                    ~exists().where(
                        col(Run.conversation_id) == Conversation.id, col(Run.started_at) >= before
                    ),
                )
            ),
        ),
    }


def start(store: Store) -> None:
    def daily() -> None:
        time.sleep(_FIRST_AFTER)
        while True:
            try:
                log.info("Pruned %d runs and %d transcripts", *prune(store))
            except Exception:
                log.exception("Pruning failed and will be tried again tomorrow")
            time.sleep(DAY)

    threading.Thread(target=daily, name="pruning", daemon=True).start()


def prune(store: Store) -> tuple[int, int]:
    """Prune old runs and transcripts, and return how many of each went."""
    outlived = _outlived(store.clock() - RUNS_KEPT_DAYS * DAY)
    runs = {table: _delete(store, table, where) for table, where in outlived.items()}[Run]
    recent = select(col(Run.conversation_id)).where(
        col(Run.started_at) >= store.clock() - NOTES_KEPT_DAYS * DAY
    )
    _delete(store, TurnNote, (col(TurnNote.conversation_id).not_in(recent),))
    _drop_upgrade_backups(store.home, store.clock() - UPGRADE_BACKUPS_KEPT_DAYS * DAY)
    transcripts = _transcripts(store)
    if runs or transcripts:
        with store.transaction() as tx:
            chain.record(tx, "house.pruned", subject=f"{runs} runs, {transcripts} transcripts")
    return runs, transcripts


def _delete(store: Store, table: type[SQLModel], where: tuple[Any, ...]) -> int:
    """The rows are found on a snapshot, since that reads the whole table."""
    key = inspect(table).primary_key
    with store.reading() as tx:
        found = [row._asdict() for row in tx.execute(select(*key).where(*where))]
    one = delete(table).where(*(column == bindparam(column.name) for column in key))
    for start in range(0, len(found), _ROWS_AT_ONCE):
        with store.batch() as tx:
            tx.execute(one, found[start : start + _ROWS_AT_ONCE])
    return len(found)


def _drop_upgrade_backups(home: Home, before: float) -> None:
    for file in home.backups.glob(home.upgrade_backup("*").name):
        if file.stat().st_mtime < before:
            file.unlink()


def _transcripts(store: Store) -> int:
    record = Record.load(store.home) if store.home.installed else None
    if record is None:
        return 0  # which sessions are from before the install is unknown
    settings = store.home.settings()
    hermes, before = HermesHome.of(settings), store.clock() - settings.transcript_days * DAY
    nothing_due = before <= record.installed_at or not (hermes.path / "state.db").exists()
    if settings.transcript_days == 0 or nothing_due:
        return 0
    with store.transaction() as tx:
        accounts = directory.operator_accounts(tx)
    arguments = {"since": record.installed_at, "before": before, "operator": accounts}
    return int(hermes.call("prune_transcripts", home=str(hermes.path), **arguments))
