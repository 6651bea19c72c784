"""Brings a story in line with its thread's history, after a time in which events were missed."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass

import discord

from bot.records import Anchor, Session
from bot.story.engine import Engine
from cogs.delivery.errors import DeliveryError
from cogs.delivery.sender import Sender
from cogs.intake.dispatch import Dispatcher
from cogs.ui import buttons

PAGE_SIZE = 100  # messages that Discord gives at once
PURGE_SIZE = 5  # so many deletions at once are taken for a purge, which can be restored
UNKNOWN_MESSAGE = 10008  # Discord's error code


@dataclass(frozen=True, slots=True)
class Progress:
    """How much of a thread needs no reading, in message ids."""

    checked_from: int = 0  # edits and deletions are known from here on
    received_to: int = 0  # the messages up to here came from the history, so their events are ignored


class CatchUp:
    """Reads a thread's history, and dispatches what has been missed. Callers hold the thread's lock."""

    def __init__(self, client: discord.Client, engine: Engine, sender: Sender, dispatcher: Dispatcher) -> None:
        self._client = client
        self._engine = engine
        self._sender = sender
        self._dispatcher = dispatcher
        # By thread and session: where a read began that has not succeeded. Later posts may have been stored since.
        self._unread_since: dict[tuple[int, str], int] = {}

    async def read_latest(self, session: Session, thread: discord.Thread, before: int | None) -> Progress:
        """Take in the posts that were missed, up to the id `before`, and the changes to the latest page."""
        guild = session.guild
        reply_was_cut_off = False
        with suppress(DeliveryError):
            reply_was_cut_off = await self._engine.replies.resume(session)
        record = await self._engine.threads.get(guild, thread.id)
        if not record:
            return Progress()
        seen = self._unread_since.setdefault((thread.id, session.id), record.seen)
        if not thread.permissions_for(thread.guild.me).read_message_history:
            return Progress()
        # Before the history, so that a message which is posted meanwhile cannot seem to have been deleted.
        tracked = await self._engine.edits.tracked_in(guild, thread.id)
        messages, first = await _fetch_back_to(thread, seen)
        if not messages:  # it may just be that the bot was not allowed to see them
            return Progress()

        missed = [message for message in messages if message.id > seen and self._dispatcher.is_relevant(message)]
        await self._delete_absent(thread, {id for id in tracked if id >= first}, messages, missed)
        past = [message for message in messages if before is None or message.id < before]
        await self._dispatcher.drop_removed_files(guild, past)
        for message in past:
            if message.id in tracked:
                await self._check_for_edit(session, message)
            elif reply_was_cut_off and self._is_part_of_a_reply(message, seen):
                # It was posted just before a crash, and never stored.
                await self._sender.remove(thread, Anchor(message.id, thread.id, message.webhook_id))
            elif message.id > seen and self._dispatcher.is_relevant(message):
                await self._receive(session, message)

        last = past[-1].id if past else 0
        await self._engine.threads.mark_seen(guild, thread.id, last)
        del self._unread_since[thread.id, session.id]
        updated = await self._engine.threads.session(guild, thread.id)
        if updated and updated.title:
            await self._engine.titles.show(updated)
        return Progress(checked_from=first, received_to=last)

    async def check_page(self, session: Session, thread: discord.Thread, last: int) -> int:
        """Take in the changes to the page that ends at the id `last`. Return the id at which that page begins."""
        tracked = await self._engine.edits.tracked_in(session.guild, thread.id)
        page = await fetch_page(thread, before=discord.Object(last + 1))
        # An empty page is also what Discord gives to a bot that may not read the history.
        if not page and not await _is_deleted(thread, last):
            return 0
        first = _start_of(page)
        await self._delete_absent(thread, {id for id in tracked if first <= id <= last}, page)
        await self._dispatcher.drop_removed_files(session.guild, page)
        for message in reversed(page):
            if message.id in tracked:
                await self._check_for_edit(session, message)
        return first

    async def _receive(self, session: Session, message: discord.Message) -> None:
        if not await self._dispatcher.receive(session, message):
            await self._dispatcher.receive_stray(session, message.id, missed=True)

    async def _check_for_edit(self, session: Session, message: discord.Message) -> None:
        """`session` is as it was before catching up, so the bot was still listening when it was last used."""
        if message.edited_at:
            probably_known = message.edited_at.timestamp() < session.used_at
            await self._dispatcher.edit(session.guild, message, probably_known=probably_known)

    async def _delete_absent(
        self,
        thread: discord.Thread,
        expected: Collection[int],
        found: Sequence[discord.Message],
        missed: Sequence[discord.Message] = (),
    ) -> None:
        absent = set(expected) - {message.id for message in found}
        if absent:
            purge = len(absent) >= PURGE_SIZE
            await self._dispatcher.delete(thread.guild.id, thread.id, absent, purge=purge, missed=missed)

    def _is_part_of_a_reply(self, message: discord.Message, seen: int) -> bool:
        """Only a reply's last part has buttons, but nothing else of ours goes through a channel's webhook."""
        is_in_character = message.webhook_id not in (None, self._client.application_id)
        is_part = buttons.is_reply(message) or (is_in_character and message.id > seen)
        return is_part and self._sender.is_ours(message)


async def _fetch_back_to(thread: discord.Thread, seen: int) -> tuple[list[discord.Message], int]:
    """Fetch the latest page and all after the id `seen`, oldest first. Also return the id at which they begin."""
    page = await fetch_page(thread)
    messages = list(page)
    while len(page) == PAGE_SIZE and page[-1].id > seen:
        page = await fetch_page(thread, before=page[-1])
        messages += page
    messages.reverse()
    if messages and not page:  # the bot may have lost the right to read on
        return messages, messages[0].id
    return messages, _start_of(page)


async def fetch_page(thread: discord.Thread, before: discord.abc.Snowflake | None = None) -> list[discord.Message]:
    """Fetch one page, newest first."""
    return [message async for message in thread.history(limit=PAGE_SIZE, before=before)]


def _start_of(page: Sequence[discord.Message]) -> int:
    """Return the id from which on a page holds every message. One that is not full reaches the thread's start."""
    return page[-1].id if len(page) == PAGE_SIZE else 0


async def _is_deleted(thread: discord.Thread, id: int) -> bool:
    try:
        await thread.fetch_message(id)
    except discord.NotFound as error:
        return error.code == UNKNOWN_MESSAGE
    return False
