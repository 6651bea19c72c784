"""The fake as a whole: starting it, waiting on it, and making it misbehave."""

import asyncio
import inspect
import time
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from unittest import mock

from aiohttp import web
from discord.state import ConnectionState

from .api import Api, Fault
from .routes import ROUTES
from .server import Server
from .site.discord_redirect import redirections
from .world import World

PATIENCE = 15.0
GLANCE = 0.02  # a condition may also depend on things outside Discord, which wake nobody


class FakeDiscord(World):
    """While it is open, discord.py in this process talks to it and to nothing else.

    `limits` switches rate limits on: `RATE_LIMITS`, or `RATE_LIMITS | WEBHOOK_CAP`. `round_trip` is the seconds that
    an API call spends on the way; events arrive at once.
    """

    def __init__(self, *, limits=None, round_trip=0.0):
        super().__init__()
        self._api = Api(self, limits or {}, round_trip)
        self._stack = AsyncExitStack()

    async def __aenter__(self):
        app = web.Application(client_max_size=2**27)
        app.add_routes([web.get("/gateway", self.gateway.serve), web.get("/gateway/", self.gateway.serve)])
        app.add_routes(self._api.routes())
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.01)
        await runner.setup()
        self._stack.push_async_callback(runner.cleanup)
        await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
        self.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
        # All servers arrive in one burst here, so there is no need to wait two seconds for stragglers.
        no_stragglers = ConnectionState, "guild_ready_timeout", property(lambda _: 0.01, lambda *_: None)
        for owner, name, value in [*redirections(self.url), no_stragglers]:
            self._stack.enter_context(mock.patch.object(owner, name, value, create=True))
        return self

    async def __aexit__(self, *_):
        await self._stack.aclose()

    def server(self, name="Tavern", **bot_permissions):
        """A server with the bot on it; `manage_webhooks=False` withholds that. The nth is on shard n % count."""
        return Server(self, name, bot_permissions)

    @asynccontextmanager
    async def running(self, client):
        """Run a discord.py client for the length of the block, which begins once it is ready."""
        async with client:
            await client.login(self.token)
            connection = asyncio.create_task(client.connect())
            try:
                await self.until(lambda: client.is_ready() or connection.done(), what="the bot to be ready")
                if connection.done():
                    connection.result()
                yield client
            finally:
                await client.close()
                connection.cancel()
                await asyncio.gather(connection, return_exceptions=True)

    # The record

    @property
    def calls(self):
        """Every API call, with its `route`, `body`, `status` and time `at`."""
        return self._api.calls

    def calls_to(self, route):
        return [call for call in self.calls if call.route == _known(route)]

    @property
    def refused(self):
        """The calls that Discord turned down, with 429s and unknown routes, but without injected failures."""
        return [call for call in self.calls if call.status >= 400 and not call.injected]

    @property
    def unknown_routes(self):
        return [call.line for call in self.calls if call.route is None]

    # Waiting

    async def until(self, condition, timeout=PATIENCE, *, what=None):
        """Return the condition's value, awaited if need be, once it is true. An IndexError counts as "not yet"."""
        deadline = time.monotonic() + timeout
        while True:
            changed = self.changed
            with suppress(IndexError):
                value = condition()
                if value := await value if inspect.isawaitable(value) else value:
                    return value
            if time.monotonic() > deadline:
                raise TimeoutError(f"Waited {timeout:g} s for {what or _source(condition)}\n{self.describe()}")
            with suppress(TimeoutError):
                async with asyncio.timeout(GLANCE):
                    await changed.wait()

    async def caught_up(self):
        """Return when the bot has had the responses to its calls so far, and every event."""
        returning = set(self._api.returning)
        await self.until(lambda: returning.isdisjoint(self._api.returning))
        for _ in range(2):  # discord.py takes a few more turns of its loop to start listening to a view
            await self.gateway.delivered()

    async def quiet(self, seconds=0.1):
        """Return when nothing has happened for that long. Where something should happen, use `until`."""
        await self.caught_up()
        deadline = time.monotonic() + seconds + PATIENCE
        with suppress(TimeoutError):
            while time.monotonic() < deadline:
                await asyncio.wait_for(self.changed.wait(), seconds)
        assert time.monotonic() < deadline, f"The bot never fell quiet.\n{self.describe()}"

    def describe(self):
        """The end of each recent channel, and the last refusals."""
        lines = []
        for channel in [channel for channel in self.channels.values() if channel.log][-5:]:
            lines += [repr(channel), *(f"  {message}" for message in list(channel.log.values())[-8:])]
        lines += [f"Refused: {call}" for call in self.refused[-5:]]
        return "\n".join(lines if self.gateway.connections else [*lines, "The bot is offline."])

    # Trouble

    def fail(self, route, status=500, *, times=1, code=0, retry_after=0.01, takes_effect=False):
        """Answer the next calls to a route with an error. With `takes_effect`, they are carried out nonetheless.

        discord.py retries a 429 after `retry_after`, and most 5xx after 1, 3, 5 and 7 seconds.
        """
        self._api.faults[_known(route)] += [Fault(status, code, retry_after, takes_effect)] * times

    @contextmanager
    def holding(self, route):
        """Keep calls to a route on their way until the block ends. It yields the growing list of them."""
        released, waiting = self._api.gates[_known(route)] = asyncio.Event(), []
        try:
            yield waiting
        finally:
            del self._api.gates[route]
            released.set()

    @asynccontextmanager
    async def outage(self, *, resumable=True):
        """Drop the gateway for the length of the block. Only a bot that can resume hears what it has missed."""
        gateway = self.gateway
        shards = len(gateway.connections)
        gateway.open.clear()
        try:
            await gateway.drop(resumable=resumable)
            yield
        finally:
            gateway.open.set()
        await self.until(lambda: len(gateway.connections) >= shards, what="the bot to reconnect")
        await gateway.delivered()


def _known(route):
    assert route in ROUTES, f"choose a route from {sorted(ROUTES)}"
    return route


def _source(function):
    try:
        return inspect.getsource(function).strip()
    except (OSError, TypeError):
        return repr(function)
