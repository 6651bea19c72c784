"""One SQLite file: its migrations, its transactions, and what to say when it fails."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any

import aiosqlite

from bot.errors import StorageError

Row = Sequence[Any]

MIGRATIONS = Path(__file__).with_name("migrations")
PRAGMAS = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA foreign_keys = ON;
    PRAGMA secure_delete = ON;
"""

DAMAGED = "is damaged. Nothing has been reset; the operator can bring it back with `threadbard restore`."
UNWRITABLE = "cannot be written. The operator should check the disk and the state directory's permissions."
TROUBLES = {
    sqlite3.SQLITE_FULL: "cannot grow, because the disk is full. The operator needs to free some space.",
    sqlite3.SQLITE_BUSY: "is held by another program. Try again in a moment.",
    sqlite3.SQLITE_CORRUPT: DAMAGED,
    sqlite3.SQLITE_NOTADB: DAMAGED,
    sqlite3.SQLITE_IOERR: UNWRITABLE,
    sqlite3.SQLITE_CANTOPEN: UNWRITABLE,
    sqlite3.SQLITE_READONLY: UNWRITABLE,
}


class Sql:
    """Statements within a transaction. Each is a single trip to the connection's thread."""

    def __init__(self, connection: aiosqlite.Connection) -> None:
        self._connection = connection

    async def rows(self, statement: str, *values: object) -> list[Row]:
        return list(await self._connection.execute_fetchall(statement, values))

    async def column(self, statement: str, *values: object) -> list[Any]:
        return [row[0] for row in await self.rows(statement, *values)]

    async def value(self, statement: str, *values: object) -> Any:
        return next(iter(await self.column(statement, *values)), None)

    async def records(self, statement: str, *values: object) -> list[dict[str, Any]]:
        async with self._connection.execute(statement, values) as cursor:
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, row, strict=True)) for row in await cursor.fetchall()]

    async def run(self, statement: str, *values: object) -> None:
        await self.rows(statement, *values)

    async def run_many(self, statement: str, rows: Iterable[Row]) -> None:
        await self._connection.executemany(statement, rows)

    async def roll_back(self) -> None:
        await self._connection.rollback()


class Queries:
    """The statements for one kind of record."""

    def __init__(self, sql: Sql) -> None:
        self._sql = sql


class Database:
    """Opens on first use, and again after `close`."""

    def __init__(self, path: Path, schema: str) -> None:
        self.path = path
        self._schema = schema
        self._lock = asyncio.Lock()
        self._connection: aiosqlite.Connection | None = None

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Sql]:
        """The lock keeps one coroutine's commit from saving another's half-done work, and makes reads consistent."""
        async with self._connected() as connection:
            try:
                yield Sql(connection)
                if connection.in_transaction:
                    await connection.commit()
            except BaseException:
                await asyncio.shield(connection.rollback())
                raise

    async def scrub(self, *, rebuild: bool) -> None:
        """Get deleted text out of the log, and with `rebuild` also out of the slack in the file's pages."""
        async with self._connected() as connection:
            if rebuild:
                await connection.execute_fetchall("VACUUM")
            if await Sql(connection).value("PRAGMA wal_checkpoint(TRUNCATE)"):
                raise self._trouble(TROUBLES[sqlite3.SQLITE_BUSY])

    async def close(self) -> None:
        async with self._lock:
            connection, self._connection = self._connection, None
            if connection:
                await connection.close()

    @asynccontextmanager
    async def _connected(self) -> AsyncIterator[aiosqlite.Connection]:
        async with self._lock:
            with self._explained():
                self._connection = self._connection or await self._connect()
                yield self._connection

    async def _connect(self) -> aiosqlite.Connection:
        connection = await aiosqlite.connect(self.path, isolation_level="IMMEDIATE")
        try:
            await self._migrate(connection)
        except BaseException:
            await connection.close()
            raise
        return connection

    async def _migrate(self, connection: aiosqlite.Connection) -> None:
        migrations = sorted((MIGRATIONS / self._schema).glob("*.sql"))
        version = await Sql(connection).value("PRAGMA user_version")
        if version > len(migrations):
            raise self._trouble("was written by a newer Threadbard and is left as it is. The operator should upgrade.")
        await connection.executescript(PRAGMAS)
        for number, migration in enumerate(migrations[version:], version + 1):
            script = migration.read_text(encoding="utf-8")
            await connection.executescript(f"BEGIN; {script} PRAGMA user_version = {number}; COMMIT;")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if primary_code not in TROUBLES:
                raise
            raise self._trouble(TROUBLES[primary_code]) from error

    def _trouble(self, what: str) -> StorageError:
        return StorageError(f"The database `{self.path.name}` {what}")
