"""Starting, finding and resuming sessions. A new one has no thread until the front end has opened it."""

import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.errors import ThreadbardError
from bot.library.catalog import Catalog
from bot.library.shared_files import NARRATOR
from bot.records import FIRST_CAST_MEMBER, Actor, CastMember, Kind, Message, Role, Session, SessionHeading, Setup
from bot.remedies import Remedy
from bot.storage.store import Store, Transaction
from bot.story.permissions import Rank, reload_session, require_admin, require_session
from bot.story.prompt.chapter_tree import chapter_tree, readable
from bot.story.prompt.loaded_setup import LoadedSetup
from bot.story.prompt.loader import StoryLoader
from bot.story.sessions import carrying
from bot.story.sessions.founding import cast_of_world
from bot.story.sessions.greetings import Greetings, greeting_source
from bot.story.sessions.players import seat_member
from bot.story.sessions.setup import Setups
from bot.story.spending import Payer
from bot.story.summaries.recaps import Recaps, require_standing

PREVIEW_MESSAGES = 6


@dataclass(frozen=True, slots=True)
class SessionOptions:
    """What a member asks a new session to play with, by name. What is missing comes from their selections."""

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
        """The messages without a final reply, since that is shown in full and with its controls."""
        return self.messages[:-1] if self.messages and self.messages[-1].role is Role.CHARACTER else self.messages


def unstored_session(actor: Actor, setup: Setup, private: bool) -> Session:
    """A new session of the actor's, with a cast of one. It is not stored yet."""
    now = time.time()
    return Session(
        id=_new_id(),
        guild=actor.guild,
        channel=actor.scope.channel,
        thread=None,
        owner=actor.id,
        private=private,
        setup=setup,
        cast=(CastMember(id=FIRST_CAST_MEMBER, character=setup.character or 0),),
        created_at=now,
        used_at=now,
    )


async def store_empty_copy(db: Transaction, session: Session) -> Session:
    """Store a session with a new id and the same setup, cast and settings, but no story."""
    now = time.time()
    new = replace(session, id=_new_id(), created_at=now, used_at=now)
    await db.sessions.add(new)
    await db.sessions.copy_note_author(session.id, new.id)
    return await reload_session(db, new)


