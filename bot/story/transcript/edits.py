"""The thread is the truth: what is edited or deleted there is edited or deleted in the story."""

import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from bot.errors import ForbiddenError, StaleError, ThreadbardError
from bot.records import NO_CHARACTER, Actor, Anchor, Message, MessageState, Session
from bot.storage.attachments import StoredAttachment
from bot.storage.reservations import Reservation
from bot.storage.store import Store, Transaction
from bot.story.cast.characters import CastCharacter
from bot.story.cast.whispers import whispered_to
from bot.story.messages import with_text
from bot.story.permissions import Rank, require_message, require_moderator, require_session
from bot.story.prompt.loader import StoryLoader
from bot.story.prompt.templates import paragraphs
from bot.story.transcript.attachments import Attachment, after_copy, after_edit, save_with_attachments, with_labels
from bot.story.transcript.on_change import OnChange
from bot.story.transcript.posts import Post
from bot.story.transcript.table_talk import story_text

PURGE_DAYS = 7
PURGE_SECONDS = PURGE_DAYS * 86_400


@dataclass(frozen=True, slots=True)
class Purge:
    """What a bulk deletion took from one story, which a moderator can restore."""

    session: str
    batch: int
    turns: int


@dataclass(frozen=True, slots=True)
class StoredPost:
    """What a story has of a player's message in a thread. Of table talk it has no text."""

    author: int | None
    text: str = ""
    proxied: bool = False


class Edits:
    """Applies a thread's edits and deletions to its story."""

    def __init__(self, store: Store, loader: StoryLoader, on_change: OnChange) -> None:
        self._store = store
        self._loader = loader
        self._on_change = on_change

    async def stored_post(self, guild: int, id: int) -> StoredPost | None:
        """Look up a thread's message. None if no player of a story wrote it."""
        async with self._store.transaction(guild) as db:
            reservation = await db.reservations.get(id)
            if reservation:
                return StoredPost(author=reservation.author)
            found = await _post(db, id)
            if not found:
                return None
            _, message, anchor = found
            text = with_labels(message.text, await db.attachments.of(message.id))
        return StoredPost(author=message.author, text=text, proxied=anchor.webhook is not None)

    async def attachment_keys(self, guild: int, ids: Collection[int]) -> dict[int, set[int]]:
        """For those of a thread's messages that are stored with files, the front end's ids of the files."""
        async with self._store.transaction(guild) as db:
            return await db.attachments.keys_by_anchor(ids)

    async def tracked_in(self, guild: int, thread: int) -> set[int]:
        """The ids of a thread's messages whose edit or deletion would matter to a story."""
        async with self._store.transaction(guild) as db:
            return set(await db.anchors.tracked_in(thread))

    async def tracked_by(self, session: Session, *, verbatim: bool) -> dict[int, list[int]]:
        """Those ids for one story, by thread and oldest first: either all that its prompt quotes, or all the others."""
        async with self._store.transaction(session.guild) as db:
            rows = await db.anchors.tracked_by(session.id, session.live_from, verbatim=verbatim)
        ids = defaultdict(list)
        for thread, id in rows:
            ids[thread].append(id)
        return ids

    async def edit(self, guild: int, id: int, text: str, attachments: Sequence[Attachment] = ()) -> None:
        """Give a post its new text and files. As table talk, it leaves the story and its place is reserved."""
        kept = story_text(text)
        async with self._store.transaction(guild) as db:
            found = await _post(db, id)
            if not found:
                return
            session, message, anchor = found
            stored = await db.attachments.of(message.id)
            remaining = after_edit(stored, attachments)
            # It may have been stored whole, when less counted as table talk.
            if remaining == stored and with_labels(message.text, stored) in (kept, text):
                return
            if kept:
                await self._save_post(db, session, message, text, remaining)
            else:
                await db.messages.delete(message.id)
                await db.reservations.add(
                    Reservation(
                        id=id, thread=anchor.thread, session=session.id, message=message.id, author=message.author
                    )
                )
        await self._on_change.of_change(session, message.id, message.author)

    async def turn(self, actor: Actor, reference: int) -> Message:
        """A turn of the actor's session, for them to edit."""
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.PLAYER)
            return await require_message(db, session, reference)

    async def edit_own_post(self, actor: Actor, reference: int, text: str) -> None:
        """Give one of the actor's posts a new text, where there is no message in a thread for them to edit."""
        if not story_text(text):
            raise ThreadbardError("A post cannot be empty, or only table talk.")
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.PLAYER)
            message = await require_message(db, session, reference)
            if not message.role.is_post or message.author != actor.id:
                raise ForbiddenError("That turn is not one of your posts, so it cannot be edited.")
            await self._save_post(db, session, message, text, attachments=())
        await self._on_change.of_change(session, message.id, actor.id)

    async def reproxy(self, guild: int, old: int, copy: Post) -> None:
        """Pass a post from a proxy's message `old` to the copy that has replaced it under another name."""
        async with self._store.transaction(guild) as db:
            found = await _post(db, old)
            if not found:
                return
            session, message, _ = found
            stored = await db.attachments.of(message.id)
            text = with_labels(message.text, stored)
            await save_with_attachments(
                db, replace(message, speaker=copy.name), text, after_copy(stored, copy.attachments)
            )
            await db.anchors.replace(
                message.id, copy.thread, [Anchor(id=copy.id, thread=copy.thread, webhook=copy.webhook)]
            )
        await self._on_change.of_change(session, message.id, message.author)

    async def delete(self, guild: int, anchors: Collection[int], *, restorable: bool = False) -> list[Purge]:
        """The messages with these ids are gone. The answer says what can be restored."""
        async with self._store.transaction(guild) as db:
            await db.reservations.delete(anchors)
            shown: dict[str, dict[int, list[Anchor]]] = defaultdict(lambda: defaultdict(list))
            for id in anchors:
                if (found := await db.anchors.turn(id)) and (anchor := await db.anchors.get(id)):
                    shown[found[0]][found[1]].append(anchor)
            sessions = await db.sessions.among(shown) if shown else []
            for session in sessions:
                for id, gone in shown[session.id].items():
                    message = await db.messages.get(session.id, id)
                    if message:
                        await _cut(db, session, message, gone, max(anchors) if restorable else None)
                        self._on_change.note_editor(session, id, message.author)
        for session in sessions:
            await self._on_change.of_change(session, min(shown[session.id]))
            await self._on_change.of_removal(session, max(shown[session.id]))
        return [
            Purge(session=session.id, batch=max(anchors), turns=len(shown[session.id]))
            for session in sessions
            if restorable
        ]

    async def restore(self, actor: Actor, session_id: str, batch: int) -> int:
        """Bring back what a purge took, and say how many turns that was."""
        require_moderator(actor)
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.MODERATOR, session_id)
            if not (texts := await db.purges.of(session.id, batch, time.time() - PURGE_SECONDS)):
                raise StaleError(
                    f"There is nothing to restore: it is back already, erased, or over {PURGE_DAYS} days old."
                )
            for id, text in texts.items():
                if remainder := await db.messages.get(session.id, id):
                    await db.messages.save(with_text(replace(remainder, state=MessageState.LIVE), text))
                    await _relocate(db, remainder, text)
        await self._on_change.of_change(session, min(texts))
        return len(texts)

    async def forgettable(self, actor: Actor, reference: int) -> Message:
        async with self._store.transaction(actor.guild) as db:
            return (await _forgettable(db, actor, reference))[1]

    async def forget(self, actor: Actor, reference: int) -> None:
        async with self._store.transaction(actor.guild) as db:
            session, message = await _forgettable(db, actor, reference)
            await db.messages.delete(message.id)
        await self._on_change.of_change(session, message.id, actor.id)

    async def expire_purges(self, guild: int) -> None:
        async with self._store.transaction(guild) as db:
            expired = await db.purges.expire(time.time() - PURGE_SECONDS)
        if expired:
            await self._store.checkpoint(guild)

    async def _save_post(
        self, db: Transaction, session: Session, message: Message, text: str, attachments: Sequence[StoredAttachment]
    ) -> None:
        """Store a post's new text without its table talk, and whom it now whispers to."""
        cast = (await self._loader.load_setup(db, session)).cast
        edited = replace(message, whisper_to=_listener(cast, message, text))
        await save_with_attachments(db, edited, story_text(text), attachments)


