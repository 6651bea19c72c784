"""Who plays in a session, and as whom."""

from bot.records import Persona, Player, Seat, TableRole
from bot.storage.database import Queries, Row

HAS_CHARACTER = """(has_character OR EXISTS (
    SELECT 1 FROM messages WHERE author = players.member AND session = players.session AND role = 'player'
))"""


class PlayerQueries(Queries):
    """The players of sessions, and the personas that members have saved. A session holds copies of those."""

    async def of(self, session: str) -> dict[int, Player]:
        """A session's players by member, in the order in which they came."""
        rows = await self._sql.rows(
            f"""SELECT member, name, seat, role, persona_name, persona_description, {HAS_CHARACTER} AS has_character
            FROM players WHERE session = ? ORDER BY joined""",
            session,
        )
        return {row["member"]: _player(row) for row in rows}

    async def set_seat(self, session: str, member: int, name: str, seat: Seat) -> None:
        """Add a member or change their seat. They keep the name they had, and only a player stays a game master."""
        await self._sql.run(
            """INSERT INTO players (session, member, name, seat, joined)
            VALUES (:session, :member, :name, :seat,
                (SELECT coalesce(max(joined), 0) + 1 FROM players WHERE session = :session))
            ON CONFLICT DO UPDATE SET seat = :seat, name = iif(name = '', :name, name),
                role = iif(:seat = 'playing', role, 'player')""",
            session=session,
            member=member,
            name=name,
            seat=seat,
        )

    async def set_role(self, session: str, member: int, role: TableRole) -> None:
        await self._sql.run("UPDATE players SET role = ? WHERE session = ? AND member = ?", role, session, member)

    async def copy(self, source: str, copy: str, *, keep_seats: bool) -> None:
        """Copy a session's players. Without `keep_seats`, nobody plays in the copy yet, or is its game master."""
        await self._sql.run(
            f"""INSERT INTO players
                (session, member, name, seat, role, persona_name, persona_description, joined, has_character)
            SELECT :copy, member, name, iif(:keep_seats OR seat = 'removed', seat, 'watching'),
                iif(:keep_seats, role, 'player'), persona_name, persona_description, joined, {HAS_CHARACTER}
            FROM players WHERE session = :source""",
            copy=copy,
            keep_seats=keep_seats,
            source=source,
        )

    async def set_persona(self, session: str, member: int, persona: Persona | None, *, chosen: bool = True) -> None:
        """Set whom a member plays, or with None their default. A `chosen` persona puts them in the story."""
        played = persona or await self.default_persona(member)
        await self._sql.run(
            """UPDATE players SET persona_name = :name, persona_description = :description,
                has_character = has_character OR :chosen
            WHERE session = :session AND member = :member""",
            name=played.name if played else None,
            description=played.description if played else None,
            chosen=chosen and bool(persona),
            session=session,
            member=member,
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
        return [Persona(**dict(row)) for row in rows]

    async def save_persona(self, member: int, persona: Persona, replacing: str | None = None) -> None:
        """Save a persona over the one named `replacing`, or else over its namesake."""
        await self._sql.run(
            """INSERT INTO personas (member, name, description) VALUES (:member, :old_name, :description)
            ON CONFLICT DO UPDATE SET name = :name, description = :description""",
            member=member,
            old_name=replacing or persona.name,
            name=persona.name,
            description=persona.description,
        )

    async def delete_persona(self, member: int, name: str) -> None:
        await self._sql.run("DELETE FROM personas WHERE member = ? AND name = ?", member, name)

    async def default_persona(self, member: int) -> Persona | None:
        row = await self._sql.row("SELECT name, description FROM personas WHERE member = ? AND is_default", member)
        return Persona(**dict(row)) if row else None

    async def set_default_persona(self, member: int, persona: Persona | None) -> None:
        """Set or clear a member's default. The former one stays among their saved personas."""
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
