"""Background work for sessions: one task each, run again when scheduled, and retried when it fails."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass

from bot.errors import NotFoundError, explain
from bot.records import Session
from bot.tasks import cancel

log = logging.getLogger(__name__)

# How long a job waits after each failure. Unless it is scheduled again, it waits IDLE_FACTOR times as long.
RETRY_SECONDS = (1, 2, 4, 8, 15, 30, 60, 60, 60)
IDLE_FACTOR = 15


@dataclass(frozen=True, slots=True)
class _Running:
    """A session's task, and the event that asks it to do its work again."""

    task: asyncio.Task[None]
    scheduled: asyncio.Event


class SessionJobs:
    """Runs one kind of work, in at most one task for each session."""

    def __init__(self, name: str, work: Callable[[Session], Awaitable[None]]) -> None:
        self._name = name
        self._work = work
        self._running: dict[str, _Running] = {}
        self._awaiting_retry: set[str] = set()

    def schedule(self, session: Session) -> None:
        """Start the session's work, or have it run again if it is running."""
        if session.id not in self._running:
            scheduled = asyncio.Event()
            task = asyncio.create_task(self._run(session, scheduled))
            self._running[session.id] = _Running(task=task, scheduled=scheduled)
        self._running[session.id].scheduled.set()

    def is_working(self, session: Session) -> bool:
        return session.id in self._running and session.id not in self._awaiting_retry

    async def cancel(self, ids: Iterable[str]) -> None:
        tasks = [self._running.pop(id).task for id in list(ids) if id in self._running]
        await cancel(*tasks)

    async def close(self) -> None:
        await self.cancel(self._running)

    async def _run(self, session: Session, scheduled: asyncio.Event) -> None:
        delays = iter(RETRY_SECONDS)
        while scheduled.is_set():
            scheduled.clear()
            try:
                await self._work(session)
            except NotFoundError:
                break
            except Exception as error:
                log.warning("%s session %s has to wait. %s", self._name, session.id, explain(error))
                delay = next(delays, None)
                if delay is None:
                    break
                await self._wait_to_retry(session, scheduled, delay)
        del self._running[session.id]

    async def _wait_to_retry(self, session: Session, scheduled: asyncio.Event, seconds: float) -> None:
        self._awaiting_retry.add(session.id)
        try:
            await asyncio.sleep(seconds)
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds * (IDLE_FACTOR - 1)):
                    await scheduled.wait()
            scheduled.set()
        finally:
            self._awaiting_retry.discard(session.id)
