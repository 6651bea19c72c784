"""The door itself: completions and embeddings, with every retry and the fallback in one place."""

import asyncio
import contextlib
import dataclasses
import functools
import itertools
import logging
import random
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from bot.errors import ContextOverflowError, ModelError
from bot.llm import litellm_setup
from bot.llm.attempt import ModelCall
from bot.llm.builtin import REPO, Builtin
from bot.llm.failures import AttemptError, Fault, diagnose
from bot.llm.model_info import Route, connection, find_route
from bot.llm.request import Completion, Request
from bot.llm.tokens import count_tokens
from bot.records import Usage
from bot.settings import BUILTIN_MODEL, Settings

log = logging.getLogger(__name__)

T = TypeVar("T")
OnText = Callable[[str], object]
OnUsage = Callable[[Usage], object]

LONGEST_WAIT = 15  # seconds; a provider that asks for more is given up on, as players are waiting
EMBEDDING_BATCH = 96  # the smallest limit among the large providers


class Models:
    def __init__(self, settings: Settings, *, builtin_repo: str = REPO, backoff: float = 0.5) -> None:
        """`backoff` is about the wait before the first retry, in seconds. It doubles for the next."""
        self._settings = settings
        self._backoff = backoff
        self._builtin = Builtin(builtin_repo)
        self._routes: dict[str, Route] = {}
        self._used = False

    def warm_up(self) -> None:
        """Blocks for seconds, so that the first turn does not have to."""
        litellm_setup.load()

    async def window(self, model: str) -> int:
        """The tokens that prompt and reply may take together."""
        return (await self._route(model)).window

    async def complete(
        self, request: Request, on_text: OnText | None = None, on_usage: OnUsage | None = None
    ) -> Completion:
        """Streams a reply, or raises ModelError.

        `on_text` gets the whole visible text so far, which starts over after a retry. What it raises ends the call
        and comes out unchanged. `on_usage` is told of each attempt that may have been billed, however it ended.
        """
        faults: dict[str, Fault] = {}
        for model in dict.fromkeys((request.model, self._settings.fallback_model or request.model)):
            route = await self._route(model)
            attempt = functools.partial(self._attempt, route, request, on_text, on_usage, stand_in=bool(faults))
            outcome = await self._persist(model, attempt)
            if isinstance(outcome, Completion):
                return outcome
            faults[model] = outcome
            if outcome is Fault.OVERFLOW:
                raise ContextOverflowError(_explain(faults))
        raise ModelError(_explain(faults))

    async def embed(self, model: str, texts: Sequence[str]) -> list[list[float]]:
        """A vector for each text. There is no fallback, since another model's vectors would not compare."""
        vectors: list[list[float]] = []
        for start in range(0, len(texts), EMBEDDING_BATCH):
            batch = list(texts[start : start + EMBEDDING_BATCH])
            outcome = await self._persist(model, functools.partial(self._embed, model, batch))
            if isinstance(outcome, Fault):
                advice = "The operator should check THREADBARD_EMBEDDING_MODEL, its key and its server."
                raise ModelError(f"The embedding model `{model}` {outcome.reason}. {advice}")
            vectors += outcome
        return vectors

    async def close(self) -> None:
        await self._builtin.close()
        if self._used:
            litellm = await asyncio.to_thread(litellm_setup.load)
            await litellm.close_litellm_async_clients()
            litellm.in_memory_llm_clients_cache.flush_cache()

    async def _route(self, model: str) -> Route:
        self._used = True
        route = self._routes.get(model)
        if not route or route.provisional:
            route = self._routes[model] = await asyncio.to_thread(find_route, model, self._settings)
            if model == BUILTIN_MODEL:
                route.options["client"] = self._builtin
        return route

    async def _persist(self, model: str, attempt: Callable[[], Awaitable[T]]) -> T | Fault:
        """The attempt's result, or its last fault once more tries are not worth it."""
        for number in itertools.count(1):
            try:
                return await attempt()
            except AttemptError as error:
                fault, wait = error.fault, error.retry_after
            log.warning("The model %s %s (attempt %d).", model, fault.reason, number)
            if number >= fault.attempts or wait > LONGEST_WAIT:
                break
            await asyncio.sleep(wait + self._backoff * 2**number * random.uniform(0.25, 0.75))
        return fault

    async def _attempt(
        self, route: Route, request: Request, on_text: OnText | None, on_usage: OnUsage | None, *, stand_in: bool
    ) -> Completion:
        if stand_in and route.window < self._routes[request.model].window:
            request = _fit(request, route.window)
        async with self._builtin.turn() if route.name == BUILTIN_MODEL else contextlib.nullcontext():
            attempt = ModelCall(route, request, on_text)
            try:
                return await attempt.run(self._settings.model_timeout)
            finally:
                if on_usage and (usage := attempt.usage()):
                    on_usage(usage)

    async def _embed(self, model: str, texts: list[str]) -> list[list[float]]:
        await self._route(model)
        try:
            async with asyncio.timeout(self._settings.model_timeout):
                response = await litellm_setup.load().aembedding(model, texts, **connection(model, self._settings))
            vectors = [item["embedding"] for item in sorted(response.data, key=lambda item: item["index"])]
        except TimeoutError:
            raise AttemptError(Fault.STALLED) from None
        except Exception as error:
            raise diagnose(error) from None
        if len(vectors) != len(texts) or not all(vectors):
            raise AttemptError(Fault.BLANK)
        return vectors


def _fit(request: Request, window: int) -> Request:
    """Without its oldest exchanges, as far as a smaller window demands."""
    turns = list(request.turns)
    excess = sum(count_tokens(turn.text) for turn in turns) + request.max_tokens - window
    while excess > 0:
        if len(turns) < 4:
            raise AttemptError(Fault.OVERFLOW)
        excess -= count_tokens(turns.pop(1).text) + count_tokens(turns.pop(1).text)
    return dataclasses.replace(request, turns=turns)


def _explain(faults: dict[str, Fault]) -> str:
    reasons = ", and the fallback ".join(f"`{model}` {fault.reason}" for model, fault in faults.items())
    return f"The model {reasons}. {' '.join(dict.fromkeys(fault.advice for fault in faults.values()))}"
