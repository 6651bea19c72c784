"""Decides what a message or a deletion in a session's thread is, and hands it to the engine."""

from collections.abc import Collection
from typing import TYPE_CHECKING

import discord

from bot.records import Session
from bot.story.revisions import PURGE_DAYS
from bot.text import counted
from cogs.intake.proxies import PROXY_APPLICATIONS, Original, Proxies
from cogs.intake.reading import post_of, text_of
from cogs.ui.buttons import StoryButton, view_of

if TYPE_CHECKING:
    from cogs.client import Threadbard

POSTS = (discord.MessageType.default, discord.MessageType.reply)


class Porter:
    """Callers hold the thread's lock."""

    def __init__(self, bot: "Threadbard") -> None:
        self._bot = bot
        self._proxies = Proxies()

    def matters(self, message: discord.Message) -> bool:
        """False for other bots, our own messages, and all system messages but one."""
        if message.type is discord.MessageType.recipient_remove:
            return True
        if message.type not in POSTS or self._bot.courier.is_ours(message):
            return False
        if message.webhook_id:  # a proxy's webhook belongs to an application, but is not the application's own answer
            return message.application_id not in (None, message.webhook_id)
        return not message.author.bot

    async def take(self, session: Session, message: discord.Message) -> bool:
        """False for a copy that has no original so far."""
        engine = self._bot.engine
        if message.type is discord.MessageType.recipient_remove:
            for member in message.mentions:
                await engine.players.left_thread(session.guild, message.channel.id, member.id)
        elif message.webhook_id:
            if not (original := self._proxies.copy(message)):
                return False
            await self._replace(session, original)
        else:
            original, wait = self._proxies.original(message)
            stored = await engine.posts.receive(session.guild, await post_of(message, message.author.id, wait))
            original.turn = stored.id if stored else None
        return True

    async def take_stray(self, session: Session, message: discord.Message, *, missed: bool) -> None:
        """A copy with no original counts if its bot or its name is known, or the original may have been `missed`."""
        if self._proxies.take_stray(message.id):
            author = await self._bot.engine.posts.proxy_author(session, message.author.display_name)
            if missed or author or message.application_id in PROXY_APPLICATIONS:
                await self._bot.engine.posts.receive(session.guild, await post_of(message, author))

    async def edit(self, guild: int, message: discord.Message) -> None:
        # A link's preview is reported as an edit too, but leaves no time.
        if message.edited_at and await self._bot.engine.revisions.is_post(guild, message.id):
            await self._bot.engine.revisions.edit(guild, message.id, await text_of(message))

    async def delete(self, guild: int, thread: int, ids: Collection[int], *, purge: bool) -> None:
        engine = self._bot.engine
        for id in ids:
            original = self._proxies.deleted(id)
            if original and original.copies and (session := await engine.threads.session(guild, thread)):
                await self._replace(session, original)
        for purged in await engine.revisions.delete(guild, ids, restorable=purge):
            if isinstance(channel := self._bot.get_channel(thread), discord.Thread):
                await self._bot.venue.post(
                    channel,
                    f"A purge took {counted(purged.turns, 'turn')} out of the story. Someone with Manage Threads can "
                    f"bring them back within {PURGE_DAYS} days.",
                    view=view_of(StoryButton("Restore", purged.session, purged.batch)),
                )

    async def _replace(self, session: Session, original: Original) -> None:
        posts = self._bot.engine.posts
        for copy in self._proxies.take_copies(original):
            post = await post_of(copy, original.message.author.id)
            if original.turn:
                await posts.repost(session, original.turn, post)
            else:
                await posts.receive(session.guild, post)
            original.turn = None
