"""Files out."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from itertools import pairwise

import regex
import yaml

from bot.library.entries import Character, Entry, World
from bot.library.formats.archive.write import write_archive
from bot.library.formats.cards import card_document
from bot.library.formats.chats.sillytavern import write_chat
from bot.library.formats.json_yaml import Document
from bot.library.formats.lorebooks import world_info
from bot.library.formats.markdown import write_markdown
from bot.library.formats.pictures import PNG, with_cards
from bot.library.formats.story_file import StoryFile

_STEM_BYTES = 100
_WINDOWS_DEVICE = regex.compile(r"con|prn|aux|nul|(com|lpt).", regex.IGNORECASE)


@dataclass(frozen=True, slots=True)
class File:
    """A file to hand to a member."""

    name: str
    data: bytes


class StoryFileFormat(StrEnum):
    """What a story can be exported as."""

    ARCHIVE = "archive"
    MARKDOWN = "markdown"
    SILLYTAVERN = "sillytavern"


_WRITERS = {
    StoryFileFormat.ARCHIVE: (write_archive, "zip"),
    StoryFileFormat.MARKDOWN: (write_markdown, "md"),
    StoryFileFormat.SILLYTAVERN: (write_chat, "jsonl"),
}


def write_entry(entry: Entry, portrait: bytes | None) -> File:
    """A character as a card, a world as World Info, or a rule as YAML."""
    stem = _stem(entry.name, entry.kind)
    if isinstance(entry, Character):
        v2, v3 = (_json(card_document(entry, version)) for version in (2, 3))
        if portrait and portrait.startswith(PNG):
            return File(f"{stem}.png", with_cards(portrait, {"chara": v2, "ccv3": v3}))
        return File(f"{stem}.json", v2)
    if isinstance(entry, World):
        return File(f"{stem}.json", _json(world_info(entry)))
    rule = {"id": stem.lower(), **entry.model_dump()}
    return File(f"{stem}.yaml", yaml.safe_dump(rule, allow_unicode=True, sort_keys=False).encode())


def write_story_file(story_file: StoryFile, format: StoryFileFormat, limit: int) -> list[File]:
    """The story in as many files of at most `limit` bytes as it takes, each of use on its own where that can be."""
    writer, extension = _WRITERS[format]
    write, stem = partial(writer, story_file), _stem(story_file.title or story_file.character_name, "story")
    everything = range(len(story_file.lines))
    whole = write(everything)
    if len(whole) <= limit:
        return [File(f"{stem}.{extension}", whole)]
    room = limit - len(write(range(0)))  # each part repeats the setup
    parts = _parts(write, everything, len(whole) // room + 1, limit) if room > limit // 4 else None
    if parts:
        count = str(len(parts))
        return [
            File(f"{stem}-part-{number:0{len(count)}}-of-{count}.{extension}", data)
            for number, data in enumerate(parts, 1)
        ]
    return pieces(File(f"{stem}.{extension}", whole), limit)  # the setup or a single message fills a file by itself


def pieces(file: File, limit: int) -> list[File]:
    """The file itself if it is within the limit. Otherwise its bytes are cut where they fall."""
    if len(file.data) <= limit:
        return [file]
    starts = enumerate(range(0, len(file.data), limit), 1)
    return [File(f"{file.name}.{number:03}", file.data[start : start + limit]) for number, start in starts]


def _parts(write: Callable[[range], bytes], stretch: range, count: int, limit: int) -> list[bytes] | None:
    """`stretch` in about `count` parts, halving any that is still too large. None if a single line is."""
    if len(stretch) < 2:
        return None
    edges = sorted({stretch.start + len(stretch) * index // count for index in range(count + 1)})
    parts = []
    for start, stop in pairwise(edges):
        data = write(range(start, stop))
        fitting = [data] if len(data) <= limit else _parts(write, range(start, stop), 2, limit)
        if fitting is None:
            return None
        parts += fitting
    return parts


def _json(document: Document) -> bytes:
    return json.dumps(document, ensure_ascii=False, indent=2).encode()


def _stem(name: str, fallback: str) -> str:
    """Letters and digits of any alphabet, joined by hyphens: safe on every file system and in a shell."""
    words = "-".join(regex.findall(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*", name))
    stem = words.encode()[:_STEM_BYTES].decode(errors="ignore").rstrip("-") or fallback
    return f"{stem}-{fallback}" if _WINDOWS_DEVICE.fullmatch(stem) else stem
