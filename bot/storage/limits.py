"""The daily limits that a server's admins have chosen."""

from dataclasses import asdict, dataclass

from bot.storage.database import Queries


@dataclass(frozen=True, slots=True)
class ChosenLimits:
    """The limits that a server's admins have set. None leaves one to the default."""

    member_replies: int | None = None
    server_tokens: int | None = None


class LimitQueries(Queries):
    """Reads and writes the server's one row of limits."""

    async def get(self) -> ChosenLimits:
        row = await self._sql.row("SELECT member_replies, server_tokens FROM limits")
        return ChosenLimits(**dict(row)) if row else ChosenLimits()

    async def set(self, chosen: ChosenLimits) -> None:
        await self._sql.run(
            """INSERT OR REPLACE INTO limits (id, member_replies, server_tokens)
            VALUES (1, :member_replies, :server_tokens)""",
            **asdict(chosen),
        )
