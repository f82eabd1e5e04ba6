from sqlmodel import col

from hearth.wire import lessons as wire
from hearth.wire.base import Declined, Done, Speaker
from hearth.wire.runs import RunRef
from hearth_sidecar.core.people import agents, directory, lookup
from hearth_sidecar.core.people.agent_tables import Agent, LessonSet
from hearth_sidecar.core.runs import background_runs
from hearth_sidecar.core.runs.tables import Errand, Run
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.tool_registry import Toolbox

from . import trainings

tools = Toolbox()


@tools.serve(wire.OFFER_TRAINING)
def offer_training(tx: Transaction, request: wire.OfferTraining) -> Done:
    trainings.offer(tx, tx.get(Run, request.run_id), request)
    return Done(ok=True)


@tools.serve(wire.TRAINING_MATERIAL)
def training_material(tx: Transaction, request: RunRef) -> wire.Material:
    _, row = _behind(tx, request)
    agent = agents.view(tx, tx.get(Agent, row.agent_id), row.owner_id)
    training = trainings.training_of(tx, row)
    return wire.Material(training=training, persona=agent.persona, known=agent.lessons)


@tools.serve(wire.SUBMIT_STEP)
def submit_step(tx: Transaction, request: wire.SubmitStep) -> Done:
    trainings.take_step(tx, *_behind(tx, request), request)
    return Done(ok=True)


@tools.serve(wire.LIST_LESSONS)
def list_lessons(tx: Transaction, request: Speaker) -> wire.LessonSets:
    person = directory.speaker(tx, request.account)
    own = (LessonSet.owner_id == person.id, LessonSet.state == "ACCEPTED")
    return wire.LessonSets(
        sets=tuple(
            wire.LessonSetView(
                id=row.id,
                agent=tx.get(Agent, row.agent_id).name,
                title=tx.unseal(row, "title"),
                lessons=tuple(tx.unseal(row, "lessons").split("\n")),
            )
            for row in tx.all(LessonSet, *own, order=col(LessonSet.created_at))
        )
    )


@tools.serve(wire.REMOVE_LESSONS)
def remove_lessons(tx: Transaction, request: wire.LessonSetRef) -> Done:
    person, row = directory.speaker(tx, request.account), tx.db.get(LessonSet, request.id)
    if row is None or (row.owner_id, row.state) != (person.id, "ACCEPTED"):
        raise Declined("chat.not_found")
    agents.changed(tx, "lessons.removed", tx.get(Agent, row.agent_id), "command")
    tx.db.delete(row)
    tx.after_release["erase"] = tx.store.erase_leftovers
    return Done(ok=True)


def _behind(tx: Transaction, request: RunRef) -> tuple[Errand, LessonSet]:
    _, errand = background_runs.running(tx, request.run_id, wire.LESSONS)
    return errand, lookup.required(tx.db.get(LessonSet, errand.subject))
