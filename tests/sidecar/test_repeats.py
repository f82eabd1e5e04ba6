from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from hearth.schedule import repeats
from hearth.wire import agenda, agents, outbox, people, runs, schedule
from hearth.wire.base import Declined
from hearth.wire.calls import Call
from hearth_sidecar.app import firing
from hearth_sidecar.app.people import offboarding
from hearth_sidecar.core.people import directory
from hearth_sidecar.features.schedule import cron, due, recurrence, schedules
from hearth_sidecar.features.schedule.tables import Reminder, UndoRecord
from hearth_sidecar.ops.backup import voiding
from support.wire_plugin import ACCOUNT

HOUR, DAY = 3600, 24 * 3600
LONDON = ZoneInfo("Europe/London")
BOB = "telegram:2"


def remind(plugin, rule, text="Bins", **more):
    repeat = repeats.read(rule, "", plugin.store.clock(), "UTC")
    request = {"text": text, "due_at": 0, "first_hand": True, "repeat": repeat} | more
    plugin.call(schedule.SET_REMINDER, run_id=plugin.open().snapshot.run_id, **request)
    deliver(plugin)


def deliver(plugin):
    jobs = plugin.call(outbox.LEASE).jobs
    for job in jobs:
        plugin.call(outbox.ACKNOWLEDGE, id=job.id, ok=True)
    return [job.work for job in jobs if job.work.kind == "notice"]


def after(plugin, seconds):
    plugin.store.clock.now += seconds
    return [(one.to.chat_id, one.text.partition("\n")[0]) for one in deliver(plugin)]


def listed(plugin, account=ACCOUNT):
    return plugin.call(schedule.LIST_REMINDERS, account=account).reminders


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("every other tuesday 6pm", "2027-03-16 18:00, 2027-03-30 18:00, 2027-04-13 18:00"),
        ("last day of the month", "2027-03-31 09:00, 2027-04-30 09:00, 2027-05-31 09:00"),
        ("every 11 months on the 30th", "2027-03-30 09:00, 2028-02-29 09:00, 2029-01-30 09:00"),
        ("every year on 29 february", "2028-02-29 09:00, 2029-02-28 09:00, 2030-02-28 09:00"),
        ("yearly on 1985-06-14", "2027-06-14 09:00, 2028-06-14 09:00, 2029-06-14 09:00"),
        ("last sunday of the month 01:30", "2027-03-28 02:30, 2027-04-25 01:30, 2027-05-30 01:30"),
        ("every 200 hours", "2027-03-18 23:05, 2027-03-27 07:05, 2027-04-04 16:05"),
        ("daily at 8pm for 2 days", "2027-03-10 20:00, 2027-03-11 20:00"),
    ],
)
def test_a_rule_gives_its_times_across_short_months_and_clock_changes(rule, expected):
    now = datetime(2027, 3, 10, 15, 5, tzinfo=LONDON).timestamp()
    repeat, moment = recurrence.first(repeats.read(rule, "", now, LONDON.key), LONDON.key, now)
    found = []
    while moment and len(found) < 3:
        found.append(f"{datetime.fromtimestamp(moment, LONDON):%Y-%m-%d %H:%M}")
        moment = recurrence.next_after(repeat, LONDON.key, moment)
    assert ", ".join(found) == expected


def test_cron_is_told_as_it_fires():
    assert "1, 15, and 29" in cron.in_words("0 9 */14 * *", "en")
    assert "every 15 minutes" in cron.in_words("*/15 * * * *", "en").lower()
    assert cron.in_words("0 9 1 * MON", "en").count("09:00") == 2
    cron.check("0 9 * * SAT-SUN")
    assert "Sunday" in cron.in_words("0 9 * * 6-0", "en")


def test_after_an_outage_a_daily_reminder_comes_once_and_goes_on(plugin):
    remind(plugin, "every day at 09:00")
    assert len(after(plugin, 3 * DAY)) == 1 and after(plugin, 60) == []
    assert len(after(plugin, HOUR)) == 1
    with plugin.store.transaction() as tx:
        assert sorted(one.state for one in tx.all(Reminder)) == ["ARRIVED", "WAITING"]
    with pytest.raises(Declined, match="too_often"):
        remind(plugin, "every 5 minutes")


