"""Gives each text of a corpus a vector, in small steps that make way for turns."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress

import numpy as np

from bot.errors import StorageError
from bot.memory.vectors.embedders import Embedder, Matrix
from bot.memory.vectors.search import VectorSearch
from bot.memory.vectors.state import VectorState
from bot.memory.vectors.store import VectorStore

Progress = Callable[[int, int], None]  # hears how many texts have a vector, and of how many

BATCH = 32  # texts embedded and stored at a time; Chroma holds the interpreter's lock while it writes
WRITING_SHARE = 0.25  # of the time, at most, so that the rest of the bot gets that lock


class Indexer:
    """Nothing is awaited between a look at `erased` and a write, so an erasure always lands after the write."""

    def __init__(
        self, embedder: Embedder, store: VectorStore, search: VectorSearch, give_way: Callable[[], Awaitable[None]]
    ) -> None:
        self._embedder = embedder
        self._store = store
        self._search = search
        self._give_way = give_way

    async def index(self, state: VectorState, texts: Mapping[str, str], progress: Progress) -> None:
        """Make the vectors of these texts, given by digest, and remove all others."""
        if state.erased:
            return
        try:
            held = await self._store.retain(state.address, texts)
            missing = {digest: text for digest, text in texts.items() if digest not in held}
            await self._add(state, missing, len(texts), progress)
            state.forked_from = None
        finally:
            state.backlog = 0
            await self._store.seal(state.address)

    async def _add(self, state: VectorState, missing: Mapping[str, str], total: int, progress: Progress) -> None:
        digests = list(missing)
        state.backlog = len(digests)
        if total:
            progress(total - state.backlog, total)
        next_write = 0.0
        for start in range(0, len(digests), BATCH):
            await self._give_way()
            batch = {digest: missing[digest] for digest in digests[start : start + BATCH]}
            vectors = await self._vectors(state, batch)
            await asyncio.sleep(next_write - time.monotonic())
            await self._give_way()
            if state.erased:
                return
            began = time.monotonic()
            await self._store.add(state.address, list(batch), vectors)
            next_write = began + (time.monotonic() - began) / WRITING_SHARE
            self._search.recovered()
            state.backlog -= len(batch)
            progress(total - state.backlog, total)

    async def _vectors(self, state: VectorState, texts: Mapping[str, str]) -> Matrix:
        """A fork copies what its source has, and embeds the rest."""
        vectors: dict[str, Matrix] = {}
        if state.forked_from:
            with suppress(StorageError):
                vectors = await self._store.get(state.forked_from, list(texts))
        new = [digest for digest in texts if digest not in vectors]
        if new:
            embedded = await self._embedder.embed(state.address.guild, [texts[digest] for digest in new], urgent=False)
            vectors.update(zip(new, embedded, strict=True))
        return np.array([vectors[digest] for digest in texts], np.float32)
