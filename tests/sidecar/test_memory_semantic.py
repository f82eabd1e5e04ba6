"""Needs the `semantic` extra, and downloads its model once."""

import pytest

from hearth.wire import memory as wire
from hearth_sidecar.features.memory import index_cache
from hearth_sidecar.features.memory.indexer import DEFAULT_MODEL, Indexer
from hearth_sidecar.features.memory.tables import Memory
from support.house import files_holding
from support.memory import Member

pytest.importorskip("onnxruntime", reason="the `semantic` extra is not installed")


def test_meaning_is_searched_once_the_model_is_there_and_follows_every_write(store, home):
    alice, bob, indexer = Member(store, "Alice"), Member(store, "Bob"), Indexer(store)
    car, dentist = map(alice.remember, ("Owns a blue Toyota", "The dentist is on Friday"))
    for fact in ("Likes jazz", "강아지 이름은 콩이", "우유를 좋아해"):
        alice.remember(fact)
    assert alice.search("which car") == [] and alice.search("toyota")

    def catch_up():
        while indexer.tick():
            pass

    indexer.load_model(DEFAULT_MODEL)
    catch_up()

    assert alice.search("which car")[0] == "Owns a blue Toyota" and not bob.search("which car")
    assert alice.search("반려견")[0] == "강아지 이름은 콩이"
    with store.transaction() as tx:
        sealed = {row.id: row.embedding for row in tx.all(Memory)}
        assert not files_holding(home.path, tx.unseal(tx.first(Memory), "embedding")[-60:])
        index_cache.loaded(tx).clear()
    catch_up()
    with store.transaction() as tx:  # after a restart they are read, not made again
        assert {row.id: row.embedding for row in tx.all(Memory)} == sealed
    assert alice.search("tooth doctor")[0] == "The dentist is on Friday"

    alice.remember("Plays the violin", memory_id=car)
    alice.call(wire.FORGET_MEMORY, id=dentist)
    assert "Plays the violin" not in alice.search("which car")
    assert "The dentist is on Friday" not in alice.search("tooth doctor")
    catch_up()
    assert alice.search("string instrument")[0] == "Plays the violin"
