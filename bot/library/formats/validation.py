"""The last checks on what a file held, so that the engine can trust it."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import TypeVar

from pydantic_core import to_json

from bot.errors import BadFileError
from bot.library.entries import Character, Entry, LoreEntry, Rule, World
from bot.library.formats import limits
from bot.library.formats.story_file import Line, PinnedFact, SavedCastMember, Span, StoryFile
from bot.library.formats.text import clean_name, storable
from bot.library.macros import may_hold_macros
from bot.records import Persona

AnyEntry = TypeVar("AnyEntry", bound=Character | World | Rule)

_MAX_TEMPERATURE = 2
_MAX_OVERVIEW_DEPTH = 100
_YEARS = range(1970, 3000)
_CHANCE_MACRO = re.compile(rb"\{\{(?: |\\[fnrt]|\\u000b)*+(?:roll|random|pick)", re.IGNORECASE)  # as JSON spells it


def damaged(cause: str) -> BadFileError:
    return BadFileError(f"This archive is damaged: {cause}. Export the session again.")


def sound_entry(entry: AnyEntry, fallback_name: str = "Unnamed") -> AnyEntry:
    """The entry with a name that can be shown and typed. Raises BadFileError if it is beyond a limit."""
    check_entry(entry)
    name = clean_name(entry.name).replace("\xa0", " ") or fallback_name
    return entry.model_copy(update={"name": name})  # type: ignore[return-value]


def check_entry(entry: Entry) -> None:
    """Refuse a character, world or rule that would slow every turn."""
    if isinstance(entry, Rule):
        limits.check_length(len(entry.prompt), limits.MAX_RULE_LENGTH, "This rule")
        most_chance_macros = limits.MAX_RULE_CHANCE_MACROS
    else:
        _check_lore(entry.entries)
        most_chance_macros = limits.MAX_CHANCE_MACROS
    text = to_json(entry)
    limits.check_size(len(text), limits.MAX_ENTRY_BYTES, f"The text of this {entry.kind}")
    limits.check_count(len(_CHANCE_MACRO.findall(text)), most_chance_macros, f"rolls and choices in this {entry.kind}")


def check_attached(worlds: Sequence[World]) -> None:
    """The worlds that are attached to a session may hold together as much as one world may."""
    limits.check_count(len(worlds), limits.MAX_ATTACHED_WORLDS, "attached worlds")
    _check_lore([entry for world in worlds for entry in world.entries])
    size = sum(len(to_json(world)) for world in worlds)
    limits.check_size(size, limits.MAX_ENTRY_BYTES, "The lore that is attached to this session")


def _check_lore(entries: Sequence[LoreEntry]) -> None:
    limits.check_count(len(entries), limits.MAX_LORE_ENTRIES, "lore entries")
    keys = [key for entry in entries for key in (*entry.keys, *entry.secondary_keys)]
    limits.check_count(len(keys), limits.MAX_LORE_KEYS, "lore keys")
    limits.check_length(max(map(len, keys), default=0), limits.MAX_KEY_LENGTH, "A lore key")
    limits.check_count(sum(map(may_hold_macros, keys)), limits.MAX_MACRO_KEYS, "lore keys that hold a macro")
    for entry in entries:
        if not (0 <= entry.probability <= 100 and 0 <= (entry.scan_depth or 0) <= limits.MAX_MESSAGES):
            raise damaged("a lore entry's chance or depth is out of range")


def check_takes(number: int, takes: Sequence[str]) -> None:
    """Refuse a message that is too large. `number` counts from 1."""
    length = sum(map(len, takes))
    if length <= limits.MAX_MESSAGE_LENGTH and len(takes) <= limits.MAX_TAKES:
        return
    limits.check_count(len(takes), limits.MAX_TAKES, f"takes of message {number}")
    limits.check_length(max(map(len, takes)), limits.MAX_MESSAGE_LENGTH, f"Message {number}")
    limits.check_length(length, limits.MAX_TAKES_LENGTH, f"Message {number}, with all its takes,")


def check_line(index: int, line: Line) -> None:
    """Refuse an archive's message that is too large or points nowhere."""
    check_takes(index + 1, (line.text, *line.other_takes))
    if line.take_speakers and len(line.take_speakers) != len(line.other_takes) + 1:
        raise damaged(f"message {index + 1} does not name one speaker for each take")
    if not 0 <= line.take <= len(line.other_takes):
        raise damaged(f"message {index + 1} chooses a take that it does not have")
    if line.answers is not None and not 0 <= line.answers < index:
        raise damaged(f"message {index + 1} answers one that is missing or comes after it")
    if line.at and not is_plausible(line.at):
        raise damaged(f"message {index + 1} has an impossible date")


