"""Chooses the chunks that go into a prompt, and those that a search shows."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from bot.memory.corpus import Passage, Recalled
from bot.memory.features import meaning_scores
from bot.memory.index import ChunkIndex
from bot.memory.keywords.bm25 import Scores
from bot.memory.packing import Packing
from bot.memory.query import Query
from bot.memory.recurring import latest_mentions
from bot.memory.scoring import score
from bot.memory.vectors.cache import Nearest

# How well a chunk must match. The bar rises as the budget fills, so that faint likenesses never bring a whole page.
FIRST_BAR, LAST_BAR = 0.2, 0.7
CONSIDERED_ROWS = 200

SEARCH_MEANING_WEIGHT = 1.5
SEARCH_MEANING_BAR = 0.2  # for a chunk that holds none of the words


def recall(
    index: ChunkIndex, queries: Sequence[Query], nearest: Mapping[str, Nearest], budget: int, later_messages: int
) -> list[Recalled]:
    """The best chunks that fit, in story order."""
    if not queries:
        return []
    scored = score(index, queries, nearest)
    rows = _best_first(index, scored.worth, scored.match >= FIRST_BAR)
    packing = Packing(index, budget, later_messages)
    for row in rows:
        if packing.is_full:
            break
        if scored.match[row] < FIRST_BAR + (LAST_BAR - FIRST_BAR) * (packing.spent / budget) ** 0.5:
            continue
        fitted = packing.add(index.rows[row].chunk)
        if not fitted and not index.is_whole_message[row]:
            packing.add(index.excerpt(row, scored.best_query.terms.tolist()))
        if row == rows[0]:
            for mention in latest_mentions(index, scored.best_query, rows):
                packing.add(mention)
    return packing.passages()


def search(index: ChunkIndex, queries: Sequence[Query], nearest: Mapping[str, Nearest], limit: int) -> list[Passage]:
    """Each matching message's best chunk, best first. Context counts for nothing, as a reader looks for the match."""
    if not queries:
        return []
    words = np.max([query.word_scores for query in queries], axis=0)
    meaning = np.max([meaning_scores(index, nearest.get(query.gist, {})) for query in queries], axis=0)
    by_subject = index.spoken_by({name for query in queries for name in query.subjects})
    scores = (words + SEARCH_MEANING_WEIGHT * meaning) * (1 + by_subject)
    matches = (words > 0) | (meaning >= SEARCH_MEANING_BAR)
    if not matches.any():  # as when the search is for a speaker's name
        matches = by_subject > 0
    found: dict[int, Passage] = {}
    for row in _best_first(index, scores, matches):
        passage = index.rows[row].chunk.passage
        found.setdefault(passage.key, passage)
    return list(found.values())[:limit]


def _best_first(index: ChunkIndex, scores: Scores, eligible: NDArray[np.bool]) -> list[int]:
    """Of equals the latest comes first, and of a line that is repeated only the latest is kept."""
    passing = np.flatnonzero(eligible)
    distinct: dict[tuple[str, str], int] = {}
    for row in passing[np.argsort(scores[passing], kind="stable")][::-1][:CONSIDERED_ROWS].tolist():
        line = index.rows[row].chunk.source.speaker, index.rows[row].digests[0]
        distinct[line] = max(row, distinct.get(line, row))
    return list(distinct.values())
