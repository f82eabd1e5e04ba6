"""Follow-ups. Anything may propose one; only its owner moves or edits it."""

from dataclasses import dataclass

from sqlmodel import col, or_

from hearth.wire import attention as wire
from hearth.wire.base import Declined
from hearth.wire.checks import topic_key
from hearth.wire.i18n import one_line, quoted, say
from hearth.wire.outbox import Button
from hearth_sidecar.base.durations import DAY, WEEK
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.feedback import events
from hearth_sidecar.core.people import directory, lookup
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.people.wording import button, day_words
from hearth_sidecar.features.now_items import short
from hearth_sidecar.store.database import Transaction

from .tables import FollowUp

KIND = "follow_up"

_BARRED_FOR = 30 * DAY  # after a dismissal
_PROPOSED_IN_A_CONVERSATION = 3
_MAX_PROPOSED = 20
_MAX_OPEN = 100
_UNANSWERED_MESSAGES_A_DAY = 2
_DETAIL_IN_A_MESSAGE = 300
_MOVES: dict[wire.FollowUpMove, tuple[wire.FollowUpState, wire.FollowUpState]] = {
    "accept": ("PROPOSED", "OPEN"),
    "dismiss": ("PROPOSED", "REJECTED"),
    "done": ("OPEN", "DONE"),
    "drop": ("OPEN", "DROPPED"),
}


@dataclass(frozen=True)
class Proposal:
    outcome: wire.Proposed
    follow_up: FollowUp | None = None  # the new one, or the live one with this title


def propose(
    tx: Transaction,
    person: Person,
    title: str,
    detail: str = "",
    topic: str = "",
    *,
    due_at: float | None = None,
    conversation_id: str = "",
    announce: bool = True,
) -> Proposal:
    """Propose a follow-up for a week. Without `announce`, the caller shows `buttons`."""
    title = _tidied(one_line(title, wire.TITLE_LIMIT))
    wanted, known = _hash(tx, person, title), _unexpired(tx, person)
    if same := _live_with(known, wanted):
        return Proposal("already_tracked" if same.state == "OPEN" else "already_proposed", same)
    if any(one.title_hash == wanted and one.state == "REJECTED" for one in known):
        return Proposal("dismissed")
    unanswered = [one for one in known if one.state == "PROPOSED"]
    here = [one for one in unanswered if conversation_id and one.conversation_id == conversation_id]
    if len(here) >= _PROPOSED_IN_A_CONVERSATION or len(unanswered) >= _MAX_PROPOSED:
        return Proposal("too_many")
    follow_up = _create(tx, person, title, "PROPOSED")
    follow_up.due_at, follow_up.conversation_id = due_at, conversation_id
    follow_up.expires_at = tx.now + WEEK
    tx.seal(follow_up, "detail", detail[: wire.DETAIL_LIMIT])
    tx.seal(follow_up, "topic", topic)
    # Someone who lets proposals lie gets no more messages that day.
    today = [one for one in unanswered if one.announced and one.created_at > tx.now - DAY]
    if announce and len(today) < _UNANSWERED_MESSAGES_A_DAY:
        _announce(tx, person, follow_up)
    return Proposal("proposed", follow_up)


def propose_date(tx: Transaction, person: Person, follow_up: FollowUp, due_at: float) -> None:
    command = f"/followups due {short(follow_up.id)} {due_at:.0f}"
    directory.notify(
        tx,
        person,
        "follow_up.move_date",
        ((button(person, "follow_up.move", command),),),
        time=day_words(due_at, person, tx.now),
        title=quoted(tx.unseal(follow_up, "title")),
    )


def live(tx: Transaction, person: Person) -> list[FollowUp]:
    return [one for one in _unexpired(tx, person) if one.state in ("PROPOSED", "OPEN")]


def live_titles(tx: Transaction, person: Person) -> list[str]:
    """Titles of proposed and open follow-ups. They count as outside text."""
    return [tx.unseal(one, "title") for one in live(tx, person)]


def find(tx: Transaction, person: Person, short_id: str) -> FollowUp:
    named = (one for one in live(tx, person) if short(one.id) == short_id)
    return lookup.first(named, "follow_up.gone")


def add(tx: Transaction, person: Person, title: str) -> FollowUp:
    """Add the person's own follow-up. Adding what was proposed accepts it."""
    title = _tidied(title)
    if same := _live_with(live(tx, person), _hash(tx, person, title)):
        move(tx, person, same, "accept")
        return same
    _check_room(tx, person)
    return _create(tx, person, title, "OPEN")


def move(tx: Transaction, person: Person, follow_up: FollowUp, how: wire.FollowUpMove) -> None:
    before, after = _MOVES[how]
    if follow_up.state == after:
        return
    if follow_up.state != before:
        raise Declined("answer.decided")
    if how == "accept":
        _check_room(tx, person)
    if how in ("accept", "dismiss"):
        feedback(tx, follow_up, "ACCEPTED" if how == "accept" else "DISMISSED")
    follow_up.state = after
    # What has ended goes at the next sweep. Only a dismissed title is worth remembering.
    follow_up.expires_at = {"accept": None, "dismiss": tx.now + _BARRED_FOR}.get(how, tx.now)
    chain.record(tx, f"follow_up.{after.lower()}", person_id=person.id, subject=follow_up.id)


