"""Background tasks that are held until they end, and whose failures are logged."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from bot.errors import ThreadbardError

log = logging.getLogger(__name__)

T = TypeVar("T")

_FILE_THREAD = ThreadPoolExecutor(max_workers=1, thread_name_prefix="files")


class Tasks:
    """A set of background tasks that can be waited for or cancelled together."""

    def __init__(self) -> None:
        self._running: set[asyncio.Task[Any]] = set()

    def start(self, work: Coroutine[Any, Any, object]) -> asyncio.Task[Any]:
        return self.hold(asyncio.create_task(work, name=getattr(work, "__qualname__", None)))

    def hold(self, task: asyncio.Task[Any]) -> asyncio.Task[Any]:
        self._running.add(task)
        task.add_done_callback(self._ended)
        return task

    async def wait(self) -> None:
        """Return once nothing is running."""
        while self._running:
            await asyncio.wait(self._running)

    async def close(self) -> None:
        await cancel(*self._running)

    def _ended(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            foreseen = isinstance(error, ThreadbardError)
            log.error("%s failed. %s", task.get_name(), error if foreseen else "", exc_info=None if foreseen else error)


async def uninterrupted(work: Coroutine[Any, Any, T]) -> T:
    """For short work that must not be left half done. A cancellation takes effect once it has ended."""
    task, cancellation = asyncio.create_task(work), None
    while not task.done():
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError as error:
            cancellation = error
    if cancellation:
        raise cancellation from task.exception()
    return task.result()


async def in_file_thread(work: Callable[..., T], *args: object) -> T:
    """Read or write a whole file or story off the event loop.

    One thread does all such work in turn, which bounds its memory and leaves the other threads to replies.
    """
    return await asyncio.get_running_loop().run_in_executor(_FILE_THREAD, work, *args)


async def cancel(*tasks: asyncio.Task[Any]) -> None:
    """Cancel tasks and wait until they have cleaned up."""
    for task in tasks:
        task.cancel()
    if tasks:
        await asyncio.wait(tasks)
