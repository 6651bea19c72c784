"""Sessions, and the selections from which members start them."""

import json
import time
from collections.abc import Iterable, Sequence

from bot.records import Actor, Length, Mode, Session, SessionHeading, Setup, Usage
from bot.storage.cast import CAST_COLUMN, CastQueries, read_cast
from bot.storage.database import Queries, Row, Sql, from_json, insert_into, to_json
from bot.storage.messages import IS_POST
from bot.text import excerpt

TITLE_LENGTH = 60
# What members can change.
SETTINGS = (
    "owner, private, world, attached_worlds, model, rules, mode, open, length, temperature, note, "
    "chosen_title, title_author"
)
FIRST_POST = f"""(
    SELECT substr(text, 1, 200) FROM messages WHERE session = sessions.id AND state = 'live' AND {IS_POST}
    ORDER BY id LIMIT 1
)"""
COMPLETE_SESSIONS = "(SELECT * FROM sessions WHERE NOT is_partial) AS sessions"
# Its values are the channel, whether the member is a moderator, and the member.
IS_VISIBLE = """channel = ? AND (NOT private OR ? OR EXISTS (
    SELECT 1 FROM players WHERE session = sessions.id AND member = ? AND seat = 'playing'
))"""

# The first post and the end of the archive are looked up, never stored, so they cannot go stale.
SELECT = f"""
    SELECT id, channel, thread, {SETTINGS}, archive_revision, asked_by, speakers_due, tokens, cost, token_rate,
        created_at, used_at, {CAST_COLUMN} AS cast_members, {FIRST_POST} AS first_post,
        (SELECT last + 1 FROM derived WHERE session = sessions.id AND kind = 'chapter'
            ORDER BY last DESC LIMIT 1) AS live_from
    FROM {COMPLETE_SESSIONS}
"""


