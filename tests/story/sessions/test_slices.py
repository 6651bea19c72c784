"""Copies and deletions take many transactions. Others play meanwhile, and nobody sees half of one."""

import asyncio
from dataclasses import replace
from types import SimpleNamespace

import pytest

from bot.errors import NotFoundError, StorageError
from bot.library.formats.story_file import Line, StoryFile
from bot.records import Kind, Role
from bot.storage.messages import MessageQueries
from bot.storage.partial import PartialQueries
from bot.story.privacy import OfMember, OfSessions
from bot.story.prompt import corpora
from bot.story.sessions.contents import store_messages
from bot.tasks import cancel
from tests.storage.disk import contents, database, holders, query
from tests.story.game import ALICE, BOB, CAROL, MIRA, actor
from tests.story.traces import MARKER, WORDS

TEXTS = [f"{WORDS} {number}" for number in range(7)]
STORY = StoryFile(lines=tuple(Line(role=Role.PLAYER, speaker="Alice", text=text) for text in TEXTS))
COPIES = {
    "fork": lambda game, session: game.engine.transfer.fork(actor(ALICE, session)),
    "import": lambda game, session: game.engine.transfer.import_story(actor(), STORY),
}


@pytest.fixture
async def session(game, monkeypatch):
    monkeypatch.setattr("bot.storage.partial.SLICE_ROWS", 2)
    return await game.enter(await game.engine.transfer.import_story(actor(), STORY))


@pytest.fixture
async def halfway(session, monkeypatch):
    """Stops the next copy after its first slice, outside any transaction."""
    stop = SimpleNamespace(reached=asyncio.Event(), go_on=asyncio.Event())

    async def held(messages):
        async for part in messages:
            yield part
            stop.reached.set()
            await stop.go_on.wait()

    monkeypatch.setattr(
        "bot.story.sessions.contents.store_messages",
        lambda store, session, ids, messages: store_messages(store, session, ids, held(messages)),
    )
    return stop


async def listed(game):
    return {session.id for session in await game.engine.sessions.of_server(actor(CAROL, admin=True))}


def stored(game):
    return {id for (id,) in query(database(game), "SELECT id FROM sessions UNION SELECT session FROM messages")}


@pytest.mark.parametrize("kind", COPIES)
async def test_a_copy_appears_whole_and_of_one_moment_while_play_goes_on(game, session, halfway, kind):
    post = await game.play(session, "Before.")
    expected = await game.transcript(session) if kind == "fork" else TEXTS
    copying = asyncio.create_task(COPIES[kind](game, session))
    await halfway.reached.wait()

    await game.engine.edits.edit(1, post, "Edited.")
    await game.play(session, "Meanwhile.")
    assert await listed(game) == {session.id}
    halfway.go_on.set()

    assert await game.transcript(await copying) == expected
    assert {"Edited.", "Meanwhile."} <= set(await game.transcript(session))


@pytest.mark.parametrize("kind", COPIES)
async def test_a_copy_that_is_cut_short_is_absent_and_cleared_at_the_next_start(game, session, halfway, kind):
    copying = asyncio.create_task(COPIES[kind](game, session))
    await halfway.reached.wait()
    await cancel(copying)
    await game.restart()
    assert len(stored(game)) == 2
    assert await listed(game) == {session.id}

    await game.engine.housekeeping.tidy()
    assert stored(game) == {session.id}
    assert await game.transcript(session) == TEXTS


@pytest.mark.parametrize("kind", COPIES)
async def test_a_copy_that_fails_gives_its_room_back_at_once(game, session, monkeypatch, kind):
    add_copies = MessageQueries.add_copies

    async def run_out_of_room(queries, *arguments):
        monkeypatch.setattr(MessageQueries, "add_copies", fail)
        await add_copies(queries, *arguments)

    monkeypatch.setattr(MessageQueries, "add_copies", run_out_of_room)
    with pytest.raises(StorageError):
        await COPIES[kind](game, session)
    assert stored(game) == {session.id}


async def fail(*_):
    raise StorageError("The disk is full.")


@pytest.mark.parametrize("kind", COPIES)
async def test_an_erasure_takes_the_copy_that_was_under_way_and_tidying_does_not(game, session, halfway, kind):
    copying = asyncio.create_task(COPIES[kind](game, session))
    await halfway.reached.wait()
    tidying = asyncio.create_task(game.engine.housekeeping.tidy())
    erasing = asyncio.create_task(game.engine.privacy.erase(1, OfMember(ALICE)))
    await asyncio.wait([tidying, erasing], timeout=0.1)
    halfway.go_on.set()
    await asyncio.gather(copying, tidying)

    assert (await erasing).tally.messages == 2 * len(TEXTS)
    assert not holders(game, MARKER)


async def test_a_deletion_that_is_cut_short_is_final(game, session, monkeypatch):
    post = await game.play(session, WORDS)
    delete_slice = PartialQueries.delete_slice

    async def delete_one_slice(queries):
        if not await delete_slice(queries):
            return False
        monkeypatch.setattr(PartialQueries, "delete_slice", fail)
        return True

    monkeypatch.setattr(PartialQueries, "delete_slice", delete_one_slice)
    with pytest.raises(StorageError, match="deleted, but not yet off the disk"):
        await game.engine.privacy.erase(1, OfSessions((session.id,)))
    monkeypatch.undo()
    await game.restart()
    assert contents(database(game))["messages"]

    assert await listed(game) == set()
    with pytest.raises(NotFoundError):
        await game.transcript(session)
    await game.engine.edits.edit(1, post, f"Again, {WORDS}")
    successor = await game.enter(await game.start(owner=BOB), session.thread)
    await game.engine.housekeeping.tidy()

    assert stored(game) == {successor.id}
    assert not holders(game, MARKER)


async def test_recall_is_given_the_whole_past_page_by_page(game, session, monkeypatch):
    monkeypatch.setattr(corpora, "PAGE_MESSAGES", 3)
    [(last,)] = query(database(game), "SELECT max(id) FROM messages")

    passages = await corpora.past(game.engine.transfer._store, replace(session, live_from=last)).load()
    assert [passage.text for passage in passages] == TEXTS[:-1]


async def test_an_entry_that_a_snapshot_still_shows_is_not_cached(game):
    session = await game.start()
    async with game.engine.transfer._store.snapshot(1) as snapshot:
        await game.add(MIRA.model_copy(update={"description": "Edited."}))
        assert await game.engine.catalog.load(snapshot, session.setup.character) == MIRA

    assert (await game.engine.catalog.find(1, Kind.CHARACTER, "Mira")).entry.description == "Edited."
