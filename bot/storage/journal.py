"""What members have put into a story's journal, or struck from it. The model's own lines are derived text."""

import json
from collections.abc import Iterable
from dataclasses import asdict

from bot.records import Sheet, Strike
from bot.storage.database import Queries, from_json, insert_into, to_json

SHEET_COLUMNS = "key, subject, text, author, since, witnesses, writers"


class SheetQueries(Queries):
    """Members' own texts on the journal's subjects. A subject has one at most."""

    async def of(self, session: str) -> list[Sheet]:
        statement = f"SELECT {SHEET_COLUMNS} FROM sheets WHERE session = ? ORDER BY since"
        return [
            Sheet(
                key=row["key"],
                subject=row["subject"],
                text=row["text"],
                author=row["author"],
                since=row["since"],
                witnesses=row["witnesses"] and from_json(row["witnesses"]),
                writers=from_json(row["writers"]),
            )
            for row in await self._sql.rows(statement, session)
        ]

    async def save(self, session: str, sheets: Iterable[Sheet]) -> None:
        """Store each in the place of its subject's last one."""
        statement = insert_into("sheets", f"session, {SHEET_COLUMNS}", or_replace=True)
        rows = [
            asdict(sheet)
            | {"session": session, "witnesses": witnesses_column(sheet.witnesses), "writers": to_json(sheet.writers)}
            for sheet in sheets
        ]
        await self._sql.run_many(statement, rows)

    async def delete(self, session: str, key: str) -> None:
        await self._sql.run("DELETE FROM sheets WHERE session = ? AND key = ?", session, key)


class StrikeQueries(Queries):
    """Reads and records the journal lines that were struck out, so that they do not come back."""

    async def of(self, session: str) -> list[Strike]:
        rows = await self._sql.rows("SELECT message, subject, fact, spared FROM strikes WHERE session = ?", session)
        return [
            Strike(message=row["message"], subject=row["subject"], fact=row["fact"], spared=from_json(row["spared"]))
            for row in rows
        ]

    async def add(self, session: str, strikes: Iterable[Strike]) -> None:
        rows = [asdict(strike) | {"session": session, "spared": to_json(strike.spared)} for strike in strikes]
        await self._sql.run_many(insert_into("strikes", "session, message, subject, fact, spared"), rows)


def witnesses_column(witnesses: tuple[int, ...] | None) -> str | None:
    """Witnesses as they are stored. An empty list is not NULL here, since NULL means that everyone knows."""
    return None if witnesses is None else json.dumps(witnesses)
