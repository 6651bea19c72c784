import asyncio
import shutil
import sqlite3
from contextlib import closing

import pytest

from bot.cli.commands import backup, restore
from bot.cli.manifest import NAME, Manifest
from bot.cli.state_dir import StateDir
from bot.errors import StorageError, ThreadbardError
from bot.records import Scope
from tests.fakes.model import Reply
from tests.story.game import Game


@pytest.fixture
def state(settings):
    return StateDir(settings.state_dir)


@pytest.fixture
def copy(tmp_path):
    return tmp_path / "my backups" / "what? #1"


@pytest.fixture
async def played(settings):
    async with Game(settings) as game:
        await game.play(await game.start(), "Hello.")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != "lock"}


async def test_a_backup_taken_during_play_is_restored(run, play, settings, model, state, copy, tmp_path):
    await play("In the terminal.")
    state.library.mkdir()
    (state.library / "moor.txt").write_text("Heather.")
    state.prompts.write_text("base: Be {char}.")
    async with Game(settings) as game:
        session = await game.start()
        await game.play(session, "Before.")
        model.script.append(Reply("Half a reply", after=1, hold=(hold := asyncio.Event())))
        await game.post(session, "During.")
        await (await model.call(2)).held.wait()
        assert (await run(backup, folder=copy)).code == 0
        hold.set()
        await game.play(session, "After.")
        await game.start(scope=Scope(7, 8))
        shutil.copytree(state.servers, tmp_path / "crashed")
    shutil.copytree(tmp_path / "crashed", state.servers, dirs_exist_ok=True)  # with their logs, as after a kill
    assert list(state.servers.glob("*-wal"))
    (state.vectors / "7" / "stale").mkdir(parents=True)
    (state.library / "moor.txt").write_text("Gorse.")
    state.prompts.write_text("base: Play {char}.")
    shutil.rmtree(state.terminal.root)
    before = contents(copy)

    assert (await run(restore, "yes", folder=copy)).code == 0
    assert contents(copy) == before
    assert [path.name for path in state.servers.iterdir()] == ["1.db"]
    assert not state.vectors.exists()
    assert (state.library / "moor.txt").read_text() == "Heather."
    assert state.prompts.read_text() == "base: Be {char}."
    assert "In the terminal." in (await play("1", resume="")).out
    async with Game(settings.model_copy(update={"member_daily_replies": 1})) as game:
        assert (await game.transcript(session))[1:] == ["Before.", "The story goes on, part 2.", "During."]
        with pytest.raises(ThreadbardError, match="daily limit"):
            await game.engine.spending.check(session.guild, session.owner)


@pytest.mark.usefixtures("played")
async def test_nothing_is_overwritten_unasked(run, state, copy):
    await run(backup, folder=copy)
    before = contents(state.root) | contents(copy)
    with pytest.raises(StorageError, match="not empty"):
        await run(backup, folder=copy)
    with pytest.raises(StorageError, match="inside the state"):
        await run(backup, folder=state.library / "copy")
    for answer in "", "no":
        with pytest.raises(ThreadbardError, match="Nothing was restored"):
            await run(restore, answer, folder=copy)
    assert contents(state.root) | contents(copy) == before


def newer(copy):
    with closing(sqlite3.connect(copy / "servers/1.db")) as database:
        database.execute("PRAGMA user_version = 999")
    Manifest.write(copy, StateDir(copy).databases(), [], made_at=0)


@pytest.mark.usefixtures("played")
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda copy: (copy / NAME).unlink(), "no finished backup"),
        (lambda copy: (copy / "servers/1.db").unlink(), "missing or has changed"),
        (lambda copy: (copy / "servers/1.db").write_bytes(b""), "missing or has changed"),
        (newer, "newer Threadbard"),
    ],
)
async def test_a_bad_backup_changes_nothing(run, state, copy, spoil, cause):
    await run(backup, folder=copy)
    spoil(copy)
    before = contents(state.root)
    with pytest.raises(StorageError, match=cause):
        await run(restore, folder=copy, yes=True)
    assert contents(state.root) == before


@pytest.mark.usefixtures("played")
async def test_a_damaged_database_is_named_and_the_others_are_saved(run, state, copy, settings, tmp_path):
    (state.servers / "2.db").write_text("This is no database. " * 50)
    (state.servers / "3.db").touch()
    (state.servers / "3.db-wal").write_text("All that is left of it.")
    ran = await run(backup, folder=copy)
    assert ran.code == 1
    assert "2.db" in ran.err
    assert "3.db" in ran.err
    assert (state.servers / "3.db-wal").exists()

    elsewhere = settings.model_copy(update={"state_dir": tmp_path / "new"})
    assert "2.db" in (await run(restore, folder=copy, settings=elsewhere)).err
    assert [path.name for path in StateDir(elsewhere.state_dir).databases()] == ["1.db", "spending.db"]


async def test_a_missing_state_is_no_backup(run, copy):
    with pytest.raises(StorageError, match="nothing to back up"):
        await run(backup, folder=copy)
    assert not copy.exists()
