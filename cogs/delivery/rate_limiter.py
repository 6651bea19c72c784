"""Admits calls so that none meets a rate limit: the urgent ones first, and the servers in turn."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Self
from weakref import WeakSet, WeakValueDictionary


class Priority(IntEnum):
    URGENT = 0  # a reply's first and final text, and whatever the cogs ask for
    DRAFT = 1  # the texts in between
    IDLE = 2  # tidying up


@dataclass(frozen=True, slots=True)
class Limit:
    """So many calls in so many seconds."""

    name: str
    calls: int
    seconds: float
    reserve: int = 0  # the most that drafts leave free for final texts
    spare: int = 0  # what tidying up always leaves free


class Window:
    """One limit's use by one thread, webhook or channel.

    A call counts from its start until a full period after its end, because nobody knows when in between
    Discord saw it. The timer that ends the period is also what keeps an unused window in memory.
    """

    def __init__(self, limit: Limit) -> None:
        self.limit = limit
        self.used = 0
        self.pauses = 0
        self.streams: WeakSet[object] = WeakSet()  # replies that will need a call for their final text

    def admits(self, priority: Priority) -> bool:
        kept = 0 if priority is Priority.URGENT else min(len(self.streams), self.limit.reserve)
        if priority is Priority.IDLE:
            kept = max(kept, self.limit.spare)
        return not self.pauses and self.used + kept < self.limit.calls


class Permit:
    """The right to make one call. Unless it has been spent, it is handed back when its block ends."""

    def __init__(self, rate_limiter: "RateLimiter", windows: Sequence[Window]) -> None:
        self.windows = windows
        self.spent = False
        self._rate_limiter = rate_limiter
        for window in windows:
            window.used += 1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.release()

    def release(self) -> None:
        for window in self.windows:
            asyncio.get_running_loop().call_later(window.limit.seconds if self.spent else 0, self._free, window)

    def _free(self, window: Window) -> None:
        window.used -= 1
        self._rate_limiter.wake()


@dataclass(slots=True)
class Ticket:
    priority: Priority
    turn: int
    guild: int | None
    windows: Sequence[Window]
    permit: asyncio.Future[Permit] = field(default_factory=asyncio.Future)


class RateLimiter:
    def __init__(self) -> None:
        self._windows: WeakValueDictionary[tuple[Limit, int], Window] = WeakValueDictionary()
        self._queue: list[Ticket] = []
        self._served = dict.fromkeys(Priority, 0)
        self._waking = False

    def window(self, limit: Limit, key: int = 0) -> Window:
        return self._windows.get((limit, key)) or self._windows.setdefault((limit, key), Window(limit))

    async def admit(self, windows: Sequence[Window], priority: Priority, guild: int | None) -> Permit:
        """Wait until all the windows have room at once."""
        ticket = Ticket(priority, self._next_turn(priority, guild), guild, windows)
        self._queue.append(ticket)
        self.wake()
        try:
            return await ticket.permit
        except asyncio.CancelledError:
            if not ticket.permit.cancelled():
                ticket.permit.result().release()
            raise

    def spend(self, window: Window) -> Permit:
        """Count a call that does not wait."""
        permit = Permit(self, [window])
        permit.spent = True
        return permit

    def pause(self, window: Window, seconds: float) -> None:
        """Discord knows better: admit nothing for that long."""

        def resume() -> None:
            window.pauses -= 1
            self.wake()

        window.pauses += 1
        asyncio.get_running_loop().call_later(seconds, resume)

    def wake(self) -> None:
        if self._queue and not self._waking:
            self._waking = True
            asyncio.get_running_loop().call_soon(self._dispatch)

    def _next_turn(self, priority: Priority, guild: int | None) -> int:
        """A server queues behind its own calls only, so its backlog delays no other."""
        own = (t.turn for t in self._queue if t.guild == guild and t.priority is priority)
        return max([self._served[priority], *own]) + 1

    def _dispatch(self) -> None:
        self._waking = False
        self._queue.sort(key=lambda ticket: (ticket.priority, ticket.turn))
        for ticket in self._queue:
            if not ticket.permit.done() and all(window.admits(ticket.priority) for window in ticket.windows):
                self._served[ticket.priority] = max(self._served[ticket.priority], ticket.turn)
                ticket.permit.set_result(Permit(self, ticket.windows))
        self._queue = [ticket for ticket in self._queue if not ticket.permit.done()]
