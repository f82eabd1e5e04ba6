"""Where /now comes from. A source reads records and changes none; add one to `SOURCES`."""

import json
from collections.abc import Iterator
from functools import partial

from sqlmodel import col

from hearth.wire import display
from hearth.wire.i18n import QUOTE, say
from hearth.wire.outbox import Button
from hearth_sidecar.base.durations import DAY, HOUR, WEEK
from hearth_sidecar.core.approvals import cards, records
from hearth_sidecar.core.approvals.tables import Approval, Card
from hearth_sidecar.core.outbox.tables import OutboxRow
from hearth_sidecar.core.people.agent_tables import Agent, Delegation
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.people.wording import button, day_words
from hearth_sidecar.core.runs.tables import Errand, Run
from hearth_sidecar.features.connectors.tables import Connection
from hearth_sidecar.features.follow_ups import follow_ups
from hearth_sidecar.features.now_items import MAX_TEXT_CHARACTERS, Candidate, Sources
from hearth_sidecar.features.reports import delivery
from hearth_sidecar.features.research import notifications as research
from hearth_sidecar.features.schedule import reminders
from hearth_sidecar.store.database import Transaction

from . import recent

_EXPIRES_SOON = 6 * HOUR
# Nothing is held up while these wait.
_ONLY_PROPOSALS = ("memory", "persona", "skill", "dream", "lessons")
_STUCK_AFTER_ATTEMPTS = 3
_RECENT_CONVERSATIONS = 5
_STILL_TALKING = 6 * HOUR  # the template's idle time, after which Hermes starts afresh


def failed_turns(tx: Transaction, person: Person) -> Iterator[Candidate]:
    """Turns that failed, until their conversation has had another answer."""
    for row in recent.of(tx, person):
        turns = (Run.conversation_id == row.id, col(Run.parent_id).is_(None))
        ended = col(Run.status).in_(("done", "failed"))
        last = tx.first(Run, *turns, ended, order=col(Run.started_at).desc())
        if last and last.status == "failed":
            time = day_words(last.started_at, person, tx.now)
            yield Candidate(
                kind="conversation",
                subject=row.id,
                label=say(person.language, "now.failed_turn", time=time),
                text=tx.unseal(row, "opening"),
                at=last.started_at,
                state=last.id,
                urgent=True,
                buttons=recent.continue_button(tx, person, row.id),
            )


def failed_calls(tx: Transaction, person: Person) -> Iterator[Candidate]:
    """Approved calls that failed, until the same call has worked."""
    ended = tx.all(
        Approval,
        Approval.owner_id == person.id,
        col(Approval.state).in_(("SUCCEEDED", "FAILED", "UNKNOWN")),
        Approval.created_at > tx.now - WEEK,
        order=col(Approval.created_at),
    )
    for one in {approval.fingerprint: approval for approval in ended}.values():
        if one.state == "UNKNOWN" or (one.state == "FAILED" and one.card_id):
            at = one.finished_at or one.created_at
            yield Candidate(
                kind="call",
                subject=one.id,
                label=say(
                    person.language, f"now.call_{one.state}", time=day_words(at, person, tx.now)
                ),
                text=display.summary(records.call_of(tx, one), person.language),
                at=at,
                urgent=True,
                buttons=recent.continue_button(tx, person, one.conversation_id or ""),
            )


