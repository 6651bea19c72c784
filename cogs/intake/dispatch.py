"""Decides what a message, an edit or a deletion in a session's thread means, and hands it to the engine."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

import discord
from cachetools import LRUCache

from bot.records import Session
from bot.story.engine import Engine
from bot.story.transcript.deletions import PURGE_DAYS, Purge
from bot.text import counted
from cogs.delivery.errors import ClosedError
from cogs.delivery.sender import Sender
from cogs.intake import proxies
from cogs.intake.channel_names import visible_channel_names
from cogs.intake.message_text import (
    UNREAD_PASTE,
    attachments_of,
    is_stored_as,
    mentioned_channels,
    read_markup,
    render,
    to_post,
)
from cogs.threads.operations import DiscordThreads
from cogs.ui.buttons import StoryButton, view_of

POST_TYPES = (discord.MessageType.default, discord.MessageType.reply)


class Dispatcher:
    """Hands a thread's events to the engine. Callers hold the thread's lock."""

    def __init__(self, client: discord.Client, engine: Engine, threads: DiscordThreads, sender: Sender) -> None:
        self._client = client
        self._engine = engine
        self._threads = threads
        self._sender = sender
        self._proxies = proxies.Proxies()
        # By thread: the members whose last post is known not to be proxied. A copy or a deletion there ends that.
        self._posting_plainly: LRUCache[int, set[int]] = LRUCache(20_000)

    def is_relevant(self, message: discord.Message) -> bool:
        """True for a member's or a proxy's post, and for the notice that a person has left or renamed the thread."""
        if message.type is discord.MessageType.channel_name_change:
            return not message.author.bot
        if message.type is discord.MessageType.recipient_remove:
            return True
        if message.type not in POST_TYPES or self._sender.is_ours(message):
            return False
        if message.webhook_id:  # a proxy's webhook belongs to an application, but is not the application's own answer
            return message.application_id not in (None, message.webhook_id)
        return not message.author.bot

    async def receive(self, session: Session, message: discord.Message) -> bool:
        """Take in a new message. Return False for a copy that has not taken an original's place so far."""
        if message.type is discord.MessageType.recipient_remove:
            for member in message.mentions:
                await self._engine.players.left_thread(session.guild, message.channel.id, member.id)
        elif message.type is discord.MessageType.channel_name_change:
            await self._engine.titles.thread_renamed(
                session.guild, message.channel.id, notice=message.id, member=message.author.id, name=message.content
            )
        elif message.webhook_id:
            await self._receive_copy(session.guild, message)
        else:
            await self.receive_original(session.guild, message)
        return not self._proxies.is_waiting(message.id)

    def seconds_until_stray(self, copy: discord.Message) -> float:
        """How long a copy waits for its original to arrive, or for the older copy that it replaces to be deleted."""
        if self._proxies.reproxied_by(copy):
            return proxies.STEP_SECONDS
        return proxies.ORIGINAL_SECONDS

    async def receive_stray(self, session: Session, id: int, *, missed: bool) -> None:
        """Take in a copy that has no original, if its author or its bot is known or the original was `missed`."""
        copy = self._proxies.pop_stray(id)
        if not copy:
            return
        posts = self._engine.posts
        author = self._proxies.reproxied_by(copy) or await posts.proxy_author(session, copy.author.display_name)
        if missed or author or copy.application_id in proxies.PROXY_APPLICATIONS:
            text = await self._read_text(session.guild, copy, author)
            await posts.receive(session.guild, to_post(copy, text, author))

    async def edit(self, guild: int, message: discord.Message, *, probably_known: bool = False) -> None:
        """Take in a message's new text.

        An edit that is `probably_known` was made while the bot was listening. It changes nothing if the story differs
        only in what it calls those who are mentioned, as they may have been renamed since.
        """
        if message.edited_at:
            await self._take_edit(guild, message, probably_known=probably_known)
        else:  # a link's preview and a file's removal are reported as edits too, but leave no time
            await self.drop_removed_files(guild, [message])

    async def drop_removed_files(self, guild: int, messages: Sequence[discord.Message]) -> None:
        """Take in the edits of those messages that have lost a file which the story still has."""
        stored_keys = await self._engine.edits.attachment_keys(guild, [message.id for message in messages])
        for message in messages:
            if stored_keys.get(message.id, set()) - {attachment.id for attachment in message.attachments}:
                await self._take_edit(guild, message, probably_known=False)

    async def _take_edit(self, guild: int, message: discord.Message, *, probably_known: bool) -> None:
        self._proxies.note_edit(message)
        stored = await self._engine.edits.stored_post(guild, message.id)
        if not stored:
            return
        markup = await read_markup(message)
        if probably_known and is_stored_as(markup, stored.text):
            return
        text = await self._render(guild, message, markup, stored.author)
        if not stored.text:
            added = await self._engine.posts.receive_edited_talk(guild, to_post(message, text, stored.author))
            if added:
                self._proxies.note_stored(message.id, added.id)
        elif UNREAD_PASTE not in text:  # a paste that cannot be fetched just now must not replace the one that was
            await self._engine.edits.edit(guild, message.id, text, attachments_of(message))

    async def delete(
        self, guild: int, thread: int, ids: Collection[int], *, purge: bool, missed: Sequence[discord.Message] = ()
    ) -> None:
        """Take in deletions. `missed` are messages that are yet to be received, and may replace a deleted one."""
        for id in ids:
            self._proxies.note_deletion(id)
        await self._replace_originals(guild, thread)
        copies = self._proxies.possible_reproxies(thread) + [message for message in missed if message.webhook_id]
        if copies:
            for id in sorted(ids):
                await self._reproxy(guild, id, copies)
        purges = await self._engine.deletions.delete(guild, ids, restorable=purge)
        self._engine.reply_states.release(thread, ids)
        for purged in purges:
            with suppress(ClosedError, discord.NotFound):
                await self._offer_restore(thread, purged)

    async def receive_original(self, guild: int, message: discord.Message) -> bool:
        """Take in a member's own message. Return whether it has become a post of the story."""
        posts = self._engine.posts
        thread, author = message.channel.id, message.author.id
        last_was_proxied = False
        if author not in self._posting_plainly.get(thread, ()):
            last_was_proxied = await posts.last_post_was_proxied(guild, thread, author)
        hold_seconds = self._proxies.add_original(message, last_was_proxied=last_was_proxied)
        post = to_post(message, await self._read_text(guild, message, author), author)
        stored = await posts.receive(guild, replace(post, hold_seconds=hold_seconds))
        if stored:
            self._proxies.note_stored(message.id, stored.id)
            self._posting_plainly.setdefault(thread, set()).add(author)
        return stored is not None

    async def _receive_copy(self, guild: int, message: discord.Message) -> None:
        thread = message.channel.id
        original_id = self._proxies.add_copy(message)
        if original_id:
            self._engine.reply_states.hold(thread, original_id, proxies.STEP_SECONDS)
        await self._replace_originals(guild, thread)

    async def _replace_originals(self, guild: int, thread: int) -> None:
        """Put each copy whose original has been deleted in that original's place."""
        self._posting_plainly.pop(thread, None)
        for original, copy in self._proxies.pop_pairs(thread):
            author = original.message.author.id
            post = to_post(copy, await self._read_text(guild, copy, author), author, original.message)
            place = original.stored_as
            original.stored_as = None  # a further copy of it is a post of its own
            session = await self._engine.threads.session(guild, thread)
            if place and session and session.thread == thread:
                await self._engine.posts.repost(session, place, post)
            else:
                await self._engine.posts.receive(guild, post)

    async def _reproxy(self, guild: int, deleted: int, copies: Sequence[discord.Message]) -> None:
        """If the deleted message was a proxied post, pass it on to a new copy of the same text."""
        edits = self._engine.edits
        stored = await edits.stored_post(guild, deleted)
        if not stored or not stored.proxied:
            return
        for copy in copies:
            if is_stored_as(await read_markup(copy), stored.text) and not await edits.stored_post(guild, copy.id):
                await edits.reproxy(guild, deleted, to_post(copy, stored.text, stored.author))
                self._proxies.note_reproxy(copy)
                return

    async def _read_text(self, guild: int, message: discord.Message, author: int | None) -> str:
        """Return a message as a model should read it. `author` is the member behind it, if that is known."""
        return await self._render(guild, message, await read_markup(message), author)

    async def _render(self, guild: int, message: discord.Message, markup: str, author: int | None) -> str:
        players: dict[int, str] = {}
        if message.raw_mentions and message.guild:
            players = await self._engine.posts.names(guild, message.channel.id, message.guild.me.id)
        channels = await visible_channel_names(self._engine, message, author, mentioned_channels(markup))
        return render(markup, message, players, channels)

    async def _offer_restore(self, id: int, purged: Purge) -> None:
        thread = self._client.get_channel(id) or await self._client.fetch_channel(id)
        assert isinstance(thread, discord.Thread), "only a thread shows turns"
        text = (
            f"A purge took {counted(purged.messages, 'turn')} out of the story. Someone with Manage Threads can undo "
            f"that within {PURGE_DAYS} days."
        )
        view = view_of(StoryButton("Restore", purged.session, purged.batch))
        if thread.locked and thread.permissions_for(thread.guild.me).manage_threads:  # moderators often lock first
            await thread.send(text, view=view)
        else:
            await self._threads.post(thread, text, view=view)
