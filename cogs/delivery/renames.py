"""Renames threads in the background. Discord allows each two renames in ten minutes."""

import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

import discord

from bot.tasks import Tasks
from cogs.delivery import limits
from cogs.delivery.errors import DeliveryError, with_retries
from cogs.delivery.rate_limiter import Permit, Priority, Window
from cogs.delivery.rest import Rest
from cogs.delivery.thread_state import ThreadState

OnRenamed = Callable[[], Awaitable[None]]


@dataclass(frozen=True, slots=True)
class _Request:
    """A name to give, unless the thread no longer has the one that it `replaces`."""

    name: str
    on_renamed: OnRenamed | None
    replaces: str


class Renames:
    """Keeps the newest name that was asked for each thread, and gives it once the limit allows."""

    def __init__(self, rest: Rest, tasks: Tasks) -> None:
        self._rest = rest
        self._tasks = tasks
        self._requests: dict[int, _Request] = {}
        self._started = discord.utils.utcnow()

    def request(self, thread_state: ThreadState, name: str, on_renamed: OnRenamed | None) -> None:
        name = " ".join(name.split())[: limits.THREAD_NAME_LENGTH].strip()
        if not name:
            return
        if thread_state.id not in self._requests:
            self._tasks.start(self._run(thread_state))
        self._requests[thread_state.id] = _Request(name, on_renamed, thread_state.thread.name)

    async def _run(self, thread_state: ThreadState) -> None:
        """Serve one thread's requests, until none is left."""
        window = self._rest.rate_limiter.window(limits.RENAMES, thread_state.id)
        given = {thread_state.thread.name}
        try:
            await self._count_earlier(thread_state, window)
            with contextlib.suppress(DeliveryError):
                await with_retries(partial(self._apply_newest, thread_state, window, given))
        finally:
            del self._requests[thread_state.id]

    async def _apply_newest(self, thread_state: ThreadState, window: Window, given: set[str]) -> None:
        """Rename until the newest request is met. `given` holds our own names, so that none is taken for a person's."""
        name, applied = thread_state.thread.name, None
        while self._requests[thread_state.id] is not applied:
            request, was_archived = self._requests[thread_state.id], False
            if request.name != name:
                with await self._admit(thread_state, window) as permit:
                    request = self._requests[thread_state.id]
                    if not _may_rename(thread_state) or thread_state.thread.name not in {*given, request.replaces}:
                        return
                    if request.name != name:
                        given.add(request.name)
                        was_archived = thread_state.thread.archived
                        # An archived thread takes a change only while it is being reopened.
                        await self._rest.call(
                            permit, thread_state.route("PATCH"), {"name": request.name, "archived": False}
                        )
            name, applied = request.name, request
            if request.on_renamed:
                await request.on_renamed()
            if was_archived:
                with await self._admit(thread_state) as permit:
                    await self._rest.call(permit, thread_state.route("PATCH"), {"archived": True})

    async def _admit(self, thread_state: ThreadState, *windows: Window) -> Permit:
        rate_limiter = self._rest.rate_limiter
        return await rate_limiter.admit([rate_limiter.window(limits.BOT), *windows], Priority.IDLE, thread_state.guild)

    async def _count_earlier(self, thread_state: ThreadState, window: Window) -> None:
        """Count the renames from just before a restart. Each left a notice in the thread."""
        period, now = timedelta(seconds=window.limit.seconds), discord.utils.utcnow()
        restarted = discord.utils.snowflake_time(thread_state.id) < self._started and now < self._started + period
        if (
            not restarted
            or window.used
            or not (_may_rename(thread_state) and thread_state.permissions.read_message_history)
        ):
            return
        with contextlib.suppress(discord.HTTPException):
            async for message in thread_state.thread.history(limit=100):
                if message.type is discord.MessageType.channel_name_change and now - message.created_at < period:
                    self._rest.rate_limiter.spend(window).release()


def _may_rename(thread_state: ThreadState) -> bool:
    permissions, thread = thread_state.permissions, thread_state.thread
    if not permissions.view_channel:
        return False
    if permissions.manage_threads:
        return True
    return thread.owner_id == thread.guild.me.id and permissions.send_messages_in_threads and not thread.locked
