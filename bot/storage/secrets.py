"""The secrets of sessions."""

from bot.records import Secret
from bot.storage.database import Queries, from_json, to_json


class SecretQueries(Queries):
    """Reads and writes a session's one secret."""

    async def of(self, session: str) -> Secret | None:
        row = await self._sql.row("SELECT text, author, writers FROM secrets WHERE session = ?", session)
        if not row:
            return None
        return Secret(text=row["text"], author=row["author"], writers=from_json(row["writers"]))

    async def save(self, session: str, secret: Secret) -> None:
        await self._sql.run(
            "INSERT OR REPLACE INTO secrets (session, text, author, writers) VALUES (?, ?, ?, ?)",
            session,
            secret.text,
            secret.author,
            to_json(secret.writers),
        )

    async def copy(self, source: str, copy: str) -> None:
        secret = await self.of(source)
        if secret:
            await self.save(copy, secret)

    async def delete(self, session: str) -> None:
        await self._sql.run("DELETE FROM secrets WHERE session = ?", session)
