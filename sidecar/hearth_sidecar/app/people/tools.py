from hearth.wire import people as wire
from hearth.wire.base import Declined, Done
from hearth_sidecar.core.people import directory, membership
from hearth_sidecar.features.checks import preferences
from hearth_sidecar.features.connectors import accepted
from hearth_sidecar.features.schedule import time_zones
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.tool_registry import Toolbox

from . import invites

tools = Toolbox()


@tools.serve(wire.ROSTER)
def roster(tx: Transaction, request: wire.AskRoster) -> wire.Roster:
    if request.telegram_bot:
        tx.house.telegram_bot = request.telegram_bot
    return wire.Roster(
        members=tuple(
            wire.Member(
                account=account.id,
                person=directory.view(person),
                chat=directory.chat_of(account),
                stopped=directory.stopped(tx, person),
            )
            for person in directory.active(tx)
            for account in directory.accounts(tx, person)
        ),
        tools=tuple(
            offered.schema for one in accepted.all_accepted(tx) for offered in one.tools.values()
        ),
    )


@tools.serve(wire.SET_PROFILE)
def set_profile(tx: Transaction, request: wire.SetProfile) -> wire.SavedProfile:
    person, zone_news = directory.speaker(tx, request.account), ""
    if request.timezone is not None:
        old_zone, person.timezone = person.timezone, membership.checked_timezone(request.timezone)
        zone_news = time_zones.follow(tx, person, old_zone, notify=not request.with_news)
    preferences.follow_time_zone(tx, person)
    person.language = request.language or person.language
    membership.changed(tx, "person.profile", person, by=person)
    return wire.SavedProfile(**dict(directory.view(person)), zone_news=zone_news)


@tools.serve(wire.SET_HALT)
def set_halt(tx: Transaction, request: wire.SetHalt) -> Done:
    person = directory.speaker(tx, request.account)
    person.halted = request.halted
    event = "person.halted" if request.halted else "person.unhalted"
    membership.changed(tx, event, person, by=person, channel=request.channel)
    return Done(ok=True)


@tools.serve(wire.CREATE_INVITE)
def create_invite(tx: Transaction, request: wire.CreateInvite) -> wire.InviteLink:
    admin = directory.speaker(tx, request.account)
    if admin.role != "admin" or request.role == "admin":
        raise Declined("chat.admins_only")
    person = directory.find_by_name(tx, request.name)
    if person is None or person.role != request.role or directory.accounts(tx, person):
        person = membership.add_person(
            tx,
            request.name,
            request.role,
            timezone=admin.timezone,
            language=admin.language,
            guardians=[admin] if request.role == "child" else [],
            by=admin,
        )
    return wire.InviteLink(name=person.name, link=invites.create(tx, person, by=admin))


@tools.serve(wire.REDEEM_INVITE)
def redeem_invite(tx: Transaction, request: wire.RedeemInvite) -> Done:
    return Done(ok=invites.redeem(tx, request))
