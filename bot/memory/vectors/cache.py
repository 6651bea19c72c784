"""Copies of small collections, in memory and in a file, so that a busy bot does not open a database for every turn."""

import threading
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from bot.memory.vectors.backends import Address
from bot.memory.vectors.embedders import Matrix

Nearest = dict[str, float]  # cosines by digest, nearest first

CACHED_BYTES = 32 * 2**20
CORPORA_IN_PLAY = 200  # however small they are, nothing of more than these is kept in memory
DIGEST_BYTES = 80
TINY = 1e-12


class VectorCopy:
    """A collection with a byte for each dimension, which moves a cosine by less than 0.01. It never changes."""

    def __init__(self, digests: Sequence[str], rounded: NDArray[np.int8]) -> None:
        self.digests = digests
        self.rounded = rounded
        self._lengths = np.sqrt(np.einsum("vd,vd->v", rounded, rounded, dtype=np.float32)).clip(min=TINY)

    @classmethod
    def of(cls, digests: Sequence[str], vectors: Matrix) -> Self:
        largest = np.abs(vectors).max(axis=1, keepdims=True).clip(min=TINY)
        return cls(digests, np.rint(127 * vectors / largest).astype(np.int8))

    @classmethod
    def load(cls, path: Path, embedder: str) -> Self | None:
        """None if the file is missing, damaged, or of another embedder."""
        with suppress(Exception), path.open("rb") as file, np.load(file) as saved:
            if saved["embedder"] == embedder:
                return cls(saved["digests"].astype(str).tolist(), saved["rounded"])
        return None

    def save(self, path: Path, embedder: str) -> None:
        with path.open("wb") as file:
            np.savez(file, embedder=embedder, digests=np.array(self.digests, np.bytes_), rounded=self.rounded)

    @property
    def dimensions(self) -> int:
        return int(self.rounded.shape[1])

    def extended(self, digests: Sequence[str], vectors: Matrix) -> "VectorCopy":
        added = VectorCopy.of(digests, vectors)
        return VectorCopy([*self.digests, *digests], np.concatenate([self.rounded, added.rounded]))

    def nearest(self, queries: Matrix, count: int, among: Collection[str] | None = None) -> list[Nearest]:
        units = queries / np.linalg.norm(queries, axis=1, keepdims=True).clip(min=TINY)
        # Unlike `@`, einsum starts no threads, which would spin on cores that the replies need.
        cosines = np.einsum("qd,vd->qv", units, self.rounded.astype(np.float32)) / self._lengths
        allowed = np.arange(len(self.digests))
        if among is not None:
            allowed = np.flatnonzero([digest in among for digest in self.digests])
        found = []
        for row in cosines:
            places = allowed
            if len(allowed) > count:
                places = allowed[np.argpartition(-row[allowed], count)[:count]]
            places = places[np.argsort(-row[places])]
            digests = [self.digests[place] for place in places.tolist()]
            found.append(dict(zip(digests, row[places].tolist(), strict=True)))
        return found


class VectorCache:
    """The copies that were used last. Any thread may call it."""

    def __init__(self) -> None:
        self._copies: LRUCache[Address, VectorCopy] = LRUCache(CACHED_BYTES, _weight)
        self._lock = threading.Lock()

    def get(self, address: Address) -> VectorCopy | None:
        with self._lock:
            return self._copies.get(address)

    def put(self, address: Address, copy: VectorCopy) -> None:
        with self._lock:
            self._copies[address] = copy

    def pop(self, address: Address) -> VectorCopy | None:
        with self._lock:
            return self._copies.pop(address, None)

    def addresses(self) -> list[Address]:
        with self._lock:
            return list(self._copies)


def _weight(copy: VectorCopy) -> int:
    size = int(copy.rounded.nbytes) + DIGEST_BYTES * len(copy.digests)
    return min(max(size, CACHED_BYTES // CORPORA_IN_PLAY), CACHED_BYTES)
