"""Lorebooks, and the worlds that hold them."""

from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, ConfigDict, Field

from bot.library.entries import CastPart, Character, LoreEntry, World
from bot.library.formats import limits
from bot.library.formats.fields import Flag, Lenient, Loose, Number, Prose, Text, validated
from bot.library.formats.imported import Imported
from bot.library.formats.json_yaml import Document
from bot.library.formats.lore_entries import read_lore_entry, without_bulk
from bot.library.formats.lore_settings import card_entry, world_info_entries
from bot.records import MOST_CAST_MEMBERS

# These say what format a file is in, or hold a second copy of it. An export would be mistaken for that format.
_FORMAT_FIELDS = {"spec", "spec_version", "data", "originalData", "type", "kind", "lorebookVersion", "id"}
# SillyTavern reads only entries, so a world's lore is exported as one, with this mark.
_WORLD_LORE_MARK = "threadbard/lore"


def _as_entries(value: Any) -> Any:
    if not isinstance(value, (dict, list)):
        return value or []
    limits.check_count(len(value) - 1, limits.MAX_LORE_ENTRIES, "lore entries")  # one may be a world's lore
    if isinstance(value, dict):  # numbered entries stand in numeric order, as JavaScript reads them
        value = [value[key] for key in sorted(value, key=lambda key: key.zfill(20) if key.isdecimal() else "z")]
    return [entry for entry in value if entry is not None]


class _BookSettings(Loose):
    """What a book sets for all its entries."""

    scan_depth: Any = Field(None, validation_alias=AliasChoices("scan_depth", "scanDepth"))
    recursive: Flag = Field(True, validation_alias=AliasChoices("recursive_scanning", "recursiveScanning"))
    token_budget: Number = Field(0, validation_alias=AliasChoices("token_budget", "tokenBudget"))


class Book(Loose):
    """A lorebook's entries, and whatever else it says."""

    model_config = ConfigDict(extra="allow")

    entries: Annotated[tuple[Document, ...], BeforeValidator(_as_entries)] = ()

    def read(self) -> tuple[tuple[LoreEntry, ...], list[str]]:
        """The entries, and the features that are not acted on."""
        book = _BookSettings.model_validate(self.model_extra)
        ignored = ["the lorebook's own token budget"] if book.token_budget else []
        entries: list[LoreEntry] = []
        for raw in self.entries:
            if raw.get("mode") == "folder":  # RisuAI lists its folders among the entries
                continue
            entry, features = read_lore_entry(raw, len(entries), book.scan_depth, book.recursive)
            entries.append(entry)
            ignored += features
        if any(entry.enabled and entry.content and not (entry.keys or entry.constant) for entry in entries):
            ignored.append("lore entries that have no keys and are not always on")
        return tuple(entries), ignored

    def unused_fields(self) -> Document:
        """The book's other fields, to keep for an export."""
        fields = self.model_extra or {}
        limits.check_count(len(fields), limits.MAX_LIST_ITEMS, "fields in this lorebook")
        return without_bulk({name: value for name, value in fields.items() if name not in _FORMAT_FIELDS})


class _World(Book):
    """A lorebook that may have a world's fields too."""

    name: Text = ""
    lore: Prose = ""
    start_message: Text = ""
    scene: Text = ""
    system_prompt: Text = ""
    cast: Lenient[tuple[CastPart, ...]] = ()


def read_world(document: Document, format: str, alias: str = "") -> Imported:
    """A world, or any lorebook as one."""
    found = validated(_World, document, "this world")
    limits.check_count(len(found.cast), MOST_CAST_MEMBERS, "characters in this world's cast")
    entries, ignored = found.read()
    if document.get("cast") and not found.cast:
        ignored.append("its `cast`, which is not a list of characters that each have a `name`")
    lore = [found.lore, *(entry.content for entry in entries if _is_world_lore(entry))]
    world = World(
        name=found.name,
        lore="\n\n".join(filter(None, lore)),
        start_message=found.start_message,
        scene=found.scene,
        cast=found.cast,
        system_prompt=found.system_prompt,
        entries=tuple(entry for entry in entries if not _is_world_lore(entry)),
        unused_fields=found.unused_fields(),
    )
    return Imported(world, format=format, ignored=tuple(ignored), alias=alias)


def _is_world_lore(entry: LoreEntry) -> bool:
    """It stays an entry if someone has since switched it off, or made it depend on keys."""
    return _WORLD_LORE_MARK in entry.unused_fields and entry.constant and entry.enabled


def world_info(world: World) -> Document:
    """SillyTavern's World Info. It reads `entries` and passes over the world's other fields."""
    entries = world.entries
    if world.lore:
        lore = world.lore_as_entry().model_copy(update={"unused_fields": {_WORLD_LORE_MARK: True}})
        entries = (*entries, lore)
    fields = world.model_dump(exclude={"entries", "lore", "cast", "unused_fields"})
    if world.cast:
        fields["cast"] = [part.model_dump(mode="json") for part in world.cast]
    by_uid = {str(entry["uid"]): entry for entry in world_info_entries(entries)}
    return world.unused_fields | fields | {"entries": by_uid}


def character_book(character: Character) -> Document:
    """The lorebook in a card."""
    entries = [card_entry(entry) for entry in world_info_entries(character.entries)]
    return {"name": character.name, "extensions": {}} | character.unused_book_fields | {"entries": entries}
