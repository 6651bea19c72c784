"""Whole stories in and out: import, export and fork."""

from collections.abc import Sequence
from dataclasses import replace

from bot.library.catalog import Catalog, Item
from bot.library.editing import LibraryEditor
from bot.library.entries import Entry
from bot.library.formats.story_file import SavedCastMember, StoryFile
from bot.library.shared_files import NARRATOR
from bot.records import END, Actor, Kind, Listing, Persona, Role, Secret, Session, Setup, Shelving, TableRole
from bot.storage.store import Store, Transaction
from bot.story.background.refresh import Background
from bot.story.permissions import Rank, reload_session, require_message, require_session, runs_story
from bot.story.prompt.loader import StoryLoader
from bot.story.sessions import quota
from bot.story.sessions.contents import cast_at, in_slices, read_contents, read_messages, store_contents
from bot.story.sessions.file_mapping import contents_of, file_fields, messages_of
from bot.story.sessions.founding import with_library_cards
from bot.story.sessions.lifecycle import SessionOptions, store_empty_copy, unstored_session
from bot.story.sessions.players import seat_member
from bot.story.sessions.secret import readable_secret
from bot.tasks import in_file_thread


class Transfer:
    """Copies a whole story: from a file, to a file, or into a second session."""

    def __init__(
        self, store: Store, catalog: Catalog, library_editor: LibraryEditor, loader: StoryLoader, background: Background
    ) -> None:
        self._store = store
        self._catalog = catalog
        self._library_editor = library_editor
        self._loader = loader
        self._background = background

    async def fork(self, actor: Actor, reference: int | None = None) -> Session:
        """A copy of this thread's session up to that message, which knows nothing of what came later."""
        async with self._store.bulk_work(actor.guild), self._store.snapshot(actor.guild) as snapshot:
            source = await require_session(snapshot, actor, Rank.PLAYER)
            last = END
            if reference is not None:
                last = (await require_message(snapshot, source, reference)).id
            await quota.require_room(snapshot, await quota.size_of_session(snapshot, source.id, last))
            async with self._store.transaction(actor.guild) as db:
                await snapshot.move_to_now()
                source = await reload_session(db, source)
                session = await store_empty_copy(db, replace(source, owner=actor.id, cast=cast_at(source, last)))
                await db.players.copy(source.id, session.id, keep_seats=False)
                await seat_member(db, session, actor.id, actor.name)
                if await runs_story(db, source, actor.id):
                    await db.players.set_role(session.id, actor.id, (await db.players.of(source.id))[actor.id].role)
                    await db.secrets.copy(source.id, session.id)
                await db.partial.begin(session.id)
            contents = await read_contents(snapshot, source, last)
            session = await store_contents(self._store, session, contents, read_messages(snapshot, source, contents))
        self._background.schedule_fork(session, source)
        return session

    async def import_story(self, actor: Actor, story_file: StoryFile, options: SessionOptions | None = None) -> Session:
        """An imported story becomes a session of the actor's. Its summaries and vectors follow in the background."""
        options = options or SessionOptions()
        await self._catalog.refresh_if_unknown(actor.guild, Kind.CHARACTER, options.character)
        await self._catalog.refresh_if_unknown(actor.guild, Kind.WORLD, options.world)
        size = await in_file_thread(quota.size_of_file, story_file)
        async with self._store.transaction(actor.guild) as db:  # whatever can refuse comes before the slow counting
            await quota.require_room(db, size)
            if options.world:
                await self._catalog.item(db, Kind.WORLD, options.world)
            story_file = await with_library_cards(db, self._catalog, story_file, options.character)
            usual_names = await self._usual_names(db, actor, options)
        messages = await in_file_thread(messages_of, story_file, actor.id, usual_names)
        contents = await in_file_thread(contents_of, story_file, actor.id, messages)
        settings = story_file.model_dump(include={"mode", "open", "length", "temperature", "note", "chosen_title"})
        if story_file.chosen_title:
            settings["title_author"] = actor.id
        async with self._store.bulk_work(actor.guild):
            async with self._store.transaction(actor.guild) as db:
                await quota.require_room(db, size)  # another import may have taken the room meanwhile
                setup = await self._setup(db, actor, story_file, options)
                characters = [setup.character or 0, *await self._store_cast(db, actor, story_file.cast[1:])]
                cast = [replace(member, character=id) for member, id in zip(contents.cast, characters, strict=True)]
                session = replace(unstored_session(actor, setup, options.private), cast=tuple(cast), **settings)
                await db.sessions.add(session)
                await db.sessions.set_note_author(session.id, actor.id)
                await _seat_importer(db, session, actor, story_file)
                await db.partial.begin(session.id)
            session = await store_contents(self._store, session, replace(contents, cast=cast), in_slices(messages))
        self._background.schedule(session)
        return session

    async def export(self, actor: Actor, id: str | None = None) -> StoryFile:
        """A session as a value that can be written to a file."""
        async with self._store.snapshot(actor.guild) as db:
            session = await require_session(db, actor, Rank.PLAYER, id)
            setup = await self._loader.load_setup(db, session)
            table = await db.players.of(session.id)
            secret = await readable_secret(db, session, actor.id)
            portraits = [await db.entries.portrait(cast_member.character) for cast_member in session.cast]
            contents = await read_contents(db, session)
            messages = [message async for part in read_messages(db, session, contents) for message in part]
        fields = await in_file_thread(file_fields, contents, messages)
        first, *others = fields.pop("cast")
        others = [
            saved.model_copy(update={"character": character.card, "portrait": portrait})
            for saved, character, portrait in zip(others, setup.others, portraits[1:], strict=True)
        ]
        players = [player for player in table.values() if not player.is_game_master]
        players.sort(key=lambda player: (player.member != session.owner, player.member != actor.id))
        return StoryFile(
            title=session.title,
            chosen_title=session.chosen_title,
            character_name=setup.character.name,
            character=setup.character,
            portrait=portraits[0],
            cast=() if first == SavedCastMember() and not others else (first, *others),
            world=setup.world,
            attached_worlds=tuple(setup.attached_worlds),
            rules=tuple(setup.rules),
            model=setup.model,
            mode=session.mode,
            open=session.open,
            length=session.length,
            temperature=session.temperature,
            note=session.note,
            secret=secret,
            table_role=table[actor.id].role if actor.id in table else TableRole.PLAYER,
            personas=tuple(player.persona or Persona(player.name) for player in players if player.name),
            **fields,
        )

    async def _store_cast(self, db: Transaction, actor: Actor, cast: Sequence[SavedCastMember]) -> list[int]:
        """The ids of the entries for the cards that a file brings beside its first."""
        return [
            await self._store_entry(db, actor, saved.character, saved.portrait) for saved in cast if saved.character
        ]

    async def _usual_names(self, db: Transaction, actor: Actor, options: SessionOptions) -> dict[Role, str]:
        """Who speaks the lines for which a file names nobody."""
        character = await self._catalog.item(db, Kind.CHARACTER, options.character or NARRATOR)
        persona = await db.players.default_persona(actor.id)
        return {Role.CHARACTER: character.entry.name, Role.PLAYER: persona.name if persona else actor.name}

    async def _setup(self, db: Transaction, actor: Actor, story_file: StoryFile, options: SessionOptions) -> Setup:
        """What an imported story plays with: what the member chose, or else what the file brings or names."""
        if options.character:
            character = await self._catalog.id_for_play(db, Kind.CHARACTER, options.character)
        elif story_file.character:
            character = await self._store_entry(db, actor, story_file.character, story_file.portrait)
        elif await self._catalog.lookup(db, Kind.CHARACTER, story_file.character_name):
            character = await self._catalog.id_for_play(db, Kind.CHARACTER, story_file.character_name)
        else:
            character = await self._catalog.id_for_play(db, Kind.CHARACTER, NARRATOR)

        world = None
        if options.world:
            world = await self._catalog.id_for_play(db, Kind.WORLD, options.world)
        elif story_file.world:
            world = await self._store_entry(db, actor, story_file.world)

        rules = [await self._store_entry(db, actor, rule) for rule in dict.fromkeys(story_file.rules)]
        attached = [await self._store_entry(db, actor, other) for other in story_file.attached_worlds]
        return Setup(
            character=character,
            world=world,
            model=self._loader.model(story_file.model),
            rules=tuple(rules),
            attached_worlds=tuple(dict.fromkeys(attached)),
        )

    async def _store_entry(self, db: Transaction, actor: Actor, entry: Entry, portrait: bytes | None = None) -> int:
        """The id of a file's entry, which is kept for its session alone unless the library has the very same."""
        namesake = await self._catalog.lookup(db, entry.kind, entry.name)
        if namesake and namesake.entry == entry and portrait in (None, namesake.portrait):
            return await self._catalog.id_for_play(db, entry.kind, entry.name)
        listing = Listing(id=0, kind=entry.kind, name=entry.name, shelving=Shelving.UNLISTED, author=actor.id)
        return await self._library_editor.save_within_limits(db, Item(listing=listing, entry=entry, portrait=portrait))


async def _seat_importer(db: Transaction, session: Session, actor: Actor, story_file: StoryFile) -> None:
    """They take the file's role at the table, and its secret becomes theirs."""
    await seat_member(db, session, actor.id, actor.name)
    await db.players.set_role(session.id, actor.id, story_file.table_role)
    if story_file.table_role is TableRole.PLAYER:
        await db.players.set_persona(session.id, actor.id, _persona(story_file))
    if story_file.secret:
        await db.secrets.save(session.id, Secret(text=story_file.secret, author=actor.id, writers=(actor.id,)))


def _persona(story_file: StoryFile) -> Persona | None:
    """The importer goes on as whom they played, if the file tells who that was."""
    if story_file.personas:
        return story_file.personas[0]
    speakers = {line.speaker for line in story_file.lines if line.role is Role.PLAYER and line.speaker}
    return Persona(speakers.pop()) if len(speakers) == 1 else None
