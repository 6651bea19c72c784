"""Handles an event that could not be taken in: tells its thread, and has the story catch up later."""

import asyncio
import logging
from contextlib import suppress

import aiohttp
import discord
from cachetools import TTLCache

from bot.errors import StorageError
from bot.tasks import Tasks
from cogs.delivery.errors import DeliveryError
from cogs.intake.queue import Intake
from cogs.threads.operations import DiscordThreads
from cogs.ui.answers import reason
from cogs.ui.markup import alert

log = logging.getLogger(__name__)

RETRY_SECONDS = 15
TOLD_SECONDS = 60  # at least, between two alerts in one thread
OUTAGES = (discord.DiscordServerError, aiohttp.ClientError, TimeoutError)
# Only these are retried. An event that fails for another reason would fail again, and hold up all that came after it.
TEMPORARY_ERRORS = (StorageError, *OUTAGES)
BEHIND = "The story has fallen behind this thread. I will catch up as soon as I can, so there is no need to post again."


class EventRecovery:
    """Reports failed events, and retries a server until it has caught up."""

    def __init__(self, client: discord.Client, threads: DiscordThreads, intake: Intake, background: Tasks) -> None:
        self._client = client
        self._threads = threads
        self._intake = intake
        self._background = background
        self._behind: set[int] = set()  # servers
        self._told: TTLCache[int, bool] = TTLCache(1000, TOLD_SECONDS)  # threads

    async def note(self, name: str, subject: object, error: BaseException) -> None:
        """Report that the listener `name` failed on `subject`.

        Call it at once: a later post that is stored first would make this one count as seen.
        """
        text = reason(error)
        log.error("%s failed. %s", name, text)
        guild, channel = _guild_and_channel(subject)
        if guild and isinstance(error, TEMPORARY_ERRORS):
            self._intake.mark_behind(guild)
            self._background.start(self._catch_up(guild))
            text = f"{BEHIND}\n{text}"
        thread = self._client.get_channel(channel or 0)
        if isinstance(thread, discord.Thread):
            await self._tell(thread, text)

    async def _tell(self, thread: discord.Thread, text: str) -> None:
        """Post an alert if the bot is a member of the thread. The database may be unable to say if it has a story."""
        is_member = thread.me or thread.owner_id == thread.guild.me.id
        if is_member and thread.id not in self._told:
            self._told[thread.id] = True
            with suppress(DeliveryError, discord.HTTPException, *OUTAGES):
                await self._threads.post(thread, alert(text))

    async def _catch_up(self, id: int) -> None:
        """Keep trying to catch up with that server, unless that is being done already."""
        if id in self._behind:
            return
        self._behind.add(id)
        try:
            while True:
                await asyncio.sleep(RETRY_SECONDS)
                with suppress(*TEMPORARY_ERRORS):
                    guild = self._client.get_guild(id)
                    if guild:
                        await self._intake.catch_up_guild(guild)
                    return
        finally:
            self._behind.discard(id)


def _guild_and_channel(subject: object) -> tuple[int | None, int | None]:
    """Return the ids of the server and the channel that an event is about."""
    match subject:
        case discord.Message():
            return subject.guild.id if subject.guild else None, subject.channel.id
        case discord.RawMessageUpdateEvent() | discord.RawMessageDeleteEvent() | discord.RawBulkMessageDeleteEvent():
            return subject.guild_id, subject.channel_id
        case discord.Guild():
            return subject.id, None
    return None, None
