"""When each morning brief is due, and what the store has for it. The plugin words it."""

from datetime import time

from hearth.wire import brief as wire
from hearth.wire.attention import AskNow
from hearth.wire.base import Declined, Done
from hearth.wire.outbox import Notice, SendBrief
from hearth_sidecar.base.durations import HOUR
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.outbox import queue
from hearth_sidecar.core.people import agents, directory, group
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.people.wording import at_clock, button, local_time
from hearth_sidecar.core.runs import background_runs, conversations
from hearth_sidecar.core.runs.tables import Run
from hearth_sidecar.features.reports.tables import Brief
from hearth_sidecar.features.schedule import due
from hearth_sidecar.store import damage
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.sealed import Unreadable, new_id
from hearth_sidecar.store.tables import HOUSE

from . import now as attention

MAX_LATE_SECONDS = 4 * HOUR


def offer(tx: Transaction, person: Person) -> None:
    """Offer the brief, once in a person's time in the household."""
    if tx.db.get(Brief, person.id) is None:
        tx.add(Brief(id=person.id, person_id=person.id))
        yes = button(person, "brief.turn_on", f"/brief {wire.USUAL_TIME}", time=wire.USUAL_TIME)
        directory.notify(tx, person, "brief.offer", ((yes,),), quiet=True)


def change(tx: Transaction, request: wire.ChangeBrief) -> wire.BriefView:
    person, key = _asker(tx, request), HOUSE if request.group else None
    row = tx.db.get(Brief, key or person.id) or Brief(id=key or person.id, person_id=person.id)
    if request.at is not None:
        if request.group and person.role == "child":
            raise Declined("brief.adults_only")
        tx.add(row).sqlmodel_update({"at": request.at, "person_id": person.id})
        local = local_time(tx.now, person)
        if request.at and f"{local:%H:%M}" >= request.at:
            row.last_day = local.date().isoformat()  # it begins tomorrow
        chain.record(
            tx, "brief.set" if row.at else "brief.off", person_id=person.id, subject=row.id
        )
    return wire.BriefView(at=row.at, timezone=tx.get(Person, row.person_id).timezone)


def ask(tx: Transaction, request: wire.BriefRef) -> Done:
    person = _asker(tx, request)
    directory.check_not_stopped(tx, person)
    _queue(tx, person, tx.now, for_group=request.group is not None, asked_for=True)
    return Done(ok=True)


def fire_due(tx: Transaction) -> None:
    damage.each(tx, tx.all(Brief, Brief.at != ""), _fire_if_due)


def start(tx: Transaction, request: wire.OpenBrief) -> tuple[Run | None, wire.BriefFacts]:
    """A run in which to read calendars, and the rest of the brief. No run if it is not to go."""
    person, chat = tx.get(Person, request.person_id), group.address(tx)
    is_late = tx.now - request.due_at > MAX_LATE_SECONDS
    if is_late or directory.stopped(tx, person) or (request.for_group and chat is None):
        return None, wire.BriefFacts(snapshot=None)
    until = at_clock(time(0), local_time(tx.now, person), days_later=1) - 1
    chat, unread = chat if request.for_group else None, []
    try:
        items = due.for_group(tx, chat, until) if chat else due.for_person(tx, person, until)
    except Unreadable:
        items, unread = [], ["brief.source_reminders"]
    waiting = (
        () if chat else attention.compute(tx, person, AskNow(account="", only="needs_me")).sections
    )
    unread += ["brief.source_waiting" for section in waiting if section.unavailable]
    agent_id, group_id = agents.usable(tx, person.id)[0].id, chat.chat_id if chat else ""
    run = background_runs.unattended_run(tx, person.id, agent_id, new_id(), group_id)
    run.read_only = True
    return run, wire.BriefFacts(
        snapshot=None,
        due=tuple(items),
        waiting=tuple(
            one.text.partition("\n")[0] or one.label for part in waiting for one in part.items
        ),
        waiting_count=sum(section.count for section in waiting),
        unread=tuple(unread),
    )


def finish(tx: Transaction, request: wire.FinishBrief) -> Done:
    """Queue the brief for whoever its run was opened for, if they may still have it."""
    run = tx.get(Run, request.run_id)
    person, room = tx.get(Person, run.person_id), conversations.room_of_run(tx, run)
    is_first = run.ended_at is None
    run.status, run.ended_at = "done", tx.now
    if not (is_first and request.text) or directory.stopped(tx, person):
        return Done(ok=False)
    buttons = ((button(person, "brief.settings", "/brief"),),)
    if group.is_open_room(tx, room):
        group.send(tx, request.text, buttons, owner_id=person.id)
    elif room.is_private and (chat := directory.direct_chat(tx, person)):
        queue.enqueue(tx, person.id, Notice(to=chat, text=request.text, buttons=buttons))
    return Done(ok=True)


def _asker(tx: Transaction, request: wire.BriefRef) -> Person:
    if request.group and not group.is_open_chat(tx, request.group):
        raise Declined("chat.direct_only")
    return directory.speaker(tx, request.account)


def _fire_if_due(tx: Transaction, row: Brief) -> None:
    """By the person's zone as it is now, so the brief follows them when they move."""
    person = tx.get(Person, row.person_id)
    local = local_time(tx.now, person)
    due_at = at_clock(time.fromisoformat(row.at), local)
    if due_at <= tx.now and row.last_day != local.date().isoformat():
        row.last_day = local.date().isoformat()
        if person.status == "active":
            _queue(tx, person, due_at, for_group=row.id == HOUSE, asked_for=False)


def _queue(tx: Transaction, person: Person, due_at: float, **how: bool) -> None:
    request = wire.OpenBrief(person_id=person.id, due_at=due_at, **how)
    queue.enqueue(tx, person.id, SendBrief(request=request))
