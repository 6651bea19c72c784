"""The servers' databases, one file each, of which only the recently used are open."""

import asyncio
import sqlite3
from collections import Counter, OrderedDict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from weakref import WeakValueDictionary

from bot.errors import StorageError
from bot.storage.anchors import AnchorQueries
from bot.storage.attachments import AttachmentQueries
from bot.storage.cast import CastQueries
from bot.storage.contributions import ContributionQueries
from bot.storage.database import Database, Sql, begin_reading
from bot.storage.derived import DerivedQueries
from bot.storage.drafts import DraftQueries
from bot.storage.entries import EntryQueries
from bot.storage.erasure.queries import ErasureQueries
from bot.storage.journal import SheetQueries, StrikeQueries
from bot.storage.limits import LimitQueries
from bot.storage.messages import MessageQueries
from bot.storage.partial import PartialQueries
from bot.storage.pins import PinQueries
from bot.storage.players import PlayerQueries
from bot.storage.purges import PurgeQueries
from bot.storage.reservations import ReservationQueries
from bot.storage.secrets import SecretQueries
from bot.storage.sessions import SessionQueries
from bot.storage.threads import ThreadQueries
from bot.tasks import uninterrupted

OPEN_FILES = 32  # each costs a thread and three descriptors


class Transaction:
    """One server's records, for the length of a transaction."""

    def __init__(self, guild: int, sql: Sql) -> None:
        self.guild = guild
        self.anchors = AnchorQueries(sql)
        self.attachments = AttachmentQueries(sql)
        self.cast = CastQueries(sql)
        self.contributions = ContributionQueries(sql)
        self.derived = DerivedQueries(sql)
        self.drafts = DraftQueries(sql)
        self.entries = EntryQueries(sql)
        self.erasure = ErasureQueries(sql)
        self.limits = LimitQueries(sql)
        self.messages = MessageQueries(sql)
        self.partial = PartialQueries(sql)
        self.pins = PinQueries(sql)
        self.players = PlayerQueries(sql)
        self.purges = PurgeQueries(sql)
        self.reservations = ReservationQueries(sql)
        self.secrets = SecretQueries(sql)
        self.sessions = SessionQueries(sql, guild)
        self.sheets = SheetQueries(sql)
        self.strikes = StrikeQueries(sql)
        self.threads = ThreadQueries(sql)


class Snapshot(Transaction):
    """One server's records as they were at one moment. It cannot write."""

    def __init__(self, guild: int, sql: Sql) -> None:
        super().__init__(guild, sql)
        self._sql = sql

    async def move_to_now(self) -> None:
        """Move the snapshot to the present. Within a transaction, it shows what that transaction began with."""
        await self._sql.run("COMMIT")
        await begin_reading(self._sql)


Write = Callable[[Transaction], Awaitable[None]]


class Store:
    """Opens transactions on the servers' databases."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # A file has one Database, and so one lock, for as long as anything refers to it.
        self._known: WeakValueDictionary[int, Database] = WeakValueDictionary()
        self._recent: OrderedDict[int, Database] = OrderedDict()
        self._bulk_locks: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
        self._users: Counter[int] = Counter()
        self._deferred: dict[int, list[Write]] = {}

    def guilds(self) -> list[int]:
        return sorted(int(path.stem) for path in self._folder.glob("*.db") if path.stem.isdecimal())

    @asynccontextmanager
    async def transaction(self, guild: int, *, is_small: bool = False) -> AsyncIterator[Transaction]:
        """A transaction. They do not nest, and nothing slow belongs in one. A small one writes only a few rows."""
        async with self._use(guild) as database, database.transaction(is_small=is_small) as sql:
            db = Transaction(guild, sql)
            deferred = self._deferred.pop(guild, [])
            try:
                for write in deferred:
                    await write(db)
                yield db
            except sqlite3.Error:  # the deferred writes may be the cause, so they are dropped
                raise
            except BaseException:  # the deferred writes are rolled back with the rest, so they are tried again
                self._deferred[guild] = deferred + self._deferred.get(guild, [])
                raise

    @asynccontextmanager
    async def snapshot(self, guild: int) -> AsyncIterator[Snapshot]:
        """For reads that would hold up the server's turns. Transactions may be opened within it."""
        async with self.transaction(guild):
            pass  # makes the deferred writes
        async with self._use(guild) as database, database.snapshot() as sql:
            yield Snapshot(guild, sql)

    @asynccontextmanager
    async def bulk_work(self, guild: int) -> AsyncIterator[None]:
        """For work that spans many transactions: a copy or an erasure. A server does one at a time.

        So no copy brings back what an erasure has taken, and each begins with no partial session left.
        """
        async with self._bulk_locks.setdefault(guild, asyncio.Lock()):
            await self._delete_partial(guild)
            try:
                yield
            except Exception:
                with suppress(StorageError):  # the next bulk work tries again
                    await self._delete_partial(guild)
                raise

    async def delete_partial(self, guild: int) -> None:
        """Delete the rows of the sessions that were discarded, or whose copying was cut short."""
        async with self.bulk_work(guild):
            pass

    def defer(self, guild: int, write: Write) -> None:
        """Have the server's next transaction begin with this write, which spares it one of its own.

        Every reader sees it as if it had been made now. It is for what a crash or a full disk may lose without harm.
        """
        self._deferred.setdefault(guild, []).append(write)

    async def checkpoint(self, guild: int) -> None:
        """Get deleted text out of the log. It is quick, for after an edit or a deletion."""
        async with self._use(guild) as database:
            await database.checkpoint()

    async def vacuum(self, guild: int) -> None:
        """Get deleted text out of every byte. It is slow, for after an erasure."""
        async with self._use(guild) as database:
            await database.vacuum()

    async def close(self) -> None:
        for guild in [guild for guild, writes in self._deferred.items() if writes]:
            with suppress(StorageError):
                async with self.transaction(guild):
                    pass
        while self._recent:
            _, database = self._recent.popitem()
            await uninterrupted(database.close())

    @asynccontextmanager
    async def _use(self, guild: int) -> AsyncIterator[Database]:
        database = self._known.get(guild) or Database(self._folder / f"{guild}.db", "guild")
        self._known[guild] = self._recent[guild] = database
        self._recent.move_to_end(guild)
        self._users[guild] += 1
        try:
            yield database
        finally:
            self._users[guild] -= 1
            await self._close_surplus()

    async def _delete_partial(self, guild: int) -> None:
        while True:
            async with self.transaction(guild) as db:
                if not await db.partial.delete_slice():
                    return

    async def _close_surplus(self) -> None:
        """Close the least recently used files beyond OPEN_FILES. One in use stays open, so that nobody waits for it."""
        while len(self._recent) > OPEN_FILES:
            idle = next((guild for guild in self._recent if not self._users[guild]), None)
            if idle is None:
                break
            await uninterrupted(self._recent.pop(idle).close())
