"""Threadbard's own archive: a zip that holds a whole story, or one stretch of a story too large for one file.

Indexes always count from the start of the whole story, so stretches join by laying their lines end to end.
"""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, Field

from bot.errors import BadFileError
from bot.library.entries import Frozen
from bot.library.formats import limits
from bot.library.formats.fields import validated
from bot.library.formats.json_yaml import JsonLines, parse_json
from bot.library.formats.pictures import portrait_from
from bot.library.formats.story_file import JournalFact, Line, Span, SpanView, StoryFile
from bot.library.formats.text import clean_name, decode, storable
from bot.library.formats.validation import check_line, damaged, sound_outline
from bot.library.formats.zips import Zip, is_zip, pack
from bot.records import MOST_CAST_MEMBERS
from bot.remedies import Remedy

VERSION = 2

_HISTORY = re.compile(r"history/part-([0-9]{1,9})\.jsonl")
_PART = re.compile(r"part-[0-9]{1,9}-of-[0-9]{1,9}")
_STORED_APART = {"lines", "chapters", "portrait", "notice"}
_NOT_IN_META: dict[str, Any] = dict.fromkeys(_STORED_APART, True) | {"cast": {"__all__": {"portrait"}}}
_PREVIOUSLY_LENGTH = 4000
_FACT_LENGTH = 100  # what a journal line counts for against the limit on summaries
_HOW_TO_JOIN = "To import the whole story, put all its parts into one zip and import that."
_WRONG_PARTS = "These parts do not follow each other. Put every part of one export into the zip, once."


class _Meta(Frozen):
    """What `meta.json` holds."""

    format: Literal["threadbard"]
    version: int = Field(ge=1)
    total: int = Field(ge=0)  # lines in the whole story
    start: int = Field(ge=0)  # this file holds lines[start:stop]
    stop: int = Field(ge=0)
    previously: str = ""  # the latest summaries from before `start`
    session: StoryFile


class _Summary(Span):
    """A chapter or overview, as a row of `messages.jsonl` in the stretch where it ends."""

    type: Literal["summary"]
    position: int  # among the story's chapters


@dataclass(frozen=True, slots=True)
class _Stretch:
    """One opened zip: a whole story, or one part of it."""

    meta: _Meta
    folder: Zip


def write_archive(story_file: StoryFile, stretch: range) -> bytes:
    """A zip of the story's setup and of the lines in `stretch`."""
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
        "meta.json": meta.model_dump_json(indent=2, exclude={"session": _NOT_IN_META}).encode(),
        "messages.jsonl": _jsonl([*summaries, *story_file.lines[tail : stretch.stop]]),
        **history,
    }
    portraits = [story_file.portrait, *(place.portrait for place in story_file.cast[1:])]
    files |= {_portrait_name(place): portrait for place, portrait in enumerate(portraits) if portrait}
    if len(stretch) < len(story_file.lines):
        alone = " It can be imported alone." if _can_stand_alone(meta) else ""
        files["README.txt"] = f"{_describe(meta)}{alone} {_HOW_TO_JOIN}\n".encode()
    return pack(files)


def _portrait_name(place: int) -> str:
    """The file for the portrait of the cast member at that place."""
    return f"portrait-{place + 1}.png" if place else "portrait.png"


def _can_stand_alone(meta: _Meta) -> bool:
    """A later part of a story with a cast does not tell who was out of the scene when it began."""
    return meta.start == 0 or not meta.session.cast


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
    return [name for name in folder.files if name.endswith(".zip") and _PART.search(name)]


def read_archive(folder: Zip) -> StoryFile:
    """The story in an archive, or in a zip of an export's parts.

    The lines are read twice, and kept only the second time, so that refusing a large archive takes little memory.
    """
    stretches = _open_stretches(folder)
    meta = stretches[0].meta.model_copy(update={"stop": stretches[-1].meta.stop})
    outline = _read_outline(stretches, meta)
    lines = tuple(_clean_line(row, meta.start) for row in _rows(stretches) if isinstance(row, Line))
    cast = tuple(
        member.model_copy(update={"portrait": _read_portrait(stretches[0].folder, place) if place else None})
        for place, member in enumerate(outline.cast)
    )
    return outline.model_copy(update={"lines": lines, "cast": cast, "portrait": _read_portrait(stretches[0].folder, 0)})


def _read_portrait(folder: Zip, place: int) -> bytes | None:
    if _portrait_name(place) not in folder.files:
        return None
    return portrait_from(folder.read(_portrait_name(place), limits.MAX_PICTURE_BYTES))


