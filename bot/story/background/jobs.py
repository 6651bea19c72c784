"""Background work for sessions: one task each, run again when scheduled, and retried when it fails."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress

from bot.errors import NotFoundError, explain
from bot.records import Session
from bot.tasks import cancel

log = logging.getLogger(__name__)

# The seconds that a job rests after each failure. Unless it is scheduled again, it rests IDLE_FACTOR times as long.
RESTS = (1, 2, 4, 8, 15, 30, 60, 60, 60)
IDLE_FACTOR = 15


class SessionJobs:
    """Runs one kind of work, in at most one task for each session."""

    def __init__(self, name: str, work: Callable[[Session], Awaitable[None]]) -> None:
        self._name = name
        self._work = work
        self._running: dict[str, tuple[asyncio.Task[None], asyncio.Event]] = {}
        self._resting: set[str] = set()

    def schedule(self, session: Session) -> None:
        if session.id not in self._running:
            scheduled = asyncio.Event()
            self._running[session.id] = asyncio.create_task(self._run(session, scheduled)), scheduled
        self._running[session.id][1].set()

    def is_working(self, session: Session) -> bool:
        return session.id in self._running and session.id not in self._resting

    async def cancel(self, ids: Iterable[str]) -> None:
        await cancel(*(self._running.pop(id)[0] for id in list(ids) if id in self._running))

    async def close(self) -> None:
        await self.cancel(self._running)

    async def _run(self, session: Session, scheduled: asyncio.Event) -> None:
        rests = iter(RESTS)
        while scheduled.is_set():
            scheduled.clear()
            try:
                await self._work(session)
            except NotFoundError:
                break
            except Exception as error:
                log.warning("%s session %s has to wait. %s", self._name, session.id, explain(error))
                if (rest := next(rests, None)) is None:
                    break
                await self._rest(session, scheduled, rest)
        del self._running[session.id]

    async def _rest(self, session: Session, scheduled: asyncio.Event, seconds: float) -> None:
        self._resting.add(session.id)
        try:
            await asyncio.sleep(seconds)
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds * (IDLE_FACTOR - 1)):
                    await scheduled.wait()
            scheduled.set()
        finally:
            self._resting.discard(session.id)
