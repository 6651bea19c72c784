"""Reads a story, its library entries and its lorebook."""

import asyncio
from dataclasses import dataclass

from cachetools import LRUCache

from bot.library.catalog import Catalog
from bot.library.entries import Character, Rule, World
from bot.library.lore.book import Lorebook
from bot.memory.keywords.languages import ENGLISH, language_of
from bot.records import END, CastMember, Session
from bot.settings import Settings
from bot.storage.store import Transaction
from bot.story.cast.characters import CastCharacter
from bot.story.prompt.loaded_setup import LoadedSetup
from bot.story.prompt.story import Story

CACHED_LORE_ENTRIES = 40_000
LANGUAGE_MESSAGES = 8
LANGUAGE_SAMPLE = 250  # characters of each of those


@dataclass(frozen=True, slots=True)
class _CachedLorebook:
    """A lorebook, with the setup whose entries must stay alive for as long as their identities are its key."""

    lorebook: Lorebook
    setup: LoadedSetup
    size: int


class StoryLoader:
    """Turns a session into the values that prompts are made from."""

    def __init__(self, settings: Settings, catalog: Catalog) -> None:
        self._settings = settings
        self._catalog = catalog
        self._lorebooks: LRUCache[tuple[object, ...], _CachedLorebook]
        self._lorebooks = LRUCache(CACHED_LORE_ENTRIES, lambda cached: cached.size)

    async def load(self, db: Transaction, session: Session, before: int = END) -> Story:
        """The whole story up to that message."""
        messages = await db.messages.live(session.id, session.live_from, before)
        answered_ids = {message.answers for message in messages if message.answers is not None}
        answered = await db.messages.among(session.id, answered_ids) if answered_ids else []
        pins = await db.pins.of(session.id, session.channel)
        secret = await db.secrets.of(session.id)
        return Story(
            session=session,
            setup=await self.load_setup(db, session),
            revision=await db.derived.revision(),
            players=list((await db.players.of(session.id)).values()),
            pins=[pin for pin in pins if (pin.message or 0) < before],
            sheets=await db.sheets.of(session.id),
            derived=await db.derived.of(session.id),
            secret=secret.text if secret else "",
            messages=messages,
            answered={message.id: message for message in answered},
            marks=await db.messages.marks(session.id, before),
        )

    async def load_setup(self, db: Transaction, session: Session) -> LoadedSetup:
        """The session's entries, with the first of its cast to speak."""
        cast = [await self._load_character(db, cast_member) for cast_member in session.cast]
        world = await self._catalog.load(db, session.setup.world)
        rules = [await self._catalog.load(db, id) for id in session.setup.rules]
        attached = [await self._catalog.load(db, id) for id in session.setup.attached_worlds]
        return LoadedSetup(
            cast=cast,
            speaker=cast[0],
            world=world if isinstance(world, World) else None,
            rules=[rule for rule in rules if isinstance(rule, Rule)],
            model=self.model(session.setup.model),
            attached_worlds=[other for other in attached if isinstance(other, World) and other is not world],
        )

    def model(self, name: str | None) -> str:
        """The model to use for that choice. One that the operator no longer lists gives way to the default."""
        if name and name in self._settings.listed_models:
            return name
        return self._settings.model

    async def lorebook(self, story: Story) -> Lorebook:
        """The lore that the speaker may read. It is cached by the entries' identity, which an edit changes."""
        setup = story.setup
        entries = setup.lore_entries(setup.known_cards)
        language = ENGLISH
        if any(entry.keys for entry in entries):
            latest = story.messages[-LANGUAGE_MESSAGES:]
            language = language_of(" ".join(message.text[:LANGUAGE_SAMPLE] for message in latest))
        key = language, *map(id, [setup.world, *setup.attached_worlds, *setup.known_cards])
        cached = self._lorebooks.get(key)
        if not cached:
            lorebook = await asyncio.to_thread(Lorebook, entries, language) if entries else Lorebook((), language)
            size = min(len(entries) + 100, CACHED_LORE_ENTRIES)
            cached = self._lorebooks[key] = _CachedLorebook(lorebook=lorebook, setup=setup, size=size)
        return cached.lorebook

    async def _load_character(self, db: Transaction, cast_member: CastMember) -> CastCharacter:
        card = await self._catalog.load(db, cast_member.character)
        assert isinstance(card, Character), "a foreign key keeps a cast's characters"
        return CastCharacter(cast_member, card)
