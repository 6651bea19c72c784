"""A channel's pool of webhooks. All its threads share each webhook's limit, so a busy channel needs several."""

import asyncio
import contextlib
import logging
import math
import re
import time
from dataclasses import dataclass, field
from weakref import WeakSet

import aiohttp
import discord

from bot.tasks import Tasks
from cogs.delivery import limits
from cogs.delivery.errors import OutageError
from cogs.delivery.pacing import Pacer, Priority, Window

log = logging.getLogger(__name__)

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
    def __init__(self, client: discord.Client, pacer: Pacer, tasks: Tasks, channel: int) -> None:
        self.replies: WeakSet[object] = WeakSet()  # those being written in the channel
        self.posts = pacer.window(limits.WEBHOOK_POSTS, channel)
        self._client, self._pacer, self._tasks, self._channel = client, pacer, tasks, channel
        self._hooks: dict[int, Hook] = {}
        self._foreign = 0
        self._listed = False
        self._resting_until = 0.0
        self._upkeep: asyncio.Task[None] | None = None
        self._progress = asyncio.Event()

    def __contains__(self, webhook: int) -> bool:
        return webhook in self._hooks

    def provide(self) -> None:
        """Start to find or make as many webhooks as the channel's replies need."""
        if not self._working and self._manageable() and time.monotonic() >= self._resting_until and self._short:
            self._upkeep = self._tasks.start(self._fill())

    async def ready(self) -> None:
        self.provide()
        while self._working:
            await self._progress.wait()

    async def choose(self, preferred: int | None) -> Hook | None:
        """The webhook for a new message, or None if the bot had better post it itself."""
        if not (self._manageable() and self.posts.admits(Priority.URGENT)):
            return None
        if preferred in self._hooks and not self._hooks[preferred].window.pauses:
            return self._hooks[preferred]
        self.provide()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE):
                while self._working and not self._calmest(FAIR_SHARE):
                    await self._progress.wait()
        return self._calmest(MAX_SHARE) if self.posts.admits(Priority.URGENT) else None

    async def find(self, webhook: int) -> Hook | None:
        """The webhook that posted an earlier message, or None if it is out of reach for good."""
        if webhook not in self._hooks and not self._listed and self._manageable():
            self._resting_until = 0.0
            self.provide()
            while self._working and not self._listed:
                await self._progress.wait()
            if not self._listed:
                raise OutageError
        return self._hooks.get(webhook)

    def drop(self, hook: Hook) -> None:
        """Discord no longer knows it. The others may have been deleted along with it."""
        self._hooks.pop(hook.id, None)
        self.refresh()

    def refresh(self) -> None:
        self._listed, self._resting_until = False, 0.0
        if self.replies:
            self.provide()

    @property
    def _working(self) -> bool:
        return self._upkeep is not None

    @property
    def _short(self) -> bool:
        wanted = min(max(math.ceil(len(self.replies) / FAIR_SHARE), 1), POOL_SIZE)
        return not self._listed or len(self._hooks) < wanted

    def _manageable(self) -> discord.TextChannel | discord.ForumChannel | None:
        channel = self._client.get_channel(self._channel)
        if isinstance(channel, discord.TextChannel | discord.ForumChannel):
            return channel if channel.permissions_for(channel.guild.me).manage_webhooks else None
        return None

    def _calmest(self, share: int) -> Hook | None:
        hooks = self._hooks.values() if self._listed else ()
        usable = (hook for hook in hooks if len(hook.window.streams) < share)
        return min(usable, key=_load, default=None)

    async def _fill(self) -> None:
        try:
            while self._short and (channel := self._manageable()):
                if not self._listed:
                    await self._list(channel)
                elif len(self._hooks) + self._foreign < limits.WEBHOOKS_PER_CHANNEL:
                    self._adopt(await channel.create_webhook(name=NAME, reason="Speaks for the story's characters"))
                else:
                    self._listed, self._resting_until = True, time.monotonic() + COOLDOWN
                    return
                self._announce()
        except (discord.HTTPException, discord.RateLimited, aiohttp.ClientError, TimeoutError) as error:
            log.warning("No webhook for channel %d: %s", self._channel, error)
            self._resting_until = time.monotonic() + COOLDOWN
        finally:
            self._upkeep = None
            self._announce()

    async def _list(self, channel: discord.TextChannel | discord.ForumChannel) -> None:
        webhooks = await channel.webhooks()
        self._hooks = {}
        for webhook in webhooks:
            self._adopt(webhook)
        self._foreign, self._listed = len(webhooks) - len(self._hooks), True

    def _adopt(self, webhook: discord.Webhook) -> None:
        if webhook.token and webhook.user == self._client.user:
            self._hooks[webhook.id] = Hook(webhook.id, webhook.token, self._pacer.window(limits.WEBHOOK, webhook.id))

    def _announce(self) -> None:
        self._progress.set()
        self._progress.clear()


def _load(hook: Hook) -> tuple[bool, int, int]:
    return not hook.window.admits(Priority.URGENT), len(hook.window.streams), hook.window.used
