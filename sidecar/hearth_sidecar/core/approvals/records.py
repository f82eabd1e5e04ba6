"""Reading and writing an approval's row."""

from sqlmodel import col

from hearth.wire.browser import CARD_MINUTES
from hearth.wire.calls import OWN_KINDS, Call, State
from hearth.wire.display import summary
from hearth.wire.i18n import catalogue, one_line, quoted, say
from hearth.wire.languages import SOURCE_LANGUAGE
from hearth.wire.outbox import Button, Notice
from hearth_sidecar.base.durations import DAY
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.feedback import events
from hearth_sidecar.core.people import directory
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.runs import background_runs, receipts
from hearth_sidecar.core.runs.tables import Conversation, Errand, Run
from hearth_sidecar.store.database import Transaction

from .tables import Approval, Card

LIFETIME = DAY
BY_SCHEDULE = "schedule"  # the channel of a call that was approved once, for all its slots

_MAX_CAUSE_CHARACTERS = 200
_SHORTEST_LIFETIME = 5 * 60
_ASKED_AS_CHANGE = ("write", "outbound", "shared", "copied", "link", "unchecked")
_FEEDBACK: dict[State, events.Event] = {
    "EXECUTING": "APPROVED",
    "REJECTED": "REJECTED",
    "WITHDRAWN": "EDITED",
    "SUCCEEDED": "EXECUTION_SUCCEEDED",
    "FAILED": "EXECUTION_FAILED",
}


def create(tx: Transaction, person: Person, call: Call, run: Run | None, state: State) -> Approval:
    approval = Approval(
        owner_id=person.id,
        run_id=run.id if run else None,
        conversation_id=run.conversation_id if run else None,
        kind=call.kind,
        tool=call.tool,
        fingerprint=tx.fingerprint(person.id, call.identity),
        state=state,
        created_at=tx.now,
        expires_at=tx.now + 60 * CARD_MINUTES if call.needs_open_page else _expiry(tx, run),
    )
    tx.seal(approval, "call", call.model_dump_json())
    return tx.add(approval)


def errand_behind(tx: Transaction, run: Run | None) -> Errand | None:
    return background_runs.of(tx, tx.get(Conversation, run.conversation_id)) if run else None


def _expiry(tx: Transaction, run: Run | None) -> float:
    errand = errand_behind(tx, run)
    if errand and errand.cards_expire_at:
        return max(errand.cards_expire_at, tx.now + _SHORTEST_LIFETIME)
    return tx.now + LIFETIME


def call_of(tx: Transaction, approval: Approval) -> Call:
    return Call.model_validate_json(tx.unseal(approval, "call"))


def is_change(call: Call) -> bool:
    """Whether it was asked about for what it does, rather than for what it reads."""
    return call.why in _ASKED_AS_CHANGE


def on_card(tx: Transaction, card_id: str) -> list[Approval]:
    return tx.all(Approval, Approval.card_id == card_id, order=col(Approval.position))


def rejected_since_spoken(tx: Transaction, conversation: Conversation) -> list[Approval]:
    return tx.all(
        Approval,
        Approval.conversation_id == conversation.id,
        Approval.state == "REJECTED",
        col(Approval.decided_at) >= conversation.last_spoken_at,
    )


def approvers(tx: Transaction, card: Card) -> list[Person]:
    requester = tx.get(Person, card.requester_id)
    kinds = [one.kind for one in on_card(tx, card.id)]
    # By today's role. A card that is still empty has just been made for it.
    if not (
        any(needs_guardian(requester, kind) for kind in kinds) if kinds else card.for_guardians
    ):
        return [requester] if directory.direct_chat(tx, requester) else []
    found = directory.guardians(tx, requester)
    if card.admins_asked:
        found += [one for one in directory.admins(tx) if directory.direct_chat(tx, one)]
    return list({one.id: one for one in found}.values())


def needs_guardian(requester: Person, kind: str) -> bool:
    """Whether guardians answer this card. A child's memories and agents stay the child's."""
    return requester.role == "child" and kind not in OWN_KINDS


def may_answer(tx: Transaction, person_id: str, card_id: str | None) -> bool:
    card = tx.db.get(Card, card_id) if card_id else None
    return card is not None and any(one.id == person_id for one in approvers(tx, card))


def was_approved(tx: Transaction, approval: Approval) -> bool:
    """Whether a person who may still approve the call did so, and not a policy or grant."""
    return may_answer(tx, approval.decided_by, approval.card_id)


def move(
    tx: Transaction, approval: Approval, state: State, *, channel: str = "", rule: str = ""
) -> None:
    approval.state = state
    run = tx.get(Run, approval.run_id) if approval.run_id else None
    if run:
        tx.get(Conversation, run.conversation_id).version += 1
    if approval.card_id and approval.channel != BY_SCHEDULE and state in _FEEDBACK:
        events.record(tx, approval.owner_id, approval.kind, approval.id, _FEEDBACK[state])
    chain.record(
        tx,
        f"approval.{state.lower()}",
        person_id=approval.owner_id,
        agent_id=run.agent_id if run else "",
        run_id=run.id if run else "",
        tool=approval.tool,
        rule=rule,
        approver_id=approval.decided_by,
        channel=channel or approval.channel,
        subject=approval.id,
    )


def in_words(tx: Transaction, person: Person, message: str, *about: Approval, **params: str) -> str:
    calls = [call_of(tx, approval) for approval in about]
    what = "\n".join(summary(call, person.language) for call in calls)
    for call in calls:  # these have their own words for some endings
        prefix = "order_" if call.order else "handoff_" if call.handoff else ""
        if prefix + message in catalogue(SOURCE_LANGUAGE):
            message = prefix + message
    return say(person.language, message, what=quoted(what), **params)


def tell(
    tx: Transaction,
    person: Person,
    message: str,
    *about: Approval,
    because: str = "",
    **params: str,
) -> None:
    """Send a receipt about these calls. Those of one card go as one message."""
    undo = tuple(
        (Button(label=say(person.language, "undo.button"), command=f"/connections undo {one.id}"),)
        for one in about
        if call_of(tx, one).undo
    )
    lines = [in_words(tx, person, message, *about, **params)]
    if because:
        cause = quoted(one_line(because, _MAX_CAUSE_CHARACTERS))
        lines.append(say(person.language, "receipt.because", text=cause))
    if chat := directory.direct_chat(tx, person):
        receipt = Notice(to=chat, text="\n".join(lines), buttons=undo)
        receipts.add_for_card(tx, about[0].card_id or about[0].id, person, receipt)
