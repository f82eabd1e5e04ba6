"""Which projects a person is in, and what they see of one."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlmodel import col, select

from hearth.wire import projects as wire
from hearth.wire.project_views import Colleague, Entry, ProjectChat, ProjectHead, ProjectView
from hearth.wire.spaces import SpaceFile
from hearth_sidecar.core.people import directory, lookup
from hearth_sidecar.core.people.agent_tables import Skill
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.runs import conversations
from hearth_sidecar.core.runs.tables import Conversation, Run
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.sealed import Unreadable

from .tables import Project, ProjectConversation, ProjectEntry, ProjectFile, ProjectMember

_MAX_CHATS_SHOWN = 5


@dataclass(frozen=True)
class Access:
    """Proof that a person is in a project."""

    person: Person
    project: Project
    member: ProjectMember

    @classmethod
    def of(cls, tx: Transaction, person: Person, project_id: str) -> "Access":
        """Private and missing look the same."""
        member = lookup.required(tx.db.get(ProjectMember, (project_id, person.id)))
        return cls(person, tx.get(Project, project_id), member)

    @property
    def is_owner(self) -> bool:
        return self.project.owner_id == self.person.id


def heads(tx: Transaction, person: Person) -> tuple[ProjectHead, ...]:
    theirs = select(ProjectMember.project_id).where(ProjectMember.person_id == person.id)
    found = []
    for row in tx.all(Project, col(Project.id).in_(theirs), order=col(Project.changed_at).desc()):
        owner = directory.name_unless_own(tx, row.owner_id, person.id)
        found.append(ProjectHead(id=row.id, name=name_of(tx, row), owner=owner))
    return tuple(found)


def name_of(tx: Transaction, project: Project) -> str:
    try:
        return tx.unseal(project, "name")
    except Unreadable:  # a damaged name must not cost its members every turn, nor the notes
        return project.id


def view(tx: Transaction, access: Access, run: Run | None = None) -> ProjectView:
    person, project = access.person, access.project
    link = tx.db.get(ProjectConversation, run.conversation_id) if run else None
    here = link if link and link.project_id == project.id else None
    skills = tx.all(Skill, col(Skill.id).in_(access.member.skill_ids.split()))
    return ProjectView(
        id=project.id,
        name=name_of(tx, project),
        owner=directory.name_unless_own(tx, project.owner_id, person.id),
        revision=project.last_revision,
        entries=readable(tx, shown_entries(tx, project), person),
        others=others(tx, access),
        skills=tuple(sorted({skill.name for skill in skills})),
        chats=() if run else _chats(tx, access),
        opened_at=here.opened_at if here else 0,
        chosen_at=here.chosen_at if here else 0,
    )


def others(tx: Transaction, access: Access) -> tuple[Colleague, ...]:
    ids = select(ProjectMember.person_id).where(ProjectMember.project_id == access.project.id)
    where = (col(Person.id).in_(ids), Person.id != access.person.id)
    people = tx.all(Person, *where, order=col(Person.created_at))
    return tuple(Colleague(id=one.id, name=one.name) for one in people)


def shown_entries(tx: Transaction, project: Project) -> list[ProjectEntry]:
    rows = tx.all(ProjectEntry, ProjectEntry.project_id == project.id, ProjectEntry.shown_since > 0)
    return sorted(rows, key=lambda row: (row.kind != "instruction", row.position, row.number))


def readable(tx: Transaction, rows: Iterable[ProjectEntry], reader: Person) -> tuple[Entry, ...]:
    def entry(row: ProjectEntry) -> Entry:
        fields = {
            "number": row.number,
            "kind": row.kind,
            "text": tx.unseal(row, "text"),
            "author": directory.name_unless_own(tx, row.owner_id, reader.id),
            "file": row.file_id and wire.FILE + row.file_id,
        }
        return Entry.model_validate(fields)

    return tuple(lookup.undamaged((row for row in rows if may_see(row, reader)), entry))


def may_see(row: ProjectEntry, reader: Person) -> bool:
    return not row.withdrawn or row.owner_id == reader.id


def file_for(tx: Transaction, run: Run, handle: str) -> SpaceFile | None:
    """A project's file, if it is in a project of this run's person and the room is theirs alone."""
    file_id = handle.removeprefix(wire.FILE)
    if not file_id or file_id == handle or conversations.room_of_run(tx, run).kind != "direct":
        return None
    entry = tx.first(ProjectEntry, ProjectEntry.file_id == file_id, ProjectEntry.shown_since > 0)
    if entry is None or tx.db.get(ProjectMember, (entry.project_id, run.person_id)) is None:
        return None
    content = tx.unseal(tx.get(ProjectFile, file_id), "content")
    return SpaceFile(name=tx.unseal(entry, "text"), base64=content)


def _chats(tx: Transaction, access: Access) -> tuple[ProjectChat, ...]:
    linked = select(ProjectConversation.conversation_id).filter_by(
        project_id=access.project.id, person_id=access.person.id
    )
    rows = tx.all(
        Conversation, col(Conversation.id).in_(linked), order=col(Conversation.created_at).desc()
    )
    return tuple(
        ProjectChat(
            id=row.id,
            session_id=row.session_id,
            platform=conversations.room_of(row).platform,
            began_at=row.created_at,
        )
        for row in rows[:_MAX_CHATS_SHOWN]
    )
