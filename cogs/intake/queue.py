"""Takes a thread's events one at a time and in order, after whatever happened there while the bot was away."""

import asyncio
import logging
from collections.abc import Collection
from contextlib import suppress
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

import discord
from cachetools import LRUCache, TTLCache

from bot.records import Session
from bot.story.transcript.posts import is_table_talk
from cogs.delivery.errors import CALL_ERRORS, ClosedError
from cogs.intake.catch_up import CatchUp
from cogs.intake.dispatch import Dispatcher
from cogs.intake.proxies import COPY_SECONDS

if TYPE_CHECKING:
    from cogs.client import Threadbard

log = logging.getLogger(__name__)

POINTER_SECONDS = 10


class Intake:
    def __init__(self, bot: "Threadbard") -> None:
        self._bot = bot
        self._dispatcher = Dispatcher(bot)
        self._history = CatchUp(bot, self._dispatcher)
        self._locks: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
        # The threads of which no event has been missed: their server, and the last message read from their history.
        self._in_step: LRUCache[int, tuple[int, int]] = LRUCache(20_000)
        self._pointed: TTLCache[int, bool] = TTLCache(1000, POINTER_SECONDS)
        self._started = discord.utils.time_snowflake(discord.utils.utcnow())

    def start_at(self, thread: discord.Thread) -> None:
        """A session begins here now, so there is nothing to catch up with."""
        self._in_step.setdefault(thread.id, (thread.guild.id, 0))

    def lose_step(self, guild: int | None = None) -> None:
        """Events of that server, or of any, may have been missed."""
        for thread in [thread for thread, (home, _) in self._in_step.items() if guild in (None, home)]:
            del self._in_step[thread]

    async def rejoin(self, guild: discord.Guild, *, was_blind: bool = False) -> None:
        """Catch up now where there are new posts or unfinished replies. Other threads wait until they are played.

        After a time in which the bot could not see them, the cache cannot tell which threads have new posts.
        """
        self.lose_step(guild.id)
        engine = self._bot.engine
        if guild.id not in engine.housekeeping.guilds():
            return
        unfinished = {session.id for session in await engine.housekeeping.take_up(guild.id)}
        for place in await engine.threads.in_play(guild.id):
            # Replies go on while the gateway is down, so one of this process's can stand after a missed post.
            thread, seen = guild.get_thread(place.id), min(place.seen, self._started)
            if thread and (was_blind or place.session in unfinished or (thread.last_message_id or 0) > seen):
                await self.catch_up(thread)

    async def catch_up(self, thread: discord.Thread) -> None:
        """Also waits for the events that came before it."""
        async with self._lock(thread.id):
            if thread.id not in self._in_step and (session := await self._session(thread.guild.id, thread.id)):
                await self._read_history(session, thread)

    async def reopened(self, thread: discord.Thread) -> None:
        """Show a reply that the thread would not take while it was closed."""
        if session := await self._session(thread.guild.id, thread.id):
            await self.catch_up(thread)
            await self._bot.engine.replies.resume(session)

    async def message(self, guild: int, message: discord.Message) -> None:
        if not self._dispatcher.matters(message):
            return
        thread = message.channel.id
        async with self._lock(thread):
            if not (session := await self._bot.engine.threads.session(guild, thread)):
                return
            if session.thread != thread and message.type is not discord.MessageType.recipient_remove:
                await self._point_onward(session, message)
                return
            if (
                thread not in self._in_step
                and session.thread == thread
                and (found := await self._bot.threads.find(session))
            ):
                await self._read_history(session, found, before=message.id)
            if message.id <= self._in_step.get(thread, (guild, 0))[1] or await self._dispatcher.take(session, message):
                return
        await asyncio.sleep(COPY_SECONDS)  # its original may yet come
        async with self._lock(thread):
            await self._dispatcher.take_stray(session, message.id, missed=False)

    async def edit(self, guild: int, message: discord.Message) -> None:
        if self._dispatcher.matters(message):
            async with self._lock(message.channel.id):
                await self._dispatcher.edit(guild, message)

    async def delete(self, guild: int, thread: int, ids: Collection[int], *, purge: bool = False) -> None:
        async with self._lock(thread):
            await self._dispatcher.delete(guild, thread, ids, purge=purge)

    def _lock(self, thread: int) -> asyncio.Lock:
        return self._locks.setdefault(thread, asyncio.Lock())

    async def _session(self, guild: int, thread: int) -> Session | None:
        session = await self._bot.engine.threads.session(guild, thread)
        return session if session and session.thread == thread else None

    async def _read_history(self, session: Session, thread: discord.Thread, before: int | None = None) -> None:
        self._in_step[thread.id] = session.guild, 0  # from now, so that a loss of step during the reading counts
        last = None
        try:
            last = await self._history.read(session, thread, before)
        except CALL_ERRORS as error:
            log.warning("The history of thread %d could not be read: %s", thread.id, type(error).__name__)
        finally:
            if self._in_step.pop(thread.id, None) and last is not None:
                self._in_step[thread.id] = session.guild, last

    async def _point_onward(self, session: Session, message: discord.Message) -> None:
        thread = message.channel
        if isinstance(thread, discord.Thread) and thread.id not in self._pointed and not is_table_talk(message.content):
            self._pointed[thread.id] = True
            way = (
                f"It goes on in <#{session.thread}>."
                if session.thread
                else f"`/session continue id:{session.id}` reopens it."
            )
            with suppress(ClosedError):
                await self._bot.threads.post(thread, f"This story has moved, so that post is not part of it. {way}")
