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
from bot.memory.corpus import Conversation, Corpus, Passage, Recalled
from bot.memory.index import ChunkIndex, IndexedCorpus, build_index
from bot.memory.keywords.terms import KnownTerms
from bot.memory.query import read_queries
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
    indexed: IndexedCorpus = field(default_factory=lambda: IndexedCorpus(ChunkIndex(), KnownTerms(), {}))
    reading: asyncio.Lock = field(default_factory=asyncio.Lock)
    indexing: asyncio.Lock = field(default_factory=asyncio.Lock)
    aligned: Hashable = field(default_factory=object)  # the version that the vectors were last brought in line with
    answered: bool = False  # whether they have been seen to work since
    erased: bool = False

    def weight(self) -> int:
        """Capped, so that one vast story neither evicts all the others nor is read afresh for every turn."""
        return min(max(len(self.indexed.chunks), CACHED_CHUNKS // IN_PLAY), CACHED_CHUNKS // 3)


class Memory:
    def __init__(self, folder: Path, settings: Settings, models: Provider) -> None:
        self._embedder = embedder_for(settings.embedding_model, models)
        self._vectors = VectorStore(folder, settings.chroma_url, self._embedder.name)
        self._vector_search = VectorSearch(self._embedder, self._vectors)
        self._worker = Worker("recall", threads=3)  # reading one vast story must not hold up the others
        # Each lives while it is in use or was lately, and an erasure must reach it in both cases.
        self._cached: WeakValueDictionary[Address, _Cached] = WeakValueDictionary()
        self._lately_used: LRUCache[Address, _Cached] = LRUCache(CACHED_CHUNKS, _Cached.weight)

    async def recall(
        self, corpus: Corpus, conversation: Conversation, budget: int, visible: Collection[int] | None = None
    ) -> list[Recalled]:
        """What bears on the conversation, in story order. The budget also pays for a heading for each age.

        `visible` holds the keys of the messages that this reader may see, or is None for all. The others are taken
        out before anything is scored or counted, so the answer is what it would be had they never been written.
        """
        if budget <= 0:
            return []
        cached = self._cache(corpus)
        index = (await self._read(cached, corpus)).chunks
        if visible is not None:
            index = await self._worker.run(index.only, frozenset(visible))
        if not index:
            return []
        queries = await self._worker.run(read_queries, conversation, index)
        among = None if visible is None else index.digests
        nearest = await self._vector_search.nearest(cached.address, [query.gist for query in queries], among)
        cached.answered = bool(nearest)
        later_messages = len(conversation.earlier) + len(conversation.posts)
        return await self._worker.run(ranking.recall, index, queries, nearest, budget, later_messages)

    async def search(self, corpus: Corpus, recent: Sequence[Passage], text: str, limit: int) -> list[Passage]:
        """The best matches, best first. `recent` are messages that the corpus does not hold yet."""
        cached = self._cache(corpus)
        past = await self._read(cached, corpus)
        passages = {*(row.chunk.source for row in past.chunks.rows), *recent}
        index = (await self._worker.run(build_index, passages, (), past.known)).chunks
        if not index:
            return []
        queries = await self._worker.run(read_queries, Conversation.of_text(text), index)
        gists = [query.gist for query in queries] if past.chunks else []
        nearest = await self._vector_search.nearest(cached.address, gists, None)
        return await self._worker.run(ranking.search, index, queries, nearest, limit)

    async def index(self, corpus: Corpus, progress: Callable[[int, int], None] | None = None) -> None:
        """Bring the vectors in line with the corpus. `progress` hears how many chunks have one, and of how many."""
        cached = self._cache(corpus)
        async with cached.indexing:
            answered, cached.answered = cached.answered, False
            if answered and cached.aligned == corpus.version:
                return  # as after most turns, and opening the index again would hold up other sessions' turns
            cached.aligned = object()
            indexed = await self._read(cached, corpus)
            try:
                await self._align(cached, indexed, progress or (lambda done, total: None))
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

    async def _read(self, cached: _Cached, corpus: Corpus) -> IndexedCorpus:
        async with cached.reading:
            if cached.version != corpus.version:
                passages, annotations = await corpus.load(), await corpus.load_annotations()
                cached.indexed = await self._worker.run(build_index, passages, annotations, cached.indexed.known)
                cached.version = corpus.version
            if not cached.erased:
                self._lately_used[cached.address] = cached
            return cached.indexed

    async def _align(self, cached: _Cached, indexed: IndexedCorpus, progress: Callable[[int, int], None]) -> None:
        """No await may come between a look at `erased` and a write: an erasure then always lands after the write."""
        if cached.erased:
            return
        wanted = indexed.text_of()
        held = await self._vectors.retain(cached.address, wanted)
        missing = [digest for digest in wanted if digest not in held]
        if wanted:
            progress(len(held), len(wanted))
        for start in range(0, len(missing), BATCH):
            await self._vector_search.give_way()
            digests = missing[start : start + BATCH]
            texts = [wanted[digest] for digest in digests]
            vectors = await self._embedder.embed(cached.address.guild, texts, urgent=False)
            if cached.erased:
                return
            await self._vectors.add(cached.address, digests, vectors)
            self._vector_search.recovered()
            progress(len(held) + start + len(digests), len(wanted))
