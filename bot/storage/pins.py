"""Facts that are always in the prompt."""

import json
from collections.abc import Iterable

from bot.records import Pin
from bot.storage.database import Queries, Row


class PinQueries(Queries):
    async def of(self, session: str | None, channel: int | None = None) -> list[Pin]:
        """The channel's, then the session's. One that was made from a message reads as that message does now."""
        rows = await self._sql.rows(
            """SELECT pins.id, coalesce(pins.text, iif(speaker = '', '', speaker || ': ') || messages.text),
                pins.author, message, channel IS NOT NULL, since, quoted, messages.author, editors
            FROM pins LEFT JOIN messages ON messages.id = message
            WHERE (pins.session = ? OR channel = ?) AND (message IS NULL OR state = 'live')
            ORDER BY channel IS NULL, pins.id""",
            *(session, channel),
        )
        return [_pin(row) for row in rows]

    async def add(self, session: str | None, channel: int, pins: Iterable[Pin]) -> None:
        await self._sql.run_many(
            "INSERT INTO pins (session, channel, author, quoted, since, message, text) VALUES (?, ?, ?, ?, ?, ?, ?)",
            [
                (
                    *((None, channel) if pin.channel_wide else (session, None)),
                    *(pin.author, json.dumps(pin.quoted), pin.since, pin.message),
                    pin.text if pin.message is None else None,
                )
                for pin in pins
            ],
        )

    async def delete(self, id: int) -> None:
        await self._sql.run("DELETE FROM pins WHERE id = ?", id)


def _pin(row: Row) -> Pin:
    id, text, author, message, wide, since, quoted, poster, editors = row
    writers = {*json.loads(quoted), poster, *json.loads(editors or "[]")} - {None}
    return Pin(id, text, author, message, bool(wide), tuple(sorted(writers)), since)