def test_a_chore_rotates_is_nudged_once_and_anyone_ticks_it_off(plugin):
    remind(plugin, "every day at 09:00", to="Bob", then_to=("me",), chore=True)

    assert after(plugin, HOUR) == [("2", "🧹 A chore from Alice")]
    assert after(plugin, 2 * HOUR) == [("2", "🧹 This isn't ticked off yet.")]
    assert after(plugin, 8 * HOUR) == []
    assert after(plugin, 14 * HOUR) == [("1", "🧹 Your chore")]
    with plugin.store.transaction() as tx:
        (item,) = due.for_person(tx, directory.named(tx, "Alice"), tx.now)
    (chore,) = [one for one in listed(plugin) if one.due_at == item.due_at]
    plugin.call(schedule.FINISH_REMINDER, account=BOB, id=chore.id)
    assert after(plugin, 3 * HOUR) == []
    assert [(one.status, one.to) for one in listed(plugin)] == [
        ("done", "Bob"),
        ("", "Bob, Alice in turn"),
    ]


def test_a_rota_goes_on_without_someone_who_leaves_and_after_a_restore(plugin, store, time):
    remind(plugin, "every day at 09:00", to="Bob", then_to=("me",), chore=True)
    plugin.call(schedule.FINISH_REMINDER, account=BOB, id=listed(plugin)[0].id)
    with store.transaction() as tx:
        offboarding.remove(tx, directory.named(tx, "Bob"))
        assert tx.all(UndoRecord) == []
    time.now += 2 * DAY
    with store.transaction() as tx:
        voiding.void_all(tx)
        tx.house.paused = False

    assert after(plugin, 60) == [] and after(plugin, HOUR) == [("1", "🧹 Your chore")]


def test_undo_is_the_changers_alone_works_once_and_not_over_a_later_change(plugin, time):
    remind(plugin, "every day at 09:00", to="Bob")
    (before,) = listed(plugin)
    done = plugin.call(schedule.FINISH_REMINDER, account=ACCOUNT, id=before.id)
    cancelled = plugin.call(schedule.CANCEL_REMINDER, account=ACCOUNT, id=before.id)
    with pytest.raises(Declined):
        plugin.call(agenda.UNDO_CHANGE, account=BOB, id=cancelled.undo_id)

    for change in (cancelled, done):
        plugin.call(agenda.UNDO_CHANGE, account=ACCOUNT, id=change.undo_id)

    assert listed(plugin) == (before,) and len(after(plugin, HOUR)) == 1
    snoozes = [
        plugin.call(schedule.SNOOZE_REMINDER, account=BOB, id=before.id, until=time.now + later)
        for later in (60, 120)
    ]
    for account, change in ((ACCOUNT, done), (BOB, snoozes[0])):
        with pytest.raises(Declined):
            plugin.call(agenda.UNDO_CHANGE, account=account, id=change.undo_id)


def test_undoing_a_snooze_does_not_bring_back_what_was_cancelled_since(plugin, time):
    remind(plugin, "every day at 09:00", to="Bob")
    (one,) = listed(plugin)
    snoozed = plugin.call(schedule.SNOOZE_REMINDER, account=BOB, id=one.id, until=time.now + 60)
    plugin.call(schedule.CANCEL_REMINDER, account=ACCOUNT, id=one.id)

    with pytest.raises(Declined):
        plugin.call(agenda.UNDO_CHANGE, account=BOB, id=snoozed.undo_id)

    assert not listed(plugin)


