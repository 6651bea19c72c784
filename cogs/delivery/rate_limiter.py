"""Admits calls so that none meets a rate limit: the urgent ones first, and the servers in turn."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Self
from weakref import WeakSet, WeakValueDictionary


class Priority(IntEnum):
    """Which calls go first when a limit is near."""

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
        self.reservations: WeakSet[object] = WeakSet()  # replies that will need a call for their final text

    def admits(self, priority: Priority) -> bool:
        """Whether there is room for a call, after what is kept free for those of a higher priority."""
        kept_free = 0 if priority is Priority.URGENT else min(len(self.reservations), self.limit.reserve)
        if priority is Priority.IDLE:
            kept_free = max(kept_free, self.limit.spare)
        return not self.pauses and self.used + kept_free < self.limit.calls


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
        """Give the room back: at once if no call was made, or else when the limit's period has passed."""
        for window in self.windows:
            asyncio.get_running_loop().call_later(window.limit.seconds if self.spent else 0, self._free, window)

    def _free(self, window: Window) -> None:
        window.used -= 1
        self._rate_limiter.wake()


@dataclass(slots=True)
class Ticket:
    """A call that is waiting for its permit."""

    priority: Priority
    turn: int
    guild: int | None
    windows: Sequence[Window]
    permit: asyncio.Future[Permit] = field(default_factory=asyncio.Future)


class RateLimiter:
    """Gives out permits for calls, by priority and then by turn."""

    def __init__(self) -> None:
        self._windows: WeakValueDictionary[tuple[Limit, int], Window] = WeakValueDictionary()
        self._queue: list[Ticket] = []
        self._last_turn = dict.fromkeys(Priority, 0)
        self._dispatch_is_due = False

    def window(self, limit: Limit, key: int = 0) -> Window:
        """The use of a limit by the thread, webhook or channel with that id, or by the whole bot."""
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
        """Admit nothing for that long, because Discord has said so."""

        def resume() -> None:
            window.pauses -= 1
            self.wake()

        window.pauses += 1
        asyncio.get_running_loop().call_later(seconds, resume)

    def wake(self) -> None:
        """Look soon for waiting calls that can go now."""
        if self._queue and not self._dispatch_is_due:
            self._dispatch_is_due = True
            asyncio.get_running_loop().call_soon(self._dispatch)

    def _next_turn(self, priority: Priority, guild: int | None) -> int:
        """A new call's place in the queue: behind its own server's calls only, so that a backlog delays no other."""
        own = (ticket.turn for ticket in self._queue if ticket.guild == guild and ticket.priority is priority)
        return max([self._last_turn[priority], *own]) + 1

    def _dispatch(self) -> None:
        self._dispatch_is_due = False
        self._queue.sort(key=lambda ticket: (ticket.priority, ticket.turn))
        full: set[Window] = set()  # one that has refused a call will refuse those that wait behind it
        for ticket in self._queue:
            if ticket.permit.done() or not full.isdisjoint(ticket.windows):
                continue
            full.update(window for window in ticket.windows if not window.admits(ticket.priority))
            if full.isdisjoint(ticket.windows):
                self._last_turn[ticket.priority] = max(self._last_turn[ticket.priority], ticket.turn)
                ticket.permit.set_result(Permit(self, ticket.windows))
        self._queue = [ticket for ticket in self._queue if not ticket.permit.done()]
