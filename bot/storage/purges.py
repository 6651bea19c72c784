"""What bulk deletes took, for as long as it can be restored."""

from bot.storage.database import Queries


class PurgeQueries(Queries):
    """Keeps the text of each purged message, under the batch that took it."""

    async def text_of(self, message: int) -> str | None:
        text: str | None = await self._sql.value("SELECT text FROM purges WHERE message = ?", message)
        return text

    async def add(self, message: int, batch: int, at: float, text: str) -> None:
        statement = "INSERT OR REPLACE INTO purges (message, batch, purged_at, text) VALUES (?, ?, ?, ?)"
        await self._sql.run(statement, message, batch, at, text)

    async def of(self, session: str, batch: int, since: float) -> dict[int, str]:
        """By message: the text that a batch took, unless that was before `since`."""
        rows = await self._sql.rows(
            """SELECT message, purges.text FROM purges CROSS JOIN messages ON messages.id = message
            WHERE session = ? AND batch = ? AND purged_at >= ?""",
            session,
            batch,
            since,
        )
        return {row["message"]: row["text"] for row in rows}

    async def expire(self, before: float) -> bool:
        """Delete for good what was purged before that time, and say whether there was anything."""
        expired = await self._sql.column("DELETE FROM purges WHERE purged_at < ? RETURNING message", before)
        if expired:
            await self._sql.run_many(
                "DELETE FROM messages WHERE id = ? AND state = 'purged'", [(id,) for id in expired]
            )
        return bool(expired)
