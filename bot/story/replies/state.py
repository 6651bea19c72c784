"""What is going on in a session at this moment. None of it is stored."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Collection, Coroutine, Iterable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

from cachetools import TTLCache

from bot.errors import StaleError
from bot.records import ReplyKind, Session
from bot.story.frontend import ReplyView
from bot.story.messages import ReplyVersion
from bot.story.prompt.builder import Prompt
from bot.tasks import cancel

QUIET_SECONDS = 2.0
QUIET_TIMEOUT_SECONDS = 20.0
TYPING_SECONDS = 10.0  # how long Discord shows one sign of typing


@dataclass(frozen=True, slots=True)
class ReplyRequest:
    """A reply that a member has asked for, by posting or explicitly."""

    member: int
    kind: ReplyKind = ReplyKind.ANSWER
    explicit: bool = False
    version: ReplyVersion | None = None  # of the reply to reroll or continue
    direction: str = ""
    speaker: int | None = None  # the cast member who was asked for
    is_follow_up: bool = False  # another character has just answered the same posts


class ReplyAttempt:
    """One try at a request. Only its call to the model is ever cancelled, so saving and showing always complete."""

    def __init__(self, request: ReplyRequest, *, may_restart: bool) -> None:
        self.request = request
        self.may_restart = may_restart  # it may start over for a new post
        self.message = 0
        self.view: ReplyView | None = None
        self.prompt: Prompt | None = None
        self.text = ""
        self.has_next_speaker = False
        self.stopped = self.interrupted = self.written = False
        self._call: asyncio.Task[None] | None = None

    @property
    def yields_to_posts(self) -> bool:
        return self.may_restart and self.request.kind is ReplyKind.ANSWER and not (self.view and self.view.visible)

    async def run(self, call: Coroutine[Any, Any, None]) -> None:
        """Run the call to the model until it ends, or is stopped or interrupted."""
        self._call = asyncio.create_task(call)
        try:
            if not (self.stopped or self.interrupted):
                await asyncio.wait([self._call])
        finally:
            if not self._call.done():
                await cancel(self._call)
        if not self._call.cancelled():
            self._call.result()

    def stop(self) -> None:
        """End the call, and keep the text so far."""
        self.stopped = True
        self._cancel()

    def interrupt(self) -> None:
        """End the call, drop its text, and have the reply start over."""
        self.interrupted = True
        self._cancel()

    def _cancel(self) -> None:
        if self._call and not self._call.cancelling():
            self._call.cancel()


class ReplyState:
    """One session's request for a reply, and its attempt at one."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.reply_lock = asyncio.Lock()  # held by whoever is changing a reply on screen
        self.request: ReplyRequest | None = None
        self.attempt: ReplyAttempt | None = None
        self.runner: asyncio.Task[None] | None = None
        self.company: Collection[int] = ()  # the players whose typing is waited for
        self.quiet_at = 0.0
        self.deadline: float | None = None
        self.woken = asyncio.Event()

    def require_idle(self) -> None:
        if self.request or (self.attempt and not self.attempt.written):
            raise StaleError("A reply is being written. Try again once it has finished.")


class ReplyStates:
    """Every session's state, and the reasons for which a reply waits."""

    def __init__(self) -> None:
        self._reply_states: WeakValueDictionary[str, ReplyState] = WeakValueDictionary()
        self._typing: TTLCache[tuple[int | None, int], float] = TTLCache(10_000, TYPING_SECONDS)
        # By thread and post: until when replies wait for a proxy to replace that post.
        self._holds: TTLCache[int | None, dict[int, float]] = TTLCache(10_000, QUIET_TIMEOUT_SECONDS)
        self._catching_up: Counter[int | None] = Counter()  # by thread

    def of(self, session: Session) -> ReplyState:
        """A session's state, which lasts for as long as something refers to it."""
        state = self._reply_states.setdefault(session.id, ReplyState(session))
        state.session = session
        return state

    def typing(self, thread: int, member: int) -> None:
        self._typing[thread, member] = time.monotonic() + TYPING_SECONDS

    def posted(self, session: Session, member: int | None) -> None:
        """Note that a member is no longer typing."""
        if member and self._typing.pop((session.thread, member), None):
            self._wake(session.thread)

    def hold(self, thread: int, post: int, seconds: float) -> None:
        """Let no reply begin in that thread for so long, or until that post is released."""
        now = time.monotonic()
        running = {id: until for id, until in self._holds.get(thread, {}).items() if until > now}
        self._holds[thread] = running | {post: now + seconds}

    def release(self, thread: int, posts: Iterable[int]) -> None:
        """End the holds of these posts, and wake the reply that waits for them."""
        holds = self._holds.get(thread)
        if not holds:
            return
        for post in posts:
            holds.pop(post, None)
        self._wake(thread)

    @contextmanager
    def catching_up(self, thread: int) -> Iterator[None]:
        """Let no reply begin in that thread meanwhile, because the front end is taking in what it has missed."""
        self._catching_up[thread] += 1
        try:
            yield
        finally:
            self._catching_up -= Counter([thread])
            self._wake(thread)

    async def wait_for_quiet(self, state: ReplyState) -> bool:
        """Wait until the players have fallen quiet. False if the wait has timed out instead."""
        state.deadline = deadline = state.deadline or time.monotonic() + QUIET_TIMEOUT_SECONDS
        while True:
            typing = (self._typing.get((state.session.thread, member), 0.0) for member in state.company)
            holds = self._holds.get(state.session.thread, {}).values()
            wait = min(deadline, max([state.quiet_at, *typing, *holds])) - time.monotonic()
            if wait <= 0 and not self._catching_up[state.session.thread]:
                return time.monotonic() < deadline
            state.woken.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(state.woken.wait(), wait if wait > 0 else None)

    def restart_reply_after(self, session: Session, message: int) -> None:
        """Have a reply start over if it is being written from that message, which has changed."""
        state = self._reply_states.get(session.id)
        if state and state.attempt and state.attempt.message >= message:
            state.attempt.interrupt()

    @asynccontextmanager
    async def paused(self, sessions: Iterable[Session]) -> AsyncIterator[None]:
        """Let nothing be written in these sessions meanwhile. What was being written starts over afterwards."""
        async with AsyncExitStack() as reply_locks:
            by_id = {session.id: session for session in sessions}
            # Always in the same order, so that two callers cannot wait for each other.
            reply_states = [self.of(by_id[id]) for id in sorted(by_id)]
            for state in reply_states:
                if state.attempt:
                    state.attempt.interrupt()
                await reply_locks.enter_async_context(state.reply_lock)
            yield

    def _wake(self, thread: int | None) -> None:
        for state in self._reply_states.values():
            if state.session.thread == thread:
                state.woken.set()
