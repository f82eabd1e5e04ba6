import itertools
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hearth.wire import memory as wire
from hearth.wire.base import Declined
from hearth_sidecar.features.memory import entries, index_cache
from hearth_sidecar.features.memory.indexer import Indexer
from hearth_sidecar.features.memory.tables import ListItem, Memory, MemoryRevision
from support.house import files_holding
from support.memory import Member


@pytest.fixture
def alice(store):
    return Member(store, "Alice")


@pytest.fixture
def bob(store):
    return Member(store, "Bob")


def refused(message):
    return pytest.raises(Declined, match=message)


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("치과", "치과는 금요일이야"),
        ("牙医", "周五去看牙医"),
        ("牙医是哪天", "周五去看牙医"),
        ("ピアノ", "火曜日はピアノの練習"),
        ("who swims", "Swimming is on Tuesdays"),
        ("CAFE zoe", "Zoë's café"),
        ("lodz", "Born in Łódź"),
        ("what did I buy", "Bought a tent"),
    ],
)
def test_search_handles_stems_accents_and_unspaced_scripts(alice, query, found):
    facts = "치과는 금요일이야|周五去看牙医|火曜日はピアノの練習|Swimming is on Tuesdays|Zoë's café"
    for fact in (*facts.split("|"), "Born in Łódź", "Bought a tent"):
        alice.remember(fact)
    assert alice.search(query)[0] == found
    assert alice.search("zeppelin") == []


def test_what_was_said_beside_a_good_match_outranks_its_equal(alice, time):
    for fact, pause in (("Lisbon trip", 0), ("Hotel Aurora", 0), ("Hotel Borealis", 86400)):
        time.now += pause
        alice.remember(fact)
    assert alice.search("Lisbon hotel") == ["Lisbon trip", "Hotel Aurora", "Hotel Borealis"]
    assert alice.search("hotel") == ["Hotel Borealis", "Hotel Aurora"]


def test_writes_update_the_index_in_place_and_nothing_on_disk_is_plain(alice, store, home):
    kept = alice.remember("The quokka is asleep")
    assert alice.search("quokka")
    with store.transaction() as tx:
        index = index_cache.index_of(tx, alice.id)

    gone = alice.remember("The wombat is awake")
    alice.remember("The numbat is asleep", memory_id=kept)
    assert alice.search("wombat") and alice.search("numbat") and not alice.search("quokka")
    alice.call(wire.ADD_ITEMS, new={"items": "bilby", "list": "dunnart"})
    assert not files_holding(home.path, "quokka", "wombat", "numbat", "bilby", "dunnart")
    alice.call(wire.FORGET_MEMORY, id=gone)

    assert not alice.search("wombat")
    with store.transaction() as tx:
        assert index_cache.index_of(tx, alice.id) is index


def test_a_write_that_is_rolled_back_is_never_found(alice, store):
    memory_id = alice.remember("Kept")
    with pytest.raises(RuntimeError), store.transaction() as tx:
        entries.forget(tx, tx.first(Memory))
        raise RuntimeError
    assert alice.search("kept") == [alice.call(wire.READ_MEMORY, id=memory_id).content]


def test_removing_a_person_in_another_process_evicts_all_of_theirs(alice, bob, store, hearth):
    alice.call(wire.ADJUST_MEMORY, id=alice.remember("Bins go out on Monday"), shared=True)
    alice.call(wire.ADD_ITEMS, new={"items": "milk"})
    bob.remember("Bob's own")
    assert bob.search(household=True) and alice.search("bins")

    hearth("person", "remove", "Alice", "--yes")
    Indexer(store).tick()

    with store.transaction() as tx:
        held = [e.view.content for i in index_cache.loaded(tx).values() for e in i.entries.values()]
        assert held == ["Bob's own"] and len(tx.all(Memory)) == 1 and not tx.all(ListItem)


def test_a_ciphertext_moved_to_another_owners_row_is_skipped(alice, bob, store):
    alice.remember("Secret")
    for fact in ("Overwritten", "Intact"):
        bob.remember(fact)
    with store.transaction() as tx:
        hers, his = (tx.first(Memory, Memory.owner_id == one.id) for one in (alice, bob))
        his.title, his.content = hers.title, hers.content
        index_cache.loaded(tx).clear()
    assert len(bob.search()) == 1 and not bob.search("secret") and alice.search("secret")


