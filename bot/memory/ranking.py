"""Weighs keywords and vectors together, and picks the chunks that are worth their tokens."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

import numpy as np

from bot.llm.tokens import count_tokens
from bot.memory.catalog import Catalog, Scores
from bot.memory.chunks import Chunk
from bot.memory.corpus import Passage
from bot.memory.vectors import Nearest
from bot.memory.words import Vocabulary


def score(catalog: Catalog, cues: Sequence[str], nearest: Sequence[Nearest]) -> Scores:
    vocabulary = Vocabulary()
    best = np.zeros(len(catalog))
    for cue, cosines in zip_longest(cues, nearest):
        scores = catalog.bm25(vocabulary.terms(cue)) / 20
        if cosines:
            floor = min(cosines.values())
            for digest, cosine in cosines.items():
                if digest in catalog.positions:
                    scores[catalog.positions[digest]] += cosine - floor
        best = np.maximum(best, np.convolve(scores, [0.3, 0.3, 1, 0.3, 0.3])[2:-2])
    return best


def _ranked(scores: Scores) -> Iterator[int]:
    return (int(position) for position in np.argsort(-scores)[:100] if scores[position] > 0.01)


def best(catalog: Catalog, scores: Scores, limit: int) -> list[Passage]:
    return [catalog.chunks[position].passage for position in _ranked(scores)][:limit]


def fill(catalog: Catalog, scores: Scores, budget: int) -> list[Passage]:
    chosen = []
    for position in _ranked(scores):
        cost = count_tokens(str(catalog.chunks[position].passage)) + 1
        if cost <= budget:
            budget -= cost
            chosen.append(position)
    merged: list[Chunk] = []
    for position in sorted(chosen):
        chunk = catalog.chunks[position]
        if position - 1 in chosen and merged[-1].source is chunk.source:
            chunk = chunk._replace(start=merged.pop().start)
        merged.append(chunk)
    return [chunk.passage for chunk in merged]
