"""Brings a story in line with its thread's history, after a time in which events were missed."""

from contextlib import suppress
from typing import TYPE_CHECKING

import discord

from bot.records import Anchor, Session
from cogs.delivery.errors import DeliveryError
from cogs.intake.dispatch import Dispatcher
from cogs.ui import buttons

if TYPE_CHECKING:
    from cogs.client import Threadbard

WINDOW = 100  # messages among which edits and deletions are looked for
ANCHORS = 10_000
PURGE_SIZE = 5  # so many deletions at once are taken for a purge, which can be restored


class CatchUp:
    def __init__(self, bot: "Threadbard", dispatcher: Dispatcher) -> None:
        self._bot = bot
        self._dispatcher = dispatcher
        # Where a read has failed, and later posts may have been taken since. By thread and session.
        self._unread_since: dict[tuple[int, str], int] = {}

    async def read(self, session: Session, thread: discord.Thread, before: int | None) -> int:
        """Take in the new posts, up to the one that is being handled. The answer is the last one's id."""
        engine, guild = self._bot.engine, session.guild
        interrupted = False
        with suppress(DeliveryError):
            interrupted = await engine.replies.resume(session)
        place = await engine.threads.get(guild, thread.id)
        seen = self._unread_since.setdefault((thread.id, session.id), place.seen if place else 0)
        if not place or not thread.permissions_for(thread.guild.me).read_message_history:
            return 0
        # Read first, so that a message which is posted meanwhile cannot seem to be missing.
        anchored = set(await engine.threads.anchors(guild, thread.id, ANCHORS))
        messages, is_whole = await _fetch(thread, seen)
        if not messages:  # it may just be that the bot was not allowed to see them
            return 0

        oldest = 0 if is_whole else messages[0].id
        if gone := {id for id in anchored if id >= oldest} - {message.id for message in messages}:
            await self._dispatcher.delete(guild, thread.id, gone, purge=len(gone) >= PURGE_SIZE)
        past = [message for message in messages if before is None or message.id < before]
        for message in past:
            if message.id in anchored:
                await self._dispatcher.edit(guild, message)
            elif interrupted and self._is_part_of_a_reply(message, seen):
                # It was posted just before a crash, and never put on record.
                await self._bot.sender.remove(thread, Anchor(message.id, thread.id, message.webhook_id))
            elif (
                message.id > seen
                and self._dispatcher.matters(message)
                and not await self._dispatcher.take(session, message)
            ):
                await self._dispatcher.take_stray(session, message.id, missed=True)
        last = past[-1].id if past else 0
        await engine.threads.mark_seen(guild, thread.id, last)
        del self._unread_since[thread.id, session.id]
        if (now := await engine.threads.session(guild, thread.id)) and now.title:
            self._bot.frontend.retitle(now)
        return last

    def _is_part_of_a_reply(self, message: discord.Message, seen: int) -> bool:
        """Only a reply's last part has buttons, but nothing else of ours goes through a channel's webhook."""
        is_in_character = message.webhook_id not in (None, self._bot.application_id)
        is_part = buttons.is_reply(message) or (is_in_character and message.id > seen)
        return is_part and self._bot.sender.is_ours(message)


async def _fetch(thread: discord.Thread, seen: int) -> tuple[list[discord.Message], bool]:
    """Oldest first: the last hundred, and all after `seen`. The flag says whether that is all that the thread holds."""
    messages = page = [message async for message in thread.history(limit=WINDOW)]
    while len(page) == WINDOW and page[-1].id > seen:
        page = [message async for message in thread.history(limit=WINDOW, before=page[-1])]
        messages = messages + page
    return messages[::-1], 0 < len(page) < WINDOW
