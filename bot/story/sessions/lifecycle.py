"""Starting, finding and resuming sessions. A new one has no thread until the front end has opened it."""

import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.errors import NotFoundError, ThreadbardError
from bot.library.catalog import Catalog
from bot.library.shared_files import NARRATOR
from bot.records import Actor, Kind, Message, Role, Session, Setup
from bot.storage.store import Guild, Store
from bot.story.messages import new_turn
from bot.story.permissions import Rank, reach, require_admin, stored
from bot.story.prompt.chapter_tree import outline, readable
from bot.story.prompt.context import Cast, Stories, Story
from bot.story.sessions.players import seat
from bot.story.sessions.setup import Setups
from bot.story.spending import Payer
from bot.story.summaries.recaps import Recaps
from bot.text import counted

GREETING_LENGTH = 20_000
GLIMPSE_MESSAGES = 6


@dataclass(frozen=True, slots=True)
class Wishes:
    """Names, as a member typed them. What is missing comes from their selections."""

    character: str | None = None
    world: str | None = None
    model: str | None = None
    greeting: int | None = None
    private: bool = False


@dataclass(frozen=True, slots=True)
class Glimpse:
    """Enough of a session to introduce it in a new thread."""

    session: Session
    cast: Cast
    portrait: bytes | None
    summary: str
    messages: Sequence[Message]

    @property
    def before_reply(self) -> Sequence[Message]:
        """Without a last message that is a reply, which is shown in full and with its controls."""
        return self.messages[:-1] if self.messages and self.messages[-1].role is Role.CHARACTER else self.messages


def blank(actor: Actor, setup: Setup, private: bool) -> Session:
    now = time.time()
    id = secrets.token_hex(6)
    return Session(id, actor.guild, actor.scope.channel, None, actor.id, private, setup, created_at=now, used_at=now)


async def successor(db: Guild, session: Session, **changes: object) -> Session:
    """Store a session with a new id and the same setup and settings, but no story."""
    now = time.time()
    fields = {"id": secrets.token_hex(6), "created_at": now, "used_at": now} | changes
    await db.sessions.add(new := replace(session, **fields))  # type: ignore[arg-type]
    await db.sessions.copy_credits(session.id, new.id)
    return await stored(db, new)


class Sessions:
    def __init__(self, store: Store, catalog: Catalog, stories: Stories, setups: Setups, recaps: Recaps) -> None:
        self._store = store
        self._catalog = catalog
        self._stories = stories
        self._setups = setups
        self._recaps = recaps

    async def get(self, actor: Actor, rank: Rank, id: str | None = None) -> Session:
        async with self._store.open(actor.guild) as db:
            return await reach(db, actor, rank, id)

    async def visible(self, actor: Actor) -> list[Session]:
        """This channel's, most recently used first."""
        async with self._store.open(actor.guild) as db:
            return await db.sessions.visible_to(actor)

    async def of_server(self, actor: Actor) -> list[Session]:
        require_admin(actor)
        async with self._store.open(actor.guild) as db:
            return await db.sessions.all()

    async def casts(self, guild: int, sessions: Sequence[Session]) -> dict[str, Cast]:
        """By session. One that has been deleted meanwhile has none."""
        async with self._store.open(guild) as db:
            return {
                s.id: await self._stories.cast(db, s.setup) for s in await db.sessions.among(s.id for s in sessions)
            }

    async def glimpse(self, session: Session) -> Glimpse:
        async with self._store.open(session.guild) as db:
            session = await stored(db, session)
            summaries = readable(outline(await db.chapters.of(session.id)))
            return Glimpse(
                session,
                await self._stories.cast(db, session.setup),
                await db.entries.portrait(session.setup.character or 0),
                (summaries[-1].summary or "") if summaries else session.recap,
                await db.messages.latest(session.id, GLIMPSE_MESSAGES),
            )

    async def new(self, actor: Actor, wishes: Wishes) -> Session:
        await self._catalog.notice(actor.guild, Kind.CHARACTER, wishes.character)
        await self._catalog.notice(actor.guild, Kind.WORLD, wishes.world)
        async with self._store.open(actor.guild) as db:
            session = blank(actor, await self._setup(db, actor, wishes), wishes.private)
            await db.sessions.add(session)
            await seat(db, session, actor.id, actor.name)
            await self._greet(db, session, wishes.greeting)
        return session

    async def resume(self, actor: Actor, id: str) -> Session:
        async with self._store.open(actor.guild) as db:
            session = await reach(db, actor, Rank.PLAYER, id)
            await db.sessions.touch(session.id, session.asked_by)
            await db.sessions.select(actor, session.setup)
        return session

    async def fresh(self, actor: Actor, *, carry: bool = False) -> Session:
        """A new session for the table of this thread's. With `carry`, it knows the recap and the pins."""
        old = await self.get(actor, Rank.OWNER)
        recap, material = await self._recaps.write(Payer(old, actor.id)) if carry else ("", ())
        async with self._store.open(actor.guild) as db:
            session = await successor(db, await stored(db, old), recap=recap)
            await db.players.copy(old.id, session.id, keep_seats=True)
            if carry:
                await self._recaps.require_standing(db, old, material)
                await db.sessions.credit_recap(session.id, await db.messages.writers(old.id))
                pins = await db.pins.of(old.id)
                await db.pins.add(session.id, session.channel, [replace(pin, message=None, since=0) for pin in pins])
            if not recap:
                await self._greet(db, session, None)
        return session

    async def _setup(self, db: Guild, actor: Actor, wishes: Wishes) -> Setup:
        setup, pick = await db.sessions.selection(actor), self._setups.pick
        character = await pick(db, Kind.CHARACTER, wishes.character) if wishes.character else setup.character
        world = await pick(db, Kind.WORLD, wishes.world) if wishes.world else setup.world
        if not character and not world:
            raise ThreadbardError(
                "Choose a character or a world to play. Give `/session new` its `character` or `world` option, or "
                "select them for this channel with `/character select` and `/world select`."
            )
        model = self._setups.listed_model(wishes.model) if wishes.model else self._stories.model(setup.model)
        return Setup(character or await self._catalog.take(db, Kind.CHARACTER, NARRATOR), world, model, setup.rules)

    async def _greet(self, db: Guild, session: Session, number: int | None) -> None:
        story = await self._stories.load(db, session)
        if text := story.expand(_greeting(story, number)[:GREETING_LENGTH]).strip():
            await db.messages.add(session.id, new_turn(Role.CHARACTER, story.cast.character.name, text))


def _greeting(story: Story, number: int | None) -> str:
    character, world = story.cast.character, story.cast.world
    if number is None:
        return (world and world.start_message.strip()) or next(iter(character.greetings), "")
    if not 1 <= number <= len(character.greetings):
        has = counted(len(character.greetings), "greeting")
        raise NotFoundError(
            f"{character.name} has {has}, so there is no greeting {number}. `/character show` lists them."
        )
    return character.greetings[number - 1]
