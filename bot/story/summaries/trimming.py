"""Moves messages that do not fit into chapters at once, to be summarised later. A reply never waits for a summary."""

from collections.abc import Sequence

from bot.records import DerivedText, Session
from bot.storage.store import Store, Transaction
from bot.story.cast.characters import CastCharacter
from bot.story.prompt.builder import PromptBuilder, PromptOptions
from bot.story.prompt.chapter_tree import divide
from bot.story.prompt.layout import Layout
from bot.story.prompt.story import Story

LAST_EXCHANGE = 2  # messages that background work leaves, as a reroll needs the reply and what it answered


class Trimming:
    """Cuts chapters that have no summary yet. Their messages can be recalled from then on."""

    def __init__(self, store: Store, prompts: PromptBuilder) -> None:
        self._store = store
        self._prompts = prompts

    async def for_reply(self, story: Story, speaker: CastCharacter, options: PromptOptions, before: int) -> Layout:
        """The speaker's layout of the story up to that message, after trimming what it has no room for."""
        while True:
            layout = await self._prompts.lay_out(story.witnessed_by(speaker), options)
            if not await self._trim(story, layout, fewest=1):
                return layout
            story = await self._prompts.read(story.session, before)

    async def for_background(self, session: Session) -> Layout:
        """The whole story's layout, after trimming a backlog such as an import. A little too much is left as it is."""
        layout = await self._prompts.measure(session)
        if layout.live_tokens > layout.window:
            while await self._trim(layout.story, layout, LAST_EXCHANGE):
                layout = await self._prompts.measure(session)
        return layout

    async def _trim(self, story: Story, layout: Layout, fewest: int) -> bool:
        """Cut the whole `story` before the first message that the layout keeps. False if it keeps them all."""
        kept = layout.verbatim(fewest)
        if len(kept) == len(layout.story.messages):
            return False
        leaving = [message for message in story.messages if message.id < kept[0].id]
        chapters = divide(leaving, story.session.live_from, layout.window // 2)
        async with self._store.transaction(story.session.guild) as db:
            if await chapters_come_next(db, story.session, chapters, fewest):
                await db.derived.save(story.session.id, chapters)
        return True


async def chapters_come_next(
    db: Transaction, session: Session, chapters: Sequence[DerivedText], fewest: int = LAST_EXCHANGE
) -> bool:
    """Whether these chapters still begin where the live messages do, and leave the last few of them."""
    now = await db.sessions.get(session.id)
    if not now or now.live_from != chapters[0].first:
        return False
    return all(message.id > chapters[-1].last for message in await db.messages.latest(session.id, fewest))
