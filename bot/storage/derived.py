"""Text that is made from messages: chapter summaries, overviews, recaps and the journal.

Every kind works in the same way:

- It names its sources as a span of message ids.
- Whoever makes it takes `Sources` when they read, and saves only if those still `stand`.
- When a message in the span changes, the schema's triggers withhold it by setting its text to NULL.
- Erasure finds it by the writers of that span, and by its own list of further writers.
"""

from collections.abc import Iterable

from bot.records import DerivedKind, DerivedText, Sources
from bot.storage.database import Queries, Row, from_json, insert_into, to_json

LOGGED_CHANGES = 10_000  # as many as the schema keeps
COLUMNS = "kind, first, last, view, tokens, writers, editor, text, edited_text"
SAME_TEXT = "session = ? AND last = ? AND first = ? AND kind = ? AND view = ?"
REVISION = "coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'changes'), 0)"

# A text from the model leaves an editor's wording, and so its writers, where they are.
SAVE = f"""{insert_into("derived", f"session, {COLUMNS}")} ON CONFLICT DO UPDATE SET
    text = :text,
    tokens = :tokens,
    editor = coalesce(:editor, editor),
    edited_text = coalesce(:edited_text, edited_text),
    writers = nullif((
        SELECT json_group_array(value)
        FROM (SELECT value FROM json_each(writers) UNION SELECT value FROM json_each(:writers))
    ), '[]')"""


class DerivedQueries(Queries):
    """Reads, checks, saves and withholds derived text."""

    async def of(self, session: str) -> list[DerivedText]:
        """All of a session's, in story order."""
        rows = await self._sql.rows(f"SELECT id, {COLUMNS} FROM derived WHERE session = ? ORDER BY last, id", session)
        return list(map(_derived_text, rows))

    async def get(self, session: str, id: int) -> DerivedText | None:
        row = await self._sql.row(f"SELECT id, {COLUMNS} FROM derived WHERE session = ? AND id = ?", session, id)
        return _derived_text(row) if row else None

    async def find(self, session: str, text: DerivedText) -> DerivedText | None:
        """The stored one with the same kind, span and view."""
        statement = f"SELECT id, {COLUMNS} FROM derived WHERE {SAME_TEXT}"
        row = await self._sql.row(statement, session, text.last, text.first, text.kind, text.view)
        return _derived_text(row) if row else None

    async def ends(self, sources: Sources) -> list[int]:
        """The ids of the first and the last of those messages that are still in the story, if any is."""
        live = "SELECT id FROM messages WHERE session = ? AND state = 'live' AND id BETWEEN ? AND ?"
        span = sources.session, sources.first, sources.last
        first = await self._sql.column(f"{live} ORDER BY id LIMIT 1", *span)
        return first + await self._sql.column(f"{live} ORDER BY id DESC LIMIT 1", *span)

    async def revision(self) -> int:
        """The number of the server's latest change. Take it in the transaction that reads the sources."""
        return int(await self._sql.value(f"SELECT {REVISION}"))

    async def stand(self, sources: Sources) -> bool:
        """Whether nothing among those messages, or in their summaries, has changed since they were read."""
        statement = f"""SELECT 1 FROM sessions WHERE id = :session AND NOT is_partial
            AND {REVISION} - :revision < {LOGGED_CHANGES} AND NOT EXISTS (
                SELECT 1 FROM changes
                WHERE session = :session AND revision > :revision AND message BETWEEN :first AND :last
            )"""
        found = await self._sql.value(
            statement, session=sources.session, revision=sources.revision, first=sources.first, last=sources.last
        )
        return bool(found)

    async def fits_chapters(self, session: str, text: DerivedText) -> bool:
        """Whether its span is still a chapter, or for an overview, still ends with one."""
        found = await self._sql.value(
            "SELECT 1 FROM derived WHERE session = ? AND kind = 'chapter' AND last = ? AND (first = ? OR ?)",
            session,
            text.last,
            text.first,
            text.kind is DerivedKind.OVERVIEW,
        )
        return bool(found)

    async def save(self, session: str, texts: Iterable[DerivedText]) -> None:
        """Store each in the place of any with the same kind, span and view."""
        await self._sql.run_many(SAVE, [_columns(text) | {"session": session} for text in texts])

    async def note_new_wording(self, session: str, text: DerivedText) -> None:
        """Withhold the overviews that were made from a text which has been reworded, and stop work that has read it."""
        await self._sql.run("INSERT INTO changes (session, message) VALUES (?, ?)", session, text.last)
        # The whole story's overviews are not made from a character's own text, nor an overview from another view of it.
        await self._sql.run(
            """UPDATE derived SET text = NULL, tokens = 0 WHERE session = :session AND kind = 'overview'
            AND first <= :first AND last >= :last AND (view != '' OR :view = '')
            AND NOT (kind = :kind AND first = :first AND last = :last)""",
            session=session,
            kind=text.kind,
            first=text.first,
            last=text.last,
            view=text.view,
        )

    async def drop_edit(self, session: str, text: DerivedText) -> None:
        """Delete the editor's wording that is kept beside a text."""
        statement = f"UPDATE derived SET editor = NULL, edited_text = NULL WHERE {SAME_TEXT}"
        await self._sql.run(statement, session, text.last, text.first, text.kind, text.view)

    async def withhold_journal(self, session: str, chapter: DerivedText) -> None:
        """Have that chapter's journal lines written again."""
        await self._sql.run(
            "UPDATE derived SET text = NULL WHERE session = ? AND kind = 'journal' AND last = ? AND view = ?",
            session,
            chapter.last,
            chapter.view,
        )

    async def delete_chapter(self, session: str, chapter: DerivedText) -> None:
        """Delete a chapter in every view, and its journal lines."""
        statement = "DELETE FROM derived WHERE session = ? AND last = ? AND kind IN ('chapter', 'journal')"
        await self._sql.run(statement, session, chapter.last)

    async def reopen(self, session: str, message: int) -> None:
        """Bring that message, and all after it, back into the prompt."""
        statement = "DELETE FROM derived WHERE session = ? AND last >= ? AND kind != 'recap'"
        await self._sql.run(statement, session, message)


def _derived_text(row: Row) -> DerivedText:
    return DerivedText(
        id=row["id"],
        kind=DerivedKind(row["kind"]),
        first=row["first"],
        last=row["last"],
        view=row["view"],
        tokens=row["tokens"],
        writers=from_json(row["writers"]),
        editor=row["editor"],
        text=row["text"],
        edited_text=row["edited_text"],
    )


def _columns(text: DerivedText) -> dict[str, object]:
    return {
        "kind": text.kind,
        "first": text.first,
        "last": text.last,
        "view": text.view,
        "tokens": text.tokens,
        "writers": to_json(text.writers),
        "editor": text.editor,
        "text": text.text,
        "edited_text": text.edited_text,
    }
