"""Which of a front end's messages show which message of a story."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import NamedTuple

from bot.records import Anchor
from bot.storage.database import Queries, Row
from bot.storage.messages import IS_POST
from bot.storage.partial import PARTIAL

COLUMNS = "id, thread, webhook, start, stop"
RECENT_ANCHORS = 200  # among which a member's last post is looked for


class ShownMessage(NamedTuple):
    """The message of a story that an anchor shows."""

    session: str
    message: int


class AnchorQueries(Queries):
    """Finds the story's message for a front end's, and the other way round."""

    async def shown_message(self, id: int) -> ShownMessage | None:
        row = await self._sql.row(
            f"""SELECT session, message FROM anchors JOIN messages ON messages.id = message
            WHERE anchors.id = ? AND session NOT IN {PARTIAL}""",
            id,
        )
        return ShownMessage(session=row["session"], message=row["message"]) if row else None

    async def of(self, message: int, thread: int | None) -> list[Anchor]:
        """The anchors of a message in that thread, in order."""
        statement = f"SELECT {COLUMNS} FROM anchors WHERE message = ? AND +thread = ? ORDER BY id"
        return list(map(_anchor, await self._sql.rows(statement, message, thread)))

    async def get(self, id: int) -> Anchor | None:
        row = await self._sql.row(f"SELECT {COLUMNS} FROM anchors WHERE id = ?", id)
        return _anchor(row) if row else None

    async def first_of_each(self, messages: Iterable[int]) -> dict[int, Anchor]:
        """For each message, its earliest anchor in any thread, for a link to it."""
        rows = await self._sql.rows(
            f"""SELECT message, {COLUMNS} FROM anchors WHERE message IN (SELECT value FROM json_each(?))
            ORDER BY id DESC""",
            json.dumps(list(messages)),
        )
        return {row["message"]: _anchor(row) for row in rows}

    async def tracked_in(self, thread: int) -> list[int]:
        """The ids of a thread's messages that have an anchor or a reservation."""
        statement = "SELECT id FROM anchors WHERE thread = ?1 UNION ALL SELECT id FROM reservations WHERE thread = ?1"
        return await self._sql.column(statement, thread)

    async def tracked_by(self, session: str, live_from: int, *, verbatim: bool) -> list[Row]:
        """The thread and the id of a story's anchors and reservations, oldest first.

        With `verbatim`, those of the messages from `live_from` on, of what they answer and of what is pinned.
        Without it, all the others.
        """
        return await self._sql.rows(
            """WITH tracked (thread, id, message) AS (
                SELECT thread, anchors.id, message FROM messages JOIN anchors ON message = messages.id
                WHERE session = ?1
                UNION ALL SELECT thread, id, message FROM reservations WHERE session = ?1
            ), quoted (message) AS (
                SELECT answers FROM messages WHERE session = ?1 AND id >= ?2 AND answers IS NOT NULL
                UNION SELECT message FROM pins WHERE session = ?1 AND message IS NOT NULL
            )
            SELECT thread, id FROM tracked WHERE (message >= ?2 OR message IN quoted) = ?3 ORDER BY id""",
            session,
            live_from,
            verbatim,
        )

    async def last_post_was_proxied(self, thread: int, author: int) -> bool:
        """Whether that member's last post, if it is among the thread's recent messages, came through a webhook."""
        statement = f"""SELECT webhook FROM (SELECT * FROM anchors WHERE thread = ? ORDER BY id DESC LIMIT ?) AS recent
            CROSS JOIN messages ON messages.id = message
            WHERE author = ? AND {IS_POST} ORDER BY recent.id DESC LIMIT 1"""
        return await self._sql.value(statement, thread, RECENT_ANCHORS, author) is not None

    async def add(self, message: int, anchors: Sequence[Anchor]) -> None:
        """Store a message's anchors. One that has been deleted meanwhile gets none."""
        await self.add_each((message, anchor) for anchor in anchors)

    async def add_each(self, anchors: Iterable[tuple[int, Anchor]]) -> None:
        """Store anchors of several messages, each given with its message's id."""
        await self._sql.run_many(
            f"""INSERT INTO anchors ({COLUMNS}, message)
            SELECT :id, :thread, :webhook, :start, :stop, id FROM messages WHERE id = :message""",
            (asdict(anchor) | {"message": message} for message, anchor in anchors),
        )

    async def replace(self, message: int, thread: int | None, anchors: Sequence[Anchor]) -> None:
        await self._sql.run("DELETE FROM anchors WHERE message = ? AND +thread = ?", message, thread)
        await self.add(message, anchors)

    async def drop_elsewhere(self, message: int, thread: int | None) -> None:
        """Drop a message's anchors in other threads, which no longer show its text once that has changed."""
        await self._sql.run("DELETE FROM anchors WHERE message = ? AND thread IS NOT ?", message, thread)


def _anchor(row: Row) -> Anchor:
    return Anchor(id=row["id"], thread=row["thread"], webhook=row["webhook"], start=row["start"], stop=row["stop"])
