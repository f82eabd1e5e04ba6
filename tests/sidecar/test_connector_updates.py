"""Cards, grants and scheduled calls, when the household of 0.1.0 accepts today's connector."""

import asyncio
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from hearth.wire import connectors as wire
from hearth.wire import runs, schedule
from hearth.wire.calls import Call
from hearth_sidecar.base.home import Home
from hearth_sidecar.core.approvals import records
from hearth_sidecar.core.approvals.tables import Approval
from hearth_sidecar.core.backup_file import recovery_key
from hearth_sidecar.core.household import open_store
from hearth_sidecar.core.people import directory
from hearth_sidecar.core.policy import grants
from hearth_sidecar.core.runs.tables import Run
from hearth_sidecar.features.connectors import accepted, accepting, connections, updating
from hearth_sidecar.features.connectors.folder import built_in
from hearth_sidecar.features.connectors.host import Host
from hearth_sidecar.features.connectors.service import ConnectorService
from hearth_sidecar.features.connectors.tables import Connector
from hearth_sidecar.features.schedule import schedules
from hearth_sidecar.ops.backup.unpacking import unpack
from support.mail_servers import ANA, MailServers
from support.wire_plugin import Plugin

RELEASE = Path(__file__).parent / "stores" / "0.1.0"
INSTALLED = "/gone/site-packages/hearth_sidecar/built_in_connectors/mail"
TEXT, TEXTS = {"type": "string"}, {"type": "array", "items": {"type": "string"}}
LETTER = {"to": TEXTS, "cc": TEXTS, "bcc": TEXTS, "subject": TEXT, "body": TEXT}
# As the server of 0.1.0 listed them. The sample household holds its manifest, but no list.
LISTED = {
    "draft": {"properties": LETTER | {"reply_to_id": TEXT}, "required": ["subject", "body"]},
    "send": {"properties": LETTER | {"attachments": TEXTS}, "required": ["to", "subject", "body"]},
}


def apart(work, *arguments):
    with ThreadPoolExecutor(1) as pool:  # Playwright may own this thread's loop
        return pool.submit(work, *arguments).result()


@pytest.fixture(scope="module")
def mail():
    with MailServers() as servers:
        yield servers


@pytest.fixture(scope="module")
def todays():
    return apart(accepting.examine, built_in() / "mail", None, {}, {}).model_dump()


@pytest.fixture
def old_store(tmp_path, time, monkeypatch, home):
    (folder := tmp_path / "old").mkdir()
    unpack(RELEASE / "household.age", recovery_key.from_file(RELEASE / "recovery.key"), folder)
    Home(folder).save_settings(home.settings())
    monkeypatch.setenv("HEARTH_HOME", str(folder))
    with closing(open_store(Home(folder), time)) as store:
        yield store


def live_on(store, folder, mail):
    """Leave a waiting card, a grant, a scheduled call and a card that asks for another."""
    plugin = Plugin(store)
    listed = {name: {"description": "", "parameters": one} for name, one in LISTED.items()}
    with store.transaction() as tx:
        row, alice = tx.get(Connector, "mail"), directory.named(tx, "Alice")
        row.folder, row.listed_tools = folder, json.dumps(listed)
        link = connections.link_by_token(tx, connections.mint_link(tx, alice.id, "mail")[-48:])
        connections.establish(tx, link, "alice@home.example", mail.fields(ANA))
    seen = plugin.open().snapshot
    [account] = seen.connector_tools["mail__send"].accounts
    letter = {"to": ["gran@example.org"], "subject": "Hello", "body": "Hi"}
    arguments = json.dumps(letter | {wire.CONNECTION_ARGUMENT: account.id})
    send, draft = (
        Call(tool=tool, arguments=arguments, why="write", account=account.label, pin=account.pin)
        for tool in ("mail__send", "mail__draft")
    )
    decision = {"run_id": seen.run_id, "version": seen.version, "tool": send.tool, "rule": "10.x"}
    asked = plugin.call(runs.RECORD, action="ask", call=send, **decision).approval_id
    plugin.call(runs.END_RUN, run_id=seen.run_id)
    plan = schedule.Plan(title="Draft", cron="0 6 * * *", timezone="UTC", call=draft)
    with store.transaction() as tx:
        run, alice = tx.get(Run, seen.run_id), directory.named(tx, "Alice")
        grants.give(tx, run, draft, "month", "", "tap")
        schedules.create(tx, alice, plan, run.agent_id)
        another = Call(
            kind="schedule", tool="schedule_create", arguments="{}", subject=plan.model_dump_json()
        )
        records.create(tx, alice, another, run, "PENDING")
    return asked, next(one for one in plugin.lease("card") if "Hello" in one.model_dump_json())


