"""Makes a story of one part of an export, when it is imported without the others."""

from bot.errors import BadFileError
from bot.library.formats.archive.layout import (
    HOW_TO_JOIN,
    Meta,
    can_stand_alone,
    describe_part,
)
from bot.library.formats.story_file import Span, StoryFile


def standing_alone(outline: StoryFile, meta: Meta) -> StoryFile:
    """A stretch as a story of its own, which recalls in outline what came before and knows nothing later."""
    if not can_stand_alone(meta):
        raise BadFileError(f"{describe_part(meta)} Alone, it does not tell who witnessed what. {HOW_TO_JOIN}")
    return outline.model_copy(
        update={
            "chapters": tuple(
                _moved_span(span, meta.start)
                for span in outline.chapters
                if not span.overview or span.first >= meta.start
            ),
            "sheets": tuple(
                sheet.model_copy(update={"after": counted_from(sheet.after, meta.start)})
                for sheet in outline.sheets
                if (sheet.after or 0) < meta.stop
            ),
            "struck": tuple(
                fact.model_copy(update={"line": counted_from(fact.line, meta.start)}) for fact in outline.struck
            ),
            "pins": tuple(
                pin.model_copy(update={"line": counted_from(pin.line, meta.start)})
                for pin in outline.pins
                if pin.line is None or pin.line < meta.stop
            ),
            "recap": f"{outline.recap}\n\n{meta.previously}".strip(),
            "notice": f"{describe_part(meta)} {HOW_TO_JOIN}",
        }
    )


def _moved_span(span: Span, start: int) -> Span:
    journal = span.journal and tuple(
        fact.model_copy(update={"line": fact.line - start}) for fact in span.journal if fact.line >= start
    )
    return span.model_copy(
        update={"first": counted_from(span.first, start) or 0, "last": span.last - start, "journal": journal}
    )


def counted_from(index: int | None, start: int) -> int | None:
    """An index, counted from `start`. One that lies before that gives None."""
    if index is None or index < start:
        return None
    return index - start
