"""What follows when an event could not be taken in: the thread is told, and the story catches up later."""

import asyncio
import logging
from contextlib import suppress
from typing import TYPE_CHECKING

import aiohttp
import discord
from cachetools import TTLCache

from bot.errors import StorageError
from cogs.delivery.errors import DeliveryError
from cogs.ui.answers import reason
from cogs.ui.markup import alert

if TYPE_CHECKING:
    from cogs.client import Threadbard

log = logging.getLogger(__name__)

RETRY_SECONDS = 15
TOLD_SECONDS = 60
OUTAGES = (discord.DiscordServerError, aiohttp.ClientError, TimeoutError)
# These pass. An event that fails for another reason would fail again, and hold up all that came after it.
PASSING = (StorageError, *OUTAGES)
BEHIND = "The story has fallen behind this thread. I will catch up as soon as I can, so there is no need to post again."


class EventRecovery:
    def __init__(self, bot: "Threadbard") -> None:
        self._bot = bot
        self._behind: set[int] = set()  # servers
        self._told: TTLCache[int, bool] = TTLCache(1000, TOLD_SECONDS)  # threads

    async def note(self, name: str, subject: object, error: BaseException) -> None:
        """Call it at once: a later post that is saved first would make this one count as seen."""
        text = reason(error)
        log.error("%s failed. %s", name, text)
        guild, channel = _whereabouts(subject)
        if guild and isinstance(error, PASSING):
            self._bot.intake.lose_step(guild)
            self._bot.background.start(self._catch_up(guild))
            text = f"{BEHIND}\n{text}"
        if isinstance(thread := self._bot.get_channel(channel or 0), discord.Thread):
            await self._tell(thread, text)

    async def _tell(self, thread: discord.Thread, text: str) -> None:
        """The database may be unable to say which threads have a story, but the bot is a member of them all."""
        if (thread.me or thread.owner_id == thread.guild.me.id) and thread.id not in self._told:
            self._told[thread.id] = True
            with suppress(DeliveryError, discord.HTTPException, *OUTAGES):
                await self._bot.threads.post(thread, alert(text))

    async def _catch_up(self, id: int) -> None:
        if id in self._behind:
            return
        self._behind.add(id)
        try:
            while True:
                await asyncio.sleep(RETRY_SECONDS)
                with suppress(*PASSING):
                    if guild := self._bot.get_guild(id):
                        await self._bot.intake.rejoin(guild)
                    return
        finally:
            self._behind.discard(id)


def _whereabouts(subject: object) -> tuple[int | None, int | None]:
    """The server and the channel that an event is about."""
    match subject:
        case discord.Message():
            return subject.guild.id if subject.guild else None, subject.channel.id
        case discord.RawMessageUpdateEvent() | discord.RawMessageDeleteEvent() | discord.RawBulkMessageDeleteEvent():
            return subject.guild_id, subject.channel_id
        case discord.Guild():
            return subject.id, None
    return None, None
