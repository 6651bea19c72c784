"""Sends a request of litellm's again with other messages, since working one out is half of what a turn costs.

litellm still decides the address, the key, the parameters and the connection. The cache only serves the providers
whose keys do not expire, and only once litellm has been seen to pass a call's messages on unchanged.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from cachetools import TTLCache

if TYPE_CHECKING:
    import httpx

PROVIDERS = ("openai", "openrouter", "deepseek", "hosted_vllm", "lm_studio")
CACHED_REQUESTS = 100  # there is one for each model, temperature and length of reply
CACHED_SECONDS = 600  # less than litellm waits before it closes a transport that it has replaced


@dataclass(frozen=True, slots=True)
class CachedRequest:
    """All of a request but its messages."""

    provider: str
    transport: "httpx.AsyncBaseTransport"
    url: "httpx.URL" = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)  # they hold the key
    extensions: Mapping[str, Any]
    body: Mapping[str, Any]

    async def send(self, messages: object) -> "httpx.Response":
        """The response, whose body is yet to be read. The caller closes it."""
        import httpx  # slow to import

        content = json.dumps({**self.body, "messages": messages}).encode()
        request = httpx.Request("POST", self.url, headers=self.headers, content=content, extensions=self.extensions)
        return await self.transport.handle_async_request(request)


class RequestCache:
    """The requests that litellm has made lately, by the arguments that it was given."""

    def __init__(self) -> None:
        self._requests: TTLCache[str, CachedRequest] = TTLCache(CACHED_REQUESTS, CACHED_SECONDS)

    def get(self, arguments: Mapping[str, Any]) -> CachedRequest | None:
        if not _has_only_text(arguments):
            return None
        return self._requests.get(_key(arguments))

    def add(
        self, arguments: Mapping[str, Any], transport: "httpx.AsyncBaseTransport", request: "httpx.Request"
    ) -> None:
        """Keep what litellm has sent for those arguments, if it can be sent again."""
        provider = arguments["model"].partition("/")[0]
        if provider not in PROVIDERS or not _has_only_text(arguments):
            return
        body = json.loads(request.content)
        if body.pop("messages", None) != arguments["messages"]:
            return
        self._requests[_key(arguments)] = CachedRequest(
            provider=provider,
            transport=transport,
            url=request.url,
            headers={name: value for name, value in request.headers.items() if name != "content-length"},
            # The call has a timer of its own, and this one would be set anew for every token.
            extensions={**request.extensions, "timeout": request.extensions["timeout"] | {"read": None}},
            body=body,
        )


def _has_only_text(arguments: Mapping[str, Any]) -> bool:
    """litellm reshapes pictures and marks for caches."""
    return all(isinstance(message["content"], str) for message in arguments["messages"])


def _key(arguments: Mapping[str, Any]) -> str:
    """It includes whether there is a system message, which litellm gives another role for some models."""
    return repr({**arguments, "messages": arguments["messages"][0]["role"]})
