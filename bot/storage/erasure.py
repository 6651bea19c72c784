"""What goes when a session, a member, a channel or a server is erased."""

import itertools
import json
from dataclasses import astuple, dataclass
from typing import Any

from bot.storage.contributions import ContributionQueries
from bot.storage.database import Queries
from bot.storage.entries import DROP_UNUSED, IN_PLAY
from bot.storage.partial import LARGE_TABLES, PartialQueries
from bot.text import counted, join_names

EDITED = "editors IS NOT NULL AND ?1 IN (SELECT value FROM json_each(editors))"
CONTRIBUTED = "(SELECT entry FROM contributions WHERE member = ?1)"
QUOTED = "?1 IN (SELECT value FROM json_each(quoted))"
WRITTEN = (
    f"SELECT session, id FROM messages WHERE author = ?1 UNION ALL SELECT session, id FROM messages WHERE {EDITED}"
)
# The sessions whose vectors may hold a member's words, if only those of a post that they have deleted.
PLAYED = f"""SELECT id FROM sessions WHERE EXISTS (SELECT 1 FROM messages WHERE author = ?1 AND session = sessions.id)
    UNION SELECT session FROM messages WHERE {EDITED} UNION SELECT session FROM players WHERE member = ?1"""

# Whether a derived text may hold a member's words: it names them as a writer, or is made from a message of theirs.
NAMED_AS_WRITER = "writers IS NOT NULL AND ?1 IN (SELECT value FROM json_each(writers))"
HOLDING_WORDS = f"""SELECT id FROM derived WHERE {NAMED_AS_WRITER}
    UNION SELECT id FROM derived WHERE session IN ({PLAYED}) AND EXISTS (
        SELECT 1 FROM messages
        WHERE author = ?1 AND session = derived.session AND id BETWEEN derived.first AND derived.last
    ) UNION SELECT derived.id FROM messages CROSS JOIN derived USING (session)
    WHERE {EDITED} AND messages.id BETWEEN first AND last"""

# The sessions that go with a member: their own, which nobody else plays or has posted in.
PLAYED_ALONE = """SELECT id FROM sessions
    WHERE (owner = ?1 OR owner IS NULL AND id IN (SELECT session FROM players WHERE member = ?1))
    AND NOT EXISTS (SELECT 1 FROM players WHERE session = sessions.id AND member != ?1 AND seat = 'playing')
    AND id NOT IN (SELECT session FROM messages WHERE author != ?1)"""

# What a member's erasure does to each table, in this order, once those sessions have been discarded.
# Every table needs a rule here or a place below.
MEMBER_RULES = {
    "sessions": (
        """UPDATE sessions SET owner = (
            SELECT member FROM players WHERE session = sessions.id AND member != ?1 AND seat = 'playing'
            ORDER BY role = 'gm' DESC, joined
        ) WHERE owner = ?1""",
        "UPDATE sessions SET note = '', note_author = NULL WHERE note_author = ?1",
        "UPDATE sessions SET chosen_title = '', title_author = NULL WHERE title_author = ?1",
        "UPDATE sessions SET asked_by = NULL WHERE asked_by = ?1",
    ),
    "derived": (
        f"INSERT INTO changes (session, message) SELECT session, last FROM derived WHERE {NAMED_AS_WRITER}",
        f"DELETE FROM derived WHERE kind = 'recap' AND {NAMED_AS_WRITER}",
        f"""UPDATE derived SET text = NULL, tokens = 0, writers = NULL, editor = NULL, edited_text = NULL
            WHERE id IN ({HOLDING_WORDS})""",
    ),
    "secrets": (f"DELETE FROM secrets WHERE {NAMED_AS_WRITER}",),
    "sheets": (f"DELETE FROM sheets WHERE author = ?1 OR {NAMED_AS_WRITER}",),
    "cast_members": ("UPDATE cast_members SET intro = '', intro_author = NULL WHERE intro_author = ?1",),
    "messages": (
        "DELETE FROM messages WHERE author = ?1 AND session IN (SELECT id FROM sessions WHERE NOT is_partial)",
        f"DELETE FROM messages WHERE {EDITED}",
    ),
    "pins": (f"DELETE FROM pins WHERE author = ?1 OR {QUOTED}",),
    "players": (
        "DELETE FROM players WHERE member = ?1 AND seat != 'removed'",
        # Erasure is no way back into a session that they were removed from.
        "UPDATE players SET name = '', persona_name = NULL, persona_description = NULL WHERE member = ?1",
    ),
    "personas": ("DELETE FROM personas WHERE member = ?1",),
    "reservations": ("DELETE FROM reservations WHERE author = ?1",),
    "selections": ("DELETE FROM selections WHERE member = ?1",),
    "entries": (
        f"DELETE FROM entries WHERE author = ?1 AND id NOT IN {IN_PLAY}",
        "UPDATE entries SET author = NULL WHERE author = ?1",
    ),
    "contributions": ("DELETE FROM contributions WHERE member = ?1",),
}
# These follow their session or message, by foreign key or trigger.
DEPENDENT = {"anchors", "attachments", "changes", "drafts", "purges", "strikes", "threads", "tombstones"}
# These hold nothing of a member's, and outlast every erasure.
IMPERSONAL = {"limits"}

