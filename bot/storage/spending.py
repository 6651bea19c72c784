"""What has been spent. It is a file of its own and holds no story, so that erasure cannot reset a limit."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

from bot.records import Usage
from bot.storage.database import Database


@dataclass(frozen=True, slots=True)
class Call:
    id: str
    day: int
    guild: int
    member: int | None  # whose reply it is
    tokens: int  # of its prompt


class Ledger:
    def __init__(self, path: Path) -> None:
        self._database = Database(path, "ledger")

    async def tokens(self, day: int) -> dict[int, int]:
        """By server."""
        async with self._database.transaction() as sql:
            statement = """SELECT guild, sum(tokens) FROM (
                SELECT day, guild, prompt_tokens + completion_tokens AS tokens FROM usage
                UNION ALL SELECT day, guild, tokens FROM calls
            ) WHERE day = ? GROUP BY guild"""
            return {row[0]: row[1] for row in await sql.rows(statement, day)}

    async def replies(self, day: int) -> dict[tuple[int, int], int]:
        """By server and member."""
        async with self._database.transaction() as sql:
            statement = """SELECT guild, member, sum(count) FROM (
                SELECT day, guild, member, count FROM replies UNION ALL SELECT day, guild, member, 1 FROM calls
            ) WHERE day = ? AND member IS NOT NULL GROUP BY guild, member"""
            return {(guild, member): count for guild, member, count in await sql.rows(statement, day)}

    async def told(self, day: int) -> set[tuple[int, int]]:
        async with self._database.transaction() as sql:
            return {(row[0], row[1]) for row in await sql.rows("SELECT guild, member FROM told WHERE day = ?", day)}

    async def mark_told(self, day: int, guild: int, member: int) -> None:
        async with self._database.transaction() as sql:
            await sql.run("INSERT OR IGNORE INTO told VALUES (?, ?, ?)", day, guild, member)

    async def usage(self, guild: int, since: int) -> list[Usage]:
        async with self._database.transaction() as sql:
            rows = await sql.rows(
                """SELECT model, sum(prompt_tokens), sum(completion_tokens), sum(cached_tokens),
                    iif(count(cost) = count(*), sum(cost), NULL)
                FROM usage WHERE guild = ? AND day >= ? GROUP BY model ORDER BY 2 DESC""",
                *(guild, since),
            )
            return [Usage(*row) for row in rows]

    async def begin(self, call: Call) -> None:
        async with self._database.transaction() as sql:
            await sql.run("INSERT INTO calls VALUES (?, ?, ?, ?, ?)", *astuple(call))

    async def settle(self, call: Call, usages: Sequence[Usage], *, answered: bool) -> None:
        async with self._database.transaction() as sql:
            await sql.run("DELETE FROM calls WHERE id = ?", call.id)
            await sql.run_many(
                """INSERT INTO usage VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE SET
                    prompt_tokens = prompt_tokens + ?4, completion_tokens = completion_tokens + ?5,
                    cached_tokens = cached_tokens + ?6, cost = cost + ?7""",
                [(call.day, call.guild, *astuple(usage)) for usage in usages],
            )
            if answered and call.member is not None:
                statement = "INSERT INTO replies VALUES (?, ?, ?, 1) ON CONFLICT DO UPDATE SET count = count + 1"
                await sql.run(statement, call.day, call.guild, call.member)

    async def forget_members(self, before: int) -> None:
        async with self._database.transaction() as sql:
            for table in ("calls", "told", "replies"):
                await sql.run(f"DELETE FROM {table} WHERE day < ?", before)
        await self._database.checkpoint()

    async def forget_told(self, guild: int) -> None:
        async with self._database.transaction() as sql:
            await sql.run("DELETE FROM told WHERE guild = ?", guild)

    async def close(self) -> None:
        await self._database.close()
