"""Contacts that a person sends as a card or a file, and the file that they can take away."""

import base64
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from sqlalchemy import insert

from hearth.wire import contacts as wire
from hearth.wire.base import Declined
from hearth.wire.i18n import one_line, quoted, say
from hearth.wire.outbox import Notice
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.people import directory, nicknames
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.people.wording import button
from hearth_sidecar.core.runs import receipts
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.sealed import new_id

from . import book, saving, vcards
from .tables import Contact

_MAX_NAMES_CHARACTERS = 300  # on a receipt


class _Import(NamedTuple):
    rows: list[dict[str, object]]
    names: str
    skipped: int


def import_contacts(tx: Transaction, owner: Person, request: wire.ImportContacts) -> None:
    """Add what is new, privately. A file never changes a contact that is there."""
    rows, names, skipped = tx.aside("contacts", lambda tx: _prepare(tx, owner.id, request))
    if not rows:
        receipts.send(tx, None, owner, "contact.known", text=names)
        return
    book.check_room(tx, owner, len(rows))
    tx.execute(insert(Contact), rows)
    chain.record(tx, "contact.imported", person_id=owner.id, subject=str(len(rows)))
    if len(rows) == 1 and not skipped:
        saving.tell_saved(tx, owner, tx.get(Contact, str(rows[0]["id"])))
    elif chat := directory.direct_chat(tx, owner):
        message = "contact.saved" if len(rows) == 1 else "contact.imported"
        text = say(owner.language, message, count=len(rows), text=names)
        if skipped:
            text += "\n" + say(owner.language, "contact.skipped", count=skipped)
        undo = button(owner, "contact.undo", f"/contacts undo {rows[0]['batch']}")
        receipts.add(tx, None, owner, Notice(to=chat, text=text, buttons=((undo,),)))


def exported(tx: Transaction, person: Person) -> str:
    """A person's contacts and nicknames as vCards. Empty for someone with neither."""
    words = nicknames.used_by(tx, person).items()
    pairs = [(tx.get(Person, whom).name, word) for whom, found in words for word in found]
    return vcards.write(book.own(tx, person.id), pairs)


def _prepare(tx: Transaction, owner_id: str, request: wire.ImportContacts) -> _Import:
    data = base64.b64decode(request.base64)
    sent = [_completed(request.contact, data)] if request.contact else vcards.read(data)
    usable = [one for one in dict.fromkeys(sent) if len(one.lines) > 1]
    if not usable:
        raise Declined("contact.empty")
    known, batch = set(book.own(tx, owner_id)), new_id()
    new = [one for one in usable if one not in known]
    if len(new) > wire.MAX_CONTACTS:
        raise Declined("contact.too_many", limit=f"{wire.MAX_CONTACTS:,}")
    blank = partial(Contact, owner_id=owner_id, imported=True, batch=batch, created_at=tx.now)
    rows = [book.fill(tx, blank(), one).model_dump() for one in new]
    names = one_line(", ".join(one.name for one in new or usable), _MAX_NAMES_CHARACTERS)
    return _Import(rows, quoted(names), len(sent) - len(new))


def _completed(contact: wire.ContactDetails, vcard: bytes) -> wire.ContactDetails:
    """A chat app's contact, with what its vCard adds. That part is optional, and may be cut off."""
    with suppress(Declined):
        for card in vcards.read(vcard)[:1]:
            phones = {wire.recipient_key(one): one for one in (*contact.phones, *card.phones)}
            return card.model_copy(update={"name": contact.name, "phones": (*phones.values(),)})
    return contact
