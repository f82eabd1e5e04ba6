"""The contacts in the store: reading, finding and changing them."""

import re
from typing import Any

from sqlmodel import col, func, or_, select

from hearth.wire import contacts as wire
from hearth.wire.base import Declined
from hearth.wire.calls import Call, Destination
from hearth.wire.household import name_words
from hearth_sidecar.core.people import directory, lookup
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.tables import HOUSE

from .tables import Contact

_MAX_LABELLED_RECIPIENTS = 30
_MAX_LABEL_CHARACTERS = 40


def details_of(tx: Transaction, row: Contact) -> wire.ContactDetails:
    return wire.ContactDetails.model_validate_json(tx.unseal(row, "details"))


def view(tx: Transaction, row: Contact, reader_id: str) -> wire.ContactView:
    return wire.ContactView(
        id=row.id,
        details=details_of(tx, row),
        shared=row.shared,
        shared_by=directory.name_unless_own(tx, row.owner_id, reader_id),
        imported=row.imported,
    )


def read(tx: Transaction, reader_id: str, *where: Any) -> list[wire.ContactView]:
    """Those of these contacts that the reader may see, without any that is damaged."""
    rows = tx.all(Contact, _visible_to(reader_id), *where)
    return lookup.undamaged(rows, lambda row: view(tx, row, reader_id))


def own(tx: Transaction, owner_id: str) -> list[wire.ContactDetails]:
    return [one.details for one in read(tx, owner_id, Contact.owner_id == owner_id)]


def search(tx: Transaction, reader_id: str, query: str, *where: Any) -> list[wire.ContactView]:
    """The contacts that fit the most words of the query. One's own come first."""
    wanted = name_words(query)

    def fit(contact: wire.ContactView) -> int:
        name, numbers = name_words(contact.details.name), contact.details.phones
        words = (*name_words(" ".join(contact.details.lines)), *map(wire.recipient_key, numbers))
        return sum(any(word.startswith(one) for word in words) + (one in name) for one in wanted)

    fits = [(fit(one), one) for one in read(tx, reader_id, *where)]
    best = max((points for points, _ in fits), default=0)
    found = [one for points, one in fits if points * 2 > best or not wanted]
    return sorted(found, key=lambda one: (bool(one.shared_by), one.details.name.casefold()))


def named(tx: Transaction, owner: Person, name: str) -> Contact | None:
    same = col(Contact.hashes).contains(tx.fingerprint(HOUSE, _name_key(name)))
    return tx.first(Contact, Contact.owner_id == owner.id, same, order=col(Contact.created_at))


def fill(tx: Transaction, row: Contact, details: wire.ContactDetails) -> Contact:
    keys = (_name_key(details.name), *map(wire.recipient_key, (*details.phones, *details.emails)))
    row.hashes = " ".join(tx.fingerprint(HOUSE, key) for key in keys)
    tx.seal(row, "details", details.model_dump_json())
    return row


def check_room(tx: Transaction, owner: Person, more: int) -> None:
    held = tx.db.exec(select(func.count()).where(Contact.owner_id == owner.id)).one()
    if held + more > wire.MAX_CONTACTS:
        raise Declined("contact.too_many", limit=f"{wire.MAX_CONTACTS:,}")


def labelled(tx: Transaction, person: Person, call: Call) -> Call:
    """The call, with each recipient who is a contact marked as one."""
    first = call.destinations[:_MAX_LABELLED_RECIPIENTS]
    marked = (*(_labelled(tx, person, one) for one in first), *call.destinations[len(first) :])
    return call.model_copy(update={"destinations": marked})


def _labelled(tx: Transaction, person: Person, destination: Destination) -> Destination:
    if destination.origin == "typed":
        return destination
    hashed = tx.fingerprint(HOUSE, wire.recipient_key(destination.value))
    found = read(tx, person.id, col(Contact.hashes).contains(hashed))
    if not found:
        return destination
    contact = min(found, key=lambda one: bool(one.shared_by))
    # Letters only: this stands in Hearth's own line, where a link or a command could be tapped.
    name = " ".join(re.findall(r"[^\W_]+", contact.details.name))[:_MAX_LABEL_CHARACTERS]
    origin = "shared_contact" if contact.shared_by else "contact"
    return Destination(value=destination.value, origin=origin, contact=name)


def _visible_to(reader_id: str) -> Any:
    active = select(Person.id).where(Person.status == "active")
    shared = col(Contact.shared) & col(Contact.owner_id).in_(active)
    return or_(Contact.owner_id == reader_id, shared)


def _name_key(name: str) -> str:
    words = name_words(name) or (name,)
    return f"\n{' '.join(words)}"  # no recipient's key starts like this
