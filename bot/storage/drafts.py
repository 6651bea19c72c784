"""The one reply of a session that is being written or shown."""

from bot.records import Draft, ReplyKind
from bot.storage.database import Queries


class DraftQueries(Queries):
    async def of(self, session: str) -> Draft | None:
        rows = await self._sql.rows("SELECT message, task, stale FROM drafts WHERE session = ?", session)
        return next((Draft(message, task and ReplyKind(task), bool(stale)) for message, task, stale in rows), None)

    async def open(self, session: str, message: int, task: ReplyKind | None = None) -> None:
        await self._sql.run("INSERT OR REPLACE INTO drafts VALUES (?, ?, ?, false)", session, message, task)

    async def mark_saved(self, session: str) -> bool:
        """False if the reply, or something that it was written from, no longer stands."""
        return bool(
            await self._sql.rows("UPDATE drafts SET task = NULL WHERE session = ? AND NOT stale RETURNING 1", session)
        )

    async def close(self, session: str) -> None:
        await self._sql.run("DELETE FROM drafts WHERE session = ?", session)
