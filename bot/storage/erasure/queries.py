"""Previews and carries out erasures."""

import json
from typing import Any

from bot.storage.contributions import ContributionQueries
from bot.storage.database import Queries
from bot.storage.entries import DROP_UNUSED
from bot.storage.erasure.member_data import member_data
from bot.storage.erasure.rules import (
    MEMBER_RULES,
    PLAYED,
    PLAYED_ALONE,
    TALLY,
    TOUCHED_BY_MEMBER,
)
from bot.storage.erasure.targets import OfChannel, OfMember, OfServer, OfSessions, Tally, Target
from bot.storage.partial import LARGE_TABLES, PartialQueries


class ErasureQueries(Queries):
    """Counts and deletes the rows of an erasure, and collects a member's data."""

    async def touched(self, target: Target) -> list[str]:
        """The sessions that erasing the target deletes or changes."""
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
        """Erase the target. Whole sessions are only discarded here, and `Store.delete_partial` deletes their rows."""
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
        return await member_data(self._sql, member)

    async def _erase_member(self, member: int) -> None:
        # Vectors leave the disk only with their whole corpus, which is then rebuilt from what survives.
        await self._sql.run(f"INSERT INTO tombstones (corpus) {PLAYED}", member)
        await ContributionQueries(self._sql).strike(member)
        await PartialQueries(self._sql).discard(await self._sql.column(PLAYED_ALONE, member))
        for statements in MEMBER_RULES.values():
            for statement in statements:
                await self._sql.run(statement, member)
