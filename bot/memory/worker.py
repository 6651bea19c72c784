"""A thread for blocking work."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, TypeVarTuple

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")


class Worker:
    """Runs jobs one at a time, in order. A job that is cancelled before its turn never runs."""

    def __init__(self, name: str) -> None:
        self._thread = ThreadPoolExecutor(1, name)

    async def run(self, job: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        return await asyncio.wrap_future(self._thread.submit(job, *arguments))

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
