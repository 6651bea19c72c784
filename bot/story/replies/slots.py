"""Bounds how many replies are written at once, and shares the slots fairly among servers."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractContextManager, asynccontextmanager


class ReplySlots:
    """A fixed number of slots, one of which a reply holds while it is written."""

    def __init__(self, slots: int) -> None:
        self._slots = slots
        self._running: Counter[int] = Counter()
        self._queues: dict[int, list[asyncio.Event]] = {}  # by server, the one that has waited longest first

    @asynccontextmanager
    async def hold(self, guild: int, waiting: Callable[[], AbstractContextManager[object]]) -> AsyncIterator[None]:
        """Hold a slot for the block. `waiting` is entered for as long as none is free."""
        admitted = asyncio.Event()
        self._queues.setdefault(guild, []).append(admitted)
        self._admit()
        try:
            if not admitted.is_set():
                with waiting():
                    await admitted.wait()
            yield
        finally:
            if admitted.is_set():
                self._running -= Counter([guild])
            else:
                self._queues[guild].remove(admitted)
                if not self._queues[guild]:
                    del self._queues[guild]
            self._admit()

    def _admit(self) -> None:
        """Give each free slot to the server that holds the fewest. Servers that hold as many take turns."""
        while self._queues and self._running.total() < self._slots:
            guild = min(self._queues, key=self._running.__getitem__)
            admitted, *rest = self._queues.pop(guild)
            if rest:
                self._queues[guild] = rest
            self._running[guild] += 1
            admitted.set()