class SessionQueries(Queries):
    """Reads and writes sessions and selections."""

    def __init__(self, sql: Sql, guild: int) -> None:
        super().__init__(sql)
        self._guild = guild

    async def get(self, id: str) -> Session | None:
        found = await self._select("WHERE id = ?", id)
        return found[0] if found else None

    async def of_thread(self, thread: int | None) -> Session | None:
        """The session that is in that thread, or was the last to leave it."""
        found = await self._select("WHERE id = (SELECT session FROM threads WHERE id = ?)", thread)
        return found[0] if found else None

    async def played_in(self, thread: int) -> list[Session]:
        return await self._select("WHERE last_thread = ?", thread)

    async def among(self, ids: Iterable[str]) -> list[Session]:
        return await self._select("WHERE id IN (SELECT value FROM json_each(?))", json.dumps(list(ids)))

    async def all(self) -> list[Session]:
        return await self._select("ORDER BY used_at DESC")

    async def visible_to(self, actor: Actor) -> list[Session]:
        """The sessions of the actor's channel that they may know of, most recently used first."""
        clauses = f"WHERE {IS_VISIBLE} ORDER BY used_at DESC"
        return await self._select(clauses, actor.scope.channel, actor.moderator, actor.id)

    async def all_headings(self) -> list[SessionHeading]:
        return await self._select_headings("true")

    async def headings_visible_to(self, actor: Actor) -> list[SessionHeading]:
        return await self._select_headings(IS_VISIBLE, actor.scope.channel, actor.moderator, actor.id)

    async def unfinished(self) -> list[Session]:
        """The sessions with a reply that is due or half-written, or a summary to write."""
        return await self._select(
            """WHERE asked_by IS NOT NULL OR id IN (
                SELECT session FROM drafts
                UNION SELECT session FROM derived WHERE text IS NULL AND view = '' AND kind != 'journal'
            )"""
        )

    async def stored_bytes(self) -> int:
        """What the server's stories take: all of its file that is in use, less what the library lists."""
        statement = """
            SELECT (page_count - freelist_count) * page_size
                - (SELECT coalesce(sum(size), 0) FROM entries WHERE shelving != 'unlisted')
            FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
        return int(await self._sql.value(statement))

    async def text_size(self, id: str, last_message: int) -> tuple[int, int]:
        """How many rows of text a session has up to that message, and their bytes."""
        [size] = await self._sql.rows(
            """SELECT count(*) AS count, coalesce(sum(length(CAST(text AS BLOB))), 0) AS bytes FROM (
                SELECT text || coalesce(other_takes, '') AS text FROM messages WHERE session = :id AND id <= :last
                UNION ALL SELECT text FROM derived WHERE session = :id AND last < :last
                UNION ALL SELECT text FROM pins WHERE session = :id
                UNION ALL SELECT text FROM sheets WHERE session = :id
                UNION ALL SELECT note FROM sessions WHERE id = :id
            )""",
            id=id,
            last=last_message,
        )
        return size["count"], size["bytes"]

    async def add(self, session: Session) -> None:
        """Store a new session with its cast."""
        await self._sql.run(
            insert_into("sessions", f"id, channel, created_at, used_at, token_rate, {SETTINGS}"),
            id=session.id,
            channel=session.channel,
            created_at=session.created_at,
            used_at=session.used_at,
            token_rate=session.token_rate,
            **_settings(session),
        )
        await CastQueries(self._sql).add(session.id, session.cast)

    async def save(self, session: Session) -> None:
        """Store what its players can change. Its setup's character is the first of its cast."""
        assignments = ", ".join(f"{column} = :{column}" for column in SETTINGS.split(", "))
        await self._sql.run(f"UPDATE sessions SET {assignments} WHERE id = :id", id=session.id, **_settings(session))
        await self._sql.run(
            "UPDATE cast_members SET character = ? WHERE session = ? AND id = ?",
            session.setup.character,
            session.id,
            session.cast[0].id,
        )

    async def touch(self, id: str, asked_by: int | None) -> None:
        """Note that it is in use, and who is waiting for a reply to begin."""
        await self._sql.run("UPDATE sessions SET used_at = ?, asked_by = ? WHERE id = ?", time.time(), asked_by, id)

    async def set_speakers_due(self, id: str, speakers: Sequence[int], asked_by: int) -> None:
        """Note who has yet to reply, so that a restart takes their replies up."""
        await self._sql.run(
            """UPDATE sessions SET speakers_due = :speakers,
                asked_by = iif(:speakers IS NULL, asked_by, coalesce(asked_by, :asked_by))
            WHERE id = :id""",
            id=id,
            speakers=to_json(speakers),
            asked_by=asked_by,
        )

    async def note_past_changed(self, id: str) -> None:
        """Have recall read the session's past again. Changes to its messages and chapters do so by themselves."""
        await self._sql.run("UPDATE sessions SET archive_revision = archive_revision + 1 WHERE id = ?", id)

    async def charge(self, id: str, usages: Iterable[Usage]) -> None:
        statement = "UPDATE sessions SET tokens = tokens + ?, cost = cost + ? WHERE id = ?"
        await self._sql.run_many(statement, [(usage.tokens, usage.cost, id) for usage in usages])

    async def set_token_rate(self, id: str, rate: float) -> None:
        await self._sql.run("UPDATE sessions SET token_rate = ? WHERE id = ?", rate, id)

    async def set_note_author(self, id: str, member: int) -> None:
        await self._sql.run("UPDATE sessions SET note_author = ? WHERE id = ?", member, id)

    async def copy_note_author(self, source: str, copy: str) -> None:
        statement = "UPDATE sessions SET note_author = (SELECT note_author FROM sessions WHERE id = ?) WHERE id = ?"
        await self._sql.run(statement, source, copy)

    async def selection(self, actor: Actor) -> Setup:
        row = await self._sql.row(
            "SELECT character, world, attached_worlds, model, rules FROM selections WHERE member = ? AND channel = ?",
            actor.id,
            actor.scope.channel,
        )
        return _setup(row, row["character"]) if row else Setup()

    async def select(self, actor: Actor, setup: Setup) -> None:
        await self._sql.run(
            """INSERT OR REPLACE INTO selections (member, channel, character, world, attached_worlds, model, rules)
            VALUES (:member, :channel, :character, :world, :attached_worlds, :model, :rules)""",
            member=actor.id,
            channel=actor.scope.channel,
            character=setup.character,
            **_setup_columns(setup),
        )

    async def _select(self, clauses: str, *values: object) -> list[Session]:
        return [self._session(row) for row in await self._sql.rows(SELECT + clauses, *values)]

    async def _select_headings(self, condition: str, *values: object) -> list[SessionHeading]:
        statement = f"""SELECT id, channel, private, chosen_title, {FIRST_POST} AS first_post, used_at
            FROM {COMPLETE_SESSIONS} WHERE {condition} ORDER BY used_at DESC"""
        return [
            SessionHeading(
                id=row["id"],
                channel=row["channel"],
                private=bool(row["private"]),
                title=_title(row),
                used_at=row["used_at"],
            )
            for row in await self._sql.rows(statement, *values)
        ]

    def _session(self, row: Row) -> Session:
        cast = read_cast(row["cast_members"])
        return Session(
            id=row["id"],
            guild=self._guild,
            channel=row["channel"],
            thread=row["thread"],
            owner=row["owner"],
            private=bool(row["private"]),
            setup=_setup(row, cast[0].character),
            cast=cast,
            title=_title(row),
            chosen_title=row["chosen_title"],
            title_author=row["title_author"],
            mode=Mode(row["mode"]),
            open=bool(row["open"]),
            length=Length(row["length"]),
            temperature=row["temperature"],
            note=row["note"],
            live_from=row["live_from"] or 0,
            archive_revision=row["archive_revision"],
            asked_by=row["asked_by"],
            speakers_due=from_json(row["speakers_due"]),
            tokens=row["tokens"],
            cost=row["cost"],
            token_rate=row["token_rate"],
            created_at=row["created_at"],
            used_at=row["used_at"],
        )


def _title(row: Row) -> str:
    return row["chosen_title"] or excerpt(row["first_post"] or "", TITLE_LENGTH)


def _setup(row: Row, character: int | None) -> Setup:
    return Setup(
        character=character,
        world=row["world"],
        model=row["model"],
        rules=from_json(row["rules"]),
        attached_worlds=from_json(row["attached_worlds"]),
    )


def _setup_columns(setup: Setup) -> dict[str, object]:
    return {
        "world": setup.world,
        "model": setup.model,
        "rules": json.dumps(setup.rules),
        "attached_worlds": json.dumps(setup.attached_worlds),
    }


def _settings(session: Session) -> dict[str, object]:
    return _setup_columns(session.setup) | {
        "owner": session.owner,
        "private": session.private,
        "mode": session.mode,
        "open": session.open,
        "length": session.length,
        "temperature": session.temperature,
        "note": session.note,
        "chosen_title": session.chosen_title,
        "title_author": session.title_author,
    }
