"""Threadbard's own archive: a zip that holds a whole story, or one stretch of a story too large for one file.

Indexes always count from the start of the whole story, so stretches join by laying their lines end to end.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from bot.errors import BadFileError
from bot.library.entries import Frozen
from bot.library.formats import limits
from bot.library.formats.fields import validated
from bot.library.formats.json_yaml import json_values, parse_json
from bot.library.formats.pictures import portrait_from
from bot.library.formats.story_file import Line, Span, StoryFile
from bot.library.formats.text import decode
from bot.library.formats.validation import damaged, sound_story_file
from bot.library.formats.zips import Zip, is_zip, pack

VERSION = 1

_HISTORY = re.compile(r"history/part-([0-9]{1,9})\.jsonl")
_STORED_APART = {"lines", "chapters", "portrait", "notice"}
_PREVIOUSLY_LENGTH = 4000
_HOW_TO_JOIN = "To import the whole story, put all its parts into one zip and import that."


class _Meta(Frozen):
    format: Literal["threadbard"]
    version: int = Field(ge=1)
    total: int = Field(ge=0)  # lines in the whole story
    start: int = Field(ge=0)  # this file holds lines[start:stop]
    stop: int = Field(ge=0)
    previously: str = ""  # the latest summaries from before `start`
    session: StoryFile


class _Summary(Span):
    type: Literal["summary"]
    position: int  # among the story's chapters


@dataclass(frozen=True, slots=True)
class _Stretch:
    meta: _Meta
    summaries: list[_Summary]  # of the chapters that end in it
    lines: list[Line]
    portrait: bytes | None


def write_archive(story_file: StoryFile, stretch: range) -> bytes:
    earlier = [span.summary for span in story_file.chapters if span.last < stretch.start and not span.overview]
    meta = _Meta(
        format="threadbard",
        version=VERSION,
        total=len(story_file.lines),
        start=stretch.start,
        stop=stretch.stop,
        previously=_latest(summary for summary in reversed(earlier) if summary),
        session=story_file,
    )
    history, tail = {}, stretch.start
    for number, span in enumerate((span for span in story_file.chapters if not span.overview), 1):
        if span.last in stretch:
            history[f"history/part-{number}.jsonl"] = _jsonl(story_file.lines[tail : span.last + 1])
            tail = span.last + 1
    summaries = [
        _Summary(type="summary", position=position, **span.model_dump())
        for position, span in enumerate(story_file.chapters)
        if span.last in stretch
    ]
    files = {
        "meta.json": meta.model_dump_json(indent=2, exclude={"session": _STORED_APART}).encode(),
        "messages.jsonl": _jsonl([*summaries, *story_file.lines[tail : stretch.stop]]),
        **history,
    }
    if story_file.portrait:
        files["portrait.png"] = story_file.portrait
    if len(stretch) < len(story_file.lines):
        files["README.txt"] = f"{_describe(meta)} It can be imported alone. {_HOW_TO_JOIN}\n".encode()
    return pack(files)


def _jsonl(rows: Iterable[BaseModel]) -> bytes:
    return "".join(f"{row.model_dump_json(exclude_defaults=True)}\n" for row in rows).encode()


def _latest(newest_first: Iterable[str]) -> str:
    text = ""
    for summary in newest_first:
        if len(text) + len(summary) > _PREVIOUSLY_LENGTH:
            break
        text = f"{summary}\n\n{text}"
    return text.strip()


def _describe(meta: _Meta) -> str:
    return f"This part holds messages {meta.start + 1:,} to {meta.stop:,} of {meta.total:,}."


def is_archive(folder: Zip) -> bool:
    return "meta.json" in folder.files or "messages.jsonl" in folder.files or bool(_parts(folder))


def _parts(folder: Zip) -> list[str]:
    return [name for name in folder.files if re.search(r"part-\d+-of-\d+.*\.zip$", name)]


def read_archive(folder: Zip) -> StoryFile:
    if "meta.json" in folder.files or not _parts(folder):
        stretches = [_read_stretch(folder, 0)]
    else:
        stretches = sorted(_read_parts(folder), key=lambda stretch: stretch.meta.start)
    meta, stop = stretches[0].meta, stretches[0].meta.start
    for stretch in stretches:
        if (stretch.meta.start, stretch.meta.total, stretch.meta.session) != (stop, meta.total, meta.session):
            raise BadFileError("These parts do not follow each other. Put every part of one export into the zip, once.")
        stop = stretch.meta.stop
    summaries = sorted((row for stretch in stretches for row in stretch.summaries), key=lambda row: row.position)
    portrait = stretches[0].portrait
    story_file = meta.session.model_copy(
        update={
            "lines": tuple(line for stretch in stretches for line in stretch.lines),
            "chapters": tuple(Span(**row.model_dump(include=set(Span.model_fields))) for row in summaries),
            "portrait": portrait_from(portrait) if portrait else None,
            "notice": "",
        }
    )
    if len(story_file.lines) < meta.total:
        story_file = _standing_alone(story_file, meta.model_copy(update={"stop": stop}))
    return sound_story_file(story_file)


def _read_parts(folder: Zip) -> Iterable[_Stretch]:
    lines = 0
    for name in _parts(folder):
        if not is_zip(data := folder.read(name)):
            raise damaged("one of its parts is no zip")
        part = Zip(data, folder.budget)
        part.unpacked = folder.unpacked  # one budget for all
        stretch = _read_stretch(part, lines)
        folder.unpacked, lines = part.unpacked, lines + len(stretch.lines)
        yield stretch


def _read_stretch(folder: Zip, lines_before: int) -> _Stretch:
    meta = _read_meta(folder)
    expected = meta.stop - meta.start
    limits.check_count(lines_before + expected, limits.MAX_MESSAGES, "messages")
    history = sorted((int(found[1]), name) for name in folder.files if (found := _HISTORY.fullmatch(name)))
    summaries, lines = list[_Summary](), list[Line]()
    for name in (*(name for _, name in history), "messages.jsonl"):
        for number, row in enumerate(json_values(decode(folder.read(name))), 1):
            place = f"line {number} of `{name}`"
            if isinstance(row, dict) and row.get("type") == "summary":
                summaries.append(validated(_Summary, row, place))
            else:
                lines.append(validated(Line, row, place))
            if len(lines) > expected or len(summaries) > 2 * expected:
                raise damaged("it holds more than `meta.json` counts")
    if len(lines) != expected or meta.stop > meta.total:
        raise damaged("some of its messages are missing")
    return _Stretch(meta, summaries, lines, folder.read("portrait.png") if "portrait.png" in folder.files else None)


def _read_meta(folder: Zip) -> _Meta:
    meta = parse_json(decode(folder.read("meta.json")))
    if not isinstance(meta, dict) or meta.get("format") != "threadbard":
        raise BadFileError("This zip is not a Threadbard archive. `/session export` makes one.")
    if isinstance(version := meta.get("version"), int) and version > VERSION:
        raise BadFileError(
            f"This archive comes from a newer Threadbard: this one reads format version {VERSION} only. "
            "Ask the operator to update the bot."
        )
    return validated(_Meta, meta, "`meta.json`")


def _standing_alone(story_file: StoryFile, meta: _Meta) -> StoryFile:
    """A stretch as a story of its own, which recalls in outline what came before and knows nothing later."""

    def moved(index: int | None) -> int | None:
        return index - meta.start if index is not None and index >= meta.start else None

    return story_file.model_copy(
        update={
            "lines": tuple(line.model_copy(update={"answers": moved(line.answers)}) for line in story_file.lines),
            "chapters": tuple(
                span.model_copy(update={"first": moved(span.first) or 0, "last": span.last - meta.start})
                for span in story_file.chapters
                if not span.overview or span.first >= meta.start
            ),
            "pins": tuple(
                pin.model_copy(update={"line": moved(pin.line)})
                for pin in story_file.pins
                if pin.line is None or pin.line < meta.stop
            ),
            "recap": f"{story_file.recap}\n\n{meta.previously}".strip(),
            "notice": f"{_describe(meta)} {_HOW_TO_JOIN}",
        }
    )
