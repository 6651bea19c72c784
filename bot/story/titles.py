"""Has a session's threads named after its title."""

import hashlib
from functools import partial

from bot.records import Session
from bot.storage.store import Store
from bot.story.frontend import Frontend, Naming
from bot.story.prompt.loader import StoryLoader
from bot.story.prompt.story import LoadedSetup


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
    """Gives the front end a session's new title, with all that it needs to rename the threads."""

    def __init__(self, store: Store, frontend: Frontend, loader: StoryLoader) -> None:
        self._store = store
        self._frontend = frontend
        self._loader = loader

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
        """Note that the bot, and not a person, gave the thread that name."""
        async with self._store.transaction(guild) as db:
            await db.threads.mark_named(thread, digest(name))
