"""Spaces out work that arrives all at once.

The event loop takes a step of every task in turn, so twenty posts that begin together all reach the model at the time
of the last. Begun one after the other, they wait half as long on average.
"""

import asyncio
import time


class Pacer:
    """Lets callers go on in order, so many seconds apart."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._free_at = 0.0

    async def wait(self) -> None:
        now = time.monotonic()
        start = max(now, self._free_at)
        self._free_at = start + self._seconds
        if start > now:
            await asyncio.sleep(start - now)
