"""One member's heavy work holds up nobody else. No test here reads a clock: a housemate's verdict
is recorded from inside the slow step, which cannot succeed if that step holds the store."""

import asyncio
import base64
import json
import math
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from sqlalchemy import event

from hearth.wire import attention, display, outbox, runs
from hearth.wire import memory as wire
from hearth.wire.calls import Call
from hearth_sidecar.app.mcp_server import TOOLS
from hearth_sidecar.app.people import offboarding
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.people import directory
from hearth_sidecar.core.runs import conversations
from hearth_sidecar.features.memory import archive, entries, index, index_cache, jobs, notes
from hearth_sidecar.features.memory.indexer import MODEL_VARIABLE, Indexer
from hearth_sidecar.features.memory.tables import Memory, MemoryJob
from hearth_sidecar.features.now_items import MAX_TEXT_CHARACTERS
from hearth_sidecar.ops.backup import rotation
from hearth_sidecar.ops.demo.loopback import wait_for
from hearth_sidecar.store import database as store_module
from hearth_sidecar.store import engines
from support.memory import Member

ROOM = runs.Room(kind="direct", platform="telegram", chat_id="1")
MANY = 3 * jobs.MAX_BATCH_ROWS


def serve(store, tool, /, **fields):
    """As the MCP server does it."""
    request = tool.request(**fields)
    return asyncio.run(store.run(lambda tx: TOOLS[tool.name][1](tx, request)))


def open_run(member, **fields):
    turn = {"session_id": member.id, "room": ROOM, "starter": "person", "message_digest": "0"}
    return serve(member.store, runs.OPEN_RUN, account=member.account, **turn, **fields)


def fill(member, count):
    with member.store.transaction() as tx:
        person = directory.speaker(tx, member.account)
        for number in range(count):
            text = f"Fact{number} " + "about the garden and its hedges " * 10
            memory = entries.propose(tx, person, f"Fact{number}", text, False)
            memory.status, memory.updated_at = "ACCEPTED", tx.now - number


def count(store, table):
    with store.reading() as tx:
        return len(tx.all(table))


def offer(member, number):
    text = "".join(f"- Note{n} about the garden\n" for n in range(number))
    file = {"name": "notes.md", "base64": base64.b64encode(text.encode()).decode()}
    serve(member.store, wire.IMPORT_MEMORY, account=member.account, **file)


@pytest.fixture
def alice(store):
    Member(store, "Operator", "admin")
    return Member(store, "Alice")


@pytest.fixture
def verdict(store):
    """Records one of Bob's from another thread. It fails if the store is held."""
    bob = Member(store, "Bob", "admin")
    seen = [open_run(bob).snapshot]

    def record():
        ids = {"run_id": seen[0].run_id, "version": seen[0].version}
        recorded = serve(store, runs.RECORD, tool="web_search", action="allow", rule="6", **ids)
        if recorded.stale:
            seen[0] = recorded.stale
            return record()
        return True

    threads = ThreadPoolExecutor()
    yield lambda: threads.submit(record).result(engines.WAIT_SECONDS / 2)
    threads.shutdown()


@pytest.fixture
def during(monkeypatch, verdict):
    """Has a verdict recorded inside the first call of a function. Returns those recorded."""

    def watch(module, name):
        real, recorded = getattr(module, name), []

        def slow_step(*arguments, **named):
            if not recorded:
                recorded.append(verdict())
            return real(*arguments, **named)

        monkeypatch.setattr(module, name, slow_step)
        return recorded

    return watch


@pytest.fixture
def changes(store):
    """For each transaction from now on, how many rows it wrote."""
    written = [0]

    @event.listens_for(store.engine, "after_cursor_execute")
    def add(_connection, cursor, statement, *_):
        if statement.lstrip().startswith(("INSERT", "UPDATE", "DELETE")):
            written[-1] += max(cursor.rowcount, 0)

    for ending in ("commit", "rollback"):
        event.listen(store.engine, ending, lambda _: written.append(0))
    return written


@pytest.mark.parametrize("database", ["sqlite"])
def test_forgetting_during_a_backup_waits_for_nobody_and_is_erased_after_it(
    store, home, alice, verdict
):
    memory_id = alice.remember("I like plums")
    with store.reading() as tx:
        sealed = tx.first(Memory).content
    sealed = sealed if isinstance(sealed, bytes) else sealed.encode()

    def on_disk():
        return any(sealed in file.read_bytes() for file in home.path.glob("hearth.db*"))

    with store.reading() as backup, ThreadPoolExecutor() as threads:
        directory.everyone(backup)
        forget = threads.submit(
            serve, store, wire.FORGET_MEMORY, account=alice.account, id=memory_id
        )
        forget.result(engines.WAIT_SECONDS / 2)
        assert verdict() and alice.search() == [] and on_disk()

    assert store.eraser.attempt() and not on_disk()


