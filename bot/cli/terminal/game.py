"""One player at a terminal, and the session that they are in."""

import hashlib
import itertools
import os
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bot.cli.display import Display
from bot.cli.stdin import Keyboard
from bot.cli.terminal.frontend import TerminalFrontend
from bot.cli.terminal.styles import show_message
from bot.errors import NotFoundError, StaleError
from bot.records import Actor, Role, Scope, Session, Thread
from bot.settings import BUILTIN_MODEL, TRIAL_MODEL
from bot.story.engine import Engine
from bot.story.messages import ReplyVersion
from bot.story.transcript.incoming_post import Post
from bot.text import join_names

# The engine knows servers and members. The terminal is one server with one member.
GUILD = 1
PLAYER = 1
NOT_THE_PLAYER = 2
NAME = "Traveller"  # until /persona says otherwise


def channel_of(directory: Path) -> int:
    """Give each working directory a channel id, so that it has sessions of its own."""
    digest = hashlib.blake2b(os.fsencode(directory.resolve()), digest_size=8).digest()
    return int.from_bytes(digest) >> 1  # SQLite's integers are signed


class Game:
    """What every terminal command works with: the engine, the screen, the keyboard and the present session."""

    session: Session  # from the first `enter` on

    def __init__(self, engine: Engine, frontend: TerminalFrontend, display: Display, keyboard: Keyboard) -> None:
        self.engine = engine
        self.frontend = frontend
        self.display = display
        self.keyboard = keyboard
        scope = Scope(GUILD, channel_of(Path.cwd()))
        self.actor = Actor(PLAYER, NAME, scope, moderator=True, admin=True, age_restricted=True)
        self.post_ids = itertools.count(time.time_ns())  # Discord would give these
        self.undone_reply = 0  # the id of the one that /redo brings back
        self.is_over = False

    async def enter(self, session: Session) -> None:
        """Switch to a session and show how it ends. Its thread has the same number as its id."""
        self.session = await self.engine.threads.enter(session, Thread(int(session.id, 16), session.id))
        self.actor = replace(self.actor, thread=self.session.thread)
        preview = await self.engine.sessions.preview(self.session)
        await self.show_setup()
        if preview.setup.model == BUILTIN_MODEL:
            self.display.note(TRIAL_MODEL)
        self.display.say()
        if preview.summary:
            self.frontend.show_summary(preview.summary)
        for message in preview.before_reply:
            show_message(self.display, message)
        await self.engine.replies.present(self.session)
        if preview.messages and preview.messages[-1].role is not Role.CHARACTER:
            self.display.note("That has no reply yet. /go asks for one.")
        if self.session.live_from:
            self.engine.background.schedule(self.session)

    async def resume(self, id: str) -> None:
        # The player would get its setup as their selections, and so its world in every later session.
        session = await self.engine.sessions.resume(replace(self.actor, id=NOT_THE_PLAYER), id)
        await self.enter(session)

    async def show_setup(self) -> None:
        """Say which session this is, and what it plays with."""
        choices = await self.engine.setups.choices(self.actor)
        cast = join_names([listing.character.card.name for listing in await self.engine.cast.listed(self.actor)])
        self.display.say(f"{choices.world.name} · {cast}" if choices.world else cast, "bold")
        details = f"Session {self.session.id}, model {choices.model}"
        if choices.attached_worlds:
            details += f", lore of {join_names([world.name for world in choices.attached_worlds])}"
        if choices.rules:
            details += f", rules {join_names([rule.name for rule in choices.rules])}"
        self.display.note(f"{details}. /help lists the commands.")

    async def post(self, text: str) -> None:
        self.display.say()
        post = Post(id=next(self.post_ids), thread=self.actor.thread or 0, author=PLAYER, name=NAME, text=text)
        if not await self.engine.posts.receive(GUILD, post):
            self.display.note("That is table talk, so it is not part of the story.")

    async def show_line(self, text: str) -> int:
        """Show a line of the story that a command has made, such as a roll, and give it an id as Discord would."""
        self.display.say(text, "bold")
        return next(self.post_ids)

    async def latest_reply(self) -> ReplyVersion:
        messages = (await self.engine.sessions.preview(self.session)).messages
        if not messages or messages[-1].role is not Role.CHARACTER:
            raise NotFoundError("The story does not end with a reply. /go asks for one.")
        return ReplyVersion.of(messages[-1])

    async def stop_reply(self) -> None:
        """Stop a running reply. The text so far is kept."""
        if self.engine.reply_states.of(self.session).runner:
            with suppress(StaleError):
                await self.engine.replies.stop(self.actor)
            await self.engine.replies.idle(self.session)
