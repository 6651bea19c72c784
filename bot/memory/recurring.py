"""Finds the latest mention of a matter that comes up many times, lest older ones crowd it out and mislead."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from bot.memory.chunks import Chunk
from bot.memory.features import SCENE
from bot.memory.index import ChunkIndex
from bot.memory.keywords.terms import unpack
from bot.memory.query import Query

LEADING_SCENES = 6  # the best matches, each from another part of the story, that are compared
LEAST_SCENES = 3  # a matter's word is in so many of them
LEAST_RARITY = 0.3
MATTER_WORDS = 2
MATTER_SHARE = 0.4  # of what the best match shares with the query; with less, the query is after something particular


def latest_mentions(index: ChunkIndex, query: Query, best_first: Sequence[int]) -> list[Chunk]:
    """The last passage that holds each of the words that the best matches have most in common."""
    leading = [_words(index, row) for row in _one_from_each_scene(index, best_first)]
    counts = Counter(term for words in leading for term in words)
    shared = np.array([term for term, count in counts.items() if count >= LEAST_SCENES], np.uint32)
    rarities = dict(zip(shared.tolist(), index.words.rarities(shared).tolist(), strict=True))
    telling = [term for term in rarities if rarities[term] >= LEAST_RARITY]
    matter = sorted(telling, key=lambda term: (counts[term], rarities[term]), reverse=True)[:MATTER_WORDS]
    matched = query.weights[np.isin(query.terms, list(leading[0]))].sum()
    if query.weights[np.isin(query.terms, shared)].sum() < MATTER_SHARE * matched:
        return []
    return [index.excerpt(index.words.last_holder(term), [term]) for term in matter]


def _words(index: ChunkIndex, row: int) -> set[int]:
    return set(unpack(index.rows[row].terms).tolist()) - index.name_terms


def _one_from_each_scene(index: ChunkIndex, best_first: Sequence[int]) -> list[int]:
    chosen: list[int] = []
    for row in best_first:
        if all(abs(index.offsets[row] - index.offsets[other]) > SCENE for other in chosen):
            chosen.append(row)
        if len(chosen) == LEADING_SCENES:
            break
    return chosen
