"""Posts, edits and deletes single messages in one thread, through a webhook or as the bot."""

import asyncio
import contextlib
import secrets
from collections.abc import Iterator
from dataclasses import dataclass

import discord
from cachetools import LRUCache
from discord.http import Route

from bot.records import Anchor
from cogs.delivery import limits
from cogs.delivery.errors import CALL_ERRORS, ArchivedError, OutageError, UnknownMessageError, UnknownWebhookError
from cogs.delivery.rate_limiter import Permit, Priority, Window
from cogs.delivery.rest import Json, Rest
from cogs.delivery.thread_state import ThreadState
from cogs.delivery.webhooks import Hook, Pool, webhook_name

REMEMBERED = 10_000  # messages
SETTLING = 0.5  # seconds that a post with no answer gets to turn up in the thread
NO_PINGS: Json = {"allowed_mentions": {"parse": []}}


@dataclass(frozen=True, slots=True)
class Voice:
    """Whom a reply appears to come from."""

    name: str
    avatar_url: str | None = None

    @property
    def heading(self) -> str:
        """What names the speaker when the bot posts in its own name."""
        name = " ".join(self.name.split())[: limits.WEBHOOK_NAME_LENGTH]
        return f"**{discord.utils.escape_markdown(name)}**\n" if name else ""

    @property
    def disguise(self) -> Json:
        linked = self.avatar_url and self.avatar_url.startswith(("https://", "http://"))
        return {"username": webhook_name(self.name)} | ({"avatar_url": self.avatar_url} if linked else {})


class Mirror:
    """What recent messages are known to show. It holds hashes, never story text."""

    def __init__(self) -> None:
        self._shown: LRUCache[int, dict[str, int]] = LRUCache(REMEMBERED)
        self._deleted: LRUCache[int, None] = LRUCache(REMEMBERED)

    def shows(self, message: int, body: Json) -> bool:
        return not self.is_deleted(message) and _digest(body).items() <= self._shown.get(message, {}).items()

    def is_deleted(self, message: int) -> bool:
        return message in self._deleted

    def note(self, message: int, body: Json) -> None:
        self._shown[message] = self._shown.get(message, {}) | _digest(body)

    def doubt(self, message: int) -> None:
        self._shown.pop(message, None)

    def note_deleted(self, message: int) -> None:
        self._deleted[message] = None


def _digest(body: Json) -> dict[str, int]:
    return {key: hash(repr(value)) for key, value in body.items()}


class MessageApi:
    """Each method makes one attempt, and notes what a failure teaches before raising it."""

    def __init__(self, rest: Rest, mirror: Mirror, place: ThreadState, pool: Pool) -> None:
        self.rate_limiter, self.mirror, self.place, self.pool = rest.rate_limiter, mirror, place, pool
        self._rest = rest
        self._salt = secrets.token_hex()

    def windows(self, method: str, hook: Hook | None, message: int | None = None) -> list[Window]:
        return self._rest.windows(method, self.place.id, hook.id if hook else None, message)

    async def admit(self, method: str, hook: Hook | None, priority: Priority, message: int | None = None) -> Permit:
        return await self.rate_limiter.admit(self.windows(method, hook, message), priority, self.place.guild)

    async def sender(self, anchor: Anchor) -> Hook | None:
        """The message's webhook, or None for the bot. Raises UnknownMessageError if it cannot be edited any more."""
        hook = await self.pool.find(anchor.webhook) if anchor.webhook else None
        if (anchor.webhook and not hook) or anchor.thread != self.place.id or self.mirror.is_deleted(anchor.id):
            raise UnknownMessageError
        return hook

    async def post(self, permit: Permit, hook: Hook | None, voice: Voice, body: Json, after: int) -> int:
        """The new message's id, which is greater than `after`."""
        self.place.require_open()
        # Discord drops a second post of the bot's with the same nonce. Webhooks have no such thing.
        nonce = str(hash((self._salt, after, body["content"])))
        extra = voice.disguise if hook else {"nonce": nonce, "enforce_nonce": True}
        after = max(after, self.place.thread.last_message_id or self.place.id)
        try:
            with self._through(hook):
                route, shared = self._route("POST", hook), self.pool.posts if hook else None
                answer = await self._rest.call(permit, route, body | extra | NO_PINGS, shared)
            message = int(answer["id"])
        except OutageError:
            if not (found := await self._look_for(body["content"], hook, after)):
                raise
            message = found
        self.mirror.note(message, body)
        return message

    async def edit(self, permit: Permit, hook: Hook | None, message: int, body: Json) -> None:
        self.place.require_open()
        if self.mirror.is_deleted(message):
            raise UnknownMessageError
        try:
            with self._through(hook):
                await self._rest.call(permit, self._route("PATCH", hook, message), body | NO_PINGS)
        except OutageError:
            self.mirror.doubt(message)
            raise
        except UnknownMessageError:
            self.mirror.note_deleted(message)
            raise
        self.mirror.note(message, body)

    async def delete(self, anchor: Anchor) -> None:
        """Deletes the message if anything allows it. A lost webhook's message takes Manage Messages."""
        if self.place.gone or anchor.thread != self.place.id or self.mirror.is_deleted(anchor.id):
            return
        hook = await self.pool.find(anchor.webhook) if anchor.webhook else None
        permissions, thread = self.place.permissions, self.place.thread
        allowed = hook or (permissions.manage_messages if anchor.webhook else permissions.view_channel)
        if not allowed or (thread.locked and thread.archived and not permissions.manage_threads):
            return
        try:
            with await self.admit("DELETE", hook, Priority.URGENT) as permit, self._through(hook):
                await self._rest.call(permit, self._route("DELETE", hook, anchor.id))
        except UnknownMessageError:
            pass
        except ArchivedError:
            await self.place.open()
            raise
        self.mirror.note_deleted(anchor.id)

    async def show_typing(self) -> None:
        with await self.rate_limiter.admit(
            [self.rate_limiter.window(limits.BOT)], Priority.IDLE, self.place.guild
        ) as permit:
            self.place.require_open()
            await self._rest.call(permit, self.place.route("POST", "/typing"))

    def _route(self, method: str, hook: Hook | None, message: int | None = None) -> Route:
        if not hook:
            return self.place.route(method, f"/messages/{message}" if message else "/messages")
        path = f"/messages/{message}?" if message else "?wait=true&"
        return Route(
            method,
            f"/webhooks/{hook.id}/{{webhook_token}}{path}thread_id={self.place.id}",
            webhook_token=hook.token,
        )

    @contextlib.contextmanager
    def _through(self, hook: Hook | None) -> Iterator[None]:
        try:
            yield
        except UnknownWebhookError:
            if hook:
                self.pool.drop(hook)
            raise
        except ArchivedError:
            self.place.thread.archived = True  # sooner than the gateway says it
            raise

    async def _look_for(self, content: str, hook: Hook | None, after: int) -> int | None:
        """A post that Discord did not confirm may be there all the same. Another try would double it."""
        await asyncio.sleep(SETTLING)
        if not self.place.permissions.read_message_history:
            return None
        thread = self.place.thread
        author = hook.id if hook else thread.guild.me.id
        with contextlib.suppress(*CALL_ERRORS):
            async for message in thread.history(limit=50, after=discord.Object(after)):
                if message.author.id == author and message.content == content.strip():
                    return message.id
        return None
