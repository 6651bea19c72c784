"""A server's characters, worlds and rules."""

from bot.records import Kind, Listing, Shelving
from bot.storage.database import Queries, Row

COLUMNS = "id, kind, name, shelving, author"
IN_PLAY = """(
    SELECT character FROM cast_members UNION SELECT world FROM sessions WHERE world IS NOT NULL
    UNION SELECT value FROM sessions, json_each(rules) UNION SELECT value FROM sessions, json_each(attached_worlds)
)"""
DROP_UNUSED = f"DELETE FROM entries WHERE shelving = 'unlisted' AND id NOT IN {IN_PLAY}"


class EntryQueries(Queries):
    """Reads and writes library entries."""

    async def listed(self, kind: Kind) -> list[Listing]:
        rows = await self._sql.rows(f"SELECT {COLUMNS} FROM entries WHERE kind = ? AND shelving = 'listed'", kind)
        return [_listing(row) for row in rows]

    async def named(self, kind: Kind, name: str, shelving: Shelving) -> Listing | None:
        """The entry of that name, or else the one with that alias."""
        row = await self._sql.row(
            f"""SELECT {COLUMNS} FROM entries
            WHERE kind = :kind AND shelving = :shelving AND :name IN (folded_name, nullif(alias, ''))
            ORDER BY folded_name != :name LIMIT 1""",
            kind=kind,
            shelving=shelving,
            name=name.casefold(),
        )
        return _listing(row) if row else None

    async def read(self, id: int) -> tuple[Listing, str] | None:
        """An entry's listing and its JSON."""
        row = await self._sql.row(f"SELECT {COLUMNS}, body FROM entries WHERE id = ?", id)
        return (_listing(row), row["body"]) if row else None

    async def portrait(self, id: int) -> bytes | None:
        portrait: bytes | None = await self._sql.value("SELECT portrait FROM entries WHERE id = ?", id)
        return portrait

    async def extent(self) -> tuple[int, int]:
        """How many entries the library lists, and the bytes of all, with those that only sessions still keep."""
        [extent] = await self._sql.rows(
            """SELECT count(*) FILTER (WHERE shelving != 'unlisted') AS count, coalesce(sum(size), 0) AS size
            FROM entries"""
        )
        return extent["count"], extent["size"]

    async def sessions_using(self, id: int) -> int:
        statement = """SELECT count(*) FROM sessions WHERE world = ?1 OR ?1 IN (SELECT value FROM json_each(rules))
            OR ?1 IN (SELECT value FROM json_each(attached_worlds))
            OR id IN (SELECT session FROM cast_members WHERE character = ?1)"""
        return int(await self._sql.value(statement, id))

    async def save(self, listing: Listing, body: str, portrait: bytes | None, alias: str = "") -> int:
        """Add an entry, or update one that has an id. Without a new portrait or alias, it keeps its old one."""
        id: int = await self._sql.value(
            """INSERT INTO entries (id, kind, name, folded_name, alias, shelving, author, body, portrait, size)
            VALUES (:id, :kind, :name, :folded_name, :alias, :shelving, :author, :body, :portrait,
                :body_bytes + coalesce(length(:portrait), 0))
            ON CONFLICT (id) DO UPDATE SET name = :name, folded_name = :folded_name, shelving = :shelving,
                author = :author, body = :body, alias = coalesce(nullif(:alias, ''), alias),
                portrait = coalesce(:portrait, portrait),
                size = :body_bytes + coalesce(length(:portrait), length(portrait), 0)
            RETURNING id""",
            id=listing.id or None,
            kind=listing.kind,
            name=listing.name,
            folded_name=listing.name.casefold(),
            alias=alias.casefold(),
            shelving=listing.shelving,
            author=listing.author,
            body=body,
            body_bytes=len(body.encode()),
            portrait=portrait,
        )
        return id

    async def vacate(self, id: int) -> None:
        """Clear an entry that is about to become another member's, so that nothing of its past passes for theirs."""
        await self._sql.run("UPDATE entries SET portrait = NULL, alias = '' WHERE id = ?", id)
        await self._sql.run("DELETE FROM contributions WHERE entry = ?", id)

    async def unlist(self, id: int) -> None:
        """Take an entry out of the library. It is kept for as long as a session plays with it."""
        await self._sql.run("UPDATE entries SET shelving = 'unlisted' WHERE id = ?", id)
        await self._sql.run("UPDATE selections SET character = NULL WHERE character = ?", id)
        await self._sql.run("UPDATE selections SET world = NULL WHERE world = ?", id)
        await self.drop_unused()

    async def drop_unused(self) -> None:
        await self._sql.run(DROP_UNUSED)


def _listing(row: Row) -> Listing:
    return Listing(
        id=row["id"],
        kind=Kind(row["kind"]),
        name=row["name"],
        shelving=Shelving(row["shelving"]),
        author=row["author"],
    )
