"""The transcript: the one truth from which all else is derived."""

import asyncio
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from bot.records import END, Message, MessageState, Player, Role, SceneMark, Session
from bot.storage.database import Queries, Row, from_json, insert_into, to_json

MANY_ROWS = 2000  # more are made into records off the event loop
COLUMNS = """id, role, speaker, text, tokens, author, state, take, other_takes, take_speakers, answers, created_at,
    editors, about, whisper_to"""
INSERT = insert_into("messages", f"session, {COLUMNS}")
LIVE = "session = ? AND state = 'live'"
IS_POST = "role IN ('player', 'narration', 'figure')"
KEPT = "session = ? AND state IN ('live', 'hidden')"


class MessageQueries(Queries):
    """Reads and writes a story's messages. Unless a method says otherwise, it sees only live ones."""

    async def get(self, session: str, id: int) -> Message | None:
        """The message of that id, in any state."""
        found = await self._select("session = ? AND id = ?", session, id)
        return found[0] if found else None

    async def among(self, session: str, ids: Iterable[int]) -> list[Message]:
        listed = json.dumps(list(ids))
        return await self._select(f"id IN (SELECT value FROM json_each(?)) AND +{LIVE} ORDER BY id", listed, session)

    async def live(self, session: str, start: int = 0, stop: int = END) -> list[Message]:
        return await self._select(f"{LIVE} AND id >= ? AND id < ? ORDER BY id", session, start, stop)

    async def latest(self, session: str, count: int, before: int = END) -> list[Message]:
        """The last so many live messages, oldest first."""
        return (await self._select(f"{LIVE} AND id < ? ORDER BY id DESC LIMIT ?", session, before, count))[::-1]

    async def last(self, session: str, before: int = END) -> Message | None:
        found = await self.latest(session, 1, before)
        return found[0] if found else None

    async def marks(self, session: str, before: int = END) -> list[SceneMark]:
        """The exits, entrances and whispers of the whole story, in order."""
        rows = await self._sql.rows(
            f"""SELECT id, role, about, whisper_to FROM messages INDEXED BY messages_marked
            WHERE {LIVE} AND (about IS NOT NULL OR whisper_to IS NOT NULL) AND id < ? ORDER BY id""",
            session,
            before,
        )
        return [
            SceneMark(id=row["id"], role=Role(row["role"]), about=row["about"], whisper_to=row["whisper_to"])
            for row in rows
        ]

    async def last_reply(self, session: str, before: int = END) -> int:
        """The id of the last reply before that message, or 0."""
        statement = f"SELECT id FROM messages WHERE {LIVE} AND role = 'character' AND id < ? ORDER BY id DESC LIMIT 1"
        return await self._sql.value(statement, session, before) or 0

    async def last_by(self, session: str, author: int) -> int:
        """The id of that member's last post, or 0."""
        statement = f"SELECT id FROM messages WHERE {LIVE} AND author = ? AND {IS_POST} ORDER BY id DESC LIMIT 1"
        return await self._sql.value(statement, session, author) or 0

    async def kept_ids(self, session: str, last: int = END) -> list[int]:
        """The ids of what a copy of the story takes along, in order: its live and its hidden messages."""
        statement = f"SELECT json_group_array(id) FROM messages WHERE {KEPT} AND id <= ?"
        return sorted(json.loads(await self._sql.value(statement, session, last)))

    async def kept(self, session: str, first: int, last: int) -> list[Message]:
        """The live and the hidden messages from `first` to `last`."""
        return await self._select(f"{KEPT} AND id BETWEEN ? AND ? ORDER BY id", session, first, last)

    async def containing(self, session: str, words: str, count: int) -> list[Message]:
        pattern = "%" + re.sub(r"[%_!]", r"!\g<0>", words) + "%"
        return await self._select(
            f"{LIVE} AND text LIKE ? ESCAPE '!' ORDER BY id DESC LIMIT ?", session, pattern, count
        )

    async def lines(self, session: str, after: int, stop: int, count: int) -> list[Row]:
        """Id, speaker and text of the first so many live messages between those two."""
        statement = f"SELECT id, speaker, text FROM messages WHERE {LIVE} AND id > ? AND id < ? ORDER BY id LIMIT ?"
        return await self._sql.rows(statement, session, after, stop, count)

    async def count(self, session: str, before: int = END) -> int:
        return int(await self._sql.value(f"SELECT count(*) FROM messages WHERE {LIVE} AND id < ?", session, before))

    async def authors(self, session: str) -> set[int]:
        statement = "SELECT DISTINCT author FROM messages WHERE session = ? AND author IS NOT NULL"
        return set(await self._sql.column(statement, session))

    async def writers(self, session: str, first: int = 0, last: int = END) -> set[int]:
        """The members who have written or edited any of those messages, live or not."""
        statement = """WITH span AS (SELECT author, editors FROM messages WHERE session = ? AND id BETWEEN ? AND ?)
            SELECT author FROM span WHERE author IS NOT NULL UNION SELECT value FROM span, json_each(editors)"""
        return set(await self._sql.column(statement, session, first, last))

    async def proxy_author(self, session: str, speaker: str) -> int | None:
        """The member who last posted under that name through a proxy."""
        author: int | None = await self._sql.value(
            f"""SELECT author FROM messages JOIN anchors ON message = messages.id
            WHERE {LIVE} AND speaker = ? AND {IS_POST} AND author IS NOT NULL AND webhook IS NOT NULL
            ORDER BY messages.id DESC LIMIT 1""",
            session,
            speaker,
        )
        return author

    async def claim_proxied(self, session: str, speaker: str, author: int) -> None:
        """Give a member the proxied posts under that name whose author is unknown, so that erasure reaches them."""
        await self._sql.run(
            """UPDATE messages INDEXED BY messages_unclaimed SET author = :author, role = iif(
                (SELECT role FROM players WHERE session = :session AND member = :author) = 'gm', 'figure', role
            )
            WHERE session = :session AND speaker = :speaker AND author IS NULL AND role = 'player'
                AND EXISTS (SELECT 1 FROM anchors WHERE message = messages.id AND webhook IS NOT NULL)""",
            author=author,
            session=session,
            speaker=speaker,
        )

    async def recast_past(self, session: Session, player: Player) -> None:
        """Make a member's posts from before the session fit their role at its table, unless they have posted since.

        So a thread's game master can be named after its past has been taken in.
        """
        values = {"session": session.id, "author": player.member, "began": session.created_at}
        theirs = f"author = :author AND session = :session AND {IS_POST}"
        if await self._sql.value(f"SELECT 1 FROM messages WHERE {theirs} AND created_at >= :began", **values):
            return
        plain, proxied = (Role.NARRATION, Role.FIGURE) if player.is_game_master else (Role.PLAYER, Role.PLAYER)
        to_change = f"{theirs} AND role != :role AND EXISTS (SELECT 1 FROM anchors WHERE message = messages.id"
        await self._sql.run(
            f"UPDATE messages SET role = :role, speaker = :speaker WHERE {to_change} AND webhook IS NULL)",
            role=plain,
            speaker="" if player.is_game_master else player.name,
            **values,
        )
        await self._sql.run(
            f"UPDATE messages SET role = :role WHERE {to_change} AND webhook IS NOT NULL)", role=proxied, **values
        )

    async def add(self, session: str, message: Message) -> Message:
        """Store a message at the story's end, and return it with its id."""
        id = await self._sql.value(f"{INSERT} RETURNING id", **_columns(message) | {"session": session, "id": None})
        return replace(message, id=id)

    async def add_reserved(self, session: str, message: Message) -> None:
        """Store a message under the id that was reserved for it, and withhold what was derived without it."""
        await self._sql.run(INSERT, session=session, **_columns(message))
        await self._sql.run("INSERT INTO changed_messages (session, message) VALUES (?, ?)", session, message.id)

    async def reserve_ids(self, count: int) -> range:
        """Take so many consecutive ids, which no other message will be given."""
        statement = "UPDATE sqlite_sequence SET seq = seq + ? WHERE name = 'messages' RETURNING seq"
        last = await self._sql.value(statement, count)
        return range(last - count + 1, last + 1)

    async def add_copies(self, session: str, messages: Iterable[Message], ids: Mapping[int, int]) -> None:
        """Store each under the reserved id that `ids` gives for its own."""
        rows = [
            _columns(message) | {"session": session, "id": ids[message.id], "answers": ids.get(message.answers or 0)}
            for message in messages
        ]
        await self._sql.run_many(INSERT, rows)

    async def save(self, message: Message) -> None:
        await self._sql.run(
            """UPDATE messages SET role = :role, speaker = :speaker, text = :text, tokens = :tokens, state = :state,
                take = :take, other_takes = :other_takes, take_speakers = :take_speakers, editors = :editors,
                whisper_to = :whisper_to
            WHERE id = :id""",
            **_columns(message),
        )

    async def delete(self, id: int) -> None:
        await self._sql.run("DELETE FROM messages WHERE id = ?", id)

    async def _select(self, condition: str, *values: object) -> list[Message]:
        rows = await self._sql.rows(f"SELECT {COLUMNS} FROM messages WHERE {condition}", *values)
        if len(rows) > MANY_ROWS:
            return await asyncio.to_thread(lambda: [_message(row) for row in rows])
        return [_message(row) for row in rows]


def _message(row: Row) -> Message:
    return Message(
        id=row["id"],
        role=Role(row["role"]),
        speaker=row["speaker"],
        text=row["text"],
        tokens=row["tokens"],
        author=row["author"],
        state=MessageState(row["state"]),
        take=row["take"],
        other_takes=from_json(row["other_takes"]),
        take_speakers=from_json(row["take_speakers"]),
        answers=row["answers"],
        created_at=row["created_at"],
        editors=from_json(row["editors"]),
        about=row["about"],
        whisper_to=row["whisper_to"],
    )


def _columns(message: Message) -> dict[str, object]:
    return {
        "id": message.id,
        "role": message.role,
        "speaker": message.speaker,
        "text": message.text,
        "tokens": message.tokens,
        "author": message.author,
        "state": message.state,
        "take": message.take,
        "other_takes": to_json(message.other_takes),
        "take_speakers": to_json(message.take_speakers),
        "answers": message.answers,
        "created_at": message.created_at,
        "editors": to_json(message.editors),
        "about": message.about,
        "whisper_to": message.whisper_to,
    }
