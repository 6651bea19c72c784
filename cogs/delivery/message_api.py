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
from cogs.delivery.webhooks import Hook, WebhookPool, webhook_name

REMEMBERED_MESSAGES = 10_000
UNCONFIRMED_POST_SECONDS = 0.5  # that a post with no answer gets to turn up in the thread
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
    def webhook_identity(self) -> Json:
        """The name and portrait for a post through a webhook."""
        identity = {"username": webhook_name(self.name)}
        if self.avatar_url and self.avatar_url.startswith(("https://", "http://")):
            identity["avatar_url"] = self.avatar_url
        return identity


class ShownMessages:
    """What recent messages are known to show. It holds hashes, never story text."""

    def __init__(self) -> None:
        self._shown: LRUCache[int, dict[str, int]] = LRUCache(REMEMBERED_MESSAGES)
        self._deleted: LRUCache[int, None] = LRUCache(REMEMBERED_MESSAGES)

    def shows(self, message: int, body: Json) -> bool:
        return not self.is_deleted(message) and _digest(body).items() <= self._shown.get(message, {}).items()

    def is_deleted(self, message: int) -> bool:
        return message in self._deleted

    def note(self, message: int, body: Json) -> None:
        self._shown[message] = self._shown.get(message, {}) | _digest(body)

    def forget(self, message: int) -> None:
        """Note that what the message shows is no longer known."""
        self._shown.pop(message, None)

    def note_deleted(self, message: int) -> None:
        self._deleted[message] = None


def _digest(body: Json) -> dict[str, int]:
    return {key: hash(repr(value)) for key, value in body.items()}


class MessageApi:
    """Calls about one thread's messages. Each method tries once, and notes what a failure shows before raising it."""

    def __init__(self, rest: Rest, shown_messages: ShownMessages, thread_state: ThreadState, pool: WebhookPool) -> None:
        self.rate_limiter = rest.rate_limiter
        self.shown_messages = shown_messages
        self.thread_state = thread_state
        self.pool = pool
        self._rest = rest
        self._salt = secrets.token_hex()

    def windows(self, method: str, hook: Hook | None, message: int | None = None) -> list[Window]:
        return self._rest.windows(method, self.thread_state.id, hook.id if hook else None, message)

    async def admit(self, method: str, hook: Hook | None, priority: Priority, message: int | None = None) -> Permit:
        return await self.rate_limiter.admit(self.windows(method, hook, message), priority, self.thread_state.guild)

    async def webhook_of(self, anchor: Anchor) -> Hook | None:
        """The message's webhook, or None for the bot. Raises UnknownMessageError if it cannot be edited any more."""
        hook = await self.pool.find(anchor.webhook) if anchor.webhook else None
        if (
            (anchor.webhook and not hook)
            or anchor.thread != self.thread_state.id
            or self.shown_messages.is_deleted(anchor.id)
        ):
            raise UnknownMessageError
        return hook

    async def post(self, permit: Permit, hook: Hook | None, voice: Voice, body: Json, after: int) -> int:
        """Post a message, and return its id, which is greater than `after`."""
        self.thread_state.require_open()
        # Discord drops a second post of the bot's with the same nonce. Webhooks have no such thing.
        nonce = str(hash((self._salt, after, body["content"])))
        extra = voice.webhook_identity if hook else {"nonce": nonce, "enforce_nonce": True}
        after = max(after, self.thread_state.thread.last_message_id or self.thread_state.id)
        try:
            with self._noting_failures(hook):
                route, shared = self._route("POST", hook), self.pool.posts if hook else None
                answer = await self._rest.call(permit, route, body | extra | NO_PINGS, shared)
            message = int(answer["id"])
        except OutageError:
            found = await self._find_unconfirmed(body["content"], hook, after)
            if not found:
                raise
            message = found
        self.shown_messages.note(message, body)
        return message

    async def edit(self, permit: Permit, hook: Hook | None, message: int, body: Json) -> None:
        self.thread_state.require_open()
        if self.shown_messages.is_deleted(message):
            raise UnknownMessageError
        try:
            with self._noting_failures(hook):
                await self._rest.call(permit, self._route("PATCH", hook, message), body | NO_PINGS)
        except OutageError:
            self.shown_messages.forget(message)
            raise
        except UnknownMessageError:
            self.shown_messages.note_deleted(message)
            raise
        self.shown_messages.note(message, body)

    async def delete(self, anchor: Anchor) -> None:
        """Delete the message if anything allows it. One whose webhook is gone takes Manage Messages."""
        if self.thread_state.gone or anchor.thread != self.thread_state.id or self.shown_messages.is_deleted(anchor.id):
            return
        hook = await self.pool.find(anchor.webhook) if anchor.webhook else None
        permissions, thread = self.thread_state.permissions, self.thread_state.thread
        allowed = permissions.view_channel
        if anchor.webhook:
            allowed = hook is not None or permissions.manage_messages
        if not allowed or (thread.locked and thread.archived and not permissions.manage_threads):
            return
        try:
            with await self.admit("DELETE", hook, Priority.URGENT) as permit, self._noting_failures(hook):
                await self._rest.call(permit, self._route("DELETE", hook, anchor.id))
        except UnknownMessageError:
            pass
        except ArchivedError:
            await self.thread_state.open()
            raise
        self.shown_messages.note_deleted(anchor.id)

    async def show_typing(self) -> None:
        windows = [self.rate_limiter.window(limits.BOT)]
        with await self.rate_limiter.admit(windows, Priority.IDLE, self.thread_state.guild) as permit:
            self.thread_state.require_open()
            await self._rest.call(permit, self.thread_state.route("POST", "/typing"))

    def _route(self, method: str, hook: Hook | None, message: int | None = None) -> Route:
        if not hook:
            return self.thread_state.route(method, f"/messages/{message}" if message else "/messages")
        path = f"/messages/{message}?" if message else "?wait=true&"
        return Route(
            method,
            f"/webhooks/{hook.id}/{{webhook_token}}{path}thread_id={self.thread_state.id}",
            webhook_token=hook.token,
        )

    @contextlib.contextmanager
    def _noting_failures(self, hook: Hook | None) -> Iterator[None]:
        """Note that the webhook is deleted, or the thread archived, if a call says so."""
        try:
            yield
        except UnknownWebhookError:
            if hook:
                self.pool.drop(hook)
            raise
        except ArchivedError:
            self.thread_state.thread.archived = True  # sooner than the gateway says it
            raise

    async def _find_unconfirmed(self, content: str, hook: Hook | None, after: int) -> int | None:
        """Look for a post that Discord did not confirm. If it is there, another try would double it."""
        await asyncio.sleep(UNCONFIRMED_POST_SECONDS)
        if not self.thread_state.permissions.read_message_history:
            return None
        thread = self.thread_state.thread
        author = hook.id if hook else thread.guild.me.id
        with contextlib.suppress(*CALL_ERRORS):
            async for message in thread.history(limit=50, after=discord.Object(after)):
                if message.author.id == author and message.content == content.strip():
                    return message.id
        return None
