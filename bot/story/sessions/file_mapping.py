"""Turns a story's contents into the fields of a file, and back. All of it is pure.

A file counts its lines from 0. As an id, a line's index is one more, since an id of 0 means "before all messages".
"""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from bot.library.formats.story_file import (
    JournalFact,
    Line,
    PinnedFact,
    SavedCastMember,
    Span,
    SpanView,
    StoryFile,
    StruckFact,
    WrittenSheet,
)
from bot.llm.tokens import count_tokens
from bot.records import (
    END,
    WHOLE,
    CastMember,
    DerivedKind,
    DerivedText,
    JournalLine,
    Message,
    MessageState,
    Pin,
    Role,
    SceneMark,
    Sheet,
    Strike,
)
from bot.story.journal.lines import pack, unpack
from bot.story.journal.subjects import subject_key
from bot.story.messages import with_text
from bot.story.sessions.contents import Contents, renumbered


def file_fields(contents: Contents, messages: Sequence[Message]) -> dict[str, Any]:
    """The fields of a StoryFile that hold the story itself. Its cast has no cards yet."""
    ids = {message.id: id for id, message in enumerate(messages, 1)}
    moved = renumbered(contents, ids)
    recaps = {text.view: text.text or "" for text in moved.derived if text.kind is DerivedKind.RECAP}
    return {
        "cast": tuple(
            SavedCastMember(id=member.id, role=member.role, intro=member.intro, joined=_index(member.joined))
            for member in moved.cast
        ),
        "recap": recaps.pop(WHOLE, ""),
        "recaps_by_view": recaps,
        "pins": tuple(
            PinnedFact(text=pin.text, line=_index(pin.message), witnesses=pin.witnesses) for pin in moved.pins
        ),
        "sheets": tuple(
            WrittenSheet(subject=sheet.subject, text=sheet.text, after=_index(sheet.since), witnesses=sheet.witnesses)
            for sheet in moved.sheets
        ),
        "struck": tuple(
            StruckFact(line=_index(strike.message), subject=strike.subject, fact=strike.fact, spared=strike.spared)
            for strike in moved.strikes
        ),
        "chapters": tuple(_spans(moved.derived)),
        "lines": tuple(_line(message, ids) for message in messages),
    }


def messages_of(story_file: StoryFile, importer: int, usual_names: Mapping[Role, str]) -> list[Message]:
    """A file's lines as the importer's messages, with their tokens counted."""
    return [_message(line, id, importer, usual_names) for id, line in enumerate(story_file.lines, 1)]


def contents_of(story_file: StoryFile, importer: int, messages: Sequence[Message]) -> Contents:
    """The rest of a file's story as the importer's records. Its cast has no characters yet."""
    recaps = {WHOLE: story_file.recap, **story_file.recaps_by_view} if story_file.recap else {}
    derived = [
        DerivedText(kind=DerivedKind.RECAP, first=0, last=0, text=text, view=view, writers=(importer,))
        for view, text in recaps.items()
    ]
    derived += [text for span in story_file.chapters for text in _derived_texts(span, importer)]
    return Contents(
        cast=[_cast_member(saved, importer) for saved in story_file.cast or [SavedCastMember()]],
        message_ids=[message.id for message in messages],
        marks=[
            SceneMark(id=message.id, role=message.role, about=message.about, whisper_to=message.whisper_to)
            for message in messages
            if message.state is MessageState.LIVE and (message.about, message.whisper_to) != (None, None)
        ],
        derived=derived,
        pins=[_pin(fact, importer) for fact in story_file.pins],
        sheets=[_sheet(sheet, importer) for sheet in story_file.sheets],
        strikes=[
            Strike(message=_id(struck.line), subject=struck.subject, fact=struck.fact, spared=struck.spared)
            for struck in story_file.struck
        ],
    )


def _index(id: int | None) -> int | None:
    return id - 1 if id else None


def _id(index: int | None) -> int:
    return 0 if index is None else index + 1


