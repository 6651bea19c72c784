"""A session's first message."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import accumulate

from bot.errors import NotFoundError, ThreadbardError
from bot.library.markup import as_markdown
from bot.records import Message, Persona, Role, Session
from bot.remedies import Remedy
from bot.storage.store import Store, Transaction
from bot.story.messages import new_message, with_text
from bot.story.prompt.loaded_setup import LoadedSetup
from bot.story.prompt.loader import StoryLoader
from bot.story.prompt.story import Story
from bot.story.replies.display import ReplyDisplay
from bot.story.replies.state import ReplyStates
from bot.text import counted

GREETING_LENGTH = 20_000
# Of the greetings that can be turned to, because the first message holds them all. Any other is asked for by number.
MOST_GREETINGS = 100
GREETINGS_LENGTH = 400_000


class Greetings:
    """Writes a session's greetings as its first message's takes, and keeps their names right until the first post."""

    def __init__(self, store: Store, loader: StoryLoader, reply_states: ReplyStates, display: ReplyDisplay) -> None:
        self._store = store
        self._loader = loader
        self._reply_states = reply_states
        self._display = display

    async def add(self, db: Transaction, session: Session, number: int | None = None) -> None:
        """Store the card's greeting of that number, or else the usual one, with the others to turn to."""
        story = await self._loader.load(db, session)
        greeting = await asyncio.to_thread(_first_message, story, greeting_source(story.setup, number))
        if greeting:
            await db.messages.add(session.id, greeting)

    async def set_persona(
        self, db: Transaction, session: Session, member: int, persona: Persona | None, *, chosen: bool = True
    ) -> bool:
        """Give a player a persona, and say whether that has changed the greeting. If so, `show` is to follow."""
        before = await self.read(db, session)
        await db.players.set_persona(session.id, member, persona, chosen=chosen)
        return await self.rename(db, before)

    async def read(self, db: Transaction, session: Session) -> Story:
        """The story before a change to its table, for `rename`."""
        return await self._loader.load(db, session)

    async def rename(self, db: Transaction, before: Story) -> bool:
        """Put the players' present names into the greeting. If that changes what is shown, `show` is to follow."""
        session = before.session
        told = [message for message in before.messages if message.about is None]  # without the cast's entrances
        if before.has_past or len(told) != 1 or told[0].role is not Role.CHARACTER or await db.drafts.of(session.id):
            return False
        [greeting] = told
        renamed = await asyncio.to_thread(_renamed, greeting, before, await self._loader.load(db, session))
        await db.messages.save(renamed)
        if renamed.text == greeting.text:
            return False
        await db.drafts.open(session.id, greeting.id)
        return True

    async def show(self, session: Session) -> None:
        """Show a changed greeting. If the thread cannot be written to, its draft stays for the next reply."""
        with suppress(ThreadbardError):
            state = self._reply_states.of(session)
            async with state.reply_lock:
                await self._display.recover(session)


def _first_message(story: Story, chosen: str) -> Message | None:
    """The message that shows the `chosen` greeting, with the others as its takes. None if that one is blank."""
    shown = _expanded(story, chosen)
    if not shown:
        return None
    texts = [_expanded(story, source) for source in _sources(story)]
    takes = list(dict.fromkeys(filter(None, [*texts, shown])))
    return _with_takes(new_message(Role.CHARACTER, story.setup.character.name, ""), takes, takes.index(shown))


def _renamed(greeting: Message, before: Story, after: Story) -> Message:
    """The greeting with the names of `after`. A take that was edited or rerolled matches no source, and stays."""
    all_sources = [greeting_source(before.setup, None), *before.setup.character.greetings]
    sources = {_expanded(before, source): source for source in all_sources}
    takes = [_expanded(after, sources.get(take, "")) or take for take in greeting.takes]
    return _with_takes(greeting, takes, greeting.take)


def _with_takes(message: Message, takes: Sequence[str], shown: int) -> Message:
    others = (*takes[:shown], *takes[shown + 1 :])
    return with_text(replace(message, take=shown, other_takes=others), takes[shown])


def _sources(story: Story) -> list[str]:
    """The greetings that can be turned to: the world's start message, and the card's own in their order."""
    sources = [greeting_source(story.setup, None), *story.setup.character.greetings[:MOST_GREETINGS]]
    totals = accumulate(min(len(source), GREETING_LENGTH) for source in sources)
    return [source for source, total in zip(sources, totals, strict=True) if total <= GREETINGS_LENGTH]


def _expanded(story: Story, source: str) -> str:
    """A greeting as it is shown. HTML is read before macros, so that a player's name is never taken for markup."""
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
