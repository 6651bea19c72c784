"""Gathers what a reply is written from, and fits it into the model's window."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.errors import ThreadbardError
from bot.library.entries import LoreEntry
from bot.library.lore import Lorebook, within_budget
from bot.llm.models import Models
from bot.llm.request import Request
from bot.llm.tokens import CHARACTERS_PER_TOKEN, count_tokens
from bot.memory.corpus import Conversation, Passage, Recalled
from bot.memory.recall import Memory
from bot.records import Chapter, Length, Message, Session
from bot.settings import Settings
from bot.storage.messages import END
from bot.storage.store import Store, Transaction
from bot.story.permissions import reload_session
from bot.story.prompt import corpora
from bot.story.prompt.chapter_tree import divide, fitting
from bot.story.prompt.context import Story, StoryLoader
from bot.story.prompt.conversation import Notes, conversation, recalled_text, weight
from bot.story.prompt.system import LEAST_ROOM, Frame, frame

# Generous, because a reasoning model thinks within them. The prompt says how long a reply should be.
REPLY_TOKENS = {Length.SHORT: 600, Length.MEDIUM: 1200, Length.LONG: 2400}
COMPACT_AT = 0.9
TRIM_TO = 0.5  # a large step, so that the prompt's start changes seldom even with no summariser
LAST_EXCHANGE = 2  # messages that background work leaves, as a reroll needs the reply and what it answered


@dataclass(frozen=True, slots=True)
class PromptOptions:
    """What is particular to one reply."""

    before: int = END  # the story is read up to this message
    direction: str = ""
    continuing: bool = False
    mature: bool = False
    ceiling: int | None = None  # for the prompt, once the model has refused a longer one


PLAIN = PromptOptions()


@dataclass(frozen=True, slots=True)
class Layout:
    """A story that has been measured against a window."""

    story: Story
    frame: Frame
    lorebook: Lorebook
    window: int
    reply_tokens: int
    room: int  # for the live messages, beside this reply's direction

    @property
    def live_tokens(self) -> int:
        return sum(map(weight, self.story.messages))

    @property
    def tokens(self) -> int:
        return self.frame.tokens + min(self.live_tokens, self.room)

    def is_crowded(self, adding: int = 0) -> bool:
        return self.live_tokens + adding >= COMPACT_AT * self.room

    def verbatim(self, fewest: int = 1) -> Sequence[Message]:
        """The live messages, or the last of them if they do not all fit."""
        messages = self.story.messages
        if self.live_tokens <= self.room:
            return messages
        weights = list(map(weight, messages))
        unanswered = min(len(self.story.unanswered), fitting(weights, self.room))
        return messages[-max(fitting(weights, self.room * TRIM_TO), unanswered, fewest) :]


@dataclass(frozen=True, slots=True)
class Prompt:
    layout: Layout
    request: Request
    tokens: int
    recalled: Sequence[Recalled]
    triggered: Sequence[LoreEntry]

    @property
    def smaller_ceiling(self) -> int:
        fixed = self.layout.frame.fixed
        return fixed + max((self.tokens - fixed) // 2, 2 * LEAST_ROOM)


class PromptBuilder:
    def __init__(self, settings: Settings, store: Store, loader: StoryLoader, models: Models, memory: Memory) -> None:
        self._settings = settings
        self._store = store
        self._loader = loader
        self._models = models
        self._memory = memory

    async def build(self, session: Session, options: PromptOptions = PLAIN) -> Prompt:
        layout = await self._trim(session, options, fewest=1)
        story = layout.story
        scanned = _scanned(layout, options.direction)
        talk = _talk(layout, options.direction)
        triggered = layout.lorebook.triggered(scanned, story.expand)
        triggered = within_budget(triggered, layout.frame.lore_share, story.expand)
        lore = [entry.content for entry in triggered]
        lore += await self._long_lore(layout, talk, layout.frame.lore_share - sum(map(count_tokens, lore)))
        recalled = await self._recall(layout, talk)
        notes = Notes(lore, recalled, options.direction, options.continuing)
        turns = conversation(story, layout.frame, notes, layout.room)
        tokens = layout.tokens + sum(map(count_tokens, (*lore, recalled_text(recalled), options.direction)))
        request = Request(story.setup.model, turns, layout.reply_tokens, story.session.temperature)
        return Prompt(layout, request, tokens, recalled, triggered)

    async def prepare(self, layout: Layout) -> None:
        """Do ahead of the next turn what its recall will need of the messages so far."""
        session, world = layout.story.session, layout.story.setup.world
        talk = _talk(layout, direction="")
        if layout.frame.recall_share:
            await self._memory.prepare(corpora.past(self._store, session), talk)
        if world and layout.frame.has_long_lore:
            await self._memory.prepare(corpora.long_lore(session, world.lore), talk)

    async def fit(self, session: Session, options: PromptOptions = PLAIN) -> Layout:
        """For background work. A backlog, such as an import, is trimmed. A little too much is left to compaction."""
        layout = await self.measure(session, options)
        return await self._trim(session, options, LAST_EXCHANGE) if layout.live_tokens > layout.window else layout

    async def measure(self, session: Session, options: PromptOptions = PLAIN) -> Layout:
        async with self._store.transaction(session.guild) as db:
            now = await reload_session(db, session)
            story = await self._loader.load(db, now, options.before)
        window = now.usable(await self._models.window(story.setup.model))
        reply_tokens = min(REPLY_TOKENS[now.length], window // 5)
        budget = window - reply_tokens
        if options.ceiling:
            budget, reply_tokens = min(budget, options.ceiling), min(reply_tokens, options.ceiling // 2)
        lorebook = await self._loader.lorebook(story.setup)
        framed = frame(story, lorebook.constant, budget, self._settings.recall_tokens, options.mature)
        if (directing := count_tokens(options.direction)) > framed.room // 2:
            raise ThreadbardError("That direction would crowd the story out of the model's context. Shorten it.")
        return Layout(story, framed, lorebook, window, reply_tokens, framed.room - directing)

    async def _trim(self, session: Session, options: PromptOptions, fewest: int) -> Layout:
        """Messages that do not fit become chapters at once, to be summarised later. A reply never waits for that."""
        while True:
            layout = await self.measure(session, options)
            session, messages = layout.story.session, layout.story.messages
            if not (leaving := messages[: -len(layout.verbatim(fewest))]):
                return layout
            chapters = divide(leaving, session.live_from, layout.window // 2)
            async with self._store.transaction(session.guild) as db:
                if await come_next(db, session, chapters, fewest):
                    await db.chapters.add(session.id, chapters)

    async def _recall(self, layout: Layout, talk: Conversation) -> list[Recalled]:
        story = layout.story
        if not layout.frame.recall_share:
            return []
        found = await self._memory.recall(corpora.past(self._store, story.session), talk, layout.frame.recall_share)
        pinned = {pin.message for pin in story.pins}
        shown = "\n".join([layout.frame.system, *(message.text for message in story.messages)])
        return [passage for passage in found if passage.key not in pinned and passage.text not in shown]

    async def _long_lore(self, layout: Layout, talk: Conversation, budget: int) -> list[str]:
        story = layout.story
        if not (layout.frame.has_long_lore and story.setup.world):
            return []
        found = await self._memory.recall(corpora.long_lore(story.session, story.setup.world.lore), talk, budget)
        expanded = [LoreEntry(content=passage.text) for passage in found]
        return [entry.content for entry in within_budget(expanded, budget, story.expand)]


async def come_next(
    db: Transaction, session: Session, chapters: Sequence[Chapter], fewest: int = LAST_EXCHANGE
) -> bool:
    """Whether these chapters still begin where the live messages do, and leave the last few of them."""
    now, latest = await db.sessions.get(session.id), await db.messages.latest(session.id, fewest)
    return bool(now and now.live_from == chapters[0].first and all(m.id > chapters[-1].last for m in latest))


def _talk(layout: Layout, direction: str) -> Conversation:
    """The live messages, as recall searches with them. A direction counts as a post."""
    story = layout.story
    longest = layout.room * CHARACTERS_PER_TOKEN
    lines = [Passage(message.id, message.speaker, message.text[:longest]) for message in story.messages]
    answered = len(lines) - len(story.unanswered)
    posts = lines[answered:]
    if direction:
        posts.append(Passage(END, "", direction))
    return Conversation(posts=posts, addressee=story.setup.name, earlier=lines[:answered])


def _scanned(layout: Layout, direction: str) -> list[str]:
    """The live messages' texts, with all that the reply is to answer joined into the last."""
    story = layout.story
    texts = [message.text[: layout.room * CHARACTERS_PER_TOKEN] for message in story.messages]
    split = max(len(texts) - (len(story.unanswered) or 1), 0)
    return [*texts[:split], "\n".join([*texts[split:], direction]).strip()]
