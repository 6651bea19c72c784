"""What the engine knows of a front end's threads."""

from dataclasses import replace

from bot.records import Session, Thread
from bot.storage.store import Store
from bot.story.permissions import reload_session
from bot.story.replies.state import ReplyStates


class SessionThreads:
    """Moves sessions between threads, and keeps each thread's record."""

    def __init__(self, store: Store, reply_states: ReplyStates) -> None:
        self._store = store
        self._reply_states = reply_states

    async def session(self, guild: int, thread: int) -> Session | None:
        """The session that is in that thread, or was the last to leave it."""
        async with self._store.transaction(guild) as db:
            return await db.sessions.of_thread(thread)

    async def get(self, guild: int, id: int) -> Thread | None:
        async with self._store.transaction(guild) as db:
            return await db.threads.get(id)

    async def in_play(self, guild: int) -> list[Thread]:
        async with self._store.transaction(guild) as db:
            return await db.threads.current()

    async def enter(self, session: Session, thread: Thread, *, private: bool = False) -> Session:
        """Move a session into a thread. The one that was there stays resumable, without a thread."""
        displaced = await self.session(session.guild, thread.id)
        async with (
            self._reply_states.paused(filter(None, [session, displaced])),
            self._store.transaction(session.guild) as db,
        ):
            session = await reload_session(db, session)
            await db.threads.enter(thread)
            await db.sessions.save(replace(session, private=session.private or private))
            session = await reload_session(db, session)
            self._reply_states.of(session)  # so that a reply which starts over does so in the new thread
        return session

    async def mark_seen(self, guild: int, id: int, post: int) -> None:
        async with self._store.transaction(guild) as db:
            await db.threads.mark_seen(id, post)

    async def deleted(self, guild: int, id: int) -> None:
        """Note that a thread has been deleted. Its session stays, without a thread."""
        session = await self.session(guild, id)
        if session:
            async with (
                self._reply_states.paused([session] if session.thread == id else []),
                self._store.transaction(guild) as db,
            ):
                await db.threads.forget(id)
