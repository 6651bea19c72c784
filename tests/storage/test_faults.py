"""When a server's file fails, that server is told why, nothing is reset, and the others play on."""

import asyncio
import sqlite3
from contextlib import closing

import pytest

from bot.cli.state_dir import StateDir
from bot.errors import StorageError
from bot.library.entries import Rule
from bot.records import Scope
from bot.storage import database as database_module
from bot.story.privacy import OfMember, OfSessions
from tests.fakes.model import Reply
from tests.storage.disk import contents, database, holders, query
from tests.story.game import ALICE, BOB, Game
from tests.story.traces import MARKER, WORDS


def overwrite(path, start, data):
    with path.open("r+b") as file:
        file.seek(start)
        file.write(data)


def truncate(path, size):
    path.write_bytes(path.read_bytes()[:size])


DAMAGE = {
    "no database": (lambda path: overwrite(path, 0, b"Dear diary, " * 20), "is damaged"),
    "pages": (lambda path: overwrite(path, 4096, b"\xa5" * (path.stat().st_size - 4096)), "is damaged"),
    "truncated": (lambda path: truncate(path, 20_000), "is damaged"),
    "emptied": (lambda path: truncate(path, 0), "is damaged"),
    "one byte": (lambda path: truncate(path, 1), "is damaged"),
    "text": (lambda path: path.write_bytes(path.read_bytes().replace(b"beetle", b"\xffeetle")), "is damaged"),
    "newer": (lambda path: query(path, "PRAGMA user_version = 9999"), "newer Threadbard"),
}


async def fill_disk(game, monkeypatch):
    pages = database(game).stat().st_size // 4096
    monkeypatch.setattr(database_module, "PRAGMAS", f"{database_module.PRAGMAS} PRAGMA max_page_count = {pages};")
    await game.restart()


@pytest.mark.parametrize("kind", DAMAGE)
async def test_a_damaged_or_newer_database_is_left_as_it_is(game, model, caplog, kind):
    damage, message = DAMAGE[kind]
    here, there = await game.start(), await game.start(scope=Scope(2, 2))
    await game.play(here, WORDS)
    await game.restart()
    damage(database(game))
    damaged = database(game).read_bytes()

    with pytest.raises(StorageError, match=message) as caught:
        await game.post(here, "Anyone there?")
    await game.engine.housekeeping.tidy()
    await game.play(there, "We play on.")
    await game.restart()

    assert "We play on." in model.calls[-1].prompt
    assert MARKER not in f"{caught.value.__cause__}{caplog.text}"
    assert kind == "text" or database(game).read_bytes() == damaged


async def test_a_full_disk_loses_nothing_and_play_resumes_when_there_is_room(game, model, monkeypatch):
    here, there = await game.start(), await game.start(scope=Scope(2, 2))
    await game.play(here, "Before.")
    await game.restart()
    before = await game.transcript(here)
    with monkeypatch.context() as patch:
        await fill_disk(game, patch)
        with pytest.raises(StorageError, match="disk is full"):
            await game.post(here, "Too long. " * 2000)
        model.script.append(Reply("Unbroken" * 1000))
        await game.play(here, "Short.")
        assert "disk is full" in game.frontend.notices[-1].reason
        await game.play(there, "We play on.")
    await game.restart()
    await game.play(here, "After.")

    assert (await game.transcript(here))[:-1] == [*before, "Short.", "After."]


async def test_a_database_that_cannot_grow_can_be_erased_and_gives_room_back(game, monkeypatch):
    session = await game.start()
    for number in range(30):
        await game.add(Rule(name=f"Long {number}", prompt=(WORDS * 2000)[:30_000]), ALICE)
    await game.play(session, WORDS)
    await game.restart()
    size = database(game).stat().st_size
    await fill_disk(game, monkeypatch)

    await game.engine.privacy.erase(1, OfMember(ALICE))

    assert not holders(game, MARKER)
    assert database(game).stat().st_size < size / 2


@pytest.mark.parametrize("kind", ["emptied", "pages"])
async def test_a_damaged_ledger_is_set_aside_and_play_goes_on(game, model, caplog, kind):
    session = await game.start()
    await game.play(session, "Hello.")
    await game.__aexit__()
    ledger = StateDir(game.settings.state_dir).ledger
    DAMAGE[kind][0](ledger)
    damaged = ledger.read_bytes()

    await game.restart()
    await game.play(session, "Still here.")

    assert "Still here." in model.calls[-1].prompt
    assert "set aside as spending.damaged" in caplog.text
    assert ledger.with_suffix(".damaged").read_bytes() == damaged


async def test_a_preview_writes_nothing(game, monkeypatch):
    await game.play(await game.start(), WORDS)
    monkeypatch.setattr(database_module, "PRAGMAS", f"{database_module.PRAGMAS} PRAGMA query_only = ON;")
    await game.restart()

    assert (await game.engine.privacy.plan(1, OfMember(ALICE))).tally.messages == 3


async def test_a_second_process_is_refused_and_disturbs_nothing(game, model):
    session = await game.start()
    with pytest.raises(StorageError, match="Another Threadbard"):
        await Game(game.settings).__aenter__()
    await game.play(session, "Still here.")

    assert len(model.calls) == 1


async def test_a_backup_that_is_reading_delays_only_the_end_of_an_erasure(game, model, monkeypatch):
    monkeypatch.setattr(database_module, "BUSY_SECONDS", 0.1)
    hers, his = await game.start(), await game.start(owner=BOB)
    await game.play(hers, WORDS)
    post = await game.play(his, "A typo.", BOB)

    with closing(sqlite3.connect(database(game), isolation_level=None)) as backup:
        backup.executescript("BEGIN; SELECT count(*) FROM messages;")
        await game.engine.edits.edit(1, post, "Mended.")
        erasure = asyncio.create_task(game.engine.privacy.erase(1, OfSessions((hers.id,))))
        await game.play(his, "Onward.", BOB)
        with pytest.raises(StorageError, match=r"not yet off the disk.*held by another program"):
            await erasure
    await game.engine.housekeeping.tidy()

    assert "Mended." in model.calls[-1].prompt
    assert not holders(game, MARKER)
    assert not contents(database(game))["tombstones"]


async def test_a_database_that_cannot_be_made_leaves_nothing_in_the_way(game, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(database_module.Database, "_migrate", _run_out_of_room)
        with pytest.raises(StorageError, match="disk is full"):
            await game.start()
    assert game.engine.housekeeping.guilds() == []

    assert await game.transcript(await game.start()) == ["Well met, Alice."]


async def _run_out_of_room(self, connection, version):
    await connection.executescript("CREATE TABLE entries (id); PRAGMA max_page_count = 1; CREATE TABLE more (id);")
