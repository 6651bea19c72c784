"""Places in a story's order that are kept for table talk, which an edit can turn into a post."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass

from bot.storage.database import Queries, insert_into

COLUMNS = "id, thread, session, message, author"


@dataclass(frozen=True, slots=True)
class Reservation:
    """The place that a piece of table talk would have in the story. None of its text is kept."""

    id: int  # the front end's, as an anchor's is
    thread: int
    session: str
    message: int  # the id that it would be stored under
    author: int | None


class ReservationQueries(Queries):
    """Reads and writes reservations. A front end's message has a reservation or an anchor, never both."""

    async def add(self, reservation: Reservation) -> None:
        await self._sql.run(f"{insert_into('reservations', COLUMNS)} ON CONFLICT DO NOTHING", **asdict(reservation))

    async def get(self, id: int) -> Reservation | None:
        row = await self._sql.row(f"SELECT {COLUMNS} FROM reservations WHERE id = ?", id)
        return Reservation(**dict(row)) if row else None

    async def delete(self, ids: Iterable[int]) -> None:
        statement = "DELETE FROM reservations WHERE id IN (SELECT value FROM json_each(?))"
        await self._sql.run(statement, json.dumps(list(ids)))
