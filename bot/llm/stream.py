"""Calls a model through litellm, and reads its stream in one shape whatever the provider.

OpenAI's and Ollama's protocols are read beneath litellm's parsers. Those cost many times as much for each chunk, and
they lose what matters here: the true finish reason, a closing `[DONE]`, and the tags around reasoning.
"""

import copy
import json
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import AsyncExitStack, aclosing
from dataclasses import dataclass
from typing import Any

from bot.llm import litellm_setup
from bot.llm.failures import StreamError, diagnose
from bot.llm.finish import FINISH_BY_WORD, Finish, read_finish
from bot.llm.request_cache import CachedRequest, RequestCache


@dataclass(slots=True)
class Delta:
    """What one event of a stream adds to a reply."""

    text: str = ""
    reasoning: str = ""
    finish: Finish | None = None
    usage: dict[str, Any] | None = None  # in OpenAI's shape


async def stream_completion(arguments: dict[str, Any], cache: RequestCache) -> AsyncGenerator[Delta]:
    """Make the call. Raises only AttemptError. Closing the generator hangs up, which stops the billing."""
    streaming = False
    try:
        async with AsyncExitStack() as stack:
            cached = cache.get(arguments)
            reader = await _call_again(stack, cached, arguments) if cached else None
            if not reader:
                reader = await _call_litellm(stack, cache, arguments)
            async for delta in await stack.enter_async_context(aclosing(reader)):
                streaming = True
                yield delta
    except Exception as error:
        raise diagnose(error, streaming=streaming) from None


async def _call_litellm(stack: AsyncExitStack, cache: RequestCache, arguments: dict[str, Any]) -> AsyncGenerator[Delta]:
    messages = copy.deepcopy(arguments["messages"])  # litellm may change them in place
    with litellm_setup.recording_requests() as sent:
        wrapper = await litellm_setup.load().acompletion(**arguments | {"messages": messages})
    await stack.enter_async_context(wrapper)
    lines = _openai_lines(wrapper)
    if not lines:
        return _choose_reader(wrapper)
    if len(sent) == 1:  # it was neither redirected nor tried again
        cache.add(arguments, *sent[0])
    return _read_openai(lines)


async def _call_again(
    stack: AsyncExitStack, cached: CachedRequest, arguments: dict[str, Any]
) -> AsyncGenerator[Delta] | None:
    """None after a redirect. A failure raises what it would have through litellm, which knows each provider's words."""
    from litellm.llms.base_llm.chat.transformation import BaseLLMException

    try:
        response = await cached.send(arguments["messages"])
        stack.push_async_callback(response.aclose)
        if response.is_error:
            await response.aread()
            raise BaseLLMException(response.status_code, response.text, response.headers, response=response)
    except Exception as error:
        raise litellm_setup.load().exception_type(cached.body["model"], error, cached.provider) from error
    if response.is_redirect:
        return None
    return _read_openai(_lines(response.aiter_bytes()))


def _openai_lines(wrapper: Any) -> AsyncIterator[str] | None:
    """The stream's lines, if it is in OpenAI's protocol."""
    from litellm.llms.openai.chat.gpt_transformation import OpenAIChatCompletionStreamingHandler
    from litellm.llms.openrouter.chat.transformation import OpenRouterChatCompletionStreamingHandler
    from openai import AsyncStream

    stream = wrapper.completion_stream
    if isinstance(stream, AsyncStream):
        return _lines(stream.response.aiter_bytes())
    if isinstance(stream, OpenAIChatCompletionStreamingHandler | OpenRouterChatCompletionStreamingHandler):
        lines: AsyncIterator[str] = stream.streaming_response
        return lines
    return None


def _choose_reader(wrapper: Any) -> AsyncGenerator[Delta]:
    from litellm.llms.ollama.chat.transformation import OllamaChatCompletionResponseIterator

    stream = wrapper.completion_stream
    if isinstance(stream, OllamaChatCompletionResponseIterator):
        return _read_ollama(stream.streaming_response)
    return _read_wrapper(wrapper)


async def _lines(pieces: AsyncIterator[bytes]) -> AsyncIterator[str]:
    """httpx's own `aiter_lines` also splits at U+2028, which may stand inside JSON."""
    unfinished = b""
    async for piece in pieces:
        *lines, unfinished = (unfinished + piece).split(b"\n")
        for line in lines:
            yield line.decode()
    yield unfinished.decode()


async def _read_openai(lines: AsyncIterator[str]) -> AsyncGenerator[Delta]:
    async for line in lines:
        field, _, value = line.partition(":")
        value = value.strip()
        if field == "error":  # llama.cpp's way
            raise StreamError(value)
        if field != "data" or not value:
            continue
        if value == "[DONE]":
            yield Delta(finish=Finish.WHOLE)  # counts only if no other reason came before it
            continue
        chunk = json.loads(value)
        if chunk.get("error") or chunk.get("object") == "error":
            raise StreamError(chunk.get("error") or chunk)
        yield _parse_chunk(chunk)


async def _read_ollama(lines: AsyncIterator[str]) -> AsyncGenerator[Delta]:
    async for line in lines:
        if not line:
            continue
        event = json.loads(line)
        if "error" in event:
            raise StreamError(event["error"])
        message = event["message"]
        delta = Delta(text=message.get("content", ""), reasoning=message.get("thinking", ""))
        if event.get("done"):
            delta.finish = read_finish(event.get("done_reason")) or Finish.WHOLE
            delta.usage = {
                "prompt_tokens": event.get("prompt_eval_count"),
                "completion_tokens": event.get("eval_count"),
            }
        yield delta


async def _read_wrapper(wrapper: Any) -> AsyncGenerator[Delta]:
    async for chunk in wrapper:
        delta = _parse_chunk(chunk.model_dump())
        if not (wrapper.received_finish_reason or wrapper.intermittent_finish_reason):
            delta.finish = None  # litellm makes one up for a stream that was cut short
        yield delta


def _parse_chunk(chunk: dict[str, Any]) -> Delta:
    """Read a chunk in OpenAI's shape."""
    delta = Delta(usage=chunk.get("usage"))
    if not chunk.get("choices"):
        return delta
    choice = chunk["choices"][0]
    fields = choice.get("delta") or {}
    delta.text = _text_of(fields.get("content"))
    delta.reasoning = _text_of(fields.get("reasoning_content") or fields.get("reasoning"))
    if isinstance(fields.get("content"), list):  # Mistral's way
        delta.reasoning += "".join(_text_of(part.get("thinking")) for part in fields["content"])

    delta.finish = read_finish(choice.get("finish_reason"))
    if delta.finish is Finish.WHOLE:
        # A gateway may say "stop" beside the real provider's own reason.
        delta.finish = FINISH_BY_WORD.get(str(choice.get("native_finish_reason")).lower(), Finish.WHOLE)
    return delta


def _text_of(content: str | list[dict[str, Any]] | None) -> str:
    """Content is a string, or a list of typed parts."""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type", "text") == "text")
    return content or ""
