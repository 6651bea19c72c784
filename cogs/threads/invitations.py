"""Keeps the members of a private story's thread from inviting others, which a mere mention would do."""

import logging

import discord
from discord.ext import commands

from bot.errors import ForbiddenError
from bot.story.engine import Engine
from cogs.delivery.errors import CALL_ERRORS
from cogs.guilds import ServedGuilds
from cogs.threads.permissions import bot_can_manage, bot_permissions

log = logging.getLogger(__name__)

ANYONE_INVITES = (
    "A mention would let anyone into this private thread. Switch off inviting under Edit Thread and try again, "
    "or ask an admin to give me Manage Threads."
)


async def forbid_invitations(thread: discord.Thread) -> None:
    """Switch off inviting in a member's private thread before a session begins there, or refuse."""
    if not _takes_invitations(thread):
        return
    if not bot_can_manage(thread):
        raise ForbiddenError(ANYONE_INVITES)
    await thread.edit(invitable=False)


class InvitationGuard(commands.Cog):
    """Switches off inviting in private stories' threads where it is on: older ones, and those changed by hand."""

    def __init__(self, engine: Engine, guilds: ServedGuilds) -> None:
        self._engine = engine
        self._guilds = guilds

    @commands.Cog.listener("on_guild_available")
    @commands.Cog.listener("on_guild_join")
    async def on_guild_arrival(self, guild: discord.Guild) -> None:
        if not self._guilds.serves(guild.id) or guild.id not in self._engine.housekeeping.guilds():
            return
        sessions = await self._engine.housekeeping.sessions(guild.id)
        for id in {session.channel for session in sessions if session.private}:
            channel = guild.get_channel(id)
            if isinstance(channel, discord.TextChannel):
                try:
                    await self._guard_channel(channel)
                except CALL_ERRORS as error:
                    log.warning("The private threads of channel %d could not be checked: %s", id, type(error).__name__)

    @commands.Cog.listener()
    async def on_thread_update(self, before: discord.Thread, after: discord.Thread) -> None:
        if self._guilds.serves(after.guild.id) and (before.locked or not before.invitable):
            await self._guard_thread(after)

    async def _guard_channel(self, channel: discord.TextChannel) -> None:
        """Check all of its threads, archived ones too: the post that reopens one may hold a mention."""
        permissions = bot_permissions(channel)
        if permissions.view_channel:
            for thread in channel.threads:
                await self._guard_thread(thread)
        if permissions.read_message_history:
            async for thread in channel.archived_threads(private=True, joined=True, limit=None):
                await self._guard_thread(thread)

    async def _guard_thread(self, thread: discord.Thread) -> None:
        if not (_takes_invitations(thread) and bot_can_manage(thread)):
            return
        if not await self._engine.threads.session(thread.guild.id, thread.id):
            return
        was_archived = thread.archived
        await thread.edit(archived=False, invitable=False)  # an archived thread takes no changes
        if was_archived:
            await thread.edit(archived=True)


def _takes_invitations(thread: discord.Thread) -> bool:
    return thread.is_private() and thread.invitable
