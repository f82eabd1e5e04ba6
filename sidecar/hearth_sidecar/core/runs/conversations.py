"""Conversations: whose they are, what was typed in them, and the outside-text mark."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from sqlalchemy import insert
from sqlmodel import col, select

from hearth.wire.base import fingerprint
from hearth.wire.runs import OpenRun, Room
from hearth_sidecar.core.people.agent_tables import Agent
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.store.database import Transaction

from .tables import Conversation, ConversationFact, Run

# Every snapshot carries them all. An address past these is treated as one that nobody typed.
MAX_TYPED_ADDRESSES = 1000
_TYPED_ADDRESSES_ANY_TURN_MAY_ADD = 50
_BATCH = 200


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
    note(tx, conversation, person.id, "attachment", request.attachments)
    if request.starter == "person":
        conversation.automatic_turns, conversation.last_spoken_at = 0, tx.now
    else:
        conversation.automatic_turns += 1


def note_typed(
    tx: Transaction, conversation: Conversation, person_id: str, addresses: Sequence[str]
) -> None:
    """Those of a long paste follow in batches, each of which makes the run's snapshot stale."""
    if not addresses:
        return
    known = facts(tx, conversation, "typed")["typed"]
    kept = addresses[: max(MAX_TYPED_ADDRESSES - len(known), _TYPED_ADDRESSES_ANY_TURN_MAY_ADD)]
    first, *rest = (kept[at : at + _BATCH] for at in range(0, len(kept), _BATCH))
    _add(tx, conversation, "typed", _hashed(tx, person_id, first) - known)

    def note_the_rest() -> None:
        for batch in rest:
            with tx.store.batch() as later:
                note(later, later.get(Conversation, conversation.id), person_id, "typed", batch)

    if rest:
        tx.after_release["typed"] = note_the_rest


def room_of(conversation: Conversation) -> Room:
    return Room.model_validate_json(conversation.room)


def room_of_run(tx: Transaction, run: Run) -> Room:
    return room_of(tx.get(Conversation, run.conversation_id))


def mark(conversation: Conversation, origin: str) -> None:
    if origin and not conversation.mark:
        conversation.mark = origin
        conversation.version += 1


def taint(tx: Transaction, run: Run, origin: str) -> None:
    mark(tx.get(Conversation, run.conversation_id), origin)


def is_tainted(tx: Transaction, run: Run) -> bool:
    return bool(tx.get(Conversation, run.conversation_id).mark)


def note(
    tx: Transaction, conversation: Conversation, person_id: str, kind: str, values: Iterable[str]
) -> None:
    if hashes := _hashed(tx, person_id, values):
        known = select(ConversationFact.fingerprint).filter_by(
            conversation_id=conversation.id, kind=kind
        )
        hashes -= set(tx.db.exec(known.where(col(ConversationFact.fingerprint).in_(hashes))))
        _add(tx, conversation, kind, hashes)


def _hashed(tx: Transaction, person_id: str, values: Iterable[str]) -> set[str]:
    key = tx.fingerprint_key(person_id)
    return {fingerprint(key, value) for value in values}


def _add(tx: Transaction, conversation: Conversation, kind: str, hashes: set[str]) -> None:
    if hashes:
        row = {"conversation_id": conversation.id, "kind": kind}
        tx.execute(insert(ConversationFact), [row | {"fingerprint": one} for one in hashes])
    conversation.version += 1


def facts(tx: Transaction, conversation: Conversation, *kinds: str) -> dict[str, frozenset[str]]:
    found: dict[str, set[str]] = defaultdict(set)
    wanted = (
        ConversationFact.conversation_id == conversation.id,
        col(ConversationFact.kind).in_(kinds),
    )
    pairs = select(ConversationFact.kind, ConversationFact.fingerprint).where(*wanted)
    for kind, hashed in tx.execute(pairs).all():
        found[kind].add(hashed)
    return defaultdict(frozenset, {kind: frozenset(hashes) for kind, hashes in found.items()})


def agents_from_root(tx: Transaction, run: Run) -> list[Agent]:
    agent_ids = {run.agent_id}
    while run.parent_id:
        run = tx.get(Run, run.parent_id)
        agent_ids.add(run.agent_id)
    return [tx.get(Agent, agent_id) for agent_id in agent_ids]
