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
from bot.story.engine import Engine
from bot.story.frontend import Compacted, Failure, Notice, ReplyView, SaveAnchors, SummaryFailed, Withdrawn
from bot.story.sessions.threads import digest
from bot.tasks import Tasks
from cogs.delivery.errors import ClosedError, DeliveryError, GoneError
from cogs.delivery.sender import Sender, Voice
from cogs.intake.queue import Intake
from cogs.threads.names import thread_name
from cogs.threads.operations import DiscordThreads
from cogs.ui import buttons, session_cards
from cogs.ui.markup import alert

log = logging.getLogger(__name__)

WAITING_SIGN_SECONDS = 1.0
WAITING = "-# Many stories are being told at once. This one is waiting its turn."


class DiscordFrontend:
    """Shows replies, notices and titles in a session's thread."""

    _engine: Engine
    _intake: Intake

    def __init__(self, client: discord.Client, threads: DiscordThreads, sender: Sender, background: Tasks) -> None:
        self._client = client
        self._threads = threads
        self._sender = sender
        self._background = background
        # A name is on record only once the thread has it, and the next title can come sooner than that.
        self._names_asked: LRUCache[tuple[int, str], bool] = LRUCache(1000)
        self._redos: LRUCache[int, tuple[int, Anchor]] = LRUCache(1000)  # by thread: the undone reply, and its notice

    def attach(self, engine: Engine, intake: Intake) -> None:
        """Take the two collaborators that cannot come first, because each is made with the front end."""
        self._engine = engine
        self._intake = intake

    async def prepare(self, session: Session) -> bool:
        thread = await self._thread(session)
        await self._sender.open(thread)
        await self._intake.catch_up(thread)
        return thread.is_nsfw()

    def allows_mature(self, session: Session) -> bool:
        channel = self._client.get_channel(session.channel)
        return isinstance(channel, discord.TextChannel | discord.ForumChannel) and channel.is_nsfw()

    async def open_reply(
        self, session: Session, message: Message, anchors: Sequence[Anchor], save: SaveAnchors
    ) -> ReplyView:
        def controls(finished: Message | None) -> discord.ui.View:
            return buttons.under_reply(finished) if finished else buttons.while_writing(message.id)

        thread = await self._thread(session)
        if thread.id in self._redos and self._redos[thread.id][0] < message.id:  # the story has moved on
            self._background.start(self._sender.remove(thread, self._redos.pop(thread.id)[1]))
        place = await self._engine.threads.get(session.guild, thread.id)
        voice = Voice(message.speaker, place.portrait_url if place else None)
        return self._sender.reply_view(thread, voice, anchors, save, controls)

    async def notify(self, session: Session, notice: Notice) -> None:
        post = self._threads.post
        try:
            match notice:
                case Failure(reason, task, message):
                    retry = buttons.view_of(buttons.StoryButton("Retry", session.id, task, message))
                    await post(await self._thread(session), alert(reason), view=retry)
                case Withdrawn(message):
                    redo = buttons.view_of(buttons.StoryButton("Redo", message))
                    shown = await post(await self._thread(session), "-# The reply was undone.", view=redo)
                    self._redos[shown.channel.id] = message, Anchor(shown.id, shown.channel.id)
                case SummaryFailed(advice) if thread := await self._thread_by_now(session):
                    await post(thread, alert(advice))
                case Compacted() if thread := await self._thread_by_now(session):
                    await post(thread, embed=session_cards.compaction(notice))
        except (DeliveryError, discord.HTTPException) as error:
            log.warning("Session %s could not be told of a %s: %s", session.id, type(notice).__name__, error)

    @contextmanager
    def waiting(self, session: Session) -> Iterator[None]:
        admitted = asyncio.Event()
        self._background.start(self._show_waiting(session, admitted))
        try:
            yield
        finally:
            admitted.set()

    def retire(self, session: Session, anchor: Anchor) -> None:
        if thread := self._threads.active(session):
            self._sender.remove_buttons(thread, anchor)

    def revive(self, session: Session, message: Message, anchor: Anchor) -> None:
        if thread := self._threads.active(session):
            self._sender.set_buttons(thread, anchor, buttons.under_reply(message))

    def retitle(self, session: Session) -> None:
        self._background.start(self._rename_threads(session))

    async def _thread(self, session: Session) -> discord.Thread:
        if not (thread := await self._threads.find(session)):
            raise GoneError
        return thread

    async def _thread_by_now(self, session: Session) -> discord.Thread | None:
        """During slow work a session may have moved, or left its thread to another."""
        now = await self._engine.threads.session(session.guild, session.thread) if session.thread else None
        return self._threads.active(now) if now and now.id == session.id else None

    async def _show_waiting(self, session: Session, admitted: asyncio.Event) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(admitted.wait(), WAITING_SIGN_SECONDS)
        if not admitted.is_set() and (thread := self._threads.active(session)):
            with suppress(ClosedError, discord.NotFound):
                sign = await self._threads.post(thread, WAITING)
                await admitted.wait()
                await sign.delete()

    async def _rename_threads(self, session: Session) -> None:
        """Archived threads, and those that the session has left, are renamed too: the old title may be erased words."""
        name = session.title or thread_name(session, (await self._engine.sessions.preview(session)).setup)
        for place in await self._engine.threads.of_session(session):
            located = replace(session, thread=place.id)
            thread = self._threads.active(located)
            if not thread and place.name_digest not in (None, digest(name)):
                with suppress(discord.Forbidden):
                    thread = await self._threads.find(located)
            if thread and self._is_named_by_bot(thread, place):
                self._names_asked[thread.id, digest(name)] = True
                mark_named = partial(self._engine.threads.mark_named, session.guild, thread.id, name)
                self._sender.rename(thread, name, mark_named)

    def _is_named_by_bot(self, thread: discord.Thread, place: Thread) -> bool:
        current = digest(thread.name)
        return place.name_digest == current or (thread.id, current) in self._names_asked
