"""The card that a watch's run ends with: its dates and its to-dos."""

import json
from collections.abc import Callable
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

from hearth.wire import watches as wire
from hearth.wire.base import Declined
from hearth.wire.calls import Call
from hearth.wire.connectors import CONNECTION_ARGUMENT
from hearth.wire.i18n import say
from hearth_sidecar.core.approvals import asking, cards, records
from hearth_sidecar.core.approvals.handlers import Approved, CardHandler
from hearth_sidecar.core.approvals.tables import Approval
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.runs import background_runs
from hearth_sidecar.core.runs.tables import Errand, Run
from hearth_sidecar.features.follow_ups import follow_ups
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.sealed import Unreadable

from . import runs

_TODO_DUE = time(9)


def report(tx: Transaction, reader: Run, errand: Errand, found: wire.Findings) -> None:
    """End the run with one card or, with nothing to decide, one message."""
    owner = tx.get(Person, errand.owner_id)
    # The reader can never write. What is approved runs under this run, which has no model.
    shared = reader.model_dump(include={"conversation_id", "person_id", "agent_id"})
    writer = Run(**shared, starter="automatic", status="done", started_at=tx.now, ended_at=tx.now)
    tx.add(writer)
    tracked = {wire.title_words(title) for title in follow_ups.live_titles(tx, owner)}
    asked, left = False, list(found.left)
    for call in found.calls:
        is_todo = call.tool == wire.TODO_TOOL
        if is_todo and wire.title_words(_todo(call)) in tracked:
            continue
        try:
            asking.ask(tx, owner, call, writer, TODO_CARD if is_todo else DATE_CARD)
            asked = True
        except Declined:  # too many requests are waiting already
            left.append(_todo(call) if is_todo else f"{_date(call).start} {_date(call).title}")
    lines = [tx.unseal(errand, "title"), "", found.summary]
    if found.known:
        lines.append(say(owner.language, "watch.known", titles=", ".join(found.known)))
    if left:
        lines.append(say(owner.language, "watch.left", dates="\n".join(left)))
    text = "\n".join(lines)
    background_runs.finish(tx, errand, "")
    if asked:
        tx.seal(errand, "title", text)  # which heads the card
        asking.release_cards(tx, writer)
    else:
        runs.tell(tx, owner, errand.subject, "watch.news", text)
    runs.go_on(tx, errand)


def _todo(call: Call) -> str:
    return str(json.loads(call.arguments)["watch_todo"])


def _date(call: Call) -> wire.OfferedDate:
    return wire.OfferedDate.model_validate_json(call.subject)


def _is_date(call: Call) -> bool:
    return call.why.startswith(wire.DATE_REASON)


def _add_todo(tx: Transaction, yes: Approved) -> bool:
    follow_up = follow_ups.add(tx, yes.requester, _todo(yes.call))
    if due := json.loads(yes.call.arguments).get("watch_due"):
        zone = ZoneInfo(yes.requester.timezone)
        follow_up.due_at = datetime.combine(date.fromisoformat(due), _TODO_DUE, zone).timestamp()
    return True


def _withdraw_outdated(tx: Transaction, approval: Approval, call: Call, _run: Run | None) -> None:
    """A later letter replaces what an earlier card, still unanswered, offers of the same date."""
    new = _date(call)

    def is_outdated(other: Approval, its_call: Call) -> bool:
        return new.replaces(_date(its_call)) and other.owner_id == approval.owner_id

    _withdraw_dates(tx, approval, is_outdated)


def _withdraw_twins(tx: Transaction, approval: Approval, call: Call, _alone: bool) -> None:
    """Two parents may get the same letter. The first yes settles it for both."""

    def calendar_of(one: Call) -> tuple[str, str]:
        connection_id = json.loads(one.arguments)[CONNECTION_ARGUMENT]
        return connection_id, one.preview.part if one.preview else ""

    def is_twin(_other: Approval, its_call: Call) -> bool:
        return calendar_of(its_call) == calendar_of(call) and _date(its_call).is_same(_date(call))

    _withdraw_dates(tx, approval, is_twin)


def _withdraw_dates(
    tx: Transaction, kept: Approval, which: Callable[[Approval, Call], bool]
) -> None:
    for other in tx.all(Approval, Approval.state == "PENDING", Approval.run_id != kept.run_id):
        try:
            call = records.call_of(tx, other)
        except Unreadable:
            continue
        if other.card_id and _is_date(call) and which(other, call):
            records.move(tx, other, "WITHDRAWN", channel="asked_again")
            cards.clear_buttons_if_settled(tx, other.card_id)


TODO_CARD = CardHandler("tool", _add_todo, only_if=lambda call: call.tool == wire.TODO_TOOL)
DATE_CARD = CardHandler(
    "tool", None, only_if=_is_date, on_asked=_withdraw_outdated, before_yes=_withdraw_twins
)
