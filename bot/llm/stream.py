"""A model's stream, in one shape whichever way litellm delivers it."""

import json
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any

from bot.llm import litellm_setup
from bot.llm.failures import AttemptError, diagnose
from bot.llm.model_info import OLLAMA, Route


@dataclass(slots=True)
class Delta:
    text: str = ""
    reasoning: str = ""
    finish: str | None = None
    usage: dict[str, Any] | None = None  # in OpenAI's shape


async def read(route: Route, arguments: dict[str, Any]) -> AsyncGenerator[Delta]:
    """Makes the call, and raises only AttemptError. Closing the generator hangs up, which stops the billing."""
    litellm = litellm_setup.load()
    streaming = False
    try:
        async with await litellm.acompletion(**arguments) as wrapper, aclosing(_deltas(route, wrapper)) as deltas:
            async for delta in deltas:
                streaming = True
                yield delta
    except AttemptError:
        raise
    except Exception as error:
        raise diagnose(error, streaming=streaming) from None


def _deltas(route: Route, wrapper: Any) -> AsyncGenerator[Delta]:
    from openai import AsyncStream

    # A few `openai/` models speak another protocol, which only the wrapper translates.
    plain_openai = route.provider == "openai" and isinstance(wrapper.completion_stream, AsyncStream)
    if plain_openai or route.provider == "openrouter":
        return _from_chunks(wrapper.completion_stream)
    if route.provider == OLLAMA:
        return _from_ollama(wrapper.completion_stream.streaming_response)
    return _from_wrapper(wrapper)


async def _from_chunks(chunks: Any) -> AsyncGenerator[Delta]:
    """Reads beneath litellm's wrapper, which costs many times as much for each chunk."""
    async for chunk in chunks:
        yield _delta(chunk)


async def _from_wrapper(wrapper: Any) -> AsyncGenerator[Delta]:
    async for chunk in wrapper:
        delta = _delta(chunk)
        if not (wrapper.received_finish_reason or wrapper.intermittent_finish_reason):
            delta.finish = None  # it makes one up for a stream that was cut short
        yield delta


async def _from_ollama(lines: Any) -> AsyncGenerator[Delta]:
    """Reads beneath litellm's parser, which can remove the tags around a thought and leave the thought."""
    async for line in lines:
        if not line:
            continue
        event = json.loads(line)
        message = event["message"]  # an error event has none
        delta = Delta(message.get("content", ""), message.get("thinking", ""))
        if event.get("done"):
            delta.finish = event.get("done_reason", "stop")
            delta.usage = {
                "prompt_tokens": event.get("prompt_eval_count"),
                "completion_tokens": event.get("eval_count"),
            }
        yield delta


def _delta(chunk: Any) -> Delta:
    usage = getattr(chunk, "usage", None)
    delta = Delta(usage=usage and usage.model_dump())
    if chunk.choices:
        choice = chunk.choices[0]
        delta.finish = choice.finish_reason
        if fields := choice.delta:
            delta.text = fields.content or ""
            given = vars(fields) | (fields.model_extra or {})  # asking pydantic for a missing attribute is slow
            delta.reasoning = given.get("reasoning_content") or given.get("reasoning") or ""
    return delta
