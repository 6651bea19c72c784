"""Imports litellm on demand, offline and silent. That takes seconds, so no other module imports it first."""

import asyncio
import functools
import logging
import os
import threading
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from bot.llm.finish import Finish, read_finish
from bot.llm.token_tables import use_bundled_tables
from bot.llm.tokens import count_tokens

# Without these it loads `.env` by itself, and downloads tables and tokenizers.
SWITCHES = {"LITELLM_MODE": "PRODUCTION", "LITELLM_OFFLINE_MODE": "true", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
# These quote prompts and replies, at every level.
LOGGERS = ("LiteLLM", "LiteLLM Router", "LiteLLM Proxy", "openai")

SentRequest = tuple[Any, Any]  # httpx's transport and request

_loading = threading.Lock()
_sent_requests: ContextVar[list[SentRequest] | None] = ContextVar("sent_requests", default=None)


class _FinishReasons(dict[str, str]):
    """Replaces litellm's table of finish reasons, by which errors and unknown reasons all become "stop"."""

    def get(self, reason: str, default: object = None) -> str:
        return (read_finish(reason) or Finish.WHOLE).value


def load() -> Any:
    """The litellm module. Blocks the first time."""
    with _loading:
        return _load()


@contextmanager
def recording_requests() -> Iterator[list[SentRequest]]:
    """The HTTP requests that litellm makes for this task within the block."""
    sent: list[SentRequest] = []
    token = _sent_requests.set(sent)
    try:
        yield sent
    finally:
        _sent_requests.reset(token)


@functools.cache
def _load() -> Any:
    os.environ.update(SWITCHES)
    # Players pause for longer than the default 15 s, and each new connection costs a TLS handshake.
    os.environ.setdefault("AIOHTTP_KEEPALIVE_TIMEOUT", "90")
    use_bundled_tables()
    import litellm
    from litellm.litellm_core_utils import core_helpers
    from litellm.llms.custom_httpx.aiohttp_transport import LiteLLMAiohttpTransport
    from litellm.llms.custom_httpx.http_handler import get_ssl_configuration

    core_helpers._FINISH_REASON_MAP = _FinishReasons(core_helpers._FINISH_REASON_MAP)  # type: ignore[misc,assignment]
    _record_requests_of(LiteLLMAiohttpTransport)
    # Embeddings take this in place of `max_retries=0`.
    litellm.DEFAULT_MAX_RETRIES = 0  # type: ignore[attr-defined]
    litellm.suppress_debug_info = True
    for name in LOGGERS:
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    # pydantic's warnings about litellm's types can quote a reply.
    warnings.filterwarnings("ignore", category=UserWarning, module="pydantic")

    get_ssl_configuration()  # reads the certificates, once
    # The first call of a process imports much more. It is made in a new thread, as this one may be running a loop.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, _make_mock_call(litellm)).result()
    return litellm


def _record_requests_of(transport_class: Any) -> None:
    send = transport_class.handle_async_request

    async def record_and_send(transport: Any, request: Any) -> Any:
        sent = _sent_requests.get()
        if sent is not None:
            sent.append((transport, request))
        return await send(transport, request)

    transport_class.handle_async_request = record_and_send


async def _make_mock_call(litellm: Any) -> None:
    count_tokens("Hello.")
    messages = [{"role": "user", "content": "Hello."}]
    async with await litellm.acompletion("openai/mock", messages, mock_response="Hello.", stream=True) as stream:
        await anext(stream)
