"""Keeps a line that was struck out from coming back, in the same words or in others."""

import hashlib
from collections.abc import Iterable

from bot.records import DerivedText, JournalLine, Strike
from bot.story.journal.lines import MOST_LINES
from bot.story.journal.subjects import subject_key


def strike_of(line: JournalLine, neighbours: Iterable[JournalLine]) -> Strike:
    """The record of striking a line. It spares the other lines that say something of that subject from that message."""
    siblings = [other for other in neighbours if other != line and _origin(other) == _origin(line)]
    return Strike(
        message=line.message,
        subject=_digest(subject_key(line.subject)),
        fact=_digest(line.fact),
        spared=tuple(dict.fromkeys(_digest(sibling.fact) for sibling in siblings))[:MOST_LINES],
    )


def without_struck(chapter: DerivedText, lines: Iterable[JournalLine], strikes: Iterable[Strike]) -> list[JournalLine]:
    """A chapter's lines that stand. A strike holds for its own chapter, as what was false then may come true."""
    own = [strike for strike in strikes if chapter.first <= strike.message <= chapter.last]
    return [line for line in lines if not any(_strikes_out(strike, line) for strike in own)]


def line_id(line: JournalLine) -> str:
    """A short name for a line, by which a front end can offer it."""
    return _digest(f"{line.message} {line.subject} {line.fact}")


def _strikes_out(strike: Strike, line: JournalLine) -> bool:
    if strike.subject != _digest(subject_key(line.subject)):
        return False
    fact = _digest(line.fact)
    return fact == strike.fact or (line.message == strike.message and fact not in strike.spared)


def _origin(line: JournalLine) -> tuple[str, int]:
    return subject_key(line.subject), line.message


def _digest(text: str) -> str:
    """Only digests are kept, so that a strike holds nobody's words."""
    return hashlib.blake2b(text.casefold().strip(" .").encode(), digest_size=6).hexdigest()
