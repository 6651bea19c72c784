"""Listens to the gateway, and passes the events that may concern a story on to the intake."""

import discord
from discord.ext.commands import Cog

from bot.story.engine import Engine
from cogs.guilds import ServedGuilds
from cogs.intake.queue import Intake
from cogs.threads.operations import DiscordThreads

PLAY_PERMISSIONS = discord.Permissions(view_channel=True, read_message_history=True, send_messages_in_threads=True)


class Listeners(Cog):
    """The bot's listeners. Raw events are used, as discord.py reports the others only for messages in its cache."""

    def __init__(
        self, client: discord.Client, engine: Engine, guilds: ServedGuilds, threads: DiscordThreads, intake: Intake
    ) -> None:
        self._client = client
        self._engine = engine
        self._guilds = guilds
        self._threads = threads
        self._intake = intake

    def _may_be_a_thread(self, guild: int | None, channel: int) -> bool:
        """An archived thread is not in the cache, so only what is known to be something else is ruled out."""
        server = self._client.get_guild(guild or 0)
        return server is not None and self._guilds.serves(server.id) and not server.get_channel(channel)

    async def _permissions_changed(
        self, guild: discord.Guild, had: discord.Permissions, has: discord.Permissions
    ) -> None:
        """Catch up if the bot has gained a permission without which it may have missed events."""
        gained = has & ~had
        if self._guilds.serves(guild.id) and (gained.administrator or (gained & PLAY_PERMISSIONS).value):
            await self._intake.catch_up_guild(guild, was_hidden=gained.administrator or gained.view_channel)

    @Cog.listener()
    async def on_message(self, message: discord.Message) -> None:
        if message.guild and self._may_be_a_thread(message.guild.id, message.channel.id):
            await self._intake.message(message.guild.id, message)

    @Cog.listener()
    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        if event.guild_id and self._may_be_a_thread(event.guild_id, event.channel_id):
            await self._intake.edit(event.guild_id, event.message)

    @Cog.listener()
    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        if event.guild_id and self._may_be_a_thread(event.guild_id, event.channel_id):
            await self._intake.delete(event.guild_id, event.channel_id, [event.message_id])

    @Cog.listener()
    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        if event.guild_id and self._may_be_a_thread(event.guild_id, event.channel_id):
            await self._intake.delete(event.guild_id, event.channel_id, event.message_ids, purge=True)

    @Cog.listener()
    async def on_raw_typing(self, event: discord.RawTypingEvent) -> None:
        if self._may_be_a_thread(event.guild_id, event.channel_id):
            self._engine.reply_states.typing(event.channel_id, event.user_id)

    @Cog.listener()
    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        if self._guilds.serves(event.guild_id):
            self._threads.note_deleted(event.thread_id)
            await self._engine.threads.deleted(event.guild_id, event.thread_id)

    @Cog.listener()
    async def on_shard_connect(self, shard: int) -> None:
        """A new gateway session, unlike a resumed one, is not told what it has missed."""
        self._intake.mark_behind()

    @Cog.listener("on_guild_available")
    @Cog.listener("on_guild_join")
    async def on_guild_arrival(self, guild: discord.Guild) -> None:
        if self._guilds.serves(guild.id):
            await self._intake.catch_up_guild(guild)

    @Cog.listener()
    async def on_guild_channel_update(self, before: discord.abc.GuildChannel, after: discord.abc.GuildChannel) -> None:
        had = before.permissions_for(after.guild.me)
        has = after.permissions_for(after.guild.me)
        await self._permissions_changed(after.guild, had, has)

    @Cog.listener()
    async def on_guild_role_update(self, before: discord.Role, after: discord.Role) -> None:
        if after in after.guild.me.roles:
            await self._permissions_changed(after.guild, before.permissions, after.permissions)

    @Cog.listener()
    async def on_member_update(self, before: discord.Member, after: discord.Member) -> None:
        """Without the members intent, this is always the bot. Any role may be the one that opens a channel."""
        if before.roles != after.roles:
            await self._permissions_changed(after.guild, discord.Permissions.none(), PLAY_PERMISSIONS)

    @Cog.listener()
    async def on_thread_update(self, before: discord.Thread, after: discord.Thread) -> None:
        if before.locked:
            await self.on_thread_join(after)

    @Cog.listener()
    async def on_thread_join(self, thread: discord.Thread) -> None:
        """This is also how discord.py reports a thread that has come back from the archive."""
        if self._guilds.serves(thread.guild.id) and not (thread.locked or thread.archived):
            await self._intake.reopened(thread)
