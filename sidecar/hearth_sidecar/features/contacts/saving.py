"""Saving a contact or a nickname: at once when it is the person's own words, else after a card."""

import json

from hearth.wire import contacts as wire
from hearth.wire.base import Declined
from hearth.wire.calls import Call, encode_arguments
from hearth.wire.i18n import quoted, say
from hearth_sidecar.core.approvals import asking
from hearth_sidecar.core.approvals.handlers import Approved, CardHandler
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.people import lookup, nicknames
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.people.wording import button
from hearth_sidecar.core.runs import receipts
from hearth_sidecar.core.runs.conversations import is_tainted
from hearth_sidecar.core.runs.tables import Run
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.sealed import new_id

from . import book
from .tables import Contact


def offer_contact(tx: Transaction, run: Run, request: wire.SaveContact) -> bool:
    """Save the contact or ask about it. True when a card was sent."""
    owner = tx.get(Person, run.person_id)
    row, details = book.named(tx, owner, request.details.name), request.details
    if row:
        changed = details.model_dump(exclude={"name"}, exclude_defaults=True)
        details = book.details_of(tx, row).model_copy(update=changed)
    elif len(details.lines) == 1:
        raise Declined("contact.none")
    shared = request.shared or bool(row and row.shared)
    # Outside text could ask for the sharing, and an old contact holds more than was just typed.
    shares_more = request.shared and (not row.shared if row else is_tainted(tx, run))
    if request.is_typed and not shares_more:
        _save(tx, owner, details, shared, run)
        return False
    shown = details.model_dump(exclude_defaults=True)
    if shared:
        shown["seen_by"] = say(owner.language, "contact.for_household")
    _ask(tx, owner, run, shown, "contact_shared" if request.is_typed else "contact_words")
    return True


def offer_nickname(tx: Transaction, run: Run, request: wire.SaveNickname) -> bool:
    """Save the word or ask about it. True when a card was sent."""
    owner = tx.get(Person, run.person_id)
    person = nicknames.resolve(tx, owner, request.housemate)
    is_meant = not is_tainted(tx, run) or nicknames.is_named(tx, owner, person, request.typed)
    if request.is_typed and is_meant:
        _save_nickname(tx, owner, person, request.word, run)
        return False
    shown = {"nickname": request.word, "housemate": person.name}
    _ask(tx, owner, run, shown, "contact_words", person.id)
    return True


def undo(tx: Transaction, owner: Person, batch: str) -> None:
    made = (Contact.owner_id == owner.id, Contact.batch == batch)
    row = lookup.required(tx.first(Contact, *made) if batch else None)
    if row.before is None:
        tx.delete_all(Contact, *made)
        tx.after_release["erase"] = tx.store.erase_leftovers
    else:
        before = wire.ContactView.model_validate_json(tx.unseal(row, "before"))
        book.fill(tx, row, before.details)
        row.shared, row.before, row.batch = row.shared and before.shared, None, ""
    chain.record(tx, "contact.undone", person_id=owner.id)


def tell_saved(tx: Transaction, owner: Person, row: Contact, run: Run | None = None) -> None:
    buttons = [button(owner, "contact.undo", f"/contacts undo {row.batch}")]
    if not row.shared:
        buttons.append(button(owner, "contact.share", f"/contacts share {row.id}"))
    message = "contact.saved_shared" if row.shared else "contact.saved"
    text = quoted("\n".join(book.details_of(tx, row).lines))
    receipts.send(tx, run, owner, message, (tuple(buttons),), text=text)


def _save(
    tx: Transaction, owner: Person, details: wire.ContactDetails, shared: bool, run: Run | None
) -> None:
    if row := book.named(tx, owner, details.name):
        tx.seal(row, "before", book.view(tx, row, owner.id).model_dump_json())
    else:
        book.check_room(tx, owner, 1)
        row = tx.add(Contact(owner_id=owner.id, created_at=tx.now))
    row.shared, row.batch = shared, new_id()
    book.fill(tx, row, details)
    chain.record(tx, "contact.saved", person_id=owner.id, subject=row.id)
    tell_saved(tx, owner, row, run)


def _save_nickname(
    tx: Transaction, owner: Person, person: Person, word: str, run: Run | None
) -> None:
    nicknames.add(tx, owner, person, word)
    chain.record(tx, "nickname.saved", person_id=owner.id)
    command = f"/household forget {person.id}"
    forget = button(owner, "household.forget_words", command, name=person.name)
    words = {"name": person.name, "text": quoted(word)}
    receipts.send(tx, run, owner, "household.nickname_saved", ((forget,),), in_room=False, **words)


def _ask(
    tx: Transaction, owner: Person, run: Run, shown: object, why: str, person_id: str = ""
) -> None:
    arguments = encode_arguments(shown)
    call = Call(
        kind="contact", tool="contact_save", arguments=arguments, why=why, subject=person_id
    )
    asking.ask(tx, owner, call, run)


def _save_approved(tx: Transaction, yes: Approved) -> bool:
    shown = json.loads(yes.call.arguments)
    if not yes.call.subject:
        details = wire.ContactDetails.model_validate(shown)
        _save(tx, yes.requester, details, "seen_by" in shown, None)
        return True
    person = tx.get(Person, yes.call.subject)
    if person.status == "active":
        _save_nickname(tx, yes.requester, person, shown["nickname"], None)
    return person.status == "active"


CARD = CardHandler("contact", _save_approved, sends_receipt="on_success", erases_arguments=True)