def edit(tx: Transaction, person: Person, follow_up: FollowUp, change: wire.EditFollowUp) -> None:
    if change.title is not None:
        title = _tidied(change.title)
        wanted = _hash(tx, person, title)
        if _live_with([one for one in live(tx, person) if one.id != follow_up.id], wanted):
            raise Declined("follow_up.same_title")
        follow_up.title_hash = wanted
        tx.seal(follow_up, "title", title)
    if change.waiting is not None:
        follow_up.waiting = change.waiting
    if change.due_at is not None or change.clear_due:
        follow_up.due_at = change.due_at
    feedback(tx, follow_up, "EDITED")


def buttons(person: Person, follow_up: FollowUp) -> tuple[Button, ...]:
    verbs = ("accept", "dismiss") if follow_up.state == "PROPOSED" else ("done", "change")
    return tuple(
        button(person, f"follow_up.{verb}", f"/followups {verb} {short(follow_up.id)}")
        for verb in verbs
    )


def view(tx: Transaction, person: Person, follow_up: FollowUp) -> wire.FollowUpView:
    title = tx.unseal(follow_up, "title")
    return wire.FollowUpView(
        id=short(follow_up.id),
        state=follow_up.state,
        title=title,
        label=_label(tx, person, follow_up),
        text=f"{title}\n{tx.unseal(follow_up, 'detail')}".strip(),
        buttons=buttons(person, follow_up),
        waiting=follow_up.waiting,
    )


def feedback(tx: Transaction, follow_up: FollowUp, event: events.Event) -> None:
    topic = tx.unseal(follow_up, "topic")
    events.record(tx, follow_up.owner_id, KIND, follow_up.id, event, topic)


def _label(tx: Transaction, person: Person, follow_up: FollowUp) -> str:
    message = "suggested" if follow_up.state == "PROPOSED" else "open"
    parts = [say(person.language, f"follow_up.{message}")]
    if follow_up.waiting:
        parts.append(say(person.language, "follow_up.is_waiting"))
    if follow_up.due_at is not None:
        message = "follow_up.overdue" if follow_up.due_at < tx.now else "follow_up.due"
        parts.append(
            say(person.language, message, time=day_words(follow_up.due_at, person, tx.now))
        )
    return ", ".join(parts)


def _announce(tx: Transaction, person: Person, follow_up: FollowUp) -> None:
    follow_up.announced = True
    detail = one_line(tx.unseal(follow_up, "detail"), _DETAIL_IN_A_MESSAGE)
    due_at = follow_up.due_at
    directory.notify(
        tx,
        person,
        "follow_up.proposal" if due_at is None else "follow_up.proposal_due",
        (buttons(person, follow_up),),
        text=quoted(f"{tx.unseal(follow_up, 'title')}\n{detail}".strip()),
        time="" if due_at is None else day_words(due_at, person, tx.now),
    )
    feedback(tx, follow_up, "SURFACED")


def _create(tx: Transaction, person: Person, title: str, state: wire.FollowUpState) -> FollowUp:
    follow_up = FollowUp(
        owner_id=person.id, state=state, title_hash=_hash(tx, person, title), created_at=tx.now
    )
    tx.seal(tx.add(follow_up), "title", title)
    chain.record(tx, f"follow_up.{state.lower()}", person_id=person.id, subject=follow_up.id)
    return follow_up


def _check_room(tx: Transaction, person: Person) -> None:
    if sum(one.state == "OPEN" for one in live(tx, person)) >= _MAX_OPEN:
        raise Declined("follow_up.too_many")


def _unexpired(tx: Transaction, person: Person) -> list[FollowUp]:
    lasting = or_(col(FollowUp.expires_at).is_(None), col(FollowUp.expires_at) > tx.now)
    return tx.all(FollowUp, FollowUp.owner_id == person.id, lasting, order=col(FollowUp.created_at))


def _live_with(follow_ups: list[FollowUp], title_hash: str) -> FollowUp | None:
    same = (one for one in follow_ups if one.title_hash == title_hash)
    return next((one for one in same if one.state in ("PROPOSED", "OPEN")), None)


def _tidied(title: str) -> str:
    title = " ".join(title.split())
    if not title:
        raise Declined("follow_up.no_title")
    if len(title) > wire.TITLE_LIMIT:
        raise Declined("chat.too_long", limit=str(wire.TITLE_LIMIT))
    return title


def _hash(tx: Transaction, person: Person, title: str) -> str:
    """Hash a title, ignoring case, spacing and punctuation."""
    return tx.fingerprint(person.id, topic_key(title) or title)
