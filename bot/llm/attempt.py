"""One try at a reply: its text as it grows, the verdict on it, and what it cost."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from typing import Any

from bot.llm import litellm_setup
from bot.llm.failures import AttemptError, Fault
from bot.llm.model_info import Route
from bot.llm.reasoning import ThoughtFilter
from bot.llm.request import Completion, Request
from bot.llm.stream import Delta, read
from bot.llm.tokens import count_tokens
from bot.records import Usage

USAGE_PATIENCE = 2  # seconds for which a finished reply waits for its token counts


class ModelCall:
    def __init__(self, route: Route, request: Request, on_text: Callable[[str], object] | None) -> None:
        self._route = route
        self._request = request
        self._on_text = on_text
        self._thoughts = ThoughtFilter(expect_unopened=route.starts_in_thought)
        self._output: list[str] = []  # all that is billed, reasoning included
        self._shown = ""
        self._reasoned = False
        self._finish: str | None = None
        self._reported: dict[str, Any] = {}
        self._refused = False
        self._measure_at = request.max_tokens

    async def run(self, timeout: float) -> Completion:
        """Raises AttemptError, or whatever `on_text` raises."""
        now = asyncio.get_running_loop().time
        answered = False
        # litellm's own timeout is reset by keep-alive comments.
        timer = asyncio.timeout(timeout)
        try:
            async with timer, aclosing(read(self._route, self._route.arguments(self._request))) as deltas:
                async for delta in deltas:
                    answered = True
                    self._take(delta)
                    if (delta.text or delta.reasoning or delta.finish) and not timer.expired():
                        timer.reschedule(now() + (min(timeout, USAGE_PATIENCE) if self._finish else timeout))
                    if self._overran():
                        self._finish = "length"
                        break
        except TimeoutError:
            if not timer.expired():
                raise
            if not self._finish:
                raise AttemptError(Fault.STALLED) from None
        except AttemptError as error:
            self._refused = not answered and error.fault is not Fault.STALLED
            if not self._finish:
                raise
        return self._verdict()

    def usage(self) -> Usage | None:
        """What may have been billed, estimated where the provider has not said. None for a call that was refused."""
        if self._refused:
            return None
        reported = self._reported
        prompt = reported.get("prompt_tokens") or sum(count_tokens(turn.text) for turn in self._request.turns)
        # Some servers report a running count, which a stream that ends early leaves behind.
        completion = (self._finish and reported.get("completion_tokens")) or count_tokens("".join(self._output))
        cached = (reported.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
        return Usage(self._route.name, prompt, completion, cached, self._cost(prompt, completion, cached))

    def _take(self, delta: Delta) -> None:
        self._finish = self._finish or delta.finish
        self._reported = delta.usage or self._reported
        if delta.reasoning:
            self._reasoned = True
            self._output.append(delta.reasoning)
        if delta.text:
            self._output.append(delta.text)
            self._show(self._thoughts.feed(delta.text))

    def _show(self, text: str) -> None:
        if text != self._shown:
            self._shown = text
            if self._on_text:
                self._on_text(text)

    def _overran(self) -> bool:
        """Whether the text has run into the room that was added for reasoning."""
        if not self._route.reasons or self._finish or len(self._shown) < self._measure_at:
            return False
        spare = self._request.max_tokens - count_tokens(self._shown)
        self._measure_at = len(self._shown) + spare
        return spare <= 0

    def _verdict(self) -> Completion:
        if not self._finish or self._finish == "error":
            raise AttemptError(Fault.CUT)
        if self._finish == "content_filter":
            raise AttemptError(Fault.FILTERED)
        cut_off = self._finish == "length"
        text = self._thoughts.finish(cut_off=cut_off)
        hidden = (self._reported.get("completion_tokens_details") or {}).get("reasoning_tokens")
        crowded_out = cut_off and bool(self._reasoned or self._thoughts.tagged or hidden or not text)
        self._route.reasons |= crowded_out
        if not cut_off:
            self._route.starts_in_thought = self._thoughts.unopened
        if not text:
            raise AttemptError(Fault.LOST_IN_THOUGHT if crowded_out else Fault.BLANK)
        self._show(text)
        return Completion(text, cut_off)

    def _cost(self, prompt: int, completion: int, cached: int) -> float | None:
        if self._route.free:
            return 0.0
        if isinstance(cost := self._reported.get("cost"), int | float) and cost > 0:
            return cost
        if not self._route.priced:
            return None
        prices: tuple[float, float] = litellm_setup.load().cost_per_token(
            self._route.target,
            prompt_tokens=prompt,
            completion_tokens=completion,
            cache_read_input_tokens=cached,
            cache_creation_input_tokens=self._reported.get("cache_creation_input_tokens") or 0,
        )
        return sum(prices)
