"""The plugin's MCP tools for watches."""

from hearth.wire import watches as wire
from hearth.wire.base import Declined, Done, Speaker
from hearth.wire.runs import RunRef
from hearth_sidecar.core.approvals import asking
from hearth_sidecar.core.people import directory, lookup
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.runs import background_runs
from hearth_sidecar.core.runs.conversations import is_tainted
from hearth_sidecar.core.runs.tables import Run
from hearth_sidecar.features.connectors import connections
from hearth_sidecar.features.connectors.tables import Connection
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.tool_registry import Toolbox

from . import cards, watches
from .tables import Watch

tools = Toolbox()


@tools.serve(wire.START_WATCH)
def start_watch(tx: Transaction, request: wire.StartWatch) -> wire.WatchStarted:
    run, plan = tx.get(Run, request.run_id), request.plan
    lookup.own(tx, Connection, plan.connection, run.person_id, "connections.unusable")
    if watches.exists(tx, run.person_id, plan):
        return wire.WatchStarted(status="already")
    if request.first_hand:
        watches.create(tx, run, plan)
        return wire.WatchStarted(status="watching")
    watches.check_room(tx, run.person_id)
    why = "watch_outside" if is_tainted(tx, run) else "watch"
    asking.ask(tx, tx.get(Person, run.person_id), watches.card(tx, plan, why), run)
    return wire.WatchStarted(status="pending")


@tools.serve(wire.LIST_WATCHES)
def list_watches(tx: Transaction, request: Speaker) -> wire.Watches:
    found = watches.active(tx, directory.speaker(tx, request.account).id)
    return wire.Watches(watches=tuple(watches.view(tx, one) for one in found))


@tools.serve(wire.CHANGE_WATCH)
def change_watch(tx: Transaction, request: wire.ChangeWatch) -> wire.WatchView:
    watch = lookup.own(tx, Watch, request.id, directory.speaker(tx, request.account).id)
    if request.active and not tx.db.get(Connection, watches.state_of(tx, watch).plan.connection):
        raise Declined("connections.unusable")
    if request.active != (watch.next_at is not None):
        (watches.resume if request.active else watches.stop)(tx, watch)
    if request.run_id:
        watches.send_receipt(tx, tx.get(Run, request.run_id), watch)
    return watches.view(tx, watch)


@tools.serve(wire.DESTINATIONS)
def destinations(tx: Transaction, request: RunRef) -> wire.Destinations:
    """The calendar that the person named. Otherwise a shared one, or else their usual one."""
    _, errand = background_runs.running(tx, request.run_id, wire.KIND)
    if named := watches.state_of(tx, tx.get(Watch, errand.subject)).plan.calendar:
        return wire.Destinations(best_first=(wire.Destination(calendar=named),))
    shared = (
        wire.Destination(connection=one.id, calendar=part)
        for one in connections.visible_to(tx, errand.owner_id)
        for part in connections.shared_parts(tx, one)
    )
    return wire.Destinations(best_first=(*shared, wire.Destination()))


@tools.serve(wire.REPORT)
def report(tx: Transaction, request: wire.Findings) -> Done:
    run, errand = background_runs.running(tx, request.run_id, wire.KIND)
    cards.report(tx, run, errand, request)
    return Done(ok=True)
