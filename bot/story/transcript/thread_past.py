"""Starts a session whose past is the posts that its thread already has."""

import asyncio
from collections.abc import AsyncIterable, Sequence
from dataclasses import dataclass, replace

from bot.errors import StaleError
from bot.records import Actor, Anchor, Message, Role, Seat, Session, Thread
from bot.storage.erasure.log import Erasure, ErasureLog
from bot.storage.partial import slices
from bot.storage.store import Store, Transaction
from bot.story.background.refresh import Background
from bot.story.cast.characters import CastCharacter
from bot.story.cast.whispers import whispered_to
from bot.story.messages import new_message
from bot.story.permissions import reload_session
from bot.story.prompt.loader import StoryLoader
from bot.story.sessions import quota
from bot.story.sessions.contents import in_slices, store_messages
from bot.story.sessions.greetings import Greetings
from bot.story.sessions.lifecycle import SessionLifecycle, SessionOptions
from bot.story.sessions.players import seat_member
from bot.story.transcript.incoming_post import Post
from bot.table_talk import story_text
from bot.tasks import in_file_thread


@dataclass(frozen=True, slots=True)
class OldPost:
    """A post from before the session."""

    post: Post
    created_at: float


@dataclass(frozen=True, slots=True)
class TakenIn:
    """A new session, and what became of its thread's posts."""

    session: Session
    posts: int
    without_author: int  # of those, the proxied ones
    left_out: int  # because another story holds them, or their author has been erased since


@dataclass(frozen=True, slots=True)
class _Line:
    """An old post as the story will hold it. Until it is stored, the message has the post's id."""

    post: Post
    message: Message


class ThreadPast:
    """Stores a session together with its past. A crash leaves both or neither."""

    def __init__(
        self,
        store: Store,
        loader: StoryLoader,
        sessions: SessionLifecycle,
        greetings: Greetings,
        background: Background,
        erasure_log: ErasureLog,
    ) -> None:
        self._store = store
        self._loader = loader
        self._sessions = sessions
        self._greetings = greetings
        self._background = background
        self._erasure_log = erasure_log

    async def take_in(
        self, actor: Actor, options: SessionOptions, thread: Thread, pages: AsyncIterable[Sequence[OldPost]]
    ) -> TakenIn:
        """Start a session in that thread. The front end holds back the thread's events until this returns."""
        lines = await self._read(actor.guild, pages)
        async with self._store.bulk_work(actor.guild):
            async with self._store.transaction(actor.guild) as db:
                await _require_vacant(db, thread)
                await quota.require_room(db, _size(lines))
                kept = await self._allowed(db, actor.guild, thread.id, lines)
                session = await self._sessions.create(db, actor, options)
                setup = await self._loader.load_setup(db, session)
                await db.partial.begin(session.id)
            await self._store_lines(session, setup.cast, kept)
            async with self._store.transaction(actor.guild) as db:
                await _require_vacant(db, thread)
                await db.partial.finish(session.id)
                await db.threads.enter(replace(thread, session=session.id))
                await _seat_authors(db, session, kept)
                if options.greeting or not kept:
                    await self._greetings.add(db, session, options.greeting)
                session = await reload_session(db, session)
        self._background.schedule(session)
        return TakenIn(
            session=session,
            posts=len(kept),
            without_author=sum(line.post.author is None for line in kept),
            left_out=len(lines) - len(kept),
        )

    async def _read(self, guild: int, pages: AsyncIterable[Sequence[OldPost]]) -> list[_Line]:
        """The pages' posts, oldest first. Reading ends as soon as they are too much for the server's quota."""
        lines: list[_Line] = []
        size = 0
        async for page in pages:
            new_lines = await in_file_thread(_without_table_talk, page)
            lines += new_lines
            size += _size(new_lines)
            async with self._store.transaction(guild) as db:
                await quota.require_room(db, size)
        return sorted(lines, key=lambda line: line.post.id)

    async def _allowed(self, db: Transaction, guild: int, thread: int, lines: Sequence[_Line]) -> list[_Line]:
        """Leave out what a member has had erased, and what an earlier session of the thread is anchored to."""
        taken = set(await db.anchors.tracked_in(thread))
        erased_at = _erasure_times(await asyncio.to_thread(self._erasure_log.since, 0), guild)
        return [
            line
            for line in lines
            if line.post.id not in taken and line.message.created_at > erased_at.get(line.post.author or 0, 0)
        ]

    async def _store_lines(self, session: Session, cast: Sequence[CastCharacter], lines: Sequence[_Line]) -> None:
        messages = await in_file_thread(
            lambda: [replace(line.message, whisper_to=whispered_to(cast, line.post.text)) for line in lines]
        )
        ids = await store_messages(self._store, session, [message.id for message in messages], in_slices(messages))
        for posts in slices([line.post for line in lines]):
            async with self._store.transaction(session.guild) as db:
                await db.anchors.add_each(
                    (ids[post.id], Anchor(id=post.id, thread=post.thread, webhook=post.webhook)) for post in posts
                )


async def _require_vacant(db: Transaction, thread: Thread) -> None:
    present = await db.sessions.of_thread(thread.id)
    if present and present.thread == thread.id:
        raise StaleError("Someone has started a session in this thread meanwhile, so nothing was taken in.")


async def _seat_authors(db: Transaction, session: Session, lines: Sequence[_Line]) -> None:
    """They get no seat to play from until they post again."""
    posts = [line.post for line in lines]
    names = {post.author: post.name for post in posts if post.author and post.author != session.owner}
    for member, name in names.items():
        await seat_member(db, session, member, name, Seat.WATCHING)


def _without_table_talk(page: Sequence[OldPost]) -> list[_Line]:
    """A message keeps its post's time, by which summaries know it for part of a backlog."""
    lines = []
    for old in page:
        text = story_text(old.post.text)
        if text:
            message = new_message(Role.PLAYER, old.post.name, text, old.post.author)
            message = replace(message, id=old.post.id, answers=old.post.answers, created_at=old.created_at)
            lines.append(_Line(post=old.post, message=message))
    return lines


def _size(lines: Sequence[_Line]) -> int:
    return sum(len(line.message.text.encode()) + quota.BYTES_PER_ROW for line in lines)


def _erasure_times(erasures: Sequence[Erasure], guild: int) -> dict[int, float]:
    """When each member was last erased on that server."""
    return {erasure.member: erasure.at for erasure in erasures if erasure.member and erasure.guild in (None, guild)}