# The sessions that hold something of a member's.
TOUCHED_BY_MEMBER = f"""
    {PLAYED} UNION SELECT session FROM derived WHERE {NAMED_AS_WRITER}
    UNION SELECT session FROM sheets WHERE author = ?1 OR {NAMED_AS_WRITER}
    UNION SELECT session FROM cast_members WHERE intro_author = ?1 OR character IN {CONTRIBUTED}
    UNION SELECT id FROM sessions WHERE ?1 IN (owner, note_author, title_author)
    UNION SELECT session FROM secrets WHERE {NAMED_AS_WRITER}
    UNION SELECT session FROM pins WHERE session IS NOT NULL AND (author = ?1 OR {QUOTED})
    UNION SELECT id FROM sessions WHERE channel IN (SELECT channel FROM pins WHERE author = ?1)
    UNION SELECT id FROM sessions WHERE world IN {CONTRIBUTED}
        OR EXISTS (SELECT 1 FROM json_each(rules) WHERE value IN {CONTRIBUTED})
        OR EXISTS (SELECT 1 FROM json_each(attached_worlds) WHERE value IN {CONTRIBUTED})
"""

# What an erasure takes, as the fields of a Tally. ?1 is the member or NULL, ?2 a JSON list of the sessions that go,
# ?3 the channel or NULL, and ?4 whether the whole server goes.
TALLY = f"""
    WITH going AS (SELECT value FROM json_each(?2)),
    going_messages AS (
        SELECT id FROM messages WHERE session IN going UNION SELECT id FROM ({WRITTEN})
    ),
    going_derived AS (
        SELECT kind FROM derived WHERE text IS NOT NULL AND (session IN going OR id IN ({HOLDING_WORDS}))
    ),
    staying AS (SELECT world, attached_worlds, rules FROM sessions WHERE id NOT IN going),
    staying_entries AS (
        SELECT character FROM cast_members WHERE session NOT IN going
        UNION SELECT world FROM staying WHERE world IS NOT NULL
        UNION SELECT value FROM staying, json_each(rules) UNION SELECT value FROM staying, json_each(attached_worlds)
    ),
    going_entries AS (
        SELECT id FROM entries WHERE (?4 OR author = ?1 OR shelving = 'unlisted') AND id NOT IN staying_entries
    )
    SELECT
        (SELECT count(*) FROM going) AS sessions,
        (SELECT count(*) FROM going_messages) AS messages,
        (SELECT count(*) FROM going_derived WHERE kind IN ('chapter', 'overview')) AS summaries,
        (SELECT count(*) FROM pins
            WHERE ?4 OR session IN going OR channel = ?3 OR author = ?1 OR {QUOTED} OR message IN going_messages
        ) AS pins,
        (SELECT count(*) FROM personas WHERE ?4 OR member = ?1)
            + (SELECT count(persona_name) FROM players WHERE session IN going OR member = ?1) AS personas,
        (SELECT count(*) FROM selections WHERE ?4 OR member = ?1 OR channel = ?3) AS selections,
        (SELECT count(*) FROM entries WHERE id IN going_entries AND shelving != 'shared') AS entries,
        (SELECT count(*) FROM players WHERE name != '' AND (session IN going OR member = ?1))
            + (SELECT count(*) FROM contributions WHERE member = ?1 OR entry IN going_entries)
            + (SELECT count(*) FROM sessions WHERE note != '' AND (id IN going OR note_author = ?1))
            + (SELECT count(*) FROM sessions WHERE chosen_title != '' AND (id IN going OR title_author = ?1))
            + (SELECT count(*) FROM secrets WHERE session IN going OR {NAMED_AS_WRITER})
            + (SELECT count(*) FROM sheets WHERE session IN going OR author = ?1 OR {NAMED_AS_WRITER})
            + (SELECT count(*) FROM cast_members WHERE intro != '' AND (session IN going OR intro_author = ?1))
            + (SELECT count(*) FROM going_derived WHERE kind = 'recap') AS traces,
        (SELECT count(*) FROM entries WHERE author = ?1 AND id IN staying_entries) AS spared
"""

