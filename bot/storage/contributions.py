"""What members have written into library entries that are not theirs, so that their erasure reaches it.

A contribution is a sentence. Only its digest is kept, so nothing stays behind when it leaves the entry.
"""

import hashlib
import json
import re
from collections.abc import Collection, Iterator
from typing import Any

from bot.storage.database import Queries

SENTENCE = re.compile(r"\S.*?(?:[。！？]|[.!?](?=\s)|$)", re.MULTILINE)


class ContributionQueries(Queries):
    async def credit(self, entry: int, member: int, before: str, after: str) -> None:
        """The member has changed the entry's body from one to the other."""
        added = set(_sentences(json.loads(after))) - set(_sentences(json.loads(before)))
        await self._sql.run_many(
            "INSERT OR IGNORE INTO contributions VALUES (?, ?, ?)", [(entry, member, _digest(s)) for s in added]
        )

    async def of(self, member: int) -> list[dict[str, Any]]:
        return [
            {"entry": id, "sentences": [s for s in _sentences(body) if _digest(s) in digests]}
            for id, body, digests in await self._entries("contributions.member = ?", member)
        ]

    async def own_parts(self, author: int) -> dict[int, Any]:
        """The bodies of an author's entries that others have written in, without what they wrote."""
        entries = await self._entries("author = ?1 AND member != ?1", author)
        return {id: _without(body, digests) for id, body, digests in entries}

    async def strike(self, member: int) -> None:
        for id, body, digests in await self._entries("contributions.member = ?", member):
            left = _without(body, digests) or {}
            name = left.setdefault("name", f"Unnamed #{id}")
            await self._sql.run(
                """UPDATE entries SET name = ?2, folded_name = ?3, body = ?4, size = size - length(body) + length(?4),
                    shelving = iif(EXISTS (
                        SELECT 1 FROM entries AS other WHERE other.id != ?1 AND other.folded_name = ?3
                            AND other.kind = entries.kind AND other.shelving = 'listed'
                    ), 'unlisted', shelving)
                WHERE id = ?1""",
                *(id, name, name.casefold(), json.dumps(left, ensure_ascii=False)),
            )

    async def _entries(self, condition: str, member: int) -> list[tuple[int, Any, set[str]]]:
        rows = await self._sql.rows(
            f"""SELECT entry, body, json_group_array(digest) FROM contributions CROSS JOIN entries ON id = entry
            WHERE {condition} GROUP BY entry""",
            member,
        )
        return [(id, json.loads(body), set(json.loads(digests))) for id, body, digests in rows]


def _digest(sentence: str) -> str:
    return hashlib.blake2b(sentence.strip().encode(), digest_size=8).hexdigest()


def _sentences(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield from map(str.strip, SENTENCE.findall(value))
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _sentences(part)


def _without(value: Any, digests: Collection[str]) -> Any:
    """None where nothing is left of a text, or of a lore entry's content."""
    match value:
        case str():
            left = SENTENCE.sub(lambda sentence: "" if _digest(sentence[0]) in digests else sentence[0], value)
            return value if left == value else left.strip() or None
        case list():
            return [left for part in value if (left := _without(part, digests)) is not None or part is None]
        case dict():
            kept = {
                k: left for k, part in value.items() if (left := _without(part, digests)) is not None or part is None
            }
            return None if "content" in value and "content" not in kept else kept
    return value
