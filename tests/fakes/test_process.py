import signal
import socket
import sys

import pytest

from tests.fakes.discord import FakeDiscord
from tests.fakes.process import BotProcess

ECHO_BOT = """
import os, discord

client = discord.Client(intents=discord.Intents(guilds=True, guild_messages=True, message_content=True))

@client.event
async def on_message(message):
    if not message.author.bot:
        print("heard", message.content)
        webhook = await message.channel.create_webhook(name="Echo")
        await webhook.send(message.content)

client.run(os.environ["DISCORD_TOKEN"])
"""


@pytest.fixture
async def discord():
    async with FakeDiscord() as fake:
        yield fake


async def test_a_bot_is_redirected_measured_and_restarted(discord):
    server = discord.server()
    hall, alice = server.channel(), server.member("Alice")
    async with BotProcess(discord, [sys.executable, "-c", ECHO_BOT]) as bot:
        await alice.say(hall, "one")
        await discord.until(lambda: hall.last.name == "Echo")
        assert min(bot.rss_mib, bot.cpu_seconds, bot.open_files) > 0

        assert await bot.kill() == -signal.SIGKILL
        await alice.say(hall, "two")
        await bot.start()
        await alice.say(hall, "three")
        await discord.until(lambda: hall.last.name == "Echo")
    assert hall.text.split() == ["one", "one", "two", "three", "three"]
    assert "heard one" in bot.output
    assert bot.blocked == []


async def test_a_bot_that_dies_at_the_start_is_reported_with_its_output(discord, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "real")
    with pytest.raises(RuntimeError, match=r"(?s)exit code 1.*KeyError: 'OPENAI_API_KEY'"):
        await BotProcess(discord, [sys.executable, "-c", "import os; os.environ['OPENAI_API_KEY']"]).__aenter__()


@pytest.mark.skipif(sys.platform != "linux", reason="needs a second loopback address")
@pytest.mark.parametrize("attempt", ["socket.create_connection({})", "socket.socket().connect({})"])
async def test_the_guard_refuses_and_records_any_other_address(discord, attempt):
    # A listener of the test's own stands in for the outside, so that even a broken guard lets nothing out.
    with socket.create_server(("127.0.0.2", 0)) as outside:
        program = "import socket; " + attempt.format(outside.getsockname())
        async with BotProcess(discord, [sys.executable, "-c", program], shards=0) as process:
            assert await process.wait() == 1
    assert process.blocked == ["127.0.0.2"]
