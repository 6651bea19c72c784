"""A channel's pool of webhooks. All its threads share each webhook's limit, so a busy channel needs several."""

import asyncio
import contextlib
import logging
import math
import re
import time
from dataclasses import dataclass, field
from weakref import WeakSet

import discord

from bot.tasks import Tasks
from cogs.delivery import limits
from cogs.delivery.errors import CALL_ERRORS, OutageError
from cogs.delivery.rate_limiter import Priority, RateLimiter, Window

log = logging.getLogger(__name__)

Parent = discord.TextChannel | discord.ForumChannel

NAME = "Threadbard"
POOL_SIZE = 10  # leaves a few to other bots
REPLIES_PER_WEBHOOK = 2  # replies that can stream through one webhook at a good pace
MAX_REPLIES_PER_WEBHOOK = 3
CREATION_TIMEOUT_SECONDS = 2.0  # that a first text waits for a webhook which is being made
RETRY_SECONDS = 60.0  # until a channel that gave no webhook is asked again
RESERVED_WORDS = re.compile(r"d(?=iscord)|c(?=lyde)|\Ae(?=veryone\Z)|\Ah(?=ere\Z)|`(?=``)", re.IGNORECASE)
HAIR_SPACE = "\u200a"


def webhook_name(name: str) -> str:
    """The name as nearly as Discord allows. A hair space breaks up the words that it refuses."""
    repaired = RESERVED_WORDS.sub(rf"\g<0>{HAIR_SPACE}", " ".join(name.split()))
    return repaired[: limits.WEBHOOK_NAME_LENGTH].strip() or NAME


@dataclass(frozen=True, slots=True)
class Hook:
    """One of the bot's webhooks, and the use of its rate limit."""

    id: int
    token: str = field(repr=False)
    window: Window


class WebhookPool:
    """The bot's webhooks in one channel. It makes more as more replies are written there at once."""

    def __init__(self, client: discord.Client, rate_limiter: RateLimiter, tasks: Tasks, channel: int) -> None:
        self.replies: WeakSet[object] = WeakSet()  # those being written in the channel
        self.posts = rate_limiter.window(limits.WEBHOOK_POSTS, channel)
        self._client = client
        self._rate_limiter = rate_limiter
        self._tasks = tasks
        self._channel = channel
        self._hooks: dict[int, Hook] = {}
        self._listed = False
        self._retry_at = 0.0
        self._filling = False
        self._changed = asyncio.Event()

    def __contains__(self, webhook: int) -> bool:
        return webhook in self._hooks

    def start_filling(self) -> None:
        """Start to find or make as many webhooks as the channel's replies need."""
        if self._filling or not self._needs_more or time.monotonic() < self._retry_at:
            return
        channel = self._channel_if_permitted()
        if channel:
            self._filling = True
            self._tasks.start(self._fill(channel))

    async def ready(self) -> None:
        """Return once the pool has the webhooks that it can get."""
        self.start_filling()
        while self._filling:
            await self._changed.wait()

    async def choose(self, preferred: int | None) -> Hook | None:
        """The webhook for a new message, or None if the bot had better post it itself."""
        if not (self._channel_if_permitted() and self.posts.admits(Priority.URGENT)):
            return None
        if self._listed and preferred in self._hooks:
            return self._hooks[preferred]
        self.start_filling()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(CREATION_TIMEOUT_SECONDS):
                while self._filling and not self._least_busy(REPLIES_PER_WEBHOOK):
                    await self._changed.wait()
        if not self.posts.admits(Priority.URGENT) or self._bot_is_faster():
            return None
        return self._least_busy(MAX_REPLIES_PER_WEBHOOK)

    async def find(self, webhook: int) -> Hook | None:
        """The webhook that posted an earlier message, or None if it is out of reach for good."""
        if not self._listed and self._channel_if_permitted():
            self._retry_at = 0.0
            self.start_filling()
            while self._filling and not self._listed:
                await self._changed.wait()
            if not self._listed and webhook not in self._hooks:
                raise OutageError
        return self._hooks.get(webhook)

    def drop(self, hook: Hook) -> None:
        """Forget a webhook that is deleted, and list the others again, as they may be too."""
        self._hooks.pop(hook.id, None)
        self.refresh()

    def refresh(self) -> None:
        """Have the webhooks listed again, unless the change was the pool's own doing."""
        if not self._filling:
            self._listed = False
            self._retry_at = 0.0

    @property
    def _needs_more(self) -> bool:
        wanted = min(max(math.ceil(len(self.replies) / REPLIES_PER_WEBHOOK), 1), POOL_SIZE)
        return not self._listed or len(self._hooks) < wanted

    def _channel_if_permitted(self) -> Parent | None:
        channel = self._client.get_channel(self._channel)
        if isinstance(channel, Parent) and channel.permissions_for(channel.guild.me).manage_webhooks:
            return channel
        return None

    def _bot_is_faster(self) -> bool:
        """Whether webhooks have used up their global limit, while the bot has some of its own left."""
        webhooks_have_room = self._rate_limiter.window(limits.ADDRESS).admits(Priority.URGENT)
        bot_has_room = self._rate_limiter.window(limits.BOT).admits(Priority.URGENT)
        return bot_has_room and not webhooks_have_room

    def _least_busy(self, max_replies: int) -> Hook | None:
        if self._filling and not self._listed:
            return None
        usable = (hook for hook in self._hooks.values() if len(hook.window.reservations) < max_replies)
        return min(usable, key=_load, default=None)

    async def _fill(self, channel: Parent) -> None:
        try:
            room = limits.WEBHOOKS_PER_CHANNEL - await self._list(channel)
            while self._needs_more and room > 0 and self._channel_if_permitted():
                self._add_if_ours(await channel.create_webhook(name=NAME, reason="Speaks for the story's characters"))
                room -= 1
        except (*CALL_ERRORS, discord.RateLimited) as error:
            log.warning("No webhook for channel %d: %s", self._channel, error)
            self._listed = self._listed or isinstance(error, discord.Forbidden)
        finally:
            self._retry_at = time.monotonic() + RETRY_SECONDS if self._needs_more else 0.0
            self._filling = False
            self._wake_waiters()

    async def _list(self, channel: Parent) -> int:
        """Find the pool's webhooks, and return how many the channel has in all."""
        webhooks = await channel.webhooks()
        self._hooks = {}
        for webhook in webhooks:
            self._add_if_ours(webhook)
        self._listed = True
        self._wake_waiters()
        return len(webhooks)

    def _add_if_ours(self, webhook: discord.Webhook) -> None:
        if webhook.token and webhook.user == self._client.user:
            self._hooks[webhook.id] = Hook(
                webhook.id, webhook.token, self._rate_limiter.window(limits.WEBHOOK, webhook.id)
            )
            self._wake_waiters()

    def _wake_waiters(self) -> None:
        self._changed.set()
        self._changed.clear()


def _load(hook: Hook) -> tuple[bool, int, int]:
    return not hook.window.admits(Priority.URGENT), len(hook.window.reservations), hook.window.used
