"""One SQLite file: its migrations, its transactions and snapshots, and its upkeep."""

import asyncio
import json
import sqlite3
import time
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import Any

import aiosqlite

from bot.errors import StorageError
from bot.storage.connection import LOG_PAGES, Connection
from bot.storage.failures import BUSY, DAMAGED, FULL, NEWER, REASONS_BY_CODE, UNWRITABLE, DamagedError, UnwritableError
from bot.tasks import uninterrupted

Row = sqlite3.Row

MIGRATIONS = Path(__file__).with_name("migrations")
PRAGMAS = """
    PRAGMA journal_mode = WAL;
    PRAGMA journal_size_limit = 0;
    PRAGMA synchronous = NORMAL;
    PRAGMA foreign_keys = ON;
    PRAGMA secure_delete = ON;
"""
BUSY_SECONDS = 5  # how long to wait for another program, such as a backup
LARGEST_REBUILD_IN_MEMORY = 128 * 2**20  # bytes; through a temporary file it takes half as long again


class Sql:
    """Statements within a transaction. Each is at most one trip to the connection's thread.

    Values are given in order for `?`, or by keyword for `:name`. Rows are read by their columns' names.
    """

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    async def rows(self, statement: str, /, *values: object, **named: object) -> list[Row]:
        return await self._connection.rows(statement, named or values)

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
        await self._connection.run_many(statement, rows)


