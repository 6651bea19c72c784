"""Tells a backlog, which gets only a share of the day's tokens, from the summaries of a story in play."""

import time

from cachetools import LRUCache

from bot.records import END, WHOLE, DerivedKind, DerivedText, Session
from bot.storage.store import Transaction
from bot.story.daily_limits import DAY

FEW_DUE = 3  # as many summaries as an edit or two leaves to be written
MOST_WRITES = 30  # a day in one session, which play alone does not reach


class Backlog:
    """Decides which summaries are part of a backlog: those of imported text or endless edits, and an old journal."""

    def __init__(self) -> None:
        self._writes: LRUCache[tuple[str, float], int] = LRUCache(10_000)  # by session and day

    async def includes(self, db: Transaction, session: Session, text: DerivedText, chapters_due: int) -> bool:
        """Whether a text is part of a backlog, when so many chapters lack one."""
        if not await is_played(db, session):
            return True
        is_old_journal = text.kind is DerivedKind.JOURNAL and text.last + 1 < session.live_from
        if chapters_due > FEW_DUE and is_old_journal:
            return True
        if chapters_due > FEW_DUE and not await is_played(db, session, before=text.last + 1):
            return True
        return self._writes.get(_today(session), 0) >= MOST_WRITES

    def count(self, session: Session, text: DerivedText) -> None:
        """Note that a text is being written. Only summaries of the whole count, as the others follow from those."""
        if text.kind is not DerivedKind.JOURNAL and text.view == WHOLE:
            self._writes[_today(session)] = self._writes.get(_today(session), 0) + 1


def _today(session: Session) -> tuple[str, float]:
    return session.id, time.time() // DAY


async def is_played(db: Transaction, session: Session, before: int = END) -> bool:
    """Whether the last message before that id was written in this session. An imported or forked one is older."""
    last = await db.messages.last(session.id, before)
    return last is None or last.created_at >= session.created_at
