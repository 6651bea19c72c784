"""The cogs' one way to show replies. It also paces every other REST call that the bot makes."""

import asyncio
import contextlib
from collections.abc import Sequence

import discord
from cachetools import LRUCache
from discord.ext import commands

from bot.records import Anchor
from bot.story.frontend import ReplyView, SaveAnchors
from bot.tasks import Tasks
from cogs.delivery.errors import DeliveryError, with_retries
from cogs.delivery.message_api import MessageApi, ShownMessages, Voice
from cogs.delivery.old_buttons import OldButtons
from cogs.delivery.renames import OnRenamed, Renames
from cogs.delivery.rest import Rest
from cogs.delivery.shielded_task import ShieldedTask
from cogs.delivery.streamed_reply import Controls, StreamedReply
from cogs.delivery.thread_state import ThreadState
from cogs.delivery.webhooks import WebhookPool

__all__ = ["Sender", "Voice"]

MAX_POOLS = 1000  # channels whose webhooks are remembered; the others' are looked up again
SHUTDOWN_TIMEOUT_SECONDS = 3.0  # that calls under way get at shutdown, so that their messages are put on record


class Sender:
    """Shows replies, and changes their buttons and their threads' names. Make it before the client logs in."""

    def __init__(self, client: discord.Client) -> None:
        self._client = client
        self._rest = Rest(client)
        self._background = Tasks()
        self._calls = Tasks()
        self._shown_messages = ShownMessages()
        self._old_buttons = OldButtons(self._shielded_task)
        self._renames = Renames(self._rest, self._background)
        self._pools: LRUCache[int, WebhookPool] = LRUCache(MAX_POOLS)
        # These only spare calls that would be refused. A plain client, which takes no listeners, learns from those.
        if isinstance(client, commands.Bot | commands.AutoShardedBot):
            client.add_listener(self._message_deleted, "on_raw_message_delete")
            client.add_listener(self._messages_deleted, "on_raw_bulk_message_delete")
            client.add_listener(self._webhooks_changed, "on_webhooks_update")
            client.add_listener(self._guild_left, "on_guild_remove")

    def reply_view(
        self, thread: discord.Thread, voice: Voice, anchors: Sequence[Anchor], save: SaveAnchors, controls: Controls
    ) -> ReplyView:
        """A view of a reply that takes over `anchors`. Its buttons are only drawn: discord.py does not listen."""
        claim = self._old_buttons.claim(anchors)

        async def record(current: Sequence[Anchor]) -> None:
            self._old_buttons.extend(claim, (anchor.id for anchor in current))
            await save(current)

        return StreamedReply(self._message_api(thread), claim, self._shielded_task, voice, anchors, record, controls)

    async def prepare(self, channel: discord.abc.Snowflake) -> None:
        """Get a webhook ready for the first reply in one of the channel's threads."""
        await self._pool(channel.parent_id if isinstance(channel, discord.Thread) else channel.id).ready()

    async def open(self, thread: discord.Thread) -> None:
        """Make sure that the thread takes messages, or say why it does not."""
        await ThreadState(self._client, self._rest, thread).open()

    def remove_buttons(self, thread: discord.Thread, anchor: Anchor) -> None:
        """Take the buttons off an older reply, when the rate limits have room."""
        self._old_buttons.change(self._message_api(thread), anchor)

    def set_buttons(self, thread: discord.Thread, anchor: Anchor, view: discord.ui.View) -> None:
        """Give an older reply these buttons, when the rate limits have room."""
        self._old_buttons.change(self._message_api(thread), anchor, view.to_components())

    async def remove(self, thread: discord.Thread, anchor: Anchor) -> None:
        """Delete a message of ours that shows no turn, if it is still there and Discord allows it."""
        with contextlib.suppress(DeliveryError):
            await with_retries(lambda: self._message_api(thread).delete(anchor))

    def rename(self, thread: discord.Thread, name: str, on_renamed: OnRenamed | None = None) -> None:
        """Await `on_renamed` once the thread has this name. A newer name, or a person's, takes its place."""
        self._renames.request(ThreadState(self._client, self._rest, thread), name, on_renamed)

    def is_ours(self, message: discord.Message) -> bool:
        """Whether the bot posted the message, as itself or through a webhook."""
        if message.webhook_id is None:
            return message.author == self._client.user
        if message.application_id is not None:
            return message.application_id == self._client.application_id
        channel = message.channel.parent_id if isinstance(message.channel, discord.Thread) else message.channel.id
        return message.webhook_id in self._pools.get(channel, ())

    async def close(self) -> None:
        """Stop all work, and let calls under way end. Call it before the client closes."""
        await self._background.close()
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._calls.wait(), SHUTDOWN_TIMEOUT_SECONDS)
        await self._calls.close()
        await self._rest.close()

    def _shielded_task(self) -> ShieldedTask:
        return ShieldedTask(self._background, self._calls)

    def _pool(self, channel: int) -> WebhookPool:
        if channel not in self._pools:
            self._pools[channel] = WebhookPool(self._client, self._rest.rate_limiter, self._background, channel)
        return self._pools[channel]

    def _message_api(self, thread: discord.Thread) -> MessageApi:
        return MessageApi(
            self._rest,
            self._shown_messages,
            ThreadState(self._client, self._rest, thread),
            self._pool(thread.parent_id),
        )

    async def _message_deleted(self, event: discord.RawMessageDeleteEvent) -> None:
        self._shown_messages.note_deleted(event.message_id)

    async def _messages_deleted(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        for message in event.message_ids:
            self._shown_messages.note_deleted(message)

    async def _webhooks_changed(self, channel: discord.abc.GuildChannel) -> None:
        if pool := self._pools.get(channel.id):
            pool.refresh()

    async def _guild_left(self, guild: discord.Guild) -> None:
        """Forget the server's webhooks, which Discord deletes when the bot leaves."""
        for channel in guild.channels:
            self._pools.pop(channel.id, None)
