"""Starting, finding and resuming sessions. A new one has no thread until the front end has opened it."""

import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.errors import ThreadbardError
from bot.library.catalog import Catalog
from bot.library.shared_files import NARRATOR
from bot.llm.models import Models
from bot.records import Actor, Kind, Message, Role, Session, Setup
from bot.storage.store import Store, Transaction
from bot.story.permissions import Rank, reload_session, require_admin, require_session
from bot.story.prompt.chapter_tree import chapter_tree, readable
from bot.story.prompt.context import LoadedSetup, StoryLoader
from bot.story.sessions.greetings import Greetings
from bot.story.sessions.players import seat
from bot.story.sessions.setup import Setups
from bot.story.spending import Payer
from bot.story.summaries.recaps import Recaps

GLIMPSE_MESSAGES = 6


@dataclass(frozen=True, slots=True)
class SessionOptions:
    """Names, as a member typed them. What is missing comes from their selections."""

    character: str | None = None
    world: str | None = None
    model: str | None = None
    greeting: int | None = None
    private: bool = False


@dataclass(frozen=True, slots=True)
class SessionPreview:
    """Enough of a session to introduce it in a new thread."""

    session: Session
    setup: LoadedSetup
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


async def successor(db: Transaction, session: Session, **changes: object) -> Session:
    """Store a session with a new id and the same setup and settings, but no story."""
    now = time.time()
    fields = {"id": secrets.token_hex(6), "created_at": now, "used_at": now} | changes
    await db.sessions.add(new := replace(session, **fields))  # type: ignore[arg-type]
    await db.sessions.copy_credits(session.id, new.id)
    return await reload_session(db, new)


class SessionLifecycle:
    """Starts sessions, and finds them again."""

    def __init__(
        self,
        store: Store,
        catalog: Catalog,
        loader: StoryLoader,
        setups: Setups,
        recaps: Recaps,
        greetings: Greetings,
        models: Models,
    ) -> None:
        self._store = store
        self._catalog = catalog
        self._loader = loader
        self._setups = setups
        self._recaps = recaps
        self._greetings = greetings
        self._models = models

    async def get(self, actor: Actor, rank: Rank, id: str | None = None) -> Session:
        async with self._store.transaction(actor.guild) as db:
            return await require_session(db, actor, rank, id)

    async def visible(self, actor: Actor) -> list[Session]:
        """This channel's, most recently used first."""
        async with self._store.transaction(actor.guild) as db:
            return await db.sessions.visible_to(actor)

    async def of_server(self, actor: Actor) -> list[Session]:
        require_admin(actor)
        async with self._store.transaction(actor.guild) as db:
            return await db.sessions.all()

    async def loaded_setups(self, guild: int, sessions: Sequence[Session]) -> dict[str, LoadedSetup]:
        """By session. One that has been deleted meanwhile has none."""
        async with self._store.transaction(guild) as db:
            return {
                s.id: await self._loader.load_setup(db, s.setup)
                for s in await db.sessions.among(s.id for s in sessions)
            }

    async def preview(self, session: Session) -> SessionPreview:
        async with self._store.transaction(session.guild) as db:
            session = await reload_session(db, session)
            summaries = readable(chapter_tree(await db.chapters.of(session.id)))
            return SessionPreview(
                session,
                await self._loader.load_setup(db, session.setup),
                await db.entries.portrait(session.setup.character or 0),
                (summaries[-1].summary or "") if summaries else session.recap,
                await db.messages.latest(session.id, GLIMPSE_MESSAGES),
            )

    async def new(self, actor: Actor, options: SessionOptions) -> Session:
        await self._catalog.notice(actor.guild, Kind.CHARACTER, options.character)
        await self._catalog.notice(actor.guild, Kind.WORLD, options.world)
        async with self._store.transaction(actor.guild) as db:
            session = blank(actor, await self._setup(db, actor, options), options.private)
            await db.sessions.add(session)
            await seat(db, session, actor.id, actor.name)
            await self._greetings.add(db, session, options.greeting)
        self._preload_model(session)
        return session

    async def resume(self, actor: Actor, id: str) -> Session:
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.PLAYER, id)
            await db.sessions.touch(session.id, session.asked_by)
            await db.sessions.select(actor, session.setup)
        self._preload_model(session)
        return session

    async def fresh(self, actor: Actor, *, carry: bool = False) -> Session:
        """A new session for the table of this thread's. With `carry`, it knows the recap and the pins."""
        old = await self.get(actor, Rank.OWNER)
        recap, material = await self._recaps.write(Payer(old, actor.id)) if carry else ("", ())
        async with self._store.transaction(actor.guild) as db:
            session = await successor(db, await reload_session(db, old), recap=recap)
            await db.players.copy(old.id, session.id, keep_seats=True)
            if carry:
                await self._recaps.require_standing(db, old, material)
                await db.sessions.credit_recap(session.id, await db.messages.writers(old.id))
                pins = await db.pins.of(old.id)
                await db.pins.add(session.id, session.channel, [replace(pin, message=None, since=0) for pin in pins])
            if not recap:
                await self._greetings.add(db, session)
        self._preload_model(session)
        return session

    def _preload_model(self, session: Session) -> None:
        """A built-in model takes seconds to load, so it does that while the player reads."""
        self._models.preload(self._loader.model(session.setup.model))

    async def _setup(self, db: Transaction, actor: Actor, options: SessionOptions) -> Setup:
        setup, pick = await db.sessions.selection(actor), self._setups.pick
        character = await pick(db, Kind.CHARACTER, options.character) if options.character else setup.character
        world = await pick(db, Kind.WORLD, options.world) if options.world else setup.world
        if not character and not world:
            raise ThreadbardError(
                "Choose a character or a world to play. Give `/session new` its `character` or `world` option, or "
                "select them for this channel with `/character select` and `/world select`."
            )
        model = self._setups.listed_model(options.model) if options.model else self._loader.model(setup.model)
        return Setup(character or await self._catalog.take(db, Kind.CHARACTER, NARRATOR), world, model, setup.rules)
