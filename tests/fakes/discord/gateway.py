"""The websocket over which a bot hears of events."""

import asyncio
import json
from collections import deque
from contextlib import suppress

from aiohttp import WSMsgType, web
from discord import Intents

from . import payloads
from .objects import BOT_ID, snowflake

DISPATCH, HEARTBEAT, IDENTIFY, RESUME, INVALID_SESSION, HELLO, HEARTBEAT_ACK = 0, 1, 2, 6, 9, 10, 11
UNKNOWN_ERROR, BAD_TOKEN, BAD_SHARD, DISALLOWED_INTENTS = 4000, 4004, 4010, 4014
PRIVILEGED = Intents(members=True, presences=True, message_content=True)
INTENT_BY_PREFIX = {"MESSAGE": "guild_messages", "TYPING": "guild_typing", "WEBHOOKS": "webhooks"}
WITHOUT_CONTENT = {"content": "", "embeds": [], "attachments": [], "components": []}


class Connection:
    """Frames leave in the order in which they were queued."""

    def __init__(self, socket):
        self.socket = socket
        self.pings = deque()
        self._frames = asyncio.Queue()

    def send(self, op, data=None, **more):
        self.queue(json.dumps({"op": op, "d": data, **more}))

    def queue(self, frame):
        self._frames.put_nowait(frame)

    def ping(self):
        """A future for the pong, which the bot sends only once it has read all that came before."""
        self.pings.append(asyncio.get_running_loop().create_future())
        self.queue(None)
        return self.pings[-1]

    async def write(self):
        with suppress(ConnectionError):
            while True:
                frame = await self._frames.get()
                await (self.socket.ping() if frame is None else self.socket.send_str(frame))


class Session:
    """One shard's run of events, which outlives a connection."""

    def __init__(self, connection, intents, shard):
        self.id = str(snowflake())
        self.connection = connection
        self.intents = intents
        self.shard = shard
        self.frames = []

    def serves(self, server):
        number, count = self.shard
        return (server.id >> 22) % count == number

    def send(self, event, data):
        self.frames.append(json.dumps({"op": DISPATCH, "t": event, "s": len(self.frames) + 1, "d": data}))
        if self.connection:
            self.connection.queue(self.frames[-1])


class Gateway:
    def __init__(self, world):
        self.world = world
        self.shards = 1  # the number that Discord recommends
        self.privileged = Intents(message_content=True)  # those switched on in the developer portal
        self.sessions = []
        self.identified = 0
        self.resumed = 0
        self.rejections = []  # close codes
        self.open = asyncio.Event()
        self.open.set()

    @property
    def url(self):
        return self.world.url.replace("http", "ws", 1) + "/gateway"

    @property
    def connections(self):
        return [session.connection for session in self.sessions if session.connection]

    def dispatch(self, event, server, data):
        intent = INTENT_BY_PREFIX.get(event.partition("_")[0], "guilds")
        for session in self.sessions:
            if session.serves(server) and (event == "INTERACTION_CREATE" or getattr(session.intents, intent)):
                readable = session.intents.message_content or "content" not in data or _concerns_bot(data)
                session.send(event, data if readable else data | WITHOUT_CONTENT)

    async def delivered(self):
        """Return when every connected shard has read the events so far."""
        if pongs := [connection.ping() for connection in self.connections]:
            await asyncio.wait(pongs)

    async def drop(self, *, resumable):
        connections = self.connections
        for session in self.sessions:
            session.connection = None
        if not resumable:
            self.sessions.clear()
        await asyncio.gather(*(connection.socket.close(code=UNKNOWN_ERROR) for connection in connections))

    async def serve(self, request):
        await self.open.wait()
        socket = web.WebSocketResponse(autoping=False, compress=False, timeout=1)
        await socket.prepare(request)
        connection = Connection(socket)
        connection.send(HELLO, {"heartbeat_interval": 41250})
        writer = asyncio.create_task(connection.write())
        try:
            async for frame in socket:
                if frame.type is WSMsgType.PONG:
                    connection.pings.popleft().set_result(None)
                elif frame.type is WSMsgType.TEXT:
                    await self._receive(connection, **frame.json())
        finally:
            writer.cancel()
            for pong in connection.pings:
                pong.set_result(None)
            for session in self.sessions:
                if session.connection is connection:
                    session.connection = None
            self.world.touch()
        return socket

    async def _receive(self, connection, op, d):
        if op == HEARTBEAT:
            connection.send(HEARTBEAT_ACK)
        elif op == RESUME:
            self._resume(connection, d)
        elif op == IDENTIFY and (code := self._identify(connection, d)):
            self.rejections.append(code)
            await connection.socket.close(code=code)
        self.world.touch()

    def _identify(self, connection, data):
        """Start a session, or return the code with which to close."""
        intents, shard = Intents(data["intents"]), data.get("shard", [0, 1])
        if data["token"] != self.world.token:
            return BAD_TOKEN
        if intents & PRIVILEGED & ~self.privileged:
            return DISALLOWED_INTENTS
        if not 0 <= shard[0] < shard[1]:
            return BAD_SHARD
        session = Session(connection, intents, shard)
        self.sessions = [*(old for old in self.sessions if old.connection or old.shard != shard), session]
        self.identified += 1
        servers = [server for server in self.world.servers.values() if server.has_bot and session.serves(server)]
        ready = {
            "v": 10,
            "user": payloads.user(self.world.bot),
            "application": {"id": str(BOT_ID), "flags": 0},
            "session_id": session.id,
            "resume_gateway_url": self.url,
            "shard": shard,
            "guilds": [{"id": str(server.id), "unavailable": True} for server in servers],
        }
        session.send("READY", ready)
        for server in servers:
            session.send("GUILD_CREATE", payloads.guild(server) | {"unavailable": False})
        return None

    def _resume(self, connection, data):
        session = next((each for each in self.sessions if each.id == data["session_id"]), None)
        if session is None:
            connection.send(INVALID_SESSION, False)
            return
        session.connection = connection
        for missed in session.frames[data["seq"] or 0 :]:
            connection.queue(missed)
        session.send("RESUMED", {})
        self.resumed += 1


def _concerns_bot(message):
    return any(user["id"] == str(BOT_ID) for user in (message["author"], *message["mentions"]))
