"""Which thread a session is in, and which it has left."""

from dataclasses import astuple

from bot.records import Thread
from bot.storage.database import Queries


class ThreadQueries(Queries):
    async def get(self, id: int) -> Thread | None:
        rows = await self._sql.rows("SELECT * FROM threads WHERE id = ?", id)
        return Thread(*rows[0]) if rows else None

    async def of_session(self, session: str) -> list[Thread]:
        """The one that it is in, and those that it has left."""
        rows = await self._sql.rows(
            "SELECT id, session, seen, name_digest, portrait_url FROM threads WHERE session = ?", session
        )
        return [Thread(*row) for row in rows]

    async def current(self) -> list[Thread]:
        """Those that have a session in them. The bot's own replies count as seen."""
        rows = await self._sql.rows(
            """SELECT threads.id, session,
                max(seen, (SELECT coalesce(max(id), 0) FROM anchors WHERE thread = threads.id)),
                name_digest, portrait_url
            FROM threads JOIN sessions ON sessions.thread = threads.id"""
        )
        return [Thread(*row) for row in rows]

    async def enter(self, thread: Thread) -> None:
        """Make it its session's thread. A session that was there is left without one."""
        await self._sql.run("UPDATE sessions SET thread = NULL, asked_by = NULL WHERE thread = ?", thread.id)
        await self._sql.run(
            "UPDATE sessions SET thread = ?1, last_thread = ?1 WHERE id = ?2", thread.id, thread.session
        )
        await self._sql.run("INSERT OR REPLACE INTO threads VALUES (?, ?, ?, ?, ?)", *astuple(thread))

    async def mark_seen(self, id: int, post: int) -> None:
        await self._sql.run("UPDATE threads SET seen = max(seen, ?) WHERE id = ?", post, id)

    async def mark_named(self, id: int, name_digest: str) -> None:
        await self._sql.run("UPDATE threads SET name_digest = ? WHERE id = ?", name_digest, id)

    async def set_portrait(self, id: int, url: str | None) -> None:
        await self._sql.run("UPDATE threads SET portrait_url = ? WHERE id = ?", url, id)

    async def forget(self, id: int) -> None:
        await self._sql.run("UPDATE sessions SET thread = NULL, asked_by = NULL WHERE thread = ?", id)
        await self._sql.run("DELETE FROM anchors WHERE thread = ?", id)
        await self._sql.run("DELETE FROM threads WHERE id = ?", id)
