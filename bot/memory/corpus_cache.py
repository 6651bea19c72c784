"""What is held in memory of the corpora that are in play."""

import asyncio
from collections.abc import Collection, Hashable
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from cachetools import LRUCache

from bot.memory.corpus import Corpus
from bot.memory.indexed_corpus import IndexedCorpus
from bot.memory.keywords.terms import KnownTerms
from bot.memory.query import QueryCache
from bot.memory.term_files import TermFiles
from bot.memory.vectors.backends import Address
from bot.memory.vectors.cache import CORPORA_IN_PLAY
from bot.memory.vectors.state import VectorState
from bot.memory.worker import Worker

CACHED_CHUNKS = 60_000  # about a kilobyte each


@dataclass
class CachedCorpus:
    """The version of a corpus that was read last, and the state of its vectors."""

    vectors: VectorState
    version: Hashable = field(default_factory=object)
    indexed: IndexedCorpus = field(default_factory=IndexedCorpus)
    queries: QueryCache = field(default_factory=QueryCache)
    reading: asyncio.Lock = field(default_factory=asyncio.Lock)
    saved_terms: int | None = None  # the fingerprint of those in its file

    def weight(self) -> int:
        """Capped, so that one vast story neither evicts all the others nor is read afresh for every turn."""
        return min(max(len(self.indexed.chunks), CACHED_CHUNKS // CORPORA_IN_PLAY), CACHED_CHUNKS // 3)


class CorpusCache:
    """Reads each version of a corpus once, and stems only the texts that are new in it."""

    def __init__(self, files: TermFiles, worker: Worker) -> None:
        self._files = files
        self._worker = worker
        # Each lives while it is in use or was lately, and an erasure must reach it in both cases.
        self._alive: WeakValueDictionary[Address, CachedCorpus] = WeakValueDictionary()
        self._lately_used: LRUCache[Address, CachedCorpus] = LRUCache(CACHED_CHUNKS, CachedCorpus.weight)

    def get(self, guild: int, name: str) -> CachedCorpus:
        address = Address.of(guild, name)
        cached = self._alive.get(address)
        if cached is None:
            cached = self._alive[address] = self._lately_used[address] = CachedCorpus(VectorState(address))
        return cached

    async def read(self, cached: CachedCorpus, corpus: Corpus) -> IndexedCorpus:
        async with cached.reading:
            if cached.version != corpus.version:
                passages, annotations = await corpus.load(), await corpus.load_annotations()
                known = await self._known_terms(cached)
                cached.indexed = await self._worker.run(IndexedCorpus, passages, annotations, known, cached.indexed)
                cached.queries = QueryCache()
                cached.version = corpus.version
            if not cached.vectors.erased:
                self._lately_used[cached.vectors.address] = cached
            return cached.indexed

    async def save_terms(self, cached: CachedCorpus) -> None:
        known = cached.indexed.known
        fingerprint = known.fingerprint()
        if fingerprint != cached.saved_terms and not cached.vectors.erased:
            await self._files.save(cached.vectors.address, known)
            cached.saved_terms = fingerprint

    async def erase(self, guild: int, addresses: Collection[Address] | None) -> None:
        """Forget those corpora, or all of the server's, and remove their terms from the disk."""
        for address, cached in list(self._alive.items()):
            if address.guild == guild and (addresses is None or address in addresses):
                cached.vectors.erased = True
                del self._alive[address]
                self._lately_used.pop(address, None)
        await self._files.erase(guild, addresses)

    async def _known_terms(self, cached: CachedCorpus) -> KnownTerms:
        """From its last version, or else from its file, or else from the corpus that it was forked from."""
        if cached.indexed.known.by_digest:
            return cached.indexed.known
        saved = await self._files.load(cached.vectors.address)
        if saved.by_digest:
            cached.saved_terms = saved.fingerprint()
        elif cached.vectors.forked_from:
            return await self._files.load(cached.vectors.forked_from)
        return saved