def stuck_messages(tx: Transaction, person: Person) -> Iterator[Candidate]:
    """Messages to this person, and their reminders to others, that the chat app keeps refusing."""
    stuck = tx.all(
        OutboxRow,
        OutboxRow.attempts >= _STUCK_AFTER_ATTEMPTS,
        col(OutboxRow.kind).in_(("notice", "receipt", "card", "file", "reminder", "report")),
        order=col(OutboxRow.position),
    )
    theirs = {one.id: one for one in reminders.involving(tx, person)} if stuck else {}
    for row in stuck:
        if reminder := theirs.get(row.subject):
            name = tx.get(Person, row.owner_id).name
            yield Candidate(
                kind="reminder",
                subject=reminder.id,
                label=say(person.language, "now.stuck_reminder", name=name),
                text=tx.unseal(reminder, "text"),
                at=reminder.due_at,
                urgent=True,
                buttons=(button(person, "reminder.cancel", f"/schedules cancel {reminder.id}"),),
            )
    if own := [row for row in stuck if row.owner_id == person.id and row.subject not in theirs]:
        yield Candidate(
            kind="delivery",
            subject=person.id,
            label=say(person.language, "now.stuck_messages", count=len(own)),
            at=own[-1].created_at,
            state=own[-1].id,
            urgent=True,
        )


def dead_connections(tx: Transaction, person: Person) -> Iterator[Candidate]:
    for one in tx.all(Connection, Connection.owner_id == person.id, Connection.dead):
        yield Candidate(
            kind="connection",
            subject=one.id,
            label=say(person.language, "now.dead_connection"),
            text=f"{one.connector_id}: {tx.unseal(one, 'label')}",
            at=one.created_at,
            urgent=True,
            buttons=(button(person, "now.reconnect", f"/connect {one.connector_id}"),),
        )


def waiting_cards(tx: Transaction, person: Person) -> Iterator[Candidate]:
    language = person.language
    for one in cards.waiting_for(tx, person):
        call = records.call_of(tx, one)
        arguments = json.dumps(_clipped(json.loads(call.arguments)))
        call = call.model_copy(update={"arguments": arguments})
        requester = tx.get(Person, tx.get(Card, one.card_id).requester_id)
        holds_up = one.kind not in _ONLY_PROPOSALS
        soon = holds_up and one.expires_at - tx.now < _EXPIRES_SOON
        message = "now.approval" if holds_up else "now.proposal"
        label = say(
            language,
            message if requester.id == person.id else "now.approval_for",
            name=requester.name,
        )
        if soon:
            label += " · " + say(
                language, "now.expires", time=day_words(one.expires_at, person, tx.now)
            )
        shown = [] if call.order else display.fields(call, language)  # an order's summary is whole
        fields = (f"{name}: {value}" for name, value in shown)
        yield Candidate(
            kind="card",
            subject=one.id,
            label=label,
            # As on the card, further lines are indented so that a value cannot pose as a field.
            text="\n".join(
                line.replace("\n", "\n  ") for line in (display.summary(call, language), *fields)
            ),
            at=one.created_at,
            state="soon" if soon else "",
            urgent=holds_up,
            make_buttons=partial(_answer_buttons, person, one.id, one.expires_at, bool(call.order)),
        )


