import json
from contextlib import suppress

from hearth.wire import checks as wire
from hearth.wire.base import Declined, Done, Speaker
from hearth.wire.memory import Remember
from hearth.wire.runs import RunRef
from hearth_sidecar.core.approvals import asking
from hearth_sidecar.core.people import directory
from hearth_sidecar.core.people.agent_tables import Agent
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.runs import background_runs
from hearth_sidecar.core.runs.tables import Conversation, Run
from hearth_sidecar.features.agents import proposals
from hearth_sidecar.features.memory import remembering
from hearth_sidecar.features.memory.access import Access
from hearth_sidecar.features.reports import delivery
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.tool_registry import Toolbox

from . import preferences, rereading, results, start, topics
from .tables import Check

tools = Toolbox()


@tools.serve(wire.START_CHECK)
def start_check(tx: Transaction, request: Speaker) -> Done:
    start.start_now(tx, directory.speaker(tx, request.account))
    return Done(ok=True)


@tools.serve(wire.CHANGE_CHECKS)
def change_checks(tx: Transaction, request: wire.ChangeChecks) -> wire.CheckSettings:
    return preferences.change(tx, directory.speaker(tx, request.account), request)


@tools.serve(wire.DISMISS_FINDING)
def dismiss_finding(tx: Transaction, request: wire.FindingRef) -> Done:
    person = directory.speaker(tx, request.account)
    topics.dismiss(tx, person, request.id)
    delivery.open_delivered(tx, person.id)
    return Done(ok=True)


@tools.serve(wire.CHECK_HISTORY)
def check_history(tx: Transaction, request: RunRef) -> wire.History:
    return topics.history(tx, _behind(tx, request, wire.CHECK)[1])


@tools.serve(wire.CHECK_SESSIONS)
def check_sessions(tx: Transaction, request: RunRef) -> wire.Sessions:
    _, person = _behind(tx, request, wire.CHECK)
    if not preferences.of(tx, person).reread:
        raise Declined("chat.not_found")
    return rereading.sessions(tx, tx.get(Run, request.run_id))


@tools.serve(wire.SUBMIT_CHECK)
def submit_check(tx: Transaction, request: wire.SubmitCheck) -> Done:
    check, person = _behind(tx, request, wire.CHECK)
    if check.checked is not None:
        return Done(ok=False)
    tx.seal(check, "checked", request.checked.model_dump_json())
    check.checked_at = tx.now
    if preferences.of(tx, person).reread:
        run = tx.get(Run, request.run_id)
        _propose(tx, person, run, request)
        quiet_until = preferences.end_of_quiet_hours(tx, person)
        asking.release_cards(tx, run, 0 if check.started_by == "person" else quiet_until - tx.now)
    return Done(ok=True)


@tools.serve(wire.CIRCUMSTANCES)
def circumstances(tx: Transaction, request: RunRef) -> wire.Circumstances:
    check, person = _behind(tx, request, wire.EVALUATION)
    return wire.Circumstances(
        problems=results.checked_of(tx, check).problems,
        checked_at=check.checked_at or 0,
        installation_allows=tx.house.checks_may_look_further,
        person_consents=preferences.of(tx, person).look_further,
        autonomous=check.started_by == "policy",
    )


@tools.serve(wire.DECIDE_CHECK)
def decide_check(tx: Transaction, request: wire.DecideCheck) -> Done:
    check, _ = _behind(tx, request, wire.EVALUATION)
    check.choices = json.dumps([choice.model_dump() for choice in request.choices])
    return Done(ok=True)


def _behind(tx: Transaction, request: RunRef, kind: str) -> tuple[Check, Person]:
    run = tx.get(Run, request.run_id)
    errand = background_runs.of(tx, tx.get(Conversation, run.conversation_id))
    if errand is None or errand.kind != kind:
        raise Declined("chat.not_found")
    return tx.get(Check, errand.subject), tx.get(Person, run.person_id)


def _propose(tx: Transaction, person: Person, run: Run, request: wire.SubmitCheck) -> None:
    """Put a check's proposals on cards. One that fails must not lose the report."""
    for memory in request.memories:
        proposal = Remember(account="", propose_because="memory_reread", **memory.model_dump())
        with suppress(Declined):
            remembering.remember(tx, Access.of_run(tx, run), proposal)
    if request.persona:
        with suppress(Declined):
            name = tx.get(Agent, run.agent_id).name
            asking.ask(tx, person, proposals.persona_call(tx, person, name, request.persona), run)
