"""Recall: keywords and vectors together, and keywords alone whenever vectors cannot be had in time."""

import asyncio
import importlib
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakValueDictionary

from cachetools import LRUCache

from bot.llm.tokens import count_tokens
from bot.memory import ranking
from bot.memory.corpus import Corpus, Passage
from bot.memory.keywords.bm25 import KeywordIndex
from bot.memory.query import read_clues
from bot.memory.vectors.backends import Address
from bot.memory.vectors.embedders import Provider, embedder_for
from bot.memory.vectors.search import VectorSearch, log_fallback
from bot.memory.vectors.store import IN_PLAY, VectorStore
from bot.memory.worker import Worker
from bot.settings import Settings

BATCH = 32  # chunks embedded and stored at a time; Chroma holds the interpreter's lock while it writes
CACHED_CHUNKS = 60_000  # about a kilobyte each


@dataclass
class _Cached:
    """What is in memory of one corpus."""

    address: Address
    version: Hashable = field(default_factory=object)
    concordance: KeywordIndex = field(default_factory=lambda: KeywordIndex(()))
    reading: asyncio.Lock = field(default_factory=asyncio.Lock)
    indexing: asyncio.Lock = field(default_factory=asyncio.Lock)
    aligned: Hashable = field(default_factory=object)  # the version that the vectors were last brought in line with
    answered: bool = False  # whether they have been seen to work since
    erased: bool = False

    def weight(self) -> int:
        """Capped, so that one vast story neither evicts all the others nor is read afresh for every turn."""
        return min(max(len(self.concordance), CACHED_CHUNKS // IN_PLAY), CACHED_CHUNKS // 3)


class Memory:
    def __init__(self, folder: Path, settings: Settings, models: Provider) -> None:
        self._embedder = embedder_for(settings.embedding_model, models)
        self._vectors = VectorStore(folder, settings.chroma_url, self._embedder.name)
        self._vector_search = VectorSearch(self._embedder, self._vectors)
        self._worker = Worker("recall", threads=3)  # reading one vast story must not hold up the others
        # Each lives while it is in use or was lately, and an erasure must reach it in both cases.
        self._cached: WeakValueDictionary[Address, _Cached] = WeakValueDictionary()
        self._lately_used: LRUCache[Address, _Cached] = LRUCache(CACHED_CHUNKS, _Cached.weight)

    async def recall(self, corpus: Corpus, query: str, budget: int) -> list[Passage]:
        """What bears on the query, in story order. A passage costs its tokens and one more."""
        if budget <= 0:
            return []
        cached = self._cache(corpus)
        if not (concordance := await self._read(cached, corpus)):
            return []
        clues = await self._worker.run(read_clues, query, concordance)
        nearest = await self._vector_search.nearest(cached.address, [clue.gist for clue in clues])
        cached.answered = bool(nearest)
        return await self._worker.run(ranking.recall, concordance, clues, nearest, budget)

    async def search(self, corpus: Corpus, recent: Sequence[Passage], query: str, limit: int) -> list[Passage]:
        """The best matches, best first. `recent` are messages that the corpus does not hold yet."""
        cached = self._cache(corpus)
        past = await self._read(cached, corpus)
        if not (concordance := await self._worker.run(past.extended, recent)):
            return []
        clues = await self._worker.run(read_clues, query, concordance)
        nearest = await self._vector_search.nearest(cached.address, [clue.gist for clue in clues]) if past else {}
        return await self._worker.run(ranking.search, concordance, clues, nearest, limit)

    async def index(self, corpus: Corpus, progress: Callable[[int, int], None] | None = None) -> None:
        """Bring the vectors in line with the corpus. `progress` hears how many chunks have one, and of how many."""
        cached = self._cache(corpus)
        async with cached.indexing:
            answered, cached.answered = cached.answered, False
            if answered and cached.aligned == corpus.version:
                return  # as after most turns, and opening the index again would hold up other sessions' turns
            cached.aligned = object()
            concordance = await self._read(cached, corpus)
            try:
                await self._align(cached, concordance, progress or (lambda done, total: None))
                cached.aligned = corpus.version
            finally:
                await self._vectors.seal(cached.address)

    async def erase(self, guild: int, names: Collection[str] | None) -> None:
        """Remove those corpora, or all of the server's, from memory and disk."""
        addresses = None if names is None else {Address.of(guild, name) for name in names}
        for address, cached in list(self._cached.items()):
            if address.guild == guild and (addresses is None or address in addresses):
                cached.erased = True
                del self._cached[address]
                self._lately_used.pop(address, None)
        await self._vectors.erase(guild, addresses)

    def warm_up(self) -> None:
        """Do now what would delay the first turn. Blocks."""
        try:
            importlib.import_module("chromadb")
            count_tokens("warm")
            self._embedder.load()
        except Exception as error:
            log_fallback(error)

    async def close(self) -> None:
        self._embedder.close()
        self._worker.close()
        await self._vectors.close()

    def _cache(self, corpus: Corpus) -> _Cached:
        address = Address.of(corpus.guild, corpus.name)
        return self._cached.get(address) or self._cached.setdefault(address, _Cached(address))

    async def _read(self, cached: _Cached, corpus: Corpus) -> KeywordIndex:
        async with cached.reading:
            if cached.version != corpus.version:
                cached.concordance = await self._worker.run(KeywordIndex, await corpus.load(), cached.concordance)
                cached.version = corpus.version
            if not cached.erased:
                self._lately_used[cached.address] = cached
            return cached.concordance

    async def _align(self, cached: _Cached, concordance: KeywordIndex, progress: Callable[[int, int], None]) -> None:
        """No await may come between a look at `erased` and a write: an erasure then always lands after the write."""
        if cached.erased:
            return
        wanted = concordance.positions
        held = await self._vectors.retain(cached.address, wanted)
        missing = [digest for digest in wanted if digest not in held]
        if wanted:
            progress(len(held), len(wanted))
        for start in range(0, len(missing), BATCH):
            await self._vector_search.give_way()
            digests = missing[start : start + BATCH]
            texts = [concordance.chunks[wanted[digest]].text for digest in digests]
            vectors = await self._embedder.embed(cached.address.guild, texts, urgent=False)
            if cached.erased:
                return
            await self._vectors.add(cached.address, digests, vectors)
            self._vector_search.recovered()
            progress(len(held) + start + len(digests), len(wanted))
