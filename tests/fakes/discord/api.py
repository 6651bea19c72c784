"""The HTTP side: one call's way from the socket to its route and back."""

import asyncio
import json
import logging
import time
from collections import defaultdict, deque
from dataclasses import dataclass
from functools import partial

from aiohttp import web

from .errors import Error, Refused, need
from .objects import File, Thread
from .ratelimits import Buckets, too_fast
from .routes import ROUTES

PREFIX = "/api/v10"


@dataclass(frozen=True)
class Fault:
    status: int
    code: int
    retry_after: float
    takes_effect: bool


class Call:
    """A request, which finds what its path names or is refused as Discord would refuse it."""

    def __init__(self, api, route, request):
        self.world = api.world
        self.route = route
        self.line = f"{request.method} {request.path.removeprefix(PREFIX)}"
        self.path = request.match_info
        self.query = request.query
        self.body = {}
        self.files = []
        self.at = time.monotonic()
        self.status = None
        self.reason = ""
        self.injected = False
        self.headers = {"Via": "1.1 google"}  # without it, discord.py takes a 429 for a ban
        self._buckets = api.buckets

    def __repr__(self):
        return f"<{self.route} ({self.line}) {self.status} {self.reason}>"

    def spend(self, limit, key):
        self._buckets.spend(limit, key, self.headers)

    def server(self):
        server = self.world.servers.get(int(self.path["server"]))
        need(server and server.has_bot, Error.UNKNOWN_GUILD)
        return server

    def channel(self, *permissions):
        channel = need(self.world.channels.get(int(self.path["channel"])), Error.UNKNOWN_CHANNEL)
        self.world.permit(self.world.bot, channel, *permissions)
        return channel

    def thread(self):
        channel = self.channel()
        need(isinstance(channel, Thread), Error.WRONG_CHANNEL_TYPE)
        return channel

    def member(self, server):
        user_id = self.world.bot.id if self.path["user"] == "@me" else int(self.path["user"])
        need(user_id in server.permissions, Error.UNKNOWN_MEMBER)
        return server.users[user_id]

    def message(self, channel):
        message = channel.log.get(int(self.path["message"]))
        need(message and not message.deleted and not message.ephemeral, Error.UNKNOWN_MESSAGE)
        return message

    def flag(self, name):
        return self.query.get(name, "").lower() in ("1", "true")


class Api:
    def __init__(self, world, limits, round_trip):
        self.world = world
        self.buckets = Buckets(limits)
        self.round_trip = round_trip
        self.calls = []
        self.faults = defaultdict(deque)  # by route
        self.gates = {}  # by route: an event to wait for, and the list of calls that wait
        self.returning = set()  # calls that have taken effect, and whose response is not sent yet

    def routes(self):
        for name, (method, path, _) in ROUTES.items():
            yield web.route(method, PREFIX + path, partial(self._serve, name))
        yield web.get("/attachments/{channel}/{id}/{name}", self._download)
        yield web.route("*", "/{anything:.*}", partial(self._serve, None))

    async def _download(self, request):
        found = self.world.attachments.get(int(request.match_info["id"]))
        holder = found and found.message
        if not found or (holder and (holder.deleted or holder.channel.deleted or found not in holder.now.attachments)):
            raise web.HTTPNotFound
        return web.Response(body=found.file.data)

    async def _serve(self, route, request):
        call = Call(self, route, request)
        call.body, call.files = await _read(request)
        await self._travel()
        if route in self.gates:
            released, waiting = self.gates[route]
            waiting.append(call)
            self.world.touch()
            await released.wait()
        self.returning.add(call)
        try:
            result = self._answer(call, request.headers.get("Authorization"))
            self.calls.append(call)
            self.world.touch()
            response = web.Response(status=call.status, headers=call.headers)
            if result is not None:
                response.body, response.content_type = json.dumps(result).encode(), "application/json"
            await self._travel()
            await response.prepare(request)
            await response.write_eof()
        except ConnectionError:
            pass  # the bot has gone, and what it asked for is done all the same
        finally:
            self.returning.remove(call)
            self.world.touch()
        return response

    async def _travel(self):
        if self.round_trip:
            await asyncio.sleep(self.round_trip / 2)

    def _answer(self, call, authorization):
        fault = self.faults[call.route].popleft() if self.faults[call.route] else None
        result = self._run(call, authorization) if not fault or fault.takes_effect else None
        if fault:
            call.status, call.reason, call.injected = fault.status, "injected", True
            if fault.status == 429:
                return too_fast(call.reason, fault.retry_after, "shared", call.headers).body
            return {"code": fault.code, "message": call.reason}
        return result

    def _run(self, call, authorization):
        try:
            need(call.route, Error.UNKNOWN_ROUTE)
            need("token" in call.path or authorization == f"Bot {self.world.token}", Error.UNAUTHORIZED)
            if call.path.get("token") not in self.world.interactions:
                call.spend("global", authorization)
            result = ROUTES[call.route].handler(call)
        except Refused as refusal:
            call.status, call.reason = refusal.status, str(refusal)
            return refusal.body
        except Exception as error:  # a 500 would be retried, and hide the cause
            logging.getLogger(__name__).exception("The fake cannot handle %s", call.line)
            call.status, call.reason = 400, f"The fake cannot handle this: {error!r}"
            return {"code": 0, "message": call.reason}
        call.status = 204 if result is None else 200
        return result


async def _read(request):
    if request.content_type == "application/json":
        return json.loads(await request.read() or "{}"), []
    parts = dict(await request.post())
    body = json.loads(parts.pop("payload_json", "{}"))
    return body, [File(part.filename, part.file.read()) for part in parts.values()]
