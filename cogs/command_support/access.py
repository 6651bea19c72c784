"""Who is asking, and what has to be checked or read before the engine hears their request."""

from contextlib import suppress

import discord
from discord import Interaction

from bot.errors import ForbiddenError
from bot.records import Actor, Scope, Session
from bot.story.engine import Engine
from bot.story.permissions import Rank
from cogs.intake.queue import Intake
from cogs.threads.operations import DiscordThreads


def actor_of(interaction: Interaction) -> Actor:
    """The member as the engine knows them: who they are, where they ask, and their rank there."""
    channel = interaction.channel
    assert isinstance(channel, discord.abc.GuildChannel | discord.Thread), "only servers are served"
    if isinstance(channel, discord.Thread):
        parent, thread = channel.parent_id, channel.id
    else:
        parent, thread = channel.id, None
    return Actor(
        id=interaction.user.id,
        name=interaction.user.display_name,
        scope=Scope(channel.guild.id, parent),
        thread=thread,
        moderator=interaction.permissions.manage_threads,
        admin=interaction.permissions.manage_guild,
        age_restricted=channel.is_nsfw(),
    )


def thread_of(interaction: Interaction) -> discord.Thread:
    """The thread that the member is in. Call it only once a session has been found there."""
    assert isinstance(interaction.channel, discord.Thread), "a session was found here"
    return interaction.channel


def require_poster(interaction: Interaction) -> Actor:
    """Return the actor if they could post here, so that a command is no way round a mute or a lock."""
    if isinstance(interaction.channel, discord.Thread):
        if interaction.channel.locked:
            raise ForbiddenError("This thread is locked. Someone with Manage Threads can unlock it.")
        if not interaction.permissions.send_messages_in_threads:
            raise ForbiddenError("You cannot post in this thread, so you cannot do that either.")
    return actor_of(interaction)


class StoryAccess:
    """Brings a story up to date with its thread before a command reads or changes it."""

    def __init__(self, engine: Engine, threads: DiscordThreads, intake: Intake) -> None:
        self._engine = engine
        self._threads = threads
        self._intake = intake

    async def catch_up(self, interaction: Interaction) -> Actor:
        """Take in what was missed in this thread, and return the actor. For a command that reads the story."""
        if isinstance(interaction.channel, discord.Thread):
            await self._intake.catch_up(interaction.channel)
        return actor_of(interaction)

    async def catch_up_as_poster(self, interaction: Interaction) -> Actor:
        """`require_poster`, then `catch_up`. For a command that changes the story."""
        require_poster(interaction)
        return await self.catch_up(interaction)

    async def require_session(self, interaction: Interaction, rank: Rank, id: str | None) -> Session:
        """Return a session of this channel, if the member has that rank in it.

        The rank is checked again after catching up, because they may have been removed while the bot was away.
        """
        actor = actor_of(interaction)
        session = await self._engine.sessions.get(actor, rank, id)
        with suppress(discord.Forbidden):
            if session.private:
                thread = await self._threads.find(session)
            else:
                thread = self._threads.active(session)
            if thread:
                await self._intake.catch_up(thread)
        return await self._engine.sessions.get(actor, rank, session.id)
