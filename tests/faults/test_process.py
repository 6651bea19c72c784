"""One life of the real command after another, as start-up is too slow to give each fault its own."""

import asyncio
import sys

import psutil
import pytest

from tests.fakes.discord import FakeDiscord
from tests.fakes.model import LEAK, Reply
from tests.fakes.process import BotProcess
from tests.faults.outside import COMMAND, KEY, column, database, environment, replied

DOCKER_PATIENCE = 10  # seconds between its SIGTERM and its SIGKILL


@pytest.mark.skipif(sys.platform != "linux", reason="limits the files of another process")
async def test_a_bad_key_a_disk_that_takes_nothing_and_sigterm_in_mid_reply(model, tmp_path):
    async with FakeDiscord() as discord, BotProcess(discord, COMMAND, env=environment(model, tmp_path)) as bot:
        discord.answer_within = DOCKER_PATIENCE
        server = discord.server()
        hall, alice = server.channel(), server.member("Alice")
        await alice.slash(hall, "session new", character="Narrator")
        [thread] = hall.threads

        model.script.append(Reply(fault="bad_key"))
        await alice.say(thread, "I order the quince tart.")
        await discord.until(lambda: "API key" in thread.last.text)

        process = psutil.Process(bot.pid)
        _, unlimited = process.rlimit(psutil.RLIMIT_FSIZE)
        process.rlimit(psutil.RLIMIT_FSIZE, (4096, unlimited))  # leaves room for the log alone
        await alice.say(thread, "I wait.")
        await discord.until(lambda: "check the disk" in thread.last.text)
        process.rlimit(psutil.RLIMIT_FSIZE, (unlimited, unlimited))

        model.respond = lambda call: Reply("The halberd falls and misses.", after=3, hold=asyncio.Event())
        await alice.say(thread, "I duck.")
        await discord.until(lambda: "Stop" in thread.last.buttons)
        assert await asyncio.wait_for(bot.stop(), DOCKER_PATIENCE) == 0
        assert not list(tmp_path.glob("**/*.db-wal")), "the databases were not closed"

        model.respond = lambda call: "The tart arrives."
        await bot.start()
        await discord.until(lambda: "interrupted" in thread.last.text)
        notice = thread.last
        await alice.slash(thread, "session info")
        await alice.click(notice, "Retry")
        await replied(discord, notice)
        assert await bot.stop() == 0

    story = column(database(tmp_path, server), "SELECT text FROM messages ORDER BY id")
    assert story[1:] == ["I order the quince tart.", "I wait.", "I duck.", "The tart arrives."]
    assert not [word for word in (KEY, LEAK, "halberd") if word in thread.text]
    assert not [word for word in (KEY, LEAK, discord.token, "quince", "halberd", "Traceback") if word in bot.output]
    assert bot.blocked == []
