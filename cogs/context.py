"""What every cog starts from: the bot, and who is asking."""

from contextlib import suppress
from typing import TYPE_CHECKING, TypeAlias

import discord
from discord.ext import commands

from bot.errors import ForbiddenError
from bot.records import Actor, Scope, Session
from bot.story.permissions import Rank

if TYPE_CHECKING:
    from cogs.client import Threadbard

Interaction: TypeAlias = "discord.Interaction[Threadbard]"


class Cog(commands.Cog):
    def __init__(self, bot: "Threadbard") -> None:
        self.bot = bot
        self.engine = bot.engine


def actor_of(interaction: Interaction) -> Actor:
    guild, channel, rights = interaction.guild_id, interaction.channel, interaction.permissions
    if guild is None or not isinstance(channel, discord.abc.GuildChannel | discord.Thread):
        raise ForbiddenError("Threadbard plays on servers, not in direct messages.")
    home, thread = (channel.parent_id, channel.id) if isinstance(channel, discord.Thread) else (channel.id, None)
    return Actor(
        interaction.user.id,
        interaction.user.display_name,
        Scope(guild, home),
        thread,
        moderator=rights.manage_threads,
        admin=rights.manage_guild,
        age_restricted=channel.is_nsfw(),
    )


def thread_of(interaction: Interaction) -> discord.Thread:
    assert isinstance(interaction.channel, discord.Thread), "a session was found here"
    return interaction.channel


async def reader_of(interaction: Interaction) -> Actor:
    """For a request that reads the story, which must first have caught up with its thread."""
    actor = actor_of(interaction)
    if isinstance(interaction.channel, discord.Thread):
        await interaction.client.intake.catch_up(interaction.channel)
    return actor


async def session_for(interaction: Interaction, rank: Rank, id: str | None) -> Session:
    """For a request from anywhere in the channel. The session's thread may have news, such as the member's removal."""
    bot, actor = interaction.client, actor_of(interaction)
    session = await bot.engine.sessions.get(actor, rank, id)
    with suppress(discord.Forbidden):
        if thread := await bot.threads.find(session) if session.private else bot.threads.active(session):
            await bot.intake.catch_up(thread)
    return await bot.engine.sessions.get(actor, rank, session.id)


def speaker_of(interaction: Interaction) -> Actor:
    """For a request that changes the thread, which must be no way round a mute or a lock."""
    actor = actor_of(interaction)
    if isinstance(thread := interaction.channel, discord.Thread):
        if thread.locked:
            raise ForbiddenError("This thread is locked. Someone with Manage Threads can unlock it.")
        if not interaction.permissions.send_messages_in_threads:
            raise ForbiddenError("You cannot post in this thread, so you cannot do that either.")
    return actor


async def reviser_of(interaction: Interaction) -> Actor:
    """For a request that does both. Without catching up, what was deleted while the bot was away would come back."""
    speaker_of(interaction)
    return await reader_of(interaction)
