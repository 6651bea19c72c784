"""Scores each chunk for a conversation, by keywords and vectors together.

Check any change of weight with `benchmarks/recall.py`. A chunk that alone holds a query's two words scores 1.4.
"""

import math
from collections.abc import Mapping

import numpy as np

from bot.memory.index import ChunkIndex
from bot.memory.keywords.bm25 import Scores
from bot.memory.query import Query
from bot.memory.vectors.cache import Nearest

REACH = 2  # chunks on either side that count as context: an answer seldom repeats the words of its question
WORDS_NEARBY = 0.7  # what a word is worth when only the context holds it
PROPER_NAME = 2  # a name seldom matches by accident
MEANING = 1.5
MEANING_NEARBY = 0.2
SUBJECT = 0.8  # favours the words of whomever the query is about
QUESTION = 1.7
TURN_WEIGHTS = (1, 0.6, 0.5, 0.35)


def score(index: ChunkIndex, query: Query, nearest: Mapping[str, Nearest], reach: int = REACH) -> Scores:
    scores = _by_words(index, query, reach)
    if cosines := nearest.get(query.gist):
        scores += MEANING * _by_meaning(index, cosines, reach)
    scores *= 1 + SUBJECT * index.spoken_by(query.subjects)
    return scores * (QUESTION if query.is_question else 1) * TURN_WEIGHTS[query.turns_back]


def _by_words(index: ChunkIndex, query: Query, reach: int) -> Scores:
    scores, sought = index.zeros(), 0.0
    for term in query.terms:
        rarity, own = index.keywords.match(term)
        nearby = _around(own, reach).max(axis=0)
        weight = rarity * (PROPER_NAME if term in query.names else 1)
        scores += weight * (WORDS_NEARBY * nearby + (1 - WORDS_NEARBY) * own)
        sought += rarity
    return scores / math.sqrt(max(sought, 2))  # a long sentence has more chances to match by accident


def _by_meaning(index: ChunkIndex, cosines: Nearest, reach: int) -> Scores:
    """How far a chunk stands out from the ordinary ones, as each embedding model has its own range of cosines."""
    ordinary = min(list(cosines.values())[: len(index.digests) // 2 + 1])
    room = max(1 - ordinary, 0.01)
    own = index.scores_by_row({digest: max(cosine - ordinary, 0) / room for digest, cosine in cosines.items()})
    nearby: Scores = _around(own, reach).sum(axis=0) - own
    return own + MEANING_NEARBY * nearby


def _around(scores: Scores, reach: int) -> Scores:
    """A row for each shift of the scores within reach."""
    margin = np.zeros(reach, np.float32)
    return np.lib.stride_tricks.sliding_window_view(np.concatenate([margin, scores, margin]), len(scores))