def test_a_cancelled_task_comes_back_only_by_undoing_the_cancellation(plugin, store, time):
    with store.transaction() as tx:
        plan = schedule.Plan(title="Mail", cron="0 9 * * *", timezone="UTC", instruction="Go")
        task_id = schedules.add(tx, directory.named(tx, "Alice"), "task", plan).id
    run_id, undo_ids = plugin.open().snapshot.run_id, []
    for action in ("pause", "cancel"):
        change = agenda.Change(kind="task", id=task_id, action=action)
        plugin.call(agenda.CHANGE_ENTRY, run_id=run_id, change=change)
        with store.transaction() as tx:
            undo_ids += [one.id for one in tx.all(UndoRecord) if one.id not in undo_ids]
    paused, cancelled = undo_ids

    with pytest.raises(Declined):
        plugin.call(agenda.UNDO_CHANGE, account=ACCOUNT, id=paused)
    for undo_id in (cancelled, paused):
        plugin.call(agenda.UNDO_CHANGE, account=ACCOUNT, id=undo_id)

    (task,) = plugin.call(schedule.LIST_SCHEDULES, account=ACCOUNT).schedules
    assert task.next_at > time.now


def test_own_things_follow_a_person_who_moves_and_the_rest_is_named(plugin, store):
    remind(plugin, "every day at 09:00", text="Pills")
    remind(plugin, "every day at 10:00", text="Bins", to="Bob")
    with store.transaction() as tx:
        alice, daily = directory.named(tx, "Alice"), {"cron": "0 9 * * *", "timezone": "UTC"}
        schedules.add(tx, alice, "task", schedule.Plan(title="News", instruction="Go", **daily))
        heating = schedule.Plan(title="Heating", call=Call(tool="heat", arguments="{}"), **daily)
        schedules.add(tx, alice, "call", heating)

    plugin.call(people.SET_PROFILE, account=ACCOUNT, timezone="America/New_York")

    moved, _, kept = plugin.notices().partition("stay in their old")
    assert "Pills" in moved and "News" in moved and "Heating" in kept and "Bins" in kept
    tasks = plugin.call(schedule.LIST_SCHEDULES, account=ACCOUNT).schedules
    hours = {one.title: one.next_at % DAY / HOUR for one in tasks}
    hours |= {one.text: one.due_at % DAY / HOUR for one in listed(plugin)}
    assert hours == {"News": 14, "Pills": 14, "Heating": 9, "Bins": 10}


@pytest.mark.parametrize(("zone", "nine_there"), [("America/New_York", 14), ("Europe/Athens", 7)])
@pytest.mark.parametrize("moved_to", [8.5, 9.5], ids=["earlier", "later"])
def test_a_time_that_was_moved_keeps_its_moment_in_a_new_zone(
    plugin, time, zone, nine_there, moved_to
):
    remind(plugin, "every day at 09:00", text="Pills")
    (pills,) = listed(plugin)
    midnight = pills.due_at - 9 * HOUR
    moment = midnight + moved_to * HOUR
    plugin.call(schedule.SNOOZE_REMINDER, account=ACCOUNT, id=pills.id, until=moment)

    plugin.call(people.SET_PROFILE, account=ACCOUNT, timezone=zone)

    assert listed(plugin)[0].due_at == moment
    deliver(plugin)
    assert after(plugin, moment - time.now - 1) == []
    assert len(after(plugin, 1)) == 1
    assert [one.due_at for one in listed(plugin)] == [midnight + DAY + nine_there * HOUR]


def test_a_task_that_read_nothing_is_told_once_until_it_works(plugin, store, time):
    with store.transaction() as tx:
        daily = repeats.read("daily", "", time.now, "UTC")
        plan = schedule.Plan(title="Mail", repeat=daily, timezone="UTC", instruction="Go")
        schedules.add(tx, directory.named(tx, "Alice"), "task", plan)
    told = []
    for result in (None, None, schedule.SILENT, None):
        time.now += DAY
        with store.transaction() as tx:
            firing.fire_due(tx)
        ticket = plugin.lease("task")[-1].ticket
        plugin.call(runs.OPEN_TASK_RUN, ticket=ticket)
        plugin.call(agents.FINISH_TASK, ticket=ticket, result=result, failure="unread:mail__search")
        told.append(sum("Not read" in one.text for one in deliver(plugin)))

    assert told == [1, 0, 0, 1]
