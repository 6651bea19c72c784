"""The servers' databases, one file each, of which only the recently used are open."""

from collections import Counter, OrderedDict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from weakref import WeakValueDictionary

from bot.storage.anchors import Anchors
from bot.storage.chapters import Chapters
from bot.storage.contributions import Contributions
from bot.storage.database import Database, Sql
from bot.storage.drafts import Drafts
from bot.storage.entries import Entries
from bot.storage.erasure import Erasure
from bot.storage.limits import Limits
from bot.storage.messages import Messages
from bot.storage.pins import Pins
from bot.storage.players import Players
from bot.storage.purges import Purges
from bot.storage.sessions import Sessions
from bot.storage.threads import Threads
from bot.tasks import whole

OPEN_FILES = 32  # each costs a thread and three descriptors


class Guild:
    """One server's records, for the length of a transaction."""

    def __init__(self, id: int, sql: Sql) -> None:
        self.id = id
        self.anchors = Anchors(sql)
        self.chapters = Chapters(sql)
        self.contributions = Contributions(sql)
        self.drafts = Drafts(sql)
        self.entries = Entries(sql)
        self.erasure = Erasure(sql)
        self.limits = Limits(sql)
        self.messages = Messages(sql)
        self.pins = Pins(sql)
        self.players = Players(sql)
        self.purges = Purges(sql)
        self.sessions = Sessions(sql, id)
        self.threads = Threads(sql)


class Store:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # A file has one Database, and so one lock, for as long as anything refers to it.
        self._known: WeakValueDictionary[int, Database] = WeakValueDictionary()
        self._recent: OrderedDict[int, Database] = OrderedDict()
        self._users: Counter[int] = Counter()

    def guilds(self) -> list[int]:
        return sorted(int(path.stem) for path in self._folder.glob("*.db") if path.stem.isdecimal())

    @asynccontextmanager
    async def open(self, guild: int) -> AsyncIterator[Guild]:
        """A transaction. They do not nest, and nothing slow belongs in one."""
        async with self._use(guild) as database, database.transaction() as sql:
            yield Guild(guild, sql)

    async def scrub(self, guild: int) -> None:
        """Quick, for after an edit or a deletion."""
        async with self._use(guild) as database:
            await database.scrub()

    async def scour(self, guild: int) -> None:
        """Thorough, for after an erasure."""
        async with self._use(guild) as database:
            await database.scour()

    async def close(self) -> None:
        while self._recent:
            await whole(self._recent.popitem()[1].close())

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

    async def _close_surplus(self) -> None:
        """Never one that is in use, so that no server waits for another's transaction."""
        while len(self._recent) > OPEN_FILES:
            if (idle := next((guild for guild in self._recent if not self._users[guild]), None)) is None:
                break
            await whole(self._recent.pop(idle).close())