def _clipped(value: object) -> object:
    """Without the ends of long texts, which are slow to lay out and would be cut off afterwards."""
    if isinstance(value, dict):
        return {name: _clipped(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return list(map(_clipped, value))
    return value[:MAX_TEXT_CHARACTERS] if isinstance(value, str) else value


def _answer_buttons(
    person: Person, approval_id: str, expires_at: float, is_order: bool, tx: Transaction
) -> tuple[Button, ...]:
    code = cards.mint_code(tx, person, approval_id, expires_at)
    reject = button(person, "card.reject", f"/no {code}")
    if is_order:  # only its card approves it
        return (reject,)
    return button(person, "card.approve", f"/yes {code}"), reject


def live_follow_ups(tx: Transaction, person: Person) -> Iterator[Candidate]:
    for one in follow_ups.live(tx, person):
        shown, band = follow_ups.view(tx, person, one), ""
        if one.state == "OPEN" and one.due_at is not None and one.due_at - tx.now < DAY:
            band = "overdue" if one.due_at < tx.now else "soon"
        label = shown.label
        if one.state == "OPEN" and (job_id := research.just_answered(tx, one.conversation_id)):
            band += job_id
            label += ", " + say(person.language, "follow_up.result_arrived")
        yield Candidate(
            kind=follow_ups.KIND,
            subject=one.id,
            label=label,
            text=shown.text,
            at=one.created_at,
            state=f"{one.state} {one.title_hash} {one.due_at} {one.waiting} {band}",
            urgent=bool(band),
            buttons=shown.buttons,
            topic=tx.unseal(one, "topic"),
        )


def delegated_tasks(tx: Transaction, person: Person) -> Iterator[Candidate]:
    """Delegated tasks. Each is ended after half an hour, so none is shown as overdue."""
    lately = Delegation.created_at > tx.now - DAY
    for one in tx.all(Delegation, Delegation.owner_id == person.id, lately):
        state = "RUNNING" if one.state == "QUEUED" else one.state
        name = tx.get(Agent, one.agent_id).name
        yield Candidate(
            kind="delegation",
            subject=one.id,
            label=say(person.language, f"now.task_{state}", name=name),
            text=f"{tx.unseal(one, 'task')}\n\n{tx.unseal(one, 'result')}".strip(),
            at=one.created_at,
            state=state,
            buttons=recent.continue_button(tx, person, one.conversation_id),
        )


def failed_errands(tx: Transaction, person: Person) -> Iterator[Candidate]:
    """Background runs that failed, until the same task, or any check, has worked."""
    ended = tx.all(
        Errand,
        Errand.owner_id == person.id,
        col(Errand.kind).in_(("task", "check")),
        col(Errand.state).in_(("SUCCEEDED", "FAILED")),
        Errand.created_at > tx.now - WEEK,
        order=col(Errand.created_at),
    )
    latest = {errand.subject if errand.kind == "task" else "": errand for errand in ended}
    for one in latest.values():
        if one.state == "FAILED":
            time = day_words(one.created_at, person, tx.now)
            menu = (
                ("help.menu_schedules", "/schedules")
                if one.kind == "task"
                else ("check.look_now", "/check")
            )
            yield Candidate(
                kind="errand",
                subject=one.id,
                label=say(person.language, f"now.failed_{one.kind}", time=time),
                text=tx.unseal(one, "title"),
                at=one.created_at,
                urgent=True,
                buttons=(button(person, *menu),),
            )


def unopened_reports(tx: Transaction, person: Person) -> Iterator[Candidate]:
    for report in delivery.unopened(tx, person.id):
        time = day_words(report.created_at, person, tx.now)
        text = tx.unseal(report, "text").replace(QUOTE, "")
        yield Candidate(
            kind="report",
            subject=report.id,
            label=say(person.language, f"now.report_{report.kind}", time=time),
            text=text.partition("\n")[2].strip() or text,  # without its heading
            at=report.created_at,
        )


def earlier_conversations(tx: Transaction, person: Person) -> Iterator[Candidate]:
    rows = recent.of(tx, person)
    if rows and tx.now - rows[0].spoken_at < _STILL_TALKING:
        del rows[0]
    for row in rows[:_RECENT_CONVERSATIONS]:
        yield Candidate(
            kind="conversation",
            subject=row.id,
            label=day_words(row.spoken_at, person, tx.now).capitalize(),
            text=tx.unseal(row, "opening"),
            at=row.spoken_at,
            state=str(row.spoken_at),
            buttons=recent.continue_button(tx, person, row.id),
        )


SOURCES: Sources = [
    ("failures", failed_turns),
    ("failures", failed_calls),
    ("failures", stuck_messages),
    ("failures", dead_connections),
    ("failures", research.failed),
    ("failures", failed_errands),
    ("needs_me", waiting_cards),
    ("needs_me", live_follow_ups),
    ("delegated", delegated_tasks),
    ("delegated", research.under_way),
    ("reports", unopened_reports),
    ("reports", research.unread),
    ("continue", earlier_conversations),
]
