"""A thread as the gateway last described it, so that no call is made which Discord would refuse."""

import copy

import discord
from discord.http import Route

from cogs.delivery import limits
from cogs.delivery.errors import ArchivedError, ClosedError, DeniedError, GoneError, LockedError
from cogs.delivery.rate_limiter import Priority
from cogs.delivery.rest import Rest


class ThreadState:
    """Says whether a thread takes messages, from discord.py's cache."""

    def __init__(self, client: discord.Client, rest: Rest, thread: discord.Thread) -> None:
        self.id = thread.id
        self.channel = thread.parent_id
        self.guild = thread.guild.id
        self._client = client
        self._rest = rest
        self._thread = thread
        self._was_cached = False
        self._refresh()

    @property
    def thread(self) -> discord.Thread:
        self._refresh()
        return self._thread

    @property
    def gone(self) -> bool:
        """Whether it is deleted. discord.py also drops a thread from its cache when it is archived."""
        thread, guild = self.thread, self._client.get_guild(self.guild)
        if guild is None or thread.parent is None:
            return True
        return self._was_cached and guild is thread.guild and not thread.archived and not guild.get_thread(self.id)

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
        """Raise the error that Discord would answer a post with."""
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
        # The gateway may report the change later than this answer.
        self._thread = copy.copy(self._thread)
        self._was_cached = False
        self._thread.archived = False

    def _refresh(self) -> None:
        guild = self._client.get_guild(self.guild)
        current = guild.get_thread(self.id) if guild else None
        if current:
            self._thread = current
            self._was_cached = True
