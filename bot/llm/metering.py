"""Works out what one call took, from the provider's report or, where there is none, by estimate."""

import time
from typing import Any

from bot.llm import litellm_setup
from bot.llm.request import Request
from bot.llm.route import Route
from bot.llm.stream import Delta
from bot.llm.tokens import count_tokens
from bot.records import Usage

# A model that is silent for longer than this is taken to be reasoning unseen, at a usual speed.
PROMPT_READING_SECONDS = 5
TOKENS_PER_SECOND = 100


class Meter:
    """Watches one call's stream."""

    def __init__(self, route: Route, request: Request, reasoning_allowance: int) -> None:
        self._route = route
        self._request = request
        self._reasoning_allowance = reasoning_allowance
        self._started = time.monotonic()
        self._first_output: float | None = None
        self._output: list[str] = []  # all that was streamed, reasoning included
        self._report: dict[str, Any] = {}
        self._finished = False

    @property
    def reported_reasoning(self) -> bool:
        """Whether the provider has billed tokens as reasoning."""
        return bool(self._detail("completion_tokens_details", "reasoning_tokens"))

    def record(self, delta: Delta) -> None:
        self._report = delta.usage or self._report
        self._finished |= delta.finish is not None
        if delta.reasoning or delta.text:
            self._output += delta.reasoning, delta.text
            self._first_output = self._first_output or time.monotonic()

    def settle(self) -> Usage:
        """What the call may have been billed. A full report also teaches the route how much its model hides."""
        prompt = self._report.get("prompt_tokens") or self._request.estimate_prompt_tokens()
        cached = self._detail("prompt_tokens_details", "cached_tokens")
        streamed = count_tokens("".join(self._output))
        completion = self._reported_completion()
        if self._finished and completion:
            hidden = max(completion - streamed, 0)
            self._route.hidden_tokens = max(hidden, (self._route.hidden_tokens or 0) // 2)
        else:
            # Some servers report a running count, which a stream that ends early leaves behind.
            completion = max(completion, streamed + self._estimate_hidden(streamed))
        return Usage(
            model=self._route.name,
            prompt_tokens=prompt,
            completion_tokens=completion,
            cached_tokens=cached,
            cost=self._cost(prompt, completion, cached),
        )

    def _reported_completion(self) -> int:
        """Some providers count reasoning only in the total."""
        prompt, completion, total = (
            self._report.get(f"{part}_tokens") or 0 for part in ("prompt", "completion", "total")
        )
        return max(completion, total - prompt) if prompt else completion

    def _estimate_hidden(self, streamed: int) -> int:
        """The reasoning that is billed without being streamed, for a call that ended before its report."""
        if self._route.free:
            return 0
        unspent = max(self._request.max_tokens + self._reasoning_allowance - streamed, 0)
        usual = self._route.hidden_tokens
        if usual is None:
            usual = self._reasoning_allowance
        silent_seconds = (self._first_output or time.monotonic()) - self._started
        by_time = int((silent_seconds - PROMPT_READING_SECONDS) * TOKENS_PER_SECOND)
        return min(max(usual, by_time), unspent)

    def _cost(self, prompt: int, completion: int, cached: int) -> float | None:
        if self._route.free:
            return 0.0
        reported = self._reported_cost()
        if reported > 0:
            return reported
        if not self._route.priced:
            return None
        prices: tuple[float, float] = litellm_setup.load().cost_per_token(
            self._route.target,
            prompt_tokens=prompt,
            completion_tokens=completion,
            cache_read_input_tokens=cached,
            cache_creation_input_tokens=self._report.get("cache_creation_input_tokens") or 0,
        )
        return sum(prices)

    def _reported_cost(self) -> float:
        """With the operator's own key, OpenRouter's `cost` is only its fee. Otherwise it includes the upstream cost."""
        cost = self._report.get("cost")
        if not isinstance(cost, int | float):
            cost = 0
        upstream: float = self._detail("cost_details", "upstream_inference_cost")
        if self._report.get("is_byok") or upstream > cost:
            return cost + upstream
        return cost

    def _detail(self, group: str, name: str) -> Any:
        return (self._report.get(group) or {}).get(name) or 0
