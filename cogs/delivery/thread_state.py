"""A thread as the gateway last described it, so that no call is made which Discord would refuse."""

import copy

import discord
from discord.http import Route

from cogs.delivery import limits
from cogs.delivery.errors import ArchivedError, ClosedError, DeniedError, GoneError, LockedError
from cogs.delivery.rate_limiter import Priority
from cogs.delivery.rest import Rest


class ThreadState:
    def __init__(self, client: discord.Client, rest: Rest, thread: discord.Thread) -> None:
        self.id, self.channel, self.guild = thread.id, thread.parent_id, thread.guild.id
        self._client, self._rest, self._thread = client, rest, thread
        self._cached = False
        self._look()

    @property
    def thread(self) -> discord.Thread:
        self._look()
        return self._thread

    @property
    def gone(self) -> bool:
        """discord.py drops a thread from its cache when it is deleted, and when it is archived."""
        thread, guild = self.thread, self._client.get_guild(self.guild)
        if guild is None or thread.parent is None:
            return True
        return self._cached and guild is thread.guild and not thread.archived and not guild.get_thread(self.id)

    @property
    def permissions(self) -> discord.Permissions:
        return discord.Permissions.none() if self.gone else self.thread.permissions_for(self.thread.guild.me)

    @property
    def is_open(self) -> bool:
        try:
            self.require_open()
        except (ClosedError, ArchivedError):
            return False
        return True

    def require_open(self) -> None:
        if self.gone:
            raise GoneError
        if self.thread.locked:
            raise LockedError
        permissions = self.permissions
        if not (permissions.view_channel and permissions.send_messages_in_threads):
            raise DeniedError
        if self.thread.archived:
            raise ArchivedError

    async def open(self) -> None:
        """Make sure that the thread takes messages, by reopening it if it is merely archived."""
        try:
            self.require_open()
        except ArchivedError:
            await self._reopen()

    def route(self, method: str, path: str = "") -> Route:
        return Route(method, f"/channels/{self.id}{path}")

    async def _reopen(self) -> None:
        rate_limiter = self._rest.rate_limiter
        with await rate_limiter.admit([rate_limiter.window(limits.BOT)], Priority.URGENT, self.guild) as permit:
            await self._rest.call(permit, self.route("PATCH"), {"archived": False})
        # The gateway's word may come later than this answer.
        self._thread, self._cached = copy.copy(self._thread), False
        self._thread.archived = False

    def _look(self) -> None:
        guild = self._client.get_guild(self.guild)
        if guild and (current := guild.get_thread(self.id)):
            self._thread, self._cached = current, True
