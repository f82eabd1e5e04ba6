"""Conversations: whose they are, what was typed in them, and the outside-text mark."""

from collections import defaultdict
from collections.abc import Iterable

from sqlmodel import col

from hearth.wire.runs import OpenRun, Room

from ..people.tables import Person
from ..store.database import Transaction
from .tables import Conversation, ConversationFact, Run


def bind(tx: Transaction, request: OpenRun, person: Person) -> Conversation | None:
    """The session's conversation, unless it is bound to another room or person."""
    owner_id = "" if request.room.kind == "group" else person.id
    conversation = tx.first(Conversation, Conversation.session_id == request.session_id) or tx.add(
        Conversation(
            session_id=request.session_id,
            room=request.room.model_dump_json(),
            person_id=owner_id,
            created_at=tx.now,
        )
    )
    same = room_of(conversation).key == request.room.key and conversation.person_id == owner_id
    return conversation if same else None


def record_turn(
    tx: Transaction, conversation: Conversation, request: OpenRun, person: Person
) -> None:
    previous = tx.fingerprint(person.id, request.previous_digest)
    # Each turn vouches for the one before it, so one look-up covers the whole history.
    if request.previous_digest and not tx.db.get(
        ConversationFact, (conversation.id, "message", previous)
    ):
        conversation.history_unknown = True
        mark(conversation, "history")
    mark(conversation, request.outside)
    joined = [request.joined_digest] * bool(request.joined_digest)
    note(tx, conversation, person.id, "message", [request.message_digest, *joined])
    if request.wholly_typed:
        both_typed = joined if not conversation.mark else []
        note(tx, conversation, person.id, "typed_message", [request.message_digest, *both_typed])
    note(tx, conversation, person.id, "typed", request.typed_addresses)
    note(tx, conversation, person.id, "attachment", request.attachments)
    if request.starter == "person":
        conversation.automatic_turns, conversation.last_spoken_at = 0, tx.now
    else:
        conversation.automatic_turns += 1


def room_of(conversation: Conversation) -> Room:
    return Room.model_validate_json(conversation.room)


def room_of_run(tx: Transaction, run: Run) -> Room:
    return room_of(tx.get(Conversation, run.conversation_id))


def mark(conversation: Conversation, origin: str) -> None:
    if origin and not conversation.mark:
        conversation.mark = origin
        conversation.version += 1


def note(
    tx: Transaction, conversation: Conversation, person_id: str, kind: str, values: Iterable[str]
) -> None:
    for value in set(values):
        hashed = tx.fingerprint(person_id, value)
        tx.db.merge(
            ConversationFact(conversation_id=conversation.id, kind=kind, fingerprint=hashed)
        )
        conversation.version += 1


def facts(tx: Transaction, conversation: Conversation, *kinds: str) -> dict[str, frozenset[str]]:
    found: dict[str, set[str]] = defaultdict(set)
    wanted = (
        ConversationFact.conversation_id == conversation.id,
        col(ConversationFact.kind).in_(kinds),
    )
    for fact in tx.all(ConversationFact, *wanted):
        found[fact.kind].add(fact.fingerprint)
    return defaultdict(frozenset, {kind: frozenset(hashes) for kind, hashes in found.items()})
