"""Finding a session's thread, posting in it, and changing its state and its members."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import discord
from cachetools import LRUCache
from discord import Interaction

from bot.errors import ForbiddenError
from bot.records import Session
from cogs.delivery.errors import DeniedError
from cogs.delivery.sender import Sender
from cogs.threads.permissions import ParentChannel, bot_can_manage, bot_permissions
from cogs.ui.answers import answer_publicly
from cogs.ui.cards import as_text

CANNOT_POST = "I cannot post in that thread. Ask an admin to give me View Channel and Send Messages in Threads."
MEMBER_UNAVAILABLE = (discord.NotFound, discord.Forbidden)  # they have left the server, or cannot see the channel


class DiscordThreads:
    """Does things to threads, as far as the bot's permissions go. It knows nothing of the stories in them."""

    def __init__(self, client: discord.Client, sender: Sender) -> None:
        self._client = client
        self._sender = sender
        self._deleted: LRUCache[int, None] = LRUCache(1000)

    def note_deleted(self, thread: int) -> None:
        """Remember that a thread is gone, so that work under way there does not ask Discord for it."""
        self._deleted[thread] = None

    def active(self, session: Session) -> discord.Thread | None:
        """The session's thread from the cache, which holds none that is archived."""
        guild = self._client.get_guild(session.guild)
        if not guild or not session.thread:
            return None
        return guild.get_thread(session.thread)

    async def find(self, session: Session) -> discord.Thread | None:
        """The session's thread, fetched from Discord if it is archived."""
        guild = self._client.get_guild(session.guild)
        if not (guild and session.thread and guild.get_channel(session.channel)) or session.thread in self._deleted:
            return None
        try:
            thread = guild.get_thread(session.thread) or await guild.fetch_channel(session.thread)
        except discord.NotFound:
            return None
        return thread if isinstance(thread, discord.Thread) else None

    async def post(self, thread: discord.Thread, text: str | None = None, **parts: Any) -> discord.Message:
        """Post as the bot, reopening the thread if it is archived. `parts` are an embed, a view or a file."""
        await self._sender.open(thread)
        return await thread.send(**permitted_parts(thread, content=text, **parts))

    async def announce(self, interaction: Interaction, text: str, **parts: Any) -> int:
        """Answer so that everyone in the thread sees it, and return that message's id."""
        return await answer_publicly(interaction, text, self.post, **parts)

    async def post_despite_lock(self, thread: discord.Thread, text: str) -> None:
        """Post as the bot, also in a locked thread if it has Manage Threads."""
        if bot_permissions(thread).manage_threads or not thread.locked:
            await thread.send(text)

    async def require_can_post(self, thread: discord.Thread) -> None:
        """Refuse unless the bot can post there. Call it before a change that the thread must show."""
        try:
            await self._sender.open(thread)
        except DeniedError:
            raise ForbiddenError(CANNOT_POST) from None

    async def reopen(self, thread: discord.Thread) -> bool:
        """Unarchive and unlock the thread. Return False if the bot may not unlock it."""
        if not thread.locked:
            await self.require_can_post(thread)
            return True
        if not bot_permissions(thread).manage_threads:
            return False
        await thread.edit(archived=False, locked=False)
        return True

    async def archive(self, thread: discord.Thread) -> None:
        if bot_can_manage(thread):
            await thread.edit(archived=True)

    async def lock(self, thread: discord.Thread) -> None:
        if bot_permissions(thread).manage_threads and not thread.locked:
            await thread.edit(archived=False, locked=True)

    async def add_members(self, thread: discord.Thread, members: Iterable[int]) -> None:
        if bot_permissions(thread).send_messages_in_threads:
            for member in members:
                with suppress(*MEMBER_UNAVAILABLE):
                    await thread.add_user(discord.Object(member))

    async def remove_member(self, thread: discord.Thread, member: int) -> None:
        """Take someone out of a private thread. A public one is open to them anyway."""
        if thread.is_private() and bot_can_manage(thread):
            with suppress(*MEMBER_UNAVAILABLE):
                await thread.remove_user(discord.Object(member))


def permitted_parts(channel: discord.Thread | ParentChannel, **parts: Any) -> dict[str, Any]:
    """A message's parts without a file that the bot may not attach, and with text for an embed that it may not send."""
    permissions = bot_permissions(channel)
    if "file" in parts and not permissions.attach_files:
        del parts["file"]
        if "embed" in parts:
            parts["embed"].set_thumbnail(url=None)
    if "embed" in parts and not permissions.embed_links:
        parts["content"] = as_text(parts.pop("embed"))
    return parts
