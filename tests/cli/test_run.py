import asyncio
import io
import os
import signal
import sys
import threading

import pytest
from discord import Intents
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output.plain_text import PlainTextOutput

from bot.cli import loop
from bot.cli.commands import backup, erase, health, restore
from bot.cli.setup_wizard import run_wizard
from bot.cli.state_dir import StateDir
from bot.errors import SettingsError, StorageError, ThreadbardError
from tests.fakes.process import BotProcess
from tests.story.game import Game

COMMAND = [sys.executable, "-m", "bot.cli.main"]


async def test_the_bot_runs_is_backed_up_and_stops(discord, settings, environment, run, tmp_path):
    server = discord.server()
    hall, alice = server.channel("hall"), server.member("Alice")
    state = StateDir(settings.state_dir)
    async with BotProcess(discord, COMMAND, env=environment) as bot:
        await discord.until(state.heartbeat.exists)
        assert (await run(health)).code == 0
        await alice.slash(hall, "session new", character="Pannikin")
        await alice.say(hall.threads[0], "I polish the astrolabe.")
        await discord.until(lambda: "part 1" in hall.threads[0].last.text)

        assert (await run(backup, folder=tmp_path / "copy")).code == 0
        with pytest.raises(StorageError, match="Stop it first"):
            await run(restore, folder=tmp_path / "copy", yes=True)
        assert "Erased from server" in (await run(erase, user=alice.id, yes=True)).out
        assert not [path for path in state.servers.iterdir() if b"astrolabe" in path.read_bytes()]
        assert await bot.stop() == 0

    assert "oauth2/authorize" in bot.output
    assert not any(word in bot.output for word in ("astrolabe", discord.token, "Traceback", "voice"))
    assert not bot.blocked
    assert not [path for path in state.root.rglob("*") if path.stat().st_mode & 0o077]
    with pytest.raises(ThreadbardError, match="not connected"):
        await run(health)
    async with Game(settings.model_copy(update={"state_dir": tmp_path / "copy"})) as game:
        [session] = await game.engine.housekeeping.sessions(server.id)
        assert session.title == "I polish the astrolabe."


async def test_a_stale_heartbeat_is_unhealthy(settings, run):
    settings.state_dir.mkdir()
    (heartbeat := StateDir(settings.state_dir).heartbeat).touch()
    os.utime(heartbeat, (0, 0))
    with pytest.raises(ThreadbardError, match="not connected"):
        await run(health)


async def test_ctrl_c_during_the_start_ends_it_quietly(discord, environment):
    async with BotProcess(discord, COMMAND, env=environment, shards=0) as bot:
        await discord.until(lambda: "Starting" in bot.output)
        assert await bot.stop(signal.SIGINT) == 0
    assert len(bot.output.splitlines()) == 1


def test_a_stop_waits_for_no_thread_and_not_for_ever(monkeypatch):
    monkeypatch.setattr(loop, "CLEAN_UP_SECONDS", 0.01)
    blocked, steps = threading.Event(), []

    async def work():
        try:
            signal.raise_signal(signal.SIGTERM)
            await asyncio.to_thread(blocked.wait)
        finally:
            steps.append("cleaning up")
            await asyncio.to_thread(blocked.wait)
            steps.append("clean")

    with pytest.raises(KeyboardInterrupt):
        loop.run(work())
    blocked.set()
    assert steps == ["cleaning up"]


async def test_without_a_token_or_a_terminal_it_says_what_is_missing(discord):
    async with BotProcess(discord, COMMAND, env={"DISCORD_TOKEN": ""}, shards=0) as bot:
        assert await bot.wait() == 2
    [line] = bot.output.splitlines()
    assert "DISCORD_TOKEN" in line


async def test_help_loads_no_library(discord):
    async with BotProcess(discord, [*COMMAND, "--help"], env={"PYTHONPROFILEIMPORTTIME": 1}, shards=0) as bot:
        assert await bot.wait() == 0
    assert "reindex" in bot.output
    assert not any(name in bot.output for name in ("pydantic", "asyncio", "rich"))


@pytest.fixture
def prompts():
    return io.StringIO()


@pytest.fixture
def keys(prompts):
    with create_pipe_input() as keys, create_app_session(keys, PlainTextOutput(prompts)):
        yield keys


async def test_the_wizard_checks_the_token_and_keeps_the_answers_private(discord, keys, prompts, workplace, capsys):
    discord.gateway.privileged = Intents.none()
    guiding = asyncio.create_task(run_wizard())
    keys.send_text(f"\rwrong\r{discord.token}\r")
    await discord.until(lambda: discord.calls_to("get_application"))
    discord.gateway.privileged = Intents(message_content=True)
    keys.send_text("\rnameless\ropenai/mine\rlocalhost\rhttp://localhost:1/v1\rhunter2\r")
    assert await guiding

    assert (workplace / ".env").read_text().splitlines() == [
        f"DISCORD_TOKEN={discord.token}",
        "THREADBARD_MODEL=openai/mine",
        "THREADBARD_API_BASE=http://localhost:1/v1",
        "THREADBARD_API_KEY=hunter2",
    ]
    assert (workplace / ".env").stat().st_mode & 0o777 == 0o600
    shown = capsys.readouterr().out + prompts.getvalue()
    assert "does not accept DISCORD_TOKEN" in shown
    assert "may not read messages" in shown
    assert discord.token not in shown
    assert "hunter2" not in shown


@pytest.mark.parametrize(
    ("typed", "saved"),
    [
        ("builtin/bard\rbuiltin/acme/bard\r", ["MODEL=builtin/acme/bard"]),
        ("lm_studio/bard\r\rhttp://localhost:1/v1\r\r", ["MODEL=lm_studio/bard", "API_BASE=http://localhost:1/v1"]),
    ],
)
async def test_the_wizard_asks_for_what_each_kind_of_model_needs(discord, keys, workplace, typed, saved):
    keys.send_text(f"\r{discord.token}\r{typed}")
    assert await run_wizard()
    assert (workplace / ".env").read_text().splitlines()[1:] == [f"THREADBARD_{line}" for line in saved]


async def test_the_wizard_writes_nothing_for_a_player_or_when_left(keys, workplace):
    keys.send_text("2\r1\r\x03")
    assert not await run_wizard()
    with pytest.raises(SettingsError, match="unfinished"):
        await run_wizard()
    assert not list(workplace.iterdir())
