import asyncio
import itertools
import random
import shutil
import sqlite3
import threading
from contextlib import suppress

import psutil
import pytest

from bot.errors import NotFoundError
from bot.records import Persona
from bot.storage.connection import Connection
from bot.storage.database import Database
from bot.storage.store import OPEN_FILES, Store
from tests.storage.disk import query


@pytest.fixture
async def store(tmp_path):
    store = Store(tmp_path)
    yield store
    await store.close()


def open_files(folder):
    return [file.path for file in psutil.Process().open_files() if file.path.startswith(str(folder))]


def connection_threads():
    return {thread for thread in threading.enumerate() if "connection_worker" in thread.name}


async def write_pair(store, guild, name):
    async with store.transaction(guild) as db:
        for member in (1, 2):
            await db.players.set_default_persona(member, Persona(name))


async def read_pair(store, guild):
    async with store.transaction(guild) as db:
        return {await db.players.default_persona(member) for member in (1, 2)}


async def test_a_failed_transaction_is_not_saved_by_anothers_commit(store):
    async def fail():
        async with store.transaction(1) as db:
            await db.players.set_default_persona(3, Persona("Half"))
            await db.players.default_persona(3)
            raise NotFoundError

    await asyncio.gather(fail(), write_pair(store, 1, "Whole"), return_exceptions=True)

    async with store.transaction(1) as db:
        assert await db.players.default_persona(3) is None
    assert await read_pair(store, 1) == {Persona("Whole")}


@pytest.mark.filterwarnings("error")
async def test_cancellation_at_any_step_leaks_nothing(store, tmp_path, monkeypatch):
    """The steps are the trips to a connection's thread: in creating, connecting, writing, scouring and closing."""

    async def work(guild):
        await write_pair(store, guild, "New")
        await store.vacuum(guild)

    monkeypatch.setattr("bot.storage.connection.BLOCKING_WAIT_SECONDS", 0)

    def cancel_on_the_way(connection, *arguments, **options):
        if next(trips) >= guild:  # and again at each later one, while it cleans up
            task.cancel()
        return execute(connection, *arguments, **options)

    threads, execute = connection_threads(), Connection._execute
    for guild in itertools.count(1):
        with monkeypatch.context() as patch:
            patch.setattr(Connection, "_execute", cancel_on_the_way)
            trips, task = itertools.count(1), asyncio.create_task(work(guild))
            await asyncio.wait([task])
        assert await read_pair(store, guild) in ({None}, {Persona("New")})
        await write_pair(store, guild, "Next")
        if not task.cancelled():
            break
    task.result()
    await store.close()

    assert guild > 10
    assert not open_files(tmp_path)
    for thread in connection_threads() - threads:
        thread.join(10)
    assert connection_threads() <= threads


async def test_no_cursor_is_left_for_the_garbage_collector_to_close(tmp_path):
    async with Connection(tmp_path / "any.db", 1) as connection:
        await connection.execute("CREATE TABLE numbers (number)")
        cursor = await connection.executemany("INSERT INTO numbers VALUES (?)", [(1,), (2,)])
        with pytest.raises(sqlite3.ProgrammingError, match="closed cursor"):
            await cursor.fetchall()


async def test_open_files_and_threads_level_off_over_200_servers(store, tmp_path):
    async def visit(guild):
        with suppress(NotFoundError):
            async with store.transaction(guild) as db:
                assert await db.players.default_persona(1) == Persona("Kept")
                raise NotFoundError  # a refused command opens a file like any other

    threads = connection_threads()
    await write_pair(store, 0, "Kept")
    await store.close()
    for guild in range(1, 201):
        shutil.copy(tmp_path / "0.db", tmp_path / f"{guild}.db")

    async with store.transaction(0):  # nobody waits for this one to be closed
        for guild in range(1, 101):
            await visit(guild)
        assert len(open_files(tmp_path)) == 3 * OPEN_FILES
        await asyncio.gather(*map(visit, range(101, 201)))

    assert len(open_files(tmp_path)) == 3 * OPEN_FILES
    while len(connection_threads() - threads) > OPEN_FILES:  # noqa: ASYNC110  (a thread ends just after its close)
        await asyncio.sleep(0.01)


async def test_scouring_reaches_the_copies_that_secure_delete_leaves(tmp_path):
    path, chance = tmp_path / "churned.db", random.Random(6)
    database = Database(path, "ledger")
    texts = {}

    async def churn(word, steps):
        async with database.transaction() as sql:
            rows = [(chance.randrange(1500), f"{word} " * chance.randrange(1, 90)) for _ in range(steps)]
            await sql.run_many("INSERT INTO notes VALUES (?1, ?2) ON CONFLICT DO UPDATE SET text = ?2", rows)
            texts.update(rows)

    async with database.transaction() as sql:
        await sql.run("CREATE TABLE notes (id INTEGER PRIMARY KEY, text TEXT)")
        await sql.run("CREATE INDEX notes_by_text ON notes (text)")
    for word in ("innocent", "secret", "innocent"):
        await churn(word, 1500)
    async with database.transaction() as sql:
        for id in await sql.column("DELETE FROM notes WHERE text LIKE 'secret%' RETURNING id"):
            del texts[id]
    await database.checkpoint()
    assert b"secret" in path.read_bytes()

    scouring = asyncio.create_task(database.vacuum())
    await asyncio.gather(*(churn("meanwhile", 20) for _ in range(5)))
    await scouring
    await database.close()

    assert b"secret" not in path.read_bytes()
    assert query(path, "PRAGMA integrity_check") == [("ok",)]
    assert dict(query(path, "SELECT * FROM notes")) == texts
