"""The last checks on what a file held, so that the engine can trust it."""

import re
from collections.abc import Sequence
from typing import TypeVar

from bot.errors import BadFileError
from bot.library.entries import Character, LoreEntry, Rule, World
from bot.library.formats import limits
from bot.library.formats.chats import is_plausible
from bot.library.formats.story_file import Line, StoryFile
from bot.library.formats.text import clean_name
from bot.library.macros import may_hold_macros
from bot.records import Persona

AnyEntry = TypeVar("AnyEntry", bound=Character | World | Rule)

_MAX_TEMPERATURE = 2
_CHANCE_MACRO = re.compile(r"\{\{(?: |\\[fnrt]|\\u000b)*+(?:roll|random|pick)", re.IGNORECASE)  # as JSON spells it


def damaged(cause: str) -> BadFileError:
    return BadFileError(f"This archive is damaged: {cause}. Export the session again.")


def sound_entry(entry: AnyEntry, fallback_name: str = "Unnamed") -> AnyEntry:
    """The entry with a name that can be shown and typed. Raises BadFileError if it is beyond a limit."""
    if isinstance(entry, Rule):
        limits.check_length(len(entry.prompt), limits.MAX_RULE_LENGTH, "This rule")
        most_chance_macros = limits.MAX_RULE_CHANCE_MACROS
    else:
        _check_lore(entry.entries)
        most_chance_macros = limits.MAX_CHANCE_MACROS
    text = entry.model_dump_json()
    limits.check_size(len(text.encode()), limits.MAX_ENTRY_BYTES, f"The text of this {entry.kind}")
    limits.check_count(len(_CHANCE_MACRO.findall(text)), most_chance_macros, f"rolls and choices in this {entry.kind}")
    name = clean_name(entry.name).replace("\xa0", " ") or fallback_name
    return entry.model_copy(update={"name": name})  # type: ignore[return-value]


def _check_lore(entries: Sequence[LoreEntry]) -> None:
    limits.check_count(len(entries), limits.MAX_LORE_ENTRIES, "lore entries")
    keys = [key for entry in entries for key in (*entry.keys, *entry.secondary_keys)]
    limits.check_count(len(keys), limits.MAX_LORE_KEYS, "lore keys")
    limits.check_length(max(map(len, keys), default=0), limits.MAX_KEY_LENGTH, "A lore key")
    limits.check_count(sum(map(may_hold_macros, keys)), limits.MAX_MACRO_KEYS, "lore keys that hold a macro")
    for entry in entries:
        if not (0 <= entry.probability <= 100 and 0 <= (entry.scan_depth or 0) <= limits.MAX_MESSAGES):
            raise damaged("a lore entry's chance or depth is out of range")


def sound_story_file(story_file: StoryFile) -> StoryFile:
    _check_chapters(story_file)
    if any(pin.line is not None and not 0 <= pin.line < len(story_file.lines) for pin in story_file.pins):
        raise damaged("a pin points at a message that is not there")
    if not 0 <= (story_file.temperature or 0) <= _MAX_TEMPERATURE:
        raise damaged("its temperature is out of range")
    limits.check_count(
        len(story_file.pins) + len(story_file.rules) + len(story_file.personas), limits.MAX_NOTES, "pins and rules"
    )
    return story_file.model_copy(
        update={
            "title": clean_name(story_file.title),
            "character_name": clean_name(story_file.character_name),
            "character": story_file.character and sound_entry(story_file.character),
            "world": story_file.world and sound_entry(story_file.world),
            "rules": tuple(map(sound_entry, story_file.rules)),
            "personas": tuple(
                Persona(clean_name(one.name) or "Unnamed", one.description) for one in story_file.personas
            ),
            "lines": tuple(_sound_line(index, line) for index, line in enumerate(story_file.lines)),
        }
    )


def _sound_line(index: int, line: Line) -> Line:
    if not 0 <= line.take <= len(line.other_takes):
        raise damaged(f"message {index + 1} chooses a take that it does not have")
    if line.answers is not None and not 0 <= line.answers < index:
        raise damaged(f"message {index + 1} answers one that does not come before it")
    if line.at and not is_plausible(line.at):
        raise damaged(f"message {index + 1} has an impossible date")
    speaker = clean_name(line.speaker)
    return line if speaker == line.speaker else line.model_copy(update={"speaker": speaker})


def _check_chapters(story_file: StoryFile) -> None:
    edges = [0]
    for span in (span for span in story_file.chapters if not span.overview):
        if not edges[-1] == span.first <= span.last < len(story_file.lines):
            raise damaged("its chapters do not follow each other through the messages")
        edges.append(span.last + 1)
    boundaries = set(edges)
    for span in (span for span in story_file.chapters if span.overview):
        if span.first > span.last or not {span.first, span.last + 1} <= boundaries:
            raise damaged("an overview does not span whole chapters")
