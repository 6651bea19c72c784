"""Tells a backlog, which gets only a share of the day's tokens, from the summaries of a story in play."""

import time

from cachetools import LRUCache

from bot.records import Chapter, Session
from bot.storage.messages import END
from bot.storage.store import Transaction
from bot.story.spending import DAY

FEW_DUE = 3  # as many summaries as an edit or two leaves to be written
MOST_WRITES = 30  # a day in one session, which play alone does not reach


class Backlog:
    """Decides which summaries are part of a backlog: those of imported text, and those of endless edits."""

    def __init__(self) -> None:
        self._writes: LRUCache[tuple[str, float], int] = LRUCache(10_000)  # by session and day

    async def includes(self, db: Transaction, session: Session, chapter: Chapter, due: int) -> bool:
        """Count a summary that is about to be written, one of `due` in all. True if it is part of a backlog."""
        if not await is_played(db, session):
            return True
        if due > FEW_DUE and not await is_played(db, session, before=chapter.last + 1):
            return True
        key = session.id, time.time() // DAY
        self._writes[key] = self._writes.get(key, 0) + 1
        return self._writes[key] > MOST_WRITES


async def is_played(db: Transaction, session: Session, before: int = END) -> bool:
    """Whether the last message before that id was written in this session. An imported or forked one is older."""
    last = await db.messages.last(session.id, before)
    return last is None or last.created_at >= session.created_at
