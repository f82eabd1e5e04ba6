"""Disabling and removing people."""

from sqlmodel import or_, update

from hearth.wire.languages import SOURCE_LANGUAGE
from hearth.wire.runs import Room
from hearth_sidecar.app import card_table
from hearth_sidecar.app.now import now as attention
from hearth_sidecar.base.errors import OperatorError
from hearth_sidecar.core.approvals import asking
from hearth_sidecar.core.approvals.tables import Approval, CardCopy
from hearth_sidecar.core.feedback.tables import FeedbackEvent
from hearth_sidecar.core.outbox.tables import OutboxRow
from hearth_sidecar.core.people import directory, membership, nicknames
from hearth_sidecar.core.people.agent_tables import (
    Agent,
    Delegation,
    LessonSet,
    PersonaRevision,
    Skill,
)
from hearth_sidecar.core.people.tables import Account, Guardianship, Invite, Person
from hearth_sidecar.core.policy import grants
from hearth_sidecar.core.policy.tables import Grant
from hearth_sidecar.core.runs.tables import Conversation, Errand, TurnNote
from hearth_sidecar.features.ai_accounts import accounts as ai_accounts
from hearth_sidecar.features.browser.tables import BrowserLogin
from hearth_sidecar.features.checks.tables import Check, CheckPreference, Topic
from hearth_sidecar.features.connectors import connections, order_guard
from hearth_sidecar.features.connectors.tables import Connection
from hearth_sidecar.features.contacts.tables import Contact
from hearth_sidecar.features.dreams.tables import WeeklyDream
from hearth_sidecar.features.memory import jobs as memory_jobs
from hearth_sidecar.features.memory.tables import DreamChange
from hearth_sidecar.features.messages.tables import HouseMessage
from hearth_sidecar.features.projects import members as projects
from hearth_sidecar.features.reports.tables import Brief, Report
from hearth_sidecar.features.research import jobs as research
from hearth_sidecar.features.schedule import reminders, undo
from hearth_sidecar.features.schedule.tables import Schedule, Slot
from hearth_sidecar.features.spaces import folders
from hearth_sidecar.features.watches.tables import Watch
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.tables import DataKey


def disable(tx: Transaction, person: Person) -> None:
    _shut_out(tx, person)
    membership.changed(tx, "person.disabled", person)


def enable(tx: Transaction, person: Person) -> None:
    person.status = "active"
    asking.reroute(tx)
    membership.changed(tx, "person.enabled", person)


def remove(tx: Transaction, person: Person) -> None:
    """Delete the person's rows and destroy their key, which also shreds any copy of those rows."""
    _shut_out(tx, person)
    person.status = "removed"
    for connection in tx.all(Connection, Connection.owner_id == person.id):
        connections.disconnect(tx, connection, "cli")
    ai_accounts.disconnect(tx, person.id, "cli")
    for table in (Approval, Delegation, Errand, Grant, PersonaRevision, Skill, LessonSet, TurnNote):
        tx.delete_all(table, table.owner_id == person.id)
    for owned in (Schedule, Slot, Report, Check, Topic, Watch, DreamChange, BrowserLogin, Contact):
        tx.delete_all(owned, owned.owner_id == person.id)
    for about in (FeedbackEvent, CheckPreference, WeeklyDream, Brief):
        tx.delete_all(about, about.person_id == person.id)
    memory_jobs.erase_owner(tx, person.id)
    nicknames.erase(tx, person)
    projects.erase_person(tx, person)
    tx.delete_all(
        HouseMessage,
        or_(HouseMessage.owner_id == person.id, HouseMessage.recipient_id == person.id),
    )
    attention.erase(tx, person)
    research.erase(tx, person)
    order_guard.erase(tx, person.id)
    for agent in tx.all(Agent, Agent.owner_id == person.id):
        agent.name, agent.persona, agent.published, agent.deleted = "removed", None, False, True
    tx.delete_all(Account, Account.person_id == person.id)
    tx.delete_all(
        Guardianship, or_(Guardianship.child_id == person.id, Guardianship.guardian_id == person.id)
    )
    _anonymise(tx, person)
    tx.delete_all(DataKey, DataKey.owner_id == person.id)
    membership.changed(tx, "person.removed", person)
    space = folders.Folders.of(tx.store.home, person.id)
    tx.after_release[f"erase {space.id}"] = lambda: folders.erase(space.path)
    tx.after_release["erase"] = tx.store.erase_leftovers


def end_cards_and_grants(tx: Transaction, person: Person, channel: str) -> None:
    for approval in tx.all(Approval, Approval.owner_id == person.id, Approval.state == "PENDING"):
        card_table.withdraw(tx, approval, channel)
    for grant in grants.live(tx, Grant.owner_id == person.id):
        grants.revoke(tx, grant, channel)


def _shut_out(tx: Transaction, person: Person) -> None:
    active = directory.active(tx)
    if [other for other in active if other.role == "admin"] == [person] and len(active) > 1:
        raise OperatorError(f"{person.name} is the only admin. Add another admin first.")
    person.status = "disabled"
    end_cards_and_grants(tx, person, "cli")
    reminders.leave(tx, person)
    undo.void_all(tx)  # a housemate's may hold this person's reminder
    tx.delete_all(CardCopy, CardCopy.approver_id == person.id)
    tx.delete_all(Invite, or_(Invite.person_id == person.id, Invite.invited_by == person.id))
    tx.delete_all(OutboxRow, OutboxRow.owner_id == person.id)
    asking.reroute(tx)


def _anonymise(tx: Transaction, person: Person) -> None:
    """Blank what a removed person's remaining rows say of them. The audit refers to those rows."""
    person.name, person.import_from = f"(removed {person.id[:6]})", ""
    person.timezone, person.language = "UTC", SOURCE_LANGUAGE
    nowhere = Room(kind="direct", platform="", chat_id="").model_dump_json()
    tx.execute(update(Conversation).filter_by(person_id=person.id).values(room=nowhere))
