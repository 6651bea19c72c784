"""One version of a corpus in memory: its chunks in story order, and a BM25 index over them."""

import math
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bot.memory.chunks import Chunk, split
from bot.memory.corpus import Passage
from bot.memory.keywords.terms import Terms, Vocabulary

Scores = NDArray[np.float32]  # one for each chunk

SATURATION, LENGTH_DISCOUNT = 1.2, 0.75  # BM25's k1 and b


class _Entry(NamedTuple):
    chunk: Chunk
    digest: str
    terms: Terms


class KeywordIndex:
    """Never changes once built, so any thread may read it."""

    def __init__(self, passages: Iterable[Passage], previous: "KeywordIndex | None" = None) -> None:
        """Only the passages that `previous` lacks are read afresh."""
        vocabulary = Vocabulary()
        known = previous._entries if previous else {}
        self._entries: dict[Passage, list[_Entry]] = {}
        for passage in sorted(passages, key=attrgetter("key")):
            entries = known.get(passage) or [
                _Entry(chunk, chunk.digest, vocabulary.terms(str(chunk.passage))) for chunk in split(passage)
            ]
            if entries:
                self._entries[entries[0].chunk.source] = entries  # the copy that the chunks hold, so as not to keep two
        entries = [entry for group in self._entries.values() for entry in group]
        self.chunks = [entry.chunk for entry in entries]

        # Chunks with the same words share a vector, which is filed under the latest of them.
        self.positions = {entry.digest: position for position, entry in enumerate(entries)}
        self._latest = np.array([self.positions[entry.digest] for entry in entries], np.int32)

        numbers: dict[str, int] = {}
        self._speakers = np.array([numbers.setdefault(c.source.speaker, len(numbers)) for c in self.chunks], np.int32)
        self.speakers = {name: frozenset(vocabulary.terms(name)) for name in numbers}

        # A posting holds a term in its high half and a chunk in its low half, so sorting groups them by term.
        lengths = np.array([len(entry.terms) for entry in entries], np.int64)
        terms = np.frombuffer(b"".join(entry.terms for entry in entries), np.uint32).astype(np.uint64)
        self._postings = np.sort(terms << 32 | np.arange(len(entries), dtype=np.uint64).repeat(lengths))
        relative_lengths = lengths * len(entries) / max(len(terms), 1)
        self._damping = SATURATION * (1 - LENGTH_DISCOUNT + LENGTH_DISCOUNT * relative_lengths)

    def __len__(self) -> int:
        return len(self.chunks)

    def extended(self, passages: Iterable[Passage]) -> "KeywordIndex":
        return KeywordIndex([*self._entries, *passages], self)

    def zeros(self) -> Scores:
        return np.zeros(len(self), np.float32)

    def match(self, term: int) -> tuple[float, Scores]:
        """The term's rarity, which is 1 if no two chunks hold it, and how much each chunk dwells on it."""
        start, stop = self._postings.searchsorted(np.array([term << 32, term << 32 | 0xFFFFFFFF], np.uint64))
        holders, counts = np.unique(self._postings[start:stop].astype(np.uint32), return_counts=True)
        scores = self.zeros()
        scores[holders] = counts * (SATURATION + 1) / (counts + self._damping[holders])
        return self._idf(max(len(holders), 1)) / self._idf(1), scores

    def spread(self, by_digest: dict[str, float]) -> Scores:
        """Give each chunk its digest's score. A digest of text that is gone matches nothing."""
        scores = self.zeros()
        for digest in by_digest.keys() & self.positions.keys():
            scores[self.positions[digest]] = by_digest[digest]
        return scores[self._latest]

    def spoken_by(self, names: frozenset[str]) -> NDArray[np.bool]:
        return np.array([name in names for name in self.speakers])[self._speakers]

    def _idf(self, holders: int) -> float:
        return math.log((len(self) + 1) / (holders + 0.5))
