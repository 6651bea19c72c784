"""Paces every call that the bot makes to Discord's REST API.

Replies do not use discord.py's own senders. Those queue all calls to a webhook behind each other, sleep after a
call that empties a bucket, and repeat a post after a 5xx although it may have arrived.
"""

import logging
import re
from collections.abc import Callable, Mapping
from functools import cached_property
from http import HTTPStatus
from types import SimpleNamespace
from typing import Any

import aiohttp
import discord
from discord.http import Route, json_or_text

from bot.text import join_names
from cogs.delivery import errors, limits
from cogs.delivery.rate_limiter import Permit, Priority, RateLimiter, Window

log = logging.getLogger(__name__)

Json = dict[str, Any]

TIMEOUT = aiohttp.ClientTimeout(total=15)
CHANNEL_PATH = re.compile(r"/channels/(?P<channel>\d+)(?P<messages>/messages(/\d+)?$)?")
TOO_MANY_OLD_EDITS = 30046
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
    """Makes the calls for replies, and holds back those of discord.py until the limits allow them."""

    def __init__(self, client: discord.Client) -> None:
        self.rate_limiter = RateLimiter()
        self._client = client
        self._closed = False
        # discord.py builds its session from this trace when it logs in.
        trace = client.http.http_trace = client.http.http_trace or aiohttp.TraceConfig()
        trace.on_request_start.append(self._before_request)
        trace.on_request_end.append(self._after_request)
        trace.on_request_exception.append(self._after_request)

    def windows(self, method: str, thread: int, webhook: int | None = None, message: int | None = None) -> list[Window]:
        """What a call about a message counts against: the global limit, then its own, then its thread's."""
        window = self.rate_limiter.window
        if webhook:
            windows = [window(limits.ADDRESS), window(limits.WEBHOOK, webhook)]
            if method != "POST":
                windows.append(window(limits.WEBHOOK_CHANGES, thread))
        else:
            own = {"POST": limits.POSTS, "PATCH": limits.EDITS, "DELETE": limits.DELETIONS}[method]
            windows = [window(limits.BOT), window(own, thread)]
        if method == "PATCH" and message and _is_old(message):
            windows.append(window(limits.OLD_EDITS, thread))
        return windows

    async def call(self, permit: Permit, route: Route, body: Json | None = None, shared: Window | None = None) -> Any:
        """Make one attempt. A 429 that is not about the caller pauses `shared`, or else the permit's last window."""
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
        code = 0
        if not response.ok and isinstance(answer, dict):
            code = answer.get("code", 0)
        self._pause_full_windows(response, permit, shared, code)
        if response.ok:
            return answer
        if _is_rate_limited(response, code):
            raise errors.RetryableError
        if response.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            raise errors.OutageError
        if code in ERRORS:
            raise ERRORS[code]()
        log.warning("Discord refused a %s with status %d and error %s.", route.method, response.status, code)
        raise errors.RefusedError(response.status, code)

    async def close(self) -> None:
        self._closed = True
        if "_session" in vars(self):
            await self._session.close()

    @cached_property
    def _session(self) -> aiohttp.ClientSession:
        """A session that shares discord.py's open connections."""
        http = self._client.http
        return aiohttp.ClientSession(
            connector=http.connector,
            connector_owner=False,
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=TIMEOUT,
            proxy=http.proxy,
            proxy_auth=http.proxy_auth,
        )

    def _pause_full_windows(
        self, response: aiohttp.ClientResponse, permit: Permit, shared: Window | None = None, code: int = 0
    ) -> None:
        """Pause the windows that Discord says are full."""
        headers = response.headers
        overall, *own = permit.windows
        if _is_rate_limited(response, code):
            seconds, scope = float(headers.get("Retry-After", 1)), headers.get("X-RateLimit-Scope")
            if headers.get("X-RateLimit-Global"):
                own = [overall]
            elif scope == "shared" or code == TOO_MANY_OLD_EDITS:
                own = [shared] if shared else own[-1:]
            paused = join_names([window.limit.name for window in own]) or "that call"
            # The URL is left out, as it may hold a webhook's token.
            log.warning(
                "Discord answered a %s with %d (scope %s, error %s). Pausing %s for %g s.",
                *(response.method, response.status, scope, code, paused, seconds),
            )
        elif headers.get("X-RateLimit-Remaining") == "0":
            seconds = float(headers.get("X-RateLimit-Reset-After", 0))
            own = own[:1]
        else:
            return
        for window in own:
            self.rate_limiter.pause(window, seconds)

    async def _before_request(
        self, _: object, context: SimpleNamespace, request: aiohttp.TraceRequestStartParams
    ) -> None:
        """Hold back a call of discord.py's. Interaction responses carry no token, and never wait."""
        context.permit = None
        if "Authorization" not in request.headers:
            return
        windows, guild = [self.rate_limiter.window(limits.BOT)], None
        path = CHANNEL_PATH.search(request.url.path)
        if path:
            channel = self._client.get_channel(int(path["channel"]))
            guild = channel.guild.id if isinstance(channel, discord.abc.GuildChannel | discord.Thread) else None
            if path["messages"] and request.method != "GET":
                windows = self.windows(request.method, int(path["channel"]))
        context.permit = await self.rate_limiter.admit(windows, Priority.URGENT, guild)
        context.permit.spent = True

    async def _after_request(self, _: object, context: SimpleNamespace, outcome: object) -> None:
        if context.permit:
            if isinstance(outcome, aiohttp.TraceRequestEndParams):
                self._pause_full_windows(outcome.response, context.permit)
            context.permit.release()


def _is_rate_limited(response: aiohttp.ClientResponse, code: int) -> bool:
    return response.status == HTTPStatus.TOO_MANY_REQUESTS or code == TOO_MANY_OLD_EDITS


def _is_old(message: int) -> bool:
    return discord.utils.utcnow() - discord.utils.snowflake_time(message) > limits.OLD_MESSAGE_AGE
