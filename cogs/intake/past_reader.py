"""Reads the posts that a thread had before its session."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

import discord

from bot.errors import ForbiddenError
from bot.story.engine import Engine
from bot.story.transcript.thread_past import OldPost
from bot.table_talk import story_text
from cogs.intake.catch_up import PAGE_SIZE, fetch_page
from cogs.intake.channel_names import visible_channel_names
from cogs.intake.dispatch import POST_TYPES
from cogs.intake.message_text import mentioned_channels, own_content, read_markup, render, to_post

MOST_MESSAGES = 20_000
MOST_NICKNAMES = 50  # each takes a call, so those who posted longer ago go by their account's name
PAUSE_SECONDS = 0.1  # between pages, which leaves most of Discord's global limit to replies


class PastReader:
    """Reads one thread's history backwards, up to the id `last`."""

    def __init__(
        self, engine: Engine, is_relevant: Callable[[discord.Message], bool], thread: discord.Thread, last: int
    ) -> None:
        self.last = last
        self.messages_read = 0
        self._engine = engine
        self._is_relevant = is_relevant
        self._thread = thread
        self._members: dict[int, discord.Member | None] = {}

    async def pages(self) -> AsyncIterator[list[OldPost]]:
        """The posts among the latest `MOST_MESSAGES`, newest first."""
        before: discord.abc.Snowflake = discord.Object(self.last + 1)
        while self.messages_read < MOST_MESSAGES:
            page = await fetch_page(self._thread, before)
            if not self._thread.permissions_for(self._thread.guild.me).read_message_history:  # then it is just empty
                raise ForbiddenError("I need Read Message History here, so nothing was taken in.")
            self.messages_read += len(page)
            yield [await self._read(message) for message in page if _is_post(message) and self._is_relevant(message)]
            if len(page) < PAGE_SIZE:
                return
            before = page[-1]
            await asyncio.sleep(PAUSE_SECONDS)

    async def _read(self, message: discord.Message) -> OldPost:
        """The history does not tell who is behind a proxy's message."""
        author = None
        if not message.webhook_id:
            author = message.author.id
            message.author = await self._fetch_member(author) or message.author
        markup = await read_markup(message)
        channels = await visible_channel_names(self._engine, message, None, mentioned_channels(markup))
        text = render(markup, message, {}, channels)
        return OldPost(post=to_post(message, text, author), created_at=message.created_at.timestamp())

    async def _fetch_member(self, id: int) -> discord.Member | None:
        """A message from the history lacks its author's nickname and roles."""
        if id not in self._members and len(self._members) < MOST_NICKNAMES:
            self._members[id] = None
            with suppress(discord.NotFound):  # they have left the server
                self._members[id] = await self._thread.guild.fetch_member(id)
        return self._members.get(id)


async def may_have_posts(thread: discord.Thread, is_relevant: Callable[[discord.Message], bool]) -> bool:
    """Whether the thread's latest page has a post, or is not its only one."""
    page = await fetch_page(thread)
    posts = [message for message in page if _is_post(message) and is_relevant(message)]
    return len(page) == PAGE_SIZE or any(post.attachments or story_text(own_content(post)) for post in posts)


def _is_post(message: discord.Message) -> bool:
    return message.type in POST_TYPES
