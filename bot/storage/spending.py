"""What has been spent. It is a file of its own and holds no story, so that erasure cannot reset a limit."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from bot.records import Usage
from bot.storage.database import Database


@dataclass(frozen=True, slots=True)
class Call:
    """One call to a model, and whose limits it counts against."""

    id: str
    day: int
    guild: int
    member: int | None  # whose reply it is
    tokens: int  # of its prompt
    backlog: bool = False


@dataclass(slots=True)
class Day:
    """One day's counts. Tokens are by server, and the rest by server and member."""

    number: int
    tokens: Counter[int] = field(default_factory=Counter)
    backlog_tokens: Counter[int] = field(default_factory=Counter)  # a part of `tokens`
    replies: Counter[tuple[int, int | None]] = field(default_factory=Counter)
    unanswered: Counter[tuple[int, int | None]] = field(default_factory=Counter)  # paid calls that gave no text
    told: set[tuple[int, int]] = field(default_factory=set)  # who has been told of a limit


class Ledger:
    """Reads and writes `spending.db`."""

    def __init__(self, path: Path) -> None:
        self._database = Database(path, "ledger")

    async def day(self, number: int) -> Day:
        """That day's counts, including the calls that a crash cut short."""
        day = Day(number)
        async with self._database.transaction() as sql:
            for row in await sql.rows("SELECT * FROM usage WHERE day = ?", number):
                day.tokens[row["guild"]] += row["prompt_tokens"] + row["completion_tokens"]
            for row in await sql.rows("SELECT * FROM replies WHERE day = ?", number):
                day.replies[row["guild"], row["member"]] = row["count"]
                day.unanswered[row["guild"], row["member"]] = row["unanswered"]
            for row in await sql.rows("SELECT * FROM calls WHERE day = ?", number):
                day.tokens[row["guild"]] += row["tokens"]
                day.replies[row["guild"], row["member"]] += 1
            for row in await sql.rows("SELECT * FROM backlogs WHERE day = ?", number):
                day.backlog_tokens[row["guild"]] = row["tokens"]
            for row in await sql.rows("SELECT * FROM told WHERE day = ?", number):
                day.told.add((row["guild"], row["member"]))
        return day

    async def mark_told(self, day: int, guild: int, member: int) -> None:
        async with self._database.transaction() as sql:
            await sql.run("INSERT OR IGNORE INTO told (day, guild, member) VALUES (?, ?, ?)", day, guild, member)

    async def usage(self, guild: int, since: int) -> list[Usage]:
        """The totals for each model from that day on, the most used first."""
        async with self._database.transaction() as sql:
            rows = await sql.rows(
                """SELECT model, sum(prompt_tokens) AS prompt_tokens, sum(completion_tokens) AS completion_tokens,
                    sum(cached_tokens) AS cached_tokens, iif(count(cost) = count(*), sum(cost), NULL) AS cost
                FROM usage WHERE guild = ? AND day >= ? GROUP BY model ORDER BY sum(prompt_tokens) DESC""",
                guild,
                since,
            )
            return [Usage(**dict(row)) for row in rows]

    async def begin(self, call: Call) -> None:
        """Record a running call, so that it still counts if the process dies."""
        async with self._database.transaction(is_small=True) as sql:
            statement = "INSERT INTO calls (id, day, guild, member, tokens) VALUES (?, ?, ?, ?, ?)"
            await sql.run(statement, call.id, call.day, call.guild, call.member, call.tokens)

    async def finish(self, call: Call, usages: Sequence[Usage], *, answered: bool) -> None:
        """Replace a running call with what it used."""
        async with self._database.transaction(is_small=True) as sql:
            await sql.run("DELETE FROM calls WHERE id = ?", call.id)
            await sql.run_many(
                """INSERT INTO usage (day, guild, model, prompt_tokens, completion_tokens, cached_tokens, cost)
                VALUES (:day, :guild, :model, :prompt_tokens, :completion_tokens, :cached_tokens, :cost)
                ON CONFLICT DO UPDATE SET
                    prompt_tokens = prompt_tokens + :prompt_tokens,
                    completion_tokens = completion_tokens + :completion_tokens,
                    cached_tokens = cached_tokens + :cached_tokens,
                    cost = cost + :cost""",
                [asdict(usage) | {"day": call.day, "guild": call.guild} for usage in usages],
            )
            if call.backlog:
                statement = """INSERT INTO backlogs (day, guild, tokens) VALUES (?1, ?2, ?3)
                    ON CONFLICT DO UPDATE SET tokens = tokens + ?3"""
                await sql.run(statement, call.day, call.guild, sum(usage.tokens for usage in usages))
            if call.member is not None and (answered or usages):
                await sql.run(
                    """INSERT INTO replies (day, guild, member, count, unanswered)
                    VALUES (:day, :guild, :member, :answered, :unanswered)
                    ON CONFLICT DO UPDATE SET count = count + :answered, unanswered = unanswered + :unanswered""",
                    day=call.day,
                    guild=call.guild,
                    member=call.member,
                    answered=answered,
                    unanswered=not answered,
                )

    async def forget_members(self, before: int) -> None:
        """Delete the counts of earlier days, which leaves only each server's usage."""
        async with self._database.transaction() as sql:
            for table in ("calls", "told", "replies", "backlogs"):
                await sql.run(f"DELETE FROM {table} WHERE day < ?", before)
        await self._database.checkpoint()

    async def forget_told(self, guild: int) -> None:
        async with self._database.transaction() as sql:
            await sql.run("DELETE FROM told WHERE guild = ?", guild)

    async def close(self) -> None:
        await self._database.close()
