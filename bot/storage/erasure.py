"""What goes when a session, a member, a channel or a server is erased."""

import json
from dataclasses import astuple, dataclass
from typing import Any

from bot.storage.database import Queries
from bot.storage.entries import DROP_UNUSED, IN_PLAY

# What a member's erasure does to each table, in this order. Every table needs a rule here or a place in DERIVED.
MEMBER_RULES = {
    "sessions": (
        """DELETE FROM sessions WHERE owner = ?1
            AND NOT EXISTS (SELECT 1 FROM players WHERE session = sessions.id AND member != ?1 AND seat = 'playing')
            AND NOT EXISTS (SELECT 1 FROM messages WHERE session = sessions.id AND author != ?1)""",
        """UPDATE sessions SET owner = (
            SELECT member FROM players WHERE session = sessions.id AND member != ?1 AND seat = 'playing' ORDER BY joined
        ) WHERE owner = ?1""",
        "UPDATE sessions SET note = '', note_author = NULL WHERE note_author = ?1",
        "UPDATE sessions SET recap = '' WHERE id IN (SELECT session FROM recap_authors WHERE member = ?1)",
        "UPDATE sessions SET asked_by = NULL WHERE asked_by = ?1",
    ),
    "recap_authors": ("DELETE FROM recap_authors WHERE member = ?1",),
    "messages": ("DELETE FROM messages WHERE author = ?1",),
    "pins": ("DELETE FROM pins WHERE ?1 IN (author, quoted)",),
    "players": (
        "DELETE FROM players WHERE member = ?1 AND seat != 'removed'",
        # Erasure is no way back into a session that they were removed from.
        "UPDATE players SET name = '', persona_name = NULL, persona_description = NULL WHERE member = ?1",
    ),
    "personas": ("DELETE FROM personas WHERE member = ?1",),
    "selections": ("DELETE FROM selections WHERE member = ?1",),
    "entries": (
        f"DELETE FROM entries WHERE author = ?1 AND id NOT IN {IN_PLAY}",
        "UPDATE entries SET author = NULL WHERE author = ?1",
    ),
}
# These follow their session or message, by foreign key or trigger.
DERIVED = {"anchors", "chapters", "drafts", "purges", "threads", "tombstones"}

# The sessions that hold something of a member's.
TOUCHED_BY_MEMBER = """
    SELECT session FROM messages WHERE author = ?1 UNION SELECT session FROM players WHERE member = ?1
    UNION SELECT session FROM recap_authors WHERE member = ?1
    UNION SELECT id FROM sessions WHERE ?1 IN (owner, note_author)
    UNION SELECT id FROM sessions WHERE channel IN (SELECT channel FROM pins WHERE author = ?1)
"""

MEMBER_DATA = {
    "posts": "SELECT session, speaker, text, other_takes, state, created_at FROM messages WHERE author = ?",
    "sessions": "SELECT session, name, seat, persona_name, persona_description FROM players WHERE member = ?",
    "notes": "SELECT id AS session, note FROM sessions WHERE note_author = ? AND note != ''",
    "pins": "SELECT session, channel, iif(coalesce(quoted, ?1) = ?1, text, NULL) AS text FROM pins WHERE author = ?1",
    "personas": "SELECT name, description FROM personas WHERE member = ?",
    "selections": """SELECT channel, (SELECT name FROM entries WHERE id = character) AS character,
        (SELECT name FROM entries WHERE id = world) AS world, model FROM selections WHERE member = ?""",
    "library": "SELECT kind, name, body FROM entries WHERE author = ?",
}


@dataclass(frozen=True, slots=True)
class OfSessions:
    ids: tuple[str, ...]
    unused_since: float = float("inf")  # spares one that has been played since it was listed


@dataclass(frozen=True, slots=True)
class OfChannel:
    id: int


@dataclass(frozen=True, slots=True)
class OfMember:
    id: int


@dataclass(frozen=True, slots=True)
class OfServer:
    pass


Target = OfSessions | OfChannel | OfMember | OfServer


@dataclass(frozen=True, slots=True)
class Tally:
    sessions: int = 0
    messages: int = 0
    summaries: int = 0
    pins: int = 0
    personas: int = 0
    selections: int = 0
    entries: int = 0

    def __bool__(self) -> bool:
        return any(astuple(self))


class Erasure(Queries):
    async def touched(self, target: Target) -> list[str]:
        """The sessions that it deletes or changes."""
        match target:
            case OfSessions(ids, since):
                statement = "SELECT id FROM sessions WHERE id IN (SELECT value FROM json_each(?)) AND used_at < ?"
                return await self._sql.column(statement, json.dumps(ids), since)
            case OfChannel(channel):
                return await self._sql.column("SELECT id FROM sessions WHERE channel = ?", channel)
            case OfMember(member):
                return await self._sql.column(TOUCHED_BY_MEMBER, member)
            case OfServer():
                return await self._sql.column("SELECT id FROM sessions")

    async def erase(self, target: Target) -> Tally:
        before = await self._census()
        if isinstance(target, OfMember):
            await self._erase_member(target.id)
        else:
            await self._sql.run_many("DELETE FROM sessions WHERE id = ?", [(id,) for id in await self.touched(target)])
        if isinstance(target, OfChannel):
            for table in ("pins", "selections"):
                await self._sql.run(f"DELETE FROM {table} WHERE channel = ?", target.id)
        if isinstance(target, OfServer):
            for table in MEMBER_RULES:
                await self._sql.run(f"DELETE FROM {table}")
        await self._sql.run(DROP_UNUSED)
        await self._sql.run("INSERT INTO tombstones (corpus) VALUES (NULL)")
        return Tally(*(was - left for was, left in zip(before, await self._census(), strict=True)))

    async def preview(self, target: Target) -> Tally:
        """A rehearsal, so that the counts cannot differ from the real thing."""
        tally = await self.erase(target)
        await self._sql.roll_back()
        return tally

    async def tombstones(self) -> dict[int, str | None]:
        return {row[0]: row[1] for row in await self._sql.rows("SELECT id, corpus FROM tombstones")}

    async def clear_tombstones(self, up_to: int) -> None:
        await self._sql.run("DELETE FROM tombstones WHERE id <= ?", up_to)

    async def data_of(self, member: int) -> dict[str, list[dict[str, Any]]]:
        return {name: await self._sql.records(statement, member) for name, statement in MEMBER_DATA.items()}

    async def _erase_member(self, member: int) -> None:
        # Vectors leave the disk only with their whole corpus, which is then rebuilt from what survives.
        await self._sql.run(
            "INSERT INTO tombstones (corpus) SELECT DISTINCT session FROM messages WHERE author = ?", member
        )
        for statements in MEMBER_RULES.values():
            for statement in statements:
                await self._sql.run(statement, member)

    async def _census(self) -> list[int]:
        [counts] = await self._sql.rows(
            """SELECT (SELECT count(*) FROM sessions), (SELECT count(*) FROM messages),
                (SELECT count(summary) FROM chapters), (SELECT count(*) FROM pins),
                (SELECT count(*) FROM personas) + (SELECT count(persona_name) FROM players),
                (SELECT count(*) FROM selections), (SELECT count(*) FROM entries WHERE shelving != 'shared')"""
        )
        return list(counts)
