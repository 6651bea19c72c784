"""A session's title: members can choose one, and its threads are named after it."""

import hashlib
from dataclasses import replace
from functools import partial

from bot.errors import ThreadbardError
from bot.records import Actor, Session
from bot.storage.store import Store, Transaction
from bot.story.frontend import Frontend, Naming
from bot.story.permissions import Rank, reload_session, require_session
from bot.story.prompt.loaded_setup import LoadedSetup
from bot.story.prompt.loader import StoryLoader

MAX_TITLE_LENGTH = 100


def digest(name: str) -> str:
    """A thread's name is a player's words, so only this is kept of it."""
    return hashlib.blake2b(name.encode(), digest_size=8).hexdigest()


def display_title(session: Session, setup: LoadedSetup) -> str:
    """The session's title, or its character and world until it has one."""
    if session.title:
        return session.title
    if setup.world:
        return f"{setup.character.name} · {setup.world.name}"
    return setup.character.name


class Titles:
    """Stores chosen titles, and gives the front end all that it needs to rename the threads."""

    def __init__(self, store: Store, frontend: Frontend, loader: StoryLoader) -> None:
        self._store = store
        self._frontend = frontend
        self._loader = loader

    async def choose(self, actor: Actor, title: str, thread_name: str | None = None) -> Session:
        """Name the actor's session. A blank title gives it back its first post's.

        `thread_name` is what its thread is called now. That name gives way, even if a person gave it.
        """
        title = " ".join(title.split())
        if len(title) > MAX_TITLE_LENGTH:
            raise ThreadbardError(f"A title can have {MAX_TITLE_LENGTH} characters. Shorten this one.")
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.GAME_MASTER)
            await _save_title(db, session, title, actor.id)
            if session.thread and thread_name:
                await db.threads.mark_named(session.thread, digest(thread_name))
            session = await reload_session(db, session)
        await self.show(session)
        return session

    async def thread_renamed(self, guild: int, thread: int, notice: int, member: int, name: str) -> None:
        """Take the name that a person has given a session's thread as its title. `notice` is the message of it."""
        async with self._store.transaction(guild) as db:
            session = await db.sessions.of_thread(thread)
            if session and session.thread == thread:
                await _save_title(db, session, name, member)
                await db.threads.mark_named(thread, digest(name))
                await db.threads.mark_seen(thread, notice)

    async def show(self, known: Session) -> None:
        """Have the session's threads renamed, if their names are not its title."""
        async with self._store.transaction(known.guild) as db:
            session = await db.sessions.get(known.id)
            if not session:
                return
            naming = Naming(
                title=display_title(session, await self._loader.load_setup(db, session)),
                threads=await db.threads.of_session(session.id),
                save=partial(self.mark_named, session.guild),
            )
        self._frontend.retitle(session, naming)

    async def mark_named(self, guild: int, thread: int, name: str) -> None:
        """Note that the thread has that name for the session's title, and so follows it."""
        async with self._store.transaction(guild) as db:
            await db.threads.mark_named(thread, digest(name))


async def _save_title(db: Transaction, session: Session, title: str, member: int) -> None:
    await db.sessions.save(replace(session, chosen_title=title, title_author=member if title else None))
