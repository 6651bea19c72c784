"""Checks, reads and copies a database from outside the engine, also while another process writes to it."""

import asyncio
import logging
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import aiosqlite

from bot.storage.connection import Connection
from bot.storage.database import BUSY_SECONDS, Database, Row, Sql
from bot.storage.failures import BUSY, DAMAGED, NEWER, DamagedError, UnwritableError

log = logging.getLogger(__name__)

SIDE_FILES = ("-wal", "-shm", "-journal")


@dataclass(frozen=True, slots=True)
class Additions:
    """What a server's database holds that an earlier copy of it lacks."""

    sessions: int
    messages: int
    entries: int


class _ExistingDatabase(Database):
    """A database that is opened as it is: neither created nor migrated."""

    async def check(self) -> None:
        async with self.transaction() as sql:
            version = await sql.value("PRAGMA user_version")
            if not version or await sql.value("PRAGMA integrity_check(1)") != "ok":
                raise self._error(DAMAGED)
            if version > len(self._migrations()):
                raise self._error(NEWER)

    async def copy(self, path: Path) -> None:
        async with self._connected() as source, aiosqlite.connect(path) as target:
            await source.backup(target)  # in one step, and so of one moment

    async def copy_files(self, path: Path) -> None:
        """Copy the file and its write-ahead log byte for byte, which is safe only while nothing writes to them."""
        before = self.path.stat().st_mtime_ns
        for suffix in "", "-wal":
            source = Path(f"{self.path}{suffix}")
            if source.exists():  # noqa: ASYNC240
                await asyncio.to_thread(shutil.copyfile, source, f"{path}{suffix}")
        if self.path.stat().st_mtime_ns != before:
            raise self._error(BUSY)

    async def drop_write_ahead_log(self) -> None:
        """Make it a single file, which reading leaves as it is."""
        async with self.transaction() as sql:
            await sql.run("PRAGMA journal_mode = DELETE")

    async def _connect(self) -> Connection:
        if not self.path.stat().st_size:  # opening it would delete its log
            raise self._error(DAMAGED)
        connection = Connection(self.path, BUSY_SECONDS, must_exist=True)
        await connection
        connection.row_factory = Row
        try:
            await Sql(connection).value("PRAGMA user_version")  # the first read is what opens the log
        except BaseException:
            await connection.close()
            raise
        return connection


def with_side_files(path: Path) -> list[Path]:
    """A database's file, and those that SQLite may keep beside it."""
    return [path, *(Path(f"{path}{suffix}") for suffix in SIDE_FILES)]


async def check_database(path: Path, schema: str) -> None:
    """Raise StorageError unless this version can read all of it."""
    async with _opened(path, schema) as database:
        await database.check()


async def copy_database(source: Path, target: Path, schema: str) -> None:
    """Make a checked copy, or raise StorageError and leave none."""
    try:
        async with _opened(source, schema) as database:
            try:
                await database.copy(target)
            except UnwritableError:  # SQLite writes in order to read, which a full or read-only disk does not allow
                await database.copy_files(target)
        async with _opened(target, schema) as copy:
            await copy.drop_write_ahead_log()
            await copy.check()
    except BaseException:
        for file in with_side_files(target):
            file.unlink(missing_ok=True)
        raise


async def set_aside_damaged_ledger(path: Path) -> None:
    """Rename a damaged record of spending, so that a new one is begun. It holds no story, and must not stop play."""
    if not path.exists():  # noqa: ASYNC240
        return
    try:
        await check_database(path, "ledger")
    except DamagedError:
        aside = path.with_suffix(".damaged")
        for file, new_name in zip(with_side_files(path), with_side_files(aside), strict=True):
            if file.exists():
                file.replace(new_name)
        log.warning("%s is damaged, and was set aside as %s. Spending is counted from zero again.", path, aside.name)


async def count_additions(present: Path, earlier: Path | None) -> Additions:
    """What would be lost if a server's database were replaced by an earlier copy, or by nothing."""
    async with _opened(present, "guild") as database, database.transaction() as sql:
        sessions = set(await sql.column("SELECT id FROM sessions"))
        last_ids: dict[str, int] = {}
        if earlier:
            async with _opened(earlier, "guild") as copy, copy.transaction() as copy_sql:
                sessions -= set(await copy_sql.column("SELECT id FROM sessions"))
                for row in await copy_sql.rows("SELECT name, seq FROM sqlite_sequence"):
                    last_ids[row["name"]] = row["seq"]
        return Additions(
            sessions=len(sessions),
            messages=await sql.value("SELECT count(*) FROM messages WHERE id > ?", last_ids.get("messages", 0)),
            entries=await sql.value(
                "SELECT count(*) FROM entries WHERE id > ? AND shelving = 'listed'", last_ids.get("entries", 0)
            ),
        )


@asynccontextmanager
async def _opened(path: Path, schema: str) -> AsyncIterator[_ExistingDatabase]:
    database = _ExistingDatabase(path, schema)
    try:
        yield database
    finally:
        await database.close()
