"""The slow work of search, kept off every turn's path: loading indexes, and embedding."""

import logging
import os
import threading
import time
from contextlib import suppress
from importlib.util import find_spec
from itertools import islice
from typing import TYPE_CHECKING

from ..durations import HOUR
from ..store.database import Store, Transaction
from ..store.sealed import Unreadable
from . import shelves
from .index import Index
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
_ROWS_AT_ONCE = 100  # each batch holds the store's lock for a moment


def chosen_model() -> str:
    """Empty without the `semantic` extra, or when it is switched off."""
    name = os.environ.get(MODEL_VARIABLE, "").strip() or DEFAULT_MODEL
    return name if name != "off" and all(map(find_spec, _EXTRA)) else ""


class Keeper:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._encoder: Encoder | None = None

    def start(self) -> None:
        for work in (self._keep, self._fetch_model):
            threading.Thread(target=work, name="memory", daemon=True).start()

    def load_model(self, name: str) -> None:
        # The matrices are too small for threads to pay, and theirs spin while Hermes needs the CPU.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        from .encoder import Encoder

        self._encoder = Encoder(name)

    def tick(self) -> bool:
        """Do some of what is due. True if more is left."""
        with self._store.transaction() as tx:
            stamps, loaded = shelves.stamps(tx), shelves.loaded(tx)
            for gone in loaded.keys() - stamps:
                del loaded[gone]
                forget_words()
            fresh = {owner for owner, index in loaded.items() if index.stamp == stamps[owner]}
            stale = [owner_id for owner_id in stamps if owner_id not in fresh]
            unembedded = [
                owner_id
                for owner_id, index in loaded.items()
                if len(index.entries) != len(index.vectors or ())
            ]
        for owner_id in stale:
            self._load(owner_id)
        encoder, owners = self._encoder, {*stale, *unembedded}
        return bool(encoder and sum(self._embed(encoder, owner_id) for owner_id in owners))

    def _keep(self) -> None:
        while True:
            try:
                if self.tick():
                    continue
            except Exception:
                log.exception("Indexing memories failed and will be tried again")
            time.sleep(_REST_SECONDS)

    def _fetch_model(self) -> None:
        while self._encoder is None and (name := chosen_model()):
            try:
                self.load_model(name)
                log.info("Memory is searched by meaning too, with %s", name)
            except Exception as error:
                log.warning("Memory is searched by words only: cannot load %s: %r", name, error)
                time.sleep(_RETRY_MODEL_SECONDS)

    def _load(self, owner_id: str) -> None:
        with self._store.transaction() as tx:
            shelves.loaded(tx).pop(owner_id, None)
            stamp, entries = shelves.shelf(tx, owner_id).stamp, shelves.read_all(tx, owner_id)
        index = Index(stamp, entries)
        with self._store.transaction() as tx:
            shelves.loaded(tx).setdefault(owner_id, index)

    def _embed(self, encoder: "Encoder", owner_id: str) -> int:
        """Give a batch of entries their vectors, and return how many there were."""
        from .vectors import Vectors, pack

        with self._store.transaction() as tx:
            index = shelves.loaded(tx).get(owner_id)
            if index is None or len(index.entries) == len(index.vectors or ()):
                return 0
            if not shelves.current(tx, owner_id):
                return 0
            if index.vectors is None:
                index.vectors = Vectors(encoder)
            vectors = index.vectors
            lacking = (entry for key, entry in index.entries.items() if key not in vectors.rows)
            batch = list(islice(lacking, _ROWS_AT_ONCE))
            new = [
                entry for entry in batch if not vectors.put(entry.row_id, _stored(tx, entry.row_id))
            ]
        made = [(entry, pack(encoder, entry.view.text)) for entry in new]
        with self._store.transaction() as tx:
            for entry, packed in made:
                memory = tx.db.get(Memory, entry.row_id)
                if memory and index.entries.get(entry.row_id) is entry:
                    tx.seal(memory, "embedding", packed)
                    vectors.put(entry.row_id, packed)
        return len(batch)


def _stored(tx: Transaction, row_id: str) -> str:
    with suppress(Unreadable):
        return tx.unseal(tx.get(Memory, row_id), "embedding")
    return ""
