"""An inverted index that scores texts by BM25."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float32]  # one for each row

SATURATION = 1.2  # BM25's k1
LENGTH_DISCOUNT = 0.75  # BM25's b


class Bm25:
    """Indexes rows of terms, each row given as the bytes of its 32-bit terms."""

    def __init__(self, rows: Sequence[bytes]) -> None:
        self._size = len(rows)
        lengths = np.array([len(row) // 4 for row in rows], np.int64)
        terms = np.frombuffer(b"".join(rows), np.uint32).astype(np.uint64)
        # A posting holds a term in its high half and a row in its low half, so sorting groups them by term.
        self._postings = np.sort(terms << 32 | np.arange(self._size, dtype=np.uint64).repeat(lengths))
        relative_lengths = lengths * self._size / max(len(terms), 1)
        self._damping = SATURATION * (1 - LENGTH_DISCOUNT + LENGTH_DISCOUNT * relative_lengths)

    def match(self, term: int) -> tuple[float, Scores]:
        """The term's rarity, which is 1 if no two rows hold it, and how much each row dwells on it."""
        start, stop = self._postings.searchsorted(np.array([term << 32, term << 32 | 0xFFFFFFFF], np.uint64))
        holders, counts = np.unique(self._postings[start:stop].astype(np.uint32), return_counts=True)
        scores = np.zeros(self._size, np.float32)
        scores[holders] = counts * (SATURATION + 1) / (counts + self._damping[holders])
        return self._idf(max(len(holders), 1)) / self._idf(1), scores

    def _idf(self, holders: int) -> float:
        return math.log((self._size + 1) / (holders + 0.5))
