"""A loopback server that speaks OpenAI's chat and embedding protocols, and fails on request."""

import asyncio
import json
import math
import re
import time
import zlib
from collections import deque
from dataclasses import dataclass

from aiohttp import web

DIMENSIONS = 64
LEAK = "sk-leaked-by-the-provider"  # in every error's text, as real providers echo keys

# Faults that refuse the call: status, error code and text.
REFUSALS = {
    "rate_limit": (429, "rate_limit_exceeded", "Rate limit reached for requests."),
    "server_error": (500, "server_error", "The server had an error while processing your request."),
    "unavailable": (503, "overloaded", "The engine is currently overloaded."),
    "bad_key": (401, "invalid_api_key", "Incorrect API key provided."),
    "no_credit": (429, "insufficient_quota", "You exceeded your current quota, please check your plan and billing."),
    "payment_required": (402, "payment_required", "Insufficient credits."),
    "no_model": (404, "model_not_found", "The model does not exist."),
    "bad_request": (400, "invalid_request_error", "Unsupported value."),
    "overflow": (400, "context_length_exceeded", "This model's maximum context length is 4096 tokens."),
    "policy": (400, "content_policy_violation", "Your request was rejected as a result of our safety system."),
}
# Faults that strike after `Reply.after` tokens of a stream.
BREAKS = {
    "stall",  # keep-alive comments for ever
    "cut",  # the connection drops
    "truncated",  # the response ends in good order, but with no finish reason
    "stream_error",  # an error event
    "empty",  # the reply ends there
    "filtered",  # the reply ends there, by the content filter
}
FAULTS = {*REFUSALS, *BREAKS, "disconnect"}  # "disconnect" hangs up without an answer; see also `FakeModel.stop`


@dataclass
class Reply:
    """A token is a word with the space before it."""

    text: str = "The story goes on."
    fault: str | None = None
    after: int = 0
    finish_reason: str | None = "stop"  # with None, only `[DONE]` ends the reply
    reasoning: str = ""  # sent first, in a field of its own
    hold: asyncio.Event | None = None  # the stream waits for it after `after` tokens
    retry_after: float = 0  # sent with a refusal
    usage: dict | bool = True  # the figures to report; True counts words, False reports none
    error: str = ""  # a refusal's text, in place of the usual one
    as_parts: bool = False  # content comes as a list of typed parts

    def __post_init__(self):
        assert self.fault is None or self.fault in FAULTS, f"choose a fault from {sorted(FAULTS)}"


class Call:
    """One chat request. Times are by `time.monotonic`."""

    def __init__(self, body, headers, peer=None):
        self.body = body
        self.headers = headers
        self.peer = peer  # the address of its connection
        self.messages = body["messages"]
        self.prompt = "\n".join(_text_of(message) for message in self.messages)
        self.arrival = time.monotonic()
        self.first_token = None
        self.last_token = None
        self.finished = False  # the reply was sent to its end
        self.held = asyncio.Event()  # it has reached its `hold` or its stall
        self.closed = asyncio.Event()  # it is over, finished or not


