"""The slow work of memory, kept off every turn's path: jobs, loading indexes, and embedding."""

import logging
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from itertools import islice
from typing import TYPE_CHECKING

from sqlmodel import col

from hearth_sidecar.base.durations import HOUR
from hearth_sidecar.store.database import Store, Transaction
from hearth_sidecar.store.sealed import Unreadable

from . import index_cache, jobs
from .index import Entry
from .tables import Memory
from .terms import forget_words

if TYPE_CHECKING:
    from .encoder import Encoder

log = logging.getLogger(__name__)

MODEL_VARIABLE = "HEARTH_EMBEDDING_MODEL"
DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_EXTRA = ("onnx", "onnxruntime", "tokenizers", "huggingface_hub")
_REST_SECONDS = 2
_RETRY_MODEL_SECONDS = HOUR
_ROWS_AT_ONCE = 50


def chosen_model() -> str:
    """The embedding model's name. Empty without the `semantic` extra, or when it is off."""
    name = os.environ.get(MODEL_VARIABLE, "").strip() or DEFAULT_MODEL
    return name if name != "off" and all(map(find_spec, _EXTRA)) else ""


class Indexer:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._encoder: Encoder | None = None
        # Each has a thread, so that a long import, index or embedding holds up no other.
        steps = (self._finish_jobs, self._load_indexes, self._embed_some)
        self._nudges: dict[Callable[[], bool | None], threading.Event] = {
            step: threading.Event() for step in steps
        }
        self._stopping = False

    def start(self) -> None:
        self._store.wake_indexer = self._wake
        for step in self._nudges:
            threading.Thread(target=self._repeat, args=(step,), name="memory", daemon=True).start()
        threading.Thread(target=self._fetch_model, name="memory", daemon=True).start()

    def stop(self) -> None:
        self._stopping = True
        self._wake()

    def load_model(self, name: str) -> None:
        # The matrices are too small for threads to pay, and theirs spin while Hermes needs the CPU.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        from .encoder import Encoder

        self._encoder = Encoder(name)

    def tick(self) -> bool:
        """Do some of what is due. True if more is left."""
        self._finish_jobs()
        self._load_indexes()
        return self._embed_some()

    def _wake(self) -> None:
        for nudge in self._nudges.values():
            nudge.set()

    def _repeat(self, step: Callable[[], bool | None]) -> None:
        nudge = self._nudges[step]
        while not self._stopping:
            try:
                if step():
                    continue
            except Exception:
                log.exception("Indexing memories failed and will be tried again")
            nudge.wait(_REST_SECONDS)
            nudge.clear()

    def _finish_jobs(self) -> None:
        jobs.finish_all(self._store)

    def _load_indexes(self) -> None:
        with self._store.transaction() as tx:
            stamps, loaded = index_cache.stamps(tx), index_cache.loaded(tx)
            for gone in loaded.keys() - stamps:
                loaded.pop(gone, None)
                forget_words()
            fresh = {
                owner for owner, index in loaded.copy().items() if index.stamp == stamps.get(owner)
            }
        for owner_id in stamps:
            if owner_id not in fresh:
                with self._store.reading() as tx:
                    index_cache.preload(tx, owner_id)

    def _embed_some(self) -> bool:
        if (encoder := self._encoder) is None:
            return False
        with self._store.reading() as tx:
            loaded = index_cache.loaded(tx).copy()
        owners = (
            o for o, index in loaded.items() if len(index.entries) != len(index.vectors or ())
        )
        return bool(sum(self._embed(encoder, owner_id) for owner_id in owners))

    def _fetch_model(self) -> None:
        while self._encoder is None and (name := chosen_model()):
            try:
                self.load_model(name)
                log.info("Memory is searched by meaning too, with %s", name)
            except Exception as error:
                log.warning("Memory is searched by words only: cannot load %s: %r", name, error)
                time.sleep(_RETRY_MODEL_SECONDS)

    def _embed(self, encoder: "Encoder", owner_id: str) -> int:
        """Give a batch of entries their vectors, and return how many there were."""
        from .vectors import Vectors, pack

        with self._store.reading() as tx:
            index = index_cache.current(tx, owner_id)
            if index is None:
                return 0
            with index.lock:
                if index.vectors is None:
                    index.vectors = Vectors(encoder)
                vectors = index.vectors
                lacking = (e for key, e in index.entries.items() if key not in vectors.rows)
                batch = list(islice(lacking, _ROWS_AT_ONCE))
            stored = [(entry, _stored(tx, entry)) for entry in batch]

        def put(entry: Entry, packed: str) -> bool:
            with index.lock:
                return index.entries.get(entry.row_id) is entry and vectors.put(
                    entry.row_id, packed
                )

        made = [(e, pack(encoder, e.view.text)) for e, packed in stored if not put(e, packed)]
        if made:
            with self._store.batch() as tx:
                rows = tx.all(Memory, col(Memory.id).in_([entry.row_id for entry, _ in made]))
                by_revision = {(row.id, row.revision): row for row in rows}
                for entry, packed in made:
                    memory = by_revision.get((entry.row_id, entry.view.revision))
                    if memory and put(entry, packed):
                        tx.seal(memory, "embedding", packed)
        return len(batch)


def _stored(tx: Transaction, entry: Entry) -> str:
    memory = tx.db.get(Memory, entry.row_id)
    with suppress(Unreadable):
        if memory and memory.revision == entry.view.revision:
            return tx.unseal(memory, "embedding")
    return ""
