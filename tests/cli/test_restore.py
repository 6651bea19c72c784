"""What a restore may and may not bring back, and what is left when it fails."""

import shutil
import sqlite3
from contextlib import closing

import aiosqlite
import pytest

from bot.cli import file_swap
from bot.cli.commands import backup, erase, restore
from bot.cli.file_swap import FileSwap
from bot.cli.state_dir import StateDir
from bot.errors import NotFoundError, StorageError, ThreadbardError
from bot.records import Scope
from bot.story.privacy import OfChannel, OfMember, OfServer, OfSessions
from tests.storage.disk import query
from tests.storage.first_schema.write import FOLDER as FIRST_SCHEMA
from tests.story.game import ALICE, BOB, Game


@pytest.fixture
def state(settings):
    return StateDir(settings.state_dir)


@pytest.fixture
async def saved(run, settings, state, tmp_path):
    """A backup with Alice's astrolabe on server 1 and Bob's boat on server 2, and their two sessions."""
    async with Game(settings) as game:
        hers, his = await game.start(), await game.start(owner=BOB, scope=Scope(2, 3))
        await game.play(hers, "I bury the astrolabe.")
        await game.play(his, "I tar the boat.", BOB)
    state.library.mkdir()
    (state.library / "moor.txt").write_text("Heather.")
    await run(backup, folder=tmp_path / "copy")
    return tmp_path / "copy", hers, his


def holding(word, state):
    return {path.name for path in state.root.rglob("*") if path.is_file() and word in path.read_bytes()}


def files(state):
    paths = [*state.servers.iterdir(), *state.library.iterdir(), state.ledger]
    return {path: path.read_bytes() for path in paths}


@pytest.mark.parametrize("kind", ["member", "session", "channel", "server"])
async def test_what_was_erased_since_the_backup_stays_erased(run, settings, state, saved, kind):
    copy, hers, _ = saved
    targets = {
        "member": OfMember(ALICE),
        "session": OfSessions((hers.id,)),
        "channel": OfChannel(hers.channel),
        "server": OfServer(),
    }
    async with Game(settings) as game:
        await game.engine.privacy.erase(1, targets[kind])

    assert "Repeated 1 erasure" in (await run(restore, folder=copy, yes=True)).out
    assert not holding(b"astrolabe", state)
    assert holding(b"tar the boat", state) == {"2.db"}


@pytest.mark.parametrize("guild", [None, 1])
async def test_a_backup_of_the_first_release_is_restored_with_later_erasures(run, settings, state, tmp_path, guild):
    state.servers.mkdir(parents=True)
    with closing(sqlite3.connect(state.database(1))) as connection:
        connection.executescript((FIRST_SCHEMA / "guild.sql").read_text(encoding="utf-8"))
    await run(backup, folder=tmp_path / "copy")
    assert query(StateDir(tmp_path / "copy").database(1), "PRAGMA user_version") == [(1,)]
    assert holding(b"cartographer", state)
    async with Game(settings) as game:
        await game.engine.privacy.erase(1, OfMember(ALICE))
    messages = query(state.database(1), "SELECT id, text FROM messages")

    assert "Repeated 1 erasure" in (await run(restore, folder=tmp_path / "copy", guild=guild, yes=True)).out
    assert messages
    assert query(state.database(1), "SELECT id, text FROM messages") == messages
    assert not holding(b"cartographer", state)


async def test_a_session_deleted_in_the_terminal_stays_deleted(run, play, state, tmp_path):
    await play("I bury the astrolabe.")
    await run(backup, folder=tmp_path / "copy")
    await play("1", "/session delete", "y", resume="")
    await run(restore, folder=tmp_path / "copy", yes=True)
    assert not holding(b"astrolabe", state)


async def test_an_older_erasure_is_not_repeated_but_travels_to_a_new_disk(run, settings, state, saved, tmp_path):
    async with Game(settings) as game:
        await game.engine.privacy.erase(1, OfMember(ALICE))
        await game.play(await game.start(), "I am back with a sextant.")
    await run(backup, folder=tmp_path / "later")
    shutil.rmtree(state.root)

    await run(restore, folder=tmp_path / "later")
    assert holding(b"sextant", state) == {"1.db"}
    await run(restore, folder=saved[0], yes=True)
    assert not holding(b"astrolabe", state)


async def test_a_session_that_a_prune_spared_is_restored(run, settings, state, saved):
    copy, hers, _ = saved
    async with Game(settings) as game:
        await game.engine.privacy.erase(1, OfSessions((hers.id,), unused_since=0))
    await run(restore, folder=copy, yes=True)
    assert holding(b"astrolabe", state) == {"1.db"}


