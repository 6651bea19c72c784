"""Each corpus's vectors in Chroma, named by their chunks' digests. No text is stored."""

import logging
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from pydantic import HttpUrl

from bot.errors import StorageError
from bot.memory.vectors.backends import Address, FolderBackend, ServerBackend
from bot.memory.vectors.cache import Nearest, VectorCache, VectorCopy
from bot.memory.vectors.chroma_client import is_damage
from bot.memory.vectors.embedders import Matrix
from bot.memory.worker import Arguments, Result, Worker

if TYPE_CHECKING:
    import chromadb

log = logging.getLogger(__name__)

NEAREST = 120
PAGE = 5_000  # Chroma refuses much larger calls
LARGEST_COPY = 1_500  # vectors; reading more would cost a turn more than many openings of their index


class _DamagedError(Exception):
    """The collection was of no use, and has been dropped."""


def _held(collection: "chromadb.Collection", digests: list[str]) -> list[str]:
    """Those that have a vector. A query fails if it names any other."""
    pages = (digests[start : start + PAGE] for start in range(0, len(digests), PAGE))
    return [digest for page in pages for digest in collection.get(page, include=[])["ids"]]


class VectorStore:
    """Chroma is called from one thread, so changes take effect in the order in which they are made."""

    def __init__(self, folder: Path, url: HttpUrl | None, embedder: str) -> None:
        self._folders = FolderBackend(folder)
        self._backend = ServerBackend(str(url)) if url else self._folders
        self._embedder = embedder
        self._metadata = {"embedder": embedder}
        self._worker = Worker("chroma")
        self._copies = VectorCache()  # only the worker changes it
        self._too_large_to_copy: set[Address] = set()

    def may_hold_vectors(self) -> bool:
        """False if it is certain that there are none. A server is not asked."""
        return self._backend is not self._folders or not self._folders.is_empty()

    async def exist(self, address: Address) -> bool:
        if self._backend is self._folders:
            return self._folders.has(address)  # at once, rather than behind other corpora's writes
        return await self._run(self._backend.has, address)

    async def nearest(self, address: Address, queries: Matrix, among: Collection[str] | None) -> list[Nearest]:
        """For each query, the nearest vectors of those whose digests are `among`, or of all."""
        copy = self._copies.get(address)
        if copy and copy.dimensions == queries.shape[1]:
            return copy.nearest(queries, NEAREST, among)
        return await self._run(self._nearest, address, queries, among)

    async def get(self, address: Address, digests: Sequence[str]) -> dict[str, Matrix]:
        """The vectors of those digests that have one."""
        return await self._run(self._get, address, digests)

    async def retain(self, address: Address, digests: Collection[str]) -> set[str]:
        """Remove all other vectors, and tell which are left."""
        return await self._run(self._retain, address, digests)

    async def add(self, address: Address, digests: Sequence[str], vectors: Matrix) -> None:
        await self._run(self._add, address, digests, vectors)

    async def seal(self, address: Address) -> None:
        """Call after a series of changes. Without it, a crash costs the collection."""
        await self._run(self._seal, address)

    async def erase(self, guild: int, addresses: Collection[Address] | None) -> None:
        await self._run(self._erase, guild, addresses)

    async def close(self) -> None:
        if not self._worker.closed:
            with suppress(StorageError):  # what could not be sealed is rebuilt
                await self._run(self._backend.close)
            self._worker.close()

    async def _run(self, job: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        try:
            return await self._worker.run(job, *arguments)
        except StorageError:
            raise
        except Exception as error:
            raise StorageError(
                f"I could not use the memory index ({type(error).__name__}). "
                "The operator should check the disk, or the Chroma server if there is one."
            ) from error

    def _find(self, address: Address, *, to_write: bool = False) -> "chromadb.Collection | None":
        """Another embedder's collection counts as none."""
        if to_write:
            self._copies.pop(address)
        collection = self._backend.find(address, to_write=to_write)
        return collection if collection and collection.metadata == self._metadata else None

    def _nearest(self, address: Address, queries: Matrix, among: Collection[str] | None) -> list[Nearest]:
        with self._dropping_damage(address):
            copy = self._copy(address)
            if copy and copy.dimensions == queries.shape[1]:
                return copy.nearest(queries, NEAREST, among)
            collection = self._find(address)
            if not collection:
                return []
            ids = None if among is None else _held(collection, list(among))
            if ids == []:
                return []
            found = collection.query(queries, ids=ids, n_results=NEAREST, include=["distances"])
        return [
            {digest: 1 - distance for digest, distance in zip(digests, distances, strict=True)}
            for digests, distances in zip(found["ids"], found["distances"] or [], strict=True)
        ]

    def _copy(self, address: Address) -> VectorCopy | None:
        """A small collection's copy, from the quickest source. Those on a server have none."""
        if self._backend is not self._folders or address in self._too_large_to_copy:
            return None
        copy = (
            self._copies.get(address)
            or VectorCopy.load(self._folders.copy_path(address), self._embedder)
            or self._read_copy(address)
        )
        if copy:
            self._copies.put(address, copy)
        return copy

    def _read_copy(self, address: Address) -> VectorCopy | None:
        collection = self._find(address)
        if not collection:
            return None
        if collection.get(offset=LARGEST_COPY, limit=1, include=[])["ids"]:  # `count` reads them all
            self._too_large_to_copy.add(address)
            return None
        held = collection.get(include=["embeddings"])
        if not held["ids"]:
            return None
        return VectorCopy.of(held["ids"], np.asarray(held["embeddings"], np.float32))

    def _seal(self, address: Address) -> None:
        self._backend.seal(address)
        path = self._folders.copy_path(address)
        if not self._folders.has(address) or path.exists():
            return
        with self._dropping_damage(address):
            copy = self._copy(address)
        if copy:
            copy.save(path, self._embedder)

    def _get(self, address: Address, digests: Sequence[str]) -> dict[str, Matrix]:
        with self._dropping_damage(address):
            collection = self._find(address)
            if not collection:
                return {}
            held = collection.get(list(digests), include=["embeddings"])
        return dict(zip(held["ids"], np.asarray(held["embeddings"], np.float32), strict=True))

    def _retain(self, address: Address, digests: Collection[str]) -> set[str]:
        copy = self._copies.get(address)
        if copy and set(copy.digests) == set(digests) and self._folders.is_sealed(address):
            return set(digests)  # as after a start, when opening every story's database would hold up the turns
        with suppress(_DamagedError), self._dropping_damage(address):
            collection = self._find(address) if digests else None
            if not collection:
                self._drop(address)
                return set()
            held = set(collection.get(include=[])["ids"])
            stale = [digest for digest in held if digest not in digests]
            if stale:
                self._find(address, to_write=True)
                for start in range(0, len(stale), PAGE):
                    collection.delete(stale[start : start + PAGE])
            return held.difference(stale)
        return set()

    def _add(self, address: Address, digests: Sequence[str], vectors: Matrix) -> None:
        copy = self._copies.get(address)
        with self._dropping_damage(address):
            existing = self._find(address, to_write=True)
            collection = existing or self._backend.create(address, self._metadata)
            collection.upsert(list(digests), vectors)
        self._backend.require_saved(address)
        if existing and copy and len(copy.digests) + len(digests) <= LARGEST_COPY:
            self._copies.put(address, copy.extended(digests, vectors))

    def _drop(self, address: Address) -> None:
        self._copies.pop(address)
        self._too_large_to_copy.discard(address)
        self._backend.drop(address)

    def _erase(self, guild: int, addresses: Collection[Address] | None) -> None:
        self._too_large_to_copy.clear()
        for address in self._copies.addresses():
            if address.guild == guild and (addresses is None or address in addresses):
                self._copies.pop(address)
        for backend in dict.fromkeys(
            [self._folders, self._backend]
        ):  # folders may be left from before a move to a server
            if addresses is None:
                backend.drop_guild(guild)
            for address in addresses or ():
                backend.drop(address)

    @contextmanager
    def _dropping_damage(self, address: Address) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if not is_damage(error):
                raise
            log.warning(
                "An index of server %s failed with %s, and will be rebuilt.", address.guild, type(error).__name__
            )
            self._drop(address)
            raise _DamagedError from error
