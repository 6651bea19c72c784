"""Bounds how many replies are written at once, and shares the places fairly among servers."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractContextManager, asynccontextmanager


class Admission:
    def __init__(self, places: int) -> None:
        self._places = places
        self._running: Counter[int] = Counter()
        self._line: list[tuple[int, asyncio.Event]] = []

    @asynccontextmanager
    async def place(self, guild: int, waiting: Callable[[], AbstractContextManager[object]]) -> AsyncIterator[None]:
        admitted = asyncio.Event()
        self._line.append((guild, admitted))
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
                self._line.remove((guild, admitted))
            self._admit()

    def _admit(self) -> None:
        """A free place goes to the server that holds the fewest, and there to whoever came first."""
        while self._line and self._running.total() < self._places:
            guild, admitted = first = min(self._line, key=lambda waiter: self._running[waiter[0]])
            self._line.remove(first)
            self._running[guild] += 1
            admitted.set()
