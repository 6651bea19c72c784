"""A world's lore entries as members see them: numbered, and added or removed one at a time."""

from dataclasses import dataclass

from bot.errors import NotFoundError, ThreadbardError
from bot.library.entries import Entry, LoreEntry, World
from bot.library.formats.lore_entries import split_keys
from bot.remedies import Remedy


@dataclass(frozen=True, slots=True)
class NumberedLore:
    """A lore entry, and where it stands."""

    world: str
    number: int  # from 1
    entry: LoreEntry

    @property
    def trigger(self) -> str:
        """What brings the entry into the prompt, in words."""
        if not self.entry.enabled:
            return "off"
        if self.entry.constant:
            return "always on"
        return ", ".join(self.entry.keys) or "no keys"


def numbered_lore(world: Entry) -> list[NumberedLore]:
    entries = enumerate(_entries(world), 1)
    return [NumberedLore(world=world.name, number=number, entry=entry) for number, entry in entries]


def find_lore(world: Entry, reference: str) -> NumberedLore:
    """The entry with that number, or else the first with that title, text or key."""
    wanted = reference.strip().casefold()
    numbered = numbered_lore(world)
    for lore in numbered:
        if str(lore.number) == wanted:
            return lore
    for lore in numbered:
        names = (lore.entry.title, lore.entry.content, *lore.entry.keys)
        if wanted and wanted in map(str.casefold, names):
            return lore
    raise NotFoundError(f"{world.name} has no such entry.", Remedy.LIST_LORE)


def new_lore(text: str, keys: str) -> LoreEntry:
    """An entry that those comma-separated keys bring up. With none, it is always sent."""
    if not text.strip():
        raise ThreadbardError("A lore entry needs a text: what the model should know.")
    words = tuple(key.strip() for key in split_keys(keys) if key.strip())
    return LoreEntry(content=text.strip(), keys=words, constant=not words)


def with_lore(world: Entry, entry: LoreEntry) -> Entry:
    return world.model_copy(update={"entries": (*_entries(world), entry)})


def without_lore(world: Entry, entry: LoreEntry) -> Entry:
    """It goes by the entry and not by its number, which another member's edit may have changed."""
    entries = list(_entries(world))
    if entry in entries:
        entries.remove(entry)
    return world.model_copy(update={"entries": tuple(entries)})


def _entries(world: Entry) -> tuple[LoreEntry, ...]:
    return world.entries if isinstance(world, World) else ()
