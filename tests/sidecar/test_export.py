"""What a person takes along."""

from decimal import Decimal

from sqlmodel import SQLModel

from hearth.wire import export, projects, watches
from hearth.wire.calls import Call
from hearth_sidecar.app.people.export import exported, files_of
from hearth_sidecar.app.people.records import SECTIONS
from hearth_sidecar.core.approvals import records
from hearth_sidecar.core.people import agents, directory
from hearth_sidecar.core.people.agent_tables import LessonSet
from hearth_sidecar.features.browser.tables import BrowserLogin
from hearth_sidecar.features.connectors import order_caps
from hearth_sidecar.features.follow_ups.tables import FollowUp
from hearth_sidecar.features.memory.tables import ListItem
from hearth_sidecar.features.messages.tables import HouseMessage
from hearth_sidecar.features.reports.tables import Brief, Report
from hearth_sidecar.features.research.tables import ResearchJob
from hearth_sidecar.features.watches.tables import Watch
from hearth_sidecar.features.watches.watches import State
from hearth_sidecar.store.sealed import Sealed
from support import lived_in
from support.wire_plugin import ACCOUNT, Plugin

IN_A_PROJECT = {"project_entry", "project_file"}  # of a file, only its name
IN_OTHER_FILES = {"memory", "memory_revision", "contact", "nickname"}
# Work under way, and copies of what is exported or of what was said in a chat.
NOT_RECORDS = {
    *("outbox", "errand", "delegation", "turn_note", "undo_record", "guarded_order"),
    *("recent_conversation", "proactive_check", "check_topic", "memory_list_message"),
    "dream_change",  # what it made is a memory or a persona
    "oauth_client",  # the household's, and a credential
}


def add(tx, row, **sealed):
    for column, text in sealed.items():
        tx.seal(row, column, text)
    tx.add(row)


def fill(store):
    lived_in.fill(store)
    edit = projects.Edit(action="create", name="Roof", lines=("Slate only",))
    Plugin(store).call(projects.EDIT_PROJECT, account=ACCOUNT, edit=edit)
    with store.transaction() as tx:
        alice, child = directory.everyone(tx)
        hers = {"owner_id": alice.id, "created_at": tx.now}
        follow_up = FollowUp(state="OPEN", title_hash="", **hers)
        add(tx, follow_up, title="Call the school", detail="Ask\n## Research\nabout fees")
        add(tx, ListItem(owner_id=alice.id, position=1), list_name="shopping", text="Milk")
        add(tx, ListItem(owner_id=child.id, position=2), list_name="shopping", text="Sweets")
        add(tx, Report(kind="task", subject="", **hers), title="News", text="All quiet")
        add(tx, HouseMessage(recipient_id=child.id, **hers), text="Not sent yet")
        add(tx, HouseMessage(recipient_id=child.id, delivered_at=tx.now, **hers), text="Dinner")
        state = State(plan=watches.Plan(tool="t", connection="c", source="school.example"))
        watch = Watch(owner_id=alice.id, agent_id="", next_at=tx.now, changed_at=tx.now)
        add(tx, watch, state=state.model_dump_json())
        add(tx, BrowserLogin(owner_id=alice.id), site="bank.example", state="a-cookie")
        tx.add(Brief(id=alice.id, person_id=alice.id, at="07:15"))
        add(tx, tx.first(ResearchJob), result="The quiet one")
        agents.set_persona(tx, agents.owned(tx, alice.id, "Traveller"), "Be chatty.")
        taught = LessonSet(agent_id=agents.current(tx, alice.id).id, state="ACCEPTED", **hers)
        add(tx, taught, title="sea.jsonl", lessons="Say ahoy.\nBe salty.")
        order_caps.set_cap(tx, alice.id, "EUR", Decimal(70), Decimal(100))
        sent = Call(tool="send", arguments='{"body": "See you on Sunday"}')
        records.create(tx, alice, sent, None, "SUCCEEDED")


def test_each_gets_all_that_is_theirs_and_nothing_that_is_anothers(store):
    fill(store)
    with store.transaction() as tx:
        alice, child = (files_of(tx, one) for one in directory.everyone(tx))

    text = alice["-records.md"]
    for kept in (
        *("☐ Call the school", "> about fees", "Passport", "> Read it", "07:15", "Milk"),
        *("Which heat pump?", "> The quiet one", "> All quiet", "> Dinner", "school.example"),
        *("> Be chatty.", "> Be brief.", "> Socks first.", "alice@home.example", "70 EUR"),
        *("> See you on Sunday", "### Roof", "Slate only"),
        *("> See you on Sunday", "### sea.jsonl", "> Be salty."),
    ):
        assert kept in text
    assert text.count("\n## ") == len(SECTIONS) and lived_in.FACT in alice[".md"]
    assert lived_in.PASSWORD not in text and "Sweets" not in text
    assert list(child) == ["-records.md"]
    assert [line for line in child["-records.md"].split("\n") if line.startswith(("###", ">"))] == [
        "### ☐ Sweets",
        "### Alice → 민지",
        "> Dinner",
    ]


def test_a_damaged_row_is_named_and_the_rest_is_sent(store, sql):
    fill(store)
    sql("UPDATE follow_up SET title = 'v1.AAAA.AAAA'")
    plugin = Plugin(store)

    assert plugin.call(export.EXPORT_RECORDS, account=ACCOUNT).ok

    (file,) = plugin.lease("file")
    assert "is damaged" in file.text and "Passport" in file.text


def test_someone_with_no_records_gets_no_file(plugin):
    with plugin.store.transaction() as tx:
        assert exported(tx, directory.named(tx, "Alice")) == ""
    assert not plugin.call(export.EXPORT_RECORDS, account=ACCOUNT).ok


def test_no_table_of_personal_content_is_forgotten():
    personal = {
        name
        for name, table in SQLModel.metadata.tables.items()
        if any(isinstance(column.type, Sealed) for column in table.columns)
    }
    in_records = {section.table.__tablename__ for section in SECTIONS}
    assert personal - in_records - IN_A_PROJECT == IN_OTHER_FILES | NOT_RECORDS, (
        "Add a Section in records.py"
    )
