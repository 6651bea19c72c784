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
FAIR_SHARE = 2  # replies that can stream through one webhook at a good pace
MAX_SHARE = 3
PATIENCE = 2.0  # seconds that a first text waits for a webhook which is being made
COOLDOWN = 60.0  # seconds until a channel that gave no webhook is asked again
RESERVED_WORDS = re.compile(r"d(?=iscord)|c(?=lyde)|\Ae(?=veryone\Z)|\Ah(?=ere\Z)|`(?=``)", re.IGNORECASE)
HAIR_SPACE = "\u200a"


def webhook_name(name: str) -> str:
    """The name as nearly as Discord allows. A hair space breaks up the words that it refuses."""
    repaired = RESERVED_WORDS.sub(rf"\g<0>{HAIR_SPACE}", " ".join(name.split()))
    return repaired[: limits.WEBHOOK_NAME_LENGTH].strip() or NAME


@dataclass(frozen=True, slots=True)
class Hook:
    id: int
    token: str = field(repr=False)
    window: Window


class Pool:
    def __init__(self, client: discord.Client, rate_limiter: RateLimiter, tasks: Tasks, channel: int) -> None:
        self.replies: WeakSet[object] = WeakSet()  # those being written in the channel
        self.posts = rate_limiter.window(limits.WEBHOOK_POSTS, channel)
        self._client, self._rate_limiter, self._tasks, self._channel = client, rate_limiter, tasks, channel
        self._hooks: dict[int, Hook] = {}
        self._listed = False
        self._resting_until = 0.0
        self._working = False
        self._progress = asyncio.Event()

    def __contains__(self, webhook: int) -> bool:
        return webhook in self._hooks

    def provide(self) -> None:
        """Start to find or make as many webhooks as the channel's replies need."""
        due = self._short and not self._working and time.monotonic() >= self._resting_until
        if due and (channel := self._manageable()):
            self._working = True
            self._tasks.start(self._fill(channel))

    async def ready(self) -> None:
        self.provide()
        while self._working:
            await self._progress.wait()

    async def choose(self, preferred: int | None) -> Hook | None:
        """The webhook for a new message, or None if the bot had better post it itself."""
        if not (self._manageable() and self.posts.admits(Priority.URGENT)):
            return None
        if self._listed and preferred in self._hooks:
            return self._hooks[preferred]
        self.provide()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE):
                while self._working and not self._calmest(FAIR_SHARE):
                    await self._progress.wait()
        return self._calmest(MAX_SHARE) if self.posts.admits(Priority.URGENT) and not self._is_slower() else None

    async def find(self, webhook: int) -> Hook | None:
        """The webhook that posted an earlier message, or None if it is out of reach for good."""
        if not self._listed and self._manageable():
            self._resting_until = 0.0
            self.provide()
            while self._working and not self._listed:
                await self._progress.wait()
            if not self._listed and webhook not in self._hooks:
                raise OutageError
        return self._hooks.get(webhook)

    def drop(self, hook: Hook) -> None:
        """Discord no longer knows it. The others may have been deleted along with it."""
        self._hooks.pop(hook.id, None)
        self.refresh()

    def refresh(self) -> None:
        """The channel's webhooks have changed. During upkeep, that is the pool's own doing."""
        if not self._working:
            self._listed, self._resting_until = False, 0.0

    @property
    def _short(self) -> bool:
        wanted = min(max(math.ceil(len(self.replies) / FAIR_SHARE), 1), POOL_SIZE)
        return not self._listed or len(self._hooks) < wanted

    def _manageable(self) -> Parent | None:
        channel = self._client.get_channel(self._channel)
        if isinstance(channel, Parent) and channel.permissions_for(channel.guild.me).manage_webhooks:
            return channel
        return None

    def _is_slower(self) -> bool:
        """Whether webhooks have used up their global limit, while the bot has some of its own left."""
        webhooks, bot = (
            self._rate_limiter.window(limit).admits(Priority.URGENT) for limit in (limits.ADDRESS, limits.BOT)
        )
        return bot and not webhooks

    def _calmest(self, share: int) -> Hook | None:
        hooks = self._hooks.values() if self._listed or not self._working else ()
        usable = (hook for hook in hooks if len(hook.window.streams) < share)
        return min(usable, key=_load, default=None)

    async def _fill(self, channel: Parent) -> None:
        try:
            room = limits.WEBHOOKS_PER_CHANNEL - await self._list(channel)
            while self._short and room > 0 and self._manageable():
                self._adopt(await channel.create_webhook(name=NAME, reason="Speaks for the story's characters"))
                room -= 1
        except (*CALL_ERRORS, discord.RateLimited) as error:
            log.warning("No webhook for channel %d: %s", self._channel, error)
            self._listed = self._listed or isinstance(error, discord.Forbidden)
        finally:
            self._resting_until = time.monotonic() + COOLDOWN if self._short else 0.0
            self._working = False
            self._announce()

    async def _list(self, channel: Parent) -> int:
        """Finds the pool's webhooks, and counts everyone's."""
        webhooks = await channel.webhooks()
        self._hooks = {}
        for webhook in webhooks:
            self._adopt(webhook)
        self._listed = True
        self._announce()
        return len(webhooks)

    def _adopt(self, webhook: discord.Webhook) -> None:
        if webhook.token and webhook.user == self._client.user:
            self._hooks[webhook.id] = Hook(
                webhook.id, webhook.token, self._rate_limiter.window(limits.WEBHOOK, webhook.id)
            )
            self._announce()

    def _announce(self) -> None:
        self._progress.set()
        self._progress.clear()


def _load(hook: Hook) -> tuple[bool, int, int]:
    return not hook.window.admits(Priority.URGENT), len(hook.window.streams), hook.window.used
