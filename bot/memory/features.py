"""Measures the signs that a chunk holds what a query is after."""

from typing import NamedTuple

import numpy as np

from bot.memory.index import ChunkIndex
from bot.memory.keywords.bm25 import NO_ROW, Bm25, Rows, Scores
from bot.memory.keywords.terms import Terms
from bot.memory.query import Query
from bot.memory.vectors.cache import Nearest

CANDIDATES = 150  # chosen by a rough score, as measuring every chunk would be slow
ROUGH_MEANING_WEIGHT = 1.5
REACH = 2  # chunks on either side that count as context: an answer seldom repeats the words of its question
_CONTEXT = np.array([0.1, 0.15, 0.3, 0.5, 1, 0.6, 0.4, 0.15, 0.1], np.float32)

# The distances, in characters, over which a word's worth halves.
CLOSE, SCENE, CHAPTER = 160, 700, 5000


class Candidates(NamedTuple):
    """The rows that a query may be after, with each feature's value for each of them."""

    rows: Rows
    features: dict[str, Scores]
    match: Scores  # of the best chunk near it; one that alone holds a query's two words has 1.4


def measure(index: ChunkIndex, query: Query, cosines: Nearest) -> Candidates:
    meaning = meaning_scores(index, cosines)
    by_subject = index.spoken_by(query.subjects)
    match = query.word_scores + ROUGH_MEANING_WEIGHT * meaning
    rough = _with_context(match) * (1 + by_subject)
    rows = np.flatnonzero(rough)
    if len(rows) > CANDIDATES:
        rows = np.sort(rows[np.argpartition(-rough[rows], CANDIDATES)[:CANDIDATES]])

    before, after = _distances(index, index.words, query.terms, rows)
    either = np.minimum(before, after)
    to_phrase = np.minimum(*_distances(index, index.phrases, query.phrases, rows))
    phrase_weights = index.phrases.rarities(query.phrases) * query.weights.max()
    meaning_around = _around(meaning, rows)
    previous = np.maximum(rows - 1, 0)
    by_another = (1 - by_subject[rows]) * bool(query.subjects)
    features = {
        "words_just_before": query.weights @ 0.5 ** (before / CLOSE),
        "words_in_scene": query.weights @ 0.5 ** (either / SCENE),
        "words_in_chapter": query.weights @ 0.5 ** (either / CHAPTER),
        "phrases": phrase_weights @ 0.5 ** (to_phrase / CLOSE),
        "answers_a_match": index.asks[previous] * query.word_scores[previous] * (rows > 0),
        "meaning": np.sqrt(meaning[rows]),
        "meaning_nearby": meaning_around.max(axis=0),
        "meaning_before": meaning_around[:REACH].sum(axis=0),
        "line_by_another": by_another * index.is_whole_message[rows],  # a long message often narrates others
        "new_words": np.log1p(index.new_terms[rows]),
        "changes_subject": index.fresh_share[rows],
        "asks": index.asks[rows],
        "size": np.log(index.sizes[rows] / CLOSE),
    }
    return Candidates(
        rows=rows,
        features={name: np.asarray(values, np.float32) for name, values in features.items()},
        match=_best_nearby(index, match, rows),
    )


def meaning_scores(index: ChunkIndex, cosines: Nearest) -> Scores:
    """How far each chunk stands out from the ordinary ones, as each embedding model has its own range of cosines."""
    ordinary = min(list(cosines.values())[: len(index.digests) // 2 + 1], default=0)
    above: Scores = np.maximum(index.scores_by_row(cosines) - ordinary, 0)
    return above / max(1 - ordinary, 0.01)


def _with_context(scores: Scores) -> Scores:
    margin = len(_CONTEXT) // 2
    return np.asarray(np.convolve(scores, _CONTEXT)[margin:-margin], np.float32)


def _distances(index: ChunkIndex, table: Bm25, terms: Terms, rows: Rows) -> tuple[Scores, Scores]:
    """For each term and row: how many characters back the term last occurs, and how many ahead it next does."""
    before, after = (
        np.where(holders == NO_ROW, np.inf, abs(index.offsets[holders] - index.offsets[rows])).astype(np.float32)
        for holders in table.nearest_holders(terms, rows)
    )
    return before, after


def _best_nearby(index: ChunkIndex, scores: Scores, rows: Rows) -> Scores:
    """For each row, the best score in its context, which is a few short lines or a long one on either side."""
    steps = np.arange(len(_CONTEXT)) - len(_CONTEXT) // 2
    neighbours = np.add.outer(steps, rows).clip(0, len(index) - 1)
    is_near = abs(index.offsets[neighbours] - index.offsets[rows]) <= SCENE
    return np.asarray((scores[neighbours] * is_near).max(axis=0))


def _around(scores: Scores, rows: Rows) -> Scores:
    """The scores of each row's neighbours and its own, with a line for each step from -REACH to REACH."""
    padded = np.zeros(len(scores) + 2 * REACH, np.float32)
    padded[REACH:-REACH] = scores
    return padded.take(np.add.outer(np.arange(2 * REACH + 1), rows))
