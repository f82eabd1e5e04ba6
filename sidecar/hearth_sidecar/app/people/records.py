"""Each kind of row that goes into a person's export, and how it reads there."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sqlmodel import SQLModel, and_, col, column, or_, select

from hearth.wire import display, project_words
from hearth.wire.export import Record
from hearth.wire.i18n import one_line, say
from hearth.wire.orders import amount_words
from hearth_sidecar.core.approvals import records
from hearth_sidecar.core.approvals.tables import Approval
from hearth_sidecar.core.people.agent_tables import Agent, LessonSet, PersonaRevision, Skill
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.people.wording import time_words
from hearth_sidecar.core.policy import grants
from hearth_sidecar.core.policy.tables import Grant
from hearth_sidecar.features.agents import skills
from hearth_sidecar.features.browser.tables import BrowserLogin
from hearth_sidecar.features.connectors.order_tables import OrderCap
from hearth_sidecar.features.connectors.tables import Connection
from hearth_sidecar.features.follow_ups.tables import FollowUp
from hearth_sidecar.features.memory.tables import ListItem
from hearth_sidecar.features.messages.tables import HouseMessage
from hearth_sidecar.features.projects import access as projects
from hearth_sidecar.features.projects.tables import Project, ProjectEntry, ProjectMember
from hearth_sidecar.features.reports.tables import Brief, Report
from hearth_sidecar.features.research.tables import ResearchJob
from hearth_sidecar.features.schedule import reminders, schedules
from hearth_sidecar.features.schedule.tables import Reminder, Schedule
from hearth_sidecar.features.watches import watches
from hearth_sidecar.features.watches.tables import Watch
from hearth_sidecar.store.database import Transaction


@dataclass(frozen=True)
class Section:
    name: str  # of its heading, in the catalogue
    table: type[SQLModel]
    order: Any
    describe: Callable[[Transaction, Any, Person], Record | None]
    theirs: Callable[[str], Any] = lambda person_id: column("owner_id") == person_id


def _box(done: bool) -> str:
    return "☑" if done else "☐"


def _follow_up(tx: Transaction, row: FollowUp, person: Person) -> Record | None:
    if row.state not in ("OPEN", "DONE"):
        return None
    due = time_words(row.due_at, person) if row.due_at else ""
    title = f"{_box(row.state == 'DONE')} {tx.unseal(row, 'title')}"
    return Record(title, (due,), (("", tx.unseal(row, "detail")),))


def _reminder(tx: Transaction, row: Reminder, person: Person) -> Record:
    view = reminders.view(tx, row, person)
    sender = view.sender and say(person.language, "export.from", name=view.sender)
    to = view.to and say(person.language, "export.for", name=view.to)
    return Record(f"{_box(row.state == 'DONE')} {view.text}", (view.when, sender, to))


def _schedule(tx: Transaction, row: Schedule, person: Person) -> Record | None:
    if row.kind == "check" or row.state == "ARCHIVED":
        return None
    plan = schedules.plan_of(tx, row)
    fields = display.fields(plan.call, person.language) if plan.call else []
    title = f"⏸ {plan.title}" if row.state == "PAUSED" else plan.title
    call = display.call_title(plan.call, person.language) if plan.call else ""
    facts = (schedules.when_words(plan, person), call)
    return Record(title, facts, (("", plan.instruction), *fields))


def _brief(tx: Transaction, row: Brief, person: Person) -> Record | None:
    return Record(row.at) if row.at else None


def _list_item(tx: Transaction, row: ListItem, person: Person) -> Record:
    title = f"{_box(row.ticked_at is not None)} {tx.unseal(row, 'text')}"
    return Record(title, (tx.unseal(row, "list_name"),))


def _research(tx: Transaction, row: ResearchJob, person: Person) -> Record:
    question, answer = tx.unseal(row, "prompt"), tx.unseal(row, "result")
    title, done = one_line(question), row.status == "completed"
    texts = (("", question * (question != title)), (say(person.language, "export.answer"), answer))
    return Record(f"{_box(done)} {title}", (time_words(row.created_at, person),), texts)


def _report(tx: Transaction, row: Report, person: Person) -> Record:
    when = time_words(row.created_at, person)
    return Record(tx.unseal(row, "title"), (when,), (("", tx.unseal(row, "text")),))


def _message(tx: Transaction, row: HouseMessage, person: Person) -> Record:
    names = (tx.get(Person, one).name for one in (row.owner_id, row.recipient_id))
    when = time_words(row.created_at, person)
    return Record(" → ".join(names), (when,), (("", tx.unseal(row, "text")),))


def _watch(tx: Transaction, row: Watch, person: Person) -> Record | None:
    view = watches.view(tx, row)
    return Record(view.source, (view.account,)) if row.next_at is not None else None


def _agent(tx: Transaction, row: Agent, person: Person) -> Record | None:
    persona = "" if row.deleted else tx.unseal(row, "persona")
    is_made = not (row.deleted or row.is_default)
    return Record(row.name, (), (("", persona),)) if persona or is_made else None


def _earlier_persona(tx: Transaction, row: PersonaRevision, person: Person) -> Record | None:
    persona = tx.unseal(row, "persona")
    return Record(tx.get(Agent, row.agent_id).name, (), (("", persona),)) if persona else None


def _skill(tx: Transaction, row: Skill, person: Person) -> Record:
    facts = (tx.get(Agent, row.agent_id).name, tx.unseal(row, "description"))
    return Record(row.name, facts, tuple(skills.files_of(tx, row).items()))


def _lessons(tx: Transaction, row: LessonSet, person: Person) -> Record | None:
    facts, texts = (tx.get(Agent, row.agent_id).name,), (("", tx.unseal(row, "lessons")),)
    return Record(tx.unseal(row, "title"), facts, texts) if row.state == "ACCEPTED" else None


def _connection(tx: Transaction, row: Connection, person: Person) -> Record:
    return Record(tx.unseal(row, "label"), (row.connector_id,))


def _grant(tx: Transaction, row: Grant, person: Person) -> Record | None:
    if row.revoked_at is not None or row.expires_at <= tx.now:
        return None
    scope = display.scope_words(grants.view(tx, row).scope)
    return Record(display.tool_title(row.tool, person.language), (scope,))


def _order_cap(tx: Transaction, row: OrderCap, person: Person) -> Record:
    facts = (
        f"{say(person.language, f'field.cap_{name}')}: {amount_words(amount, row.currency)}"
        for name, amount in row.in_force
    )
    return Record(row.currency, tuple(facts))


def _action(tx: Transaction, row: Approval, person: Person) -> Record | None:
    """Orders are among these. What other kinds of card made is in a section of its own."""
    if row.kind != "tool" or row.state not in ("SUCCEEDED", "UNKNOWN"):
        return None
    call = records.call_of(tx, row)
    cost = amount_words(call.order.terms.amount, call.order.terms.currency) if call.order else ""
    doubt = say(person.language, "export.doubtful") if row.state == "UNKNOWN" else ""
    facts = (time_words(row.decided_at or row.created_at, person), cost, doubt)
    fields = tuple(display.fields(call, person.language))
    return Record(display.call_title(call, person.language), facts, fields)


def _login(tx: Transaction, row: BrowserLogin, person: Person) -> Record:
    return Record(tx.unseal(row, "site"))


def _project(tx: Transaction, row: Project, person: Person) -> Record:
    """Of a project that they have left, only what they wrote."""
    is_member = tx.db.get(ProjectMember, (row.id, person.id)) is not None
    entries = projects.readable(tx, projects.shown_entries(tx, row), person)
    lines = project_words.lines(one for one in entries if is_member or not one.author)
    return Record(projects.name_of(tx, row), (), (("", "\n".join(lines)),))


def _projects_of(person_id: str) -> Any:
    joined = select(ProjectMember.project_id).filter_by(person_id=person_id)
    written_in = select(ProjectEntry.project_id).filter_by(owner_id=person_id)
    return or_(col(Project.id).in_(joined), col(Project.id).in_(written_in))


def _reminders_of(person_id: str) -> Any:
    takes_turns = col(Reminder.turns).contains(person_id)
    return or_(Reminder.owner_id == person_id, Reminder.recipient_id == person_id, takes_turns)


def _messages_of(person_id: str) -> Any:
    arrived = col(HouseMessage.delivered_at).is_not(None)
    return or_(
        HouseMessage.owner_id == person_id, and_(HouseMessage.recipient_id == person_id, arrived)
    )


SECTIONS = (
    Section("follow_ups", FollowUp, FollowUp.created_at, _follow_up),
    Section("reminders", Reminder, Reminder.due_at, _reminder, _reminders_of),
    Section("schedules", Schedule, Schedule.created_at, _schedule),
    Section("brief", Brief, Brief.at, _brief, lambda person_id: Brief.id == person_id),
    Section("lists", ListItem, ListItem.position, _list_item),
    Section("projects", Project, Project.changed_at, _project, _projects_of),
    Section("research", ResearchJob, ResearchJob.position, _research),
    Section("reports", Report, Report.created_at, _report),
    Section("messages", HouseMessage, HouseMessage.created_at, _message, _messages_of),
    Section("watches", Watch, Watch.changed_at, _watch),
    Section("agents", Agent, Agent.created_at, _agent),
    Section("earlier_personas", PersonaRevision, PersonaRevision.revision, _earlier_persona),
    Section("skills", Skill, Skill.name, _skill),
    Section("lessons", LessonSet, LessonSet.created_at, _lessons),
    Section("connections", Connection, Connection.created_at, _connection),
    Section("logins", BrowserLogin, BrowserLogin.id, _login),
    Section("grants", Grant, Grant.created_at, _grant),
    Section("order_caps", OrderCap, OrderCap.currency, _order_cap),
    Section("actions", Approval, Approval.created_at, _action),
)
