"""Which of a front end's messages show which turn."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import astuple

from bot.records import Anchor
from bot.storage.database import Queries

COLUMNS = "id, thread, webhook, start, stop"


class AnchorQueries(Queries):
    async def turn(self, id: int) -> tuple[str, int] | None:
        """The session and the message that an anchor shows."""
        rows = await self._sql.rows(
            "SELECT session, message FROM anchors JOIN messages ON messages.id = message WHERE anchors.id = ?", id
        )
        return (rows[0][0], rows[0][1]) if rows else None

    async def of(self, message: int, thread: int | None) -> list[Anchor]:
        statement = f"SELECT {COLUMNS} FROM anchors WHERE message = ? AND +thread = ? ORDER BY id"
        return [Anchor(*row) for row in await self._sql.rows(statement, message, thread)]

    async def get(self, id: int) -> Anchor | None:
        rows = await self._sql.rows(f"SELECT {COLUMNS} FROM anchors WHERE id = ?", id)
        return Anchor(*rows[0]) if rows else None

    async def first_of_each(self, messages: Iterable[int]) -> dict[int, Anchor]:
        rows = await self._sql.rows(
            f"""SELECT message, {COLUMNS} FROM anchors WHERE message IN (SELECT value FROM json_each(?))
            ORDER BY id DESC""",
            json.dumps(list(messages)),
        )
        return {row[0]: Anchor(*row[1:]) for row in rows}

    async def latest_in(self, thread: int, count: int) -> list[int]:
        return await self._sql.column("SELECT id FROM anchors WHERE thread = ? ORDER BY id DESC LIMIT ?", thread, count)

    async def add(self, message: int, anchors: Sequence[Anchor]) -> None:
        """A message that has been deleted meanwhile gets none."""
        await self._sql.run_many(
            f"INSERT INTO anchors ({COLUMNS}, message) SELECT ?, ?, ?, ?, ?, id FROM messages WHERE id = ?",
            [(*astuple(anchor), message) for anchor in anchors],
        )

    async def replace(self, message: int, thread: int | None, anchors: Sequence[Anchor]) -> None:
        await self._sql.run("DELETE FROM anchors WHERE message = ? AND +thread = ?", message, thread)
        await self.add(message, anchors)

    async def drop_elsewhere(self, message: int, thread: int | None) -> None:
        """For a message whose text has changed: what other threads show of it is no longer its text."""
        await self._sql.run("DELETE FROM anchors WHERE message = ? AND thread IS NOT ?", message, thread)
