"""Who plays in a session, and as whom."""

from bot.records import Persona, Player, Seat
from bot.storage.database import Queries


class PlayerQueries(Queries):
    async def of(self, session: str) -> dict[int, Player]:
        """By member, in the order in which they came."""
        rows = await self._sql.rows(
            """SELECT member, players.name, seat, coalesce(persona_name, personas.name),
                coalesce(persona_description, personas.description)
            FROM players LEFT JOIN personas USING (member) WHERE session = ? ORDER BY joined""",
            session,
        )
        return {
            member: Player(member, name, Seat(seat), Persona(persona, description) if persona else None)
            for member, name, seat, persona, description in rows
        }

    async def seat(self, session: str, member: int, name: str, seat: Seat) -> None:
        """A member who has been there before keeps their name."""
        await self._sql.run(
            """INSERT INTO players (session, member, name, seat, joined)
            VALUES (?1, ?2, ?3, ?4, (SELECT coalesce(max(joined), 0) + 1 FROM players WHERE session = ?1))
            ON CONFLICT DO UPDATE SET seat = ?4, name = iif(name = '', ?3, name)""",
            *(session, member, name, seat),
        )

    async def copy(self, source: str, copy: str, *, keep_seats: bool) -> None:
        await self._sql.run(
            """INSERT INTO players SELECT ?, member, name, iif(? OR seat = 'removed', seat, 'watching'), persona_name,
                persona_description, joined FROM players WHERE session = ?""",
            *(copy, keep_seats, source),
        )

    async def set_persona(self, session: str, member: int, persona: Persona | None) -> None:
        await self._sql.run(
            "UPDATE players SET persona_name = ?, persona_description = ? WHERE session = ? AND member = ?",
            *(persona and persona.name, persona and persona.description, session, member),
        )

    async def default_persona(self, member: int) -> Persona | None:
        rows = await self._sql.rows("SELECT name, description FROM personas WHERE member = ?", member)
        return Persona(*rows[0]) if rows else None

    async def set_default_persona(self, member: int, persona: Persona | None) -> None:
        await self._sql.run("DELETE FROM personas WHERE member = ?", member)
        if persona:
            await self._sql.run("INSERT INTO personas VALUES (?, ?, ?)", member, persona.name, persona.description)
