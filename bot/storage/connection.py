"""An aiosqlite connection that does not make a quick statement wait for the event loop.

Ordinarily each result takes two turns of the loop to arrive. While many replies stream, a turn takes milliseconds,
and as a server's transactions run one at a time, a hundred posts would queue for seconds behind statements that take
microseconds. So the loop itself waits a moment for each. A slower statement goes on in the background as usual.
"""

import asyncio
import sqlite3
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any

import aiosqlite

BLOCKING_WAIT_SECONDS = 0.001


class Connection(aiosqlite.Connection):
    """A connection that waits briefly for each result. Its cursors come back closed, so use `execute_fetchall`."""

    def __init__(self, path: Path, busy_seconds: float) -> None:
        connector = partial(sqlite3.connect, path, isolation_level="IMMEDIATE", timeout=busy_seconds)
        super().__init__(connector, iter_chunk_size=64)

    async def _execute(self, fn: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        """Run a call on the connection's thread. All that aiosqlite does there passes through here."""
        outcome: Future[Any] = Future()
        outcome.set_running_or_notify_cancel()

        def run() -> None:
            try:
                result = fn(*args, **kwargs)
                if isinstance(result, sqlite3.Cursor):
                    result.close()  # if collected later, it would reset a statement that is in use again
                outcome.set_result(result)
            except Exception as error:
                outcome.set_exception(error)

        self._tx.put_nowait((None, run))
        try:
            return outcome.result(BLOCKING_WAIT_SECONDS)
        except TimeoutError:
            return await asyncio.wrap_future(outcome)
