"""Durable work for the plugin. A row stays until the plugin acknowledges it."""

from sqlmodel import col, func, select

from hearth.wire.outbox import SyncRoster, Work
from hearth_sidecar.base.durations import DAY
from hearth_sidecar.store import damage
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.tables import HOUSE

from .tables import OutboxRow

_AT_ONCE = 0.0  # rather than now, which a clock set back would put in the future
_LEASE_SECONDS = 600
_MAX_BACKOFF_SECONDS = 600
_GIVE_UP_AFTER = 2 * DAY


def enqueue(tx: Transaction, owner_id: str, work: Work) -> OutboxRow:
    row = reserve(tx, owner_id, work.kind)

    def sealed(tx: Transaction) -> tuple[str, str]:
        return row.id, tx.encrypt(row, "work", work.model_dump_json())

    # A file can be megabytes long. What is sealed holds only in the row that it was sealed for.
    row.id, row.work = tx.aside((owner_id, work), sealed) if work.kind == "file" else sealed(tx)
    return row


def reserve(tx: Transaction, owner_id: str, kind: str, subject: str = "") -> OutboxRow:
    tx.after_commit["outbox"] = tx.store.on_work
    return tx.add(
        OutboxRow(
            owner_id=owner_id,
            kind=kind,
            subject=subject,
            position=last_position(tx) + 1,
            created_at=tx.now,
            due_at=_AT_ONCE,
        )
    )


def last_position(tx: Transaction) -> int:
    return tx.db.exec(select(func.max(OutboxRow.position))).one() or 0


def reschedule(tx: Transaction, subject: str, delay: float) -> None:
    for row in tx.all(OutboxRow, OutboxRow.subject == subject):
        row.due_at = tx.now + delay
    tx.after_commit["outbox"] = tx.store.on_work


def announce_roster(tx: Transaction) -> None:
    tx.delete_all(OutboxRow, OutboxRow.kind == "roster", col(OutboxRow.leased_at).is_(None))
    enqueue(tx, HOUSE, SyncRoster())


def next_due(tx: Transaction) -> float | None:
    unleased = select(OutboxRow.due_at).where(col(OutboxRow.leased_at).is_(None))
    return tx.db.exec(unleased.order_by(col(OutboxRow.due_at)).limit(1)).first()


def is_idle(tx: Transaction) -> bool:
    """Whether nothing is due or under way."""
    return tx.first(OutboxRow, OutboxRow.due_at <= tx.now) is None


def lease(tx: Transaction, working: tuple[str, ...]) -> list[OutboxRow]:
    due = tx.all(
        OutboxRow,
        OutboxRow.due_at <= tx.now,
        col(OutboxRow.id).not_in(working),
        order=col(OutboxRow.position),
    )
    for row in due:
        row.leased_at = tx.now
    return due


def retry_later(tx: Transaction, row: OutboxRow) -> None:
    # A reminder or a report stays until it arrives or is cancelled.
    if tx.now - row.created_at > _GIVE_UP_AFTER and row.kind not in ("reminder", "report"):
        tx.db.delete(row)
        return
    postpone(tx, row, min(2**row.attempts, _MAX_BACKOFF_SECONDS))
    row.attempts += 1


def postpone(tx: Transaction, row: OutboxRow, seconds: float) -> None:
    row.leased_at, row.due_at = None, tx.now + seconds


def release_abandoned(tx: Transaction) -> None:
    abandoned = tx.all(OutboxRow, col(OutboxRow.leased_at) < tx.now - _LEASE_SECONDS)
    damage.each(tx, abandoned, retry_later)
