"""One SQLite file: its migrations, its transactions, and what to say when it fails."""

import asyncio
import json
import sqlite3
import time
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any

import aiosqlite

from bot.errors import StorageError
from bot.storage.connection import Connection
from bot.tasks import uninterrupted

Row = sqlite3.Row

MIGRATIONS = Path(__file__).with_name("migrations")
PRAGMAS = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA foreign_keys = ON;
    PRAGMA secure_delete = ON;
"""
BUSY_SECONDS = 5  # that another program, such as a backup, is waited for

DAMAGED = "is damaged. Nothing has been reset; the operator can bring it back from a backup."
NEWER = "was written by a newer Threadbard and is left as it is. The operator should upgrade."
UNWRITABLE = "cannot be written. The operator should check the disk and the state directory's permissions."
FULL = "cannot grow, because the disk is full. Delete a session, or ask the operator to free some space."
BUSY = "is held by another program. Try again in a moment."
TROUBLES = {
    sqlite3.SQLITE_FULL: FULL,
    sqlite3.SQLITE_BUSY: BUSY,
    sqlite3.SQLITE_CORRUPT: DAMAGED,
    sqlite3.SQLITE_NOTADB: DAMAGED,
    sqlite3.SQLITE_IOERR: UNWRITABLE,
    sqlite3.SQLITE_CANTOPEN: UNWRITABLE,
    sqlite3.SQLITE_READONLY: UNWRITABLE,
}


class DamagedError(StorageError):
    """A database cannot be read."""


class UnwritableError(StorageError):
    """The disk is full, or takes no writes."""


class Sql:
    """Statements within a transaction. Each is a single trip to the connection's thread.

    Values are given in order for `?`, or by keyword for `:name`. Rows are read by their columns' names.
    """

    def __init__(self, connection: aiosqlite.Connection) -> None:
        self._connection = connection

    async def rows(self, statement: str, /, *values: object, **named: object) -> list[Row]:
        return list(await self._connection.execute_fetchall(statement, named or values))

    async def row(self, statement: str, /, *values: object, **named: object) -> Row | None:
        """The first row, if there is one."""
        rows = await self.rows(statement, *values, **named)
        return rows[0] if rows else None

    async def column(self, statement: str, /, *values: object, **named: object) -> list[Any]:
        return [row[0] for row in await self.rows(statement, *values, **named)]

    async def value(self, statement: str, /, *values: object, **named: object) -> Any:
        """The first column of the first row, or None."""
        row = await self.row(statement, *values, **named)
        return row[0] if row else None

    async def run(self, statement: str, /, *values: object, **named: object) -> None:
        await self.rows(statement, *values, **named)

    async def run_many(self, statement: str, rows: Iterable[Sequence[object] | Mapping[str, object]]) -> None:
        await self._connection.executemany(statement, rows)


def insert_into(table: str, columns: str) -> str:
    """An INSERT of those comma-separated columns, whose values are given under their names."""
    names = [column.strip() for column in columns.split(",")]
    return f"INSERT INTO {table} ({', '.join(names)}) VALUES ({', '.join(f':{name}' for name in names)})"


def to_json(values: Sequence[object]) -> str | None:
    """A list as it is stored in a column. An empty one is NULL."""
    return json.dumps(values, ensure_ascii=False) if values else None


def from_json(column: str | None) -> tuple[Any, ...]:
    return tuple(json.loads(column)) if column else ()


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
                await uninterrupted(connection.rollback())
                raise

    async def checkpoint(self) -> bool:
        """Get deleted text out of the log. False while a backup reads it."""
        async with self._connected() as connection:
            return await uninterrupted(_empty_log(connection))

    async def vacuum(self) -> None:
        """Get deleted text out of every byte. `secure_delete` misses the copies that a row leaves when it moves."""
        await self.checkpoint()  # gives the log's room back first, in case the disk is nearly full
        async with self._connected() as connection:
            await connection.execute_fetchall("VACUUM")
        deadline = time.monotonic() + BUSY_SECONDS
        while not await self.checkpoint():
            if time.monotonic() > deadline:
                raise self._trouble(BUSY)
            await asyncio.sleep(BUSY_SECONDS / 50)

    async def close(self) -> None:
        async with self._lock:
            await uninterrupted(self._disconnect())

    @asynccontextmanager
    async def _connected(self) -> AsyncIterator[aiosqlite.Connection]:
        async with self._lock:
            with self._explained():
                yield self._connection or await uninterrupted(self._open())

    async def _open(self) -> aiosqlite.Connection:
        self._connection = await self._connect()
        return self._connection

    async def _connect(self) -> aiosqlite.Connection:
        try:
            if not self.path.exists():
                await self._create()
            if not self.path.stat().st_size:  # SQLite would take it for a new one, and delete its log
                raise self._trouble(DAMAGED)
        except OSError as error:
            raise self._trouble(UNWRITABLE) from error
        connection = await Connection(self.path, BUSY_SECONDS)
        connection.row_factory = Row
        try:
            if not (version := await Sql(connection).value("PRAGMA user_version")):
                raise self._trouble(DAMAGED)
            if version > len(self._migrations()):
                raise self._trouble(NEWER)
            await connection.executescript(PRAGMAS)
            await self._migrate(connection, version)
        except BaseException:
            await connection.close()
            raise
        return connection

    async def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            await connection.close()

    async def _create(self) -> None:
        """It gets its name only when it is whole, so that a file without a schema can only be a damaged one."""
        draft = self.path.with_suffix(".new")
        draft.unlink(missing_ok=True)
        async with aiosqlite.connect(draft) as connection:
            await self._migrate(connection, 0)
        self.path.with_suffix(".db-wal").unlink(missing_ok=True)  # a removed file's log would be played into this one
        draft.rename(self.path)

    def _migrations(self) -> list[Path]:
        return sorted((MIGRATIONS / self._schema).glob("*.sql"))

    async def _migrate(self, connection: aiosqlite.Connection, version: int) -> None:
        for number, migration in enumerate(self._migrations()[version:], version + 1):
            script = migration.read_text(encoding="utf-8")
            await connection.executescript(f"BEGIN; {script} PRAGMA user_version = {number}; COMMIT;")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0)
            if not code and isinstance(error, sqlite3.OperationalError):  # text that is not UTF-8, which it quotes
                raise self._trouble(DAMAGED) from None
            if code & 0xFF not in TROUBLES:
                raise
            raise self._trouble(TROUBLES[code & 0xFF]) from error

    def _trouble(self, what: str) -> StorageError:
        message = f"The database `{self.path.name}` {what}"
        if what in (FULL, UNWRITABLE):
            return UnwritableError(message)
        if what != DAMAGED:
            return StorageError(message)
        if self._schema == "ledger":
            return DamagedError(f"The database `{self.path.name}` is damaged. The next start will set it aside.")
        return DamagedError(f"{message} `threadbard restore DIR --guild {self.path.stem}` restores it alone.")


async def _empty_log(connection: aiosqlite.Connection) -> bool:
    """False if another program is reading it. Waiting for that here would hold up every transaction."""
    sql = Sql(connection)
    await sql.run("PRAGMA busy_timeout = 0")
    try:
        return not await sql.value("PRAGMA wal_checkpoint(TRUNCATE)")
    finally:
        await sql.run(f"PRAGMA busy_timeout = {int(BUSY_SECONDS * 1000)}")
