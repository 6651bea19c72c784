"""Takes what is deleted in a thread out of its story, and restores a bulk deletion."""

import time
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace

from bot.errors import StaleError, ThreadbardError
from bot.records import Actor, Anchor, Message, MessageState, Session
from bot.storage.store import Store, Transaction
from bot.story.messages import with_text
from bot.story.permissions import Rank, require_message, require_moderator, require_session
from bot.story.prompt.templates import paragraphs
from bot.story.transcript.on_change import OnChange

PURGE_DAYS = 7
PURGE_SECONDS = PURGE_DAYS * 86_400


@dataclass(frozen=True, slots=True)
class Purge:
    """What a bulk deletion took from one story, which a moderator can restore."""

    session: str
    batch: int
    messages: int


class Deletions:
    """Applies a thread's deletions to its story."""

    def __init__(self, store: Store, on_change: OnChange) -> None:
        self._store = store
        self._on_change = on_change

    async def delete(self, guild: int, anchors: Collection[int], *, restorable: bool = False) -> list[Purge]:
        """Take out of their stories what these messages of a thread showed. Returns what can be restored."""
        async with self._store.transaction(guild) as db:
            await db.reservations.delete(anchors)
            shown: dict[str, dict[int, list[Anchor]]] = defaultdict(lambda: defaultdict(list))
            for id in anchors:
                found = await db.anchors.shown_message(id)
                anchor = await db.anchors.get(id) if found else None
                if found and anchor:
                    shown[found.session][found.message].append(anchor)
            sessions = await db.sessions.among(shown) if shown else []
            for session in sessions:
                for id, gone in shown[session.id].items():
                    message = await db.messages.get(session.id, id)
                    if message:
                        await _cut(db, session, message, gone, max(anchors) if restorable else None)
                        self._on_change.note_editor(session, id, message.author)
        for session in sessions:
            await self._on_change.after_change(session, min(shown[session.id]))
            await self._on_change.after_removal(session, max(shown[session.id]))
        return [
            Purge(session=session.id, batch=max(anchors), messages=len(shown[session.id]))
            for session in sessions
            if restorable
        ]

    async def restore(self, actor: Actor, session_id: str, batch: int) -> int:
        """Bring back what a purge took, and say how many messages that was."""
        require_moderator(actor)
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.MODERATOR, session_id)
            texts = await db.purges.of(session.id, batch, time.time() - PURGE_SECONDS)
            if not texts:
                raise StaleError(
                    f"There is nothing to restore: it is back already, erased, or over {PURGE_DAYS} days old."
                )
            for id, text in texts.items():
                remainder = await db.messages.get(session.id, id)
                if remainder:
                    await db.messages.save(with_text(replace(remainder, state=MessageState.LIVE), text))
                    await _relocate(db, remainder, text)
        await self._on_change.after_change(session, min(texts))
        return len(texts)

    async def forgettable(self, actor: Actor, reference: int) -> Message:
        """Find a message that the actor may `forget`, to show it to them first."""
        async with self._store.transaction(actor.guild) as db:
            _, message = await _forgettable(db, actor, reference)
        return message

    async def forget(self, actor: Actor, reference: int) -> None:
        """Delete a message that this thread does not show, such as an imported one."""
        async with self._store.transaction(actor.guild) as db:
            session, message = await _forgettable(db, actor, reference)
            await db.messages.delete(message.id)
        await self._on_change.after_change(session, message.id, actor.id)

    async def expire_purges(self, guild: int) -> None:
        async with self._store.transaction(guild) as db:
            expired = await db.purges.expire(time.time() - PURGE_SECONDS)
        if expired:
            await self._store.checkpoint(guild)


async def _forgettable(db: Transaction, actor: Actor, reference: int) -> tuple[Session, Message]:
    session = await require_session(db, actor, Rank.GAME_MASTER)
    message = await require_message(db, session, reference)
    if await db.anchors.of(message.id, session.thread):
        raise ThreadbardError("That turn is a message in this thread. Delete the message, and the story forgets it.")
    return session, message


async def _cut(db: Transaction, session: Session, message: Message, gone: list[Anchor], batch: int | None) -> None:
    """Take out of a message what those anchors showed. With a `batch`, it can be restored."""
    id, thread = message.id, gone[0].thread
    draft = await db.drafts.of(session.id)
    is_changing = draft and draft.message == id  # then its parts have no fixed edges
    left = [] if is_changing else [anchor for anchor in await db.anchors.of(id, thread) if anchor not in gone]
    whole = await db.purges.text_of(id) or message.text
    text = paragraphs(*(message.shown_text[anchor.start : anchor.stop] for anchor in left))
    if text:
        await db.messages.save(with_text(message, text))
        await db.anchors.replace(id, thread, left)
        await db.anchors.drop_elsewhere(id, thread)
        await _relocate(db, message, text)
    elif batch and message.state is MessageState.LIVE:
        await db.messages.save(replace(message, state=MessageState.PURGED))
        await db.anchors.drop_elsewhere(id, None)
        if is_changing:
            await db.drafts.close(session.id)
    else:
        await db.messages.delete(id)
        return
    if batch:
        await db.purges.add(id, batch, time.time(), whole)


async def _relocate(db: Transaction, before: Message, text: str) -> None:
    """Point a reply's anchors at where their parts stand in its new text."""
    first = (await db.anchors.first_of_each([before.id])).get(before.id)
    if not first:
        return
    moved = []
    stop = 0
    for anchor in await db.anchors.of(before.id, first.thread):
        part = before.shown_text[anchor.start : anchor.stop].strip()
        start = text.index(part, stop)
        stop = start + len(part)
        moved.append(replace(anchor, start=start, stop=stop))
    await db.anchors.replace(before.id, first.thread, moved)
