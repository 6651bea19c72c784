"""litellm, loaded on demand, offline and silent. Importing it takes seconds, so no other module does so first."""

import asyncio
import functools
import logging
import os
import threading
import warnings
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from bot.llm.tokens import count_tokens
from bot.settings import BUILTIN_MODEL

# Without these it loads `.env` by itself, and downloads tables and tokenizers.
SWITCHES = {"LITELLM_MODE": "PRODUCTION", "LITELLM_OFFLINE_MODE": "true", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
# These quote prompts and replies, at every level.
LOGGERS = ("LiteLLM", "LiteLLM Router", "LiteLLM Proxy", "openai")

_loading = threading.Lock()


def load() -> Any:
    """The litellm module. Blocks the first time."""
    with _loading:
        return _load()


@functools.cache
def _load() -> Any:
    os.environ.update(SWITCHES)
    # A table pauses for longer than the default 15 s, and each new connection costs a TLS handshake.
    os.environ.setdefault("AIOHTTP_KEEPALIVE_TIMEOUT", "90")
    import litellm
    from litellm.llms.custom_httpx.http_handler import get_ssl_configuration

    class BuiltinProvider(litellm.CustomLLM):  # type: ignore[name-defined,misc]
        def astreaming(self, **call: Any) -> AsyncIterator[dict[str, Any]]:
            chunks: AsyncIterator[dict[str, Any]] = call["client"].stream(call["messages"], call["optional_params"])
            return chunks

    litellm.custom_provider_map.append({"provider": BUILTIN_MODEL, "custom_handler": BuiltinProvider()})
    litellm.utils.custom_llm_setup()  # type: ignore[no-untyped-call]
    # Embeddings take this in place of `max_retries=0`.
    litellm.DEFAULT_MAX_RETRIES = 0  # type: ignore[attr-defined]
    litellm.suppress_debug_info = True
    for name in LOGGERS:
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    # pydantic's warnings about litellm's types can quote a reply.
    warnings.filterwarnings("ignore", category=UserWarning, module="pydantic")

    get_ssl_configuration()  # reads the certificates, once
    # The first call of a process imports much more. It is made in a thread, as this one may be running a loop.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, _rehearse(litellm)).result()
    return litellm


async def _rehearse(litellm: Any) -> None:
    count_tokens("Hello.")
    messages = [{"role": "user", "content": "Hello."}]
    async with await litellm.acompletion("openai/rehearsal", messages, mock_response="Hello.", stream=True) as stream:
        await anext(stream)
