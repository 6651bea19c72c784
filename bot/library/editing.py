"""Changes to a server's library, and who may make them."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from bot.errors import ForbiddenError, NameTakenError, ThreadbardError
from bot.library.catalog import Catalog, Item, body_of, same_name
from bot.library.entries import Entry, Rule
from bot.library.formats.read import Imported
from bot.library.formats.validation import sound_entry
from bot.library.lore_editing import (
    NumberedLore,
    edited_lore,
    find_lore,
    new_lore,
    numbered_lore,
    with_lore,
    with_lore_replaced,
    without_lore,
)
from bot.records import Actor, Kind, Listing, Shelving
from bot.remedies import Remedy
from bot.storage.store import Store, Transaction

MAX_ENTRIES = 5000
MAX_BYTES = 2**30


class LibraryEditor:
    """Adds, changes and deletes the entries of a server's library."""

    def __init__(self, store: Store, catalog: Catalog) -> None:
        self._store = store
        self._catalog = catalog

    async def add(self, actor: Actor, imported: Imported, *, overwrite: bool = False) -> Entry:
        """Add an entry to the library. Raises NameTakenError where the caller could go on with `overwrite`."""
        entry = sound_entry(imported.entry)
        async with self._store.transaction(actor.guild) as db:
            listing = Listing(id=0, kind=entry.kind, name=entry.name, shelving=Shelving.LISTED, author=actor.id)
            taken = await self._named(db, entry)
            if taken:
                clash = f"This server already has a {entry.kind} named “{taken.entry.name}”."
                if not _may_change(actor, taken):
                    raise ForbiddenError(f"{clash} It is not yours to replace, so give yours another name.")
                if not overwrite:
                    raise NameTakenError(clash)
                listing = replace(listing, id=taken.listing.id)
                if taken.listing.author != actor.id:
                    await db.entries.vacate(listing.id)
            await self.save_within_limits(
                db, Item(listing=listing, entry=entry, portrait=imported.portrait), imported.alias
            )
        await self._store.checkpoint(actor.guild)
        return entry

    async def editable(self, actor: Actor, kind: Kind, name: str) -> Item:
        """Find an entry, if the actor may change it."""
        return _require_changeable(actor, await self._catalog.find(actor.guild, kind, name))

    async def edit(self, actor: Actor, kind: Kind, name: str, change: Callable[[Entry], Entry]) -> Entry:
        """Replace an entry with what `change` makes of it. A shared file's entry becomes this server's own copy."""
        async with self._store.transaction(actor.guild) as db:
            item = _require_changeable(actor, await self._catalog.item(db, kind, name))
            entry = sound_entry(change(item.entry))
            if not same_name(entry.name, item.entry.name) and await self._named(db, entry):
                raise ThreadbardError(f"Another {kind} is named “{entry.name}”. Choose a different name.")
            listing = replace(item.listing, name=entry.name, shelving=Shelving.LISTED)
            id = await self.save_within_limits(db, Item(listing=listing, entry=entry, portrait=item.portrait))
            if listing.author != actor.id:
                await db.contributions.credit(id, actor.id, body_of(item.entry), body_of(entry))
        await self._store.checkpoint(actor.guild)
        return entry

    async def create_rule(self, actor: Actor, name: str, prompt: str, *, mature: bool = False) -> Entry:
        if not (name.strip() and prompt.strip()):
            raise ThreadbardError("A rule needs a name and an instruction.")
        try:
            return await self.add(actor, Imported(Rule(name=name, prompt=prompt.strip(), mature=mature)))
        except NameTakenError as clash:
            raise ThreadbardError(f"{clash} Choose another name.") from None

    async def set_portrait(self, actor: Actor, name: str, portrait: bytes) -> Item:
        """Give a character a portrait. A shared file's character becomes this server's own copy."""
        async with self._store.transaction(actor.guild) as db:
            before = _require_changeable(actor, await self._catalog.item(db, Kind.CHARACTER, name))
            item = Item(
                listing=replace(before.listing, shelving=Shelving.LISTED), entry=before.entry, portrait=portrait
            )
            id = await self.save_within_limits(db, item)
            await db.contributions.credit_portrait(id, None if before.listing.author == actor.id else actor.id)
        await self._store.checkpoint(actor.guild)
        return item

    async def add_lore(self, actor: Actor, world: str, text: str, keys: str = "") -> NumberedLore:
        entry = new_lore(text, keys)
        saved = await self.edit(actor, Kind.WORLD, world, lambda old: with_lore(old, entry))
        return numbered_lore(saved)[-1]

    async def editable_lore(self, actor: Actor, world: str, reference: str) -> NumberedLore:
        """Find the lore entry that the actor means to change or remove, to show it to them first."""
        return find_lore((await self.editable(actor, Kind.WORLD, world)).entry, reference)

    async def edit_lore(self, actor: Actor, lore: NumberedLore, changed: Mapping[str, str]) -> NumberedLore:
        entry = edited_lore(lore.entry, changed)
        saved = await self.edit(actor, Kind.WORLD, lore.world, lambda old: with_lore_replaced(old, lore.entry, entry))
        return next(numbered for numbered in numbered_lore(saved) if numbered.entry == entry)

    async def remove_lore(self, actor: Actor, lore: NumberedLore) -> None:
        await self.edit(actor, Kind.WORLD, lore.world, lambda old: without_lore(old, lore.entry))

    async def deletable(self, actor: Actor, kind: Kind, name: str) -> tuple[Item, int]:
        """Find an entry that the actor may delete, and count the sessions that play with it."""
        async with self._store.transaction(actor.guild) as db:
            item = await self._deletable(db, actor, kind, name)
            return item, await db.entries.sessions_using(item.listing.id)

    async def delete(self, actor: Actor, kind: Kind, name: str) -> None:
        """Take an entry out of the library. It stays on the disk for as long as a session plays with it."""
        async with self._store.transaction(actor.guild) as db:
            item = await self._deletable(db, actor, kind, name)
            await db.entries.unlist(item.listing.id)
            self._catalog.forget(actor.guild)
        await self._store.checkpoint(actor.guild)

    async def save_within_limits(self, db: Transaction, item: Item, alias: str = "") -> int:
        """Store an item, unless that takes the library past its limits. A full library can still be made smaller."""
        count_before, size_before = await db.entries.extent()
        id = await self._catalog.save(db, item, alias)
        count, size = await db.entries.extent()
        if count > max(MAX_ENTRIES, count_before) or size > max(MAX_BYTES, size_before):
            limits = f"{MAX_ENTRIES:,} entries or {MAX_BYTES >> 30} GB"
            raise ThreadbardError(f"This server's library is full, at {limits}. Delete some entries, and try again.")
        return id

    async def _named(self, db: Transaction, entry: Entry) -> Item | None:
        """An entry of the same name. One that merely has that name as its id does not count."""
        item = await self._catalog.lookup(db, entry.kind, entry.name)
        return item if item and same_name(item.entry.name, entry.name) else None

    async def _deletable(self, db: Transaction, actor: Actor, kind: Kind, name: str) -> Item:
        item = await self._catalog.item(db, kind, name)
        if item.listing.shelving is Shelving.SHARED:
            raise ForbiddenError(f"“{item.entry.name}” is a file of the operator's, so it cannot be deleted from here.")
        return _require_changeable(actor, item)


def _may_change(actor: Actor, item: Item) -> bool:
    return actor.admin or item.listing.author == actor.id


def _require_changeable(actor: Actor, item: Item) -> Item:
    if not _may_change(actor, item):
        raise ForbiddenError(
            f"Only its author or an admin can change “{item.entry.name}”. "
            "For a version of your own, export it and import it under another name.",
            Remedy.NEEDS_ADMIN,
        )
    return item
