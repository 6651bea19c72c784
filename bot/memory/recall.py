"""The way in to memory: recall and search, by keywords and vectors, or by keywords alone when vectors fail."""

import asyncio
import importlib
from collections.abc import Callable, Collection, Container, Sequence
from pathlib import Path

from bot.llm.tokens import count_tokens
from bot.memory import ranking
from bot.memory.corpus import Conversation, Corpus, Passage, Recalled
from bot.memory.corpus_cache import CorpusCache
from bot.memory.index import ChunkIndex
from bot.memory.query import read_queries
from bot.memory.term_files import TermFiles
from bot.memory.vectors.backends import Address
from bot.memory.vectors.embedders import Provider, embedder_for
from bot.memory.vectors.indexing import Indexer, Progress
from bot.memory.vectors.search import VectorSearch, log_fallback
from bot.memory.vectors.store import VectorStore
from bot.memory.worker import Arguments, Result, Worker
from bot.settings import Settings

SMALL_INDEX_ROWS = 10_000


class Memory:
    """Serves every corpus of this process. Its long work runs in threads, and indexing waits for turns."""

    def __init__(self, folder: Path, settings: Settings, models: Provider) -> None:
        self._worker = Worker("recall", threads=3)  # reading one vast story must not hold up the others
        self._term_files = TermFiles(folder)
        self._corpora = CorpusCache(self._term_files, self._worker)
        self._embedder = embedder_for(settings.embedding_model, models)
        self._store = VectorStore(folder, settings.chroma_url, self._embedder.name)
        self._vector_search = VectorSearch(self._embedder, self._store)
        self._indexer = Indexer(self._embedder, self._store, self._vector_search, self._wait_for_recalls)
        # Recalls take turns, or in a crowd each would end as late as the last. Reading a corpus holds no slot.
        self._slots = asyncio.Semaphore(self._embedder.concurrent_searches)
        self._recalls: set[asyncio.Task[list[Recalled]]] = set()

    async def recall(
        self, corpus: Corpus, conversation: Conversation, budget: int, visible: Container[int] | None = None
    ) -> list[Recalled]:
        """What bears on the conversation, in story order. The budget also pays for a heading for each age.

        `visible` holds the keys of the messages that this reader may see, or is None for all. The others are taken
        out before anything is scored or counted, so the answer is what it would be had they never been written.
        """
        if budget <= 0:
            return []
        task = asyncio.create_task(self._recall(corpus, conversation, budget, visible))
        self._recalls.add(task)
        task.add_done_callback(self._recalls.discard)
        return await task

    async def prepare(self, corpus: Corpus, conversation: Conversation) -> None:
        """Call when a reply is finished and the corpus is indexed. The next recall then embeds only the new posts."""
        cached = self._corpora.get(corpus.guild, corpus.name)
        await self._wait_for_recalls()
        index = cached.indexed.chunks
        if index:
            queries = await self._run_on(index, cached.queries.read, conversation, index)
            await self._vector_search.prepare(cached.vectors, [query.gist for query in queries])

    async def search(self, corpus: Corpus, recent: Sequence[Passage], text: str, limit: int) -> list[Passage]:
        """The best matches, best first. `recent` are messages that the corpus does not hold yet."""
        cached = self._corpora.get(corpus.guild, corpus.name)
        past = await self._corpora.read(cached, corpus)
        index = (await self._worker.run(past.extended, recent)).chunks
        if not index:
            return []
        queries = await self._worker.run(read_queries, Conversation.of_text(text), index)
        nearest = {}
        if past.chunks:
            async with self._slots:
                nearest = await self._vector_search.nearest(cached.vectors, [query.gist for query in queries])
        return await self._worker.run(ranking.search, index, queries, nearest, limit)

    async def index(self, corpus: Corpus, progress: Progress | None = None) -> None:
        """Bring the saved terms and the vectors in line with the corpus."""
        cached = self._corpora.get(corpus.guild, corpus.name)
        state = cached.vectors
        async with state.indexing:
            is_in_order = not state.needs_check and state.indexed_version == corpus.version
            state.needs_check = True
            if is_in_order:
                return  # as after most turns, and opening the index again would hold up other sessions' turns
            state.indexed_version = object()
            indexed = await self._corpora.read(cached, corpus)
            await self._corpora.save_terms(cached)
            texts = await self._worker.run(indexed.texts_by_digest)
            await self._indexer.index(state, texts, progress or _ignore_progress)
            state.indexed_version = corpus.version

    def note_fork(self, guild: int, name: str, source: str) -> None:
        """Say that a new corpus repeats texts of another, whose terms and vectors its indexing then copies."""
        self._corpora.get(guild, name).vectors.forked_from = Address.of(guild, source)

    async def erase(self, guild: int, names: Collection[str] | None) -> None:
        """Remove those corpora, or all of the server's, from memory and disk."""
        addresses = None if names is None else {Address.of(guild, name) for name in names}
        await self._corpora.erase(guild, addresses)
        await self._store.erase(guild, addresses)

    def warm_up(self) -> None:
        """Do now what would delay the first turn. Blocks.

        Until some story has vectors, no turn needs Chroma or the embedder, so their memory is spared.
        """
        try:
            count_tokens("warm")
            if self._store.may_hold_vectors():
                importlib.import_module("chromadb")
                self._embedder.load()
        except Exception as error:
            log_fallback(error)

    async def close(self) -> None:
        self._embedder.close()
        self._worker.close()
        self._term_files.close()
        await self._store.close()

    async def _recall(
        self, corpus: Corpus, conversation: Conversation, budget: int, visible: Container[int] | None
    ) -> list[Recalled]:
        cached = self._corpora.get(corpus.guild, corpus.name)
        indexed = await self._corpora.read(cached, corpus)
        index = indexed.chunks
        if visible is not None:
            index = await self._worker.run(indexed.visible_part, visible)
        if not index:
            return []
        among = None if index is indexed.chunks else index.digests
        later_messages = len(conversation.earlier) + len(conversation.posts)
        async with self._slots:
            queries = await self._run_on(index, cached.queries.read, conversation, index)
            nearest = await self._vector_search.nearest(cached.vectors, [query.gist for query in queries], among)
            return await self._run_on(index, ranking.recall, index, queries, nearest, budget, later_messages)

    async def _run_on(self, index: ChunkIndex, job: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        """Work on a small index takes a few milliseconds, and twice that in a thread that vies for the interpreter."""
        if len(index) <= SMALL_INDEX_ROWS:
            return job(*arguments)
        return await self._worker.run(job, *arguments)

    async def _wait_for_recalls(self) -> None:
        """Wait for those that are under way now."""
        if self._recalls:
            await asyncio.wait(self._recalls)


def _ignore_progress(done: int, total: int) -> None:
    pass
