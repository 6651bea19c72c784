"""Sessions that are being stored or deleted over many transactions, so that other stories' turns can go between.

Nobody sees a partial session. So a copy appears, and a deleted story vanishes, in a single transaction all the same.
"""

import json
from collections.abc import Iterator, Sequence
from typing import TypeVar

from bot.storage.database import Queries
from bot.storage.entries import DROP_UNUSED

T = TypeVar("T")

SLICE_ROWS = 500  # some 10 ms of work
PARTIAL = "(SELECT id FROM sessions WHERE is_partial)"
LARGE_TABLES = ("messages", "derived", "sessions")  # deleted in slices, in this order; other rows follow by cascade


def slices(rows: Sequence[T]) -> Iterator[Sequence[T]]:
    """Those rows, in parts that are short enough for one transaction."""
    for start in range(0, len(rows), SLICE_ROWS):
        yield rows[start : start + SLICE_ROWS]


class PartialQueries(Queries):
    """Marks sessions as partial, and later either completes or deletes them."""

    async def begin(self, session: str) -> None:
        """Hide a new session while it is filled. Only for use within `Store.bulk_work`."""
        await self._sql.run("UPDATE sessions SET is_partial = true WHERE id = ?", session)

    async def finish(self, session: str) -> None:
        """Make a session visible, now that it is complete."""
        await self._sql.run("UPDATE sessions SET is_partial = false WHERE id = ?", session)

    async def discard(self, sessions: Sequence[str]) -> None:
        """Hide these sessions until they are deleted, and free their threads and library entries."""
        listed = "(SELECT value FROM json_each(?))"
        for statement in (
            f"""UPDATE sessions SET is_partial = true, thread = NULL, world = NULL, attached_worlds = '[]', rules = '[]'
            WHERE id IN {listed}""",
            f"DELETE FROM threads WHERE session IN {listed}",
            f"DELETE FROM cast_members WHERE session IN {listed}",
        ):
            await self._sql.run(statement, json.dumps(sessions))

    async def delete_slice(self) -> bool:
        """Delete some rows of the partial sessions. False if there were none."""
        if not await self._sql.value(f"SELECT EXISTS {PARTIAL}"):
            return False
        for table in LARGE_TABLES:
            session = "id" if table == "sessions" else "session"
            some_rows = f"SELECT id FROM {table} WHERE {session} IN {PARTIAL} LIMIT {SLICE_ROWS}"
            await self._sql.run(f"DELETE FROM {table} WHERE id IN ({some_rows})")
            if await self._sql.value("SELECT changes()"):
                break
        if table == "sessions":
            await self._sql.run(DROP_UNUSED)
        return True
