"""A server's characters, worlds and rules."""

from bot.records import Kind, Listing, Shelving
from bot.storage.database import Queries, Row

COLUMNS = "id, kind, name, shelving, author"
IN_PLAY = """(
    SELECT character FROM cast_members UNION SELECT world FROM sessions WHERE world IS NOT NULL
    UNION SELECT value FROM sessions, json_each(rules)
)"""
DROP_UNUSED = f"DELETE FROM entries WHERE shelving = 'unlisted' AND id NOT IN {IN_PLAY}"


class EntryQueries(Queries):
    async def listed(self, kind: Kind) -> list[Listing]:
        rows = await self._sql.rows(f"SELECT {COLUMNS} FROM entries WHERE kind = ? AND shelving = 'listed'", kind)
        return [_listing(row) for row in rows]

    async def named(self, kind: Kind, name: str, shelving: Shelving) -> Listing | None:
        rows = await self._sql.rows(
            f"""SELECT {COLUMNS} FROM entries WHERE kind = ?1 AND shelving = ?2
                AND ?3 IN (folded_name, nullif(alias, ''))
            ORDER BY folded_name != ?3 LIMIT 1""",
            *(kind, shelving, name.casefold()),
        )
        return _listing(rows[0]) if rows else None

    async def read(self, id: int) -> tuple[Listing, str] | None:
        rows = await self._sql.rows(f"SELECT {COLUMNS}, body FROM entries WHERE id = ?", id)
        return (_listing(rows[0]), rows[0][-1]) if rows else None

    async def portrait(self, id: int) -> bytes | None:
        portrait: bytes | None = await self._sql.value("SELECT portrait FROM entries WHERE id = ?", id)
        return portrait

    async def extent(self) -> tuple[int, int]:
        """How many entries the library lists, and the bytes of all, with those that only sessions still keep."""
        [(count, size)] = await self._sql.rows(
            "SELECT count(*) FILTER (WHERE shelving != 'unlisted'), coalesce(sum(size), 0) FROM entries"
        )
        return count, size

    async def sessions_using(self, id: int) -> int:
        statement = """SELECT count(*) FROM sessions WHERE world = ?1 OR ?1 IN (SELECT value FROM json_each(rules))
            OR id IN (SELECT session FROM cast_members WHERE character = ?1)"""
        return int(await self._sql.value(statement, id))

    async def save(self, listing: Listing, body: str, portrait: bytes | None, alias: str = "") -> int:
        """A listing without an id is added. Without a portrait or an alias, the one that it has stays."""
        id: int = await self._sql.value(
            """INSERT INTO entries (id, kind, name, folded_name, alias, shelving, author, body, portrait, size)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10 + coalesce(length(?9), 0))
            ON CONFLICT (id) DO UPDATE SET name = ?3, folded_name = ?4, shelving = ?6, author = ?7, body = ?8,
                alias = coalesce(nullif(?5, ''), alias),
                portrait = coalesce(?9, portrait), size = ?10 + coalesce(length(?9), length(portrait), 0)
            RETURNING id""",
            *(listing.id or None, listing.kind, listing.name, listing.name.casefold(), alias.casefold()),
            *(listing.shelving, listing.author, body, portrait, len(body.encode())),
        )
        return id

    async def vacate(self, id: int) -> None:
        """For an entry that is about to become another member's: nothing of its past may pass for theirs."""
        await self._sql.run("UPDATE entries SET portrait = NULL, alias = '' WHERE id = ?", id)
        await self._sql.run("DELETE FROM contributions WHERE entry = ?", id)

    async def unlist(self, id: int) -> None:
        await self._sql.run("UPDATE entries SET shelving = 'unlisted' WHERE id = ?", id)
        await self._sql.run("UPDATE selections SET character = NULL WHERE character = ?", id)
        await self._sql.run("UPDATE selections SET world = NULL WHERE world = ?", id)
        await self.drop_unused()

    async def drop_unused(self) -> None:
        await self._sql.run(DROP_UNUSED)


def _listing(row: Row) -> Listing:
    return Listing(row[0], Kind(row[1]), row[2], Shelving(row[3]), row[4])
