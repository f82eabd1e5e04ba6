"""Who is who, and how to reach them."""

import unicodedata

from sqlmodel import col

from hearth.wire.base import Declined
from hearth.wire.i18n import say
from hearth.wire.outbox import Button, FileDelivery, Notice
from hearth.wire.people import Address, PersonView, Stop
from hearth_sidecar.base.errors import OperatorError
from hearth_sidecar.core.outbox import queue
from hearth_sidecar.store.database import Transaction

from . import lookup
from .tables import Account, Guardianship, Person


def everyone(tx: Transaction) -> list[Person]:
    return tx.all(Person, Person.status != "removed", order=col(Person.created_at))


def active(tx: Transaction) -> list[Person]:
    return [one for one in everyone(tx) if one.status == "active"]


def admins(tx: Transaction) -> list[Person]:
    return [one for one in active(tx) if one.role == "admin"]


def operator(tx: Transaction) -> Person | None:
    """The first admin, whose own chats Hearth never deletes."""
    return next((one for one in everyone(tx) if one.role == "admin"), None)


def operator_accounts(tx: Transaction) -> list[str]:
    return [one.id for one in accounts(tx, person)] if (person := operator(tx)) else []


def find_by_name(tx: Transaction, name: str) -> Person | None:
    wanted = unicodedata.normalize("NFC", " ".join(name.split())).casefold()
    return next((person for person in everyone(tx) if person.name.casefold() == wanted), None)


def named(tx: Transaction, name: str) -> Person:
    if person := find_by_name(tx, name):
        return person
    raise OperatorError(f"Nobody is called {name!r}. See `hearth person list`.")


def find_by_account(tx: Transaction, account: str) -> Person | None:
    row = tx.db.get(Account, account)
    person = tx.get(Person, row.person_id) if row else None
    return person if person and person.status == "active" else None


def speaker(tx: Transaction, account: str) -> Person:
    """The active person who writes from this account. An event source speaks for nobody."""
    person = find_by_account(tx, account)
    if person is None or tx.get(Account, account).event_source:
        raise Declined("chat.not_found")
    return person


def speaking_admin(tx: Transaction, account: str) -> Person:
    """The speaker, for what only an admin may do."""
    person = speaker(tx, account)
    if person.role != "admin":
        raise Declined("chat.admins_only")
    return person


def accounts(tx: Transaction, person: Person) -> list[Account]:
    return tx.all(Account, Account.person_id == person.id, order=col(Account.last_seen_at).desc())


def chat_of(account: Account) -> Address | None:
    platform = account.id.partition(":")[0]
    return Address(platform=platform, chat_id=account.chat_id) if account.chat_id else None


def direct_chat(tx: Transaction, person: Person) -> Address | None:
    """Where this person last wrote privately, if they can be reached at all."""
    if person.status != "active":
        return None
    return next(filter(None, map(chat_of, accounts(tx, person))), None)


def guardians(tx: Transaction, child: Person) -> list[Person]:
    """The reachable guardians, or failing that the admins."""
    links = tx.all(Guardianship, Guardianship.child_id == child.id)
    chosen = [tx.get(Person, link.guardian_id) for link in links]
    for candidates in ([one for one in chosen if one.role != "child"], admins(tx)):
        if reachable := [person for person in candidates if direct_chat(tx, person)]:
            return reachable
    return []


def stopped(tx: Transaction, person: Person) -> Stop | None:
    if person.status != "active":
        return "disabled"
    if tx.house.paused:
        return "paused"
    return "halted" if person.halted else None


def check_not_stopped(tx: Transaction, person: Person) -> None:
    if stop := stopped(tx, person):
        raise Declined(f"stop.{stop}")


def name_unless_own(tx: Transaction, owner_id: str, reader_id: str) -> str:
    """The name of a thing's owner. Empty if that is the reader."""
    return "" if owner_id == reader_id else tx.get(Person, owner_id).name


def view(person: Person) -> PersonView:
    return PersonView.model_validate(person, from_attributes=True)


def notify(
    tx: Transaction,
    person: Person,
    message: str,
    buttons: tuple[tuple[Button, ...], ...] = (),
    *,
    quiet: bool = False,
    **params: str,
) -> None:
    if chat := direct_chat(tx, person):
        text = say(person.language, message, **params)
        queue.enqueue(tx, person.id, Notice(to=chat, text=text, buttons=buttons, quiet=quiet))


def send_file(tx: Transaction, person: Person, name: str, text: str, caption: str) -> None:
    """Queue a file for the person's direct chat. `caption` names a message of the catalogue."""
    chat = lookup.required(direct_chat(tx, person), "answer.no_chat")
    file = FileDelivery(to=chat, name=name, text=text, caption=say(person.language, caption))
    queue.enqueue(tx, person.id, file)
