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
from cogs.delivery.rate_limiter import Permit, Priority, Window
from cogs.delivery.rest import Rest
from cogs.delivery.thread_state import ThreadState

Done = Callable[[], Awaitable[None]]


@dataclass(frozen=True, slots=True)
class _Request:
    """A name to give, unless the thread no longer has the one that it `replaces`."""

    name: str
    done: Done | None
    replaces: str


class Renames:
    """Keeps the newest name that was asked for each thread, and gives it once the limit allows."""

    def __init__(self, rest: Rest, tasks: Tasks) -> None:
        self._rest, self._tasks = rest, tasks
        self._requests: dict[int, _Request] = {}
        self._started = discord.utils.utcnow()

    def request(self, place: ThreadState, name: str, done: Done | None) -> None:
        name = " ".join(name.split())[: limits.THREAD_NAME_LENGTH].strip()
        if not name:
            return
        if place.id not in self._requests:
            self._tasks.start(self._serve(place))
        self._requests[place.id] = _Request(name, done, place.thread.name)

    async def _serve(self, place: ThreadState) -> None:
        window = self._rest.rate_limiter.window(limits.RENAMES, place.id)
        given = {place.thread.name}
        try:
            await self._count_earlier(place, window)
            with contextlib.suppress(DeliveryError):
                await persist(partial(self._catch_up, place, window, given))
        finally:
            del self._requests[place.id]

    async def _catch_up(self, place: ThreadState, window: Window, given: set[str]) -> None:
        """`given` holds the names that are not a person's doing, however late the gateway reports them."""
        name, granted = place.thread.name, None
        while self._requests[place.id] is not granted:
            request, was_archived = self._requests[place.id], False
            if request.name != name:
                with await self._admit(place, window) as permit:
                    request = self._requests[place.id]
                    if not _may_rename(place) or place.thread.name not in {*given, request.replaces}:
                        return
                    if request.name != name:
                        given.add(request.name)
                        was_archived = place.thread.archived
                        # An archived thread takes a change only while it is being reopened.
                        await self._rest.call(permit, place.route("PATCH"), {"name": request.name, "archived": False})
            name, granted = request.name, request
            if request.done:
                await request.done()
            if was_archived:
                with await self._admit(place) as permit:
                    await self._rest.call(permit, place.route("PATCH"), {"archived": True})

    async def _admit(self, place: ThreadState, *windows: Window) -> Permit:
        rate_limiter = self._rest.rate_limiter
        return await rate_limiter.admit([rate_limiter.window(limits.BOT), *windows], Priority.IDLE, place.guild)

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
    permissions, thread = place.permissions, place.thread
    if not permissions.view_channel:
        return False
    if permissions.manage_threads:
        return True
    return thread.owner_id == thread.guild.me.id and permissions.send_messages_in_threads and not thread.locked
