"""Makes room in the prompt by summarising its oldest messages as a chapter."""

from dataclasses import replace

from bot.errors import StaleError, ThreadbardError
from bot.locks import LockPerKey
from bot.records import DerivedText
from bot.storage.store import Store
from bot.story.frontend import Compacted
from bot.story.prompt.builder import PromptBuilder
from bot.story.prompt.chapter_tree import count_fitting, divide
from bot.story.prompt.conversation import weight
from bot.story.prompt.layout import Layout
from bot.story.prompt.story import Story
from bot.story.prompt.templates import paragraphs
from bot.story.spending import Payer
from bot.story.summaries.deriver import Deriver, split, with_summary
from bot.story.summaries.summariser import Summariser
from bot.story.summaries.trimming import LAST_EXCHANGE, Trimming, chapters_come_next

FEWEST_TO_COMPACT = 10
KEPT_MESSAGES = 4  # by /compact
KEPT_SHARE = 0.35  # of the room, by compaction that starts by itself


class Compaction:
    """Makes chapters of the oldest messages. They stay in the prompt until their summary has been saved."""

    def __init__(
        self, store: Store, prompts: PromptBuilder, trimming: Trimming, summariser: Summariser, deriver: Deriver
    ) -> None:
        self._store = store
        self._prompts = prompts
        self._trimming = trimming
        self._summariser = summariser
        self._deriver = deriver
        self.locks: LockPerKey[str] = LockPerKey()  # by session; held by whoever writes one of its derived texts

    async def compact_now(self, payer: Payer) -> Compacted:
        """Summarise all but the last few messages, because a member has asked."""
        async with self.locks[payer.session.id]:
            layout = await self._trimming.for_background(payer.session)
            fewest = KEPT_MESSAGES + 2 if layout.story.chapters else FEWEST_TO_COMPACT
            if len(layout.story.messages) < fewest:
                raise ThreadbardError("There is nothing to compact yet: the model still sees just a few messages.")
            return await self.compact(payer, layout, KEPT_MESSAGES)

    async def compact(self, payer: Payer, layout: Layout, kept: int) -> Compacted:
        """Summarise all but the last `kept` messages. The caller holds the session's lock."""
        story = layout.story
        messages = story.messages[:-kept]
        summaries = []
        pending = divide(messages, story.session.live_from, await self._summariser.capacity(payer))
        while pending:
            chapter = pending.pop(0)
            sources = [message for message in messages if chapter.first <= message.id <= chapter.last]
            summary = await self._deriver.summary(payer, sources)
            if summary is None:
                pending[:0] = split(chapter, sources)
                continue
            await self._save(story, with_summary(chapter, summary))
            summaries.append(summary)
            payer = replace(payer, member=None)  # it is one of their replies, however many chapters it makes
        after = await self._prompts.measure(story.session)
        return Compacted(
            summary=paragraphs(*summaries),
            first=messages[0].id,
            last=messages[-1].id,
            messages=len(messages),
            tokens_before=layout.tokens,
            tokens_after=after.tokens,
        )

    async def _save(self, story: Story, chapter: DerivedText) -> None:
        session = story.session
        async with self._store.transaction(session.guild) as db:
            now = await db.sessions.get(session.id)
            if now and now.live_from <= chapter.last + 1:
                await db.derived.reopen(session.id, chapter.first)  # takes in what a reply has trimmed meanwhile
            stands = await db.derived.stand(story.sources(chapter.first, chapter.last))
            if not stands or not await chapters_come_next(db, session, [chapter]):
                raise StaleError("The story changed while it was being summarised. Try again.")
            await db.derived.save(session.id, [chapter])


def messages_to_keep(layout: Layout) -> int:
    """How many messages a compaction that starts by itself should leave, or 0 if none is due."""
    weights = list(map(weight, layout.story.messages))
    kept = max(count_fitting(weights, layout.room * KEPT_SHARE), LAST_EXCHANGE)
    if layout.is_crowded() and kept < len(weights):
        return kept
    return 0