# Discord's ids are given as text, because many readers of JSON would round them.
MEMBER_DATA = {
    "posts": """SELECT session, speaker, text, other_takes, state, created_at FROM messages WHERE author = ?
        ORDER BY session, id""",
    "edited_replies": f"""SELECT session, speaker, text, state,
        iif(json_array_length(editors) = 1, other_takes, NULL) AS other_takes FROM messages WHERE {EDITED}""",
    "sessions": """SELECT session, iif(owner = member, 'owner', seat) AS seat, role, name,
        persona_name, persona_description FROM players JOIN sessions ON id = session WHERE member = ?""",
    "notes": "SELECT id AS session, note FROM sessions WHERE note_author = ? AND note != ''",
    "titles": "SELECT id AS session, chosen_title AS title FROM sessions WHERE title_author = ?",
    # Not to its earlier writers, who may have left the table since.
    "secrets": "SELECT session, text FROM secrets WHERE author = ?",
    "recaps": """SELECT session, text AS recap FROM derived
        WHERE kind = 'recap' AND view = '' AND writers IS NOT NULL AND json(writers) = json_array(?)""",
    "edited_summaries": "SELECT session, edited_text AS text FROM derived WHERE writers IS NOT NULL AND editor = ?",
    "journal": "SELECT session, subject, text FROM sheets WHERE author = ?",
    "intros": "SELECT session, intro FROM cast_members WHERE intro_author = ? AND intro != ''",
    "pins": f"""SELECT session, CAST(channel AS TEXT) AS channel, iif(quoted = '[]' OR {QUOTED}, text, NULL) AS text
        FROM pins WHERE author = ?1 OR text IS NOT NULL AND {QUOTED}""",
    "personas": "SELECT name, description FROM personas WHERE member = ?",
    "selections": """SELECT CAST(channel AS TEXT) AS channel, model,
        (SELECT name FROM entries WHERE id = character) AS character,
        (SELECT name FROM entries WHERE id = world) AS world,
        (SELECT json_group_array(name) FROM entries WHERE id IN (SELECT value FROM json_each(attached_worlds)))
            AS attached_worlds,
        (SELECT json_group_array(name) FROM entries WHERE id IN (SELECT value FROM json_each(rules))) AS rules
        FROM selections WHERE member = ?""",
    "library": "SELECT id, kind, body, portrait FROM entries WHERE author = ?",
}
JSON_COLUMNS = {"body", "other_takes", "rules", "attached_worlds"}


@dataclass(frozen=True, slots=True)
class OfSessions:
    """Some sessions, by their ids."""

    ids: tuple[str, ...]
    unused_since: float = float("inf")  # spares one that has been played since it was listed
    sole_author: int | None = None  # spares one that holds anyone else's posts


@dataclass(frozen=True, slots=True)
class OfChannel:
    """A channel's sessions, pins and selections."""

    id: int


@dataclass(frozen=True, slots=True)
class OfMember:
    """All that a member has on a server."""

    id: int


@dataclass(frozen=True, slots=True)
class OfServer:
    """All that a server has."""


Target = OfSessions | OfChannel | OfMember | OfServer


