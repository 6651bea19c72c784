"""A server's library as its members see it: its own entries, and the shared files whose names those do not take."""

import asyncio
import difflib
from dataclasses import dataclass

from cachetools import LRUCache

from bot.errors import NotFoundError
from bot.library.entries import Character, Entry, Rule, World
from bot.library.formats.read import Imported
from bot.library.shared_files import SharedFiles
from bot.records import Kind, Listing, Shelving
from bot.remedies import Remedy
from bot.storage.store import Snapshot, Store, Transaction
from bot.text import excerpt, join_names

_LIST_REMEDIES = {Kind.CHARACTER: Remedy.LIST_CHARACTERS, Kind.WORLD: Remedy.LIST_WORLDS, Kind.RULE: Remedy.LIST_RULES}
ENTRY_CLASSES: dict[Kind, type[Entry]] = {Kind.CHARACTER: Character, Kind.WORLD: World, Kind.RULE: Rule}
CACHED_CHARACTERS = 16_000_000  # of JSON
SUGGESTED_NAMES = 3


@dataclass(frozen=True, slots=True)
class Item:
    """An entry with its listing and its portrait."""

    listing: Listing  # its id is 0 for a shared file that this server has not played with
    entry: Entry
    portrait: bytes | None


@dataclass(frozen=True, slots=True)
class _Parsed:
    """A stored entry in the cache. `size` counts against CACHED_CHARACTERS."""

    entry: Entry
    shared: bool
    size: int


class Catalog:
    """Finds entries by name, and loads them by id."""

    def __init__(self, store: Store, shared_files: SharedFiles) -> None:
        self._store = store
        self._shared_files = shared_files
        self._parsed: LRUCache[tuple[int, int], _Parsed] = LRUCache(CACHED_CHARACTERS, lambda parsed: parsed.size)

    async def refresh(self) -> None:
        """Read the shared files that have changed."""
        await asyncio.to_thread(self._shared_files.refresh)

    async def listings(self, guild: int, kind: Kind) -> list[Listing]:
        async with self._store.transaction(guild) as db:
            return await self._listings(db, kind)

    async def find(self, guild: int, kind: Kind, name: str) -> Item:
        await self.refresh_if_unknown(guild, kind, name)
        async with self._store.transaction(guild) as db:
            return await self.item(db, kind, name)

    async def refresh_if_unknown(self, guild: int, kind: Kind, name: str | None) -> None:
        """Look at the shared folders again if this name is unknown: its file may just have been put there."""
        if name and not self._shared_files.find(kind, name):
            async with self._store.transaction(guild) as db:
                known = await db.entries.named(kind, name.strip(), Shelving.LISTED)
            if not known:
                await self.refresh()

    async def lookup(self, db: Transaction, kind: Kind, name: str) -> Item | None:
        """Find an entry by its name, or else by its alias, which is a Flower Engine id."""
        own = await db.entries.named(kind, name.strip(), Shelving.LISTED)
        file = self._shared_files.find(kind, name)
        if file and (not own or same_name(file.entry.name, name)):
            own = await db.entries.named(kind, file.entry.name, Shelving.LISTED)
            if own and not same_name(own.name, file.entry.name):  # only its alias matches
                own = None
        if own:
            entry = await self.load(db, own.id)
            return Item(listing=own, entry=entry, portrait=await db.entries.portrait(own.id)) if entry else None
        if file:
            copy = await db.entries.named(kind, file.entry.name, Shelving.SHARED)
            return Item(listing=copy or _listing_of(file), entry=file.entry, portrait=file.portrait)
        return None

    async def item(self, db: Transaction, kind: Kind, name: str) -> Item:
        """Like `lookup`, but raises NotFoundError, which suggests similar names."""
        item = await self.lookup(db, kind, name)
        if item:
            return item
        names = [listed.name for listed in await self._listings(db, kind)]
        close = difflib.get_close_matches(name, names, SUGGESTED_NAMES)
        if not close:
            close = [other for other in names if name.casefold() in other.casefold()][:SUGGESTED_NAMES]
        missing = f"There is no {kind} named “{excerpt(name, 80)}” here."
        if close:
            raise NotFoundError(f"{missing} Close to it: {join_names(close)}.")
        raise NotFoundError(missing, _LIST_REMEDIES[kind])

    async def id_for_play(self, db: Transaction, kind: Kind, name: str) -> int:
        """The id by which a session can play with it. A shared file is copied, so that its removal breaks nothing."""
        item = await self.item(db, kind, name)
        if item.listing.shelving is Shelving.SHARED:
            return await self.save(db, item)
        return item.listing.id

    async def save(self, db: Transaction, item: Item, alias: str = "") -> int:
        """Store an item, and return its id."""
        id = await db.entries.save(item.listing, body_of(item.entry), item.portrait, alias)
        self._parsed.pop((db.guild, id), None)
        return id

    async def load(self, db: Transaction, id: int | None) -> Entry | None:
        """The entry with that id. The copy of a shared file reads as the file does, for as long as that exists."""
        if id is None:
            return None
        parsed = self._parsed.get((db.guild, id))
        if not parsed:
            row = await db.entries.read(id)
            if not row:
                return None
            listed, body = row
            entry = ENTRY_CLASSES[listed.kind].model_validate_json(body)
            parsed = _Parsed(entry=entry, shared=listed.shelving is Shelving.SHARED, size=len(body) + 1000)
            if not isinstance(db, Snapshot):  # a snapshot's entry may have been edited or erased since
                self._parsed[db.guild, id] = parsed
        file = self._shared_files.find(parsed.entry.kind, parsed.entry.name) if parsed.shared else None
        return file.entry if file else parsed.entry

    def forget(self, guild: int) -> None:
        """Drop a server's cached entries. Call it when some have been deleted."""
        for key in [key for key in self._parsed if key[0] == guild]:
            del self._parsed[key]

    async def _listings(self, db: Transaction, kind: Kind) -> list[Listing]:
        shared = map(_listing_of, self._shared_files.entries(kind))
        by_name = {listed.name.casefold(): listed for listed in (*shared, *await db.entries.listed(kind))}
        return [by_name[name] for name in sorted(by_name)]


def body_of(entry: Entry) -> str:
    """The entry as the JSON that is stored."""
    return entry.model_dump_json(exclude_defaults=True)


def same_name(one: str, other: str) -> bool:
    return one.strip().casefold() == other.strip().casefold()


def _listing_of(file: Imported) -> Listing:
    return Listing(id=0, kind=file.entry.kind, name=file.entry.name, shelving=Shelving.SHARED, author=None)
