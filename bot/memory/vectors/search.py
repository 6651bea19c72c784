"""A turn's search among the vectors, which it does without when they fail or stall."""

import asyncio
import logging
import time
from collections.abc import Collection, Sequence

import numpy as np

from bot.errors import LimitError, StorageError, ThreadbardError
from bot.memory.vectors.cache import Nearest
from bot.memory.vectors.embedders import Embedder, Matrix
from bot.memory.vectors.state import VectorState
from bot.memory.vectors.store import VectorStore

log = logging.getLogger(__name__)

SEARCH_TIMEOUT_SECONDS = 1.5  # counted once a recall has its turn: a queue that moves is no reason to give up
LONGEST_PAUSE_SECONDS = 60
# While more texts than this are being embedded, a search would wait behind their writes, and would miss them all.
LARGEST_BACKLOG = 200


class VectorSearch:
    """Embeds queries and finds the nearest chunks. After a failure it pauses, so that turns do not all wait on it."""

    def __init__(self, embedder: Embedder, store: VectorStore) -> None:
        self._embedder = embedder
        self._store = store
        self._failing_since: float | None = None
        self._paused_until = 0.0

    async def nearest(
        self, state: VectorState, texts: Sequence[str], among: Collection[str] | None = None
    ) -> dict[str, Nearest]:
        """The nearest chunks for each text, of those whose digests are `among`. Empty if vectors cannot be had."""
        texts = self._understood(texts)
        state.needs_check = bool(texts)  # until vectors have answered
        if not texts or state.backlog > LARGEST_BACKLOG:
            return {}
        began = time.monotonic()
        if began < self._paused_until:
            log_fallback("vectors failed a moment ago")
            return {}
        try:
            async with asyncio.timeout(SEARCH_TIMEOUT_SECONDS):
                return await self._search(state, texts, among)
        except Exception as error:
            log_fallback(error)
            state.queries.clear()
            if not isinstance(error, StorageError | LimitError):  # quick, and may concern one server alone
                self._pause(began)
            return {}

    async def prepare(self, state: VectorState, texts: Sequence[str]) -> None:
        """Embed now what the next search is likely to ask for."""
        texts = self._understood(texts)
        if not texts or time.monotonic() < self._paused_until:
            return
        try:
            await self._embed(state, texts, urgent=False)
        except Exception as error:
            log_fallback(error)

    def recovered(self) -> None:
        self._failing_since = None
        self._paused_until = 0.0

    def _understood(self, texts: Sequence[str]) -> list[str]:
        return [text for text in dict.fromkeys(texts) if self._embedder.understands(text)]

    async def _search(
        self, state: VectorState, texts: Sequence[str], among: Collection[str] | None
    ) -> dict[str, Nearest]:
        if not await self._store.exist(state.address):
            return {}
        found = await self._store.nearest(state.address, await self._embed(state, texts, urgent=True), among)
        self.recovered()
        state.needs_check = not found
        return dict(zip(texts, found, strict=False))

    async def _embed(self, state: VectorState, texts: Sequence[str], *, urgent: bool) -> Matrix:
        vectors = {text: state.queries[text] for text in texts if text in state.queries}
        new = [text for text in texts if text not in vectors]
        if new:
            embedded = await self._embedder.embed(state.address.guild, new, urgent=urgent)
            vectors.update(zip(new, embedded, strict=True))
            state.queries.update(vectors)
        return np.array([vectors[text] for text in texts], np.float32)

    def _pause(self, began: float) -> None:
        """For as long as it has been failing: a hiccup then costs few turns their vectors, and an outage delays few."""
        now = time.monotonic()
        self._failing_since = self._failing_since or began
        self._paused_until = now + min(now - self._failing_since, LONGEST_PAUSE_SECONDS)


def log_fallback(cause: Exception | str) -> None:
    """Only our own errors are quoted, as another's text can hold a key or a story's words."""
    reason = cause if isinstance(cause, ThreadbardError | str) else type(cause).__name__
    log.warning("Recall goes by keywords alone for now: %s", reason)