def test_an_agent_gets_only_its_collections(alice, bob):
    alice.remember("Likes jazz")
    hidden = alice.remember("Jazz eases the migraine", collection="health")
    bob.call(wire.ADJUST_MEMORY, id=bob.remember("Jazz fund", collection="finance"), shared=True)
    assert alice.open_run("jazz").memories.shared_relevant
    alice.give_agent("core")
    opened = alice.open_run("jazz")
    run = {"run_id": opened.snapshot.run_id}

    assert "Likes jazz" in opened.model_dump_json() and "migraine" not in opened.model_dump_json()
    assert not opened.memories.shared and not opened.memories.shared_relevant
    assert alice.search("jazz", **run) == ["Likes jazz"]
    with refused("not_found"):
        alice.call(wire.READ_MEMORY, id=hidden, **run)
    with refused("not_found"):
        alice.remember("Cured", memory_id=hidden, **run)
    with refused("closed"):
        alice.remember("Cured", collection="health", **run)
    with refused("closed"):
        alice.call(wire.READ_LISTS, **run)
    assert alice.remember("Jazz eases the migraine", **run) != hidden  # a guess is not confirmed
    alice.give_agent()
    assert alice.search("jazz", **run) == [] and len(alice.search("jazz")) == 3


def test_a_run_in_a_group_or_of_someone_else_gets_nothing(alice, bob):
    alice.remember("Likes jazz")
    in_group = alice.open_run("jazz", kind="group")
    assert in_group.memories == wire.Recalled()
    assert alice.search("jazz", run_id=in_group.snapshot.run_id) == []
    with refused("not_found"):
        alice.search("jazz", run_id=bob.open_run().snapshot.run_id)


def test_only_the_owner_shares_and_an_admin_may_only_take_it_down(alice, bob, store):
    admin, ref = Member(store, "Ada", "admin"), {"id": alice.remember("Bins go out on Monday")}
    for who, more in ((admin, {}), (alice, {"run_id": alice.open_run().snapshot.run_id})):
        with refused("not_found"):
            who.call(wire.ADJUST_MEMORY, shared=True, **ref, **more)
    alice.call(wire.ADJUST_MEMORY, shared=True, **ref)
    assert bob.call(wire.READ_MEMORY, **ref).shared_by == "Alice"
    for who, tool, more in (
        (bob, wire.ADJUST_MEMORY, {"shared": False}),
        (admin, wire.ADJUST_MEMORY, {"retrieval": "off"}),
        (admin, wire.MEMORY_HISTORY, {}),
        (admin, wire.FORGET_MEMORY, {}),
    ):
        with refused("not_found"):
            who.call(tool, **ref, **more)

    admin.call(wire.ADJUST_MEMORY, shared=False, **ref)

    assert bob.search(household=True) == [] and alice.search() == ["Bins go out on Monday"]


def test_a_restored_fact_keeps_its_date_and_forgetting_takes_the_revisions(alice, store, time):
    said_at, memory_id = time.now, alice.remember("The plumber comes tomorrow")
    for day in ("Monday", "Friday"):
        time.now += 86400
        alice.remember(f"The plumber comes on {day}", memory_id=memory_id)
    with refused("changed"):
        alice.remember("Stale", memory_id=memory_id, revision=2)

    restored = alice.call(wire.UNDO_MEMORY, id=memory_id, revision=3, back_to=1).restored

    assert (restored.content, restored.updated_at) == ("The plumber comes tomorrow", said_at)
    assert alice.call(wire.MEMORY_HISTORY, id=memory_id).total == 3
    alice.call(wire.FORGET_MEMORY, id=memory_id)
    with store.transaction() as tx:
        assert not tx.all(MemoryRevision) and not tx.all(Memory)


def test_a_proposed_correction_is_void_once_the_memory_has_changed(alice):
    memory_id, run_id = alice.remember("Tuesday"), alice.open_run().snapshot.run_id
    alice.remember("Thursday", memory_id=memory_id, run_id=run_id, propose_because="memory_shared")
    alice.remember("Friday", memory_id=memory_id)
    assert alice.answer(True) == [{"memory": "Thursday", "replaces": "Tuesday"}]
    assert alice.search() == ["Friday"]


