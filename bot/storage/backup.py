"""Checks and copies a database from outside, also while another process writes to it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import aiosqlite

from bot.storage.database import DAMAGED, NEWER, Database, Sql


class _Visited(Database):
    """Is neither created nor migrated."""

    async def check(self) -> None:
        async with self.transaction() as sql:
            version = await sql.value("PRAGMA user_version")
            if not version or await sql.value("PRAGMA integrity_check(1)") != "ok":
                raise self._trouble(DAMAGED)
            if version > len(self._migrations()):
                raise self._trouble(NEWER)

    async def copy(self, path: Path) -> None:
        async with self._connected() as source, aiosqlite.connect(path) as target:
            await source.backup(target)  # in one step, and so of one moment
            await Sql(target).run("PRAGMA journal_mode = DELETE")  # one file, which reading leaves as it is

    async def _connect(self) -> aiosqlite.Connection:
        if not self.path.stat().st_size:  # opening it would delete its log
            raise self._trouble(DAMAGED)
        return await aiosqlite.connect(f"{self.path.absolute().as_uri()}?mode=rw", uri=True)


async def check_database(path: Path, schema: str) -> None:
    """Raises StorageError unless this version can read all of it."""
    async with _visit(path, schema) as database:
        await database.check()


async def copy_database(source: Path, target: Path, schema: str) -> None:
    """A checked copy, or StorageError and none."""
    try:
        async with _visit(source, schema) as database:
            await database.copy(target)
        await check_database(target, schema)
    except BaseException:
        target.unlink(missing_ok=True)  # noqa: ASYNC240
        raise


@asynccontextmanager
async def _visit(path: Path, schema: str) -> AsyncIterator[_Visited]:
    database = _Visited(path, schema)
    try:
        yield database
    finally:
        await database.close()
