"""What a job has left in the household, as lines of text that its patterns can match."""

from collections.abc import Iterator
from datetime import datetime
from zoneinfo import ZoneInfo

from hearth.wire.schedule import Plan
from hearth_sidecar.core.people.agent_tables import Agent
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.features.contacts.tables import Contact
from hearth_sidecar.features.follow_ups.tables import FollowUp
from hearth_sidecar.features.memory.tables import ListItem, Memory
from hearth_sidecar.features.messages.tables import HouseMessage
from hearth_sidecar.features.reports.tables import Brief
from hearth_sidecar.features.research.tables import ResearchJob
from hearth_sidecar.features.schedule.tables import Reminder, Schedule
from hearth_sidecar.features.watches import watches
from hearth_sidecar.store.database import Transaction


def lines_of(tx: Transaction, owner: Person) -> Iterator[str]:
    def text(row: Memory | ListItem | Contact | FollowUp | ResearchJob | Agent, *of: str) -> str:
        return " ".join(tx.unseal(row, column) or "" for column in of)

    for memory in tx.all(Memory, Memory.owner_id == owner.id, Memory.status == "ACCEPTED"):
        yield f"memory of {owner.name}: {text(memory, 'title', 'content')}"
    for item in tx.all(ListItem, ListItem.owner_id == owner.id):
        if item.ticked_at is None:
            yield f"list {text(item, 'list_name') or 'shopping'}: {text(item, 'text')}"
    for reminder in tx.all(Reminder, Reminder.owner_id == owner.id, Reminder.state == "WAITING"):
        yield _reminder(tx, reminder, ZoneInfo(owner.timezone))
    for task in tx.all(Schedule, Schedule.owner_id == owner.id, Schedule.state == "ACTIVE"):
        plan = Plan.model_validate_json(tx.unseal(task, "plan"))
        due = datetime.fromtimestamp(task.next_at or 0, ZoneInfo(task.timezone))
        how_often = "repeats" if task.repeats else "once"
        yield f"task: {due:%a %H:%M}, {how_often}: {plan.title} {plan.instruction}"
    for brief in tx.all(Brief, Brief.person_id == owner.id):
        if brief.at:
            yield f"brief: {brief.at}"
    for message in tx.all(HouseMessage, HouseMessage.owner_id == owner.id):
        recipient = tx.get(Person, message.recipient_id)
        yield f"message to {recipient.name}: {tx.unseal(message, 'text')}"
    for contact in tx.all(Contact, Contact.owner_id == owner.id):
        yield f"contact: {text(contact, 'details')}"
    for follow_up in tx.all(FollowUp, FollowUp.owner_id == owner.id):
        if kind := {"OPEN": "follow-up", "PROPOSED": "suggestion"}.get(follow_up.state):
            yield f"{kind}: {text(follow_up, 'title')}"
    for job in tx.all(ResearchJob, ResearchJob.owner_id == owner.id):
        yield f"research: {text(job, 'prompt')}"
    for watch in watches.active(tx, owner.id):
        yield f"watch: {watches.state_of(tx, watch).plan.source}"
    for agent in tx.all(Agent, Agent.owner_id == owner.id):
        if not agent.is_default:
            yield f"agent: {agent.name} {text(agent, 'persona')}"


def _reminder(tx: Transaction, row: Reminder, zone: ZoneInfo) -> str:
    made, due = (datetime.fromtimestamp(at, zone) for at in (row.created_at, row.due_at))
    whom = "the group" if row.group else tx.get(Person, row.recipient_id).name
    repeats = f", every {row.rule.every} {row.rule.unit}" if row.rule else ""
    return (
        f"{'chore' if row.chore else 'reminder'} for {whom}{' in turns' * bool(row.turns)}, "
        f"day {(due.date() - made.date()).days} {due:%a %H:%M %m-%d}, "
        f"in {round(round((row.due_at - row.created_at) / 60), -1)} minutes{repeats}: "
        f"{tx.unseal(row, 'text')}"
    )
