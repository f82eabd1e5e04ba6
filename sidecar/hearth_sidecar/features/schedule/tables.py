from sqlmodel import Field, SQLModel

from hearth.wire.repeats import Repeat
from hearth_sidecar.store.sealed import OwnedRow, sealed_column


class Reminder(OwnedRow, table=True):
    """One time of a reminder or chore, owned by whoever set it. An outbox row delivers it."""

    recipient_id: str = Field(index=True)
    group: str = ""  # a wire Address, as JSON, when it goes to the group in which it was set
    group_refused: bool = False
    text: str | None = sealed_column()
    due_at: float
    created_at: float
    state: str = "WAITING"  # then ARRIVED, then DONE
    series_id: str = ""  # the first row's id, on the later times of one that repeats
    repeat: str = ""  # a wire Repeat, as JSON. Only the newest row of a series has it
    timezone: str = ""  # of `repeat`
    slot_at: float = 0  # when `repeat` had this time, which may since have been moved
    turns: str = ""  # ids of those who take turns, with spaces between
    household: bool = False  # `group` is the household's, so it goes there only while that is open
    chore: bool = False
    nudged: bool = False
    own_words: bool = False  # written in its owner's own chat, with no outside text there
    message_ids: str = ""  # with spaces between
    arrived_at: float | None = None
    done_by: str = ""

    @property
    def series(self) -> str:
        return self.series_id or self.id

    @property
    def rule(self) -> Repeat | None:
        return Repeat.model_validate_json(self.repeat) if self.repeat else None


class Schedule(OwnedRow, table=True):
    kind: str  # `task`, `call` or `check`
    agent_id: str
    cron: str = ""
    repeat: str = ""  # a wire Repeat, as JSON. With neither this nor `cron`, it runs once
    timezone: str
    plan: str | None = sealed_column()  # a wire Plan, as JSON
    approved_by: str = ""  # of a fixed call
    state: str = "ACTIVE"  # or PAUSED; ARCHIVED once its only slot has come
    next_at: float | None = Field(default=None, index=True)  # None unless it is active
    timed_at: float = Field(index=True)  # when `next_at` was worked out
    created_at: float

    @property
    def repeats(self) -> bool:
        return bool(self.cron or self.repeat)


class Slot(SQLModel, table=True):
    """One time of a schedule. Its key is what keeps that time from firing twice."""

    schedule_id: str = Field(primary_key=True)
    due_at: float = Field(primary_key=True)
    owner_id: str = Field(index=True)
    skipped: str = ""  # MISSED, PAUSED, BUSY or DAILY_LIMIT
    work_id: str = Field(default="", index=True)  # of its background run, check or approval
    fired_at: float = Field(index=True)


class UndoRecord(OwnedRow, table=True):
    """Rows as they were before a change, owned by whoever made that change."""

    __tablename__ = "undo_record"

    kind: str
    subject: str
    before: str | None = sealed_column()  # JSON. What was sealed in the rows stays sealed
    after: str  # a digest of the rows as the change left them
    created_at: float = Field(index=True)