def test_a_full_store_takes_nothing_new_and_still_lets_a_fact_be_shortened(alice, monkeypatch):
    long = alice.remember("x" * 100)
    alice.remember("Proposed", run_id=alice.open_run().snapshot.run_id, propose_because="shared")
    monkeypatch.setattr(entries, "CAPACITY", 100)

    with refused("full"):
        alice.remember("New")
    assert alice.answer(True) and alice.search() == ["x" * 100]
    alice.remember("x" * 90, memory_id=long)
    alice.remember("Short", memory_id=long)
    alice.remember("New")

    assert sorted(alice.search()) == ["New", "Short"]


def test_a_pinned_entry_outlasts_newer_ones_within_the_operators_budget(alice, time, hearth):
    alice.call(wire.ADJUST_MEMORY, id=alice.remember("Old"), retrieval="always")
    time.now += 1
    alice.remember("New")
    assert "4000" in hearth("memory", "budget", "Alice", "4000")
    with pytest.raises(SystemExit, match="4000 to 40000"):
        hearth("memory", "budget", "Alice", "1")
    recalled = alice.open_run().memories
    assert [m.content for m in recalled.entries] == ["Old", "New"] and recalled.budget == 4000


_MOVES = "save save propose propose correct offer accept reject share unshare off forget undo"
_names = itertools.count()


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.tuples(st.booleans(), st.sampled_from(_MOVES.split()), st.integers(0, 9)),
        min_size=8,
        max_size=16,
    )
)
def test_no_sequence_of_calls_exposes_a_housemates_or_an_unaccepted_entry(store, moves):
    """Each text is one unique word. Either person aims each move at any id that exists."""
    people = [Member(store, f"P{next(_names)}") for _ in range(2)]
    runs = {one: one.open_run().snapshot.run_id for one in people}
    accepted, pending = {one: set() for one in people}, {one: set() for one in people}
    words, shared, ids = [], set(), ["0" * 12]
    for second, move, aim in moves:
        who, word, target = people[second], f"w{next(_names)}w", ids[aim % len(ids)]
        as_model = {"run_id": runs[who]}
        words.append(word)
        with suppress(Declined):
            if move in ("save", "correct"):
                who.remember(word, memory_id=target * (move == "correct"), **as_model)
                accepted[who].add(word)
            elif move == "propose":
                replaced = target * (aim % 2)
                who.remember(word, memory_id=replaced, propose_because="shared", **as_model)
                pending[who].add(word)
            elif move == "offer":
                who.offer(word.encode())
                pending[who].add(word)
            elif move in ("accept", "reject"):
                who.answer(move == "accept")
                accepted[who] |= pending[who] if move == "accept" else set()
                pending[who].clear()
            elif move in ("share", "unshare"):
                who.call(wire.ADJUST_MEMORY, id=target, shared=move == "share")
                (shared.add if move == "share" else shared.discard)(target)
            elif move == "off":
                who.call(wire.ADJUST_MEMORY, id=target, retrieval="off")
            elif move == "forget":
                who.call(wire.FORGET_MEMORY, id=target)
            else:
                who.call(wire.UNDO_MEMORY, id=target, revision=aim % 2 + 1)
        with store.transaction() as tx:
            rows = tx.all(Memory, Memory.owner_id.in_([one.id for one in people]))
            ids += [row.id[:12] for row in rows if row.id[:12] not in ids]
        for reader in people:
            query, run = " ".join(words), {"run_id": runs[reader]}
            found = reader.call(wire.SEARCH_MEMORY, query=query, limit=50, household=True, **run)
            seen = found.model_dump_json() + reader.open_run(query).model_dump_json()
            assert {word for word in words if word in seen} <= accepted[reader]
            assert {ref.id for ref in found.shared} <= shared
            assert move != "save" or reader is not who or word in seen
    for reader, other in (people, people[::-1]):
        for memory_id in ids:
            with suppress(Declined):
                read = reader.call(wire.READ_MEMORY, id=memory_id, run_id=runs[reader])
                if read.content not in accepted[reader]:
                    assert read.content in accepted[other] and memory_id in shared
                    assert reader.mark_of(runs[reader]) == wire.HOUSEMATE
