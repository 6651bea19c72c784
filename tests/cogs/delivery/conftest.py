from contextlib import asynccontextmanager
from dataclasses import dataclass

import discord
import pytest
from discord.ext import commands

from bot.records import Message, Role
from cogs.delivery.sender import Sender, Voice
from tests.fakes.discord import FakeDiscord

MIRA = Voice("Mira", "https://example.org/mira.png")


class Press(discord.ui.DynamicItem[discord.ui.Button], template=r"press:\w+"):
    def __init__(self, label):
        super().__init__(discord.ui.Button(label=label, custom_id=f"press:{label}"))


def controls(message):
    return discord.ui.View(timeout=None).add_item(Press("Reroll" if message else "Stop"))


@dataclass
class Reply:
    """A screen, and what it has saved."""

    screen: object
    saves: list
    speaker: str

    @property
    def anchors(self):
        return self.saves[-1]

    def update(self, text):
        self.screen.update(self.speaker, text)

    async def finish(self, text, **options):
        await self.screen.finish(Message(1, Role.CHARACTER, self.speaker, text), **options)
        return self


class Scene:
    """A server with one thread, and a bot that has only a courier."""

    def __init__(self, fake):
        self.discord = fake
        self.server = fake.server()
        self.hall = self.server.channel("hall")
        self.alice, self.mod = self.server.member("Alice"), self.server.member("Mod", manage_threads=True)

    @asynccontextmanager
    async def running(self, *, listening=True):
        intents = discord.Intents.default() | discord.Intents(message_content=True)
        self.client = commands.Bot((), intents=intents) if listening else discord.Client(intents=intents)
        self.sender = Sender(self.client)
        async with self.discord.running(self.client):
            try:
                yield self
            finally:
                await self.sender.close()

    def seen(self, channel=None):
        """The bot's own object for a channel, by default the thread."""
        return self.client.get_channel((channel or self.thread).id)

    def reply(self, anchors=(), *, voice=MIRA, thread=None, on_save=lambda anchors: None):
        saves = []

        async def save(current):
            on_save(current)
            saves.append(current)

        return Reply(self.sender.reply_view(self.seen(thread), voice, anchors, save, controls), saves, voice.name)

    @property
    def shown(self):
        return [(message.name, message.text, message.buttons) for message in self.thread.messages]

    async def showing(self, text):
        await self.discord.until(lambda: self.thread.last.text == text)
        await self.discord.caught_up()


@pytest.fixture
async def offline(haste, rate_limits, caplog):
    """A scene whose bot is yet to start. Discord must refuse it nothing, but what the test expects."""
    async with FakeDiscord(limits=rate_limits) as fake:
        scene = Scene(fake)
        scene.thread = await scene.alice.open_thread(scene.hall)
        scene.expected_refusals = []
        yield scene
        assert [call.route for call in fake.refused] == scene.expected_refusals
        assert not [record for record in caplog.get_records("call") if record.levelname == "ERROR"]


@pytest.fixture
async def scene(offline):
    async with offline.running():
        yield offline
