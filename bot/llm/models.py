"""The way in to every model: completions with their retries and fallback, embeddings, and facts about a model."""

import asyncio
import dataclasses
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from functools import partial

from bot.errors import ContextOverflowError
from bot.llm import builtin_files, litellm_setup
from bot.llm.attempt import ModelCall
from bot.llm.builtin import BuiltinEngine
from bot.llm.failures import AttemptError, Fault, ProviderError, diagnose
from bot.llm.model_info import find_builtin_route, find_route
from bot.llm.request import ChatMessage, Completion, Request
from bot.llm.request_cache import RequestCache
from bot.llm.retries import with_retries
from bot.llm.route import Route
from bot.llm.servers import check_addresses, connection_options
from bot.llm.stream import stream_completion
from bot.llm.tokens import count_tokens
from bot.records import Usage
from bot.settings import Settings, is_builtin

OnText = Callable[[str], object]
OnUsage = Callable[[Usage], object]

LONGEST_WAIT = 15  # seconds for a retry, as players are waiting
EMBEDDING_BATCH = 96  # the smallest limit among the large providers


class Models:
    """Calls models by the names in the settings, and remembers what it learns about each until the process ends."""

    def __init__(
        self, settings: Settings, *, builtin_repo: str = builtin_files.DEFAULT_REPO, backoff: float = 0.5
    ) -> None:
        """Raises SettingsError if a model lacks its address. `backoff` is about the first retry's wait, in seconds."""
        check_addresses(settings)
        self._settings = settings
        self._builtin_repo = builtin_repo
        self._backoff = backoff
        self._routes: dict[str, Route] = {}
        self._lookups: dict[str, asyncio.Task[Route]] = {}
        self._engines: dict[str, BuiltinEngine] = {}
        self._request_cache = RequestCache()
        self._used_litellm = False

    def warm_up(self) -> None:
        """Load the tokenizer and litellm. Blocks for seconds, so that the first turn does not have to."""
        count_tokens("Hello.")
        if not all(map(is_builtin, self._settings.chat_models)):
            litellm_setup.load()

    async def preload(self, request: Request) -> None:
        """Have a built-in model load, and read the turns that the next request is expected to open with."""
        turns = [*request.turns[:-1], ChatMessage("user", "…")]
        opening = dataclasses.replace(request, turns=turns, max_tokens=1)
        route = await self._route(request.model)
        await self._engine(request.model).preload(opening, route.arguments(opening, reasoning_allowance=0))

    async def window(self, model: str) -> int:
        """The tokens that prompt and reply may take together. It shrinks if an overflow shows that it was too large."""
        return (await self._route(model)).window

    async def can_see(self, model: str) -> bool:
        """Whether the model is known to take pictures. One on the operator's own server may, without being known to."""
        return (await self._route(model)).sees

    async def billions_of_parameters(self, model: str) -> float | None:
        """The model's size, where its name, its configuration or Ollama tells it."""
        return (await self._route(model)).billions

    async def complete(
        self, request: Request, on_text: OnText | None = None, on_usage: OnUsage | None = None
    ) -> Completion:
        """Stream a reply, or raise ModelError.

        `on_text` gets the whole visible text so far, which starts over after a retry. What it raises ends the call
        and comes out unchanged. `on_usage` is told of each attempt that may have been billed, however it ended.
        """
        failures: dict[str, AttemptError] = {}
        for model in await self._candidates(request):
            attempt = partial(self._attempt, await self._route(model), request, on_text, on_usage)
            try:
                return await with_retries(model, attempt, backoff=self._backoff, longest_wait=LONGEST_WAIT)
            except AttemptError as error:
                failures[model] = error
            if failures[model].fault is Fault.OVERFLOW:
                raise ContextOverflowError(_explain(failures), Fault.OVERFLOW.remedy)
        raise ProviderError(_explain(failures), failures[model], failures[model].fault.remedy)

    async def embed(self, model: str, texts: Sequence[str]) -> list[list[float]]:
        """A vector for each text. There is no fallback, since another model's vectors would not compare."""
        await self._route(model)  # imports litellm off the event loop
        vectors: list[list[float]] = []
        for start in range(0, len(texts), EMBEDDING_BATCH):
            attempt = partial(self._embed_batch, model, list(texts[start : start + EMBEDDING_BATCH]))
            try:
                vectors += await with_retries(model, attempt, backoff=self._backoff, longest_wait=LONGEST_WAIT)
            except AttemptError as error:
                advice = "The operator should check THREADBARD_EMBEDDING_MODEL, its key and its server."
                raise ProviderError(f"The embedding model `{model}` {error.fault.reason}. {advice}", error) from None
        return vectors

    async def close(self) -> None:
        for engine in self._engines.values():
            await engine.close()
        if self._used_litellm:
            litellm = await asyncio.to_thread(litellm_setup.load)
            await litellm.close_litellm_async_clients()
            litellm.in_memory_llm_clients_cache.flush_cache()

    async def _route(self, model: str) -> Route:
        """The model's route. Calls that need it at the same time share one lookup."""
        route = self._routes.get(model)
        if route and not route.provisional:
            return route
        self._used_litellm |= not is_builtin(model)
        lookup = self._lookups.get(model)
        if not lookup or lookup.done():
            lookup = self._lookups[model] = asyncio.create_task(asyncio.to_thread(self._find_route, model))
        self._routes[model] = await asyncio.shield(lookup)
        return self._routes[model]

    def _find_route(self, model: str) -> Route:
        if is_builtin(model):
            return find_builtin_route(model, builtin_files.repo_of(model, self._builtin_repo), self._settings)
        return find_route(model, self._settings)

    def _engine(self, model: str) -> BuiltinEngine:
        if model not in self._engines:
            repo = builtin_files.repo_of(model, self._builtin_repo)
            # The default model is small enough to run unquantised, which reads a prompt much sooner.
            self._engines[model] = BuiltinEngine(repo, quantised="/" in model)
        return self._engines[model]

    async def _candidates(self, request: Request) -> list[str]:
        """The request's model, and then the fallback."""
        fallback = self._settings.fallback_model
        if not fallback or fallback == request.model:
            return [request.model]
        # Some models drop a picture without a word, and would describe what they have not seen.
        if request.has_pictures and not await self.can_see(fallback):
            return [request.model]
        return [request.model, fallback]

    async def _attempt(
        self, route: Route, request: Request, on_text: OnText | None, on_usage: OnUsage | None
    ) -> Completion:
        """Call the model. A refusal that other arguments can get round is tried again at once, and is no failure."""
        if route.window < self._routes[request.model].window:
            request = _without_oldest_turns(request, route.window)
        allowance = route.reasoning_allowance(request)
        while True:
            arguments = route.arguments(request, allowance)
            call = ModelCall(route, request, allowance, on_text)
            try:
                return await self._run(call, route, request, arguments, on_usage)
            except AttemptError as error:
                route.learn_from_refusal(error, arguments)
                if error.fault is Fault.OVERFLOW:
                    route.learn_stated_window(error)
                    # The allowance for reasoning goes before any of the story does.
                    fitted = route.reasoning_allowance(request)
                    allowance = fitted if fitted < allowance else 0
                if route.arguments(request, allowance) != arguments:
                    continue
                if error.fault is Fault.OVERFLOW:
                    route.guess_window(request)
                raise

    async def _run(
        self, call: ModelCall, route: Route, request: Request, arguments: dict[str, object], on_usage: OnUsage | None
    ) -> Completion:
        async with AsyncExitStack() as stack:
            if is_builtin(route.name):
                engine = await stack.enter_async_context(self._engine(route.name).reserved())
                stream = engine.stream(request, arguments)
            else:
                stream = stream_completion(arguments, self._request_cache)
            try:
                return await call.run(stream, self._settings.model_timeout)
            finally:
                usage = call.settle()
                if usage and on_usage:
                    on_usage(usage)

    async def _embed_batch(self, model: str, texts: list[str]) -> list[list[float]]:
        options = connection_options(model, self._settings)
        try:
            async with asyncio.timeout(self._settings.model_timeout):
                response = await litellm_setup.load().aembedding(model, texts, **options)
            vectors = [item["embedding"] for item in sorted(response.data, key=lambda item: item["index"])]
        except TimeoutError:
            raise AttemptError(Fault.STALLED) from None
        except Exception as error:
            raise diagnose(error) from None
        if len(vectors) != len(texts) or not all(vectors):
            raise AttemptError(Fault.BLANK)
        return vectors


def _without_oldest_turns(request: Request, window: int) -> Request:
    """The request with as many of its oldest exchanges left out as a fallback's smaller window demands."""
    turns = list(request.turns)
    excess = request.estimate_prompt_tokens() + request.max_tokens - window
    while excess > 0:
        if len(turns) < 4:  # the system message, an exchange, and the last turn
            raise AttemptError(Fault.OVERFLOW)
        excess -= turns[1].estimate_tokens() + turns[2].estimate_tokens()
        del turns[1:3]
    return dataclasses.replace(request, turns=turns)


def _explain(failures: dict[str, AttemptError]) -> str:
    reasons = [f"`{model}` {error.fault.reason}" for model, error in failures.items()]
    advice = dict.fromkeys(error.fault.advice for error in failures.values())
    return f"The model {', and the fallback '.join(reasons)}. {' '.join(advice)}"
