"""The one reply of a session that is being written or shown."""

from bot.records import Draft, ReplyKind
from bot.storage.database import Queries


class DraftQueries(Queries):
    """Opens and closes drafts. A session has one at most."""

    async def of(self, session: str) -> Draft | None:
        row = await self._sql.row("SELECT message, task FROM drafts WHERE session = ?", session)
        if not row:
            return None
        return Draft(message=row["message"], kind=row["task"] and ReplyKind(row["task"]))

    async def open(self, session: str, message: int, kind: ReplyKind | None = None) -> None:
        statement = "INSERT OR REPLACE INTO drafts (session, message, task) VALUES (?, ?, ?)"
        await self._sql.run(statement, session, message, kind)

    async def mark_saved(self, session: str) -> bool:
        """Note that the reply's text is stored. False if the reply has been deleted meanwhile."""
        return bool(await self._sql.rows("UPDATE drafts SET task = NULL WHERE session = ? RETURNING 1", session))

    async def close(self, session: str) -> None:
        await self._sql.run("DELETE FROM drafts WHERE session = ?", session)
