"""Writes a story, or one stretch of it, as an archive."""

from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel

from bot.library.formats.archive.layout import (
    HOW_TO_JOIN,
    STORED_APART,
    VERSION,
    Meta,
    SummaryRow,
    can_stand_alone,
    describe_part,
    portrait_name,
)
from bot.library.formats.story_file import StoryFile
from bot.library.formats.zips import pack

_NOT_IN_META: dict[str, Any] = dict.fromkeys(STORED_APART, True) | {"cast": {"__all__": {"portrait"}}}
_PREVIOUSLY_LENGTH = 4000


def write_archive(story_file: StoryFile, stretch: range) -> bytes:
    """A zip of the story's setup and of the lines in `stretch`."""
    earlier = [span.summary for span in story_file.chapters if span.last < stretch.start and not span.overview]
    meta = Meta(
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
        SummaryRow(type="summary", position=position, **span.model_dump())
        for position, span in enumerate(story_file.chapters)
        if span.last in stretch
    ]
    files = {
        "meta.json": meta.model_dump_json(indent=2, exclude={"session": _NOT_IN_META}).encode(),
        "messages.jsonl": _jsonl([*summaries, *story_file.lines[tail : stretch.stop]]),
        **history,
    }
    portraits = [story_file.portrait, *(saved.portrait for saved in story_file.cast[1:])]
    files |= {portrait_name(index): portrait for index, portrait in enumerate(portraits) if portrait}
    if len(stretch) < len(story_file.lines):
        alone = " It can be imported alone." if can_stand_alone(meta) else ""
        files["README.txt"] = f"{describe_part(meta)}{alone} {HOW_TO_JOIN}\n".encode()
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
