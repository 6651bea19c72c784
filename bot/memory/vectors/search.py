"""A turn's search among the vectors, which it does without when they fail or stall."""

import asyncio
import logging
import time
from collections.abc import Collection, Sequence

from bot.errors import LimitError, StorageError, ThreadbardError
from bot.memory.vectors.backends import Address
from bot.memory.vectors.cache import Nearest
from bot.memory.vectors.embedders import Embedder
from bot.memory.vectors.store import VectorStore

log = logging.getLogger(__name__)

SEARCH_TIMEOUT_SECONDS = 1.5  # seconds for a lookup, once it has its turn: a queue that moves is no reason to give up
LONGEST_RESPITE = 60
EMBEDDED_CLUES = 12  # the rest of a very long post goes by keywords


class VectorSearch:
    def __init__(self, embedder: Embedder, vectors: VectorStore) -> None:
        self._embedder = embedder
        self._vectors = vectors
        self._places = asyncio.Semaphore(embedder.at_once)
        self._under_way: set[asyncio.Task[dict[str, Nearest]]] = set()
        self._failing_since: float | None = None
        self._resting_until = 0.0

    async def nearest(
        self, address: Address, gists: Sequence[str], among: Collection[str] | None
    ) -> dict[str, Nearest]:
        """The nearest chunks by gist, or nothing."""
        if not (gists := list(filter(self._embedder.understands, gists))[:EMBEDDED_CLUES]):
            return {}
        lookup = asyncio.create_task(self._try(address, gists, among))
        self._under_way.add(lookup)
        lookup.add_done_callback(self._under_way.discard)
        return await lookup

    async def give_way(self) -> None:
        """Wait for those that are under way now."""
        if self._under_way:
            await asyncio.wait(self._under_way)

    def recovered(self) -> None:
        self._failing_since, self._resting_until = None, 0.0

    async def _try(self, address: Address, gists: Sequence[str], among: Collection[str] | None) -> dict[str, Nearest]:
        async with self._places:
            if (began := time.monotonic()) < self._resting_until:
                log_fallback("vectors failed a moment ago")
                return {}
            try:
                async with asyncio.timeout(SEARCH_TIMEOUT_SECONDS):
                    return await self._look_up(address, gists, among)
            except Exception as error:
                log_fallback(error)
                if not isinstance(error, StorageError | LimitError):  # quick, and may concern one server alone
                    self._rest(began)
                return {}

    async def _look_up(
        self, address: Address, gists: Sequence[str], among: Collection[str] | None
    ) -> dict[str, Nearest]:
        if not await self._vectors.exist(address):
            return {}
        queries = await self._embedder.embed(address.guild, gists, urgent=True)
        found = await self._vectors.nearest(address, queries, among)
        self.recovered()
        return dict(zip(gists, found, strict=False))

    def _rest(self, began: float) -> None:
        """As long as it has been failing: a hiccup then costs few turns their vectors, and an outage delays few."""
        now = time.monotonic()
        self._failing_since = self._failing_since or began
        self._resting_until = now + min(now - self._failing_since, LONGEST_RESPITE)


def log_fallback(cause: Exception | str) -> None:
    reason = cause if isinstance(cause, ThreadbardError | str) else type(cause).__name__
    log.warning("Recall goes by keywords alone for now: %s", reason)