async def run(store, approval_id):
    service = ConnectorService(store, Host())
    try:
        return (await service.run(wire.StoredCallRef(approval_id=approval_id))).state
    finally:
        await service.host.close()


@pytest.mark.parametrize("database", ["sqlite"])
@pytest.mark.parametrize("whose", ["built in", "a third party's"])
def test_an_old_yes_outlives_only_a_built_in_connectors_update(
    old_store, hearth, mail, tmp_path, whose
):
    plugin, is_kept, sent = Plugin(old_store), whose == "built in", len(mail.received)
    theirs = str(shutil.copytree(built_in() / "mail", tmp_path / "mail"))
    asked, card = live_on(old_store, INSTALLED if is_kept else theirs, mail)

    apart(hearth, "connector", "add", "mail" if is_kept else theirs)
    plugin.approve(card)

    assert apart(asyncio.run, run(old_store, asked)) == ("SUCCEEDED" if is_kept else "FAILED")
    assert len(mail.received) - sent == is_kept
    seen = plugin.open().snapshot
    assert ("mail__draft" in [grant.tool for grant in seen.grants]) is is_kept
    with old_store.transaction() as tx:
        plans = [
            schedules.plan_of(tx, one) for one in schedules.of(tx, directory.named(tx, "Alice"))
        ]
        waiting = records.call_of(tx, tx.first(Approval, Approval.tool == "schedule_create"))
    plans.append(schedule.Plan.model_validate_json(waiting.subject))
    pin = seen.connector_tools["mail__draft"].accounts[0].pin
    assert [one.call.pin == pin for one in plans if one.title == "Draft"] == [is_kept] * 2


def version(row, policy=(), properties=(), required=(), **columns):
    manifest, listed = json.loads(row["manifest"]), json.loads(row["listed_tools"])
    manifest["tools"]["draft"] |= dict(policy)
    listed["draft"]["parameters"]["properties"] |= dict(properties)
    listed["draft"]["parameters"]["required"] += required
    changed = {"manifest": json.dumps(manifest), "listed_tools": json.dumps(listed)}
    return accepted.of(Connector(**row | changed | columns))


@pytest.mark.parametrize(
    ("before", "after", "calls", "grants"),
    [
        ({}, {"properties": {"body": TEXT | {"description": "Plain."}}}, True, True),
        ({}, {"properties": {"also_send": {"type": "boolean"}}}, True, False),
        ({"properties": {"flag": TEXT}}, {}, False, False),
        ({}, {"properties": {"body": TEXTS}}, False, False),
        ({}, {"required": ["to"]}, False, False),
        ({}, {"policy": {"grant": False}}, False, False),
        ({"policy": {"attended_only": True}}, {}, False, False),
        ({}, {"operator_env": '{"HOST": "elsewhere"}'}, False, False),
        ({"folder": "/theirs/mail"}, {}, False, False),
        ({}, {"folder": "/theirs/mail"}, False, False),
    ],
)
def test_what_an_update_keeps(todays, before, after, calls, grants):
    update = updating.Update(version(todays, **before), version(todays, folder_hash="2", **after))
    call = Call(tool="mail__draft", arguments="{}", pin=f"c.1.{update.old.pin}", offers=("hour",))

    carried = update.carried_over(call)

    assert (carried.pin == f"c.1.{update.new.pin}") is calls
    assert update.keeps_grants(call.tool) is grants is (calls and bool(carried.offers))
    assert not update.carried_over(call.model_copy(update={"pin": "c.1.older"})).carried_over


@pytest.mark.parametrize(
    ("now", "holds"),
    [
        ({"show": {"Calendar": "Home", "Title": "Swim"}, "part": "h"}, True),
        ({"show": {"Calendar": "Work"}}, False),
        ({"version": "2"}, False),
        ({"recipients": ("stranger@example.org",)}, False),
        ({"shared": True}, False),
    ],
)
def test_a_kept_card_holds_only_if_its_new_preview_means_the_same(now, holds):
    then = wire.Preview(show={"Calendar": "Home", "New event": "Title: Swim"})
    call = Call(tool="calendar__create_event", arguments="{}", preview=then)
    kept = call.model_copy(update={"carried_over": True})

    assert kept.was_shown_as(wire.Preview(**now)) is holds
    assert not call.was_shown_as(wire.Preview(**now))


def test_a_kept_card_that_had_no_preview_reaches_only_those_whom_it_named():
    call = Call(tool="mail__send", arguments='{"to": ["Gran@example.org"]}', carried_over=True)

    assert call.was_shown_as(wire.Preview(recipients=("gran@example.org",)))
    assert not call.was_shown_as(wire.Preview(recipients=("gran@example.org", "x@example.org")))
