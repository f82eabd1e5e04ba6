"""The household menu's tools: who is who, and an admin's changes to roles and guardians."""

from sqlmodel import or_

from hearth.wire import household as wire
from hearth.wire.base import Declined, Speaker
from hearth.wire.i18n import say
from hearth_sidecar.core.approvals import asking
from hearth_sidecar.core.people import directory, lookup, membership, nicknames
from hearth_sidecar.core.people.tables import Guardianship, Person
from hearth_sidecar.features.ai_accounts import accounts as ai_accounts
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.tool_registry import Toolbox

from . import offboarding

tools = Toolbox()


@tools.serve(wire.LIST_HOUSEHOLD)
def list_household(tx: Transaction, request: Speaker) -> wire.Household:
    words = nicknames.used_by(tx, directory.speaker(tx, request.account))
    ties = tx.all(Guardianship)
    return wire.Household(
        people=tuple(
            wire.Relative(
                id=one.id,
                name=one.name,
                role=one.role,
                guardian_ids=tuple(tie.guardian_id for tie in ties if tie.child_id == one.id),
                nicknames=tuple(words[one.id]),
            )
            for one in directory.active(tx)
        )
    )


@tools.serve(wire.FORGET_NICKNAMES)
def forget_nicknames(tx: Transaction, request: wire.PersonRef) -> wire.Household:
    nicknames.forget(tx, directory.speaker(tx, request.account), _active(tx, request.id))
    return list_household(tx, request)


@tools.serve(wire.SET_ROLE)
def set_role(tx: Transaction, request: wire.SetRole) -> wire.Household:
    admin, person = directory.speaking_admin(tx, request.account), _active(tx, request.id)
    if person.role == request.role:
        return list_household(tx, request)
    operator, person.role = directory.operator(tx), request.role
    if directory.operator(tx) is not operator:  # which also keeps the last admin
        raise Declined("household.operator_stays")
    either = or_(Guardianship.child_id == person.id, Guardianship.guardian_id == person.id)
    was_child = Guardianship.child_id == person.id
    ended = tx.all(Guardianship, either if person.role == "child" else was_child)
    told = {person.id, *(one for tie in ended for one in (tie.child_id, tie.guardian_id))}
    for tie in ended:
        tx.db.delete(tie)
    if person.role == "child":
        _end_adult_rights(tx, person)
    asking.reroute(tx)
    membership.changed(tx, "person.role", person, subject=person.role, by=admin)
    for reader in _readers(tx, told, admin):
        role = say(reader.language, f"household.role_{person.role}")
        directory.notify(
            tx, reader, "household.role_changed", admin=admin.name, name=person.name, role=role
        )
    return list_household(tx, request)


@tools.serve(wire.SET_GUARDIAN)
def set_guardian(tx: Transaction, request: wire.SetGuardian) -> wire.Household:
    admin = directory.speaking_admin(tx, request.account)
    child, adult = _active(tx, request.id), _active(tx, request.guardian_id)
    if child.role != "child" or adult.role == "child":
        raise Declined("household.guardian_roles")
    tie = tx.db.get(Guardianship, (child.id, adult.id))
    if bool(tie) == request.is_guardian:
        return list_household(tx, request)
    if tie:
        tx.db.delete(tie)
    else:
        tx.add(Guardianship(child_id=child.id, guardian_id=adult.id))
    change = "removed" if tie else "added"
    asking.reroute(tx)
    membership.changed(tx, f"guardian.{change}", child, subject=adult.id, by=admin)
    message = f"household.guardian_{change}"
    for reader in _readers(tx, {child.id, adult.id}, admin):
        directory.notify(
            tx, reader, message, admin=admin.name, name=child.name, guardian=adult.name
        )
    return list_household(tx, request)


def _end_adult_rights(tx: Transaction, person: Person) -> None:
    """What they asked as an adult must not reach a guardian, nor run without one."""
    offboarding.end_cards_and_grants(tx, person, "chat")
    ai_accounts.disconnect(tx, person.id, "chat")


def _readers(tx: Transaction, ids: set[str], admin: Person) -> list[Person]:
    return [one for one in directory.everyone(tx) if one.id in ids - {admin.id}]


def _active(tx: Transaction, person_id: str) -> Person:
    return lookup.first(one for one in directory.active(tx) if one.id == person_id)
