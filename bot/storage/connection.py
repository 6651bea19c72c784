"""An aiosqlite connection that does not make a quick statement wait for a thread, or for the event loop.

Ordinarily each statement is handed to the connection's thread, and its result takes two turns of the loop to arrive.
While many replies stream, a turn takes milliseconds, and as a server's transactions run one at a time, a hundred posts
would queue for seconds behind statements that take microseconds.

So short reads, and writes that are declared small, run on the loop itself. A read that turns out to be long is handed
to the thread after all. The loop waits a moment for what the thread does, and anything slower goes on in the
background as usual.
"""

import asyncio
import sqlite3
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import aiosqlite

BLOCKING_WAIT_SECONDS = 0.001
SHORT_READ_STEPS = 5000  # of SQLite's virtual machine: some 200 messages, in under a millisecond
LOG_PAGES = 1000  # SQLite's default: a commit that leaves more in the log copies them to the file
NEARLY_FULL_LOG_BYTES = (LOG_PAGES - 100) * 4096


class Connection(aiosqlite.Connection):
    """A connection that waits briefly for each result. Use `rows` and `run_many`, which need no cursor."""

    def __init__(self, path: Path, busy_seconds: float, *, must_exist: bool = False) -> None:
        database = f"{path.absolute().as_uri()}?mode=rw" if must_exist else path
        connector = partial(
            sqlite3.connect,
            database,
            timeout=busy_seconds,
            isolation_level="IMMEDIATE",
            check_same_thread=False,
            uri=must_exist,
        )
        super().__init__(connector, iter_chunk_size=64)
        self.writes_are_small = False
        self._busy_seconds = busy_seconds
        self._log = Path(f"{path.resolve()}-wal")
        self._last_call: Future[Any] | None = None

    async def rows(self, statement: str, values: Any) -> list[sqlite3.Row]:
        if self._is_thread_idle and statement.startswith("SELECT"):
            rows = self._read_if_short(statement, values)
            if rows is not None:
                return rows
        elif self._begin_writing_here():
            return self._conn.execute(statement, values).fetchall()
        return list(await self.execute_fetchall(statement, values))

    async def run_many(self, statement: str, rows: Iterable[Any]) -> None:
        if self._begin_writing_here():
            self._conn.executemany(statement, rows).close()
        else:
            await self.executemany(statement, rows)

    async def commit(self) -> None:
        if self.writes_are_small and self._is_thread_idle and self._can_commit_without_sync():
            self._conn.commit()
        else:
            await super().commit()

    @property
    def _is_thread_idle(self) -> bool:
        return self._last_call is not None and self._last_call.done()

    def _read_if_short(self, statement: str, values: Any) -> list[sqlite3.Row] | None:
        # SQLite counts a statement's steps over all its runs, so the first report can come at any time.
        should_abandon = iter([False, False, True])
        self._conn.set_progress_handler(should_abandon.__next__, SHORT_READ_STEPS // 2)
        try:
            return self._conn.execute(statement, values).fetchall()
        except sqlite3.OperationalError as error:
            if getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_INTERRUPT:
                raise
            return None
        finally:
            self._conn.set_progress_handler(None, 0)

    def _begin_writing_here(self) -> bool:
        """Take the write lock on the loop, unless that means waiting. False if the write is the thread's."""
        if not (self.writes_are_small and self._is_thread_idle):
            return False
        if not self.in_transaction:
            self._conn.execute("PRAGMA busy_timeout = 0").close()
            with suppress(sqlite3.OperationalError):  # the thread tries again, and waits
                self._conn.execute("BEGIN IMMEDIATE").close()
            self._conn.execute(f"PRAGMA busy_timeout = {int(self._busy_seconds * 1000)}").close()
        return self.in_transaction

    def _can_commit_without_sync(self) -> bool:
        """SQLite waits for the disk only to start its log, and to copy a full one to the database.

        A full log keeps its size until it has started again.
        """
        try:
            return 0 < self._log.stat().st_size < NEARLY_FULL_LOG_BYTES
        except OSError:
            return False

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
