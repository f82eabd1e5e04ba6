"""Copies of a card. Link and codes are minted when delivery is claimed; only hashes are kept."""

import json
import secrets

from sqlmodel import col

from hearth.wire import approvals as wire
from hearth.wire import watches
from hearth.wire.outbox import CardDelivery, ClearButtons
from hearth.wire.people import Address
from hearth_sidecar.base.durations import WEEK
from hearth_sidecar.core.feedback import events
from hearth_sidecar.core.outbox import queue
from hearth_sidecar.core.people import directory
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.people.wording import time_words
from hearth_sidecar.core.runs.tables import Run
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.tables import HOUSE

from . import records
from .tables import AnswerCode, Approval, Card, CardCopy

_KEPT_PAST_EXPIRY = WEEK  # so that a late tap is told what became of the request


def mint_copy(tx: Transaction, card_id: str, approver_id: str) -> CardDelivery | None:
    card, approver = tx.get(Card, card_id), tx.get(Person, approver_id)
    card.closed = True
    approvals = records.on_card(tx, card_id)
    chat = directory.direct_chat(tx, approver)
    if chat is None or not any(approval.state == "PENDING" for approval in approvals):
        return None
    if not records.may_answer(tx, approver_id, card_id):
        return None
    if approver_id != card.requester_id and not tx.first(CardCopy, CardCopy.card_id == card_id):
        names = ", ".join(guardian.name for guardian in records.approvers(tx, card))
        requester = tx.get(Person, card.requester_id)
        records.tell(tx, requester, "receipt.asked", *approvals, names=names)
    token = secrets.token_hex(wire.LINK_TOKEN_BYTES)
    copy = tx.add(
        CardCopy(
            card_id=card_id,
            approver_id=approver_id,
            link_hash=tx.fingerprint(HOUSE, token),
            platform=chat.platform,
            chat_id=chat.chat_id,
            expires_at=max(approval.expires_at for approval in approvals),
        )
    )
    items = tuple(coded_item(tx, approver, approval) for approval in approvals)
    settings = tx.store.home.settings()
    has_link = settings.card_links or items[0].call.handoff  # which is of no use without
    link = f"{settings.public_url}/a/{token}" if has_link else ""
    ours = {"items": items, "link": link, "link_is_local": not settings.card_links}
    shown = view(tx, copy).model_copy(update=ours)
    return CardDelivery(to=chat, copy_id=copy.id, card=shown)


def view(tx: Transaction, copy: CardCopy) -> wire.CardView:
    card, approver = tx.get(Card, copy.card_id), tx.get(Person, copy.approver_id)
    requester = tx.get(Person, card.requester_id)
    errand = records.errand_behind(tx, tx.db.get(Run, card.run_id) if card.run_id else None)
    items = tuple(
        wire.CardItem(call=records.call_of(tx, approval), state=approval.state)
        for approval in records.on_card(tx, copy.card_id)
    )
    ends_early = (errand and errand.cards_expire_at) or any(i.call.needs_open_page for i in items)
    return wire.CardView(
        task=tx.unseal(errand, "title") if errand else "",
        from_watch=bool(errand and errand.kind == watches.KIND),
        open_until=time_words(copy.expires_at, approver) if ends_early else "",
        requester="" if requester.id == copy.approver_id else requester.name,
        language=approver.language,
        items=items,
    )


def coded_item(tx: Transaction, approver: Person, approval: Approval) -> wire.CardItem:
    code = mint_code(tx, approver, approval.id, approval.expires_at)
    return wire.CardItem(call=records.call_of(tx, approval), state=approval.state, code=code)


def mint_code(tx: Transaction, approver: Person, approval_id: str, expires_at: float) -> str:
    while True:
        # A leading digit keeps ordinary words such as "H-bombs" from looking like a code.
        tail = (secrets.choice(wire.CODE_ALPHABET) for _ in range(wire.CODE_LENGTH - 1))
        code = wire.CODE_PREFIX + secrets.choice("23456789") + "".join(tail)
        hashed = tx.fingerprint(approver.id, code)
        if tx.db.get(AnswerCode, hashed) is None:
            break
    tx.add(AnswerCode(code_hash=hashed, approval_id=approval_id, expires_at=expires_at))
    return code


