"""Who plays in a session, and as whom."""

from bot.records import Persona, Player, Seat, TableRole
from bot.storage.database import Queries, Row

HAS_CHARACTER = """(has_character OR EXISTS (
    SELECT 1 FROM messages WHERE author = players.member AND session = players.session AND role = 'player'
))"""


class PlayerQueries(Queries):
    """The players of sessions, and the personas that members have saved. A session holds copies of those."""

    async def of(self, session: str) -> dict[int, Player]:
        """By member, in the order in which they came."""
        rows = await self._sql.rows(
            f"""SELECT member, name, seat, role, persona_name, persona_description, {HAS_CHARACTER} AS has_character
            FROM players WHERE session = ? ORDER BY joined""",
            session,
        )
        return {row["member"]: _player(row) for row in rows}

    async def seat(self, session: str, member: int, name: str, seat: Seat) -> None:
        """A member who has been there before keeps their name. One who stops playing stops being a game master."""
        await self._sql.run(
            """INSERT INTO players (session, member, name, seat, joined)
            VALUES (?1, ?2, ?3, ?4, (SELECT coalesce(max(joined), 0) + 1 FROM players WHERE session = ?1))
            ON CONFLICT DO UPDATE SET seat = ?4, name = iif(name = '', ?3, name),
                role = iif(?4 = 'playing', role, 'player')""",
            *(session, member, name, seat),
        )

    async def set_role(self, session: str, member: int, role: TableRole) -> None:
        await self._sql.run("UPDATE players SET role = ? WHERE session = ? AND member = ?", role, session, member)

    async def copy(self, source: str, copy: str, *, keep_seats: bool) -> None:
        """Copy a table. Without `keep_seats`, nobody plays in the copy yet, and nobody is its game master."""
        await self._sql.run(
            f"""INSERT INTO players
                (session, member, name, seat, role, persona_name, persona_description, joined, has_character)
            SELECT ?1, member, name, iif(?2 OR seat = 'removed', seat, 'watching'), iif(?2, role, 'player'),
                persona_name, persona_description, joined, {HAS_CHARACTER}
            FROM players WHERE session = ?3""",
            *(copy, keep_seats, source),
        )

    async def set_persona(self, session: str, member: int, persona: Persona | None, *, chosen: bool = True) -> None:
        """None stands for the member's default. A persona that is `chosen` puts their character in the story."""
        played = persona or await self.default_persona(member)
        await self._sql.run(
            """UPDATE players SET persona_name = ?, persona_description = ?, has_character = has_character OR ?
            WHERE session = ? AND member = ?""",
            *(played and played.name, played and played.description, chosen and bool(persona), session, member),
        )

    async def sessions_not_begun(self, member: int) -> list[str]:
        """The sessions where the member has a seat, but no persona and no post."""
        return await self._sql.column(
            f"""SELECT session FROM players
            WHERE member = ? AND seat = 'playing' AND persona_name IS NULL AND NOT {HAS_CHARACTER}""",
            member,
        )

    async def saved_personas(self, member: int) -> list[Persona]:
        rows = await self._sql.rows("SELECT name, description FROM personas WHERE member = ? ORDER BY name", member)
        return [Persona(name, description) for name, description in rows]

    async def save_persona(self, member: int, persona: Persona, replacing: str | None = None) -> None:
        """It takes the place of the one named `replacing`, or else of its namesake."""
        await self._sql.run(
            """INSERT INTO personas (member, name, description) VALUES (?1, ?2, ?4)
            ON CONFLICT DO UPDATE SET name = ?3, description = ?4""",
            *(member, replacing or persona.name, persona.name, persona.description),
        )

    async def delete_persona(self, member: int, name: str) -> None:
        await self._sql.run("DELETE FROM personas WHERE member = ? AND name = ?", member, name)

    async def default_persona(self, member: int) -> Persona | None:
        rows = await self._sql.rows("SELECT name, description FROM personas WHERE member = ? AND is_default", member)
        return Persona(*rows[0]) if rows else None

    async def set_default_persona(self, member: int, persona: Persona | None) -> None:
        """The former default stays among the saved personas."""
        await self._sql.run("UPDATE personas SET is_default = false WHERE member = ?", member)
        if persona:
            await self.save_persona(member, persona)
            await self._sql.run(
                "UPDATE personas SET is_default = true WHERE member = ? AND name = ?", member, persona.name
            )


def _player(row: Row) -> Player:
    return Player(
        member=row["member"],
        name=row["name"],
        seat=Seat(row["seat"]),
        persona=Persona(row["persona_name"], row["persona_description"]) if row["persona_name"] else None,
        has_character=bool(row["has_character"]),
        role=TableRole(row["role"]),
    )
