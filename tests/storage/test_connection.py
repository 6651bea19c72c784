"""Which statements run on the event loop, and that none which may be slow does."""

import asyncio
import sqlite3
import threading
from contextlib import closing

import pytest

from bot.storage.connection import LOG_PAGES
from bot.storage.database import Database

COUNT_TO = "(WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?) SELECT i FROM n)"


class Watched(Database):
    """Notes the statements that begin on the event loop."""

    async def watch(self):
        self.on_loop, loop_thread = [], threading.current_thread()
        async with self.transaction() as sql:
            await sql.run("CREATE TABLE notes (text)")
        await self._connection.set_trace_callback(
            lambda statement: threading.current_thread() is loop_thread and self.on_loop.append(statement.split()[0])
        )

    async def add(self, text, *, is_small=True):
        self.on_loop.clear()
        async with self.transaction(is_small=is_small) as sql:
            await sql.run("INSERT INTO notes VALUES (?)", text)


@pytest.fixture
async def database(tmp_path):
    database = Watched(tmp_path / "notes.db", "ledger")
    await database.watch()
    yield database
    await database.close()


async def test_only_a_small_transaction_writes_on_the_loop(database):
    await database.add("small")
    assert {"INSERT", "COMMIT"} <= set(database.on_loop)
    await database.add("any", is_small=False)
    assert not database.on_loop


async def test_a_long_read_moves_to_the_thread_and_spares_its_transaction(database):
    readers = set()
    await database._connection.create_function("noted", 1, lambda i: readers.add(threading.current_thread()) or i)
    async with database.transaction(is_small=True) as sql:
        await sql.run("INSERT INTO notes VALUES ('kept')")
        assert await sql.value(f"SELECT sum(noted(i)) FROM {COUNT_TO}", 10) == 55
        assert readers == {threading.current_thread()}
        assert await sql.column(f"SELECT noted(i) FROM {COUNT_TO}", 9000) == list(range(1, 9001))
        assert len(readers) == 2
    async with database.transaction() as sql:
        assert await sql.column("SELECT text FROM notes") == ["kept"]


async def test_the_loop_goes_on_while_another_program_holds_the_write_lock(database):
    with closing(sqlite3.connect(database.path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        adding = asyncio.create_task(database.add("later"))
        await asyncio.wait([adding], timeout=0.05)
        assert not adding.done()
        other.execute("COMMIT")
        await adding
        assert other.execute("SELECT text FROM notes").fetchall() == [("later",)]


async def test_a_commit_that_starts_the_log_or_copies_it_is_the_threads(database):
    log = database.path.with_suffix(".db-wal")
    await database.checkpoint()
    on_loop = []
    for _ in range(LOG_PAGES // 4):
        size, log_size = database.path.stat().st_size, log.stat().st_size
        await database.add("x" * 30_000)
        on_loop.append("COMMIT" in database.on_loop)
        if database.path.stat().st_size > size or not 0 < log_size < log.stat().st_size:
            assert not on_loop[-1]
    assert database.path.stat().st_size > LOG_PAGES * 4096
    assert on_loop.count(True) > 0.8 * len(on_loop)
