import asyncio

import pytest
from discord import Intents
from pydantic import SecretStr

from bot.cli.commands import doctor, erase, reindex
from bot.cli.state_dir import StateDir
from bot.errors import ModelError, ThreadbardError
from bot.records import Scope
from bot.tasks import cancel
from tests.fakes.model import Reply
from tests.story.game import ALICE, BOB, Game, actor


@pytest.fixture
async def stories(settings, model, no_lull):
    """On server 1, a chapter by Alice and Bob. On server 2, Bob alone."""
    async with Game(settings) as game:
        shared = await game.start()
        await game.play(shared, "I bury the astrolabe.", BOB)
        for mile in range(5):
            await game.play(shared, f"I walk on for mile {mile}, counting the stranded boats.")
        await game.engine.background.compact(actor(ALICE, shared))
        await game.settled(shared)
        await game.play(await game.start(owner=BOB, scope=Scope(2, 3)), "Another astrolabe.", BOB)
    model.calls.clear()
    model.embedded.clear()
    return shared


def holding(word, settings):
    return {path.name for path in settings.state_dir.rglob("*") if path.is_file() and word in path.read_bytes()}


async def test_a_member_is_erased_everywhere_once_confirmed(run, stories, settings, model, capsys):
    with pytest.raises(ThreadbardError, match="Nothing was erased"):
        await run(erase, user=BOB)
    assert "Server 2: 1 session, 3 messages" in capsys.readouterr().out
    assert holding(b"astrolabe", settings) == {"1.db", "2.db"}

    assert (await run(erase, "y", user=BOB)).code == 0
    assert not holding(b"astrolabe", settings)
    assert holding(b"stranded", settings) == {"1.db"}
    assert not model.calls
    assert not model.embedded


async def test_one_server_is_erased_and_an_unknown_one_is_not_made(run, stories, settings):
    await run(erase, guild=2, yes=True)
    assert holding(b"astrolabe", settings) == {"1.db"}
    assert "Nothing of server 9" in (await run(erase, guild=9)).out
    assert not (settings.state_dir / "servers/9.db").exists()


async def test_a_damaged_server_does_not_stop_the_erasure(run, stories, settings, capsys):
    (settings.state_dir / "servers/1.db").write_text("This is no database. " * 50)
    with pytest.raises(ThreadbardError, match="1 server may still hold data"):
        await run(erase, user=BOB, yes=True)
    assert "Server 1 is not done" in capsys.readouterr().err
    assert not holding(b"astrolabe", settings)


async def test_the_running_bot_makes_the_erasure(run, stories, settings, monkeypatch):
    monkeypatch.setattr("bot.story.housekeeping.ERASURE_REQUEST_SECONDS", 0.01)
    async with Game(settings) as game:
        housekeeping = asyncio.create_task(game.engine.housekeeping.run())
        ran = await run(erase, "y", user=BOB)
        await cancel(housekeeping)
        assert "Erased from server 2: 1 session, 3 messages" in ran.out
        assert not holding(b"astrolabe", settings)
        assert holding(b"stranded", settings)


async def test_an_unanswered_request_is_met_later(run, stories, settings, monkeypatch, capsys):
    monkeypatch.setattr(erase, "ANSWER_TIMEOUT_SECONDS", 0)
    with StateDir(settings.state_dir).locked(), pytest.raises(ThreadbardError, match="may still hold data"):
        await run(erase, user=BOB, yes=True)
    assert "has not answered" in capsys.readouterr().err

    async with Game(settings) as game:
        await game.engine.privacy.answer_requests()
    assert not holding(b"astrolabe", settings)


async def test_reindex_embeds_the_past_again_and_writes_nothing(run, stories, settings, model):
    model.embeddings = False
    with pytest.raises(ModelError):
        await run(reindex)
    assert list(settings.state_dir.glob("vectors/1/*/seal"))

    model.embeddings = True
    ran = await run(reindex)
    assert (ran.code, ran.out) == (0, "Reindexed 2 sessions.\n")
    assert "astrolabe" in str(model.embedded)
    assert list(settings.state_dir.glob("vectors/1/*/seal"))
    assert not model.calls


async def test_the_doctor_finds_a_running_bot_well(run, discord, game, settings):
    await game.play(await game.start(), "Hello.")
    ran = await run(doctor, settings=settings.model_copy(update={"discord_token": SecretStr(discord.token)}))
    assert ran.code == 0
    assert "2 of 2 passed" in ran.out
    assert "oauth2/authorize" in ran.out


async def test_the_doctor_names_every_fault(run, discord, settings, model):
    state = StateDir(settings.state_dir)
    async with Game(settings) as game:
        await game.start()
    with (state.servers / "1.db").open("r+b") as database:
        database.seek(8192)
        database.write(b"\xff" * 4096)
    state.library.mkdir()
    (state.library / "torn.json").write_text('{"name": ')
    discord.gateway.privileged = Intents.none()
    model.script.append(Reply(fault="bad_key"))

    changes = {"discord_token": SecretStr(discord.token), "fallback_model": "openai/spare"}
    ran = await run(doctor, settings=settings.model_copy(update=changes))
    faults = [line for line in ran.out.splitlines() if line.startswith("FAIL")]
    causes = ["Message Content Intent", "API key", "threadbard restore", "torn.json"]
    assert ran.code == 1
    assert all(cause in fault for cause, fault in zip(causes, faults, strict=True))
    assert "`openai/spare` answers" in ran.out
