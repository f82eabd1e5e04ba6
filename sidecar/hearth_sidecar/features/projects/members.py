"""Making and deleting projects, and letting people in and out."""

from sqlmodel import col

from hearth.wire import projects as wire
from hearth.wire.base import Declined
from hearth.wire.i18n import quoted
from hearth.wire.project_words import button
from hearth_sidecar.core.people import directory, lookup
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.sealed import new_id

from .access import Access, heads, name_of, others, shown_entries
from .tables import (
    Project,
    ProjectConversation,
    ProjectEntry,
    ProjectFile,
    ProjectMember,
    ProjectRevision,
)

_ID_LENGTH = 12  # a button holds 64 bytes


def check_new(tx: Transaction, owner: Person, name: str) -> None:
    own = [head.name.casefold() for head in heads(tx, owner) if not head.owner]
    if name.casefold() in own:
        raise Declined("project.name_taken")
    if len(own) >= wire.MAX_PROJECTS:
        raise Declined("project.too_many", limit=str(wire.MAX_PROJECTS))


def create(tx: Transaction, owner: Person, name: str) -> Access:
    check_new(tx, owner, name)
    project = tx.add(Project(id=new_id()[:_ID_LENGTH], owner_id=owner.id, changed_at=tx.now))
    tx.seal(project, "name", name)
    return Access(owner, project, tx.add(ProjectMember(project_id=project.id, person_id=owner.id)))


def candidates(tx: Transaction, access: Access) -> list[Person]:
    """Those whom the owner could let in."""
    _check_owner(access)
    inside = {access.person.id, *(one.id for one in others(tx, access))}
    return [one for one in directory.active(tx) if one.id not in inside]


def newcomer(tx: Transaction, access: Access, person_id: str) -> Person:
    named = (one for one in candidates(tx, access) if one.id == person_id)
    return lookup.first(named, "project.cannot_join")


def has_unseen_words(tx: Transaction, access: Access, seen_revision: int) -> bool:
    """Whether it has gained an entry, by any hand, since its owner was shown what they share."""
    return any(row.shown_since > seen_revision for row in shown_entries(tx, access.project))


def let_in(tx: Transaction, access: Access, person: Person) -> None:
    project = access.project
    since = project.last_revision
    tx.add(ProjectMember(project_id=project.id, person_id=person.id, since_revision=since))
    buttons = (
        button(person.language, "project.use", "use", project.id),
        button(person.language, "project.show", "show", project.id),
    )
    words = {"name": access.person.name, "text": quoted(name_of(tx, project))}
    directory.notify(tx, person, "project.invited", (buttons,), quiet=False, **words)


def let_out(tx: Transaction, access: Access, person_id: str) -> None:
    """The owner takes someone out, or a member leaves. What they wrote stays."""
    if person_id != access.person.id:
        _check_owner(access)
    member = tx.db.get(ProjectMember, (access.project.id, person_id))
    if member is None or person_id == access.project.owner_id:
        raise Declined("chat.not_found")
    tx.db.delete(member)
    tx.delete_all(
        ProjectConversation,
        ProjectConversation.project_id == access.project.id,
        ProjectConversation.person_id == person_id,
    )


def delete(tx: Transaction, access: Access) -> None:
    _check_owner(access)
    text = quoted(name_of(tx, access.project))
    for other in others(tx, access):
        person = tx.get(Person, other.id)
        directory.notify(tx, person, "project.deleted", quiet=True, text=text)
    _erase(tx, [access.project.id])
    tx.after_release["erase"] = tx.store.erase_leftovers


def erase_person(tx: Transaction, person: Person) -> None:
    """Erase a person's projects, and what they wrote in others'."""
    _erase(tx, [row.id for row in tx.all(Project, Project.owner_id == person.id)])
    for written in (ProjectEntry, ProjectFile):
        tx.delete_all(written, written.owner_id == person.id)
    for joined in (ProjectMember, ProjectConversation):
        tx.delete_all(joined, joined.person_id == person.id)


def _erase(tx: Transaction, ids: list[str]) -> None:
    for table in (ProjectMember, ProjectEntry, ProjectFile, ProjectRevision, ProjectConversation):
        tx.delete_all(table, col(table.project_id).in_(ids))
    tx.delete_all(Project, col(Project.id).in_(ids))


def _check_owner(access: Access) -> None:
    if not access.is_owner:
        raise Declined("project.owner_only")