def _new_id() -> str:
    return secrets.token_hex(6)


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
    ) -> None:
        self._store = store
        self._catalog = catalog
        self._loader = loader
        self._setups = setups
        self._recaps = recaps
        self._greetings = greetings

    async def get(self, actor: Actor, rank: Rank, id: str | None = None) -> Session:
        async with self._store.transaction(actor.guild) as db:
            return await require_session(db, actor, rank, id)

    async def visible(self, actor: Actor) -> list[Session]:
        """The sessions of this channel that the actor may see, most recently used first."""
        async with self._store.transaction(actor.guild) as db:
            return await db.sessions.visible_to(actor)

    async def of_server(self, actor: Actor) -> list[Session]:
        require_admin(actor)
        async with self._store.transaction(actor.guild) as db:
            return await db.sessions.all()

    async def visible_headings(self, actor: Actor) -> list[SessionHeading]:
        """Like `visible`, but quicker."""
        async with self._store.transaction(actor.guild) as db:
            return await db.sessions.headings_visible_to(actor)

    async def headings_of_server(self, actor: Actor) -> list[SessionHeading]:
        require_admin(actor)
        async with self._store.transaction(actor.guild) as db:
            return await db.sessions.all_headings()

    async def loaded_setups(self, guild: int, sessions: Sequence[Session]) -> dict[str, LoadedSetup]:
        """The setup of each session, by its id. One that has been deleted meanwhile has none."""
        async with self._store.transaction(guild) as db:
            remaining = await db.sessions.among(session.id for session in sessions)
            return {session.id: await self._loader.load_setup(db, session) for session in remaining}

    async def preview(self, session: Session) -> SessionPreview:
        async with self._store.transaction(session.guild) as db:
            story = await self._loader.load(db, await reload_session(db, session), before=0)  # without its messages
            summaries = readable(chapter_tree(story.chapters))
            return SessionPreview(
                session=story.session,
                setup=story.setup,
                portrait=await db.entries.portrait(story.session.cast[0].character),
                summary=(summaries[-1].text or "") if summaries else story.recap,
                messages=await db.messages.latest(session.id, PREVIEW_MESSAGES),
            )

    async def new(self, actor: Actor, options: SessionOptions) -> Session:
        await self._refresh_unknown_names(actor, options)
        async with self._store.transaction(actor.guild) as db:
            session = await self.create(db, actor, options)
            await self._greetings.add(db, session, options.greeting)
        return session

    async def check(self, actor: Actor, options: SessionOptions) -> None:
        """Raise the error that `new` would, before a member is asked anything or made to wait."""
        await self._refresh_unknown_names(actor, options)
        async with self._store.transaction(actor.guild) as db:
            session = await self._unstored(db, actor, options)
            greeting_source(await self._loader.load_setup(db, session), options.greeting)

    async def create(self, db: Transaction, actor: Actor, options: SessionOptions) -> Session:
        """Store a session of the actor's that has no messages yet."""
        session = await self._unstored(db, actor, options)
        await db.sessions.add(session)
        await seat_member(db, session, actor.id, actor.name)
        return session

    async def resume(self, actor: Actor, id: str) -> Session:
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.PLAYER, id)
            await db.sessions.touch(session.id, session.asked_by)
            await db.sessions.select(actor, session.setup)
        return session

    async def fresh(self, actor: Actor, *, carry: bool = False) -> Session:
        """A new session for this thread's table and cast. With `carry`, it knows a recap, the pins and the sheets."""
        old = await self.get(actor, Rank.GAME_MASTER)
        recaps, sources = await self._recaps.to_carry(Payer(old, actor.id)) if carry else ([], None)
        async with self._store.transaction(actor.guild) as db:
            old = await reload_session(db, old)
            session = await store_empty_copy(db, replace(old, cast=carrying.founding_cast(old)))
            await db.players.copy(old.id, session.id, keep_seats=True)
            await db.secrets.copy(old.id, session.id)
            if not recaps:
                await self._greetings.add(db, session)
            if sources:
                await require_standing(db, sources)
                await carrying.carry(db, await self._loader.load(db, old), session, recaps)
        return session

    async def _refresh_unknown_names(self, actor: Actor, options: SessionOptions) -> None:
        await self._catalog.refresh_if_unknown(actor.guild, Kind.CHARACTER, options.character)
        await self._catalog.refresh_if_unknown(actor.guild, Kind.WORLD, options.world)

    async def _unstored(self, db: Transaction, actor: Actor, options: SessionOptions) -> Session:
        """A session that is not stored yet. Its world brings its own cast, unless the options name a character."""
        setup = await self._setup(db, actor, options)
        cast = await cast_of_world(db, self._catalog, setup.world) if setup.world and not options.character else ()
        if not cast:
            return unstored_session(actor, setup, options.private)
        return replace(unstored_session(actor, replace(setup, character=cast[0].character), options.private), cast=cast)

    async def _setup(self, db: Transaction, actor: Actor, options: SessionOptions) -> Setup:
        setup = await db.sessions.selection(actor)
        character, world = setup.character, setup.world
        if options.character:
            character = await self._setups.pick(db, Kind.CHARACTER, options.character)
        if options.world:
            world = await self._setups.pick(db, Kind.WORLD, options.world)
        if not character and not world:
            raise ThreadbardError("Choose a character or a world to play.", Remedy.CHOOSE_SETUP)
        model = self._setups.listed_model(options.model) if options.model else self._loader.model(setup.model)
        character = character or await self._catalog.id_for_play(db, Kind.CHARACTER, NARRATOR)
        return replace(setup, character=character, world=world, model=model)
