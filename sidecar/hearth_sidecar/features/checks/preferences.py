"""Each person's choices about checks."""

from datetime import time

from hearth.wire import checks as wire
from hearth.wire.schedule import Plan
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.people.wording import at_clock, local_time
from hearth_sidecar.features.schedule import schedules
from hearth_sidecar.features.schedule.tables import Schedule
from hearth_sidecar.store.database import Transaction

from .tables import CheckPreference


def of(tx: Transaction, person: Person) -> CheckPreference:
    return tx.db.get(CheckPreference, person.id) or tx.add(CheckPreference(person_id=person.id))


def change(tx: Transaction, person: Person, request: wire.ChangeChecks) -> wire.CheckSettings:
    preference = of(tx, person)
    if request.daily_at is not None:
        _set_daily(tx, person, request.daily_at)
        preference.empty_in_a_row = 0
    if request.quiet is not None:
        preference.quiet_from, preference.quiet_until = request.quiet
    for consent in ("reread", "look_further"):
        if (given := getattr(request, consent)) is not None:
            setattr(preference, consent, given)
            event = "consent.given" if given else "consent.withdrawn"
            chain.record(tx, event, person_id=person.id, subject=consent)
    return wire.CheckSettings(
        daily_at=_daily_at(tx, person),
        quiet=(preference.quiet_from, preference.quiet_until),
        reread=preference.reread,
        look_further=preference.look_further,
        further_allowed=tx.house.checks_may_look_further,
    )


def follow_time_zone(tx: Transaction, person: Person) -> None:
    """Move the daily check to the person's new zone, so that it stays in their morning."""
    if (daily := _daily(tx, person)) and daily.timezone != person.timezone:
        _set_daily(tx, person, _daily_at(tx, person))


def end_of_quiet_hours(tx: Transaction, person: Person) -> float:
    """The time at which quiet hours end, or now if they are over."""
    preference, local = of(tx, person), local_time(tx.now, person)
    start, end = preference.quiet_from, preference.quiet_until
    if (local.hour - start) % 24 >= (end - start) % 24:
        return tx.now
    return at_clock(time(end), local, days_later=local.hour >= end)


def _daily(tx: Transaction, person: Person) -> Schedule | None:
    return tx.first(Schedule, Schedule.owner_id == person.id, Schedule.kind == "check")


def _daily_at(tx: Transaction, person: Person) -> str:
    daily = _daily(tx, person)
    if daily is None or daily.state != "ACTIVE":
        return ""
    minute, hour, *_ = daily.cron.split()
    return f"{hour:0>2}:{minute:0>2}"


def _set_daily(tx: Transaction, person: Person, clock: str) -> None:
    if daily := _daily(tx, person):
        schedules.remove(tx, daily)
    if clock:
        hour, minute = map(int, clock.split(":"))
        plan = Plan(title="", cron=f"{minute} {hour} * * *", timezone=person.timezone)
        schedules.add(tx, person, "check", plan)
