"""Whole stories in and out: import, export and fork."""

import asyncio
import time
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import replace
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
from bot.story.sessions.lifecycle import SessionOptions, blank, successor
from bot.story.sessions.players import seat


class Transfer:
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
            last = (await require_message(db, source, reference)).id if reference is not None else END - 1
            session = await successor(db, source, owner=actor.id)
            await db.players.copy(source.id, session.id, keep_seats=False)
            await seat(db, session, actor.id, actor.name)
            chapters = [chapter for chapter in await db.chapters.of(source.id) if chapter.last < last]
            pins = [pin for pin in await db.pins.of(source.id) if pin.since <= last]
            session = await _fill(db, session, await db.messages.kept(source.id, last + 1), chapters, pins)
        self._background.schedule(session)
        return session

    async def adopt(self, actor: Actor, story_file: StoryFile, options: SessionOptions | None = None) -> Session:
        """An imported story becomes a session of the actor's. Its summaries and vectors follow in the background."""
        options = options or SessionOptions()
        messages = await asyncio.to_thread(_messages, story_file, actor.id)
        chapters = [
            Chapter(0, s.first, s.last, s.overview, s.summary, count_tokens(s.summary or ""))
            for s in story_file.chapters
        ]
        # A file does not say when a fact was pinned, so a fork from an earlier message must not know it.
        pins = [Pin(0, p.text, actor.id, p.line, since=END if p.line is None else p.line) for p in story_file.pins]
        settings = story_file.model_dump(include={"mode", "open", "length", "temperature", "note", "recap"})
        await self._catalog.notice(actor.guild, Kind.CHARACTER, options.character)
        await self._catalog.notice(actor.guild, Kind.WORLD, options.world)
        async with self._store.transaction(actor.guild) as db:
            session = replace(
                blank(actor, await self._setup(db, actor, story_file, options), options.private), **settings
            )
            await db.sessions.add(session)
            await db.sessions.credit_note(session.id, actor.id)
            await db.sessions.credit_recap(session.id, [actor.id])
            await seat(db, session, actor.id, actor.name)
            await db.players.set_persona(session.id, actor.id, _persona(story_file))
            session = await _fill(db, session, messages, chapters, pins)
        self._background.schedule(session)
        return session

    async def export(self, actor: Actor, id: str | None = None) -> StoryFile:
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
            lines=await asyncio.to_thread(_lines, messages, places),
        )

    async def _setup(self, db: Transaction, actor: Actor, story_file: StoryFile, options: SessionOptions) -> Setup:
        async def take(entry: Entry, portrait: bytes | None = None) -> int:
            """The library's entry of that name, or else the file's own, kept for this session alone."""
            if await self._catalog.lookup(db, entry.kind, entry.name):
                return await self._catalog.take(db, entry.kind, entry.name)
            listing = Listing(0, entry.kind, entry.name, Shelving.UNLISTED, actor.id)
            return await self._library_editor.shelve(db, Item(listing, entry, portrait))

        if story_file.character and not options.character:
            character = await take(story_file.character, story_file.portrait)
        else:
            is_known = await self._catalog.lookup(db, Kind.CHARACTER, story_file.character_name)
            name = options.character or (story_file.character_name if is_known else NARRATOR)
            character = await self._catalog.take(db, Kind.CHARACTER, name)
        if options.world:
            world: int | None = await self._catalog.take(db, Kind.WORLD, options.world)
        else:
            world = await take(story_file.world) if story_file.world else None
        rules = tuple(dict.fromkeys([await take(rule) for rule in story_file.rules]))
        return Setup(character, world, self._loader.model(story_file.model), rules)


async def _fill(
    db: Transaction, session: Session, messages: Sequence[Message], chapters: Sequence[Chapter], pins: Sequence[Pin]
) -> Session:
    ids = await db.messages.add_all(session.id, messages)
    await db.chapters.add(session.id, _renumbered(chapters, ids))
    old = list(ids)
    copies = {}
    for number, pin in enumerate(pins):
        message = None if pin.message is None else ids[pin.message]
        since = ids[old[place - 1]] if (place := bisect_right(old, pin.since)) else 0
        copies[message or -number] = replace(pin, message=message, since=since)  # a message is pinned once
    await db.pins.add(session.id, session.channel, copies.values())
    return await reload_session(db, session)


def _renumbered(chapters: Sequence[Chapter], ids: Mapping[int, int]) -> list[Chapter]:
    """The same chapters over messages that have been given new, consecutive ids. Empty ones are dropped."""
    old = list(ids)
    spans = [(chapter, bisect_left(old, chapter.first), bisect_right(old, chapter.last)) for chapter in chapters]
    return [replace(c, first=ids[old[start]], last=ids[old[stop - 1]]) for c, start, stop in spans if start < stop]


def _messages(story_file: StoryFile, author: int) -> list[Message]:
    now = time.time()
    return [
        with_text(
            Message(
                *(
                    place,
                    line.role,
                    line.speaker,
                    "",
                    0,
                    author,
                    MessageState.HIDDEN if line.hidden else MessageState.LIVE,
                ),
                *(line.take, line.other_takes, line.answers, line.at.timestamp() if line.at else now),
            ),
            line.text,
        )
        for place, line in enumerate(story_file.lines)
    ]


def _lines(messages: Sequence[Message], places: Mapping[int, int]) -> tuple[Line, ...]:
    return tuple(
        Line(
            role=message.role,
            speaker=message.speaker,
            text=message.text,
            take=message.take,
            other_takes=message.other_takes,
            hidden=message.state is MessageState.HIDDEN,
            answers=places.get(message.answers or 0),
            at=datetime.fromtimestamp(message.created_at, UTC),
        )
        for message in messages
    )


def _persona(story_file: StoryFile) -> Persona | None:
    """The importer goes on as whom they played."""
    spoken = (Persona(line.speaker) for line in reversed(story_file.lines) if line.role is Role.PLAYER and line.speaker)
    return next(iter(story_file.personas), None) or next(spoken, None)
