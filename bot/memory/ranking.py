"""Weighs keywords and vectors together, and picks the chunks that are worth their tokens.

Check any change of weight with `benchmarks/recall.py`. A chunk that alone holds a clue's two words scores 1.4.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from bot.llm.tokens import count_tokens
from bot.memory.chunks import Chunk
from bot.memory.corpus import Passage
from bot.memory.keywords.bm25 import KeywordIndex, Scores
from bot.memory.query import Clue
from bot.memory.vectors.cache import Nearest

REACH = 2  # chunks on either side that count as context: an answer seldom repeats the words of its question
WORDS_NEARBY = 0.7  # what a word is worth when only the context holds it
PROPER_NAME = 2  # a name seldom matches by accident
MEANING = 1.5
MEANING_NEARBY = 0.2
SUBJECT = 1.8  # favours the words of whomever the clue is about
QUESTION = 1.7

# The bar rises steeply as the budget fills, so that faint likenesses bring a passage or two and never a page of them.
FIRST_BAR, LAST_BAR, BAR_CURVE = 0.25, 1.05, 0.3
SEARCH_BAR = 0.4  # for a chunk that holds none of the words
CANDIDATES = 300


def recall(
    concordance: KeywordIndex, clues: Sequence[Clue], nearest: Mapping[str, Nearest], budget: int
) -> list[Passage]:
    """The best chunks that fit, in story order, with neighbours from one message joined."""
    scores = _score(concordance, clues, nearest, REACH)
    runs: dict[range, int] = {}  # positions, and what they cost as one passage
    for position in _best_first(concordance, scores, scores >= FIRST_BAR):
        spent = sum(runs.values())
        if scores[position] < FIRST_BAR + (LAST_BAR - FIRST_BAR) * (spent / budget) ** BAR_CURVE:
            break
        source = concordance.chunks[position].source
        touching = [
            run
            for run in runs
            if position in (run.start - 1, run.stop) and concordance.chunks[run.start].source is source
        ]
        covered = [position, *(member for run in touching for member in run)]
        joined = range(min(covered), max(covered) + 1)
        cost = count_tokens(str(_passage(concordance, joined))) + 1
        if spent + cost - sum(runs[run] for run in touching) <= budget:
            runs = {run: paid for run, paid in runs.items() if run not in touching} | {joined: cost}
    return [_passage(concordance, run) for run in sorted(runs, key=min)]


def search(
    concordance: KeywordIndex, clues: Sequence[Clue], nearest: Mapping[str, Nearest], limit: int
) -> list[Passage]:
    """Each matching message's best chunk, best first. Context counts for nothing, as a reader looks for the match."""
    found: dict[int, Passage] = {}
    scores = _score(concordance, clues, nearest, reach=0)
    holds_a_word = _score(concordance, clues, {}, reach=0) > 0
    for position in _best_first(concordance, scores, holds_a_word | (scores >= SEARCH_BAR)):
        passage = concordance.chunks[position].passage
        found.setdefault(passage.key, passage)
    return list(found.values())[:limit]


def _score(concordance: KeywordIndex, clues: Sequence[Clue], nearest: Mapping[str, Nearest], reach: int) -> Scores:
    """Each chunk's score for the clue that suits it best."""
    best = concordance.zeros()
    for clue in clues:
        scores = _by_words(concordance, clue, reach)
        if cosines := nearest.get(clue.gist):
            scores += MEANING * _by_meaning(concordance, cosines, reach)
        scores[concordance.spoken_by(clue.subjects)] *= SUBJECT
        np.maximum(best, scores * (QUESTION if clue.asks else 1), out=best)
    return best


def _by_words(concordance: KeywordIndex, clue: Clue, reach: int) -> Scores:
    scores, sought = concordance.zeros(), 0.0
    for term in clue.terms:
        rarity, own = concordance.match(term)
        nearby = _around(own, reach).max(axis=0)
        weight = rarity * (PROPER_NAME if term in clue.names else 1)
        scores += weight * (WORDS_NEARBY * nearby + (1 - WORDS_NEARBY) * own)
        sought += rarity
    return scores / math.sqrt(max(sought, 2))  # a long sentence has more chances to match by accident


def _by_meaning(concordance: KeywordIndex, cosines: Nearest, reach: int) -> Scores:
    """How far a chunk stands out from the ordinary ones, as each embedding model has its own range of cosines."""
    ordinary = min(list(cosines.values())[: len(concordance.positions) // 2 + 1])
    room = max(1 - ordinary, 0.01)
    own = concordance.spread({digest: max(cosine - ordinary, 0) / room for digest, cosine in cosines.items()})
    nearby: Scores = _around(own, reach).sum(axis=0) - own
    return own + MEANING_NEARBY * nearby


def _around(scores: Scores, reach: int) -> Scores:
    """A row for each shift of the scores within reach."""
    margin = np.zeros(reach, np.float32)
    return np.lib.stride_tricks.sliding_window_view(np.concatenate([margin, scores, margin]), len(scores))


def _best_first(concordance: KeywordIndex, scores: Scores, eligible: NDArray[np.bool]) -> list[int]:
    """Of equals the latest comes first, and a repetition is left out."""
    passing = np.flatnonzero(eligible)
    distinct: dict[str, int] = {}
    for position in passing[np.argsort(scores[passing], kind="stable")][::-1][:CANDIDATES].tolist():
        distinct.setdefault(str(concordance.chunks[position].passage), position)
    return list(distinct.values())


def _passage(concordance: KeywordIndex, run: range) -> Passage:
    first, last = concordance.chunks[run[0]], concordance.chunks[run[-1]]
    return Chunk(first.source, first.start, last.stop).passage
