"""A world's lore entries as members see them: numbered, and added, changed or removed one at a time."""

from collections.abc import Mapping
from dataclasses import dataclass

from bot.errors import NotFoundError, ThreadbardError
from bot.library.entries import Entry, Logic, LoreEntry, World
from bot.library.formats.lore_entries import split_keys
from bot.remedies import Remedy
from bot.text import counted, join_names

_LOGIC_WORDS = {Logic.ANY: "any of", Logic.NOT_ALL: "not all of", Logic.NONE: "none of", Logic.ALL: "all of"}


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

    @property
    def settings(self) -> list[str]:
        """What else decides when and where the entry is sent, in words. The usual settings are left out."""
        entry = self.entry
        when_set = {
            f"needs {_LOGIC_WORDS[entry.logic]}: {', '.join(entry.secondary_keys)}": entry.secondary_keys,
            "keys match in their letter case": entry.case_sensitive,
            "keys match inside words": not entry.whole_words,
            f"searches {counted(entry.scan_depth or 0, 'message')}": entry.scan_depth is not None,
            f"order {entry.order}": entry.order != LoreEntry(content="").order,
            f"{entry.probability}% chance": entry.probability < 100,
            f"one of the group {join_names(entry.groups)}": entry.groups,
            f"stays for {counted(entry.sticky, 'message')}": entry.sticky,
            f"stays away for {counted(entry.cooldown, 'message')} afterwards": entry.cooldown,
            f"waits until the story has {counted(entry.delay, 'message')}": entry.delay,
            f"stands {counted(entry.chat_depth or 0, 'message')} from the end": entry.chat_depth is not None,
            "only other lore brings it up": entry.recursion_level,
            "other lore does not bring it up": entry.exclude_recursion,
            "brings up no other lore": entry.prevent_recursion,
        }
        settings = [words for words, is_set in when_set.items() if is_set]
        only = entry.character_filter
        if only:
            settings.append(f"{'not' if only.exclude else 'only'} for {join_names([*only.names, *only.tags])}")
        return settings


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
    return edited_lore(LoreEntry(content=""), {"text": text, "keys": keys})


def edited_lore(entry: LoreEntry, changed: Mapping[str, str]) -> LoreEntry:
    """The entry with a new `title`, `text` or `keys`. Its other settings stay."""
    text = changed.get("text", entry.content).strip()
    if not text:
        raise ThreadbardError("A lore entry needs a text: what the model should know.")
    update: dict[str, object] = {"content": text, "title": changed.get("title", entry.title).strip()}
    if "keys" in changed:
        keys = tuple(key.strip() for key in split_keys(changed["keys"]) if key.strip())
        update |= {"keys": keys, "constant": not keys}
    return entry.model_copy(update=update)


def with_lore(world: Entry, entry: LoreEntry) -> Entry:
    return world.model_copy(update={"entries": (*_entries(world), entry)})


def with_lore_replaced(world: Entry, old: LoreEntry, new: LoreEntry) -> Entry:
    entries = list(_entries(world))
    if old not in entries:
        raise NotFoundError("That entry has been changed or removed in the meantime.", Remedy.LIST_LORE)
    entries[entries.index(old)] = new
    return world.model_copy(update={"entries": tuple(entries)})


def without_lore(world: Entry, entry: LoreEntry) -> Entry:
    """The world without that entry. It is not found by its number, which another member's edit may have changed."""
    entries = list(_entries(world))
    if entry in entries:
        entries.remove(entry)
    return world.model_copy(update={"entries": tuple(entries)})


def _entries(world: Entry) -> tuple[LoreEntry, ...]:
    return world.entries if isinstance(world, World) else ()