def test_a_paste_writes_a_bounded_number_of_rows_and_later_addresses_still_count(alice, changes):
    pasted = open_run(alice, typed_addresses=[f"{7000000000 + n}" for n in range(8000)])
    later = open_run(alice, typed_addresses=["jo@example.org"])

    assert pasted.snapshot.typed < later.snapshot.typed
    assert len(later.snapshot.typed) == conversations.MAX_TYPED_ADDRESSES + 1
    assert max(changes) < 250


def test_a_verdict_after_a_paste_is_given_on_all_of_its_addresses(store, alice):
    seen = open_run(alice, typed_addresses=[f"{7000000000 + n}" for n in range(1000)]).snapshot
    call = {"tool": "web_search", "action": "allow", "rule": "6.read"}

    recorded = serve(store, runs.RECORD, run_id=seen.run_id, version=seen.version, **call)

    assert len(recorded.stale.typed) == 1000


def test_a_paste_is_written_once_though_recall_steps_aside(store, alice, changes):
    with store.reading() as tx:
        index_cache.loaded(tx).clear()

    open_run(alice, typed_addresses=[f"{7000000000 + n}" for n in range(1000)])

    first, *others = filter(None, changes)
    assert first < 20 and 1000 < sum(others) < 1050


def test_an_import_is_read_aside_and_written_in_batches(store, alice, during, changes):
    recorded = during(notes, "read")

    offer(alice, MANY)
    assert alice.search() == []
    alice.answer(True)

    assert recorded and max(changes) <= jobs.MAX_BATCH_ROWS
    assert alice.search("Note299")[0] == "Note299 about the garden"
    assert (count(store, Memory), count(store, MemoryJob)) == (MANY, 0)


@pytest.mark.parametrize(("approve", "left"), [(True, MANY), (False, 0)])
def test_an_answered_import_is_finished_after_a_crash(store, alice, approve, left):
    offer(alice, MANY)
    store.wake_indexer = lambda: None  # the sidecar dies before its indexer wakes
    alice.answer(approve)
    assert alice.search() == []

    Indexer(store).tick()

    assert alice.call(wire.SEARCH_MEMORY).total == count(store, Memory) == left
    assert count(store, MemoryJob) == 0


def test_an_export_is_written_aside(store, alice, during):
    alice.remember("I like plums")
    recorded = during(archive, "write")

    assert serve(store, wire.EXPORT_MEMORY, account=alice.account).ok and recorded


def test_a_file_is_sealed_and_opened_aside(store, time, alice, during):
    alice.remember("I like plums")
    while_sealing = during(store_module, "encrypt")
    serve(store, wire.EXPORT_MEMORY, account=alice.account)
    while_opening = during(outbox.FileDelivery, "model_validate_json")

    [file] = (job.work for job in serve(store, outbox.LEASE).jobs if job.work.kind == "file")

    assert while_sealing and while_opening and "I like plums" in file.text


def test_a_reader_lets_a_writer_finish_but_is_not_held_up_for_good(store, alice, monkeypatch):
    fill(alice, 20)
    waits, clock = [], [0.0]

    class NeverFree:
        def acquire(self, timeout):
            waits.append(timeout)
            clock[0] += timeout
            return False

    monkeypatch.setattr(store, "_turnstile", NeverFree())
    monkeypatch.setattr(store_module, "time", SimpleNamespace(monotonic=lambda: clock[0]))

    with store.reading() as tx:
        assert len(index_cache.read_all(tx, alice.id)) == 20 and len(waits) == 1
        clock[0] += 1  # of its own work
        assert len(index_cache.read_all(tx, alice.id)) == 20 and 0.9 < sum(waits) < 1.1


def test_now_lays_out_long_cards_aside(store, time, alice, during):
    seen = open_run(alice).snapshot
    call = Call(tool="send", arguments=json.dumps({"body": "word " * 10_000}), why="write")
    decision = {"run_id": seen.run_id, "version": seen.version, "tool": "send", "rule": "10"}
    serve(store, runs.RECORD, action="ask", call=call, **decision)
    serve(store, runs.END_RUN, run_id=seen.run_id)
    time.now += 1
    for job in serve(store, outbox.LEASE).jobs:
        copy_id = job.work.copy_id if job.work.kind == "card" else ""
        serve(store, outbox.ACKNOWLEDGE, id=job.id, ok=True, copy_id=copy_id)
    recorded = during(display, "fields")

    now = serve(store, attention.NOW, account=alice.account, only="needs_me")

    [card] = now.sections[0].items
    assert recorded and "word word" in card.text and len(card.buttons) == 2
    assert len(card.text) == MAX_TEXT_CHARACTERS


