"""The whole bot in the test's process, on a server with a few members."""

import asyncio
import json

from pydantic import SecretStr

from bot.cli.wiring import open_engine
from bot.records import Actor
from bot.tasks import cancel
from cogs.client import Threadbard
from tests.fakes.discord import File

MIRA = {"name": "Mira", "description": "{{char}} keeps the inn.", "first_mes": "Well met, {{user}}."}


class Harness:
    """Starts the bot against a fake Discord and a fake model, and plays as its members."""

    def __init__(self, discord, model, settings):
        self.discord, self.model = discord, model
        self.settings = settings.model_copy(update={"discord_token": SecretStr(discord.token)})
        self.server = discord.server()
        self.hall = self.server.channel("hall")
        self.alice, self.bob, self.carol = map(self.server.member, ("Alice", "Bob", "Carol"))
        self.mod = self.server.member("Mod", manage_threads=True, manage_messages=True)
        self.admin = self.server.member("Admin", manage_guild=True)
        self.expected_refusals = []  # routes, in order
        self.expects_errors = False  # in the log
        self._serving = None
        library = settings.state_dir / "library"
        library.mkdir(parents=True, exist_ok=True)
        (library / "mira.json").write_text(json.dumps(MIRA))

    async def start(self, **settings):
        self.settings = self.settings.model_copy(update=settings)
        self.bot = Threadbard(self.settings)
        self._serving = asyncio.create_task(self._serve())
        await self.discord.until(lambda: self._serving.done() or (self.bot.is_ready() and self.discord.commands))
        if self._serving.done():
            self._serving.result()

    async def stop(self):
        if self._serving:
            await cancel(self._serving)
            self._serving = None

    async def restart(self, **settings):
        await self.stop()
        await self.start(**settings)

    async def open(self, owner=None, channel=None, **options):
        """A new session's thread, with Mira unless the options say otherwise."""
        channel = channel or self.hall
        known = set(channel.home.threads)
        opened = await (owner or self.alice).slash(channel, "session new", **{"character": "Mira"} | options)
        new = [thread for thread in channel.home.threads if thread not in known]
        assert new, opened.text
        return new[0]

    async def confirm(self, member, channel, line, /, **options):
        """Run a command that asks first, and agree."""
        return await member.click(await member.slash(channel, line, **options), "Confirm")

    async def play(self, thread, text, reply=None, *, by=None, **options):
        """Post, and wait for the reply. Returns the post and the reply's last message."""
        if reply is not None:
            self.model.script.append(reply)
        post = await (by or self.alice).say(thread, text, **options)
        return post, await self.reply(thread, after=post)

    async def reply(self, thread, after=None):
        """The latest reply, once it is finished and newer than `after`."""

        def finished():
            replies = [m for m in thread.messages if "Reroll" in m.buttons and m.id > (after.id if after else 0)]
            return replies and replies[-1]

        await self.discord.until(finished)
        await self.settled(thread)
        return finished()

    async def settled(self, thread):
        """Wait until the bot has dealt with all that happened in the thread, background work included."""
        await self.discord.caught_up()
        if cached := self.bot.get_channel(thread.id):
            await self.bot.intake.catch_up(cached)
        if session := await self.session(thread):
            await self.bot.engine.replies.idle(session)
            await self.bot.engine.background.idle(session)

    async def at_rest(self, thread):
        """Wait until the bot has no more to change in a story's thread, so that closing it cuts across no call."""
        title = (await self.session(thread)).title
        await self.discord.until(lambda: thread.name == title and sum(bool(m.buttons) for m in thread.messages) == 1)

    async def presses_handled(self):
        """A press is acknowledged before its work is done."""
        await self.discord.until(
            lambda: "discord.py: on_interaction" not in {t.get_name() for t in asyncio.all_tasks()}
        )

    async def session(self, thread):
        return await self.bot.engine.threads.session(thread.server.id, thread.id)

    async def transcript(self, thread):
        """The story as `/session export` gives it to a moderator: a speaker and a text for each turn."""
        await self.settled(thread)
        session = await self.session(thread)
        moderator = Actor(self.mod.id, "Mod", session.scope, moderator=True)
        return [
            (line.speaker, line.text) for line in (await self.bot.engine.transfer.export(moderator, session.id)).lines
        ]

    @property
    def prompt(self):
        """All that the model was last sent."""
        return self.model.calls[-1].prompt

    async def _serve(self):
        async with open_engine(self.settings, self.bot.frontend) as engine:
            await self.bot.serve(engine, lambda link: None)


def json_file(name, document):
    return File(name, json.dumps(document).encode())