@dataclass(frozen=True, slots=True)
class Tally:
    """How much of each kind an erasure takes."""

    sessions: int = 0
    messages: int = 0
    summaries: int = 0
    pins: int = 0
    personas: int = 0
    selections: int = 0
    entries: int = 0
    traces: int = 0  # names, notes, titles, secrets, sheets, intros, carried recaps, and sentences in others' entries
    spared: int = 0  # a member's entries that others play with, which stay without an author

    def __bool__(self) -> bool:
        return any(astuple(self))

    def __str__(self) -> str:
        counts = [
            (self.sessions, "session", ""),
            (self.messages, "message", ""),
            (self.summaries, "summary", "summaries"),
            (self.pins, "pin", ""),
            (self.personas, "persona", ""),
            (self.selections, "selection", ""),
            (self.entries, "library entry", "library entries"),
        ]
        traces = counted(self.traces, "name or note", "names and notes") if self.traces else "nothing"
        return join_names([counted(*count) for count in counts if count[0]]) or traces


class ErasureQueries(Queries):
    """Counts and deletes the rows of an erasure, and collects a member's data."""

    async def touched(self, target: Target) -> list[str]:
        """The sessions that it deletes or changes."""
        match target:
            case OfSessions(ids, since, author):
                return await self._sql.column(
                    """SELECT id FROM sessions WHERE id IN (SELECT value FROM json_each(?1)) AND used_at < ?2
                    AND (?3 IS NULL OR NOT EXISTS (SELECT 1 FROM messages WHERE session = sessions.id AND author != ?3))
                    """,
                    json.dumps(ids),
                    since,
                    author,
                )
            case OfChannel(channel):
                return await self._sql.column("SELECT id FROM sessions WHERE channel = ?", channel)
            case OfMember(member):
                return await self._sql.column(TOUCHED_BY_MEMBER, member)
            case OfServer():
                return await self._sql.column("SELECT id FROM sessions")

    async def erase(self, target: Target) -> None:
        """Whole sessions are only discarded here. `Store.delete_partial` deletes their rows."""
        if isinstance(target, OfMember):
            await self._erase_member(target.id)
        else:
            await PartialQueries(self._sql).discard(await self.touched(target))
        if isinstance(target, OfChannel):
            for table in ("pins", "selections"):
                await self._sql.run(f"DELETE FROM {table} WHERE channel = ?", target.id)
        if isinstance(target, OfServer):
            for table in MEMBER_RULES:
                if table not in LARGE_TABLES:
                    await self._sql.run(f"DELETE FROM {table}")
        await self._sql.run(DROP_UNUSED)
        await self._sql.run("INSERT INTO tombstones (corpus) VALUES (NULL)")

    async def preview(self, target: Target) -> Tally:
        """Count what it would take. This only reads, so it works on a full disk and beside the running bot."""
        member = channel = None
        if isinstance(target, OfMember):
            member = target.id
            sessions = await self._sql.column(PLAYED_ALONE, member)
        else:
            sessions = await self.touched(target)
        if isinstance(target, OfChannel):
            channel = target.id
        [counts] = await self._sql.rows(TALLY, member, json.dumps(sessions), channel, isinstance(target, OfServer))
        return Tally(**dict(counts))

    async def tombstones(self) -> dict[int, str | None]:
        return {row["id"]: row["corpus"] for row in await self._sql.rows("SELECT id, corpus FROM tombstones")}

    async def clear_tombstones(self, up_to: int) -> None:
        await self._sql.run("DELETE FROM tombstones WHERE id <= ?", up_to)

    async def data_of(self, member: int) -> dict[str, list[dict[str, Any]]]:
        """All that a member has here, by kind, as plain values."""
        data = {}
        for name, statement in MEMBER_DATA.items():
            data[name] = [dict(row) for row in await self._sql.rows(statement, member)]
        for record in itertools.chain(*data.values()):
            record.update({column: json.loads(record[column] or "[]") for column in JSON_COLUMNS & record.keys()})
        contributions = ContributionQueries(self._sql)
        own_parts = await contributions.own_parts(member)
        for entry in data["library"]:
            entry["body"] = own_parts.get(entry["id"], entry["body"])
        return data | {"contributions": await contributions.of(member)}

    async def _erase_member(self, member: int) -> None:
        # Vectors leave the disk only with their whole corpus, which is then rebuilt from what survives.
        await self._sql.run(f"INSERT INTO tombstones (corpus) {PLAYED}", member)
        await ContributionQueries(self._sql).strike(member)
        await PartialQueries(self._sql).discard(await self._sql.column(PLAYED_ALONE, member))
        for statements in MEMBER_RULES.values():
            for statement in statements:
                await self._sql.run(statement, member)
