"""A session with all that its prompt is made from."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from cachetools import LRUCache

from bot.library import macros
from bot.library.catalog import Catalog
from bot.library.entries import Character, Rule, World
from bot.library.lore import Lorebook
from bot.records import Chapter, Message, Persona, Pin, Player, Role, Seat, Session, Setup
from bot.settings import Settings
from bot.storage.messages import END
from bot.storage.store import Transaction
from bot.text import join_names

MAX_PERSONAS = 12  # a public thread can gather more players than a prompt can describe
CACHED_LORE_ENTRIES = 40_000


@dataclass(frozen=True, slots=True)
class LoadedSetup:
    """A setup's entries as they read now."""

    character: Character
    world: World | None
    rules: Sequence[Rule]
    model: str

    @property
    def name(self) -> str:
        return self.character.nickname or self.character.name

    @property
    def names(self) -> tuple[str, str]:
        """The names that the character's own replies go by."""
        return self.name, self.character.name


@dataclass(frozen=True)
class Story:
    session: Session
    setup: LoadedSetup
    players: Sequence[Player] = ()
    pins: Sequence[Pin] = ()
    chapters: Sequence[Chapter] = ()
    messages: Sequence[Message] = ()  # those that are in the prompt verbatim
    answered: Mapping[int, Message] = field(default_factory=dict)  # what those are replies to, by id

    @cached_property
    def personas(self) -> list[Persona]:
        """Whom the players play. Without a persona, that is the name that they last posted under."""
        spoken = {message.author: message.speaker for message in self.messages if message.role is Role.PLAYER}
        playing = [player for player in self.players if player.seat is Seat.PLAYING and player.has_character]
        present = set(sorted(playing, key=lambda player: player.member not in spoken)[:MAX_PERSONAS])
        return [p.persona or Persona(spoken.get(p.member, p.name)) for p in playing if p in present]

    @property
    def has_past(self) -> bool:
        """Whether anything happened before the live messages."""
        return bool(self.session.live_from or self.session.recap)

    @cached_property
    def user(self) -> str:
        """What `{{user}}` stands for. Until someone has a character in the story, that is whoever is seated."""
        seated = [player.speaker for player in self.players if player.seat is Seat.PLAYING]
        names = [persona.name for persona in self.personas] or seated[:MAX_PERSONAS]
        return join_names(names) or "the player"

    @property
    def player_names(self) -> set[str]:
        """Every name that stands for a player, and that a reply must not speak for."""
        posted_as = {message.speaker for message in self.messages if message.role is Role.PLAYER}
        seated = {player.speaker for player in self.players if player.seat is Seat.PLAYING}
        return posted_as | seated | {self.user}

    @property
    def is_opening(self) -> bool:
        """Whether the character has yet to write anything but a greeting."""
        return not self.has_past and all(message.role is not Role.CHARACTER for message in self.messages[1:])

    @property
    def unanswered(self) -> Sequence[Message]:
        replies = (index for index, message in enumerate(self.messages, 1) if message.role is Role.CHARACTER)
        return self.messages[max(replies, default=0) :]

    def expand(self, text: str, original: str = "") -> str:
        """Fill in a card's macros. Chance ones give the same result each turn, or the prompt's start would change."""
        return macros.expand(text, char=self.setup.name, user=self.user, seed=self.session.id, original=original)


class StoryLoader:
    def __init__(self, settings: Settings, catalog: Catalog) -> None:
        self._settings = settings
        self._catalog = catalog
        # By the identity of the entries, which each value holds on to. An edit makes a new object.
        self._lorebooks: LRUCache[tuple[int, int], tuple[Lorebook, LoadedSetup, int]]
        self._lorebooks = LRUCache(CACHED_LORE_ENTRIES, lambda cached: cached[2])

    async def load(self, db: Transaction, session: Session, before: int = END) -> Story:
        messages = await db.messages.live(session.id, session.live_from, before)
        answered = {message.answers for message in messages if message.answers is not None}
        return Story(
            session,
            await self.load_setup(db, session.setup),
            list((await db.players.of(session.id)).values()),
            [pin for pin in await db.pins.of(session.id, session.channel) if (pin.message or 0) < before],
            await db.chapters.of(session.id) if session.live_from else (),
            messages,
            {message.id: message for message in await db.messages.among(session.id, answered)} if answered else {},
        )

    async def load_setup(self, db: Transaction, setup: Setup) -> LoadedSetup:
        character, world, *rules = [
            await self._catalog.load(db, id) for id in (setup.character, setup.world, *setup.rules)
        ]
        assert isinstance(character, Character), "a foreign key keeps a session's character"
        return LoadedSetup(
            character,
            world if isinstance(world, World) else None,
            [rule for rule in rules if isinstance(rule, Rule)],
            self.model(setup.model),
        )

    def model(self, name: str | None) -> str:
        """A model that the operator no longer lists gives way to the default."""
        return name if name and name in self._settings.listed_models else self._settings.model

    async def lorebook(self, setup: LoadedSetup) -> Lorebook:
        key = id(setup.character), id(setup.world)
        if cached := self._lorebooks.get(key):
            return cached[0]
        entries = [*(setup.world.entries if setup.world else ()), *setup.character.entries]
        lorebook = await asyncio.to_thread(Lorebook, entries) if entries else Lorebook(())
        self._lorebooks[key] = lorebook, setup, len(entries) + 100
        return lorebook
