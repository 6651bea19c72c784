"""How long the built-in model takes to its first words in a new story, once it has been downloaded.

    python -m benchmarks.first_words [--reading 0.5 10 20]

Each case gets a new process, and Discord is a loopback fake. A player starts a story with a starter character, reads
the greeting for so many seconds, and posts. The time runs from that post until the thread shows words of the reply.
"""

import argparse
import asyncio
import tempfile
import time

from benchmarks.bench import PATIENCE, table
from benchmarks.turns import Threadbard
from bot.llm.builtin_files import DEFAULT_REPO, fetch_model
from cogs.delivery.streamed_reply import PLACEHOLDER
from tests.fakes.discord import FakeDiscord
from tests.fakes.process import BotProcess


async def measure(reading_seconds: float) -> float:
    with tempfile.TemporaryDirectory() as state:
        async with (
            FakeDiscord() as discord,
            BotProcess(discord, Threadbard.command, env={"THREADBARD_STATE_DIR": state}),
        ):
            server = discord.server()
            player, hall = server.member("Wren"), server.channel("hall")
            await discord.quiet(1)
            await player.slash(hall, "session new", character="Pannikin")
            thread = await discord.until(lambda: hall.threads[0])
            await asyncio.sleep(reading_seconds)
            post = await player.say(thread, "I shake off my cloak and sit down. What is there to eat?")
            posted = time.monotonic()

            def has_words() -> bool:
                replies = [each for each in thread.messages if {"Stop", "Reroll"} & set(each.buttons)]
                return any(reply.id > post.id and PLACEHOLDER not in reply.text for reply in replies)

            await discord.until(has_words, PATIENCE)
            return time.monotonic() - posted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--reading", type=float, nargs="+", default=(0.5, 10, 20), metavar="SECONDS")
    readings = parser.parse_args().reading
    fetch_model(DEFAULT_REPO)
    rows = [(f"{seconds:g} s", asyncio.run(measure(seconds)) * 1000) for seconds in readings]
    print(table(["Reading the greeting", "First words (ms)"], rows))


if __name__ == "__main__":
    main()
