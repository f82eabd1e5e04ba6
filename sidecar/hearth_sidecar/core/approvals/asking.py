"""Storing a call that needs a yes, on the card of its run."""

from sqlmodel import col, select

from hearth.wire.base import Declined
from hearth.wire.calls import Call
from hearth_sidecar.core.outbox import queue
from hearth_sidecar.core.outbox.tables import OutboxRow
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.policy import rules
from hearth_sidecar.core.runs.tables import Conversation, Run
from hearth_sidecar.store import damage
from hearth_sidecar.store.database import Transaction

from . import cards, records
from .handlers import CardHandler
from .tables import Approval, Card, CardCopy

_CALLS_ON_A_CARD = 10
_WAITING_FOR_ONE_PERSON = 30
_HOLD_SECONDS = 30  # how long a card waits for more calls, should its turn never be seen to end
_AFTER_REPLY_SECONDS = 0.4  # lets the model's own reply arrive first


def ask(
    tx: Transaction,
    person: Person,
    call: Call,
    run: Run | None = None,
    handler: CardHandler | None = None,
) -> tuple[Approval, list[Person]]:
    """Put a call on a card, once. Returns the stored call and who was asked.

    `handler` is needed for a kind of call that acts when it is asked."""
    unsettled = tx.all(
        Approval, Approval.owner_id == person.id, col(Approval.state).in_(("PENDING", "EXECUTING"))
    )
    wanted = tx.fingerprint(person.id, call.identity)
    for earlier in unsettled:
        if earlier.fingerprint == wanted and earlier.card_id and earlier.expires_at > tx.now:
            moved_on = (
                run and call.kind == "tool" and earlier.conversation_id != run.conversation_id
            )
            if not moved_on or earlier.state == "EXECUTING":
                return earlier, _asked(tx, tx.get(Card, earlier.card_id))
            # Its card is far up the chat, and a yes would wake a conversation that is over.
            records.move(tx, earlier, "WITHDRAWN", channel="asked_again")
            cards.clear_buttons_if_settled(tx, earlier.card_id)
    if len(unsettled) >= _WAITING_FOR_ONE_PERSON:
        raise Declined("answer.too_many")
    if call.handoff and run and _handoff_was_cancelled(tx, run):
        raise Declined("handoff.was_cancelled")
    for_guardians = records.needs_guardian(person, call.kind)
    card = _open_card(
        tx, person, run, for_guardians, alone=bool(call.order or call.needs_open_page)
    )
    position = len(records.on_card(tx, card.id)) + 1
    approval = records.create(tx, person, call, run, "PENDING")
    approval.card_id, approval.position = card.id, position
    approval.policy_pin = rules.pin(tx, call.tool)
    if handler:
        handler.on_asked(tx, approval, call, run)
    card.closed = run is None or position == _CALLS_ON_A_CARD
    queue.reschedule(tx, card.id, 0 if card.closed else _HOLD_SECONDS)
    return approval, records.approvers(tx, card)


def release_cards(tx: Transaction, run: Run, after_seconds: float = 0) -> None:
    for card in tx.all(Card, Card.run_id == run.id, col(Card.closed).is_(False)):
        card.closed = True
        queue.reschedule(tx, card.id, after_seconds + _AFTER_REPLY_SECONDS)


def reroute(tx: Transaction) -> None:
    """Send each waiting card to whoever may answer it today and does not have it."""
    waiting = select(Approval.card_id).where(
        Approval.state == "PENDING", Approval.expires_at > tx.now
    )
    damage.each(tx, tx.all(Card, col(Card.id).in_(waiting)), _route)


def note_undeliverable(tx: Transaction, card_id: str) -> None:
    """Ask the admins too, once a child's card has failed to reach every guardian."""
    card = tx.db.get(Card, card_id)
    arrived = tx.first(CardCopy, CardCopy.card_id == card_id, CardCopy.delivered)
    untried = tx.first(OutboxRow, OutboxRow.subject == card_id, OutboxRow.attempts == 0)
    if card and not (arrived or untried):
        card.admins_asked = True
        _route(tx, card)


def _handoff_was_cancelled(tx: Transaction, run: Run) -> bool:
    """Since the person last spoke, and at any site. The gate never sees a hand-off."""
    rejected = records.rejected_since_spoken(tx, tx.get(Conversation, run.conversation_id))
    return any(records.call_of(tx, one).handoff for one in rejected)


def _asked(tx: Transaction, card: Card) -> list[Person]:
    if approvers := _route(tx, card):
        return approvers
    raise Declined("answer.no_chat")


def _route(tx: Transaction, card: Card) -> list[Person]:
    """Queue the card for each of its approvers who lacks it, and return them all."""
    arrived = tx.all(CardCopy, CardCopy.card_id == card.id, CardCopy.delivered)
    served = {copy.approver_id for copy in arrived}
    served |= {row.owner_id for row in tx.all(OutboxRow, OutboxRow.subject == card.id)}
    approvers = records.approvers(tx, card)
    for approver in approvers:
        if approver.id not in served:
            queue.reserve(tx, approver.id, "card", card.id)
    return approvers


def _open_card(
    tx: Transaction, person: Person, run: Run | None, for_guardians: bool, alone: bool
) -> Card:
    still_open = (Card.for_guardians == for_guardians, col(Card.closed).is_(False))
    shared = col(Card.alone).is_(False)
    if run and not alone and (card := tx.first(Card, Card.run_id == run.id, shared, *still_open)):
        return card
    card = tx.add(
        Card(requester_id=person.id, run_id=run.id if run else None, for_guardians=for_guardians)
    )
    card.alone = alone
    _asked(tx, card)
    return card
