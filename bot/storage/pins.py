"""Facts that are always in the prompt."""

from collections.abc import Iterable

from bot.records import Pin
from bot.storage.database import Queries


class Pins(Queries):
    async def of(self, session: str | None, channel: int) -> list[Pin]:
        """The channel's, then the session's. One that was made from a message reads as that message does now."""
        rows = await self._sql.rows(
            """SELECT pins.id, coalesce(pins.text, iif(speaker = '', '', speaker || ': ') || messages.text),
                pins.author, message, channel IS NOT NULL, coalesce(quoted, messages.author), since
            FROM pins LEFT JOIN messages ON messages.id = message
            WHERE (pins.session = ? OR channel = ?) AND (message IS NULL OR state = 'live')
            ORDER BY channel IS NULL, pins.id""",
            *(session, channel),
        )
        return [Pin(id, text, author, message, bool(wide), *rest) for id, text, author, message, wide, *rest in rows]

    async def add(self, session: str | None, channel: int, pins: Iterable[Pin]) -> None:
        await self._sql.run_many(
            "INSERT INTO pins (session, channel, author, quoted, since, message, text) VALUES (?, ?, ?, ?, ?, ?, ?)",
            [
                (
                    *((None, channel) if pin.channel_wide else (session, None)),
                    *(pin.author, pin.quoted, pin.since, pin.message, pin.text if pin.message is None else None),
                )
                for pin in pins
            ],
        )

    async def delete(self, id: int) -> None:
        await self._sql.run("DELETE FROM pins WHERE id = ?", id)
