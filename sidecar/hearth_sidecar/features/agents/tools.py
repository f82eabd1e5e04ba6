import base64
import json

from sqlmodel import col

from hearth.wire import agents as wire
from hearth.wire.base import Declined, Done, Speaker
from hearth_sidecar.core.approvals import asking
from hearth_sidecar.core.people import agents, directory, lookup
from hearth_sidecar.core.people.agent_tables import Agent, PersonaRevision
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.runs import conversations
from hearth_sidecar.core.runs.tables import Conversation, Run
from hearth_sidecar.features.ledger import tiers
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.tool_registry import Toolbox

from . import delegation, markdown, proposals, skills

tools = Toolbox()

_VERSIONS_SHOWN = 6


@tools.serve(wire.LIST_AGENTS)
def list_agents(tx: Transaction, request: Speaker) -> wire.Agents:
    person = directory.speaker(tx, request.account)
    current = agents.current(tx, person.id)
    return wire.Agents(
        agents=tuple(
            agents.view(tx, agent, person.id).model_copy(update={"current": agent is current})
            for agent in agents.usable(tx, person.id)
        )
    )


@tools.serve(wire.SHOW_AGENT)
def show_agent(tx: Transaction, request: wire.AgentRef) -> wire.AgentView:
    person = directory.speaker(tx, request.account)
    return agents.view(tx, agents.find(tx, person.id, request.agent), person.id)


@tools.serve(wire.CREATE_AGENT)
def create_agent(tx: Transaction, request: wire.CreateAgent) -> wire.AgentView:
    person = directory.speaker(tx, request.account)
    agent = agents.create(tx, person.id, request.name, request.persona, "chat")
    return agents.view(tx, agent, person.id)


@tools.serve(wire.CHANGE_AGENT)
def change_agent(tx: Transaction, request: wire.ChangeAgent) -> wire.AgentView:
    agent = _own_agent(tx, request)
    if request.restore_revision is not None:
        wanted = PersonaRevision.revision == request.restore_revision
        old = lookup.required(
            tx.first(PersonaRevision, PersonaRevision.agent_id == agent.id, wanted)
        )
        agents.set_persona(tx, agent, tx.unseal(old, "persona"))
    if request.persona is not None:
        agents.set_persona(tx, agent, request.persona)
    if request.tools is not None:
        agent.tools = json.dumps(request.tools)
    if request.collections is not None:
        agents.set_collections(agent, request.collections)
    if request.tier is not None:
        agent.tier = tiers.checked(tx, request.tier)
    if request.published is not None:
        if agent.is_default:
            raise Declined("agent.default_stays")
        agent.published = request.published
    agents.changed(tx, "agent.changed", agent, "chat")
    return agents.view(tx, agent, agent.owner_id)


@tools.serve(wire.DELETE_AGENT)
def delete_agent(tx: Transaction, request: wire.AgentRef) -> wire.AgentView:
    agent = _own_agent(tx, request)
    agents.delete(tx, agent, "chat")
    return agents.view(tx, agent, agent.owner_id)


@tools.serve(wire.USE_AGENT)
def use_agent(tx: Transaction, request: wire.AgentRef) -> wire.AgentView:
    person = directory.speaker(tx, request.account)
    agent = agents.find(tx, person.id, request.agent)
    agents.preference(tx, person.id).agent_id = agent.id
    return agents.view(tx, agent, person.id)


@tools.serve(wire.PERSONA_HISTORY)
def persona_history(tx: Transaction, request: wire.AgentRef) -> wire.PersonaHistory:
    own = PersonaRevision.agent_id == _own_agent(tx, request).id
    newest = tx.all(PersonaRevision, own, order=col(PersonaRevision.revision).desc())
    return wire.PersonaHistory(
        versions=tuple(
            wire.PersonaVersion(revision=old.revision, persona=tx.unseal(old, "persona"))
            for old in newest[:_VERSIONS_SHOWN]
        )
    )


@tools.serve(wire.PROPOSE_PERSONA)
def propose_persona(tx: Transaction, request: wire.ProposePersona) -> Done:
    run = tx.get(Run, request.run_id)
    person = tx.get(Person, run.person_id)
    asking.ask(tx, person, proposals.persona_call(tx, person, request.name, request.persona), run)
    return Done(ok=True)


@tools.serve(wire.OFFER_SKILL)
def offer_skill(tx: Transaction, request: wire.SkillPackage) -> Done:
    person = directory.speaker(tx, request.account)
    try:
        package = tx.aside(
            "skill", lambda _: markdown.skill_from_upload(base64.b64decode(request.base64))
        )
    except markdown.Malformed as problem:
        raise Declined("skill.unreadable", problem=str(problem)) from None
    agent = agents.owned(tx, person.id, "")
    asking.ask(tx, person, proposals.skill_call(agent, package, person))
    return Done(ok=True)


@tools.serve(wire.CHANGE_SKILL)
def change_skill(tx: Transaction, request: wire.ChangeSkill) -> Done:
    person = directory.speaker(tx, request.account)
    if request.action == "call":
        called = skills.named(tx, agents.find(tx, person.id, request.agent), request.skill)
        agents.preference(tx, person.id).next_skill_id = called.id
        return Done(ok=True)
    agent = _own_agent(tx, request)
    skill = skills.named(tx, agent, request.skill)
    if request.action == "remove":
        tx.db.delete(skill)
    else:
        skill.pinned = request.action == "pin"
    agents.changed(tx, "skill.changed", agent, "chat")
    return Done(ok=True)


@tools.serve(wire.LOAD_SKILLS)
def load_skills(tx: Transaction, request: wire.LoadSkills) -> wire.Skills:
    run = tx.get(Run, request.run_id)
    wanted = [skills.named(tx, tx.get(Agent, run.agent_id), name) for name in request.names]
    picked = [skill.id for skill in wanted if not skill.pinned]
    conversations.note(
        tx, tx.get(Conversation, run.conversation_id), run.person_id, "skill", picked
    )
    return wire.Skills(
        skills=tuple(
            wire.SkillText(name=one.name, files=skills.files_of(tx, one)) for one in wanted
        )
    )


@tools.serve(wire.DELEGATE)
def delegate(tx: Transaction, request: wire.Delegate) -> Done:
    delegation.hand_out(tx, tx.get(Run, request.run_id), request.tasks)
    return Done(ok=True)


@tools.serve(wire.STOP_WORK)
def stop_work(tx: Transaction, request: wire.StopWork) -> Done:
    delegation.stop(tx, directory.speaker(tx, request.account).id, request.chat)
    return Done(ok=True)


def _own_agent(tx: Transaction, request: wire.AgentRef) -> Agent:
    return agents.owned(tx, directory.speaker(tx, request.account).id, request.agent)
