"""Keeps the members of a private story's thread from inviting others, which a mere mention would do."""

import logging

import discord

from cogs.context import Cog
from cogs.delivery.errors import CALL_ERRORS
from cogs.threads import manages

log = logging.getLogger(__name__)


class InvitationGuard(Cog):
    """Switches off inviting in private stories' threads where it is on: older ones, and those changed by hand."""

    @Cog.listener("on_guild_available")
    @Cog.listener("on_guild_join")
    async def on_guild_arrival(self, guild: discord.Guild) -> None:
        if not self.bot.serves(guild.id) or guild.id not in self.engine.housekeeping.guilds():
            return
        sessions = await self.engine.housekeeping.sessions(guild.id)
        for id in {session.channel for session in sessions if session.private}:
            channel = guild.get_channel(id)
            if isinstance(channel, discord.TextChannel):
                try:
                    await self._close_all(channel)
                except CALL_ERRORS as error:
                    log.warning("The private threads of channel %d could not be checked: %s", id, type(error).__name__)

    @Cog.listener()
    async def on_thread_update(self, before: discord.Thread, after: discord.Thread) -> None:
        if self.bot.serves(after.guild.id) and (before.locked or not before.invitable):
            await self._close(after)

    async def _close_all(self, channel: discord.TextChannel) -> None:
        """Archived threads too: the post that reopens one may hold a mention."""
        rights = channel.permissions_for(channel.guild.me)
        if rights.view_channel:
            for thread in channel.threads:
                await self._close(thread)
        if rights.read_message_history:
            async for thread in channel.archived_threads(private=True, joined=True, limit=None):
                await self._close(thread)

    async def _close(self, thread: discord.Thread) -> None:
        if not (thread.is_private() and thread.invitable and manages(thread)):
            return
        if not await self.engine.threads.session(thread.guild.id, thread.id):
            return
        was_archived = thread.archived
        await thread.edit(archived=False, invitable=False)  # an archived thread takes no changes
        if was_archived:
            await thread.edit(archived=True)
