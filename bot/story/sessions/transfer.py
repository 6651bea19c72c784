"""Whole stories in and out: import, export and fork."""

import time
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from bot.library.catalog import Catalog, Item
from bot.library.editing import LibraryEditor
from bot.library.entries import Entry
from bot.library.formats.story_file import Line, PinnedFact, Span, StoryFile
from bot.library.shared_files import NARRATOR
from bot.llm.tokens import count_tokens
from bot.records import (
    Actor,
    Chapter,
    Kind,
    Listing,
    Message,
    MessageState,
    Persona,
    Pin,
    Role,
    Session,
    Setup,
    Shelving,
)
from bot.storage.messages import END
from bot.storage.store import Store, Transaction
from bot.story.background.refresh import Background
from bot.story.messages import with_text
from bot.story.permissions import Rank, reload_session, require_message, require_session
from bot.story.prompt.context import StoryLoader
from bot.story.sessions import quota
from bot.story.sessions.lifecycle import SessionOptions, blank, successor
from bot.story.sessions.players import seat
from bot.tasks import in_file_thread


@dataclass(frozen=True, slots=True)
class _Contents:
    """What a new session is filled with. The message ids are those of the source, until it is stored."""

    messages: Sequence[Message]
    chapters: Sequence[Chapter]
    pins: Sequence[Pin]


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
        async with self._store.transaction(actor.guild) as db:
            source = await require_session(db, actor, Rank.PLAYER)
            last = END - 1
            if reference is not None:
                last = (await require_message(db, source, reference)).id
            await quota.require_room(db, await quota.size_of_session(db, source.id, last))
            session = await successor(db, source, owner=actor.id)
            await db.players.copy(source.id, session.id, keep_seats=False)
            await seat(db, session, actor.id, actor.name)
            contents = _Contents(
                messages=await db.messages.kept(source.id, last + 1),
                chapters=[chapter for chapter in await db.chapters.of(source.id) if chapter.last < last],
                pins=[pin for pin in await db.pins.of(source.id) if pin.since <= last],
            )
            session = await _fill(db, session, contents)
        self._background.schedule_fork(session, source)
        return session

    async def adopt(self, actor: Actor, story_file: StoryFile, options: SessionOptions | None = None) -> Session:
        """An imported story becomes a session of the actor's. Its summaries and vectors follow in the background."""
        options = options or SessionOptions()
        await self._catalog.notice(actor.guild, Kind.CHARACTER, options.character)
        await self._catalog.notice(actor.guild, Kind.WORLD, options.world)
        size = await in_file_thread(quota.size_of_file, story_file)
        async with self._store.transaction(actor.guild) as db:  # whatever can refuse comes before the slow counting
            await quota.require_room(db, size)
            if options.world:
                await self._catalog.item(db, Kind.WORLD, options.world)
            usual_names = await self._usual_names(db, actor, options)
        contents = await in_file_thread(_contents, story_file, actor.id, usual_names)
        settings = story_file.model_dump(include={"mode", "open", "length", "temperature", "note", "recap"})
        async with self._store.transaction(actor.guild) as db:
            await quota.require_room(db, size)  # another import may have taken the room meanwhile
            setup = await self._setup(db, actor, story_file, options)
            session = replace(blank(actor, setup, options.private), **settings)
            await db.sessions.add(session)
            await db.sessions.credit_note(session.id, actor.id)
            await db.sessions.credit_recap(session.id, [actor.id])
            await seat(db, session, actor.id, actor.name)
            await db.players.set_persona(session.id, actor.id, _persona(story_file))
            session = await _fill(db, session, contents)
        self._background.schedule(session)
        return session

    async def export(self, actor: Actor, id: str | None = None) -> StoryFile:
        """A session as a value that can be written to a file."""
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.PLAYER, id)
            setup = await self._loader.load_setup(db, session.setup)
            players = sorted((await db.players.of(session.id)).values(), key=lambda p: p.member != session.owner)
            portrait = await db.entries.portrait(session.setup.character or 0)
            messages, pins = await db.messages.kept(session.id), await db.pins.of(session.id)
            chapters = await db.chapters.of(session.id)
        places = {message.id: place for place, message in enumerate(messages)}
        return StoryFile(
            title=session.title,
            character_name=setup.character.name,
            character=setup.character,
            portrait=portrait,
            world=setup.world,
            rules=tuple(setup.rules),
            model=setup.model,
            mode=session.mode,
            open=session.open,
            length=session.length,
            temperature=session.temperature,
            note=session.note,
            recap=session.recap,
            personas=tuple(player.persona or Persona(player.name) for player in players if player.name),
            pins=tuple(PinnedFact(text=pin.text, line=places.get(pin.message or 0)) for pin in pins),
            chapters=tuple(
                Span(first=c.first, last=c.last, summary=c.summary, overview=c.overview)
                for c in _renumbered(chapters, places)
            ),
            lines=await in_file_thread(_lines, messages, places),
        )

    async def _usual_names(self, db: Transaction, actor: Actor, options: SessionOptions) -> dict[Role, str]:
        """Who speaks the lines for which a file names nobody."""
        character = await self._catalog.item(db, Kind.CHARACTER, options.character or NARRATOR)
        persona = await db.players.default_persona(actor.id)
        return {Role.CHARACTER: character.entry.name, Role.PLAYER: persona.name if persona else actor.name}

    async def _setup(self, db: Transaction, actor: Actor, story_file: StoryFile, options: SessionOptions) -> Setup:
        """What an imported story plays with: what the member chose, or else what the file brings or names."""
        if options.character:
            character = await self._catalog.take(db, Kind.CHARACTER, options.character)
        elif story_file.character:
            character = await self._store_entry(db, actor, story_file.character, story_file.portrait)
        elif await self._catalog.lookup(db, Kind.CHARACTER, story_file.character_name):
            character = await self._catalog.take(db, Kind.CHARACTER, story_file.character_name)
        else:
            character = await self._catalog.take(db, Kind.CHARACTER, NARRATOR)

        world = None
        if options.world:
            world = await self._catalog.take(db, Kind.WORLD, options.world)
        elif story_file.world:
            world = await self._store_entry(db, actor, story_file.world)

        rules = [await self._store_entry(db, actor, rule) for rule in dict.fromkeys(story_file.rules)]
        return Setup(character=character, world=world, model=self._loader.model(story_file.model), rules=tuple(rules))

    async def _store_entry(self, db: Transaction, actor: Actor, entry: Entry, portrait: bytes | None = None) -> int:
        """The id of a file's entry, which is kept for its session alone unless the library has the very same."""
        namesake = await self._catalog.lookup(db, entry.kind, entry.name)
        if namesake and namesake.entry == entry and portrait in (None, namesake.portrait):
            return await self._catalog.take(db, entry.kind, entry.name)
        listing = Listing(id=0, kind=entry.kind, name=entry.name, shelving=Shelving.UNLISTED, author=actor.id)
        return await self._library_editor.shelve(db, Item(listing, entry, portrait))


