"""An inverted index, which scores rows by BM25 and tells how near to a row each term occurs."""

import math

import numpy as np
from numpy.typing import NDArray

from bot.memory.keywords.terms import Terms

Scores = NDArray[np.float32]
Rows = NDArray[np.int64]

NO_ROW = -1
SATURATION = 1.2  # BM25's k1
LENGTH_DISCOUNT = 0.75  # BM25's b
_ROW_MASK = 0xFFFFFFFF


class Bm25:
    """Indexes terms, given with the row in which each one stands."""

    def __init__(self, terms: Terms, rows: Rows, size: int) -> None:
        self._size = size
        # A posting holds a term in its high half and a row in its low half, so sorting groups them by term.
        self._postings, counts = np.unique(_first_postings(terms) | rows.astype(np.uint64), return_counts=True)
        self._counts = counts.clip(max=255).astype(np.uint8)
        relative_lengths = np.bincount(rows, minlength=size) * size / max(len(terms), 1)
        self._damping = SATURATION * (1 - LENGTH_DISCOUNT + LENGTH_DISCOUNT * relative_lengths)

    def rarities(self, terms: Terms) -> Scores:
        """For each term: 1 if no two rows hold it, down to 0 if all do."""
        starts, stops = self._spans(terms)
        holders = np.maximum(stops - starts, 1)
        rarities = np.log((self._size + 1) / (holders + 0.5)) / math.log((self._size + 1) / 1.5)
        return np.asarray(rarities, np.float32)

    def scores(self, terms: Terms, weights: Scores) -> Scores:
        """For each row: how much it dwells on the terms, each at its weight."""
        starts, stops = self._spans(terms)
        found = np.concatenate([np.arange(0), *map(np.arange, starts, stops)])
        rows, counts = self._rows(found), self._counts[found]
        strengths = counts * (SATURATION + 1) / (counts + self._damping[rows])
        return np.bincount(rows, strengths * weights.repeat(stops - starts), self._size).astype(np.float32)

    def last_holder(self, term: int) -> int:
        """The last row that holds the term, which some row must."""
        _, stops = self._spans(np.array([term], np.uint32))
        return int(self._rows(stops - 1)[0])

    def nearest_holders(self, terms: Terms, rows: Rows) -> tuple[Rows, Rows]:
        """For each term and row: the last row up to it that holds the term, and the first from it on, or NO_ROW."""
        wanted = _first_postings(terms)[:, None] | rows.astype(np.uint64)
        starts, stops = self._spans(terms)
        before = self._postings.searchsorted(wanted, side="right") - 1
        after = self._postings.searchsorted(wanted)
        has_before, has_after = before >= starts[:, None], after < stops[:, None]
        before[has_before], before[~has_before] = self._rows(before[has_before]), NO_ROW
        after[has_after], after[~has_after] = self._rows(after[has_after]), NO_ROW
        return before, after

    def unseen_terms(self, within: int) -> Rows:
        """For each row: how many of its terms are in none of that many rows before it."""
        gaps = np.diff(self._postings, prepend=np.uint64(0))
        return np.bincount(self._rows(np.flatnonzero(gaps > within)), minlength=self._size)

    def _spans(self, terms: Terms) -> tuple[Rows, Rows]:
        """Where each term's postings start and stop."""
        first = _first_postings(terms)
        return self._postings.searchsorted(first), self._postings.searchsorted(first | _ROW_MASK)

    def _rows(self, places: Rows) -> Rows:
        return (self._postings[places] & _ROW_MASK).astype(np.int64)


def _first_postings(terms: Terms) -> NDArray[np.uint64]:
    return terms.astype(np.uint64) << np.uint64(32)
