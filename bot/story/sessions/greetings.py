"""A session's first message."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from bot.errors import NotFoundError, ThreadbardError
from bot.library.markup import as_markdown
from bot.records import Persona, Role, Session
from bot.remedies import Remedy
from bot.storage.store import Store, Transaction
from bot.story.messages import new_message, with_text
from bot.story.prompt.loader import StoryLoader
from bot.story.prompt.story import LoadedSetup, Story
from bot.story.replies.display import ReplyDisplay
from bot.story.replies.state import ReplyStates
from bot.text import counted

GREETING_LENGTH = 20_000


class Greetings:
    """Writes a session's greeting, and keeps the player's name in it right until the first post."""

    def __init__(self, store: Store, loader: StoryLoader, reply_states: ReplyStates, display: ReplyDisplay) -> None:
        self._store = store
        self._loader = loader
        self._reply_states = reply_states
        self._display = display

    async def add(self, db: Transaction, session: Session, number: int | None = None) -> None:
        """Store the card's greeting of that number, or else the usual one."""
        story = await self._loader.load(db, session)
        text = await asyncio.to_thread(_expanded, story, greeting_source(story.setup, number))
        if text:
            await db.messages.add(session.id, new_message(Role.CHARACTER, story.setup.character.name, text))

    async def set_persona(
        self, db: Transaction, session: Session, member: int, persona: Persona | None, *, chosen: bool = True
    ) -> bool:
        """Give a player a persona, and say whether that has changed the greeting. If so, `show` is to follow."""
        before = await self._loader.load(db, session)
        await db.players.set_persona(session.id, member, persona, chosen=chosen)
        if before.has_past or len(before.messages) != 1 or await db.drafts.of(session.id):
            return False
        [greeting] = before.messages
        # A greeting that was edited or rerolled matches no source, and stays as it is.
        sources = [greeting_source(before.setup, None), *before.setup.character.greetings]
        matching = (source for source in sources if _expanded(before, source) == greeting.text)
        source = await asyncio.to_thread(lambda: next(matching, ""))
        text = await asyncio.to_thread(_expanded, await self._loader.load(db, session), source)
        if greeting.role is not Role.CHARACTER or text in ("", greeting.text):
            return False
        await db.messages.save(with_text(greeting, text))
        await db.drafts.open(session.id, greeting.id)
        return True

    async def show(self, session: Session) -> None:
        """Show a changed greeting. If the thread cannot be written to, its draft stays for the next reply."""
        with suppress(ThreadbardError):
            state = self._reply_states.of(session)
            async with state.reply_lock:
                await self._display.recover(session)


def _expanded(story: Story, source: str) -> str:
    """Its HTML is read before its macros, so that a player's name is never taken for markup."""
    macros = replace(story.macros, now=datetime.fromtimestamp(story.session.created_at).astimezone())
    return macros.expand(as_markdown(source)[:GREETING_LENGTH]).strip()


def greeting_source(setup: LoadedSetup, number: int | None) -> str:
    """The card's greeting of that number, or else the usual one, as its author wrote it."""
    character, world = setup.character, setup.world
    if number is None:
        return (world and world.start_message.strip()) or next(iter(character.greetings), "")
    if not 1 <= number <= len(character.greetings):
        has = counted(len(character.greetings), "greeting")
        raise NotFoundError(f"{character.name} has {has}, so there is no greeting {number}.", Remedy.LIST_GREETINGS)
    return character.greetings[number - 1]
