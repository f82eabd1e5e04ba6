"""Direct conversations that a person may want to go back to."""

from sqlmodel import col

from hearth.wire.attention import EarlierConversation
from hearth.wire.base import Declined
from hearth.wire.i18n import one_line
from hearth.wire.outbox import Button
from hearth.wire.runs import OpenRun
from hearth_sidecar.base.durations import WEEK
from hearth_sidecar.core.people import lookup
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.people.wording import button
from hearth_sidecar.core.runs import conversations
from hearth_sidecar.core.runs.tables import Conversation
from hearth_sidecar.features.follow_ups.tables import RecentConversation
from hearth_sidecar.features.now_items import short
from hearth_sidecar.store.database import Transaction

_OPENING_LENGTH = 60


def note_turn(tx: Transaction, conversation: Conversation, request: OpenRun) -> None:
    if request.room.kind != "direct" or request.starter != "person":
        return
    row = tx.db.get(RecentConversation, conversation.id) or tx.add(
        RecentConversation(id=conversation.id, owner_id=conversation.person_id, spoken_at=tx.now)
    )
    row.spoken_at = tx.now
    if row.opening is None and request.wholly_typed and request.query:
        tx.seal(row, "opening", one_line(request.query, _OPENING_LENGTH))


def of(tx: Transaction, person: Person) -> list[RecentConversation]:
    """The person's recent conversations, newest first."""
    return tx.all(
        RecentConversation,
        RecentConversation.owner_id == person.id,
        RecentConversation.spoken_at > tx.now - WEEK,
        order=col(RecentConversation.spoken_at).desc(),
    )


def continue_button(tx: Transaction, person: Person, conversation_id: str) -> tuple[Button, ...]:
    """The button that resumes a conversation. None for a group's, or an empty one."""
    row = tx.db.get(RecentConversation, conversation_id)
    if row is None or row.owner_id != person.id:
        return ()
    return (button(person, "now.continue", f"/now continue {short(row.id)}"),)


def find(tx: Transaction, person: Person, short_id: str, platform: str) -> EarlierConversation:
    row = lookup.first(one for one in of(tx, person) if short(one.id) == short_id)
    conversation = tx.get(Conversation, row.id)
    if (held_on := conversations.room_of(conversation).platform) != platform:
        raise Declined("now.other_platform", platform=held_on)
    return EarlierConversation(
        session_id=conversation.session_id, opening=tx.unseal(row, "opening")
    )
