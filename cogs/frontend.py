"""Discord as the front end in which the engine shows a story."""

import asyncio
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

import discord
from cachetools import LRUCache

from bot.records import Anchor, Message, Session, Thread
from bot.remedies import with_remedy
from bot.story.frontend import (
    Compacted,
    Failure,
    Naming,
    Notice,
    PictureUnseen,
    ReplyView,
    SaveAnchors,
    SummaryFailed,
    Withdrawn,
)
from bot.story.titles import digest
from bot.tasks import Tasks
from bot.text import counted, excerpt, join_names
from cogs.delivery.errors import ClosedError, DeliveryError, GoneError
from cogs.delivery.limits import THREAD_NAME_LENGTH
from cogs.delivery.sender import Sender, Voice
from cogs.threads.operations import DiscordThreads
from cogs.ui import buttons, session_cards
from cogs.ui.markup import alert, plain
from cogs.ui.remedies import REMEDIES

log = logging.getLogger(__name__)

WAITING_SIGN_SECONDS = 1.0
WAITING = "-# Many stories are being told at once. This one is waiting its turn."
UNSEEN = "-# {name}, the story has only the name of a picture of yours. {reason}"
AWAITED = "-# Waiting for {names}. `/go` moves on now."
AWAITED_NAMES = 20  # so many fit in a message


class DiscordFrontend:
    """Shows replies, notices and titles in a session's thread."""

    def __init__(self, client: discord.Client, threads: DiscordThreads, sender: Sender, background: Tasks) -> None:
        self._client = client
        self._threads = threads
        self._sender = sender
        self._background = background
        # A name is on record only once the thread has it, and the next title can come sooner than that.
        self._names_asked: LRUCache[tuple[int, str], bool] = LRUCache(1000)
        self._round_texts: LRUCache[int, str] = LRUCache(1000)  # by the id of the line that has it
        self._redos: LRUCache[int, tuple[int, Anchor]] = LRUCache(1000)  # by thread: the undone reply, and its notice

    async def require_open(self, session: Session) -> None:
        await self._sender.open(await self._thread(session))

    def allows_mature(self, session: Session) -> bool:
        channel = self._client.get_channel(session.channel)
        return isinstance(channel, discord.TextChannel | discord.ForumChannel) and channel.is_nsfw()

    async def open_reply(
        self, session: Session, message: Message, portrait_url: str | None, anchors: Sequence[Anchor], save: SaveAnchors
    ) -> ReplyView:
        def controls(finished: Message | None) -> discord.ui.View:
            return buttons.under_reply(finished) if finished else buttons.while_writing(message.id)

        thread = await self._thread(session)
        if thread.id in self._redos and self._redos[thread.id][0] < message.id:  # the story has moved on
            self._background.start(self._sender.remove(thread, self._redos.pop(thread.id)[1]))
        voice = Voice(message.speaker, portrait_url)
        return self._sender.reply_view(thread, voice, anchors, save, controls)

    async def notify(self, session: Session, notice: Notice) -> None:
        post = self._threads.post
        try:
            match notice:
                case Failure(reason, kind, message, remedy):
                    text = with_remedy(reason, remedy, REMEDIES)
                    retry = buttons.view_of(buttons.StoryButton("Retry", session.id, kind, message))
                    await post(await self._thread(session), alert(text), view=retry)
                case Withdrawn(message):
                    redo = buttons.view_of(buttons.StoryButton("Redo", message))
                    shown = await post(await self._thread(session), "-# The reply was undone.", view=redo)
                    self._redos[shown.channel.id] = message, Anchor(shown.id, shown.channel.id)
                case SummaryFailed(advice, remedy) if thread := self._threads.active(session):
                    await post(thread, alert(with_remedy(advice, remedy, REMEDIES)))
                case Compacted(by_itself=True) if thread := self._threads.active(session):
                    read = buttons.view_of(buttons.StoryButton("Read", session.id, notice.first, notice.last))
                    line = f"-# {counted(notice.messages, 'earlier message')} became a summary. The originals are kept."
                    await post(thread, line, view=read, silent=True)
                case PictureUnseen(speaker, reason) if thread := self._threads.active(session):
                    await post(thread, UNSEEN.format(name=plain(speaker) or "Game master", reason=reason))
                case Compacted() if thread := self._threads.active(session):
                    await post(thread, embed=session_cards.compaction(notice))
        except (DeliveryError, discord.HTTPException) as error:
            log.warning("Session %s could not be told of a %s: %s", session.id, type(notice).__name__, error)

    async def show_awaited(self, session: Session, names: Sequence[str], line: int | None) -> int | None:
        """The line names characters and mentions nobody. A thread that is archived or locked is left as it is."""
        thread = self._threads.active(session)
        if not thread or thread.locked:
            return line
        text = AWAITED.format(names=join_names([plain(name, 80) for name in names[:AWAITED_NAMES]]))
        try:
            if names:
                return await self._write_round_line(thread, text, line)
            if line:
                await self._sender.remove(thread, Anchor(line, thread.id))
        except (DeliveryError, discord.HTTPException) as error:
            log.warning("Session %s could not be told who is awaited: %s", session.id, error)
            return line if names else None
        return None

    @contextmanager
    def waiting(self, session: Session) -> Iterator[None]:
        admitted = asyncio.Event()
        self._background.start(self._show_waiting(session, admitted))
        try:
            yield
        finally:
            admitted.set()

    def remove_controls(self, session: Session, anchor: Anchor) -> None:
        if thread := self._threads.active(session):
            self._sender.remove_buttons(thread, anchor)

    def restore_controls(self, session: Session, message: Message, anchor: Anchor) -> None:
        if thread := self._threads.active(session):
            self._sender.set_buttons(thread, anchor, buttons.under_reply(message))

    def retitle(self, session: Session, naming: Naming) -> None:
        self._background.start(self._rename_threads(session, naming))

    async def _thread(self, session: Session) -> discord.Thread:
        if not (thread := await self._threads.find(session)):
            raise GoneError
        return thread

    async def _write_round_line(self, thread: discord.Thread, text: str, line: int | None) -> int:
        """Give the line that text, or post it if there is none or someone has deleted it."""
        if line and self._round_texts.get(line) != text:
            try:
                await thread.get_partial_message(line).edit(content=text)
            except discord.NotFound:
                line = None
        line = line or (await self._threads.post(thread, text, silent=True)).id
        self._round_texts[line] = text
        return line

    async def _show_waiting(self, session: Session, admitted: asyncio.Event) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(admitted.wait(), WAITING_SIGN_SECONDS)
        if not admitted.is_set() and (thread := self._threads.active(session)):
            with suppress(ClosedError, discord.NotFound):
                sign = await self._threads.post(thread, WAITING)
                await admitted.wait()
                await sign.delete()

    async def _rename_threads(self, session: Session, naming: Naming) -> None:
        """Archived threads, and those that the session has left, are renamed too: the old title may be erased words."""
        name = excerpt(naming.title, THREAD_NAME_LENGTH)
        for record in naming.threads:
            located = replace(session, thread=record.id)
            thread = self._threads.active(located)
            if not thread and record.name_digest not in (None, digest(name)):
                with suppress(discord.Forbidden):
                    thread = await self._threads.find(located)
            if thread and self._is_named_by_bot(thread, record):
                self._names_asked[thread.id, digest(name)] = True
                self._sender.rename(thread, name, partial(naming.save, thread.id, name))

    def _is_named_by_bot(self, thread: discord.Thread, record: Thread) -> bool:
        current = digest(thread.name)
        return record.name_digest == current or (thread.id, current) in self._names_asked
