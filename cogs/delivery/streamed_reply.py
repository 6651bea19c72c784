"""When a reply is shown: its drafts at intervals while it is written, and then its final text."""

import asyncio
import contextlib
import logging
from collections.abc import Callable, Iterator, Sequence

import discord

from bot.records import Anchor, Message
from bot.story.frontend import CUT, SaveAnchors
from bot.text import without_comments
from cogs.delivery.errors import (
    DeliveryError,
    RetryableError,
)
from cogs.delivery.message_api import MessageApi, Voice
from cogs.delivery.old_buttons import Claim
from cogs.delivery.rate_limiter import Priority
from cogs.delivery.reply_messages import ReplyMessages
from cogs.delivery.shielded_task import ShieldedTask

log = logging.getLogger(__name__)

Controls = Callable[[Message | None], discord.ui.View]

# All in seconds. The bot may edit five times in five seconds, and one edit is kept for the final text.
WEBHOOK_DRAFT_INTERVAL = 1.0
BOT_DRAFT_INTERVAL = 1.25
TYPING_DELAY = 1.0
TYPING_INTERVAL = 8.0

PLACEHOLDER = "-# Waiting for the model…"


class StreamedReply:
    """The ReplyView for Discord. `voice` is whom `anchors` show now."""

    def __init__(
        self,
        message_api: MessageApi,
        claim: Claim,
        new_task: Callable[[], ShieldedTask],
        voice: Voice,
        anchors: Sequence[Anchor],
        save: SaveAnchors,
        controls: Controls,
    ) -> None:
        self._message_api = message_api
        self._claim = claim
        self._controls = controls
        self._started = False
        self._drafts_failed = False
        self._drafts = new_task()
        self._typing = new_task()
        self._messages = ReplyMessages(message_api, claim, self._drafts, voice, anchors, save)
        if anchors:
            # The answer to a button press can change the message that has the buttons.
            message_api.shown_messages.forget(anchors[-1].id)
        else:
            message_api.pool.replies.add(self)
            message_api.pool.start_filling()
            self._typing.start(self._show_typing())

    @property
    def visible(self) -> bool:
        if self._messages.text == PLACEHOLDER:
            return False
        return self._messages.exist or self._drafts.calling

    def update(self, speaker: str, text: str) -> None:
        text = without_comments(text)
        if not self._messages.is_growing or self._drafts_failed or text == self._messages.text or not text.strip():
            return
        self._messages.set_text(speaker, text)
        if not self._drafts.running:
            self._typing.cancel()
            self._drafts.start(self._stream())

    def offer_stop(self, text: str) -> None:
        if not self._messages.text:
            self.update(self._messages.speaker, text or PLACEHOLDER)

    def mark_cut(self) -> None:
        self._messages.small_print = f"\n-# {CUT}"

    async def finish(self, message: Message, *, latest: bool = True) -> None:
        with self._ending():
            await self._drafts.wait()
            self._messages.set_text(message.speaker, message.shown_text)
            self._messages.buttons = self._controls(message).to_components() if latest else []
            await self._messages.show(Priority.URGENT)
            await self._messages.save_anchors()

    async def withdraw(self) -> None:
        with self._ending():
            await self._drafts.wait()
            await self._messages.delete_all()

    @contextlib.contextmanager
    def _ending(self) -> Iterator[None]:
        """Stop the drafts, and afterwards give up all that the reply has reserved."""
        self._messages.is_growing = False
        self._typing.cancel()
        self._drafts.cancel()
        try:
            yield
        finally:
            self._messages.release_reservations()
            self._message_api.pool.replies.discard(self)
            self._claim.release()

    async def _show_typing(self) -> None:
        await asyncio.sleep(TYPING_DELAY)
        with contextlib.suppress(DeliveryError):
            while True:
                await self._message_api.show_typing()
                await asyncio.sleep(TYPING_INTERVAL)

    async def _stream(self) -> None:
        """Show the newest text at intervals, until there is no newer one."""
        self._messages.buttons = self._messages.buttons or self._controls(None).to_components()
        shown = None
        try:
            while shown != self._messages.text:
                shown = self._messages.text
                await self._messages.show(Priority.DRAFT if self._started else Priority.URGENT)
                self._started = shown != PLACEHOLDER
                by_webhook = self._messages.last_is_by_webhook
                await asyncio.sleep(WEBHOOK_DRAFT_INTERVAL if by_webhook else BOT_DRAFT_INTERVAL)
        except DeliveryError as error:
            log.info("Streaming in thread %d stopped: %s", self._message_api.thread_state.id, type(error).__name__)
            self._drafts_failed = not isinstance(error, RetryableError)
        except Exception:
            self._drafts_failed = True
            raise
