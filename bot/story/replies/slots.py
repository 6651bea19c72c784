"""Bounds how many replies are written at once, and shares the places fairly among servers."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractContextManager, asynccontextmanager


class ReplySlots:
    def __init__(self, places: int) -> None:
        self._places = places
        self._running: Counter[int] = Counter()
        self._lines: dict[int, list[asyncio.Event]] = {}  # by server, the one that has waited longest first

    @asynccontextmanager
    async def place(self, guild: int, waiting: Callable[[], AbstractContextManager[object]]) -> AsyncIterator[None]:
        admitted = asyncio.Event()
        self._lines.setdefault(guild, []).append(admitted)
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
                self._lines[guild].remove(admitted)
                if not self._lines[guild]:
                    del self._lines[guild]
            self._admit()

    def _admit(self) -> None:
        """A free place goes to the server that holds the fewest. Servers that hold as many take turns."""
        while self._lines and self._running.total() < self._places:
            guild = min(self._lines, key=self._running.__getitem__)
            admitted, *rest = self._lines.pop(guild)
            if rest:
                self._lines[guild] = rest
            self._running[guild] += 1
            admitted.set()
