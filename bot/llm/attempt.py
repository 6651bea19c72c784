"""One call to a model: its text as it grows, and whether it ended as a usable reply."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing

from bot.llm.failures import AttemptError, Fault
from bot.llm.finish import Finish
from bot.llm.metering import Meter
from bot.llm.reasoning import ReasoningFilter
from bot.llm.request import Completion, Request
from bot.llm.route import Route
from bot.llm.stream import Delta
from bot.llm.tokens import count_tokens
from bot.records import Usage

USAGE_TIMEOUT_SECONDS = 2  # how long a finished reply waits for its token counts
TIMER_PRECISION = 0.01
FAULT_BY_FINISH = {
    None: Fault.CUT,
    Finish.FAILED: Fault.CUT,
    Finish.FILTERED: Fault.FILTERED,
    Finish.WINDOW_FULL: Fault.OVERFLOW,
}


class ModelCall:
    """Reads one stream to its end. It is used once."""

    def __init__(
        self, route: Route, request: Request, reasoning_allowance: int, on_text: Callable[[str], object] | None
    ) -> None:
        self._route = route
        self._request = request
        self._on_text = on_text
        self._filter = ReasoningFilter(expect_unopened=route.starts_in_reasoning)
        self._meter = Meter(route, request, reasoning_allowance)
        self._may_overrun = reasoning_allowance > 0 or route.limit_name is None
        self._measure_at = request.max_tokens  # the text is counted again at this many characters
        self._visible = ""
        self._reasoned = False
        self._finish: Finish | None = None
        self._refused = False

    async def run(self, stream: AsyncGenerator[Delta], timeout: float) -> Completion:
        """Raises AttemptError, or whatever `on_text` raises. `timeout` is the longest wait for new text."""
        answered = False
        # litellm's own timeout is reset by keep-alive comments.
        timer = asyncio.timeout(timeout)
        try:
            async with timer, aclosing(stream):
                async for delta in stream:
                    answered = True
                    if self._filter.ended and delta.text:
                        break  # the model is writing on past the end of its turn
                    self._take(delta)
                    if (delta.text or delta.reasoning or delta.finish) and not timer.expired():
                        wait = min(timeout, USAGE_TIMEOUT_SECONDS) if self._finish else timeout
                        _extend(timer, wait)
                    if self._overran():
                        self._finish = Finish.TOKEN_LIMIT
                        break
        except TimeoutError:
            if not timer.expired():
                raise  # from `on_text`
            if not self._finish:
                raise AttemptError(Fault.STALLED) from None
        except AttemptError as error:
            self._refused = not answered and error.fault is not Fault.STALLED
            if not self._finish:
                raise
        return self._conclude()

    def settle(self) -> Usage | None:
        """What may have been billed, however the call ended. None for a call that was refused."""
        if self._refused:
            return None
        return self._meter.settle()

    def _take(self, delta: Delta) -> None:
        self._meter.record(delta)
        if delta.reasoning:
            self._reasoned = True
            self._filter.expect_unopened = False  # the server has already split the reasoning off
        if delta.text:
            self._show(self._filter.feed(delta.text))
        if self._filter.ended:
            self._finish = Finish.WHOLE
        self._finish = self._finish or delta.finish

    def _show(self, text: str) -> None:
        if text != self._visible:
            self._visible = text
            if self._on_text:
                self._on_text(text)

    def _overran(self) -> bool:
        """Whether the visible text has reached the request's limit, which the provider was not told to keep."""
        if not self._may_overrun or self._finish or len(self._visible) < self._measure_at:
            return False
        spare = self._request.max_tokens - count_tokens(self._visible)
        self._measure_at = len(self._visible) + spare
        return spare <= 0

    def _conclude(self) -> Completion:
        """Judge the reply, and teach the route how its model reasons."""
        if self._finish in FAULT_BY_FINISH:
            raise AttemptError(FAULT_BY_FINISH[self._finish])
        cut_off = self._finish is Finish.TOKEN_LIMIT
        text = self._filter.finish(cut_off=cut_off)

        reasoned = self._reasoned or self._filter.saw_block or self._meter.reported_reasoning
        if cut_off and (reasoned or not text):
            self._route.reasons = True
        if self._filter.saw_unopened:
            self._route.starts_in_reasoning = True
        elif text:
            self._route.starts_in_reasoning = False

        if not text:
            raise AttemptError(Fault.ONLY_REASONING if cut_off else Fault.BLANK)
        self._show(text)
        return Completion(text, cut_off=cut_off)


def _extend(timer: asyncio.Timeout, seconds: float) -> None:
    """Have the timer end in about so many seconds. Moving it for every token would cost more than reading that."""
    deadline = asyncio.get_running_loop().time() + seconds
    if abs(deadline - (timer.when() or 0)) > seconds * TIMER_PRECISION:
        timer.reschedule(deadline)
