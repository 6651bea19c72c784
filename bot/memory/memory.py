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
from bot.memory.catalog import Catalog
from bot.memory.corpus import Corpus, Passage
from bot.memory.cues import read_cues
from bot.memory.embedders import HostedEmbedder, LocalEmbedder, Provider
from bot.memory.homes import Address
from bot.memory.lookups import Lookups, log_fallback
from bot.memory.vectors import IN_PLAY, Vectors
from bot.memory.worker import Worker
from bot.settings import LOCAL_EMBEDDER, Settings

BATCH = 32  # chunks embedded and stored at a time; Chroma holds the interpreter's lock while it writes
CACHED_CHUNKS = 60_000  # about a kilobyte each


@dataclass
class _Shelf:
    """What is in memory of one corpus."""

    address: Address
    version: Hashable = field(default_factory=object)
    catalog: Catalog = field(default_factory=lambda: Catalog(()))
    reading: asyncio.Lock = field(default_factory=asyncio.Lock)
    indexing: asyncio.Lock = field(default_factory=asyncio.Lock)
    aligned: Hashable = field(default_factory=object)  # the version that the vectors were last brought in line with
    answered: bool = False  # whether they have been seen to work since
    erased: bool = False

    def weight(self) -> int:
        """Capped, so that one vast story neither evicts all the others nor is read afresh for every turn."""
        return min(max(len(self.catalog), CACHED_CHUNKS // IN_PLAY), CACHED_CHUNKS // 3)


class Memory:
    def __init__(self, folder: Path, settings: Settings, models: Provider) -> None:
        model = settings.embedding_model
        self._embedder = LocalEmbedder() if model == LOCAL_EMBEDDER else HostedEmbedder(models, model)
        self._vectors = Vectors(folder, settings.chroma_url, self._embedder.name)
        self._lookups = Lookups(self._embedder, self._vectors)
        self._worker = Worker("recall", threads=3)  # reading one vast story must not hold up the others
        # A shelf lives while it is in use or was lately, and an erasure must reach it in both cases.
        self._shelves: WeakValueDictionary[Address, _Shelf] = WeakValueDictionary()
        self._lately_used: LRUCache[Address, _Shelf] = LRUCache(CACHED_CHUNKS, _Shelf.weight)

    async def recall(self, corpus: Corpus, query: str, budget: int) -> list[Passage]:
        """What bears on the query, in story order. A passage costs its tokens and one more."""
        if budget <= 0:
            return []
        shelf = self._shelf(corpus)
        if not (catalog := await self._read(shelf, corpus)):
            return []
        cues = await self._worker.run(read_cues, query, catalog)
        nearest = await self._lookups.nearest(shelf.address, [cue.gist for cue in cues])
        shelf.answered = bool(nearest)
        return await self._worker.run(ranking.recall, catalog, cues, nearest, budget)

    async def search(self, corpus: Corpus, recent: Sequence[Passage], query: str, limit: int) -> list[Passage]:
        """The best matches, best first. `recent` are messages that the corpus does not hold yet."""
        shelf = self._shelf(corpus)
        past = await self._read(shelf, corpus)
        if not (catalog := await self._worker.run(past.extended, recent)):
            return []
        cues = await self._worker.run(read_cues, query, catalog)
        nearest = await self._lookups.nearest(shelf.address, [cue.gist for cue in cues]) if past else {}
        return await self._worker.run(ranking.search, catalog, cues, nearest, limit)

    async def index(self, corpus: Corpus, progress: Callable[[int, int], None] | None = None) -> None:
        """Bring the vectors in line with the corpus. `progress` hears how many chunks have one, and of how many."""
        shelf = self._shelf(corpus)
        async with shelf.indexing:
            answered, shelf.answered = shelf.answered, False
            if answered and shelf.aligned == corpus.version:
                return  # as after most turns, and opening the index again would hold up other sessions' turns
            shelf.aligned = object()
            catalog = await self._read(shelf, corpus)
            try:
                await self._align(shelf, catalog, progress or (lambda done, total: None))
                shelf.aligned = corpus.version
            finally:
                await self._vectors.settle(shelf.address)

    async def erase(self, guild: int, names: Collection[str] | None) -> None:
        """Remove those corpora, or all of the server's, from memory and disk."""
        addresses = None if names is None else {Address.of(guild, name) for name in names}
        for address, shelf in list(self._shelves.items()):
            if address.guild == guild and (addresses is None or address in addresses):
                shelf.erased = True
                del self._shelves[address]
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

    def _shelf(self, corpus: Corpus) -> _Shelf:
        address = Address.of(corpus.guild, corpus.name)
        return self._shelves.get(address) or self._shelves.setdefault(address, _Shelf(address))

    async def _read(self, shelf: _Shelf, corpus: Corpus) -> Catalog:
        async with shelf.reading:
            if shelf.version != corpus.version:
                shelf.catalog = await self._worker.run(Catalog, await corpus.load(), shelf.catalog)
                shelf.version = corpus.version
            if not shelf.erased:
                self._lately_used[shelf.address] = shelf
            return shelf.catalog

    async def _align(self, shelf: _Shelf, catalog: Catalog, progress: Callable[[int, int], None]) -> None:
        """No await may come between a look at `erased` and a write: an erasure then always lands after the write."""
        if shelf.erased:
            return
        wanted = catalog.positions
        held = await self._vectors.retain(shelf.address, wanted)
        missing = [digest for digest in wanted if digest not in held]
        if wanted:
            progress(len(held), len(wanted))
        for start in range(0, len(missing), BATCH):
            await self._lookups.give_way()
            digests = missing[start : start + BATCH]
            texts = [catalog.chunks[wanted[digest]].text for digest in digests]
            vectors = await self._embedder.embed(texts, urgent=False)
            if shelf.erased:
                return
            await self._vectors.add(shelf.address, digests, vectors)
            self._lookups.recovered()
            progress(len(held) + start + len(digests), len(wanted))
