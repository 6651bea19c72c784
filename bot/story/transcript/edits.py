"""Keeps posts the same as their messages in a thread, when those are edited."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from bot.errors import ForbiddenError, ThreadbardError
from bot.records import NO_CHARACTER, Actor, Anchor, Message, Session
from bot.storage.attachments import StoredAttachment
from bot.storage.reservations import Reservation
from bot.storage.store import Store, Transaction
from bot.story.cast.characters import CastCharacter
from bot.story.cast.whispers import whispered_to
from bot.story.permissions import Rank, require_message, require_session
from bot.story.prompt.loader import StoryLoader
from bot.story.transcript.attachments import Attachment, after_copy, after_edit, save_with_attachments, with_labels
from bot.story.transcript.incoming_post import Post
from bot.story.transcript.on_change import OnChange
from bot.table_talk import story_text


@dataclass(frozen=True, slots=True)
class StoredPost:
    """What a story has of a player's message in a thread. Of table talk it has no text."""

    author: int | None
    text: str = ""
    proxied: bool = False


class Edits:
    """Applies a thread's edits to its story, and says what a story has of a thread's messages."""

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
        for row in rows:
            ids[row["thread"]].append(row["id"])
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
        await self._on_change.after_change(session, message.id, message.author)

    async def editable(self, actor: Actor, reference: int) -> Message:
        """Find a message of the actor's session, for them to edit."""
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
        await self._on_change.after_change(session, message.id, actor.id)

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
        await self._on_change.after_change(session, message.id, message.author)

    async def _save_post(
        self, db: Transaction, session: Session, message: Message, text: str, attachments: Sequence[StoredAttachment]
    ) -> None:
        """Store a post's new text without its table talk, and whom it now whispers to."""
        cast = (await self._loader.load_setup(db, session)).cast
        edited = replace(message, whisper_to=_listener(cast, message, text))
        await save_with_attachments(db, edited, story_text(text), attachments)


async def _post(db: Transaction, id: int) -> tuple[Session, Message, Anchor] | None:
    """Find the player's post that a thread's message shows."""
    found = await db.anchors.shown_message(id)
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
