"""Work that can be cancelled at any moment without losing track of a call that has been sent."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from bot.tasks import Tasks


class ShieldedTask:
    """A background task whose current call to Discord runs to its end, even if the task is cancelled."""

    def __init__(self, background: Tasks, calls: Tasks) -> None:
        self._background = background
        self._calls = calls
        self._work: asyncio.Task[Any] | None = None
        self._call: asyncio.Task[Any] | None = None

    @property
    def running(self) -> bool:
        return bool(self._work and not self._work.done())

    @property
    def calling(self) -> bool:
        return bool(self._call and not self._call.done())

    def start(self, work: Coroutine[Any, Any, None]) -> None:
        self._work = self._background.start(work)

    async def complete(self, call: Coroutine[Any, Any, None]) -> None:
        """Make the call and note its result, even if whoever waits here is cancelled."""
        self._call = self._calls.start(_outcome(call))
        if error := await asyncio.shield(self._call):
            raise error

    def cancel(self) -> None:
        if self._work:
            self._work.cancel()

    async def wait(self) -> None:
        """Return once the work and its last call have ended."""
        while pending := [task for task in (self._work, self._call) if task and not task.done()]:
            await asyncio.wait(pending)


async def _outcome(call: Coroutine[Any, Any, None]) -> Exception | None:
    """Return a call's error instead of raising it, so that `Tasks` does not log it."""
    try:
        await call
    except Exception as error:
        return error
    return None
