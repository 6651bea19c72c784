"""The transcript: the one truth from which all else is derived."""

import asyncio
import json
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from bot.records import Message, MessageState, Role
from bot.storage.database import Queries, Row

END = sys.maxsize
MANY_ROWS = 2000  # more are made into records off the event loop
COLUMNS = (
    "id, role, speaker, text, tokens, author, state, take, other_takes, answers, created_at, editors, take_speakers"
)
INSERT = f"INSERT INTO messages (session, {COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
LIVE = "session = ? AND state = 'live'"


class MessageQueries(Queries):
    async def get(self, session: str, id: int) -> Message | None:
        return next(iter(await self._select("session = ? AND id = ?", session, id)), None)

    async def among(self, session: str, ids: Iterable[int]) -> list[Message]:
        listed = json.dumps(list(ids))
        return await self._select(f"id IN (SELECT value FROM json_each(?)) AND +{LIVE} ORDER BY id", listed, session)

    async def live(self, session: str, start: int = 0, stop: int = END) -> list[Message]:
        return await self._select(f"{LIVE} AND id >= ? AND id < ? ORDER BY id", session, start, stop)

    async def latest(self, session: str, count: int, before: int = END) -> list[Message]:
        """The last so many live messages, oldest first."""
        return (await self._select(f"{LIVE} AND id < ? ORDER BY id DESC LIMIT ?", session, before, count))[::-1]

    async def last(self, session: str, before: int = END) -> Message | None:
        return next(iter(await self.latest(session, 1, before)), None)

    async def last_reply(self, session: str, before: int = END) -> int:
        """Its id, or 0."""
        statement = f"SELECT id FROM messages WHERE {LIVE} AND role = 'character' AND id < ? ORDER BY id DESC LIMIT 1"
        return await self._sql.value(statement, session, before) or 0

    async def last_by(self, session: str, author: int) -> int:
        """The id of that member's last post, or 0."""
        statement = f"SELECT id FROM messages WHERE {LIVE} AND author = ? AND role = 'player' ORDER BY id DESC LIMIT 1"
        return await self._sql.value(statement, session, author) or 0

    async def kept(self, session: str, stop: int = END) -> list[Message]:
        """What a copy of the story takes along: its live and its hidden messages."""
        return await self._select("session = ? AND state IN ('live', 'hidden') AND id < ? ORDER BY id", session, stop)

    async def containing(self, session: str, words: str, count: int) -> list[Message]:
        pattern = "%" + re.sub(r"[%_!]", r"!\g<0>", words) + "%"
        return await self._select(
            f"{LIVE} AND text LIKE ? ESCAPE '!' ORDER BY id DESC LIMIT ?", session, pattern, count
        )

    async def lines(self, session: str, stop: int) -> list[Row]:
        """Id, speaker and text of the live messages before `stop`, of which there can be very many."""
        return await self._sql.rows(f"SELECT id, speaker, text FROM messages WHERE {LIVE} AND id < ?", session, stop)

    async def count(self, session: str) -> int:
        return int(await self._sql.value(f"SELECT count(*) FROM messages WHERE {LIVE}", session))

    async def authors(self, session: str) -> set[int]:
        statement = "SELECT DISTINCT author FROM messages WHERE session = ? AND author IS NOT NULL"
        return set(await self._sql.column(statement, session))

    async def writers(self, session: str) -> set[int]:
        """The authors, and those who have edited a reply."""
        statement = "SELECT value FROM messages, json_each(editors) WHERE session = ? AND editors IS NOT NULL"
        return await self.authors(session) | set(await self._sql.column(statement, session))

    async def proxy_author(self, session: str, speaker: str) -> int | None:
        """The member who last posted under that name through a proxy."""
        author: int | None = await self._sql.value(
            f"""SELECT author FROM messages JOIN anchors ON message = messages.id
            WHERE {LIVE} AND speaker = ? AND role = 'player' AND author IS NOT NULL AND webhook IS NOT NULL
            ORDER BY messages.id DESC LIMIT 1""",
            *(session, speaker),
        )
        return author

    async def add(self, session: str, message: Message) -> Message:
        id = await self._sql.value(INSERT + " RETURNING id", session, *_row(message, None, message.answers))
        return replace(message, id=id)

    async def add_reserved(self, session: str, message: Message) -> None:
        """Store a message under the id that was reserved for it, and drop what was derived without it."""
        await self._sql.run(INSERT, session, *_row(message, message.id, message.answers))
        await self._sql.run("INSERT INTO changes (session, message) VALUES (?, ?)", session, message.id)

    async def add_all(self, session: str, messages: Sequence[Message]) -> dict[int, int]:
        """Store copies, and say which new id each old one has become."""
        highest = await self._sql.value("SELECT seq FROM sqlite_sequence WHERE name = 'messages'") or 0
        ids = {message.id: id for id, message in enumerate(messages, highest + 1)}
        rows = ((session, *_row(m, ids[m.id], None if m.answers is None else ids.get(m.answers))) for m in messages)
        await self._sql.run_many(INSERT, rows)
        return ids

    async def save(self, message: Message) -> None:
        await self._sql.run(
            """UPDATE messages SET speaker = ?, text = ?, tokens = ?, state = ?, take = ?, other_takes = ?, editors = ?,
                take_speakers = ?
            WHERE id = ?""",
            *(message.speaker, message.text, message.tokens, message.state, message.take),
            *(_packed(message.other_takes), _packed(message.editors), _packed(message.take_speakers), message.id),
        )

    async def delete(self, id: int) -> None:
        await self._sql.run("DELETE FROM messages WHERE id = ?", id)

    async def _select(self, condition: str, *values: object) -> list[Message]:
        rows = await self._sql.rows(f"SELECT {COLUMNS} FROM messages WHERE {condition}", *values)
        if len(rows) > MANY_ROWS:
            return await asyncio.to_thread(lambda: [_message(row) for row in rows])
        return [_message(row) for row in rows]


def _message(row: Row) -> Message:
    id, role, speaker, text, tokens, author, state, take, others, answers, created_at, editors, speakers = row
    return Message(
        *(id, Role(role), speaker, text, tokens, author, MessageState(state)),
        *(take, _unpacked(others), answers, created_at, _unpacked(editors), _unpacked(speakers)),
    )


def _row(m: Message, id: int | None, answers: int | None) -> Row:
    return (
        *(id, m.role, m.speaker, m.text, m.tokens, m.author, m.state),
        *(m.take, _packed(m.other_takes), answers, m.created_at, _packed(m.editors), _packed(m.take_speakers)),
    )


def _packed(values: Sequence[object]) -> str | None:
    return json.dumps(values, ensure_ascii=False) if values else None


def _unpacked(values: str | None) -> tuple[Any, ...]:
    return tuple(json.loads(values)) if values else ()
