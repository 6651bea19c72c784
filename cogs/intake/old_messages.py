"""Looks for missed edits and deletions among a story's older messages, in every thread that it has been in."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, suppress

import discord
from cachetools import LRUCache

from bot.errors import StorageError
from bot.locks import LockPerKey
from bot.records import Session
from bot.story.engine import Engine
from bot.tasks import Tasks
from cogs.delivery.errors import CALL_ERRORS
from cogs.intake.catch_up import CatchUp

log = logging.getLogger(__name__)

PAUSE_SECONDS = 0.5  # between the pages that are read in the background, for all stories together

TasksByThread = dict[int, asyncio.Task[None]]


class OldMessageChecks:
    """Checks what a story's prompt quotes at once, and the rest slowly. Replies wait only for the first.

    Each page is read under its thread's lock, so that it never undoes a newer event.
    """

    def __init__(
        self, client: discord.Client, engine: Engine, background: Tasks, catch_up: CatchUp, locks: LockPerKey[int]
    ) -> None:
        self._client = client
        self._engine = engine
        self._background = background
        self._catch_up = catch_up
        self._locks = locks
        self._pause = asyncio.Lock()
        self._checked: LRUCache[str, int] = LRUCache(20_000)  # sessions that need no new check, with their servers
        self._verbatim_tasks: TasksByThread = {}  # by the session's thread
        self._background_tasks: TasksByThread = {}

    def start(self, session: Session, thread: int, checked_from: int) -> None:
        """Check the story in that thread, whose messages from the id `checked_from` on need no check.

        Nothing is done if no event has been missed since its last check began.
        """
        if session.id in self._checked:
            return
        self._checked[session.id] = session.guild
        replies_held = ExitStack()
        replies_held.enter_context(self._engine.reply_states.catching_up(thread))
        self._run(self._verbatim_tasks, thread, lambda: self._check(session, checked_from, verbatim=True))
        self._verbatim_tasks[thread].add_done_callback(lambda _: replies_held.close())
        self._run(self._background_tasks, thread, lambda: self._check(session, checked_from, verbatim=False))

    async def wait_for_verbatim(self, thread: int) -> None:
        task = self._verbatim_tasks.get(thread)
        if task:
            await asyncio.wait([task])

    def mark_behind(self, guild: int | None) -> None:
        """Have the stories of that server, or of all, checked again when they are next used."""
        for session, home in list(self._checked.items()):
            if guild in (None, home):
                del self._checked[session]

    def _run(self, tasks: TasksByThread, thread: int, check: Callable[[], Awaitable[None]]) -> None:
        """Run a check after the one that is under way, which may have read past what has been missed since."""
        earlier = tasks.get(thread)

        async def run() -> None:
            try:
                if earlier:
                    await asyncio.wait([earlier])
                await check()
            finally:
                if tasks[thread] is asyncio.current_task():
                    del tasks[thread]

        tasks[thread] = self._background.start(run())

    async def _check(self, session: Session, checked_from: int, *, verbatim: bool) -> None:
        try:
            tracked = await self._engine.edits.tracked_by(session, verbatim=verbatim)
            if session.thread in tracked:
                tracked[session.thread] = [id for id in tracked[session.thread] if id < checked_from]
            for thread, ids in tracked.items():
                with suppress(discord.NotFound, discord.Forbidden):  # a story outlives a deleted or hidden thread
                    await self._check_thread(session, thread, ids, slowly=not verbatim)
        except (*CALL_ERRORS, StorageError) as error:
            log.warning("Session %s could not be checked against its threads: %s", session.id, type(error).__name__)
            self._checked.pop(session.id, None)  # so that its next use tries again

    async def _check_thread(self, session: Session, thread_id: int, ids: list[int], *, slowly: bool) -> None:
        """Read backwards. Each page ends at the newest of `ids` that is left, so stretches without any are skipped."""
        if not ids:
            return
        thread = self._client.get_channel(thread_id) or await self._client.fetch_channel(thread_id)
        assert isinstance(thread, discord.Thread), "only a thread shows turns"
        while ids:
            if slowly:
                async with self._pause:
                    await asyncio.sleep(PAUSE_SECONDS)
            async with self._locks[thread_id]:
                first = await self._catch_up.check_page(session, thread, ids[-1])
            ids = [id for id in ids if id < first]
