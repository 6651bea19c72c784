"""An aiosqlite connection that does not make a quick statement wait for a thread, or for the event loop.

Ordinarily each statement is handed to the connection's thread, and its result takes two turns of the loop to arrive.
While many replies stream, a turn takes milliseconds, and as a server's transactions run one at a time, a hundred posts
would queue for seconds behind statements that take microseconds.

So a short read runs on the loop itself, and the loop waits a moment for anything else. A read that turns out to be
long is abandoned and handed to the thread, and whatever is slow there goes on in the background as usual.
"""

import asyncio
import sqlite3
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any

import aiosqlite

BLOCKING_WAIT_SECONDS = 0.001
SHORT_READ_STEPS = 5000  # of SQLite's virtual machine: some 200 messages, in under a millisecond


class Connection(aiosqlite.Connection):
    """A connection that waits briefly for each result. Its cursors come back closed, so use `execute_fetchall`."""

    def __init__(self, path: Path, busy_seconds: float) -> None:
        connector = partial(
            sqlite3.connect, path, isolation_level="IMMEDIATE", timeout=busy_seconds, check_same_thread=False
        )
        super().__init__(connector, iter_chunk_size=64)
        self._last_call: Future[Any] | None = None

    async def execute_fetchall(self, sql: str, parameters: Any = None) -> Iterable[sqlite3.Row]:  # type: ignore[override]
        is_thread_idle = self._last_call is not None and self._last_call.done()
        if is_thread_idle and sql.startswith("SELECT"):
            rows = self._read_if_short(sql, parameters)
            if rows is not None:
                return rows
        return await super().execute_fetchall(sql, parameters)

    def _read_if_short(self, sql: str, parameters: Any) -> list[sqlite3.Row] | None:
        # SQLite counts a statement's steps over all its runs, so the first report can come at any time.
        reports = iter([False, False, True])
        self._conn.set_progress_handler(reports.__next__, SHORT_READ_STEPS // 2)
        try:
            return self._conn.execute(sql, parameters or ()).fetchall()
        except sqlite3.OperationalError:  # if it was not the handler's doing, the thread meets it again
            return None
        finally:
            self._conn.set_progress_handler(None, 0)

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

        self._last_call = outcome
        self._tx.put_nowait((None, run))
        try:
            return outcome.result(BLOCKING_WAIT_SECONDS)
        except TimeoutError:
            return await asyncio.wrap_future(outcome)
