"""Background runs, which Hearth starts for an absent person, with their rights and budget."""

import json
from collections.abc import Sequence
from typing import Any

from sqlmodel import col

from hearth.wire.base import Declined
from hearth.wire.outbox import RunTask
from hearth.wire.runs import ERRAND_PLATFORM, GROUP_ERRAND_PLATFORM, RESULT_LIMIT, Room
from hearth_sidecar.base.durations import DAY
from hearth_sidecar.core.outbox import queue
from hearth_sidecar.core.people import agents
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.store.database import Transaction

from . import conversations
from .tables import Conversation, Errand, Run

UNFINISHED = ("QUEUED", "RUNNING")

_MAX_START_WAIT_SECONDS = DAY
_TIME_TO_REPORT = 300  # past its limit; a model call that has begun is not cut short


def start(
    tx: Transaction,
    person: Person,
    kind: str,
    instruction: str,
    *,
    subject: str = "",
    read_only: bool = False,
    tools: Sequence[str] = ("*",),
    seconds: int = 600,
    agent_id: str = "",
    known_urls: Sequence[str] = (),
) -> Errand:
    errand = Errand(
        owner_id=person.id,
        kind=kind,
        subject=subject,
        agent_id=agent_id or agents.usable(tx, person.id)[0].id,
        read_only=read_only,
        tools=json.dumps(list(tools)),
        seconds=seconds,
        created_at=tx.now,
    )
    tx.seal(tx.add(errand), "instruction", instruction)
    tx.seal(errand, "known_urls", json.dumps(list(known_urls)))
    queue.enqueue(tx, person.id, RunTask(ticket=errand.id, lane=person.id))
    return errand


def ask_model(tx: Transaction, person: Person, kind: str, subject: str, agent_id: str) -> Errand:
    """Start a run with no tools, memories or persona, whose question the plugin words."""
    errand = start(
        tx, person, kind, kind, subject=subject, read_only=True, tools=(), agent_id=agent_id
    )
    errand.impersonal = True
    return errand


def running(tx: Transaction, run_id: str, kind: str) -> tuple[Run, Errand]:
    """A run, if it is a background run of this kind that has not ended."""
    run = tx.get(Run, run_id)
    errand = of(tx, tx.get(Conversation, run.conversation_id))
    if errand is None or (errand.kind, errand.state) != (kind, "RUNNING"):
        raise Declined("chat.not_found")
    return run, errand


def unattended_run(
    tx: Transaction, person_id: str, agent_id: str, name: str, group_id: str = ""
) -> Run:
    """Open the run in a fresh conversation, tainted because nobody typed what starts it.

    A run for a group is not private, and so sees only what is shared."""
    platform = GROUP_ERRAND_PLATFORM if group_id else ERRAND_PLATFORM
    room = Room(kind="event", platform=platform, chat_id=group_id or name)
    conversation = Conversation(
        session_id=f"{ERRAND_PLATFORM}:{name}",
        room=room.model_dump_json(),
        person_id=person_id,
        agent_id=agent_id,
        mark="event",
        created_at=tx.now,
    )
    run = Run(
        conversation_id=tx.add(conversation).id,
        person_id=person_id,
        agent_id=agent_id,
        starter="automatic",
        started_at=tx.now,
    )
    return tx.add(run)


def redeem(tx: Transaction, errand: Errand) -> Run | None:
    usable = {agent.id: agent for agent in agents.usable(tx, errand.owner_id)}
    if errand.state != "QUEUED" or errand.agent_id not in usable:
        return None
    errand.state, errand.started_at = "RUNNING", tx.now
    run = unattended_run(tx, errand.owner_id, errand.agent_id, errand.id, errand.group_id)
    run.read_only = errand.read_only
    run.tier = agents.preference(tx, errand.owner_id).tier or usable[errand.agent_id].tier
    conversation = tx.get(Conversation, run.conversation_id)
    conversation.errand_id = errand.id
    known = json.loads(tx.unseal(errand, "known_urls"))
    conversations.note(tx, conversation, errand.owner_id, "searched", known)
    return run


def finish(tx: Transaction, errand: Errand, result: str | None, failure: str = "") -> bool:
    """End a background run. False when it had ended already."""
    if errand.state not in UNFINISHED:
        return False
    errand.state, errand.ended_at = "FAILED" if result is None else "SUCCEEDED", tx.now
    if result is None:
        errand.failure = failure or "interrupted"
    else:
        tx.seal(errand, "result", result[:RESULT_LIMIT])
    return True


def cancel(tx: Transaction, errand: Errand) -> None:
    """Cancel a background run. A running one stops at its next model call or tool call."""
    if errand.state in UNFINISHED:
        errand.state, errand.ended_at = "CANCELLED", tx.now
        tx.invalidate_snapshots()


def unfinished(tx: Transaction, *where: Any) -> list[Errand]:
    return tx.all(Errand, col(Errand.state).in_(UNFINISHED), *where)


def is_first_over_budget(tx: Transaction, errand: Errand) -> bool:
    """Whether this is the first run that a spent budget stops; its owner is told once."""
    ended = (Errand.owner_id == errand.owner_id, col(Errand.state).in_(("SUCCEEDED", "FAILED")))
    before = tx.first(Errand, *ended, Errand.id != errand.id, order=col(Errand.ended_at).desc())
    return not (before and before.failure == "budget")


def overdue(tx: Transaction) -> list[Errand]:
    def deadline(errand: Errand) -> float:
        if errand.started_at is None:
            return errand.created_at + _MAX_START_WAIT_SECONDS
        return errand.started_at + errand.seconds + _TIME_TO_REPORT

    return [errand for errand in unfinished(tx) if deadline(errand) < tx.now]


def of(tx: Transaction, conversation: Conversation) -> Errand | None:
    return tx.db.get(Errand, conversation.errand_id) if conversation.errand_id else None
