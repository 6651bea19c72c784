"""The bot's process between a fake Discord and a fake model, with sessions that existed before it started."""

import argparse
import asyncio
import io
import itertools
import json
import re
import time
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from PIL import Image
from platformdirs import user_cache_path

from benchmarks.archive import OWNER, offline
from benchmarks.prose import Prose
from benchmarks.turns import Seat, Threadbard
from bot.records import Role, Thread
from tests.fakes.discord import Channel, FakeDiscord, File, Member, Server
from tests.fakes.discord.objects import User
from tests.fakes.model import Call, FakeModel
from tests.fakes.process import BotProcess

POST_WORDS = 100
PATIENCE = 120
GLANCE = 0.01
NO_LIMITS = {"THREADBARD_DAILY_TOKENS": "0", "THREADBARD_MEMBER_DAILY_REPLIES": "0"}


class Bench:
    def __init__(self, discord: FakeDiscord, model: FakeModel, state: Path) -> None:
        self.discord, self.model, self.state = discord, model, state
        self.environment = Threadbard().environment(model, str(state)) | NO_LIMITS
        self.process = BotProcess(discord, Threadbard.command, env=self.environment)
        self.prose = Prose("play")
        self._numbers = itertools.count()
        self._awaited: dict[int, asyncio.Future[Call]] = {}
        self._owners: dict[Server, Member] = {}
        model.respond = self._respond

    def owner(self, server: Server) -> Member:
        """Of all the prepared sessions."""
        if server not in self._owners:
            rights = {"manage_guild": True, "manage_threads": True, "manage_messages": True}
            self._owners[server] = server.member("Wren", same_as=User("Wren", OWNER), **rights)
        return self._owners[server]

    async def seat(self, places: Mapping[Server, Iterable[tuple[int, str]]]) -> list[Seat]:
        """Give a thread to each of these sessions, which go by channel and id. Call it before the bot starts."""
        seats = []
        async with offline(self.state) as engine:
            for server, wanted in places.items():
                sessions = {session.id: session for session in await engine.housekeeping.sessions(server.id)}
                for channel, id in wanted:
                    thread = await self.owner(server).open_thread(self._channel(server, channel))
                    await engine.threads.enter(sessions[id], Thread(thread.id, id))
                    seats.append(Seat(self.owner(server), thread))
        return seats

    async def turn(self, seat: Seat) -> float:
        """Post, and wait for the whole reply. The answer is the seconds that the post took to reach the model."""
        number = next(self._numbers)
        arrival = self._awaited[number] = asyncio.get_running_loop().create_future()
        post = await seat.player.say(seat.thread, f"{self.prose.text(POST_WORDS - 1)} Door{number}.")
        async with asyncio.timeout(PATIENCE):
            call = await arrival
            await call.closed.wait()
            while not any(each.id > post.id and "Reroll" in each.buttons for each in seat.thread.messages):  # noqa: ASYNC110
                await asyncio.sleep(5 * GLANCE)  # `until` would wake every waiting turn at every event
        return call.arrival - post.versions[0].at

    @property
    def fallbacks(self) -> int:
        """The turns so far whose recall had to do without vectors."""
        return self.process.output.count("keywords alone")

    @asynccontextmanager
    async def stalls(self) -> AsyncIterator[list[float]]:
        """The seconds that each ping over the gateway takes meanwhile. Only the bot's event loop can answer one."""
        waits = [0.0]

        async def ping() -> None:
            while True:
                began = time.monotonic()
                await self.discord.gateway.delivered()
                waits.append(time.monotonic() - began)
                await asyncio.sleep(GLANCE)

        pinging = asyncio.create_task(ping())
        try:
            yield waits
        finally:
            pinging.cancel()

    def _channel(self, server: Server, id: int) -> Channel:
        if id not in self.discord.channels:
            channel = self.discord.channels[id] = self.discord.channels.pop(server.channel(f"hall-{id}").id)
            channel.id = id
        return self.discord.channels[id]

    def _respond(self, call: Call) -> str:
        for number in re.findall(r"\bDoor(\d+)\b", call.messages[-1]["content"]):
            if arrival := self._awaited.pop(int(number), None):
                arrival.set_result(call)
        return self.prose.answer(call.prompt, 70)


@asynccontextmanager
async def open_bench(state: Path, **discord_options: object) -> AsyncIterator[Bench]:
    """Entering `process` starts the bot."""
    async with FakeDiscord(**discord_options) as discord, FakeModel() as model:
        yield Bench(discord, model, state)


def chat_file(messages: int) -> File:
    """As SillyTavern writes it."""
    rows = [{"user_name": "Wren", "character_name": "Narrator", "chat_metadata": {}}] + [
        {"name": line.speaker, "is_user": line.role is Role.PLAYER, "mes": line.text}
        for line in Prose("import").story(messages)
    ]
    return File("chat.jsonl", "\n".join(map(json.dumps, rows)).encode())


def picture() -> File:
    """As large as a phone's photo."""
    file = io.BytesIO()
    Image.effect_noise((4000, 3000), 20).save(file, "JPEG")
    return File("photo.jpg", file.getvalue())


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    kept = user_cache_path("threadbard") / "benchmarks"
    made.add_argument("--state", type=Path, default=kept, metavar="DIR", help="where prepared stories are kept")
    return made


def table(head: Sequence[str], rows: Iterable[Sequence[str | float | None]]) -> str:
    def cell(value: str | float | None) -> str:
        return value if isinstance(value, str) else "" if value is None else f"{value:,.0f}"

    return "".join(f"| {' | '.join(map(cell, row))} |\n" for row in [head, ["---"] * len(head), *rows])
