"""Gathers what a reply is written from, and fits it into the model's window. It only reads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.errors import ThreadbardError
from bot.library.entries import LoreEntry
from bot.library.lore.budget import FittedLore, fit_lore
from bot.llm.models import Models
from bot.llm.request import Request
from bot.llm.tokens import CHARACTERS_PER_TOKEN, count_tokens
from bot.memory.corpus import Conversation, Passage, Recalled
from bot.memory.recall import Memory
from bot.records import END, Length, Session
from bot.settings import Settings
from bot.storage.store import Store
from bot.story.cast.speakers import choose_speakers
from bot.story.journal import subjects
from bot.story.permissions import reload_session
from bot.story.prompt import corpora
from bot.story.prompt.conversation import Notes, conversation, recalled_text
from bot.story.prompt.layout import Layout
from bot.story.prompt.loader import StoryLoader
from bot.story.prompt.story import Story
from bot.story.prompt.system import LEAST_ROOM, frame
from bot.story.prompt.turn_lore import fit_turn_lore, select_lore

# Generous, because a reasoning model thinks within them. The prompt says how long a reply should be.
REPLY_TOKENS = {Length.SHORT: 600, Length.MEDIUM: 1200, Length.LONG: 2400}


@dataclass(frozen=True, slots=True)
class PromptOptions:
    """What is particular to one reply."""

    direction: str = ""
    continuing: bool = False
    mature: bool = False
    with_secret: bool = False  # only for a reply, or for a member who may read it
    ceiling: int | None = None  # for the prompt, once the model has refused a longer one


PLAIN = PromptOptions()


@dataclass(frozen=True, slots=True)
class Prompt:
    """A request for a reply, and what went into it."""

    layout: Layout
    request: Request
    tokens: int
    recalled: Sequence[Recalled]
    lore: FittedLore  # beside what the system message has

    @property
    def smaller_ceiling(self) -> int:
        """The size to try next, if the model finds this prompt too long."""
        fixed = self.layout.frame.fixed
        return fixed + max((self.tokens - fixed) // 2, 2 * LEAST_ROOM)


class PromptBuilder:
    """Makes a prompt in two steps: `lay_out` shares out the window, and `compose` fills it."""

    def __init__(self, settings: Settings, store: Store, loader: StoryLoader, models: Models, memory: Memory) -> None:
        self._settings = settings
        self._store = store
        self._loader = loader
        self._models = models
        self._memory = memory

    async def read(self, session: Session, before: int = END) -> Story:
        """The whole story as it is now, up to that message."""
        # Until its first chapter is cut, all of an import is live, and reading that would hold up the server's turns.
        open_reader = self._store.transaction if session.live_from else self._store.snapshot
        async with open_reader(session.guild) as db:
            return await self._loader.load(db, await reload_session(db, session), before)

    async def build(self, session: Session, options: PromptOptions = PLAIN, speaker: int | None = None) -> Prompt:
        """The prompt that this cast member would get now, or else the one who would reply next."""
        return await self.build_from(await self.read(session), options, speaker)

    async def build_from(self, story: Story, options: PromptOptions, speaker: int | None = None) -> Prompt:
        """Like `build`, for a story that has been read."""
        asked_for = [character for character in story.setup.cast if character.id == speaker]
        next_up = choose_speakers(story.present, story.messages, story.unanswered, story.answered)
        character = [*asked_for, *next_up, story.setup.speaker][0]
        return await self.compose(await self.lay_out(story.witnessed_by(character), options), options)

    async def measure(self, session: Session, options: PromptOptions = PLAIN) -> Layout:
        """The whole story, against the least room that any of its cast has. Chapters are cut by this."""
        story = await self.read(session)
        layouts = [
            await self.lay_out(replace(story, setup=replace(story.setup, speaker=character)), options)
            for character in story.setup.cast
        ]
        return min(layouts, key=lambda layout: layout.room)

    async def lay_out(self, story: Story, options: PromptOptions = PLAIN) -> Layout:
        """Share out the window of the story's model."""
        window = story.session.usable_tokens(await self._models.window(story.setup.model))
        reply_tokens = min(REPLY_TOKENS[story.session.length], window // 5)
        budget = window - reply_tokens
        if options.ceiling:
            budget = min(budget, options.ceiling)
            reply_tokens = min(reply_tokens, options.ceiling // 2)
        lorebook = await self._loader.lorebook(story)
        prompt_frame = frame(story, lorebook, budget, self._settings.recall_tokens, options.mature)
        direction_tokens = count_tokens(options.direction)
        if direction_tokens > prompt_frame.room // 2:
            raise ThreadbardError("That direction would crowd the story out of the model's context. Shorten it.")
        return Layout(
            story=story,
            frame=prompt_frame,
            lorebook=lorebook,
            window=window,
            reply_tokens=reply_tokens,
            room=prompt_frame.room - direction_tokens,
        )

    async def compose(self, layout: Layout, options: PromptOptions = PLAIN) -> Prompt:
        """Search lore, memory and the journal for what bears on the last posts, and make the request."""
        selection = await select_lore(self._store, layout, options.direction)
        if layout.overflows:
            layout = replace(layout, story=replace(layout.story, messages=layout.verbatim()))
        story = layout.story
        query = _recall_query(layout, options.direction)
        recalled = await self._recall(layout, query)
        recalled_tokens = count_tokens(recalled_text(recalled))
        lore_room = layout.lore_room + max(layout.frame.recall_share - recalled_tokens, 0)
        lore = fit_turn_lore(layout, selection, lore_room)
        long_lore = await self._long_lore(layout, query, min(lore_room - lore.tokens, layout.frame.lore_share))
        notes = Notes(
            lore=[*lore.sent, *long_lore.sent],
            recalled=recalled,
            journal=_journal(layout, query),
            direction=options.direction,
            continuing=options.continuing,
            with_secret=options.with_secret,
        )
        lore_tokens = lore.tokens + long_lore.tokens - layout.frame.reserved_lore_tokens
        added = lore_tokens + recalled_tokens + count_tokens(notes.journal) + count_tokens(notes.direction)
        turns = conversation(story, layout.frame, notes, layout.room)
        return Prompt(
            layout=layout,
            request=Request(
                model=story.setup.model,
                turns=turns,
                max_tokens=layout.reply_tokens,
                temperature=story.session.temperature,
            ),
            tokens=layout.tokens + added,
            recalled=notes.recalled,
            lore=lore,
        )

    async def prepare(self, layout: Layout) -> None:
        """Do ahead of the next turn what its recall will need of the messages so far."""
        session, world = layout.story.session, layout.story.setup.world
        query = _recall_query(layout, direction="")
        if layout.frame.recall_share:
            await self._memory.prepare(corpora.past(self._store, session), query)
        if world and layout.frame.has_long_lore:
            await self._memory.prepare(corpora.long_lore(session, world.lore), query)

    async def _recall(self, layout: Layout, query: Conversation) -> list[Recalled]:
        """Passages that the speaker witnessed, and that the prompt does not hold already."""
        story = layout.story
        if not layout.frame.recall_share:
            return []
        visible = story.witness if story.witness.missed else None
        found = await self._memory.recall(
            corpora.past(self._store, story.session), query, layout.frame.recall_share, visible
        )
        pinned = {pin.message for pin in story.pins}
        shown = "\n".join([layout.frame.system, *(message.text for message in story.messages)])
        return [passage for passage in found if passage.key not in pinned and passage.text not in shown]

    async def _long_lore(self, layout: Layout, query: Conversation, budget: int) -> FittedLore:
        story = layout.story
        if not (layout.frame.has_long_lore and story.setup.world and budget > 0):
            return FittedLore()
        found = await self._memory.recall(corpora.long_lore(story.session, story.setup.world.lore), query, budget)
        return fit_lore([LoreEntry(content=passage.text) for passage in found], budget, story.expand)


def _recall_query(layout: Layout, direction: str) -> Conversation:
    """The live messages, as recall searches with them. A direction counts as a post."""
    story = layout.story
    longest = layout.room * CHARACTERS_PER_TOKEN
    lines = [
        Passage(key=message.id, speaker=message.speaker, text=message.text[:longest]) for message in story.messages
    ]
    answered = len(lines) - len(story.to_answer)
    posts = lines[answered:]
    if direction:
        posts.append(Passage(key=END, speaker="", text=direction))
    return Conversation(posts=posts, addressee=story.setup.name, earlier=lines[:answered])


def _journal(layout: Layout, query: Conversation) -> str:
    """How the players' characters stand, and the subjects that the last exchange names."""
    story = layout.story
    if not layout.frame.journal_share:
        return ""
    exchange = "\n".join(passage.text for passage in [*query.earlier[-1:], *query.posts])
    known = subjects.by_subject(story.journal_lines, story.sheets).values()
    relevant = subjects.relevant(known, [persona.name for persona in story.personas], exchange)
    return subjects.within_budget(relevant, layout.frame.journal_share)
