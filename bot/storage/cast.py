"""Which characters are in a session's cast. They are read with the session."""

import json
from collections.abc import Iterable
from dataclasses import asdict

from bot.records import CastMember, CastRole
from bot.storage.database import Queries, insert_into

# A session's cast as one JSON column of a query on `sessions`.
CAST_COLUMN = """(
    SELECT json_group_array(json_object(
        'id', id, 'character', character, 'role', role, 'joined', joined, 'intro', intro, 'intro_author', intro_author,
        'portrait_url', portrait_url
    )) FROM (SELECT * FROM cast_members WHERE session = sessions.id ORDER BY place)
)"""


class CastQueries(Queries):
    """Adds, changes and removes cast members."""

    async def add(self, session: str, cast: Iterable[CastMember]) -> None:
        """Store cast members without their portraits, since each thread that a session enters gets its own."""
        statement = insert_into("cast_members", "session, id, character, role, joined, intro, intro_author")
        await self._sql.run_many(statement, [asdict(cast_member) | {"session": session} for cast_member in cast])

    async def save(self, session: str, cast_member: CastMember) -> None:
        await self._sql.run(
            """UPDATE cast_members SET character = :character, role = :role, joined = :joined, intro = :intro,
                intro_author = :intro_author
            WHERE session = :session AND id = :id""",
            session=session,
            **asdict(cast_member),
        )

    async def set_portrait_url(self, session: str, id: int, url: str | None) -> None:
        await self._sql.run("UPDATE cast_members SET portrait_url = ? WHERE session = ? AND id = ?", url, session, id)

    async def remove(self, session: str, id: int) -> None:
        await self._sql.run("DELETE FROM cast_members WHERE session = ? AND id = ?", session, id)


def read_cast(column: str) -> tuple[CastMember, ...]:
    """The cast in a CAST_COLUMN."""
    return tuple(CastMember(**fields | {"role": CastRole(fields["role"])}) for fields in json.loads(column))
