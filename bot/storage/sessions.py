"""Sessions, and the selections from which members start them."""

import json
import time
from collections.abc import Iterable

from bot.records import Actor, Length, Mode, Session, Setup, Usage
from bot.storage.database import Queries, Row, Sql
from bot.text import excerpt

TITLE_LENGTH = 60

# The title and the end of the archive are looked up, never stored, so they cannot go stale.
SELECT = """
    SELECT id, channel, thread, owner, private, character, world, model, rules,
        (SELECT substr(text, 1, 200) FROM messages WHERE session = sessions.id AND state = 'live' AND role = 'player'
            ORDER BY id LIMIT 1),
        mode, open, length, temperature, note, recap,
        (SELECT coalesce(max(last) + 1, 0) FROM chapters WHERE session = sessions.id),
        archive_revision, asked_by, tokens, cost, created_at, used_at, token_rate
    FROM sessions
"""


class SessionQueries(Queries):
    def __init__(self, sql: Sql, guild: int) -> None:
        super().__init__(sql)
        self._guild = guild

    async def get(self, id: str) -> Session | None:
        return next(iter(await self._select("WHERE id = ?", id)), None)

    async def of_thread(self, thread: int | None) -> Session | None:
        """The session that is in that thread, or was the last to leave it."""
        return next(iter(await self._select("WHERE id = (SELECT session FROM threads WHERE id = ?)", thread)), None)

    async def played_in(self, thread: int) -> list[Session]:
        return await self._select("WHERE last_thread = ?", thread)

    async def among(self, ids: Iterable[str]) -> list[Session]:
        return await self._select("WHERE id IN (SELECT value FROM json_each(?))", json.dumps(list(ids)))

    async def all(self) -> list[Session]:
        return await self._select("ORDER BY used_at DESC")

    async def visible_to(self, actor: Actor) -> list[Session]:
        return await self._select(
            """WHERE channel = ? AND (NOT private OR ? OR EXISTS (
                SELECT 1 FROM players WHERE session = sessions.id AND member = ? AND seat = 'playing'
            )) ORDER BY used_at DESC""",
            *(actor.scope.channel, actor.moderator, actor.id),
        )

    async def unfinished(self) -> list[Session]:
        """Those with a reply that is due or half-written, or a summary to write."""
        return await self._select(
            """WHERE asked_by IS NOT NULL
                OR id IN (SELECT session FROM drafts UNION SELECT session FROM chapters WHERE summary IS NULL)"""
        )

    async def stored_bytes(self) -> int:
        """What the server's stories take: all of its file that is in use, less what the library lists."""
        statement = """
            SELECT (page_count - freelist_count) * page_size
                - (SELECT coalesce(sum(size), 0) FROM entries WHERE shelving != 'unlisted')
            FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
        return int(await self._sql.value(statement))

    async def text_size(self, id: str, last_message: int) -> tuple[int, int]:
        """How many messages, summaries and pins a session has up to that message, and the bytes of their text."""
        [(rows, text_bytes)] = await self._sql.rows(
            """SELECT count(*), coalesce(sum(length(CAST(text AS BLOB))), 0) FROM (
                SELECT text || coalesce(other_takes, '') AS text FROM messages WHERE session = ?1 AND id <= ?2
                UNION ALL SELECT summary FROM chapters WHERE session = ?1 AND last < ?2
                UNION ALL SELECT text FROM pins WHERE session = ?1
                UNION ALL SELECT recap || note FROM sessions WHERE id = ?1
            )""",
            *(id, last_message),
        )
        return rows, text_bytes

    async def add(self, session: Session) -> None:
        await self._sql.run(
            """INSERT INTO sessions (id, channel, owner, private, character, world, model, rules, mode, open, length,
                temperature, note, recap, created_at, used_at)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
            *(session.id, session.channel, session.owner, session.private, *_columns(session.setup)),
            *(session.mode, session.open, session.length, session.temperature, session.note, session.recap),
            *(session.created_at, session.used_at),
        )

    async def save(self, session: Session) -> None:
        """Store what its players can change."""
        await self._sql.run(
            """UPDATE sessions SET owner = ?, private = ?, character = ?, world = ?, model = ?, rules = ?, mode = ?,
                open = ?, length = ?, temperature = ?, note = ? WHERE id = ?""",
            *(session.owner, session.private, *_columns(session.setup), session.mode, session.open, session.length),
            *(session.temperature, session.note, session.id),
        )

    async def touch(self, id: str, asked_by: int | None) -> None:
        await self._sql.run("UPDATE sessions SET used_at = ?, asked_by = ? WHERE id = ?", time.time(), asked_by, id)

    async def charge(self, id: str, usage: Usage) -> None:
        await self._sql.run(
            "UPDATE sessions SET tokens = tokens + ?, cost = cost + ? WHERE id = ?", usage.tokens, usage.cost, id
        )

    async def set_token_rate(self, id: str, rate: float) -> None:
        await self._sql.run("UPDATE sessions SET token_rate = ? WHERE id = ?", rate, id)

    async def credit_note(self, id: str, member: int) -> None:
        await self._sql.run("UPDATE sessions SET note_author = ? WHERE id = ?", member, id)

    async def credit_recap(self, id: str, members: Iterable[int]) -> None:
        await self._sql.run_many("INSERT OR IGNORE INTO recap_authors VALUES (?, ?)", [(id, m) for m in members])

    async def copy_credits(self, source: str, copy: str) -> None:
        await self._sql.run(
            "UPDATE sessions SET note_author = (SELECT note_author FROM sessions WHERE id = ?) WHERE id = ?",
            *(source, copy),
        )
        await self._sql.run(
            "INSERT INTO recap_authors SELECT ?, member FROM recap_authors WHERE session = ?", copy, source
        )

    async def selection(self, actor: Actor) -> Setup:
        rows = await self._sql.rows(
            "SELECT character, world, model, rules FROM selections WHERE member = ? AND channel = ?",
            *(actor.id, actor.scope.channel),
        )
        return _setup(rows[0]) if rows else Setup()

    async def select(self, actor: Actor, setup: Setup) -> None:
        await self._sql.run(
            "INSERT OR REPLACE INTO selections VALUES (?, ?, ?, ?, ?, ?)",
            actor.id,
            actor.scope.channel,
            *_columns(setup),
        )

    async def _select(self, clauses: str, *values: object) -> list[Session]:
        return [self._session(row) for row in await self._sql.rows(SELECT + clauses, *values)]

    def _session(self, row: Row) -> Session:
        id, channel, thread, owner, private = row[:5]
        opening, mode, open, length, *rest = row[9:]
        title, setup = excerpt(opening or "", TITLE_LENGTH), _setup(row[5:9])
        return Session(
            id,
            self._guild,
            channel,
            thread,
            owner,
            bool(private),
            setup,
            title,
            Mode(mode),
            bool(open),
            Length(length),
            *rest,
        )


def _setup(row: Row) -> Setup:
    character, world, model, rules = row
    return Setup(character, world, model, tuple(json.loads(rules)))


def _columns(setup: Setup) -> Row:
    return setup.character, setup.world, setup.model, json.dumps(setup.rules)