async def _post(db: Transaction, id: int) -> tuple[Session, Message, Anchor] | None:
    """Find the player's post that a thread's message shows."""
    found = await db.anchors.turn(id)
    if not found:
        return None
    session_id, message_id = found
    message = await db.messages.get(session_id, message_id)
    if not message or not message.role.is_post:
        return None
    session = await db.sessions.get(session_id)
    anchor = await db.anchors.get(id)
    assert session, "a message goes with its session"
    assert anchor, "it has just been found"
    return session, message, anchor


def _listener(cast: Sequence[CastCharacter], post: Message, new_text: str) -> int | None:
    """Who alone hears an edited post. If it whispers to the same name, that stays, whoever has joined or gone since."""
    listener = whispered_to(cast, new_text)
    is_same_name = listener is not None and listener == whispered_to(cast, post.text)
    if is_same_name and post.whisper_to not in (None, NO_CHARACTER):
        return post.whisper_to
    return listener


async def _forgettable(db: Transaction, actor: Actor, reference: int) -> tuple[Session, Message]:
    session = await require_session(db, actor, Rank.GAME_MASTER)
    message = await require_message(db, session, reference)
    if await db.anchors.of(message.id, session.thread):
        raise ThreadbardError("That turn is a message in this thread. Delete the message, and the story forgets it.")
    return session, message


async def _cut(db: Transaction, session: Session, message: Message, gone: list[Anchor], batch: int | None) -> None:
    """Take out of a turn what those anchors showed."""
    id, thread = message.id, gone[0].thread
    draft = await db.drafts.of(session.id)
    is_changing = draft and draft.message == id  # then its parts have no fixed edges
    left = [] if is_changing else [anchor for anchor in await db.anchors.of(id, thread) if anchor not in gone]
    whole = await db.purges.text_of(id) or message.text
    if text := paragraphs(*(message.shown_text[anchor.start : anchor.stop] for anchor in left)):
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
    if first := (await db.anchors.first_of_each([before.id])).get(before.id):
        moved, stop = [], 0
        for anchor in await db.anchors.of(before.id, first.thread):
            part = before.shown_text[anchor.start : anchor.stop].strip()
            start = text.index(part, stop)
            moved.append(replace(anchor, start=start, stop=(stop := start + len(part))))
        await db.anchors.replace(before.id, first.thread, moved)
