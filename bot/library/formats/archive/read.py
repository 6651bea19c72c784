"""Reads an archive, or a zip of its parts, and checks it against the limits."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from bot.errors import BadFileError
from bot.library.formats import limits
from bot.library.formats.archive.layout import (
    STORED_APART,
    VERSION,
    Meta,
    SummaryRow,
    portrait_name,
)
from bot.library.formats.archive.lone_part import counted_from, standing_alone
from bot.library.formats.fields import validated
from bot.library.formats.json_yaml import JsonLines, parse_json
from bot.library.formats.pictures import portrait_from
from bot.library.formats.story_file import JournalFact, Line, Span, SpanView, StoryFile
from bot.library.formats.text import clean_name, decode, storable
from bot.library.formats.validation import check_line, damaged, sound_outline
from bot.library.formats.zips import Zip, is_zip
from bot.records import MOST_CAST_MEMBERS
from bot.remedies import Remedy

_HISTORY = re.compile(r"history/part-([0-9]{1,9})\.jsonl")
_PART = re.compile(r"part-[0-9]{1,9}-of-[0-9]{1,9}")
_FACT_LENGTH = 100  # what a journal line counts for against the limit on summaries
_WRONG_PARTS = "These parts do not follow each other. Put every part of one export into the zip, once."


@dataclass(frozen=True, slots=True)
class _Stretch:
    """One opened zip: a whole story, or one part of it."""

    meta: Meta
    folder: Zip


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
        member.model_copy(update={"portrait": _read_portrait(stretches[0].folder, index) if index else None})
        for index, member in enumerate(outline.cast)
    )
    return outline.model_copy(update={"lines": lines, "cast": cast, "portrait": _read_portrait(stretches[0].folder, 0)})


def _read_portrait(folder: Zip, index: int) -> bytes | None:
    if portrait_name(index) not in folder.files:
        return None
    return portrait_from(folder.read(portrait_name(index), limits.MAX_PICTURE_BYTES))


def _open_stretches(folder: Zip) -> list[_Stretch]:
    """Open the stretches in the story's order, and check all that their directories and `meta.json` tell."""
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


def _read_metas(folders: Sequence[Zip]) -> list[Meta]:
    """Read each part's `meta.json`. They repeat the setup, so they share one copy and one limit on parsing."""
    metas: list[Meta] = []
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


def _meta(document: Any) -> Meta:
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
        document["session"] = {field: value for field, value in session.items() if field not in STORED_APART}
    return validated(Meta, document, "`meta.json`")


def _check_list(record: Any, field: str, limit: int, things: str) -> None:
    if isinstance(record, dict) and isinstance(record.get(field), list):
        limits.check_count(len(record[field]), limit, things)


def _read_outline(stretches: Sequence[_Stretch], meta: Meta) -> StoryFile:
    """All of the story but its lines, which are only checked."""
    summaries: list[SummaryRow] = []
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
        outline = standing_alone(outline, meta)
    return sound_outline(outline, line_lengths)


def _rows(stretches: Sequence[_Stretch]) -> Iterator[Line | SummaryRow]:
    """Every line in order, with the summaries among them."""
    reader = JsonLines()
    for stretch in stretches:
        missing = stretch.meta.stop - stretch.meta.start
        for name in _row_files(stretch.folder):
            with stretch.folder.open(name) as file:
                for number, row in enumerate(reader.rows(file), 1):
                    where = f"line {number} of `{name}`"
                    if isinstance(row, dict) and row.get("type") == "summary":
                        yield validated(SummaryRow, row, where)
                    elif missing > 0:
                        missing -= 1
                        yield validated(Line, row, where)
                    else:
                        raise damaged("it holds more than `meta.json` counts")
        if missing or stretch.meta.stop > stretch.meta.total:
            raise damaged("some of its messages are missing")


def _row_files(folder: Zip) -> list[str]:
    numbered = sorted((int(found[1]), found[0]) for found in map(_HISTORY.fullmatch, folder.files) if found)
    return [*(name for _, name in numbered), "messages.jsonl"]


def _clean_span(row: SummaryRow) -> Span:
    views = {name: _clean_view(view) for name, view in row.views.items()}
    return Span(first=row.first, last=row.last, overview=row.overview, views=views, **dict(_clean_view(row)))


def _clean_view(view: SpanView) -> SpanView:
    """The view with text that can be stored."""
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
            "answers": counted_from(line.answers, start),
        }
    )
