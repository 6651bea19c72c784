"""Decides which mentioned channels are named to the model. A private thread's name is its story's first post."""

from collections.abc import Collection

import discord

from bot.story.engine import Engine

Channel = discord.abc.GuildChannel | discord.Thread
Viewer = discord.Member | discord.Role


async def visible_channel_names(
    engine: Engine, message: discord.Message, poster: int | None, ids: Collection[int]
) -> dict[int, str]:
    """Return, by id, the names of those channels that the member `poster` can see."""
    guild = message.guild
    if not guild:
        return {}
    channels = [channel for channel in map(guild.get_channel_or_thread, ids) if channel]
    if not channels:
        return {}
    viewer = await _fetch_viewer(guild, message, poster)
    return {
        channel.id: channel.name
        for channel in channels
        if channel.id == message.channel.id or await _can_see(engine, viewer, channel)
    }


async def _fetch_viewer(guild: discord.Guild, message: discord.Message, poster: int | None) -> Viewer:
    """Find the poster with their roles, which a copy or a message from the history lacks, or else @everyone."""
    if isinstance(message.author, discord.Member):
        return message.author
    if poster is None:
        return guild.default_role
    try:
        return await guild.fetch_member(poster)
    except discord.NotFound:
        return guild.default_role


async def _can_see(engine: Engine, viewer: Viewer, channel: Channel) -> bool:
    if not isinstance(channel, discord.Thread):
        return channel.permissions_for(viewer).view_channel
    if not channel.parent:
        return False
    permissions = channel.parent.permissions_for(viewer)
    if not permissions.view_channel:
        return False
    if not channel.is_private() or permissions.manage_threads:
        return True
    return await _plays_in(engine, viewer, channel)


async def _plays_in(engine: Engine, viewer: Viewer, thread: discord.Thread) -> bool:
    """Discord does not list a private thread's members to the bot, so the players of its story stand for them."""
    session = await engine.threads.session(thread.guild.id, thread.id)
    if not session or session.thread != thread.id:
        return False
    return any(player.member == viewer.id for player in await engine.players.playing(session))
