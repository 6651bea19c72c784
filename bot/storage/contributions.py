"""What members have written into library entries that are not theirs, so that their erasure reaches it.

A contribution is a sentence. Only its digest is kept, so nothing stays behind when it leaves the entry.
"""

import asyncio
import hashlib
import json
from collections.abc import Collection, Iterator
from typing import Any

import regex

from bot.sentences import SENTENCE, sentences
from bot.storage.database import Queries

# Digests that were stored under schema 1 are of these spans, and erasure must still find them.
_SCHEMA_1_SPAN = regex.compile(r"\S.*?(?:[。！？]|[.!?](?=\s)|$)", regex.MULTILINE)
_PORTRAIT = "portrait"  # in place of a digest, for the member who gave an entry its portrait


class ContributionQueries(Queries):
    """Records contributions, finds them again, and takes them out of their entries."""

    async def credit(self, entry: int, member: int, before: str, after: str) -> None:
        """Record the sentences that a member added by changing the entry's body from one to the other."""
        digests = await asyncio.to_thread(_added_digests, before, after)
        await self._sql.run_many(
            "INSERT OR IGNORE INTO contributions (entry, member, digest) VALUES (?, ?, ?)",
            ((entry, member, digest) for digest in digests),
        )

    async def credit_portrait(self, entry: int, member: int | None) -> None:
        """Record who gave an entry its new portrait. None stands for its author."""
        await self._sql.run("DELETE FROM contributions WHERE entry = ? AND digest = ?", entry, _PORTRAIT)
        if member is not None:
            statement = "INSERT INTO contributions (entry, member, digest) VALUES (?, ?, ?)"
            await self._sql.run(statement, entry, member, _PORTRAIT)

    async def of(self, member: int) -> list[dict[str, Any]]:
        """A member's sentences in each entry, for the export of their data."""
        contributions = []
        for id, body, digests in await self._entries("contributions.member = ?", member):
            written = [sentence for text in _texts(body) for sentence in _contributed(text, digests)]
            contributions.append({"entry": id, "sentences": written})
        return contributions

    async def own_parts(self, author: int) -> dict[int, Any]:
        """The bodies of an author's entries that others have written in, without what they wrote."""
        entries = await self._entries("author = ?1 AND member != ?1", author)
        return {id: _without(body, digests) for id, body, digests in entries}

    async def strike(self, member: int) -> None:
        """Take a member's sentences out of every entry. One whose name then clashes leaves the library."""
        for id, body, digests in await self._entries("contributions.member = ?", member):
            if _PORTRAIT in digests:
                statement = (
                    "UPDATE entries SET size = size - coalesce(length(portrait), 0), portrait = NULL WHERE id = ?"
                )
                await self._sql.run(statement, id)
            left = _without(body, digests) or {}
            name = left.setdefault("name", f"Unnamed #{id}")
            await self._sql.run(
                """UPDATE entries SET name = :name, folded_name = :folded_name, body = :body,
                    size = size - length(body) + length(:body),
                    shelving = iif(EXISTS (
                        SELECT 1 FROM entries AS other WHERE other.id != :id AND other.folded_name = :folded_name
                            AND other.kind = entries.kind AND other.shelving = 'listed'
                    ), 'unlisted', shelving)
                WHERE id = :id""",
                id=id,
                name=name,
                folded_name=name.casefold(),
                body=json.dumps(left, ensure_ascii=False),
            )

    async def _entries(self, condition: str, member: int) -> list[tuple[int, Any, set[str]]]:
        rows = await self._sql.rows(
            f"""SELECT entry, body, json_group_array(digest) AS digests
            FROM contributions CROSS JOIN entries ON id = entry
            WHERE {condition} GROUP BY entry""",
            member,
        )
        return [(row["entry"], json.loads(row["body"]), set(json.loads(row["digests"]))) for row in rows]


def _added_digests(before: str, after: str) -> list[str]:
    added = _sentences(json.loads(after)) - _sentences(json.loads(before))
    return [_digest(sentence) for sentence in added]


def _digest(sentence: str) -> str:
    return hashlib.blake2b(sentence.strip().encode(), digest_size=8).hexdigest()


def _sentences(body: Any) -> set[str]:
    return {sentence for text in _texts(body) for sentence in sentences(text)}


def _contributed(text: str, digests: Collection[str]) -> list[str]:
    return [text[start:stop].strip() for start, stop in _contributed_spans(text, digests)]


def _contributed_spans(text: str, digests: Collection[str]) -> list[tuple[int, int]]:
    found = [*SENTENCE.finditer(text), *_SCHEMA_1_SPAN.finditer(text)]
    return sorted({sentence.span() for sentence in found if _digest(sentence[0]) in digests})


def _without_sentences(text: str, digests: Collection[str]) -> str:
    kept, position = [], 0
    for start, stop in _contributed_spans(text, digests):
        kept.append(text[position:start])
        position = max(position, stop)
    return "".join(kept) + text[position:]


def _texts(value: Any) -> Iterator[str]:
    """Every string in a JSON value."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part)


def _without(value: Any, digests: Collection[str]) -> Any:
    """A JSON value without those sentences. None where nothing is left of a text, or of a lore entry's content."""
    match value:
        case str():
            left = _without_sentences(value, digests)
            if left == value:
                return value
            return left.strip() or None
        case list():
            return list(_remaining(dict(enumerate(value)), digests).values())
        case dict():
            kept = _remaining(value, digests)
            has_lost_content = "content" in value and "content" not in kept
            return None if has_lost_content else kept
    return value


def _remaining(parts: dict[Any, Any], digests: Collection[str]) -> dict[Any, Any]:
    """Each part without those sentences, leaving out the parts of which nothing is left."""
    remaining = {}
    for key, part in parts.items():
        left = _without(part, digests)
        if left is not None or part is None:
            remaining[key] = left
    return remaining