def _open_stretches(folder: Zip) -> list[_Stretch]:
    """In the story's order. All that can be told from the zips' directories and `meta.json` is checked here."""
    folders = [folder] if "meta.json" in folder.files or not _parts(folder) else _open_parts(folder)
    limits.check_size(sum(each.unpacked_size for each in folders), limits.MAX_STORY_BYTES, "This archive, unpacked,")
    if "portrait.png" in folders[0].files:
        limits.check_size(folders[0].files["portrait.png"].file_size, limits.MAX_PICTURE_BYTES, "Its portrait")
    metas = _read_metas(folders)
    stretches = sorted(map(_Stretch, metas, folders), key=lambda stretch: stretch.meta.start)
    stop = stretches[0].meta.start
    for stretch in stretches:
        if stretch.meta.start != stop:
            raise BadFileError(_WRONG_PARTS)
        stop = stretch.meta.stop
    limits.check_count(stop - stretches[0].meta.start, limits.MAX_MESSAGES, "messages")
    return stretches


def _open_parts(folder: Zip) -> list[Zip]:
    limits.check_count(len(_parts(folder)), limits.MAX_PARTS, "parts")
    limits.check_size(folder.unpacked_size, limits.MAX_STORY_BYTES // 2, "This zip of parts")
    parts: list[Zip] = []
    for name in _parts(folder):
        file = io.BytesIO(folder.read(name, limits.MAX_STORY_BYTES))
        if not is_zip(file):
            raise damaged("one of its parts is no zip")
        parts.append(Zip(file))
        limits.check_count(sum(len(part.files) for part in parts), limits.MAX_PIECES, "files in these parts")
    return parts


def _read_metas(folders: Sequence[Zip]) -> list[_Meta]:
    """Each part repeats the setup. They come to share one copy of it, and one limit on the parsing."""
    metas: list[_Meta] = []
    values = 0
    for folder in folders:
        text = decode(folder.read("meta.json", limits.MAX_DOCUMENT_BYTES))
        values += text.count(",")
        limits.check_count(values, 2 * limits.MAX_JSON_VALUES, "values in this archive's setup")
        meta = _meta(parse_json(text))
        first = metas[0] if metas else meta
        if (meta.total, meta.session) != (first.total, first.session):
            raise BadFileError(_WRONG_PARTS)
        metas.append(meta.model_copy(update={"session": first.session}))
    return metas


def _meta(document: Any) -> _Meta:
    if not isinstance(document, dict) or document.get("format") != "threadbard":
        raise BadFileError("This zip is not a Threadbard archive.", Remedy.EXPORT_SESSION)
    version = document.get("version")
    if isinstance(version, int) and version > VERSION:
        raise BadFileError(
            f"This archive comes from a newer Threadbard: this one reads format versions up to {VERSION}. "
            "Ask the operator to update the bot."
        )
    session = document.get("session")
    if isinstance(session, dict):  # its lists are counted before they are built
        _check_list(session, "pins", limits.MAX_PINS, "pins")
        _check_list(session, "sheets", limits.MAX_SHEETS, "sheets")
        _check_list(session, "struck", limits.MAX_STRIKES, "struck journal lines")
        _check_list(session, "cast", MOST_CAST_MEMBERS, "characters")
        _check_list(session, "attached_worlds", limits.MAX_ATTACHED_WORLDS, "attached worlds")
        _check_list(session, "rules", limits.MAX_RULES, "rules")
        _check_list(session, "personas", limits.MAX_PERSONAS, "personas")
        _check_list(session.get("character"), "entries", limits.MAX_LORE_ENTRIES, "lore entries")
        _check_list(session.get("world"), "entries", limits.MAX_LORE_ENTRIES, "lore entries")
        document["session"] = {field: value for field, value in session.items() if field not in _STORED_APART}
    return validated(_Meta, document, "`meta.json`")


def _check_list(record: Any, field: str, limit: int, things: str) -> None:
    if isinstance(record, dict) and isinstance(record.get(field), list):
        limits.check_count(len(record[field]), limit, things)


def _read_outline(stretches: Sequence[_Stretch], meta: _Meta) -> StoryFile:
    """All of the story but its lines, which are only checked."""
    summaries: list[_Summary] = []
    summaries_length = 0
    line_lengths: list[int] = []
    for row in _rows(stretches):
        if isinstance(row, Line):
            check_line(meta.start + len(line_lengths), row)
            line_lengths.append(len(row.text))
            continue
        summaries.append(row)
        views = [row, *row.views.values()]
        summaries_length += sum(len(view.summary or "") + len(view.journal or ()) * _FACT_LENGTH for view in views)
        limits.check_count(len(summaries), limits.MAX_CHAPTERS, "chapters")
        longest = max(len(view.summary or "") for view in views)
        limits.check_length(longest, limits.MAX_NOTE_LENGTH, "A summary in this archive")
        limits.check_length(summaries_length, limits.MAX_SUMMARIES_LENGTH, "The text of this archive's summaries")
    chapters = tuple(_clean_span(row) for row in sorted(summaries, key=lambda row: row.position))
    outline = meta.session.model_copy(update={"chapters": chapters})
    if len(line_lengths) < meta.total:
        outline = _standing_alone(outline, meta)
    return sound_outline(outline, line_lengths)


def _rows(stretches: Sequence[_Stretch]) -> Iterator[Line | _Summary]:
    """Every line in order, with the summaries among them."""
    reader = JsonLines()
    for stretch in stretches:
        missing = stretch.meta.stop - stretch.meta.start
        for name in _row_files(stretch.folder):
            with stretch.folder.open(name) as file:
                for number, row in enumerate(reader.rows(file), 1):
                    place = f"line {number} of `{name}`"
                    if isinstance(row, dict) and row.get("type") == "summary":
                        yield validated(_Summary, row, place)
                    elif missing > 0:
                        missing -= 1
                        yield validated(Line, row, place)
                    else:
                        raise damaged("it holds more than `meta.json` counts")
        if missing or stretch.meta.stop > stretch.meta.total:
            raise damaged("some of its messages are missing")


def _row_files(folder: Zip) -> list[str]:
    numbered = sorted((int(found[1]), found[0]) for found in map(_HISTORY.fullmatch, folder.files) if found)
    return [*(name for _, name in numbered), "messages.jsonl"]


def _clean_span(row: _Summary) -> Span:
    views = {name: _clean_view(view) for name, view in row.views.items()}
    return Span(first=row.first, last=row.last, overview=row.overview, views=views, **dict(_clean_view(row)))


def _clean_view(view: SpanView) -> SpanView:
    """With text that can be stored."""
    journal = view.journal and tuple(
        JournalFact(subject=storable(fact.subject) or "?", fact=storable(fact.fact), line=fact.line)
        for fact in view.journal
    )
    return SpanView(summary=view.summary and storable(view.summary), edited=view.edited, journal=journal)


def _clean_line(line: Line, start: int) -> Line:
    """The line as it can be stored, in a story that begins at the index `start`."""
    return line.model_copy(
        update={
            "speaker": clean_name(line.speaker),
            "text": storable(line.text),
            "other_takes": tuple(map(storable, line.other_takes)),
            "take_speakers": tuple(map(clean_name, line.take_speakers)),
            "answers": _moved(line.answers, start),
        }
    )


def _standing_alone(outline: StoryFile, meta: _Meta) -> StoryFile:
    """A stretch as a story of its own, which recalls in outline what came before and knows nothing later."""
    if not _can_stand_alone(meta):
        raise BadFileError(f"{_describe(meta)} Alone, it does not tell who witnessed what. {_HOW_TO_JOIN}")
    return outline.model_copy(
        update={
            "chapters": tuple(
                _moved_span(span, meta.start)
                for span in outline.chapters
                if not span.overview or span.first >= meta.start
            ),
            "sheets": tuple(
                sheet.model_copy(update={"after": _moved(sheet.after, meta.start)})
                for sheet in outline.sheets
                if (sheet.after or 0) < meta.stop
            ),
            "struck": tuple(fact.model_copy(update={"line": _moved(fact.line, meta.start)}) for fact in outline.struck),
            "pins": tuple(
                pin.model_copy(update={"line": _moved(pin.line, meta.start)})
                for pin in outline.pins
                if pin.line is None or pin.line < meta.stop
            ),
            "recap": f"{outline.recap}\n\n{meta.previously}".strip(),
            "notice": f"{_describe(meta)} {_HOW_TO_JOIN}",
        }
    )


def _moved_span(span: Span, start: int) -> Span:
    journal = span.journal and tuple(
        fact.model_copy(update={"line": fact.line - start}) for fact in span.journal if fact.line >= start
    )
    return span.model_copy(
        update={"first": _moved(span.first, start) or 0, "last": span.last - start, "journal": journal}
    )


def _moved(index: int | None, start: int) -> int | None:
    """An index, counted from `start`. One that lies before that has no place."""
    if index is None or index < start:
        return None
    return index - start
