"""One reply's messages in a thread, kept in step with its text."""

import asyncio
import contextlib
import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import discord

from bot.records import Anchor, Message
from bot.story.frontend import CUT, SaveAnchors
from bot.text import without_comments
from cogs.delivery import limits
from cogs.delivery.errors import (
    ClosedError,
    DeliveryError,
    RefusedError,
    RetryableError,
    UnknownMessageError,
    with_retries,
)
from cogs.delivery.message_api import MessageApi, Voice
from cogs.delivery.old_buttons import Claim
from cogs.delivery.rate_limiter import Permit, Priority, Window
from cogs.delivery.rest import Json
from cogs.delivery.shielded_task import ShieldedTask
from cogs.delivery.split import Part, split
from cogs.delivery.webhooks import Hook

log = logging.getLogger(__name__)

Controls = Callable[[Message | None], discord.ui.View]

# All in seconds. The bot may edit five times in five seconds, and one edit is kept for the final text.
WEBHOOK_DRAFT_INTERVAL = 1.0
BOT_DRAFT_INTERVAL = 1.25
TYPING_DELAY = 1.0
TYPING_INTERVAL = 8.0

MAX_REPOSTS = 2
PLACEHOLDER = "-# Waiting for the model…"


class StreamedReply:
    """Posts, edits and deletes messages until they show the newest text. `voice` is whom `anchors` show now."""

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
        self._voice = voice  # of the messages at `anchors`
        self._save = save
        self._controls = controls
        self._anchors = list(anchors)
        self._to_delete: list[Anchor] = []
        self._speaker = voice.name
        self._text = ""
        self._small_print = ""
        self._parts: list[Part] | None = None
        self._buttons: list[Json] = []
        self._writing = True
        self._started = False
        self._drafts_failed = False
        self._may_use_webhook = True
        self._reposts = 0
        self._reserved: list[Window] = []
        self._drafts = new_task()
        self._typing = new_task()
        if anchors:
            # The answer to a button press can change the message that has the buttons.
            message_api.shown_messages.forget(anchors[-1].id)
        else:
            message_api.pool.replies.add(self)
            message_api.pool.start_filling()
            self._typing.start(self._show_typing())

    @property
    def visible(self) -> bool:
        if self._text == PLACEHOLDER:
            return False
        return bool(self._anchors or self._to_delete) or self._drafts.calling

    def update(self, speaker: str, text: str) -> None:
        text = without_comments(text)
        if not self._writing or self._drafts_failed or text == self._text or not text.strip():
            return
        self._speaker, self._text, self._parts = speaker, text, None
        if not self._drafts.running:
            self._typing.cancel()
            self._drafts.start(self._stream())

    def offer_stop(self, text: str) -> None:
        if not self._text:
            self.update(self._speaker, text or PLACEHOLDER)

    def mark_cut(self) -> None:
        self._small_print = f"\n-# {CUT}"

    async def finish(self, message: Message, *, latest: bool = True) -> None:
        with self._ending():
            await self._drafts.wait()
            self._speaker, self._text, self._parts = message.speaker, message.shown_text, None
            self._buttons = self._controls(message).to_components() if latest else []
            await self._show(Priority.URGENT)
            await self._save(tuple(self._anchors))

    async def withdraw(self) -> None:
        with self._ending():
            await self._drafts.wait()
            await self._claim.wait()
            await self._trim(0)

    @contextlib.contextmanager
    def _ending(self) -> Iterator[None]:
        """Stop the drafts, and afterwards give up all that the reply has reserved."""
        self._writing = False
        self._typing.cancel()
        self._drafts.cancel()
        try:
            yield
        finally:
            self._reserve([])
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
        self._buttons = self._buttons or self._controls(None).to_components()
        shown = None
        try:
            while shown != self._text:
                shown = self._text
                await self._show(Priority.DRAFT if self._started else Priority.URGENT)
                self._started = shown != PLACEHOLDER
                by_webhook = self._anchors and self._anchors[-1].webhook
                await asyncio.sleep(WEBHOOK_DRAFT_INTERVAL if by_webhook else BOT_DRAFT_INTERVAL)
        except DeliveryError as error:
            log.info("Streaming in thread %d stopped: %s", self._message_api.thread_state.id, type(error).__name__)
            self._drafts_failed = not isinstance(error, RetryableError)
        except Exception:
            self._drafts_failed = True
            raise

    async def _show(self, priority: Priority) -> None:
        """Bring every part up to date, and delete the messages that are left over."""
        await self._claim.wait()
        if self._speaker != self._voice.name:
            self._change_voice()
        while (index := self._first_outdated()) is not None:
            await with_retries(partial(self._show_part, index, priority))
            # A growing text is outdated again at once. Its last part waits for the next interval.
            if self._writing and self._anchors and index >= len(self._split()) - 1:
                break
        await self._trim(len(self._split()))

    def _change_voice(self) -> None:
        """Have the reply posted anew, as the name on a webhook's message cannot be edited."""
        self._voice = replace(self._voice, name=self._speaker)
        self._discard_from(0)
        self._parts = None

    def _split(self) -> list[Part]:
        """The text in parts. Each leaves room for the heading, so that the cuts do not depend on who posts."""
        if self._parts is None:
            room = limits.MESSAGE_LENGTH - len(self._voice.heading) - len(self._small_print)
            self._parts = split(self._text, room, growing=self._writing)
        return self._parts

    def _body(self, index: int, webhook: object) -> Json:
        """What a part's message should hold. The last one has the buttons."""
        parts = self._split()
        content = parts[index].content
        is_first_by_bot = not webhook and (index == 0 or self._anchors[index - 1].webhook)
        if is_first_by_bot:
            content = self._voice.heading + content
        if index < len(parts) - 1:
            return {"content": content, "components": []}
        return {"content": content + self._small_print, "components": self._buttons}

    def _first_outdated(self) -> int | None:
        """The index of the first part whose message is missing or shows something else."""
        for index, part in enumerate(self._split()):
            if index == len(self._anchors):
                return index
            anchor = self._anchors[index]
            if not self._message_api.shown_messages.shows(anchor.id, self._body(index, anchor.webhook)):
                return index
            self._anchors[index] = replace(anchor, start=part.start, stop=part.stop)
        return None

    async def _show_part(self, index: int, priority: Priority) -> None:
        await self._message_api.thread_state.open()
        if index < len(self._anchors):
            await self._edit_part(index, priority)
        else:
            await self._add_part(priority)

    async def _edit_part(self, index: int, priority: Priority) -> None:
        try:
            hook = await self._message_api.webhook_of(self._anchors[index])
        except UnknownMessageError:
            self._repost()
            return
        message = self._anchors[index].id
        self._reserve(self._message_api.windows("PATCH", hook, message))
        permit = await self._message_api.admit("PATCH", hook, priority, message)
        await self._drafts.complete(self._send_edit(permit, hook, index))

    def _repost(self) -> None:
        """Have the whole reply posted again, because a part cannot be edited. Alone, it would be out of order."""
        self._reposts += 1
        if self._reposts > MAX_REPOSTS:
            raise DeliveryError("its messages keep being deleted", "Ask a moderator whether another bot removes them.")
        self._discard_from(0)

    async def _add_part(self, priority: Priority) -> None:
        previous = self._anchors[-1].webhook if self._anchors else None
        # A reply that has begun in the bot's name goes on in it.
        use_webhook = self._may_use_webhook and (previous or not self._anchors)
        self._reserve([])
        hook = await self._message_api.pool.choose(previous) if use_webhook else None
        self._reserve(self._message_api.windows("PATCH", hook))
        permit = await self._message_api.admit("POST", hook, priority)
        await self._drafts.complete(self._send_post(permit, hook))

    async def _send_edit(self, permit: Permit, hook: Hook | None, index: int) -> None:
        """Edit a part. Like `_send_post`, it reads the text only now, after the wait for a permit."""
        with permit:
            if index < len(self._split()):
                await self._message_api.edit(permit, hook, self._anchors[index].id, self._body(index, hook))

    async def _send_post(self, permit: Permit, hook: Hook | None) -> None:
        index = len(self._anchors)
        with permit:
            if index >= len(self._split()):
                return
            part = self._split()[index]
            newest = max((anchor.id for anchor in self._anchors + self._to_delete), default=0)
            try:
                message = await self._message_api.post(permit, hook, self._voice, self._body(index, hook), newest)
            except RefusedError:
                if not hook:
                    raise
                self._may_use_webhook = False  # most likely the name or the portrait
                return
        self._anchors.append(
            Anchor(message, self._message_api.thread_state.id, hook.id if hook else None, part.start, part.stop)
        )
        await self._save(tuple(self._anchors))

    async def _trim(self, keep: int) -> None:
        """Delete all but the first `keep` messages, once they are no longer on record as the reply's."""
        self._discard_from(keep)
        if self._to_delete:
            await self._save(tuple(self._anchors))
        while self._to_delete:
            await with_retries(lambda: self._drafts.complete(self._delete_last()))

    def _discard_from(self, index: int) -> None:
        """Mark the messages from that part on for deletion."""
        self._to_delete += self._anchors[index:]
        self._anchors = self._anchors[:index]

    async def _delete_last(self) -> None:
        with contextlib.suppress(ClosedError, RefusedError):
            await self._message_api.delete(self._to_delete[-1])
        self._to_delete.pop()

    def _reserve(self, windows: list[Window]) -> None:
        """Have these windows keep a call free for the final text."""
        for window in self._reserved:
            window.reservations.discard(self)
        for window in windows:
            window.reservations.add(self)
        self._reserved = windows
        self._message_api.rate_limiter.wake()