async def test_an_erasure_that_a_damaged_server_missed_is_made_by_its_restore(run, state, saved):
    state.database(1).write_text("This is no database. " * 50)
    with pytest.raises(ThreadbardError, match="may still hold data"):
        await run(erase, user=ALICE, yes=True)
    await run(restore, folder=saved[0], guild=1, yes=True)
    assert query(state.database(1), "SELECT count(*) FROM messages") == [(0,)]


async def test_one_server_is_restored_and_the_others_go_on(run, settings, state, saved):
    copy, hers, his = saved
    async with Game(settings) as game:
        await game.play(his, "I row away.", BOB)
    state.database(1).write_text("This is no database. " * 50)
    (state.library / "moor.txt").write_text("Gorse.")
    (copy / "servers/2.db").write_text("Damaged too.")
    (vectors := state.vectors / "2" / "index").mkdir(parents=True)
    before = files(state)
    with pytest.raises(NotFoundError, match="does not hold server 9"):
        await run(restore, folder=copy, guild=9)

    ran = await run(restore, "y", folder=copy, guild=1)

    assert "Server 1 cannot be read" in ran.out
    assert [path.name for path, data in files(state).items() if data != before[path]] == ["1.db"]
    assert vectors.exists()
    async with Game(settings) as game:
        assert "I bury the astrolabe." in await game.transcript(hers)


async def test_it_says_what_will_be_lost(run, settings, state, saved, capsys):
    copy, _, his = saved
    async with Game(settings) as game:
        await game.play(his, "I row away.", BOB)
        await game.start(scope=Scope(7, 8))
    (state.library / "moor.txt").write_text("Gorse.")
    with pytest.raises(ThreadbardError, match="Nothing was restored"):
        await run(restore, "no", folder=copy)

    said = capsys.readouterr().out
    assert "Server 1 has no newer messages" in said
    assert "Server 2 loses 2 messages" in said
    assert "Server 7 is not in the backup, and is deleted with 1 session, 1 message" in said
    assert "library/moor.txt is overwritten" in said


@pytest.mark.parametrize("killed", [False, True], ids=["fault", "kill"])
async def test_a_restore_that_stops_at_any_step_changes_nothing(run, settings, state, saved, monkeypatch, killed):
    copy, hers, _ = saved
    async with Game(settings) as game:
        await game.play(hers, "I dig it up.")
        await game.start(scope=Scope(7, 8))
    state.database(2).unlink()
    (state.library / "moor.txt").write_text("Gorse.")
    before, move, clean_up = files(state), file_swap._move, FileSwap.clean_up

    for step in range(7):  # three old files move out, and four new ones in
        moves = iter(range(99))

        def failing(source, target, step=step, moves=moves):
            if next(moves) == step:
                raise OSError(5, "Input/output error")
            move(source, target)

        with monkeypatch.context() as patch:
            patch.setattr(file_swap, "_move", failing)
            patch.setattr(FileSwap, "clean_up", (lambda self: None) if killed else clean_up)
            with pytest.raises(StorageError, match="Nothing was restored"):
                await run(restore, folder=copy, yes=True)
        assert (state.root / "restoring").exists() == killed
        with state.terminal.locked():
            assert files(state) == before


async def test_an_erasure_reaches_what_a_killed_restore_left(run, state, saved):
    shutil.copytree(saved[0], state.root / "restoring")
    await run(erase, user=ALICE, yes=True)
    assert not holding(b"astrolabe", state)


async def test_a_backup_reads_a_disk_that_takes_no_writes(run, game, tmp_path, monkeypatch):
    """There SQLite cannot open a database, as it cannot make the index of its write-ahead log."""
    await game.play(await game.start(), "Only in the write-ahead log.")
    connect = aiosqlite.connect

    def refusing(path, **options):
        if "/state/" in str(path):
            error = sqlite3.OperationalError("unable to open database file")
            error.sqlite_errorcode = sqlite3.SQLITE_CANTOPEN
            raise error
        return connect(path, **options)

    monkeypatch.setattr(aiosqlite, "connect", refusing)
    assert (await run(backup, folder=tmp_path / "copy")).code == 0
    assert [path.name for path in (tmp_path / "copy/servers").iterdir()] == ["1.db"]
    assert ("Only in the write-ahead log.",) in query(tmp_path / "copy/servers/1.db", "SELECT text FROM messages")
