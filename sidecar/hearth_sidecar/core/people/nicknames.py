"""What each person calls the others, and whom a name or such a word means."""

from collections import defaultdict

from sqlmodel import col, or_

from hearth.wire import household
from hearth.wire.base import Declined
from hearth_sidecar.store.database import Transaction

from . import directory, lookup
from .tables import Nickname, Person

MAX_NICKNAMES = 50  # that one person uses


def resolve(tx: Transaction, speaker: Person, said: str) -> Person:
    """The one person whom the speaker means by a name, a part of one, or their own word.

    The refusal holds nobody's name, so the model may read it untainted."""
    people = directory.active(tx)
    words = used_by(tx, speaker)
    found = household.meant(said, [(one.name, words[one.id]) for one in people])
    if len(found) != 1:
        raise Declined("household.ambiguous" if found else "household.unknown")
    return people[found[0]]


def is_named(tx: Transaction, speaker: Person, person: Person, typed: str) -> bool:
    return household.is_named(typed, person.name, used_by(tx, speaker)[person.id])


def used_by(tx: Transaction, owner: Person) -> dict[str, list[str]]:
    """The owner's words for each housemate, by id."""
    words: dict[str, list[str]] = defaultdict(list)
    for row, word in _readable(tx, owner):
        words[row.person_id].append(word)
    return words


def add(tx: Transaction, owner: Person, person: Person, word: str) -> None:
    """Keep a word. It means one person, so it stops meaning another."""
    known, wanted = _readable(tx, owner), household.name_words(word)
    same = [row for row, old in known if household.name_words(old) == wanted]
    if len(known) - len(same) >= MAX_NICKNAMES:
        raise Declined("household.too_many_nicknames")
    for row in same:
        tx.db.delete(row)
    row = Nickname(owner_id=owner.id, person_id=person.id, created_at=tx.now)
    tx.seal(tx.add(row), "word", word)


def forget(tx: Transaction, owner: Person, person: Person) -> None:
    tx.delete_all(Nickname, Nickname.owner_id == owner.id, Nickname.person_id == person.id)


def erase(tx: Transaction, person: Person) -> None:
    tx.delete_all(Nickname, or_(Nickname.owner_id == person.id, Nickname.person_id == person.id))


def _readable(tx: Transaction, owner: Person) -> list[tuple[Nickname, str]]:
    """A damaged word must not cost its owner every turn."""
    rows = tx.all(Nickname, Nickname.owner_id == owner.id, order=col(Nickname.created_at))
    return lookup.undamaged(rows, lambda row: (row, tx.unseal(row, "word")))
