"""Opening a run: for a person's turn, for a subagent, or for a ticket."""

import json

from hearth.wire import runs as wire
from hearth.wire.memory import Recalled
from hearth_sidecar.app.now import recent
from hearth_sidecar.core.approvals import executing
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.people import agents, directory
from hearth_sidecar.core.people.agent_tables import Agent, Delegation
from hearth_sidecar.core.people.tables import Account, Person
from hearth_sidecar.core.runs import background_runs, conversations, group_conversations
from hearth_sidecar.core.runs.tables import Conversation, Errand, Run
from hearth_sidecar.features.agents import delegation
from hearth_sidecar.features.memory import recall
from hearth_sidecar.features.projects import chats
from hearth_sidecar.features.reports import delivery
from hearth_sidecar.features.schedule import due
from hearth_sidecar.store.database import Transaction

from . import housemates, snapshots


def open_turn(tx: Transaction, request: wire.OpenRun) -> wire.OpenedRun:
    person = directory.find_by_account(tx, request.account)
    if person is None:
        return wire.OpenedRun(snapshot=None)
    account = tx.get(Account, request.account)
    if account.event_source:
        request = request.model_copy(update=_as_event(request.room))
    conversation = conversations.bind(tx, request, person)
    agent = _agent_of(tx, conversation, person.id) if conversation else None
    if conversation is None or agent is None or group_conversations.is_over(tx, conversation):
        chain.record(tx, "model.refuse", person_id=person.id, rule="1.not_this_conversation")
        return wire.OpenedRun(snapshot=None, known=True)
    if request.room.kind == "direct":
        _take_up_choices(tx, conversation, person.id)
        if account.chat_id:
            account.chat_id, account.last_seen_at = request.room.chat_id, tx.now
    if request.room.kind == "direct" and request.starter == "person":
        delivery.take_up(tx, conversation, request)
    conversations.record_turn(tx, conversation, request, person)
    recent.note_turn(tx, conversation, request)
    chosen = agents.preference(tx, person.id).tier or agent.tier
    run = Run(
        conversation_id=conversation.id,
        person_id=person.id,
        agent_id=agent.id,
        tier=chosen if conversation.tier is None else conversation.tier,
        starter=request.starter,
        started_at=tx.now,
    )
    outcomes = (
        *delivery.outcomes(tx, conversation),
        *due.arrivals(tx, person, request),
        *executing.outcomes(tx, run),
        *delegation.outcomes(tx, run),
    )
    memories = recall.for_turn(tx, tx.add(run), request.query)
    # After recall, which may step aside and undo a paste's many rows.
    conversations.note_typed(tx, conversation, person.id, request.typed_addresses)
    return _equipped(tx, run, memories).model_copy(update={"outcomes": outcomes})


def open_subagent(tx: Transaction, request: wire.OpenChildRun) -> wire.OpenedRun:
    parent = tx.get(Run, request.parent_run_id)
    delegation.check_room_for(tx, parent, 1)
    return wire.OpenedRun(snapshot=snapshots.take(tx, _child(tx, parent, parent.agent_id)))


def open_task(tx: Transaction, request: wire.OpenTaskRun) -> wire.OpenedRun:
    if errand := tx.db.get(Errand, request.ticket):
        run = background_runs.redeem(tx, errand)
        instruction = tx.unseal(errand, "instruction")
        if run and errand.impersonal:
            return wire.OpenedRun(snapshot=snapshots.take(tx, run), task=instruction)
        return _for_ticket(tx, run, instruction) if run else wire.OpenedRun(snapshot=None)
    task = tx.db.get(Delegation, request.ticket)
    if task is None or task.state != "QUEUED":
        return wire.OpenedRun(snapshot=None)
    task.state = "RUNNING"
    parent = tx.get(Run, task.parent_run_id)
    if task.agent_id not in {agent.id for agent in delegation.colleagues(tx, parent)}:
        return wire.OpenedRun(snapshot=None)
    return _for_ticket(tx, _child(tx, parent, task.agent_id), tx.unseal(task, "task"))


def _for_ticket(tx: Transaction, run: Run, text: str) -> wire.OpenedRun:
    opened = _equipped(tx, run, recall.for_turn(tx, run, text))
    accounts = directory.accounts(tx, tx.get(Person, run.person_id))
    account = next((one.id for one in accounts if not one.event_source), "")
    return opened.model_copy(update={"task": text, "account": account})


def _agent_of(tx: Transaction, conversation: Conversation, person_id: str) -> Agent | None:
    """The conversation's agent. A direct one keeps it, so no context passes to another."""
    usable = agents.usable(tx, person_id)
    if conversations.room_of(conversation).kind != "direct":
        return usable[0]
    conversation.agent_id = conversation.agent_id or agents.current(tx, person_id).id
    return next((agent for agent in usable if agent.id == conversation.agent_id), None)


def _take_up_choices(tx: Transaction, conversation: Conversation, person_id: str) -> None:
    preference = agents.preference(tx, person_id)
    if preference.next_tier is not None:
        conversation.tier, preference.next_tier = preference.next_tier, None
    if preference.next_skill_id:
        conversations.note(tx, conversation, person_id, "skill", [preference.next_skill_id])
        preference.next_skill_id = ""


def _child(tx: Transaction, parent: Run, agent_id: str) -> Run:
    inherited = parent.model_dump(include={"conversation_id", "person_id", "read_only"})
    own_tier = "" if agent_id == parent.agent_id else tx.get(Agent, agent_id).tier
    return tx.add(
        Run(
            **inherited,
            agent_id=agent_id,
            tier=own_tier or parent.tier,
            parent_id=parent.id,
            root_id=parent.root,
            depth=parent.depth + 1,
            starter="automatic",
            started_at=tx.now,
        )
    )


def _equipped(tx: Transaction, run: Run, memories: Recalled) -> wire.OpenedRun:
    """The run with the persona, skills and memories that its room may see."""
    agent, conversation = tx.get(Agent, run.agent_id), tx.get(Conversation, run.conversation_id)
    room = conversations.room_of(conversation)
    if agent.owner_id != run.person_id:
        conversations.mark(conversation, "persona")
    run.memories_given = len({one.id for one in (*memories.entries, *memories.relevant)})
    run.memories_picked = json.dumps([memory.id for memory in memories.relevant])
    in_use = conversations.facts(tx, conversation, "skill")["skill"]
    projects, pinned = chats.for_turn(tx, run)
    in_use |= {tx.fingerprint(run.person_id, skill_id) for skill_id in pinned}
    # A housemate wrote the name of their agent, so the model knows it only if it is typed.
    own = (one for one in delegation.colleagues(tx, run) if one.owner_id == run.person_id)
    visible = room.is_private or agent.published
    return wire.OpenedRun(
        snapshot=snapshots.take(tx, run),
        memories=memories,
        projects=projects,
        agent=agents.view(tx, agent, run.person_id, in_use) if visible else None,
        housemates=housemates.of(tx, tx.get(Person, run.person_id)) if room.is_private else (),
        colleagues=tuple(one.name for one in own if one.id != agent.id),
    )


def _as_event(room: wire.Room) -> dict[str, object]:
    """Treat the turn as an event: whatever its platform, nothing in it was typed."""
    return {
        "room": room.model_copy(update={"kind": "event"}),
        "starter": "automatic",
        "outside": "event",
        "wholly_typed": False,
        "typed_addresses": (),
    }
