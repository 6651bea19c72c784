"""The door to Discord's REST API, through which every call of the bot is paced.

Replies do not use discord.py's own senders. Those queue all calls to a webhook behind each other, sleep after a
call that empties a bucket, and repeat a post after a 5xx although it may have arrived.
"""

import re
from collections.abc import Callable, Mapping
from functools import cached_property
from http import HTTPStatus
from types import SimpleNamespace
from typing import Any

import aiohttp
import discord
from discord.http import Route, json_or_text

from cogs.delivery import errors, limits
from cogs.delivery.rate_limiter import Permit, Priority, RateLimiter, Window

Json = dict[str, Any]

TIMEOUT = aiohttp.ClientTimeout(total=15)
CHANNEL_PATH = re.compile(r"/channels/(?P<channel>\d+)(?P<messages>/messages(/\d+)?$)?")
ERRORS: Mapping[int, Callable[[], errors.DeliveryError]] = {
    10003: errors.GoneError,
    10008: errors.UnknownMessageError,
    10015: errors.UnknownWebhookError,
    50001: errors.DeniedError,
    50013: errors.DeniedError,
    50027: errors.UnknownWebhookError,
    50083: errors.ArchivedError,
    160005: errors.LockedError,
}


class Rest:
    def __init__(self, client: discord.Client) -> None:
        self.rate_limiter = RateLimiter()
        self._client = client
        self._closed = False
        # discord.py builds its session from this trace when it logs in.
        trace = client.http.http_trace = client.http.http_trace or aiohttp.TraceConfig()
        trace.on_request_start.append(self._admit)
        trace.on_request_end.append(self._release)
        trace.on_request_exception.append(self._release)

    def windows(self, method: str, thread: int, webhook: int | None = None) -> list[Window]:
        """What a call about a message counts against: the global limit, then its own."""
        if webhook:
            return [self.rate_limiter.window(limits.ADDRESS), self.rate_limiter.window(limits.WEBHOOK, webhook)]
        own = {"POST": limits.POSTS, "PATCH": limits.EDITS, "DELETE": limits.DELETIONS}[method]
        return [self.rate_limiter.window(limits.BOT), self.rate_limiter.window(own, thread)]

    async def call(self, permit: Permit, route: Route, body: Json | None = None, shared: Window | None = None) -> Any:
        """One attempt, in which Discord's word on the limits is passed to the pacer."""
        http = self._client.http
        if self._closed:
            raise errors.DeliveryError("I am shutting down", "Come back in a minute.")
        headers = {"User-Agent": http.user_agent}
        if not route.webhook_token:
            headers["Authorization"] = f"Bot {http.token}"
        permit.spent = True
        try:
            async with self._session.request(route.method, route.url, json=body, headers=headers) as response:
                answer = await json_or_text(response)
        except (aiohttp.ClientError, TimeoutError):
            raise errors.OutageError from None  # the cause may quote a URL with a webhook's token
        self._heed(response, permit, shared)
        if response.ok:
            return answer
        if response.status == HTTPStatus.TOO_MANY_REQUESTS:
            raise errors.SetbackError
        if response.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            raise errors.OutageError
        code = answer.get("code", 0) if isinstance(answer, dict) else 0
        raise ERRORS[code]() if code in ERRORS else errors.RefusedError(code or response.status)

    async def close(self) -> None:
        self._closed = True
        if "_session" in vars(self):
            await self._session.close()

    @cached_property
    def _session(self) -> aiohttp.ClientSession:
        """Shares discord.py's connections, which are warm."""
        http = self._client.http
        return aiohttp.ClientSession(
            connector=http.connector,
            connector_owner=False,
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=TIMEOUT,
            proxy=http.proxy,
            proxy_auth=http.proxy_auth,
        )

    def _heed(self, response: aiohttp.ClientResponse, permit: Permit, shared: Window | None = None) -> None:
        headers, overall, own = response.headers, permit.windows[0], permit.windows[1:]
        if response.status == HTTPStatus.TOO_MANY_REQUESTS:
            seconds = float(headers.get("Retry-After", 1))
            if headers.get("X-RateLimit-Global"):
                own = [overall]
            elif shared and headers.get("X-RateLimit-Scope") == "shared":
                own = [shared]
        elif headers.get("X-RateLimit-Remaining") == "0":
            seconds = float(headers.get("X-RateLimit-Reset-After", 0))
        else:
            return
        for window in own:
            self.rate_limiter.pause(window, seconds)

    async def _admit(self, _: object, context: SimpleNamespace, request: aiohttp.TraceRequestStartParams) -> None:
        """Holds back a call of discord.py's. Interaction responses carry no token, and never wait."""
        context.permit = None
        if "Authorization" not in request.headers:
            return
        windows, guild = [self.rate_limiter.window(limits.BOT)], None
        if path := CHANNEL_PATH.search(request.url.path):
            channel = self._client.get_channel(int(path["channel"]))
            guild = channel.guild.id if isinstance(channel, discord.abc.GuildChannel | discord.Thread) else None
            if path["messages"] and request.method != "GET":
                windows = self.windows(request.method, int(path["channel"]))
        context.permit = await self.rate_limiter.admit(windows, Priority.URGENT, guild)
        context.permit.spent = True

    async def _release(self, _: object, context: SimpleNamespace, outcome: object) -> None:
        if context.permit:
            if isinstance(outcome, aiohttp.TraceRequestEndParams):
                self._heed(outcome.response, context.permit)
            context.permit.release()