class FakeModel:
    """Use as `Settings(model="openai/anything", api_base=model.url)`."""

    def __init__(self, *, first_token=0.0, tokens_per_second=None):
        self.script = deque()  # of str or Reply
        self.calls = []
        self.first_token = first_token
        self.tokens_per_second = tokens_per_second
        self.embeddings = True  # when off, the endpoint answers 503
        self.embedded = []  # the texts of each embedding request
        self.listing = []  # the entries of `/models`
        self._arrived = asyncio.Condition()

    def respond(self, call):
        """The str or Reply for a call when the script is empty. Assign another function to change it."""
        if name := re.search(r"^> .*?\b(?!The\b)([A-Z]\w+)", call.prompt, re.MULTILINE):  # a summary names someone
            return f"The story of {name[1]} goes on, part {len(self.calls)}."
        return f"The story goes on, part {len(self.calls)}."

    async def call(self, number):
        """Wait for the call at that index of `calls`."""
        async with self._arrived:
            await self._arrived.wait_for(lambda: len(self.calls) > number)
        return self.calls[number]

    async def __aenter__(self):
        app = web.Application(client_max_size=2**26)
        app.router.add_post("/v1/chat/completions", self._chat)
        app.router.add_post("/v1/embeddings", self._embed)
        app.router.add_get("/v1/models", self._list)
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"
        return self

    async def __aexit__(self, *_):
        await self.stop()

    async def stop(self):
        """From now on, connections are refused."""
        await self._runner.cleanup()

    async def _chat(self, request):
        call = Call(await request.json(), request.headers, request.get_extra_info("peername"))
        self.calls.append(call)
        reply = self.script.popleft() if self.script else self.respond(call)
        reply = Reply(reply) if isinstance(reply, str) else reply
        async with self._arrived:
            self._arrived.notify_all()
        try:
            if reply.fault in REFUSALS:
                return _refusal(reply.fault, reply.retry_after, reply.error)
            response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
            if reply.fault == "disconnect":
                request.transport.close()
            else:
                await response.prepare(request)
                await self._stream(call, reply, request, response)
            return response
        except ConnectionError:
            return response
        finally:
            call.closed.set()

    async def _stream(self, call, reply, request, response):
        async def send(**event):
            head = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": call.body["model"]}
            await response.write(f"data: {json.dumps(head | event)}\n\n".encode())

        async def delta(finish_reason=None, **fields):
            await send(choices=[{"index": 0, "delta": fields, "finish_reason": finish_reason}])

        async def speak(field, tokens):
            start = time.monotonic()
            for number, token in enumerate(tokens):
                if self.tokens_per_second:
                    await asyncio.sleep(start + number / self.tokens_per_second - time.monotonic())
                await delta(**{field: [{"type": "text", "text": token}] if reply.as_parts else token})
                call.last_token = time.monotonic()
                call.first_token = call.first_token or call.last_token

        tokens = _tokens(reply.text)
        await delta(role="assistant", content="")
        await asyncio.sleep(self.first_token)
        await speak("reasoning_content", _tokens(reply.reasoning))
        await speak("content", tokens[: reply.after])
        if reply.hold:
            call.held.set()
            await reply.hold.wait()
        match reply.fault:
            case None:
                await speak("content", tokens[reply.after :])
            case "stall":
                call.held.set()
                while True:
                    await response.write(b": still here\n\n")
                    await asyncio.sleep(0.02)
            case "cut":
                return request.transport.close()
            case "truncated":
                return None
            case "stream_error":
                return await send(error={"message": f"The upstream provider failed. {LEAK}", "code": 502})
        await delta("content_filter" if reply.fault == "filtered" else reply.finish_reason)
        if reply.usage and call.body.get("stream_options", {}).get("include_usage"):
            usage = {"prompt_tokens": len(_tokens(call.prompt)), "completion_tokens": len(tokens)}
            usage |= {} if reply.usage is True else reply.usage
            await send(choices=[], usage={"total_tokens": usage["prompt_tokens"] + usage["completion_tokens"]} | usage)
        call.finished = True
        return await response.write(b"data: [DONE]\n\n")

    async def _list(self, _request):
        return web.json_response({"object": "list", "data": self.listing})

    async def _embed(self, request):
        body = await request.json()
        if not self.embeddings:
            return _refusal("unavailable")
        texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
        self.embedded.append(texts)
        data = [{"object": "embedding", "index": i, "embedding": embedding(text)} for i, text in enumerate(texts)]
        usage = {"prompt_tokens": len(texts), "total_tokens": len(texts)}
        return web.json_response({"object": "list", "model": body["model"], "data": data, "usage": usage})


def embedding(text):
    """A unit vector that is near those of texts with the same words."""
    vector = [0.0] * DIMENSIONS
    for word in re.findall(r"\w+", text.lower()) or [""]:
        vector[zlib.crc32(word.encode()) % DIMENSIONS] += 1
    length = math.hypot(*vector)
    return [value / length for value in vector]


def _refusal(fault, retry_after=0, text=""):
    status, code, message = REFUSALS[fault]
    error = {"message": f"{text or message} {LEAK}", "type": code, "code": code}
    return web.json_response({"error": error}, status=status, headers={"Retry-After": str(retry_after)})


def _tokens(text):
    return re.findall(r"\s*\S+|\s+", text)


def _text_of(message):
    content = message["content"]
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
