"""What each kind of outbox row becomes when it is claimed, and what follows its delivery."""

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from hearth.wire import outbox as wire
from hearth_sidecar.core.approvals import asking, cards, placing
from hearth_sidecar.core.outbox import queue
from hearth_sidecar.core.outbox.tables import OutboxRow
from hearth_sidecar.core.people import directory, group
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.runs import receipts
from hearth_sidecar.features.checks import topics
from hearth_sidecar.features.memory import list_messages, lists
from hearth_sidecar.features.memory.tables import ListMessage
from hearth_sidecar.features.messages import messages
from hearth_sidecar.features.messages.tables import HouseMessage
from hearth_sidecar.features.reports import delivery
from hearth_sidecar.features.reports.tables import Report
from hearth_sidecar.features.schedule import reminders
from hearth_sidecar.store import damage
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.sealed import Unreadable

_PATIENCE = 8  # attempts, about four minutes, after which a chat counts as having refused


@dataclass
class Handler:
    """Work that was sealed into the row when it was queued."""

    tx: Transaction
    row: OutboxRow

    def job(self) -> wire.Job | None:
        """The row's job. None when nothing is left to do, or the row is damaged."""
        try:
            work = self.work()
        except Unreadable:
            subject = (self.row.kind, self.row.subject)
            damage.note(self.tx, *(subject if self.row.subject else damage.name_of(self.row)))
            return None
        return wire.Job(id=self.row.id, work=work) if work else None

    def work(self) -> Any:
        return json.loads(self.tx.unseal(self.row, "work"))

    def is_held(self) -> bool:
        return False

    def delivered(self, message_ids: tuple[str, ...]) -> None:
        self.drop()

    def failed(self, refused: bool) -> None:
        queue.retry_later(self.tx, self.row)

    def drop(self) -> None:
        self.tx.db.delete(self.row)


class _File(Handler):
    def work(self) -> wire.FileDelivery:
        def opened(tx: Transaction) -> wire.FileDelivery:
            return wire.FileDelivery.model_validate_json(tx.unseal(self.row, "work"))

        return self.tx.aside(("file", self.row.id), opened)


class _Card(Handler):
    def work(self) -> wire.CardDelivery | None:
        return cards.mint_copy(self.tx, self.row.subject, self.row.owner_id)

    def failed(self, refused: bool) -> None:
        for_good = refused or self.row.attempts >= _PATIENCE
        super().failed(refused)
        if for_good:
            asking.note_undeliverable(self.tx, self.row.subject)


class _Receipt(Handler):
    def work(self) -> wire.Notice:
        receipt = receipts.notice(self.tx, self.row)
        with suppress(Unreadable):  # a damaged call must not cost its receipt
            return placing.placed(self.tx, receipt, receipts.about(self.row), self.row.owner_id)
        return receipt


class _List(Handler):
    def work(self) -> wire.Notice | None:
        return lists.notice(self.tx, self.row.subject)

    def is_held(self) -> bool:
        return list_messages.is_overtaking(self.tx, self.row)

    def delivered(self, message_ids: tuple[str, ...]) -> None:
        if message_ids and (message := self.tx.db.get(ListMessage, self.row.subject)):
            message.message_id = message_ids[-1]
        self.drop()

    def failed(self, refused: bool) -> None:
        if refused:  # the message was deleted, or the bot is blocked
            self.tx.delete_all(ListMessage, ListMessage.id == self.row.subject)
        super().failed(refused)


class _Reminder(Handler):
    def work(self) -> wire.Notice | None:
        return reminders.notice(self.tx, self.row.subject)

    def is_held(self) -> bool:
        return reminders.is_held(self.tx, self.row.subject)

    def delivered(self, message_ids: tuple[str, ...]) -> None:
        reminders.note_delivery(self.tx, self.row.subject, message_ids)

    def failed(self, refused: bool) -> None:
        reminders.note_failure(self.tx, self.row.subject, refused or self.row.attempts >= _PATIENCE)
        super().failed(refused)

    def drop(self) -> None:
        reminders.remove(self.tx, self.row.subject)


class _ToGroup(Handler):
    def work(self) -> wire.Notice | None:
        notice = wire.Notice.model_validate(super().work())
        return notice if group.is_open_chat(self.tx, notice.to) else None


class _Report(Handler):
    def work(self) -> wire.Notice | None:
        report = self.tx.db.get(Report, self.row.subject)
        return delivery.notice(self.tx, report) if report else None

    def is_held(self) -> bool:
        return bool(directory.stopped(self.tx, self.tx.get(Person, self.row.owner_id)))

    def delivered(self, message_ids: tuple[str, ...]) -> None:
        if report := self.tx.db.get(Report, self.row.subject):
            delivery.note_delivery(self.tx, report, message_ids)
            if report.kind == "check":
                topics.note_delivery(self.tx, report.subject)
        super().delivered(message_ids)


class _Message(Handler):
    def work(self) -> wire.Notice | None:
        message = self.tx.db.get(HouseMessage, self.row.subject)
        return messages.notice(self.tx, message) if message else None

    def delivered(self, message_ids: tuple[str, ...]) -> None:
        if message := self.tx.db.get(HouseMessage, self.row.subject):
            messages.note_delivery(self.tx, message, message_ids)
        super().delivered(message_ids)

    def failed(self, refused: bool) -> None:
        message = self.tx.db.get(HouseMessage, self.row.subject)
        if message and (refused or self.row.attempts >= _PATIENCE):
            messages.give_up(self.tx, message)
            self.drop()
        else:
            super().failed(refused)


_KINDS: dict[str, type[Handler]] = {
    messages.OUTBOX_KIND: _Message,
    "card": _Card,
    "file": _File,
    list_messages.OUTBOX_KIND: _List,
    receipts.KIND: _Receipt,
    "reminder": _Reminder,
    "report": _Report,
    group.OUTBOX_KIND: _ToGroup,
}


def of(tx: Transaction, row: OutboxRow) -> Handler:
    return _KINDS.get(row.kind, Handler)(tx, row)
