"""An agent's skills. They are only ever text in a request; nothing runs them."""

import json

from hearth.wire.base import Declined
from hearth_sidecar.core.people import agents, lookup
from hearth_sidecar.core.people.agent_tables import Agent, Skill
from hearth_sidecar.store.database import Transaction

from .markdown import SkillPackage

_MAX_SKILLS = 100


def add(tx: Transaction, agent: Agent, package: SkillPackage, channel: str) -> Skill:
    """Add a skill package, replacing one of the same name."""
    held = agents.skills_of(tx, agent)
    skill = next((one for one in held if one.name == package.name), None)
    if skill is None and len(held) >= _MAX_SKILLS:
        raise Declined("skill.too_many")
    skill = skill or tx.add(
        Skill(owner_id=agent.owner_id, agent_id=agent.id, name=package.name, revision=0)
    )
    skill.revision += 1
    skill.needs_host = package.needs_host
    tx.seal(skill, "description", package.description)
    tx.seal(skill, "files", json.dumps(package.files))
    agents.changed(tx, "skill.added", agent, channel)
    return skill


def named(tx: Transaction, agent: Agent, name: str) -> Skill:
    return lookup.required(tx.first(Skill, Skill.agent_id == agent.id, Skill.name == name.lower()))


def files_of(tx: Transaction, skill: Skill) -> dict[str, str]:
    return dict(json.loads(tx.unseal(skill, "files")))
