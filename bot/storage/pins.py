"""Facts that are always in the prompt."""

import json
from collections.abc import Iterable

from bot.records import Pin
from bot.storage.database import Queries, Row, from_json, insert_into
from bot.storage.journal import witnesses_column


class PinQueries(Queries):
    """Reads and writes the pins of sessions and of channels."""

    async def of(self, session: str | None, channel: int | None = None) -> list[Pin]:
        """The channel's pins, then the session's. One that was made from a message reads as that message does now."""
        rows = await self._sql.rows(
            """SELECT pins.id, coalesce(pins.text, iif(speaker = '', '', speaker || ': ') || messages.text) AS text,
                pins.author, message, channel, since, quoted, witnesses, messages.author AS poster, editors
            FROM pins LEFT JOIN messages ON messages.id = message
            WHERE (pins.session = ? OR channel = ?) AND (message IS NULL OR state = 'live')
            ORDER BY channel IS NULL, pins.id""",
            session,
            channel,
        )
        return list(map(_pin, rows))

    async def add(self, session: str | None, channel: int, pins: Iterable[Pin]) -> None:
        statement = insert_into("pins", "session, channel, author, quoted, since, witnesses, message, text")
        await self._sql.run_many(statement, [_columns(pin, session, channel) for pin in pins])

    async def delete(self, id: int) -> None:
        await self._sql.run("DELETE FROM pins WHERE id = ?", id)


def _pin(row: Row) -> Pin:
    writers = {*from_json(row["quoted"]), row["poster"], *from_json(row["editors"])} - {None}
    return Pin(
        id=row["id"],
        text=row["text"],
        author=row["author"],
        message=row["message"],
        channel_wide=row["channel"] is not None,
        quoted=tuple(sorted(writers)),
        since=row["since"],
        witnesses=row["witnesses"] and from_json(row["witnesses"]),
    )


def _columns(pin: Pin, session: str | None, channel: int) -> dict[str, object]:
    return {
        "session": None if pin.channel_wide else session,
        "channel": channel if pin.channel_wide else None,
        "author": pin.author,
        "quoted": json.dumps(pin.quoted),
        "since": pin.since,
        "witnesses": witnesses_column(pin.witnesses),
        "message": pin.message,
        "text": pin.text if pin.message is None else None,
    }
