"""Which thread a session is in, and which it has left."""

from dataclasses import asdict

from bot.records import Thread
from bot.storage.database import Queries, Row

COLUMNS = "id, session, seen, name_digest"


class ThreadQueries(Queries):
    """Reads and writes what is known of a front end's threads."""

    async def get(self, id: int) -> Thread | None:
        row = await self._sql.row(f"SELECT {COLUMNS} FROM threads WHERE id = ?", id)
        return _thread(row) if row else None

    async def of_session(self, session: str) -> list[Thread]:
        """The thread that a session is in, and those that it has left."""
        return list(map(_thread, await self._sql.rows(f"SELECT {COLUMNS} FROM threads WHERE session = ?", session)))

    async def current(self) -> list[Thread]:
        """The threads that have a session in them. The bot's own replies count as seen."""
        rows = await self._sql.rows(
            """SELECT threads.id, session, name_digest,
                max(seen, (SELECT coalesce(max(id), 0) FROM anchors WHERE thread = threads.id)) AS seen
            FROM threads JOIN sessions ON sessions.thread = threads.id"""
        )
        return list(map(_thread, rows))

    async def enter(self, thread: Thread) -> None:
        """Move the thread's session into it. A session that was there is left without a thread."""
        await self._sql.run("UPDATE sessions SET thread = NULL, asked_by = NULL WHERE thread = ?", thread.id)
        await self._sql.run("UPDATE sessions SET thread = :id, last_thread = :id WHERE id = :session", **asdict(thread))
        await self._sql.run(
            f"INSERT OR REPLACE INTO threads ({COLUMNS}) VALUES (:id, :session, :seen, :name_digest)",
            **asdict(thread),
        )

    async def mark_seen(self, id: int, post: int) -> None:
        await self._sql.run("UPDATE threads SET seen = max(seen, ?) WHERE id = ?", post, id)

    async def mark_named(self, id: int, name_digest: str) -> None:
        await self._sql.run("UPDATE threads SET name_digest = ? WHERE id = ?", name_digest, id)

    async def round_line(self, id: int) -> int | None:
        """The id of the thread's message that says whom the round is waiting for."""
        line: int | None = await self._sql.value("SELECT round_line FROM threads WHERE id = ?", id)
        return line

    async def set_round_line(self, id: int, line: int | None) -> None:
        await self._sql.run("UPDATE threads SET round_line = ? WHERE id = ?", line, id)

    async def forget(self, id: int) -> None:
        """Drop a thread that has been deleted. Its session stays, without one."""
        await self._sql.run("UPDATE sessions SET thread = NULL, asked_by = NULL WHERE thread = ?", id)
        await self._sql.run("DELETE FROM anchors WHERE thread = ?", id)
        await self._sql.run("DELETE FROM threads WHERE id = ?", id)


def _thread(row: Row) -> Thread:
    return Thread(**dict(row))
