"""Takes a thread's events one at a time and in order, after whatever happened there while the bot was away."""

import asyncio
import logging
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

import discord
from cachetools import LRUCache, TTLCache

from bot.locks import LockPerKey
from bot.records import Session
from bot.story.engine import Engine
from bot.table_talk import story_text
from bot.tasks import Tasks
from cogs.delivery.errors import CALL_ERRORS, ClosedError
from cogs.delivery.sender import Sender
from cogs.intake.catch_up import CatchUp, Progress
from cogs.intake.dispatch import POST_TYPES, Dispatcher
from cogs.intake.old_messages import OldMessageChecks
from cogs.intake.pacer import Pacer
from cogs.intake.past_reader import PastReader, may_have_posts
from cogs.threads.operations import DiscordThreads

log = logging.getLogger(__name__)

MOVED_NOTICE_SECONDS = 10  # at least, between two notices in one thread that its story has moved
POST_SECONDS = 0.003  # about what it takes to get a post to the model


@dataclass(slots=True)
class _CaughtUp:
    """A thread of which no event has been missed."""

    guild: int
    progress: Progress
    session: Session | None = None  # None until the session that has entered it is first used


class Intake:
    """The way into a story for everything that happens in its thread."""

    def __init__(
        self,
        client: discord.Client,
        engine: Engine,
        threads: DiscordThreads,
        sender: Sender,
        background: Tasks,
    ) -> None:
        self._engine = engine
        self._threads = threads
        self._locks: LockPerKey[int] = LockPerKey()  # by thread
        self._dispatcher = Dispatcher(client, engine, threads, sender)
        self._catch_up = CatchUp(client, engine, sender, self._dispatcher)
        self._old_messages = OldMessageChecks(client, engine, background, self._catch_up, self._locks)
        self._caught_up: LRUCache[int, _CaughtUp] = LRUCache(20_000)
        self._told_of_move: TTLCache[int, bool] = TTLCache(1000, MOVED_NOTICE_SECONDS)
        self._started = _now_as_id()
        self._pacer = Pacer(POST_SECONDS)

    def start_at(self, thread: discord.Thread) -> None:
        """Note that a session enters this thread now, so that it has missed no posts here."""
        known = _CaughtUp(guild=thread.guild.id, progress=Progress(checked_from=_now_as_id()))
        self._caught_up.setdefault(thread.id, known).session = None

    async def may_have_posts(self, thread: discord.Thread) -> bool:
        return await may_have_posts(thread, self._dispatcher.is_relevant)

    @asynccontextmanager
    async def reading_past(self, thread: discord.Thread) -> AsyncIterator[PastReader]:
        """Hold back the thread's events while a session takes in its past. They then reach that session, in order."""
        async with self._locks[thread.id]:
            known = _CaughtUp(guild=thread.guild.id, progress=Progress())
            self._caught_up[thread.id] = known  # before the reading, so that a `mark_behind` during it is not lost
            try:
                last = max([message.id async for message in thread.history(limit=1)], default=0)
                yield PastReader(self._engine, self._dispatcher.is_relevant, thread, last)
                known.progress = Progress(received_to=last)
            except BaseException:
                self._caught_up.pop(thread.id, None)
                raise

    def mark_behind(self, guild: int | None = None) -> None:
        """Note that events of that server, or of any, may have been missed."""
        for thread, known in list(self._caught_up.items()):
            if guild in (None, known.guild):
                del self._caught_up[thread]
        self._old_messages.mark_behind(guild)

    async def catch_up_guild(self, guild: discord.Guild, *, was_hidden: bool = False) -> None:
        """Catch up now where there are new posts or unfinished replies. Other threads wait until they are played.

        If threads were hidden from the bot, the cache cannot tell which of them have new posts, so all are read.
        """
        self.mark_behind(guild.id)
        if guild.id not in self._engine.housekeeping.guilds():
            return
        unfinished = {session.id for session in await self._engine.housekeeping.resume_unfinished(guild.id)}
        for record in await self._engine.threads.in_play(guild.id):
            thread = guild.get_thread(record.id)
            if not thread:
                continue
            # Replies go on while the gateway is down, so one of this process's can stand after a missed post.
            has_new_posts = (thread.last_message_id or 0) > min(record.seen, self._started)
            if has_new_posts or was_hidden or record.session in unfinished:
                await self.catch_up(thread)

    async def catch_up(self, thread: discord.Thread) -> None:
        """Return once the thread's earlier events are in the story, and all that its prompt quotes is checked."""
        async with self._locks[thread.id]:
            known = self._caught_up.get(thread.id)
            if known:
                known.session = known.session or await self._session_in(thread)
                self._check_old_messages(thread.id)
            elif session := await self._session_in(thread):
                await self._read_history(session, thread)
        await self._old_messages.wait_for_verbatim(thread.id)

    async def reopened(self, thread: discord.Thread) -> None:
        """Show a reply that the thread would not take while it was closed."""
        session = await self._session_in(thread)
        if session:
            await self.catch_up(thread)
            await self._engine.replies.resume(session)

    async def message(self, guild: int, message: discord.Message) -> None:
        if not self._dispatcher.is_relevant(message):
            return
        thread = message.channel.id
        async with self._locks[thread]:
            await self._pacer.wait()
            if self._is_plain_post(message):
                await self._receive_plain_post(guild, message)
                return
            session = await self._engine.threads.session(guild, thread)
            if not session or await self._receive(session, message):
                return
        await asyncio.sleep(self._dispatcher.seconds_until_stray(message))
        async with self._locks[thread]:
            await self._dispatcher.receive_stray(session, message.id, missed=False)

    async def edit(self, guild: int, message: discord.Message) -> None:
        if self._dispatcher.is_relevant(message):
            async with self._locks[message.channel.id]:
                await self._dispatcher.edit(guild, message)

    async def delete(self, guild: int, thread: int, ids: Collection[int], *, purge: bool = False) -> None:
        async with self._locks[thread]:
            await self._dispatcher.delete(guild, thread, ids, purge=purge)

    async def _session_in(self, thread: discord.Thread) -> Session | None:
        session = await self._engine.threads.session(thread.guild.id, thread.id)
        if session and session.thread == thread.id:
            return session
        return None

    def _is_plain_post(self, message: discord.Message) -> bool:
        """Whether it is a member's own new message, in a thread where nothing has to be caught up with first."""
        known = self._caught_up.get(message.channel.id)
        if not known or not known.session or message.id <= known.progress.received_to:
            return False
        return not message.webhook_id and message.type in POST_TYPES

    async def _receive_plain_post(self, guild: int, message: discord.Message) -> None:
        """Store a post. The engine finds its session, so that is looked up here only if the post was not taken."""
        self._check_old_messages(message.channel.id)
        if not await self._dispatcher.receive_original(guild, message):
            session = await self._engine.threads.session(guild, message.channel.id)
            if session and session.thread != message.channel.id:
                await self._tell_of_move(session, message)

    async def _receive(self, session: Session, message: discord.Message) -> bool:
        """Take in a message, after those that were missed. Return False for a copy that may turn out a stray."""
        thread_id = message.channel.id
        has_moved = session.thread != thread_id
        if has_moved and message.type in POST_TYPES:
            await self._tell_of_move(session, message)
            return True
        if not has_moved and thread_id not in self._caught_up:
            await self._read_history_before(session, message)
        known = self._caught_up.get(thread_id)
        if known and not has_moved:
            known.session = known.session or session
            self._check_old_messages(thread_id)
        if known and message.id <= known.progress.received_to:
            return True
        return await self._dispatcher.receive(session, message)

    async def _read_history_before(self, session: Session, message: discord.Message) -> None:
        """A read that fails is tried once more, since a reply is about to be written from the story."""
        thread = await self._threads.find(session)
        for _ in range(2):
            if thread and thread.id not in self._caught_up:
                await self._read_history(session, thread, before=message.id)

    async def _read_history(self, session: Session, thread: discord.Thread, before: int | None = None) -> None:
        known = _CaughtUp(guild=session.guild, progress=Progress(), session=session)
        self._caught_up[thread.id] = known  # before the reading, so that a `mark_behind` during it is not lost
        was_read = False
        with self._engine.reply_states.catching_up(thread.id):
            try:
                known.progress = await self._catch_up.read_latest(session, thread, before)
                was_read = True
            except CALL_ERRORS as error:
                log.warning("The history of thread %d could not be read: %s", thread.id, type(error).__name__)
            finally:
                if not was_read:
                    self._caught_up.pop(thread.id, None)
            self._check_old_messages(thread.id)

    def _check_old_messages(self, thread: int) -> None:
        known = self._caught_up.get(thread)
        if known and known.session:
            self._old_messages.start(known.session, thread, known.progress.checked_from)

    async def _tell_of_move(self, session: Session, message: discord.Message) -> None:
        """Answer a post in a thread that the story has left."""
        thread = message.channel
        if not isinstance(thread, discord.Thread) or thread.id in self._told_of_move:
            return
        if message.content and not story_text(message.content):
            return
        self._told_of_move[thread.id] = True
        if session.thread:
            advice = f"It goes on in <#{session.thread}>."
        else:
            advice = f"`/session continue id:{session.id}` reopens it."
        with suppress(ClosedError):
            await self._threads.post(thread, f"This story has moved, so that post is not part of it. {advice}")


def _now_as_id() -> int:
    """Return the id that Discord would give a message now."""
    return discord.utils.time_snowflake(discord.utils.utcnow())
