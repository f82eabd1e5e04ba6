from sqlmodel import col, select

from hearth.wire import ledger as wire
from hearth.wire.base import Declined, Done, Speaker
from hearth_sidecar.core.people import agents, directory, lookup
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.runs.tables import Conversation, Run
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.tables import HOUSE
from hearth_sidecar.store.tool_registry import Toolbox

from . import budgets, entries, reports, tiers
from .tables import LedgerEntry

tools = Toolbox()


tools.serve(wire.METER)(entries.meter)
tools.serve(wire.METER_OTHER)(entries.meter_other)


@tools.serve(wire.SPENDING)
def spending(tx: Transaction, request: Speaker) -> wire.Spending:
    person, spans = directory.speaker(tx, request.account), budgets.spans(tx)
    month = tx.all(
        LedgerEntry, LedgerEntry.at >= spans["month"].starts_at, LedgerEntry.person_id == person.id
    )
    return wire.Spending(
        today=reports.total([entry for entry in month if entry.at >= spans["day"].starts_at]),
        month=reports.total(month),
        own_account=reports.total([entry for entry in month if entry.own_account]),
        limits=budgets.limits(tx, person.id, *[HOUSE] * (person.role == "admin")),
    )


@tools.serve(wire.TOP_UP)
def top_up(tx: Transaction, request: wire.TopUp) -> Done:
    admin = directory.speaking_admin(tx, request.account)
    whom = tx.db.get(Person, request.whom) or directory.find_by_name(tx, request.whom or admin.name)
    if whom is None and request.whom != HOUSE:
        raise Declined("chat.not_found")
    if not budgets.top_up(tx, whom.id if whom else HOUSE, admin):
        raise Declined("spend.not_needed")
    for reader in {one.id: one for one in (admin, whom or admin)}.values():
        directory.notify(tx, reader, "spend.topped_up", name=admin.name)
    return Done(ok=True)


@tools.serve(wire.MODEL_MENU)
def model_menu(tx: Transaction, request: Speaker) -> wire.ModelMenu:
    person = directory.speaker(tx, request.account)
    return wire.ModelMenu(
        choices=tuple(tiers.resolve(tx, tier.name) for tier in tiers.on_offer(tx)),
        default=agents.preference(tx, person.id).tier,
    )


@tools.serve(wire.CHOOSE_MODEL)
def choose_model(tx: Transaction, request: wire.ChooseModel) -> Done:
    preference = agents.preference(tx, directory.speaker(tx, request.account).id)
    preference.next_tier = tiers.checked(tx, request.name)
    if request.as_default:
        preference.tier = preference.next_tier
    return Done(ok=True)


@tools.serve(wire.LAST_RUN)
def last_run(tx: Transaction, request: wire.LastRun) -> wire.RunStory:
    person = directory.speaker(tx, request.account)
    private = select(Conversation.id).where(Conversation.person_id == person.id)
    run = tx.first(
        Run,
        col(Run.conversation_id).in_(private),
        col(Run.parent_id).is_(None),
        Run.id != request.except_run,
        order=col(Run.started_at).desc(),
    )
    return reports.story(tx, lookup.required(run, "story.none"))
