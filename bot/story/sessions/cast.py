"""Who is in a session's cast, and who of them is in the scene. Only members decide that, never a model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.errors import ThreadbardError
from bot.library.catalog import Catalog
from bot.library.entries import INTRO_LENGTH, Character
from bot.records import Actor, CastMember, CastRole, Kind, Message, Role, Session
from bot.storage.store import Store
from bot.story.background.refresh import Background
from bot.story.cast.characters import CastCharacter
from bot.story.messages import new_message
from bot.story.permissions import Rank, require_session
from bot.story.prompt.loaded_setup import require_character
from bot.story.prompt.loader import StoryLoader
from bot.story.prompt.story import Story
from bot.story.prompt.templates import templates
from bot.story.sessions.founding import new_cast_id, require_can_join
from bot.story.shown_lines import Show, show_line


@dataclass(frozen=True, slots=True)
class CastListing:
    """One character of a cast, and whether they are in the scene."""

    character: CastCharacter
    is_present: bool

    @property
    def can_leave(self) -> bool:
        return self.is_present and not self.character.is_narrator

    @property
    def status(self) -> str:
        """Whether they narrate or are in the scene, in a few words."""
        if self.character.is_narrator:
            return "narrator"
        return "in the scene" if self.is_present else "out of the scene"

    @classmethod
    def of(cls, story: Story) -> list["CastListing"]:
        return [cls(character, story.witnesses[character.id].is_present) for character in story.setup.cast]


class Cast:
    """Changes a session's cast. An exit or an entrance is a line of the story, so deleting the line undoes it."""

    def __init__(self, store: Store, catalog: Catalog, loader: StoryLoader, background: Background) -> None:
        self._store = store
        self._catalog = catalog
        self._loader = loader
        self._background = background

    async def listed(self, actor: Actor) -> list[CastListing]:
        async with self._store.transaction(actor.guild) as db:
            story = await self._loader.load(db, await require_session(db, actor, Rank.GUEST))
        return CastListing.of(story)

    async def add(
        self, actor: Actor, name: str, show: Show, role: CastRole = CastRole.REGULAR, intro: str = ""
    ) -> CastCharacter:
        """Bring in a character of the library. `show` posts the line that tells of it."""
        intro = " ".join(intro.split())
        if len(intro) > INTRO_LENGTH:
            raise ThreadbardError(f"An intro can have {INTRO_LENGTH} characters. Shorten this one.")
        await self._catalog.refresh_if_unknown(actor.guild, Kind.CHARACTER, name)
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.GAME_MASTER)
            entry = await self._catalog.id_for_play(db, Kind.CHARACTER, name)
            card = await self._catalog.load(db, entry)
            assert isinstance(card, Character), "it was looked up as one"
            cast_member = CastMember(
                id=new_cast_id(), character=entry, role=role, intro=intro, intro_author=actor.id if intro else None
            )
            character = CastCharacter(cast_member, card)
            require_can_join((await self._loader.load_setup(db, session)).cast, character)
            line = await db.messages.add(session.id, scene_line(character, Role.ENTRANCE))
            await db.cast.add(session.id, [replace(cast_member, joined=line.id)])
        self._schedule_summaries(session)
        await show_line(self._store, session, line, show)
        return character

    async def leave(self, actor: Actor, name: str, show: Show) -> None:
        """Take a character out of the scene. They witness nothing until they enter again."""
        await self._move(actor, name, Role.EXIT, show)

    async def enter(self, actor: Actor, name: str, show: Show) -> None:
        await self._move(actor, name, Role.ENTRANCE, show)

    async def remove(self, actor: Actor, name: str) -> CastCharacter:
        """Take a character out of the cast. What they have said stays."""
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.GAME_MASTER)
            character = require_character(await self._loader.load_setup(db, session), name)
            if len(session.cast) == 1:
                raise ThreadbardError(f"{character.name} is the only character, and a story needs one.")
            await db.cast.remove(session.id, character.id)
            await db.entries.drop_unused()
        await self._store.checkpoint(actor.guild)
        return character

    async def portraits(self, session: Session, characters: Sequence[CastCharacter]) -> list[bytes | None]:
        """The picture of each of those characters."""
        async with self._store.transaction(session.guild) as db:
            return [await db.entries.portrait(character.cast_member.character) for character in characters]

    async def set_portrait_url(self, session: Session, cast_member: int, url: str | None) -> None:
        """Note where the front end has put a character's portrait, for their replies to be shown under."""
        async with self._store.transaction(session.guild) as db:
            await db.cast.set_portrait_url(session.id, cast_member, url)

    async def _move(self, actor: Actor, name: str, role: Role, show: Show) -> None:
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.GAME_MASTER)
            story = await self._loader.load(db, session)
            character = require_character(story.setup, name)
            is_present = story.witnesses[character.id].is_present
            if character.is_narrator:
                raise ThreadbardError(f"{character.name} is the narrator, who witnesses everything and never leaves.")
            if is_present and role is Role.ENTRANCE:
                raise ThreadbardError(f"{character.name} is in the scene already.")
            if not is_present and role is Role.EXIT:
                raise ThreadbardError(f"{character.name} is out of the scene already.")
            line = await db.messages.add(session.id, scene_line(character, role))
        await show_line(self._store, session, line, show)

    def _schedule_summaries(self, session: Session) -> None:
        """A new character needs summaries of their own for the chapters that hold whispers."""
        if session.live_from:
            self._background.schedule(session)


def scene_line(character: CastCharacter, role: Role) -> Message:
    """The line that tells of an exit or an entrance. It has no author, so no member's erasure undoes it."""
    wording = templates().cast
    if role is Role.EXIT:
        template = wording.leaves
    elif character.is_narrator:
        template = wording.narrates
    else:
        template = wording.enters
    return replace(new_message(role, "", template.format(char=character.name)), about=character.id)
