"""Which memories a run may still be told of."""

from collections.abc import Set

from sqlmodel import col, or_, select

from hearth.wire.memory import ID_LENGTH
from hearth_sidecar.core.runs.tables import Run
from hearth_sidecar.store.database import Transaction

from .access import Access
from .tables import Memory

_IDS_AT_ONCE = 100


def visible_ids(tx: Transaction, run: Run, short_ids: Set[str]) -> set[str]:
    """Those that are the person's own or shared. Read from the rows: a turn waits for no index."""
    if not short_ids:
        return set()
    access = Access.of_run(tx, run)
    allowed = select(Memory.id, Memory.owner_id, Memory.shared).where(
        Memory.status == "ACCEPTED",
        Memory.retrieval != "off",
        col(Memory.collection).in_(access.collections),
    )
    # Ranges, because LIKE would scan the table. `g` sorts after every hex digit.
    ranges = [col(Memory.id).between(short_id, f"{short_id}g") for short_id in short_ids]
    return {
        row_id[:ID_LENGTH]
        for start in range(0, len(ranges), _IDS_AT_ONCE)
        for row_id, owner_id, shared in tx.db.exec(
            allowed.where(or_(*ranges[start : start + _IDS_AT_ONCE]))
        )
        if shared or (access.private and owner_id == run.person_id)
    }
