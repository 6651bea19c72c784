"""Small collections held in memory, so that a busy bot does not open a database for every turn."""

from collections.abc import Collection, Sequence

import numpy as np

from bot.memory.vectors.embedders import Matrix

Nearest = dict[str, float]  # cosines by digest, nearest first

DIGEST_BYTES = 80
TINY = 1e-12


class VectorCopy:
    """A byte for each dimension, which moves a cosine by less than 0.01."""

    def __init__(self, digests: Sequence[str], vectors: Matrix) -> None:
        self._digests = digests
        self._bytes = np.rint(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True).clip(min=TINY)).astype(np.int8)
        self.dimensions: int = vectors.shape[1]

    def size(self) -> int:
        return int(self._bytes.nbytes) + DIGEST_BYTES * len(self._digests)

    def nearest(self, queries: Matrix, count: int, among: Collection[str] | None = None) -> list[Nearest]:
        digests, vectors = self._digests, self._bytes
        if among is not None:
            rows = [row for row, digest in enumerate(digests) if digest in among]
            digests, vectors = [digests[row] for row in rows], vectors[rows]
        # Unlike `@`, einsum starts no threads, which would spin on cores that the replies need.
        cosines = np.einsum("qd,vd->qv", _unit(queries), _unit(vectors.astype(np.float32)))
        return [
            {digests[place]: row[place] for place in places}
            for row, places in zip(cosines.tolist(), np.argsort(-cosines)[:, :count].tolist(), strict=True)
        ]


def _unit(vectors: Matrix) -> Matrix:
    units: Matrix = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=TINY)
    return units
