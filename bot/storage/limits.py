"""The daily limits that a server's admins have chosen."""

from dataclasses import astuple, dataclass

from bot.storage.database import Queries


@dataclass(frozen=True, slots=True)
class ChosenLimits:
    """None leaves a limit to the default."""

    member_replies: int | None = None
    server_tokens: int | None = None


class LimitQueries(Queries):
    async def get(self) -> ChosenLimits:
        rows = await self._sql.rows("SELECT member_replies, server_tokens FROM limits")
        return ChosenLimits(*rows[0]) if rows else ChosenLimits()

    async def set(self, chosen: ChosenLimits) -> None:
        await self._sql.run("INSERT OR REPLACE INTO limits VALUES (1, ?, ?)", *astuple(chosen))