def note_delivery(tx: Transaction, copy_id: str, message_ids: tuple[str, ...]) -> None:
    if copy := tx.db.get(CardCopy, copy_id):
        copy.delivered, copy.message_ids = True, json.dumps(message_ids)
        approvals = records.on_card(tx, copy.card_id)
        for approval in approvals:
            events.record(tx, approval.owner_id, approval.kind, approval.id, "SURFACED")
        if _are_settled(approvals):  # while this copy was on its way
            _clear_buttons(tx, copy)


def by_link(tx: Transaction, token: str) -> CardCopy | None:
    hashed = tx.fingerprint(HOUSE, token)
    copy = tx.first(CardCopy, CardCopy.link_hash == hashed, CardCopy.expires_at > tx.now)
    return copy if copy and records.may_answer(tx, copy.approver_id, copy.card_id) else None


def by_code(tx: Transaction, approver: Person, code: str) -> Approval | None:
    found = tx.db.get(AnswerCode, tx.fingerprint(approver.id, code))
    return tx.db.get(Approval, found.approval_id) if found else None


def in_message(tx: Transaction, approver: Person, platform: str, message_id: str) -> list[Approval]:
    for copy in _delivered_to(tx, approver):
        if copy.platform == platform and message_id in json.loads(copy.message_ids):
            return records.on_card(tx, copy.card_id)
    return []


def waiting_for(tx: Transaction, approver: Person) -> list[Approval]:
    """Open calls whose whole card has reached this person, who may still answer it."""
    reached = tx.all(
        Approval,
        col(Approval.card_id).in_({copy.card_id for copy in _delivered_to(tx, approver)}),
        Approval.state == "PENDING",
        Approval.expires_at > tx.now,
        order=col(Approval.created_at),
    )
    return [one for one in reached if records.may_answer(tx, approver.id, one.card_id)]


def clear_buttons_if_settled(tx: Transaction, card_id: str) -> None:
    if _are_settled(records.on_card(tx, card_id)):
        for copy in tx.all(CardCopy, CardCopy.card_id == card_id):
            _clear_buttons(tx, copy)


def replace_with(tx: Transaction, person: Person, approvals: list[Approval], message: str) -> bool:
    """Turn a card into a receipt, if it is one message of theirs and has just these calls."""
    card_id = approvals[0].card_id or ""
    theirs = (CardCopy.card_id == card_id, CardCopy.approver_id == person.id, CardCopy.delivered)
    copy = tx.first(CardCopy, *theirs)
    shown = json.loads(copy.message_ids) if copy else []
    if not copy or len(shown) != 1 or len(records.on_card(tx, card_id)) != len(approvals):
        return False
    chat = Address(platform=copy.platform, chat_id=copy.chat_id)
    text = records.in_words(tx, person, message, *approvals)
    queue.enqueue(tx, person.id, ClearButtons(to=chat, message_id=shown[0], text=text))
    return True


def prune(tx: Transaction) -> None:
    tx.delete_all(CardCopy, CardCopy.expires_at < tx.now - _KEPT_PAST_EXPIRY)
    tx.delete_all(AnswerCode, AnswerCode.expires_at < tx.now - _KEPT_PAST_EXPIRY)


def _delivered_to(tx: Transaction, approver: Person) -> list[CardCopy]:
    return tx.all(CardCopy, CardCopy.approver_id == approver.id, CardCopy.delivered)


def _are_settled(approvals: list[Approval]) -> bool:
    return all(approval.state != "PENDING" for approval in approvals)


def _clear_buttons(tx: Transaction, copy: CardCopy) -> None:
    for message_id in json.loads(copy.message_ids)[-1:]:
        chat = Address(platform=copy.platform, chat_id=copy.chat_id)
        queue.enqueue(tx, copy.approver_id, ClearButtons(to=chat, message_id=message_id))
