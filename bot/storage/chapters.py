"""Spans of the transcript that have left the prompt, and their summaries."""

import json
from collections.abc import Iterable

from bot.records import Chapter
from bot.storage.database import Queries


class ChapterQueries(Queries):
    """Reads and writes chapters and overviews."""

    async def of(self, session: str) -> list[Chapter]:
        return await self._select("session = ?", session)

    async def among(self, ids: Iterable[int]) -> list[Chapter]:
        return await self._select("id IN (SELECT value FROM json_each(?))", json.dumps(list(ids)))

    async def add(self, session: str, chapters: Iterable[Chapter]) -> None:
        await self._sql.run_many(
            "INSERT INTO chapters (session, first, last, overview, summary, tokens) VALUES (?, ?, ?, ?, ?, ?)",
            [(session, c.first, c.last, c.overview, c.summary, c.tokens) for c in chapters],
        )

    async def summarise(self, id: int, summary: str, tokens: int) -> None:
        await self._sql.run("UPDATE chapters SET summary = ?, tokens = ? WHERE id = ?", summary, tokens, id)

    async def delete(self, id: int) -> None:
        await self._sql.run("DELETE FROM chapters WHERE id = ?", id)

    async def reopen(self, session: str, message: int) -> None:
        """Bring that message, and all after it, back into the prompt."""
        await self._sql.run("DELETE FROM chapters WHERE session = ? AND last >= ?", session, message)

    async def _select(self, condition: str, value: str) -> list[Chapter]:
        rows = await self._sql.rows(
            f"SELECT id, first, last, overview, summary, tokens FROM chapters WHERE {condition} ORDER BY last, id",
            value,
        )
        return [Chapter(id, first, last, bool(overview), *rest) for id, first, last, overview, *rest in rows]
