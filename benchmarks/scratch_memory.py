"""A real store in a throw-away folder, filled and searched by the sidecar's own code."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from hearth.wire.memory import SearchMemory, title_from
from hearth_sidecar.base.home import Home
from hearth_sidecar.core.household import open_store
from hearth_sidecar.core.people import membership
from hearth_sidecar.features.memory import entries, index_cache, recall
from hearth_sidecar.features.memory.access import Access
from hearth_sidecar.features.memory.indexer import Indexer


class ScratchMemory:
    def __init__(self, folder: Path) -> None:
        self.store = open_store(Home(folder))
        self.indexer = Indexer(self.store)
        with self.store.transaction() as tx:
            self.person = membership.add_person(tx, "Reader", "admin")

    def save(self, facts: Iterable[tuple[str, float]]) -> list[str]:
        """Each text with the time at which it was said. Returns their ids."""
        ids = []
        with self.store.transaction() as tx:
            for text, tx.now in facts:
                proposal = entries.propose(tx, self.person, title_from(text), text, False)
                ids.append(index_cache.view(tx, entries.save(tx, self.person, proposal, "chat")).id)
        return ids

    def embed(self, model: str) -> None:
        self.indexer.load_model(model)
        while self.indexer.tick():
            pass

    def search(self, query: str) -> list[str]:
        """The ids of the top ten."""
        with self.store.transaction() as tx:
            found = recall.search(tx, Access(self.person), SearchMemory(account="", query=query))
        return [memory.id for memory in found.entries]


@contextmanager
def scratch_memory() -> Iterator[ScratchMemory]:
    with tempfile.TemporaryDirectory() as folder:
        memory = ScratchMemory(Path(folder))
        yield memory
        memory.store.engine.dispose()
