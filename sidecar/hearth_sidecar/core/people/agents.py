"""Making, finding and changing agents."""

import json
from collections.abc import Sequence

from sqlmodel import col, or_

from hearth.wire.agents import AGENT_NAME, PERSONA_LIMIT, AgentView, SkillEntry
from hearth.wire.base import Declined
from hearth.wire.memory import COLLECTIONS
from hearth_sidecar.core.audit import chain
from hearth_sidecar.store.database import Transaction

from . import directory
from .agent_tables import Agent, LessonSet, PersonaRevision, Preference, Skill
from .tables import Person

_MAX_AGENTS = 6  # the default one included


def preference(tx: Transaction, person_id: str) -> Preference:
    return tx.db.get(Preference, person_id) or tx.add(Preference(person_id=person_id))


def usable(tx: Transaction, person_id: str) -> list[Agent]:
    """The agents open to a person: their own, the default first, then published ones."""
    found = tx.all(
        Agent,
        or_(Agent.owner_id == person_id, Agent.published),
        col(Agent.deleted).is_(False),
        order=col(Agent.created_at),
    )
    found.sort(key=lambda agent: (agent.owner_id != person_id, not agent.is_default))
    return [
        agent
        for agent in found
        if agent.owner_id == person_id or tx.get(Person, agent.owner_id).status == "active"
    ]


def current(tx: Transaction, person_id: str) -> Agent:
    agents, chosen = usable(tx, person_id), preference(tx, person_id).agent_id
    return next((agent for agent in agents if agent.id == chosen), agents[0])


def find(tx: Transaction, person_id: str, name: str) -> Agent:
    """Find an agent by name or id, or the current one. Private and missing look the same."""
    if not name:
        return current(tx, person_id)
    for agent in usable(tx, person_id):
        if name.casefold() in (agent.name.casefold(), agent.id):
            return agent
    raise Declined("chat.not_found")


def owned(tx: Transaction, person_id: str, name: str) -> Agent:
    agent = find(tx, person_id, name)
    if agent.owner_id != person_id:
        raise Declined("agent.not_yours")
    return agent


def own_by_name(tx: Transaction, person_id: str, name: str) -> Agent | None:
    own = (agent for agent in usable(tx, person_id) if agent.owner_id == person_id)
    return next((agent for agent in own if agent.name.casefold() == name.casefold()), None)


def check_new(tx: Transaction, person_id: str, name: str) -> None:
    if not AGENT_NAME.fullmatch(name):
        raise Declined("agent.bad_name")
    if own_by_name(tx, person_id, name):
        raise Declined("agent.name_taken", name=name)
    if sum(agent.owner_id == person_id for agent in usable(tx, person_id)) >= _MAX_AGENTS:
        raise Declined("agent.too_many")


def create(tx: Transaction, person_id: str, name: str, persona: str, channel: str) -> Agent:
    check_new(tx, person_id, name)
    agent = tx.add(Agent(owner_id=person_id, name=name, collections='["core"]', created_at=tx.now))
    tx.seal(agent, "persona", _checked_persona(persona))
    changed(tx, "agent.created", agent, channel)
    return agent


def set_persona(tx: Transaction, agent: Agent, persona: str) -> None:
    old = tx.add(
        PersonaRevision(owner_id=agent.owner_id, revision=agent.revision, agent_id=agent.id)
    )
    tx.seal(old, "persona", tx.unseal(agent, "persona"))
    agent.revision += 1
    tx.seal(agent, "persona", _checked_persona(persona))


def set_collections(agent: Agent, names: Sequence[str]) -> None:
    if not set(names) <= {"*", *COLLECTIONS}:
        raise Declined("agent.bad_collection", names=", ".join(COLLECTIONS))
    agent.collections = json.dumps(list(names))


def delete(tx: Transaction, agent: Agent, channel: str) -> None:
    if agent.is_default:
        raise Declined("agent.default_stays")
    agent.deleted, agent.published, agent.persona = True, False, None
    tx.delete_all(PersonaRevision, PersonaRevision.agent_id == agent.id)
    tx.delete_all(Skill, Skill.agent_id == agent.id)
    tx.delete_all(LessonSet, LessonSet.agent_id == agent.id)
    changed(tx, "agent.deleted", agent, channel)


def changed(tx: Transaction, event: str, agent: Agent, channel: str) -> None:
    chain.record(tx, event, person_id=agent.owner_id, agent_id=agent.id, channel=channel)
    tx.invalidate_snapshots()


def skills_of(tx: Transaction, agent: Agent) -> list[Skill]:
    return tx.all(Skill, Skill.agent_id == agent.id, order=col(Skill.name))


def lessons_of(tx: Transaction, agent: Agent) -> tuple[str, ...]:
    accepted = (LessonSet.agent_id == agent.id, LessonSet.state == "ACCEPTED")
    rows = tx.all(LessonSet, *accepted, order=col(LessonSet.created_at))
    return tuple(line for row in rows for line in tx.unseal(row, "lessons").split("\n"))


def view(
    tx: Transaction, agent: Agent, person_id: str, skills_in_use: frozenset[str] = frozenset()
) -> AgentView:
    return AgentView(
        id=agent.id,
        name=agent.name,
        owner=directory.name_unless_own(tx, agent.owner_id, person_id),
        persona=tx.unseal(agent, "persona"),
        revision=agent.revision,
        tools=json.loads(agent.tools),
        collections=json.loads(agent.collections),
        tier=agent.tier,
        published=agent.published,
        lessons=lessons_of(tx, agent),
        skills=tuple(
            SkillEntry(
                name=skill.name,
                description=tx.unseal(skill, "description"),
                pinned=skill.pinned,
                needs_host=skill.needs_host,
                in_use=tx.fingerprint(person_id, skill.id) in skills_in_use,
            )
            for skill in skills_of(tx, agent)
        ),
    )


def _checked_persona(persona: str) -> str:
    if len(persona) > PERSONA_LIMIT:
        raise Declined("chat.too_long", limit=f"{PERSONA_LIMIT:,}")
    return persona.strip()
