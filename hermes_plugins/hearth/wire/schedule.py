"""Reminders and scheduled tasks."""

from typing import Literal

from .base import Speaker, Tool, Wire
from .calls import Call
from .locales import weekday_name
from .people import Address, PersonView
from .repeats import Repeat

REMINDER_LIMIT = 1000
TITLE_LIMIT = 100
INSTRUCTION_LIMIT = 8000
USUAL_CARD_MINUTES = 180
THIS_GROUP = "group"  # in place of a housemate's name
ONESELF = "me"  # likewise
SILENT = "[SILENT]"  # a task's answer when it has nothing to say
UNREAD = "unread:"  # starts the failure of a task that said nothing and could not read these tools


class SetReminder(Wire):
    run_id: str
    text: str
    due_at: float
    to: str = ""  # another member's name
    first_hand: bool  # typed in this turn, word for word
    repeat: Repeat | None = None  # then `due_at` is not used
    then_to: tuple[str, ...] = ()  # those who take turns with `to`
    chore: bool = False


class ReminderSet(Wire):
    needs_approval: bool
    id: str = ""
    when: str = ""  # in words


class ReminderView(Wire):
    id: str
    text: str
    due_at: float
    to: str = ""  # these two are empty where it is the reader
    sender: str = ""
    when: str = ""  # in words
    chore: bool = False
    status: Literal["", "arrived", "done"] = ""


class Reminders(Wire):
    reminders: tuple[ReminderView, ...]


class Plan(Wire):
    """When, and either an instruction for a model or one fixed call."""

    title: str
    cron: str = ""
    repeat: Repeat | None = None  # in place of cron
    once_at: float = 0
    timezone: str
    instruction: str = ""
    known_urls: tuple[str, ...] = ()  # those in the instruction that the person typed
    call: Call | None = None
    for_group: bool = False  # it was set in the household's group; only the sidecar says so
    card_minutes: int = USUAL_CARD_MINUTES  # for how long after its slot a write still makes sense


class CreateSchedule(Wire):
    run_id: str
    plan: Plan
    ask_because: str = ""  # a `why.*` message
    origin: str = ""


class ScheduleView(Wire):
    id: str
    title: str
    when: str  # in words
    next_at: float | None  # None while it is paused
    fixed_call: str = ""  # its summary


class ScheduleCreated(Wire):
    schedule: ScheduleView | None  # None while its card waits


class Schedules(Wire):
    schedules: tuple[ScheduleView, ...]


class ChangeSchedule(Speaker):
    id: str
    group: Address | None = None  # the chat, when it is not the person's own
    action: Literal["pause", "resume", "remove"]


class InChat(Speaker):
    group: Address | None = None  # where they asked, unless in their own chat


class ReminderRef(InChat):
    id: str


class SnoozeReminder(ReminderRef):
    until: float


class ReminderChanged(ReminderView):
    undo_id: str = ""


def time_words(moment: float, reader: PersonView) -> str:
    return f"{local_time_words(moment, reader)} ({reader.timezone})"


def local_time_words(moment: float, reader: PersonView) -> str:
    local = reader.local(moment)
    return f"{weekday_name(local.weekday(), reader.language)} {local:%Y-%m-%d %H:%M}"


SET_REMINDER = Tool("reminders_set", SetReminder, ReminderSet, "Set or propose a reminder.")
LIST_REMINDERS = Tool("reminders_list", InChat, Reminders, "Those that wait, and the chores.")
CANCEL_REMINDER = Tool("reminders_cancel", ReminderRef, ReminderChanged, "Cancel one of those.")
FINISH_REMINDER = Tool("reminders_finish", ReminderRef, ReminderChanged, "Tick one off.")
SNOOZE_REMINDER = Tool("reminders_snooze", SnoozeReminder, ReminderChanged, "Move one to later.")
CREATE_SCHEDULE = Tool("schedules_create", CreateSchedule, ScheduleCreated, "Make or propose one.")
LIST_SCHEDULES = Tool("schedules_list", Speaker, Schedules, "A person's scheduled tasks.")
CHANGE_SCHEDULE = Tool("schedules_change", ChangeSchedule, ScheduleView, "Pause, resume or remove.")
