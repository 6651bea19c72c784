"""Renames threads in the background. Discord allows each two renames in ten minutes."""

import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

import discord

from bot.tasks import Tasks
from cogs.delivery import limits
from cogs.delivery.errors import DeliveryError, persist
from cogs.delivery.rate_limiter import Priority, Window
from cogs.delivery.rest import Rest
from cogs.delivery.thread_state import ThreadState

Done = Callable[[], Awaitable[None]]


@dataclass(frozen=True, slots=True)
class Wish:
    name: str
    done: Done
    replaces: str


class Renames:
    def __init__(self, rest: Rest, tasks: Tasks) -> None:
        self._rest, self._tasks = rest, tasks
        self._options: dict[int, Wish] = {}
        self._started = discord.utils.utcnow()

    def request(self, place: ThreadState, name: str, done: Done) -> None:
        if not (name := " ".join(name.split())[: limits.THREAD_NAME_LENGTH].strip()):
            return
        if place.id not in self._options:
            self._tasks.start(self._serve(place))
        self._options[place.id] = Wish(name, done, place.thread.name)

    async def _serve(self, place: ThreadState) -> None:
        window = self._rest.rate_limiter.window(limits.RENAMES, place.id)
        given = {place.thread.name}
        try:
            await self._count_earlier(place, window)
            with contextlib.suppress(DeliveryError):
                await persist(partial(self._catch_up, place, window, given))
        finally:
            del self._options[place.id]

    async def _catch_up(self, place: ThreadState, window: Window, given: set[str]) -> None:
        """`given` holds the names that are not a person's doing, however late the gateway reports them."""
        rate_limiter, name, granted = self._rest.rate_limiter, place.thread.name, None
        while (wish := self._options[place.id]) is not granted:
            if wish.name != name:
                with await rate_limiter.admit(
                    [rate_limiter.window(limits.BOT), window], Priority.IDLE, place.guild
                ) as permit:
                    wish = self._options[place.id]
                    if not _may_rename(place) or place.thread.name not in {*given, wish.replaces}:
                        return
                    if wish.name != name:
                        given.add(wish.name)
                        await self._rest.call(permit, place.route("PATCH"), {"name": wish.name})
            name, granted = wish.name, wish
            await wish.done()

    async def _count_earlier(self, place: ThreadState, window: Window) -> None:
        """Renames from just before a restart still count. Each left a notice in the thread."""
        period, now = timedelta(seconds=window.limit.seconds), discord.utils.utcnow()
        restarted = discord.utils.snowflake_time(place.id) < self._started and now < self._started + period
        if not restarted or window.used or not (_may_rename(place) and place.permissions.read_message_history):
            return
        with contextlib.suppress(discord.HTTPException):
            async for message in place.thread.history(limit=100):
                if message.type is discord.MessageType.channel_name_change and now - message.created_at < period:
                    self._rest.rate_limiter.spend(window).release()


def _may_rename(place: ThreadState) -> bool:
    return place.is_open and (place.thread.owner_id == place.thread.guild.me.id or place.permissions.manage_threads)