async def _fill(db: Transaction, session: Session, contents: _Contents) -> Session:
    """Store the contents in an empty session, under new message ids."""
    new_ids = await db.messages.add_all(session.id, contents.messages)
    await db.chapters.add(session.id, _renumbered(contents.chapters, new_ids))
    old_ids = list(new_ids)
    copies = {}
    for number, pin in enumerate(contents.pins):
        message = None if pin.message is None else new_ids[pin.message]
        messages_before = bisect_right(old_ids, pin.since)
        since = new_ids[old_ids[messages_before - 1]] if messages_before else 0
        copies[message or -number] = replace(pin, message=message, since=since)  # a message is pinned once
    await db.pins.add(session.id, session.channel, copies.values())
    return await reload_session(db, session)


def _renumbered(chapters: Sequence[Chapter], ids: Mapping[int, int]) -> list[Chapter]:
    """The same chapters over messages that have been given new, consecutive ids. Empty ones are dropped."""
    old = list(ids)
    spans = [(chapter, bisect_left(old, chapter.first), bisect_right(old, chapter.last)) for chapter in chapters]
    return [replace(c, first=ids[old[start]], last=ids[old[stop - 1]]) for c, start, stop in spans if start < stop]


def _contents(story_file: StoryFile, importer: int, usual_names: Mapping[Role, str]) -> _Contents:
    """A file's story as records, with their tokens counted. A message's id is its place in the file."""
    return _Contents(
        messages=[_message(line, place, importer, usual_names) for place, line in enumerate(story_file.lines)],
        chapters=[_chapter(span) for span in story_file.chapters],
        pins=[_pin(fact, importer) for fact in story_file.pins],
    )


def _message(line: Line, place: int, importer: int, usual_names: Mapping[Role, str]) -> Message:
    message = Message(
        id=place,
        role=line.role,
        speaker=line.speaker or usual_names.get(line.role, ""),
        text="",
        author=importer,
        state=MessageState.HIDDEN if line.hidden else MessageState.LIVE,
        take=line.take,
        other_takes=line.other_takes,
        take_speakers=line.take_speakers,
        answers=line.answers,
        created_at=line.at.timestamp() if line.at else time.time(),
    )
    return with_text(message, line.text)


def _chapter(span: Span) -> Chapter:
    tokens = count_tokens(span.summary or "")
    return Chapter(id=0, first=span.first, last=span.last, overview=span.overview, summary=span.summary, tokens=tokens)


def _pin(fact: PinnedFact, importer: int) -> Pin:
    # A file does not say when a fact was pinned, so a fork from an earlier message must not know it.
    since = END if fact.line is None else fact.line
    return Pin(id=0, text=fact.text, author=importer, message=fact.line, since=since)


def _lines(messages: Sequence[Message], places: Mapping[int, int]) -> tuple[Line, ...]:
    return tuple(
        Line(
            role=message.role,
            speaker=message.speaker,
            text=message.text,
            take=message.take,
            other_takes=message.other_takes,
            take_speakers=message.take_speakers,
            hidden=message.state is MessageState.HIDDEN,
            answers=places.get(message.answers or 0),
            at=datetime.fromtimestamp(message.created_at, UTC),
        )
        for message in messages
    )


def _persona(story_file: StoryFile) -> Persona | None:
    """The importer goes on as whom they played, if the file tells who that was."""
    if story_file.personas:
        return story_file.personas[0]
    speakers = {line.speaker for line in story_file.lines if line.role is Role.PLAYER and line.speaker}
    return Persona(speakers.pop()) if len(speakers) == 1 else None
