"""Each corpus's vectors in Chroma, named by their chunks' digests. No text is stored."""

import logging
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from cachetools import LRUCache
from pydantic import HttpUrl

from bot.errors import StorageError
from bot.memory.vectors.backends import Address, FolderBackend, ServerBackend
from bot.memory.vectors.cache import Nearest, VectorCopy
from bot.memory.vectors.chroma_client import is_damage
from bot.memory.vectors.embedders import Matrix
from bot.memory.worker import Arguments, Result, Worker

if TYPE_CHECKING:
    import chromadb

log = logging.getLogger(__name__)

NEAREST = 120
PAGE = 5_000  # Chroma refuses much larger calls
LARGEST_COPY = 1_500  # vectors; reading more would cost a turn more than many openings of their index
COPIED_BYTES = 32 * 2**20
IN_PLAY = 200  # corpora, however small, of which anything is kept in memory


class _DamagedError(Exception):
    """The collection was of no use, and has been dropped."""


def _weight(copy: VectorCopy) -> int:
    return min(max(copy.size(), COPIED_BYTES // IN_PLAY), COPIED_BYTES)


def _held(collection: "chromadb.Collection", digests: list[str]) -> list[str]:
    """Those that have a vector. A query fails if it names any other."""
    pages = (digests[start : start + PAGE] for start in range(0, len(digests), PAGE))
    return [digest for page in pages for digest in collection.get(page, include=[])["ids"]]


class VectorStore:
    """Calls take effect in the order in which they are made."""

    def __init__(self, folder: Path, url: HttpUrl | None, embedder: str) -> None:
        self._folders = FolderBackend(folder)
        self._backend = ServerBackend(str(url)) if url else self._folders
        self._metadata = {"embedder": embedder}
        self._worker = Worker("chroma")
        self._copies: LRUCache[Address, VectorCopy] = LRUCache(COPIED_BYTES, _weight)  # only the worker touches it

    async def exist(self, address: Address) -> bool:
        return await self._run(self._backend.has, address)

    async def nearest(self, address: Address, queries: Matrix, among: Collection[str] | None) -> list[Nearest]:
        return await self._run(self._nearest, address, queries, among)

    async def retain(self, address: Address, digests: Collection[str]) -> set[str]:
        """Remove all other vectors, and tell which are left."""
        return await self._run(self._retain, address, digests)

    async def add(self, address: Address, digests: Sequence[str], vectors: Matrix) -> None:
        await self._run(self._add, address, digests, vectors)

    async def seal(self, address: Address) -> None:
        """Call after a series of changes. Without it, a crash costs the collection."""
        await self._run(self._backend.seal, address)

    async def erase(self, guild: int, addresses: Collection[Address] | None) -> None:
        await self._run(self._erase, guild, addresses)

    async def close(self) -> None:
        if not self._worker.closed:
            with suppress(StorageError):  # what could not be settled is rebuilt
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
            self._copies.pop(address, None)
        collection = self._backend.find(address, to_write=to_write)
        return collection if collection and collection.metadata == self._metadata else None

    def _nearest(self, address: Address, queries: Matrix, among: Collection[str] | None) -> list[Nearest]:
        with self._dropping_damage(address):
            if (copy := self._copies.get(address) or self._copy(address)) and copy.dimensions == queries.shape[1]:
                return copy.nearest(queries, NEAREST, among)
            if not (collection := self._find(address)):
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
        """A server's collections are always open, and need none."""
        if self._backend is not self._folders or not (collection := self._find(address)):
            return None
        if collection.get(offset=LARGEST_COPY, limit=1, include=[])["ids"]:  # `count` would read them all
            return None
        if not (held := collection.get(include=["embeddings"]))["ids"]:
            return None
        self._copies[address] = VectorCopy(held["ids"], np.asarray(held["embeddings"], np.float32))
        return self._copies[address]

    def _retain(self, address: Address, digests: Collection[str]) -> set[str]:
        with suppress(_DamagedError), self._dropping_damage(address):
            if digests and (collection := self._find(address)):
                held = set(collection.get(include=[])["ids"])
                stale = [digest for digest in held if digest not in digests]
                if stale and (collection := self._find(address, to_write=True)):
                    for start in range(0, len(stale), PAGE):
                        collection.delete(stale[start : start + PAGE])
                return held.difference(stale)
            self._drop(address)
        return set()

    def _add(self, address: Address, digests: Sequence[str], vectors: Matrix) -> None:
        with self._dropping_damage(address):
            collection = self._find(address, to_write=True) or self._backend.create(address, self._metadata)
            collection.upsert(list(digests), vectors)
        self._backend.require_saved(address)

    def _drop(self, address: Address) -> None:
        self._copies.pop(address, None)
        self._backend.drop(address)

    def _erase(self, guild: int, addresses: Collection[Address] | None) -> None:
        for address in list(self._copies):
            if address.guild == guild and (addresses is None or address in addresses):
                del self._copies[address]
        for home in dict.fromkeys([self._folders, self._backend]):  # folders may be left from before a move to a server
            if addresses is None:
                home.drop_guild(guild)
            for address in addresses or ():
                home.drop(address)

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
