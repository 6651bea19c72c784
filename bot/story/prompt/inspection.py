"""Shows players what the model sees, and where each remembered line came from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse

from cachetools import LRUCache

from bot.library.entries import LoreEntry
from bot.library.formats.write import File
from bot.library.lore.book import SelectedLore
from bot.library.lore.budget import FittedLore
from bot.library.lore.triggers import is_always_on
from bot.memory.corpus import Passage
from bot.memory.recall import Memory
from bot.records import Actor, Anchor, Message, Session
from bot.storage.store import Store, Transaction
from bot.story.permissions import Rank, require_session, runs_story
from bot.story.prompt import corpora
from bot.story.prompt.builder import Prompt, PromptBuilder, PromptOptions
from bot.story.prompt.layout import Layout
from bot.story.prompt.loaded_setup import require_character
from bot.story.prompt.prompt_file import prompt_file
from bot.story.prompt.turn_lore import fit_turn_lore
from bot.text import without_comments

RESULTS = 20


@dataclass(frozen=True, slots=True)
class Source:
    """A passage of the story, and the front end's message that shows it."""

    passage: Passage
    anchor: Anchor | None


@dataclass(frozen=True, slots=True)
class SessionInfo:
    """A session, and what the model sees of it now."""

    layout: Layout
    messages: int
    oldest: Source | None  # of those that the model sees verbatim
    lore: Sequence[str]  # always on
    triggered: Sequence[str]  # for the last reply
    left_out: Sequence[str]  # of the last reply, for want of room
    recalled: Sequence[Source]  # for the last reply


class Inspection:
    """Answers members' questions about what is in the prompt, and what the story holds."""

    def __init__(self, store: Store, prompts: PromptBuilder, memory: Memory) -> None:
        self._store = store
        self._prompts = prompts
        self._memory = memory
        self._last: LRUCache[str, tuple[Sequence[Passage], FittedLore]] = LRUCache(1000)

    def note(self, prompt: Prompt) -> None:
        """Remember what a reply's prompt recalled and which lore it held, for `info`."""
        self._last[prompt.layout.story.session.id] = prompt.recalled, prompt.lore

    async def info(self, actor: Actor) -> SessionInfo:
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.GUEST)
        layout = await self._prompts.measure(session, PromptOptions(mature=actor.age_restricted))
        recalled, lore = self._last.get(session.id) or ((), fit_turn_lore(layout, SelectedLore(), layout.lore_room))
        setup = layout.story.setup
        # An entry may have been removed or erased since the last reply.
        known = {entry.label for entry in setup.lore_entries([character.card for character in setup.cast])}

        def labels(entries: Iterable[LoreEntry]) -> list[str]:
            return list(dict.fromkeys(entry.label for entry in entries if entry.label in known))

        sent = [*layout.frame.standing_lore, *(one.entry for one in lore.sent)]
        async with self._store.transaction(actor.guild) as db:
            oldest = await _sources(db, session, [_passage(message) for message in layout.verbatim()[:1]])
            return SessionInfo(
                layout=layout,
                messages=await db.messages.count(session.id),
                oldest=next(iter(oldest), None),
                lore=labels(filter(is_always_on, sent)),
                triggered=labels(filterfalse(is_always_on, sent)),
                left_out=labels(lore.left_out),
                recalled=await _sources(db, session, recalled),
            )

    async def prompt(self, actor: Actor, character: str = "") -> File:
        """The prompt of that character's next reply as a file, or else of whoever would reply next."""
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.GAME_MASTER)
            options = PromptOptions(mature=actor.age_restricted, with_secret=await runs_story(db, session, actor.id))
        speaker = None
        if character:
            speaker = require_character((await self._prompts.read(session)).setup, character).id
        return prompt_file(await self._prompts.build(session, options, speaker))

    async def search(self, actor: Actor, query: str) -> list[Source]:
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.GUEST)
            recent = list(map(_passage, await db.messages.live(session.id, session.live_from)))
        found = await self._memory.search(corpora.past(self._store, session), recent, query, RESULTS)
        async with self._store.transaction(actor.guild) as db:
            return await _sources(db, session, found)

    async def messages_containing(self, actor: Actor, words: str, count: int) -> list[Source]:
        """The latest messages that hold these words, to choose one from."""
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.GUEST)
            messages = await db.messages.containing(session.id, words, count)
            return await _sources(db, session, [_passage(message) for message in messages])


def _passage(message: Message) -> Passage:
    return Passage(key=message.id, speaker=message.speaker, text=message.text)


async def _sources(db: Transaction, session: Session, passages: Sequence[Passage]) -> list[Source]:
    """The passages that the story still holds, with their anchors, and without what is for the model alone."""
    keys = {passage.key for passage in passages}
    messages = {message.id: message for message in await db.messages.among(session.id, keys)}
    anchors = await db.anchors.first_of_each(keys)
    sources = []
    for passage in passages:
        message = messages.get(passage.key)
        if message and passage.text in message.text:
            shown = passage if passage.text in message.shown_text else _without_comments(passage, message)
            sources.append(Source(shown, anchors.get(passage.key)))
    return sources


def _without_comments(passage: Passage, message: Message) -> Passage:
    """The passage as players see it. If it begins inside a comment, that is all that its message shows."""
    text = without_comments(passage.text)
    return replace(passage, text=text if text in message.shown_text else message.shown_text)
