"""What a session plays with. Outside a session, the same requests set the member's selections for that channel."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

from bot.errors import ForbiddenError, NotFoundError, ThreadbardError
from bot.library.catalog import Catalog, same_name
from bot.library.entries import Entry, Rule, World
from bot.library.formats.limits import MAX_RULES
from bot.library.formats.validation import check_attached
from bot.library.shared_files import NARRATOR
from bot.records import Actor, Kind, Length, Mode, Session, Setup
from bot.remedies import Remedy
from bot.settings import Settings
from bot.storage.store import Store, Transaction
from bot.story.permissions import Rank, require_session, session_here
from bot.story.prompt.loader import StoryLoader
from bot.story.replies.queue import ReplyQueue
from bot.text import excerpt, join_names

MAX_TEMPERATURE = 2
MAX_NOTE_LENGTH = 2000
NONE = "-"  # typed instead of a name or a text, since an option cannot be left empty


@dataclass(frozen=True, slots=True)
class Choices:
    """A session's setup, or without one the member's selections."""

    session: Session | None
    character: Entry | None
    world: Entry | None
    model: str
    rules: list[Rule]
    attached_worlds: list[World]


@dataclass(slots=True)
class _Change:
    """A setup that is being changed within a transaction."""

    db: Transaction
    setup: Setup
    in_session: bool
    has_cast: bool  # of several characters


class Setups:
    """Changes what a session plays with, or a member's selections."""

    def __init__(
        self, settings: Settings, store: Store, catalog: Catalog, loader: StoryLoader, replies: ReplyQueue
    ) -> None:
        self.models = settings.listed_models
        self._store = store
        self._catalog = catalog
        self._loader = loader
        self._replies = replies

    async def choices(self, actor: Actor) -> Choices:
        async with self._store.transaction(actor.guild) as db:
            session = await session_here(db, actor)
            setup = session.setup if session else await db.sessions.selection(actor)
            character, world, *rules = [
                await self._catalog.load(db, id) for id in (setup.character, setup.world, *setup.rules)
            ]
            attached = await self._attached(db, setup)
        return Choices(
            session=session,
            character=character,
            world=world,
            model=self._loader.model(setup.model),
            rules=[rule for rule in rules if isinstance(rule, Rule)],
            attached_worlds=list(attached.values()),
        )

    async def select(self, actor: Actor, kind: Kind, name: str) -> Choices:
        await self._catalog.refresh_if_unknown(actor.guild, kind, name)
        async with self._changing(actor) as change:
            db, setup = change.db, change.setup
            match kind:
                case Kind.WORLD:
                    change.setup = replace(setup, world=await self.pick(db, kind, name))
                case Kind.CHARACTER:
                    if change.has_cast:
                        raise ThreadbardError("This story has a cast.", Remedy.CHANGE_CAST)
                    name = NARRATOR if change.in_session and name == NONE else name
                    change.setup = replace(setup, character=await self.pick(db, kind, name))
                case Kind.RULE:
                    id = await self._catalog.id_for_play(db, kind, name)
                    rule = await self._catalog.load(db, id)
                    if isinstance(rule, Rule) and rule.mature and not actor.age_restricted:
                        raise ForbiddenError(f"“{rule.name}” is a mature rule. Use it in an age-restricted channel.")
                    if id not in setup.rules and len(setup.rules) >= MAX_RULES:
                        raise ThreadbardError(f"At most {MAX_RULES} rules can be on. Remove one first.")
                    change.setup = replace(setup, rules=tuple(dict.fromkeys((*setup.rules, id))))
        return await self.choices(actor)

    async def pick(self, db: Transaction, kind: Kind, name: str) -> int | None:
        """The id of the entry with that name, or None if the member typed NONE."""
        return None if name == NONE else await self._catalog.id_for_play(db, kind, name)

    async def remove_rule(self, actor: Actor, name: str) -> Choices:
        async with self._changing(actor) as change:
            listed = await self._catalog.lookup(change.db, Kind.RULE, name)
            wanted = (listed.entry.name if listed else name.strip()).casefold()
            rules = {id: await self._catalog.load(change.db, id) for id in change.setup.rules}
            left = tuple(id for id, rule in rules.items() if not rule or rule.name.casefold() != wanted)
            if left == change.setup.rules:
                raise NotFoundError(f"No rule named “{excerpt(name, 80)}” is on.", Remedy.LIST_RULES)
            change.setup = replace(change.setup, rules=left)
        return await self.choices(actor)

    async def clear_rules(self, actor: Actor) -> Choices:
        async with self._changing(actor) as change:
            change.setup = replace(change.setup, rules=())
        return await self.choices(actor)

    async def attach(self, actor: Actor, name: str) -> Choices:
        """Add another world's lore to that of the session's own."""
        await self._catalog.refresh_if_unknown(actor.guild, Kind.WORLD, name)
        async with self._changing(actor) as change:
            id = await self._catalog.id_for_play(change.db, Kind.WORLD, name)
            if id == change.setup.world:
                raise ThreadbardError("That is the world in play, so its lore is sent already.")
            wanted = replace(change.setup, attached_worlds=(*change.setup.attached_worlds, id))
            attached = await self._attached(change.db, wanted)
            check_attached(list(attached.values()))
            change.setup = replace(change.setup, attached_worlds=tuple(attached))
        return await self.choices(actor)

    async def detach(self, actor: Actor, name: str) -> Choices:
        async with self._changing(actor) as change:
            listed = await self._catalog.lookup(change.db, Kind.WORLD, name)
            wanted = listed.entry.name if listed else name
            attached = await self._attached(change.db, change.setup)
            left = tuple(id for id, world in attached.items() if not same_name(world.name, wanted))
            if len(left) == len(attached):
                names = join_names([world.name for world in attached.values()]) or "none"
                raise NotFoundError(f"No world named “{excerpt(name, 80)}” is attached. Attached: {names}.")
            change.setup = replace(change.setup, attached_worlds=left)
        return await self.choices(actor)

    async def _attached(self, db: Transaction, setup: Setup) -> dict[int, World]:
        """The attached worlds by id. A selection can outlast a world that it names."""
        worlds = {id: await self._catalog.load(db, id) for id in setup.attached_worlds}
        return {id: world for id, world in worlds.items() if isinstance(world, World)}

    async def set_model(self, actor: Actor, name: str) -> Choices:
        async with self._changing(actor) as change:
            change.setup = replace(change.setup, model=self.listed_model(name))
        return await self.choices(actor)

    def listed_model(self, name: str) -> str:
        for model in self.models:
            if model.casefold() == name.strip().casefold():
                return model
        offered = join_names([f"`{model}`" for model in self.models])
        raise NotFoundError(f"That model is not one that the operator offers: {offered}.")

    async def adjust(
        self,
        actor: Actor,
        mode: Mode | None = None,
        open: bool | None = None,
        length: Length | None = None,
        temperature: float | None = None,
        note: str | None = None,
    ) -> Session:
        """Change a session's settings. None leaves one as it is."""
        if temperature is not None and not 0 <= temperature <= MAX_TEMPERATURE:
            raise ThreadbardError(f"The temperature is a number from 0 to {MAX_TEMPERATURE}.")
        if note and len(note) > MAX_NOTE_LENGTH:
            raise ThreadbardError(f"An author's note can have {MAX_NOTE_LENGTH:,} characters. Shorten it.")
        async with self._store.transaction(actor.guild) as db:
            before = await require_session(db, actor, Rank.GAME_MASTER)
            session = replace(
                before,
                mode=mode or before.mode,
                open=before.open if open is None else open,
                length=length or before.length,
                temperature=before.temperature if temperature is None else temperature,
                note=before.note if note is None else note.strip(),
            )
            await db.sessions.save(session)
            if note is not None:
                await db.sessions.set_note_author(session.id, actor.id)
        if session.mode is not before.mode:
            self._replies.review_round(session)
        return session

    @asynccontextmanager
    async def _changing(self, actor: Actor) -> AsyncIterator[_Change]:
        """Yield the setup of the actor's session, or else their selections, and save it afterwards."""
        async with self._store.transaction(actor.guild) as db:
            session = await session_here(db, actor)
            if session:
                await require_session(db, actor, Rank.GAME_MASTER)
            setup = session.setup if session else await db.sessions.selection(actor)
            change = _Change(db, setup, in_session=bool(session), has_cast=bool(session and len(session.cast) > 1))
            yield change
            if session:
                await db.sessions.save(replace(session, setup=change.setup))
            else:
                await db.sessions.select(actor, change.setup)
