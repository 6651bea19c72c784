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
from bot.errors import NotFoundError, StaleError
from bot.records import Actor, Role, Scope, Session, Thread
from bot.settings import BUILTIN_MODEL, TRIAL_MODEL
from bot.story.engine import Engine
from bot.story.messages import ReplyVersion
from bot.story.transcript.posts import Post
from bot.text import join_names

GUILD = PLAYER = 1
USHER = 2
NAME = "Traveller"  # until /persona says otherwise


def channel_of(directory: Path) -> int:
    return int.from_bytes(hashlib.blake2b(os.fsencode(directory.resolve()), digest_size=8).digest()) >> 1


class Game:
    session: Session  # from the first `enter` on

    def __init__(self, engine: Engine, frontend: TerminalFrontend, display: Display, keyboard: Keyboard) -> None:
        self.engine = engine
        self.frontend = frontend
        self.display = display
        self.keyboard = keyboard
        scope = Scope(GUILD, channel_of(Path.cwd()))
        self.actor = Actor(PLAYER, NAME, scope, moderator=True, admin=True, age_restricted=True)
        self.ids = itertools.count(time.time_ns())  # for posts, where Discord would give them
        self.undone = 0
        self.is_over = False

    async def enter(self, session: Session) -> None:
        """Each session has a thread of its own, with the same number."""
        self.session = await self.engine.threads.enter(session, Thread(int(session.id, 16), session.id))
        self.actor = replace(self.actor, thread=self.session.thread)
        preview = await self.engine.sessions.preview(self.session)
        await self.introduce()
        if preview.setup.model == BUILTIN_MODEL:
            self.display.note(TRIAL_MODEL)
        self.display.say()
        if preview.summary:
            self.frontend.show_summary(preview.summary)
        for message in preview.before_reply:
            self.frontend.show(message)
        await self.engine.replies.present(self.session)
        if preview.messages and preview.messages[-1].role is not Role.CHARACTER:
            self.display.note("That has no reply yet. /go asks for one.")
        if self.session.live_from:
            self.engine.background.schedule(self.session)

    async def resume(self, id: str) -> None:
        # Not as the player, who would get its setup as their selections, and so its world in every later session.
        await self.enter(await self.engine.sessions.resume(replace(self.actor, id=USHER), id))

    async def introduce(self) -> None:
        choices = await self.engine.setups.choices(self.actor)
        self.display.say(" · ".join(entry.name for entry in (choices.world, choices.character) if entry), "bold")
        rules = f", rules {join_names([rule.name for rule in choices.rules])}" if choices.rules else ""
        self.display.note(f"Session {self.session.id}, model {choices.model}{rules}. /help lists the commands.")

    async def post(self, text: str) -> None:
        self.display.say()
        post = Post(next(self.ids), self.actor.thread or 0, PLAYER, NAME, text)
        if not await self.engine.posts.receive(GUILD, post):
            self.display.note("That is table talk, so it is not part of the story.")

    async def latest_reply(self) -> ReplyVersion:
        messages = (await self.engine.sessions.preview(self.session)).messages
        if not messages or messages[-1].role is not Role.CHARACTER:
            raise NotFoundError("The story does not end with a reply. /go asks for one.")
        return ReplyVersion.of(messages[-1])

    async def stop_reply(self) -> None:
        """The text so far is kept."""
        if self.engine.reply_states.of(self.session).runner:
            with suppress(StaleError):
                await self.engine.replies.stop(self.actor)
            await self.engine.replies.idle(self.session)