def _line(message: Message, ids: Mapping[int, int]) -> Line:
    return Line(
        role=message.role,
        speaker=message.speaker,
        text=message.text,
        take=message.take,
        other_takes=message.other_takes,
        take_speakers=message.take_speakers,
        hidden=message.state is MessageState.HIDDEN,
        answers=_index(ids.get(message.answers or 0)),
        about=message.about,
        whisper_to=message.whisper_to,
        at=datetime.fromtimestamp(message.created_at, UTC),
    )


def _spans(derived: Sequence[DerivedText]) -> Iterator[Span]:
    """A span for each chapter and overview, which holds its other views and its journal lines."""
    journals = {(text.last, text.view): text.text for text in derived if text.kind is DerivedKind.JOURNAL}
    by_span: dict[tuple[int, int, bool], dict[str, SpanView]] = defaultdict(dict)
    for text in derived:
        if text.kind in (DerivedKind.CHAPTER, DerivedKind.OVERVIEW):
            journal = None if text.is_overview else journals.get((text.last, text.view))
            by_span[text.first, text.last, text.is_overview][text.view] = SpanView(
                summary=text.text, edited=text.is_edited, journal=None if journal is None else _facts(journal)
            )
    for (first, last, is_overview), views in by_span.items():
        whole = views.pop(WHOLE)
        yield Span(first=first - 1, last=last - 1, overview=is_overview, views=views, **dict(whole))


def _facts(journal: str) -> tuple[JournalFact, ...]:
    return tuple(JournalFact(subject=line.subject, fact=line.fact, line=line.message - 1) for line in unpack(journal))


def _derived_texts(span: Span, importer: int) -> Iterator[DerivedText]:
    kind = DerivedKind.OVERVIEW if span.overview else DerivedKind.CHAPTER
    for view, texts in {**span.views, WHOLE: span}.items():
        summary = DerivedText(
            kind=kind,
            first=_id(span.first),
            last=_id(span.last),
            text=texts.summary,
            tokens=count_tokens(texts.summary or ""),
            view=view,
        )
        if texts.edited and texts.summary:
            summary = replace(summary, editor=importer, edited_text=texts.summary, writers=(importer,))
        yield summary
        if texts.journal is not None and not span.overview:
            lines = [
                JournalLine(subject=fact.subject, fact=fact.fact, message=_id(fact.line)) for fact in texts.journal
            ]
            yield DerivedText(
                kind=DerivedKind.JOURNAL, first=summary.first, last=summary.last, text=pack(lines), view=view
            )


def _cast_member(saved: SavedCastMember, importer: int) -> CastMember:
    return CastMember(
        id=saved.id,
        character=0,
        role=saved.role,
        joined=_id(saved.joined),
        intro=saved.intro,
        intro_author=importer if saved.intro else None,
    )


def _message(line: Line, id: int, importer: int, usual_names: Mapping[Role, str]) -> Message:
    now = time.time()
    message = Message(
        id=id,
        role=line.role,
        speaker=line.speaker or usual_names.get(line.role, ""),
        text="",
        author=importer,
        state=MessageState.HIDDEN if line.hidden else MessageState.LIVE,
        take=line.take,
        other_takes=line.other_takes,
        take_speakers=line.take_speakers,
        answers=_id(line.answers) or None,
        about=line.about,
        whisper_to=line.whisper_to,
        created_at=min(line.at.timestamp(), now) if line.at else now,
    )
    return with_text(message, line.text)


def _pin(fact: PinnedFact, importer: int) -> Pin:
    # A file does not say when a fact was pinned, so a fork from an earlier message must not know it.
    message = _id(fact.line) or None
    return Pin(id=0, text=fact.text, author=importer, message=message, since=message or END, witnesses=fact.witnesses)


def _sheet(sheet: WrittenSheet, importer: int) -> Sheet:
    return Sheet(
        key=subject_key(sheet.subject),
        subject=sheet.subject,
        text=sheet.text,
        author=importer,
        since=_id(sheet.after),
        witnesses=sheet.witnesses,
    )
