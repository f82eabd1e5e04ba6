from hearth.wire import outbox as wire
from hearth.wire.base import Done
from hearth_sidecar.app.upkeep import versions
from hearth_sidecar.core.approvals import cards
from hearth_sidecar.core.outbox import queue
from hearth_sidecar.core.outbox.tables import OutboxRow
from hearth_sidecar.core.runs import receipts
from hearth_sidecar.store import damage
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.tool_registry import Toolbox

from . import handlers, outage

tools = Toolbox()

_HELD_SECONDS = 10


@tools.serve(wire.HELLO)
def hello(tx: Transaction, request: wire.Hello) -> Done:
    tx.house.plugin_seen_at = tx.now
    queue.announce_roster(tx)
    return Done(ok=True)


@tools.serve(wire.LEASE)
def lease(tx: Transaction, request: wire.Lease) -> wire.Jobs:
    tx.house.plugin_seen_at = tx.now
    outage.note_gateway(tx, request.first)
    versions.compare(tx, request.plugin_version)
    receipts.hold(tx, request.answering)
    jobs = []

    def hand_out(tx: Transaction, row: OutboxRow) -> None:
        handler = handlers.of(tx, row)
        if handler.is_held():
            queue.postpone(tx, row, _HELD_SECONDS)
        elif job := handler.job():
            jobs.append(job)
        else:
            handler.drop()

    damage.each(tx, queue.lease(tx, request.working), hand_out, queue.retry_later)
    return wire.Jobs(jobs=tuple(jobs))


@tools.serve(wire.ACKNOWLEDGE)
def acknowledge(tx: Transaction, request: wire.Acknowledge) -> Done:
    if request.ok and request.copy_id:
        cards.note_delivery(tx, request.copy_id, request.message_ids)
    if request.report:
        tx.house.probe_report = request.report.model_dump_json()
    if row := tx.db.get(OutboxRow, request.id):
        if request.ok:
            handlers.of(tx, row).delivered(request.message_ids)
        else:
            handlers.of(tx, row).failed(request.refused)
    return Done(ok=True)
