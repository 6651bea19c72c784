"""Picks, from all that has been derived, the texts that were made from just what one character witnessed.

Where chapters and overviews begin and end is the same for everyone. Each has a text for the whole story, and one more
for every distinct part of it that some character saw. So coming and going costs a call a chapter, however often.
"""

from collections.abc import Sequence

from bot.records import WHOLE, DerivedKind, DerivedText
from bot.story.cast.witnessing import Witness

SUMMARIES = (DerivedKind.CHAPTER, DerivedKind.OVERVIEW)


def summaries_for(witness: Witness, derived: Sequence[DerivedText]) -> list[DerivedText]:
    """The chapters and overviews of which the witness saw anything. One that is missing in their view has no text."""
    wholes = [text for text in derived if text.kind in SUMMARIES and text.view == WHOLE]
    if not witness.missed:
        return wholes
    stored = _by_span(derived)
    summaries = []
    for whole in wholes:
        view = witness.view(whole.first, whole.last)
        if view is not None:
            summaries.append(_stored_or_blank(stored, whole.kind, whole, view))
    return summaries


def journal_for(summaries: Sequence[DerivedText], derived: Sequence[DerivedText]) -> list[DerivedText]:
    """The journal's text for each of those chapters, in the same view."""
    stored = _by_span(derived)
    chapters = [summary for summary in summaries if not summary.is_overview]
    return [_stored_or_blank(stored, DerivedKind.JOURNAL, chapter, chapter.view) for chapter in chapters]


def carried_view(cast_member: int) -> str:
    """The view of a recap that was written for that cast member alone."""
    return f"carried for {cast_member}"


_Key = tuple[DerivedKind, int, int, str]


def _by_span(derived: Sequence[DerivedText]) -> dict[_Key, DerivedText]:
    return {(text.kind, text.first, text.last, text.view): text for text in derived}


def _stored_or_blank(stored: dict[_Key, DerivedText], kind: DerivedKind, span: DerivedText, view: str) -> DerivedText:
    return stored.get((kind, span.first, span.last, view)) or DerivedText(
        kind=kind, first=span.first, last=span.last, view=view
    )
