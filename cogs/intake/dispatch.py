"""Decides what a message or a deletion in a session's thread is, and hands it to the engine."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import discord

from bot.records import Session
from bot.story.transcript.edits import PURGE_DAYS, Purge
from bot.text import counted
from cogs.delivery.errors import ClosedError
from cogs.intake.message_text import UNREAD, post_of, text_of
from cogs.intake.proxies import COMMANDS, PROXY_APPLICATIONS, Proxies
from cogs.ui.buttons import StoryButton, view_of

if TYPE_CHECKING:
    from cogs.client import Threadbard

POSTS = (discord.MessageType.default, discord.MessageType.reply)


class Dispatcher:
    """Callers hold the thread's lock."""

    def __init__(self, bot: "Threadbard") -> None:
        self._bot = bot
        self._proxies = Proxies()

    def matters(self, message: discord.Message) -> bool:
        """False for other bots, commands to proxies, our own messages, and all system messages but one."""
        if message.type is discord.MessageType.recipient_remove:
            return True
        if message.type not in POSTS or self._bot.sender.is_ours(message):
            return False
        if message.webhook_id:  # a proxy's webhook belongs to an application, but is not the application's own answer
            return message.application_id not in (None, message.webhook_id)
        return not (message.author.bot or message.content.lower().startswith(COMMANDS))

    async def take(self, session: Session, message: discord.Message) -> bool:
        """False for a copy that has not taken an original's place so far."""
        engine = self._bot.engine
        if message.type is discord.MessageType.recipient_remove:
            for member in message.mentions:
                await engine.players.left_thread(session.guild, message.channel.id, member.id)
        elif message.webhook_id:
            self._proxies.copy(message)
            await self._repost(session.guild, message.channel.id)
            return not self._proxies.is_waiting(message.id)
        else:
            original, wait = self._proxies.original(message)
            post = post_of(message, await self._text(session.guild, message), message.author.id)
            stored = await engine.posts.receive(session.guild, replace(post, wait=wait))
            original.turn = stored.id if stored else None
        return True

    async def take_stray(self, session: Session, id: int, *, missed: bool) -> None:
        """A copy with no original counts if its bot or its name is known, or the original may have been `missed`."""
        posts = self._bot.engine.posts
        if copy := self._proxies.take_stray(id):
            author = await posts.proxy_author(session, copy.author.display_name)
            if missed or author or copy.application_id in PROXY_APPLICATIONS:
                await posts.receive(session.guild, post_of(copy, await self._text(session.guild, copy), author))

    async def edit(self, guild: int, message: discord.Message) -> None:
        if not message.edited_at:  # a link's preview is reported as an edit too, but leaves no time
            return
        self._proxies.edited(message)
        edits = self._bot.engine.edits
        # A paste that cannot be fetched just now must not take the place of the one that was.
        if await edits.is_post(guild, message.id) and UNREAD not in (text := await self._text(guild, message)):
            await edits.edit(guild, message.id, text)

    async def delete(self, guild: int, thread: int, ids: Collection[int], *, purge: bool) -> None:
        for id in ids:
            self._proxies.deleted(id)
        await self._repost(guild, thread)
        for purged in await self._bot.engine.edits.delete(guild, ids, restorable=purge):
            with suppress(ClosedError, discord.NotFound):
                await self._offer_restore(thread, purged)

    async def _repost(self, guild: int, thread: int) -> None:
        engine = self._bot.engine
        for original, copy in self._proxies.take_pairs(thread):
            post = post_of(copy, await self._text(guild, copy), original.message.author.id, original.message)
            turn, original.turn = original.turn, None
            if turn and (session := await engine.threads.session(guild, thread)) and session.thread == thread:
                await engine.posts.repost(session, turn, post)
            else:
                await engine.posts.receive(guild, post)

    async def _text(self, guild: int, message: discord.Message) -> str:
        names: dict[int, str] = {}
        if message.raw_mentions and message.guild:
            names = await self._bot.engine.posts.names(guild, message.channel.id, message.guild.me.id)
        return await text_of(message, names)

    async def _offer_restore(self, id: int, purged: Purge) -> None:
        thread = self._bot.get_channel(id) or await self._bot.fetch_channel(id)
        assert isinstance(thread, discord.Thread), "only a thread shows turns"
        text = (
            f"A purge took {counted(purged.turns, 'turn')} out of the story. Someone with Manage Threads can undo "
            f"that within {PURGE_DAYS} days."
        )
        view = view_of(StoryButton("Restore", purged.session, purged.batch))
        if thread.locked and thread.permissions_for(thread.guild.me).manage_threads:  # moderators often lock first
            await thread.send(text, view=view)
        else:
            await self._bot.threads.post(thread, text, view=view)