def insert_into(table: str, columns: str, *, or_replace: bool = False) -> str:
    """An INSERT of those comma-separated columns, whose values are given under their names."""
    names = [column.strip() for column in columns.split(",")]
    verb = "INSERT OR REPLACE" if or_replace else "INSERT"
    return f"{verb} INTO {table} ({', '.join(names)}) VALUES ({', '.join(f':{name}' for name in names)})"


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
    """A SQLite file with one connection, which opens on first use, and again after `close`."""

    def __init__(self, path: Path, schema: str) -> None:
        self.path = path
        self._schema = schema
        self._lock = asyncio.Lock()
        self._connection: Connection | None = None
        self._snapshots = 0
        self._owes_checkpoint = False

    @asynccontextmanager
    async def transaction(self, *, is_small: bool = False) -> AsyncIterator[Sql]:
        """Commit the block's statements, or roll them back. One runs at a time, so none saves another's work.

        One that `is_small` writes only a few rows, however large the database is, which lets it run sooner.
        """
        async with self._connected() as connection:
            connection.writes_are_small = is_small
            try:
                yield Sql(connection)
                if connection.in_transaction:
                    await connection.commit()
            except BaseException:
                await uninterrupted(connection.rollback())
                raise
            finally:
                connection.writes_are_small = False

    @asynccontextmanager
    async def snapshot(self) -> AsyncIterator[Sql]:
        """The database as it is now, for long reads. Transactions go on meanwhile, and it sees none of them."""
        self._snapshots += 1
        try:
            async with self._second_connection() as sql:
                await sql.run("PRAGMA query_only = ON")
                await begin_reading(sql)
                yield sql
        finally:
            self._snapshots -= 1
            if self._owes_checkpoint:
                with suppress(StorageError):  # it stays owed
                    await uninterrupted(self.checkpoint())

    async def checkpoint(self) -> bool:
        """Get deleted text out of the log. False while it is being read; it is tried again when a snapshot ends."""
        async with self._connected() as connection:
            self._owes_checkpoint = True
            self._owes_checkpoint = not await uninterrupted(_empty_log(connection))
            return not self._owes_checkpoint

    async def vacuum(self) -> None:
        """Get deleted text out of every byte. `secure_delete` misses the copies that a row leaves when it moves.

        Transactions wait while the database is rebuilt in the log, but not while that is copied to the file.
        """
        await self.checkpoint()  # gives the log's room back first, in case the disk is nearly full
        fits_in_memory = self.path.stat().st_size <= LARGEST_REBUILD_IN_MEMORY
        try:
            async with self.transaction() as sql:
                await sql.run("PRAGMA wal_autocheckpoint = 0")
                await sql.run(f"PRAGMA temp_store = {'MEMORY' if fits_in_memory else 'FILE'}")
                await sql.run("VACUUM")
            await self._copy_log()
        finally:
            await uninterrupted(self._restore_pragmas())
        deadline = time.monotonic() + BUSY_SECONDS
        while not await self.checkpoint():
            if self._snapshots:  # unlike another program's reading, ours is sure to end
                deadline = time.monotonic() + BUSY_SECONDS
            if time.monotonic() > deadline:
                raise self._error(BUSY)
            await asyncio.sleep(BUSY_SECONDS / 50)
            await self._copy_log()

    async def close(self) -> None:
        async with self._lock:
            await uninterrupted(self._disconnect())

    @asynccontextmanager
    async def _connected(self) -> AsyncIterator[Connection]:
        async with self._lock:
            with self._explained():
                yield self._connection or await uninterrupted(self._open())

    @asynccontextmanager
    async def _second_connection(self) -> AsyncIterator[Sql]:
        """A connection that needs no lock, and lasts for the block."""
        async with self._connected():
            pass  # the first connection creates, checks and migrates the file
        connection = Connection(self.path, BUSY_SECONDS)
        with self._explained():
            try:
                await uninterrupted(connection.__aenter__())
                connection.row_factory = Row
                yield Sql(connection)
            finally:
                await uninterrupted(connection.close())

    async def _copy_log(self) -> None:
        """Do most of a checkpoint's work without holding up a transaction."""
        async with self._second_connection() as sql:
            await sql.run("PRAGMA wal_checkpoint(PASSIVE)")

    async def _restore_pragmas(self) -> None:
        async with self.transaction() as sql:
            await sql.run(f"PRAGMA wal_autocheckpoint = {LOG_PAGES}")
            await sql.run("PRAGMA temp_store = DEFAULT")

    async def _open(self) -> Connection:
        self._connection = await self._connect()
        return self._connection

    async def _connect(self) -> Connection:
        try:
            if not self.path.exists():
                await self._create()
            if not self.path.stat().st_size:  # SQLite would take it for a new one, and delete its log
                raise self._error(DAMAGED)
        except OSError as error:
            raise self._error(UNWRITABLE) from error
        connection = Connection(self.path, BUSY_SECONDS)
        await connection
        connection.row_factory = Row
        try:
            version = await Sql(connection).value("PRAGMA user_version")
            if not version:
                raise self._error(DAMAGED)
            if version > len(self._migrations()):
                raise self._error(NEWER)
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
        """Create the file under a temporary name, so that one without a schema can only be a damaged one."""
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
        """Turn SQLite's errors about the file or the disk into a StorageError that says what to do."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0)
            if not code and isinstance(error, sqlite3.OperationalError):  # text that is not UTF-8, which it quotes
                raise self._error(DAMAGED) from None
            if code & 0xFF not in REASONS_BY_CODE:
                raise
            raise self._error(REASONS_BY_CODE[code & 0xFF]) from error

    def _error(self, what: str) -> StorageError:
        message = f"The database `{self.path.name}` {what}"
        if what in (FULL, UNWRITABLE):
            return UnwritableError(message)
        if what != DAMAGED:
            return StorageError(message)
        if self._schema == "ledger":
            return DamagedError(f"The database `{self.path.name}` is damaged. The next start will set it aside.")
        return DamagedError(f"{message} `threadbard restore DIR --guild {self.path.stem}` restores it alone.")


async def begin_reading(sql: Sql) -> None:
    """Have the statements that follow see the database as it is at this moment."""
    await sql.run("BEGIN")
    await sql.run("PRAGMA user_version")  # the first read is what fixes the moment


async def _empty_log(connection: Connection) -> bool:
    """Empty the write-ahead log. False if it is being read, since waiting would hold up every transaction."""
    sql = Sql(connection)
    await sql.run("PRAGMA busy_timeout = 0")
    try:
        return not await sql.value("PRAGMA wal_checkpoint(TRUNCATE)")
    finally:
        await sql.run(f"PRAGMA busy_timeout = {int(BUSY_SECONDS * 1000)}")