def test_the_first_turn_after_a_restart_waits_for_no_index(store, alice, during):
    fill(alice, MANY)
    with store.reading() as tx:
        index_cache.loaded(tx).clear()

    first = open_run(alice, query="Fact7").memories
    with store.reading() as tx:
        assert index_cache.current(tx, alice.id) is None
    recorded = during(index, "terms")
    Indexer(store).tick()
    warm = open_run(alice, query="Fact7").memories

    assert recorded and first.entries and first.entries == warm.entries
    assert warm.relevant[0].title == "Fact7"


class Awaited(threading.Event):
    """Counts the pauses of an index's loading, without taking them."""

    pauses = 0

    def wait(self, timeout):
        self.pauses += not self.is_set()
        return self.is_set()


@pytest.mark.parametrize(
    ("asked_at", "is_awaited", "pauses"),
    [(-math.inf, False, 0), (math.inf, False, index_cache.MAX_PAUSES), (math.inf, True, 0)],
    ids=["quiet", "never quiet", "awaited"],
)
def test_an_index_loads_after_a_bounded_number_of_pauses(
    store, alice, monkeypatch, asked_at, is_awaited, pauses
):
    fill(alice, MANY)
    awaited, store.asked_at = Awaited(), asked_at
    monkeypatch.setitem(index_cache._AWAITED, alice.id, awaited)
    if is_awaited:
        awaited.set()

    with store.reading() as tx:
        index_cache.loaded(tx).clear()
        index_cache.preload(tx, alice.id)

        assert (len(index_cache.current(tx, alice.id).entries), awaited.pauses) == (MANY, pauses)


def test_an_import_does_not_wait_for_the_loading_of_indexes(store, alice, monkeypatch):
    loading, may_go_on, indexer = threading.Event(), threading.Event(), Indexer(store)
    monkeypatch.setenv(MODEL_VARIABLE, "off")
    monkeypatch.setattr(index_cache, "preload", lambda *_: (loading.set(), may_go_on.wait()))
    offer(alice, MANY)
    earlier = set(threading.enumerate())
    indexer.start()
    try:
        assert loading.wait(engines.WAIT_SECONDS)
        alice.answer(True)
        wait_for(lambda: not count(store, MemoryJob), "the import")
    finally:
        indexer.stop()
        may_go_on.set()
        for thread in set(threading.enumerate()) - earlier:
            if thread.name == "memory":
                thread.join()

    assert alice.search("Note299")[0] == "Note299 about the garden"


def test_a_search_after_a_restart_builds_its_index_aside(store, alice, during):
    fill(alice, MANY)
    with store.reading() as tx:
        index_cache.loaded(tx).clear()
    recorded = during(index, "terms")

    found = serve(store, wire.SEARCH_MEMORY, account=alice.account, query="Fact7")

    assert recorded and found.entries[0].title == "Fact7"


def test_audit_verify_holds_up_no_verdict(hearth, during):
    recorded = during(chain, "verify")

    assert "whole" in hearth("audit", "verify") and recorded


def test_key_rotation_writes_only_keys_and_waits_for_no_backup(store, alice, verdict, changes):
    fill(alice, MANY)
    changes[:] = [0]

    with store.reading() as backup, ThreadPoolExecutor() as threads:
        directory.everyone(backup)
        threads.submit(rotation.rotate, store).result(engines.WAIT_SECONDS / 2)
        assert verdict()

    assert max(changes) < 10 and alice.call(wire.SEARCH_MEMORY).total == MANY


def test_a_removed_persons_memories_go_in_batches(store, alice, during, changes):
    fill(alice, MANY)
    changes[:] = [0]
    recorded = during(jobs, "_batches")

    with store.transaction() as tx:
        offboarding.remove(tx, directory.named(tx, "Alice"))

    assert recorded and max(changes) <= jobs.MAX_BATCH_ROWS
    assert (count(store, Memory), count(store, MemoryJob)) == (0, 0)


def test_many_readers_leave_a_connection_for_a_verdict(store, verdict):
    readers = [engines.snapshot(store.engine).connect() for _ in range(engines.MAX_READERS)]
    try:
        assert verdict()
    finally:
        for reader in readers:
            reader.close()
