"""Chooses the chunks that are worth their tokens."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from bot.memory.corpus import Passage, Recalled
from bot.memory.index import ChunkIndex
from bot.memory.keywords.bm25 import Scores
from bot.memory.packing import Packing
from bot.memory.query import Query
from bot.memory.scoring import score
from bot.memory.vectors.cache import Nearest

# The bar rises steeply as the budget fills, so that faint likenesses bring a passage or two and never a page of them.
FIRST_BAR, LAST_BAR, BAR_CURVE = 0.25, 1.05, 0.3
SEARCH_BAR = 0.4  # for a chunk that holds none of the words
CANDIDATES = 300
SAME_MATTER = 0.5  # the share of the best chunk's matching words that another mention of its matter holds


def recall(
    index: ChunkIndex, queries: Sequence[Query], nearest: Mapping[str, Nearest], budget: int, later_messages: int
) -> list[Recalled]:
    """The best chunks that fit, in story order."""
    if not queries:
        return []
    by_query = np.array([score(index, query, nearest) for query in queries])
    scores = by_query.max(axis=0)
    packing = Packing(index, budget, later_messages)
    for rank, row in enumerate(_best_first(index, scores, scores >= FIRST_BAR)):
        if scores[row] < FIRST_BAR + (LAST_BAR - FIRST_BAR) * (packing.spent / budget) ** BAR_CURVE:
            break
        packing.add(row)
        if rank == 0:
            packing.add(_latest_mention(index, queries[int(by_query[:, row].argmax())], row))
    return packing.passages()


def search(index: ChunkIndex, queries: Sequence[Query], nearest: Mapping[str, Nearest], limit: int) -> list[Passage]:
    """Each matching message's best chunk, best first. Context counts for nothing, as a reader looks for the match."""
    if not queries:
        return []
    scores = np.max([score(index, query, nearest, reach=0) for query in queries], axis=0)
    holds_a_word = np.max([score(index, query, {}, reach=0) for query in queries], axis=0) > 0
    found: dict[int, Passage] = {}
    for row in _best_first(index, scores, holds_a_word | (scores >= SEARCH_BAR)):
        passage = index.rows[row].chunk.passage
        found.setdefault(passage.key, passage)
    return list(found.values())[:limit]


def _latest_mention(index: ChunkIndex, query: Query, best: int) -> int:
    """The last chunk about the same matter as the best one, which tells how that matter stands now."""
    held = index.zeros()
    for term in query.terms.difference(*index.speakers.values()):
        rarity, own = index.keywords.match(term)
        if own[best]:
            held += rarity * (own > 0)
    if not held[best]:
        return best
    return int(np.flatnonzero(held > SAME_MATTER * held[best])[-1])


def _best_first(index: ChunkIndex, scores: Scores, eligible: NDArray[np.bool]) -> list[int]:
    """Of equals the latest comes first, and a repetition is left out."""
    passing = np.flatnonzero(eligible)
    distinct: dict[str, int] = {}
    for row in passing[np.argsort(scores[passing], kind="stable")][::-1][:CANDIDATES].tolist():
        distinct.setdefault(str(index.rows[row].chunk.passage), row)
    return list(distinct.values())
