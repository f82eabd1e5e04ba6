"""Grants: a person's yes to more calls like the one on a card, for a while."""

import json
from datetime import time
from typing import Any

from sqlmodel import col

from hearth.wire.calls import Call
from hearth.wire.connectors import CONNECTION_ARGUMENT
from hearth.wire.policy import NEVER_EXPIRES, GrantScope, GrantSpan, GrantView
from hearth.wire.runs import Room
from hearth_sidecar.base.durations import HOUR
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.people.wording import at_clock, local_time
from hearth_sidecar.core.runs import conversations
from hearth_sidecar.core.runs.tables import Run
from hearth_sidecar.store.database import Transaction

from .tables import Grant

_HOURS = {"hour": 1, "conversation": 24, "month": 30 * 24}


def give(
    tx: Transaction, run: Run, call: Call, span: GrantSpan, approval_id: str, channel: str
) -> None:
    person = tx.get(Person, run.person_id)
    grant = Grant(
        owner_id=person.id,
        tool=call.tool,
        agent_id=run.agent_id,
        room_key=conversations.room_of_run(tx, run).key,
        conversation_id=run.conversation_id if span == "conversation" else "",
        connection_id=json.loads(call.arguments).get(CONNECTION_ARGUMENT, "")
        if call.account
        else "",
        approval_id=approval_id,
        created_at=tx.now,
        expires_at=_end_of(span, tx.now, person),
    )
    tx.seal(grant, "scope", call.scope.model_dump_json())
    _changed(tx, "grant.given", tx.add(grant), channel)


def revoke(tx: Transaction, grant: Grant, channel: str) -> None:
    grant.revoked_at = tx.now
    _changed(tx, "grant.revoked", grant, channel)


def live(tx: Transaction, *where: Any) -> list[Grant]:
    alive = (col(Grant.revoked_at).is_(None), Grant.expires_at > tx.now)
    return tx.all(Grant, *alive, *where, order=col(Grant.created_at))


def for_run(tx: Transaction, run: Run, room: Room) -> tuple[GrantView, ...]:
    if tx.get(Person, run.person_id).role == "child":
        return ()  # whatever they were allowed in another role
    found = live(
        tx,
        Grant.owner_id == run.person_id,
        Grant.agent_id == run.agent_id,
        Grant.room_key == room.key,
        col(Grant.conversation_id).in_(("", run.conversation_id)),
    )
    return tuple(view(tx, grant) for grant in found)


def view(tx: Transaction, grant: Grant) -> GrantView:
    return GrantView(
        id=grant.id,
        tool=grant.tool,
        scope=GrantScope.model_validate_json(tx.unseal(grant, "scope")),
        expires_at=grant.expires_at,
        conversation_only=bool(grant.conversation_id),
        connection=grant.connection_id,
        unattended=grant.unattended,
    )


def _end_of(span: GrantSpan, now: float, person: Person) -> float:
    if span == "always":
        return NEVER_EXPIRES
    if span == "today":
        return at_clock(time(0), local_time(now, person), days_later=1)
    return now + _HOURS[span] * HOUR


def _changed(tx: Transaction, event: str, grant: Grant, channel: str) -> None:
    chain.record(
        tx,
        event,
        person_id=grant.owner_id,
        agent_id=grant.agent_id,
        tool=grant.tool,
        channel=channel,
        subject=grant.id,
    )
    tx.invalidate_snapshots()
