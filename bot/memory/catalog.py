"""One version of a corpus in memory: its chunks in story order, and a BM25 index over them."""

import math
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bot.memory.chunks import Chunk, split
from bot.memory.corpus import Passage
from bot.memory.words import Terms, Vocabulary

Scores = NDArray[np.float64]  # one for each chunk

K1, B = 1.2, 0.75  # BM25's saturation and length discount


class _Entry(NamedTuple):
    chunk: Chunk
    digest: str
    terms: Terms


class Catalog:
    def __init__(self, passages: Iterable[Passage], previous: "Catalog | None" = None) -> None:
        """Only the passages that `previous` lacks are read afresh."""
        vocabulary = Vocabulary()
        known = previous._entries if previous else {}
        self._entries: dict[Passage, list[_Entry]] = {
            passage: known.get(passage)
            or [_Entry(chunk, chunk.digest, vocabulary.terms(str(chunk.passage))) for chunk in split(passage)]
            for passage in sorted(passages, key=attrgetter("key"))
        }
        entries = [entry for group in self._entries.values() for entry in group]
        self.chunks = [entry.chunk for entry in entries]
        self.positions = {entry.digest: position for position, entry in enumerate(entries)}

        # A posting holds a term in its high half and a chunk in its low half, so sorting groups them by term.
        lengths = np.array([len(entry.terms) for entry in entries], np.int64)
        terms = np.frombuffer(b"".join(entry.terms.data for entry in entries), np.uint32).astype(np.uint64)
        self._postings = np.sort(terms << 32 | np.arange(len(entries), dtype=np.uint64).repeat(lengths))
        self._damping = K1 * (1 - B + B * lengths * len(entries) / max(len(terms), 1))

    def __len__(self) -> int:
        return len(self.chunks)

    def bm25(self, terms: Terms) -> Scores:
        scores = np.zeros(len(self))
        for term in set(terms.tolist()):
            start, stop = self._postings.searchsorted(np.array([term << 32, term << 32 | 0xFFFFFFFF], np.uint64))
            chunks, counts = np.unique(self._postings[start:stop].astype(np.uint32), return_counts=True)
            rarity = math.log((len(self) + 1) / (len(chunks) + 0.5))
            scores[chunks] += rarity * counts * (K1 + 1) / (counts + self._damping[chunks])
        return scores
