"""The files that posts came with, and what a model has seen in them."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum

from bot.storage.database import Queries, Row, insert_into

COLUMNS = "id, key, state, revision, label, description"


class AttachmentState(StrEnum):
    """Whether a model has been shown a file."""

    NEW = "new"
    TRIED = "tried"  # with or without success, so it is not shown again
    UNSEEN = "unseen"  # a picture that came when no model could see


@dataclass(frozen=True, slots=True)
class StoredAttachment:
    """What is kept of a post's file."""

    key: int  # the front end's id for it
    label: str  # what stands for it in the text that the front end gives
    description: str | None = None  # what stands there instead in the stored text
    state: AttachmentState = AttachmentState.NEW
    revision: int = 0  # of the server's changes, when the post's text was last put together
    id: int | None = None


class AttachmentQueries(Queries):
    """Reads and writes the attachments of posts."""

    async def of(self, message: int) -> list[StoredAttachment]:
        rows = await self._sql.rows(f"SELECT {COLUMNS} FROM attachments WHERE message = ? ORDER BY id", message)
        return list(map(_attachment, rows))

    async def keys_by_anchor(self, anchors: Iterable[int]) -> dict[int, set[int]]:
        """For those of a front end's messages that are stored with files, the files' keys."""
        rows = await self._sql.rows(
            """SELECT anchors.id, key FROM anchors JOIN attachments USING (message)
            WHERE anchors.id IN (SELECT value FROM json_each(?))""",
            json.dumps(list(anchors)),
        )
        keys: dict[int, set[int]] = {}
        for row in rows:
            keys.setdefault(row["id"], set()).add(row["key"])
        return keys

    async def has_unseen(self, session: str, author: int | None) -> bool:
        """Whether that member has posted a picture in the session when no model could see."""
        found = await self._sql.value(
            """SELECT 1 FROM attachments CROSS JOIN messages ON messages.id = message
            WHERE attachments.state = 'unseen' AND session = ? AND author IS ?""",
            session,
            author,
        )
        return bool(found)

    async def set_state(self, ids: Iterable[int | None], state: AttachmentState) -> None:
        await self._sql.run_many("UPDATE attachments SET state = ? WHERE id = ?", [(state, id) for id in ids])

    async def replace(self, message: int, attachments: Sequence[StoredAttachment]) -> None:
        """Store exactly these as a message's attachments. Those that have an id keep it."""
        await self._sql.run("DELETE FROM attachments WHERE message = ?", message)
        rows = [asdict(attachment) | {"message": message} for attachment in attachments]
        await self._sql.run_many(insert_into("attachments", f"message, {COLUMNS}"), rows)


def _attachment(row: Row) -> StoredAttachment:
    return StoredAttachment(
        id=row["id"],
        key=row["key"],
        state=AttachmentState(row["state"]),
        revision=row["revision"],
        label=row["label"],
        description=row["description"],
    )