def is_plausible(moment: datetime) -> bool:
    return moment.year in _YEARS


def sound_outline(outline: StoryFile, line_lengths: Sequence[int]) -> StoryFile:
    """All of a story but its lines, with names that can be shown. Raises BadFileError if it is unsound."""
    if not 0 <= (outline.temperature or 0) <= _MAX_TEMPERATURE:
        raise damaged("its temperature is out of range")
    limits.check_length(len(outline.note), limits.MAX_NOTE_LENGTH, "This story's author's note")
    for recap in (outline.recap, *outline.recaps_by_view.values()):
        limits.check_length(len(recap), limits.MAX_NOTE_LENGTH, "This story's recap")
    for persona in outline.personas:
        limits.check_length(len(persona.description), limits.MAX_NOTE_LENGTH, "A persona in this story")
    check_attached(outline.attached_worlds)
    _check_pins(outline.pins, line_lengths)
    _check_chapters(outline.chapters, len(line_lengths))
    return outline.model_copy(
        update={
            "title": clean_name(outline.title),
            "chosen_title": " ".join(storable(outline.chosen_title).split()),
            "secret": storable(outline.secret),
            "character_name": clean_name(outline.character_name),
            "character": outline.character and sound_entry(outline.character),
            "cast": _sound_cast(outline.cast),
            "world": outline.world and sound_entry(outline.world),
            "attached_worlds": tuple(map(sound_entry, outline.attached_worlds)),
            "rules": tuple(map(sound_entry, outline.rules)),
            "personas": tuple(Persona(clean_name(one.name) or "Unnamed", one.description) for one in outline.personas),
            "chapters": _shallow(outline.chapters),
        }
    )


def _sound_cast(cast: Sequence[SavedCastMember]) -> tuple[SavedCastMember, ...]:
    if len({saved.id for saved in cast}) < len(cast) or not all(saved.character for saved in cast[1:]):
        raise damaged("its cast lists someone twice, or without a card")
    return tuple(
        saved.model_copy(update={"character": saved.character and sound_entry(saved.character)}) for saved in cast
    )


def _check_pins(pins: Sequence[PinnedFact], line_lengths: Sequence[int]) -> None:
    if any(pin.line is not None and not 0 <= pin.line < len(line_lengths) for pin in pins):
        raise damaged("a pin points at a message that is not there")
    length = sum(len(pin.text) if pin.line is None else line_lengths[pin.line] for pin in pins)
    limits.check_length(length, limits.MAX_PINS_LENGTH, "What this story has pinned")


def _check_chapters(spans: Sequence[Span], line_count: int) -> None:
    edges = [0]
    for chapter in (span for span in spans if not span.overview):
        if not edges[-1] == chapter.first <= chapter.last < line_count:
            raise damaged("its chapters do not follow each other through the messages")
        facts = [fact for view in (chapter, *chapter.views.values()) for fact in view.journal or ()]
        if not all(chapter.first <= fact.line <= chapter.last for fact in facts):
            raise damaged("a journal line cites a message outside its chapter")
        edges.append(chapter.last + 1)
    boundaries = set(edges)
    for overview in (span for span in spans if span.overview):
        if overview.first > overview.last or not {overview.first, overview.last + 1} <= boundaries:
            raise damaged("an overview does not span whole chapters")


def _shallow(spans: Sequence[Span]) -> tuple[Span, ...]:
    """The spans without the overviews that lie very deep within others, which tell the same events anyway."""
    overviews = [(position, span) for position, span in enumerate(spans) if span.overview]
    overviews.sort(key=lambda pair: (pair[1].first, -pair[1].last, -pair[0]))  # each before those within it
    enclosing: list[Span] = []
    too_deep = set()
    for position, overview in overviews:
        while enclosing and enclosing[-1].last < overview.last:
            enclosing.pop()
        enclosing.append(overview)
        if len(enclosing) > _MAX_OVERVIEW_DEPTH:
            too_deep.add(position)
    return tuple(span for position, span in enumerate(spans) if position not in too_deep)
