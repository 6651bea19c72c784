"""Weighs the features of each chunk, for all of a conversation's queries together."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bot.memory.features import measure
from bot.memory.index import ChunkIndex
from bot.memory.keywords.bm25 import Scores
from bot.memory.query import Query
from bot.memory.vectors.cache import Nearest

# What each feature adds to the log odds that a chunk is evidence. `benchmarks/fit_recall.py` finds these.
WEIGHTS = {
    "words_just_before": 1.20,
    "words_in_scene": 3.13,
    "words_in_chapter": 1.55,
    "phrases": 1.57,
    "answers_a_match": 0.75,
    "meaning": 2.59,
    "meaning_nearby": 4.26,
    "meaning_before": 1.06,
    "line_by_another": -2.44,
    "new_words": 0.37,
    "changes_subject": 1.06,
    "asks": -0.63,
    "size": 0.34,
}

# What a query's kind adds to the log odds that it is the one that matters.
TURN_ODDS = (0, -3, -3.5)  # by how many turns back it was said
QUESTION_ODDS = 2.5
ONE_WORD_ODDS = -2  # as in "Go on" and "You tell me"
# At 0, a query counts by how well it matches. At 1, one that matches little counts as much as any other.
LEVELLING = 0.2
QUESTION_MATCH = 2  # a question is worth answering from a fainter match
SIZE_PENALTY = 0.8  # at 1, chunks would go strictly by their odds for each token


class Scored(NamedTuple):
    """Each array has an element for each row of the index."""

    worth: Scores  # how likely the chunk is to be wanted, for its size
    match: Scores  # how well it and its context match any one query
    best_query: Query  # the one that found the chunk of most worth


def score(index: ChunkIndex, queries: Sequence[Query], nearest: Mapping[str, Nearest]) -> Scored:
    """There must be at least one query."""
    log_worths = np.full((len(queries), len(index)), -np.inf)
    match = index.zeros()
    for number, query in enumerate(queries):
        rows, features, candidate_match = measure(index, query, nearest.get(query.gist, {}))
        if not len(rows):
            continue
        odds = np.sum([weight * features[name] for name, weight in WEIGHTS.items()], axis=0)
        odds += _query_odds(query) - LEVELLING * np.logaddexp.reduce(odds)
        log_worths[number, rows] = odds - SIZE_PENALTY * features["size"]
        match[rows] = np.maximum(match[rows], candidate_match * (QUESTION_MATCH if query.asks else 1))
    worths = np.exp(log_worths - log_worths.max(initial=0))
    worth = worths.sum(axis=0)
    best_query = queries[int(worths[:, worth.argmax()].argmax())]
    return Scored(worth.astype(np.float32), match, best_query)


def _query_odds(query: Query) -> float:
    odds = TURN_ODDS[query.turns_back]
    if query.asks:
        odds += QUESTION_ODDS
    if len(query.terms) == 1:
        odds += ONE_WORD_ODDS
    return odds
