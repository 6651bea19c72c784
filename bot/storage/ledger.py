"""What has been spent. It is a file of its own and holds no story, so that erasure cannot reset a limit."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

from bot.records import Usage
from bot.storage.database import Database


@dataclass(frozen=True, slots=True)
class Limits:
    """A day's allowance. None leaves it to the default."""

    member_replies: int | None = None
    server_tokens: int | None = None


class Ledger:
    def __init__(self, path: Path) -> None:
        self._database = Database(path, "ledger")

    async def tokens(self, day: int) -> dict[int, int]:
        """By server."""
        async with self._database.transaction() as sql:
            statement = "SELECT guild, sum(prompt_tokens + completion_tokens) FROM usage WHERE day = ? GROUP BY guild"
            return {row[0]: row[1] for row in await sql.rows(statement, day)}

    async def replies(self, day: int) -> dict[tuple[int, int], int]:
        """By server and member."""
        async with self._database.transaction() as sql:
            rows = await sql.rows("SELECT guild, member, count FROM replies WHERE day = ?", day)
            return {(guild, member): count for guild, member, count in rows}

    async def usage(self, guild: int, since: int) -> list[Usage]:
        async with self._database.transaction() as sql:
            rows = await sql.rows(
                """SELECT model, sum(prompt_tokens), sum(completion_tokens), sum(cached_tokens),
                    iif(count(cost) = count(*), sum(cost), NULL)
                FROM usage WHERE guild = ? AND day >= ? GROUP BY model ORDER BY 2 DESC""",
                *(guild, since),
            )
            return [Usage(*row) for row in rows]

    async def record(self, day: int, guild: int, usages: Sequence[Usage], member: int | None) -> None:
        async with self._database.transaction() as sql:
            await sql.run_many(
                """INSERT INTO usage VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE SET
                    prompt_tokens = prompt_tokens + ?4, completion_tokens = completion_tokens + ?5,
                    cached_tokens = cached_tokens + ?6, cost = cost + ?7""",
                [(day, guild, *astuple(usage)) for usage in usages],
            )
            if member is not None:
                statement = "INSERT INTO replies VALUES (?, ?, ?, 1) ON CONFLICT DO UPDATE SET count = count + 1"
                await sql.run(statement, day, guild, member)

    async def forget_members(self, before: int) -> None:
        async with self._database.transaction() as sql:
            await sql.run("DELETE FROM replies WHERE day < ?", before)

    async def limits(self) -> dict[int, Limits]:
        async with self._database.transaction() as sql:
            return {guild: Limits(*limits) for guild, *limits in await sql.rows("SELECT * FROM limits")}

    async def set_limits(self, guild: int, limits: Limits) -> None:
        async with self._database.transaction() as sql:
            await sql.run("INSERT OR REPLACE INTO limits VALUES (?, ?, ?)", guild, *astuple(limits))

    async def close(self) -> None:
        await self._database.close()
