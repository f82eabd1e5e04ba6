from hearth.wire import contacts as wire
from hearth.wire.base import Declined, Done
from hearth.wire.memory import HOUSEMATE
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.people import directory, group, lookup
from hearth_sidecar.core.runs import conversations
from hearth_sidecar.core.runs.tables import Run
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.tool_registry import Toolbox

from . import book, import_export, saving
from .tables import Contact

tools = Toolbox()


@tools.serve(wire.SAVE_CONTACT)
def save_contact(tx: Transaction, request: wire.SaveContact) -> wire.Saved:
    return wire.Saved(needs_approval=saving.offer_contact(tx, tx.get(Run, request.run_id), request))


@tools.serve(wire.SAVE_NICKNAME)
def save_nickname(tx: Transaction, request: wire.SaveNickname) -> wire.Saved:
    run = tx.get(Run, request.run_id)
    return wire.Saved(needs_approval=saving.offer_nickname(tx, run, request))


@tools.serve(wire.IMPORT_CONTACTS)
def import_contacts(tx: Transaction, request: wire.ImportContacts) -> Done:
    import_export.import_contacts(tx, directory.speaker(tx, request.account), request)
    return Done(ok=True)


@tools.serve(wire.FIND_CONTACTS)
def find_contacts(tx: Transaction, request: wire.FindContacts) -> wire.Contacts:
    run = tx.get(Run, request.run_id) if request.run_id else None
    reader_id = run.person_id if run else directory.speaker(tx, request.account).id
    if run and not (room := conversations.room_of_run(tx, run)).is_private:
        if not group.is_open_room(tx, room):
            raise Declined("chat.direct_only")
        reader_id = ""  # who owns nothing, and so sees only what is shared
    where = [Contact.id == request.id] if request.id else []
    found = tx.aside(
        ("contacts", reader_id), lambda tx: book.search(tx, reader_id, request.query, *where)
    )
    shown, origin = tuple(found[: wire.MAX_FOUND_CONTACTS]), ""
    if run and any(one.shared_by or one.imported for one in shown):
        origin = HOUSEMATE if any(one.shared_by for one in shown) else "attachment"
        conversations.taint(tx, run, origin)
    return wire.Contacts(found=shown, total=len(found), origin=origin)


@tools.serve(wire.SHARE_CONTACT)
def share_contact(tx: Transaction, request: wire.ShareContact) -> wire.ContactView:
    row = _own(tx, request)
    row.shared = request.shared
    event = "contact.shared" if row.shared else "contact.unshared"
    chain.record(tx, event, person_id=row.owner_id, subject=row.id)
    return book.view(tx, row, row.owner_id)


@tools.serve(wire.REMOVE_CONTACT)
def remove_contact(tx: Transaction, request: wire.ContactRef) -> Done:
    tx.db.delete(row := _own(tx, request))
    chain.record(tx, "contact.removed", person_id=row.owner_id, subject=row.id)
    tx.after_release["erase"] = tx.store.erase_leftovers
    return Done(ok=True)


@tools.serve(wire.UNDO_CONTACTS)
def undo_contacts(tx: Transaction, request: wire.ContactRef) -> Done:
    saving.undo(tx, directory.speaker(tx, request.account), request.id)
    return Done(ok=True)


def _own(tx: Transaction, ref: wire.ContactRef) -> Contact:
    return lookup.own(tx, Contact, ref.id, directory.speaker(tx, ref.account).id)
