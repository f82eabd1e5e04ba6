"""One owner's accepted memories, in RAM only, and their ranking for a query."""

import heapq
import math
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from typing import TYPE_CHECKING

from hearth.wire.memory import MemoryView
from hearth_sidecar.base.durations import HOUR

from .terms import length, terms

if TYPE_CHECKING:
    from .vectors import Vectors

_K1, _B = 1.2, 0.5  # BM25's parameters
_CANDIDATES = 200
_MEANING_WEIGHT = 3.0
_NEIGHBOURS, _NEIGHBOUR_WEIGHT = 3, 0.4
_SITTING_SECONDS = HOUR


@dataclass(frozen=True)
class Entry:
    row_id: str
    owner_id: str
    view: MemoryView


Wanted = Callable[[Entry], bool]


class Index:
    """Written inside a transaction, and searched outside one too, so it has a lock of its own."""

    def __init__(
        self, stamp: str, entries: Iterable[Entry] = (), earlier: "Index | None" = None
    ) -> None:
        """Whatever an `earlier` index holds unchanged need not be stemmed again."""
        self.lock = threading.RLock()
        self.stamp = stamp
        self.entries: dict[str, Entry] = {}  # by row id
        self.characters = 0
        self.vectors: Vectors | None = None
        self._postings: dict[str, dict[str, int]] = {}
        self._terms: dict[str, Sequence[str]] = {}
        self._lengths: dict[str, int] = {}
        self._total_length = 0
        self._places: dict[str, int] = {}  # in the order of writing
        self._writes = 0
        self._standing: list[Entry] | None = None  # sorted once, and not for every turn
        for entry in entries:
            self.put(entry, earlier.terms_of(entry) if earlier else None)

    def terms_of(self, entry: Entry) -> Sequence[str] | None:
        """None unless it is held with the same words."""
        with self.lock:
            held = self.entries.get(entry.row_id)
            words = (entry.view.title, entry.view.content)
            same = held and (held.view.title, held.view.content) == words
            return self._terms[entry.row_id] if same else None

    def put(self, entry: Entry, found: Sequence[str] | None = None) -> None:
        """`found` are its terms, if they are known."""
        with self.lock:
            before, self._standing = self.entries.get(entry.row_id), None
            if before and before.view.revision == entry.view.revision:
                self.entries[entry.row_id] = entry  # the same words
            else:
                self._drop(entry.row_id)
                self._add(entry, terms(entry.view.text) if found is None else found)

    def drop(self, row_id: str) -> None:
        with self.lock:
            self._standing = None
            self._drop(row_id)

    def all(self) -> list[Entry]:
        with self.lock:
            return list(self.entries.values())

    def _add(self, entry: Entry, found: Sequence[str]) -> None:
        key = entry.row_id
        self.entries[key], self._terms[key] = entry, tuple(found)
        for term, count in Counter(found).items():
            self._postings.setdefault(term, {})[key] = count
        self._writes += 1
        self._lengths[key], self._places[key] = length(found), self._writes
        self._total_length += self._lengths[key]
        self.characters += len(entry.view.title) + len(entry.view.content)

    def _drop(self, row_id: str) -> None:
        entry = self.entries.pop(row_id, None)
        if entry is None:
            return
        for term in set(self._terms.pop(row_id)):
            del self._postings[term][row_id]
            if not self._postings[term]:
                del self._postings[term]
        del self._places[row_id]
        self._total_length -= self._lengths.pop(row_id)
        self.characters -= len(entry.view.title) + len(entry.view.content)
        if self.vectors:
            self.vectors.drop(row_id)

    def newest(self, wanted: Wanted) -> list[Entry]:
        """The newest entries. Ties go by id, so the order is the same after a restart."""
        found = filter(wanted, self.all())
        return sorted(found, key=lambda entry: (-entry.view.updated_at, entry.row_id))

    def standing(self, wanted: Wanted, count: int) -> list[Entry]:
        """The first entries for a turn's context: the pinned ones, and then the newest."""
        with self.lock:
            if self._standing is None:
                newest = self.newest(lambda entry: entry.view.retrieval != "off")
                self._standing = sorted(newest, key=lambda entry: entry.view.retrieval != "always")
            in_order = self._standing
        return list(islice(filter(wanted, in_order), count))

    def search(self, query: str, wanted: Wanted) -> list[Entry]:
        """Rank the entries that share a term with the query, or are close to it in meaning."""
        asked = terms(query, is_query=True)
        with self.lock:
            return self._search(query, asked, wanted)

    def _search(self, query: str, asked: list[str], wanted: Wanted) -> list[Entry]:
        def best(ranked: Iterable[str]) -> list[str]:
            return list(islice((k for k in ranked if wanted(self.entries[k])), _CANDIDATES))

        by_words = self._bm25(asked)
        keys = best(sorted(by_words, key=by_words.__getitem__, reverse=True))
        scores = {key: by_words[key] for key in keys}
        if self.vectors and query.strip():
            likeness = self.vectors.compare(query)
            mean = sum(by_words.values()) / len(self.entries)
            squares = math.hypot(*by_words.values()) ** 2 / len(self.entries)
            spread = math.sqrt(max(squares - mean**2, 0)) or 1
            scores = {
                key: (by_words.get(key, 0) - mean) / spread + _MEANING_WEIGHT * likeness.score(key)
                for key in (*keys, *best(likeness.closest()))
            }
        scores = self._with_neighbours(scores)
        ranked = heapq.nlargest(_CANDIDATES, scores, key=lambda k: (scores[k], self._places[k]))
        return [self.entries[key] for key in ranked]

    def _bm25(self, asked: list[str]) -> dict[str, float]:
        scores: dict[str, float] = {}
        count, lengths = len(self.entries), self._lengths
        floor, slope = _K1 * (1 - _B), _K1 * _B * count / max(self._total_length, 1)
        postings = (self._postings.get(term, {}) for term in dict.fromkeys(asked))
        # A stem and its beginning mostly have the same holders, which are then walked only once.
        for holders, alike in groupby(postings):
            rarity = len([*alike]) * math.log((count + 1) / (len(holders) + 0.5))
            for key, often in holders.items():
                gain = rarity * often / (often + floor + slope * lengths[key])
                scores[key] = scores.get(key, 0) + gain
        return scores

    def _with_neighbours(self, scores: dict[str, float]) -> dict[str, float]:
        """Raise what was said next to a good match, as it is likely on the same subject."""
        placed = {
            self._places[key]: (self.entries[key].view.updated_at, score)
            for key, score in scores.items()
        }
        raised = {}
        for key, score in scores.items():
            place, best = self._places[key], score
            for other in range(place - _NEIGHBOURS, place + _NEIGHBOURS + 1):
                if other in placed and abs(placed[other][0] - placed[place][0]) <= _SITTING_SECONDS:
                    best = max(best, placed[other][1])
            raised[key] = score + _NEIGHBOUR_WEIGHT * best
        return raised
