"""Finds the weights in `bot/memory/scoring.py`. Run it after changing a feature, and then `benchmarks.recall`.

    python -m benchmarks.fit_recall LOCOMO PASSAGES

It reads only the stories that are not held out, and of their cases those that make a single query. The weights are
the ones under which a softmax over each query's candidates gives the evidence the most probability.
"""

import argparse
import asyncio
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import numpy as np

from benchmarks.recall_cases import Case, Story, stories
from bot.memory.features import CANDIDATES, measure
from bot.memory.index import ChunkIndex
from bot.memory.indexed_corpus import IndexedCorpus
from bot.memory.keywords.bm25 import Scores
from bot.memory.query import read_queries
from bot.memory.scoring import WEIGHTS
from bot.memory.vectors.cache import VectorCopy
from bot.memory.vectors.embedders import LocalEmbedder, Matrix
from bot.memory.vectors.store import NEAREST

FEATURES = list(WEIGHTS)
SHRINKAGE = 3e-4  # pulls the weights towards 0
STEPS = 20
TALES_IMPORTANCE = 3  # they are the nearest to roleplay, and the conversations come in more variants

Example = tuple[Matrix, Scores]  # each candidate's features, and its share of the evidence


def evidence_shares(case: Case, index: ChunkIndex) -> Scores:
    shares = np.zeros(len(index), np.float32)
    for part in case.evidence:
        rows = np.flatnonzero(index.keys == part.key)
        start = index.rows[rows[0]].chunk.source.text.index(part.text)
        stop = start + len(part.text)
        rows = [row for row in rows if index.rows[row].chunk.start < stop and index.rows[row].chunk.stop > start]
        shares[rows] += 1 / len(case.evidence) / len(rows)
    return shares


async def examples_of(fitted: Iterable[Story], embedder: LocalEmbedder) -> list[Example]:
    examples = []
    for story in fitted:
        indexed = IndexedCorpus(story.messages, story.annotations)
        if indexed.chunks.language != "english":
            continue
        importance = TALES_IMPORTANCE if story.name.startswith("tales") else 1
        texts = indexed.texts_by_digest()
        vectors = VectorCopy.of(list(texts), await embedder.embed(0, list(texts.values()), urgent=False))
        for case in (case for cases in story.cases.values() for case in cases):
            queries = read_queries(case.conversation(), indexed.chunks)
            if len(queries) != 1:
                continue
            (cosines,) = vectors.nearest(await embedder.embed(0, [queries[0].gist], urgent=True), NEAREST)
            rows, features, _ = measure(indexed.chunks, queries[0], cosines)
            if len(rows) == CANDIDATES:
                matrix = np.array([features[name] for name in FEATURES]).T
                examples.append((matrix, importance * evidence_shares(case, indexed.chunks)[rows]))
    return examples


def fit(examples: list[Example]) -> Scores:
    """By Newton's method. The axes are query, candidate and feature."""
    features = np.array([matrix for matrix, _ in examples])
    wanted = np.array([shares for _, shares in examples]) / len(examples)
    totals = wanted.sum(axis=1, keepdims=True)
    flat = features.reshape(-1, len(FEATURES))
    weights = np.zeros(len(FEATURES))
    for _ in range(STEPS):
        odds = np.exp(features @ weights)
        chances = odds / odds.sum(axis=1, keepdims=True)
        means = np.einsum("qc,qcf->qf", chances, features)
        slope = (chances * totals - wanted).ravel() @ flat + SHRINKAGE * weights
        curve = (flat * (chances * totals).reshape(-1, 1)).T @ flat - (means * totals).T @ means
        step = np.linalg.solve(curve + SHRINKAGE * np.eye(len(FEATURES)), slope)
        weights -= step / max(np.linalg.norm(step), 1)
    return weights.astype(np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("passages", type=Path)
    arguments = parser.parse_args()
    with closing(LocalEmbedder()) as embedder:
        examples = asyncio.run(examples_of(stories(arguments.locomo, arguments.passages, held_out=False), embedder))
    if not examples:
        parser.error("those folders hold no stories to fit on")
    for name, weight in zip(FEATURES, fit(examples), strict=True):
        print(f'"{name}": {weight:.2f},')


if __name__ == "__main__":
    main()
