"""The messages in a thread that show one reply."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from bot.records import Anchor
from bot.story.frontend import SaveAnchors
from cogs.delivery import limits
from cogs.delivery.errors import (
    ClosedError,
    DeliveryError,
    RefusedError,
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

MAX_REPOSTS = 2


class ReplyMessages:
    """Posts, edits and deletes messages until they show a text. `voice` is whom `anchors` show now."""

    def __init__(
        self,
        message_api: MessageApi,
        claim: Claim,
        task: ShieldedTask,
        voice: Voice,
        anchors: Sequence[Anchor],
        save: SaveAnchors,
    ) -> None:
        self._message_api = message_api
        self._claim = claim
        self._task = task  # it lets a call to Discord finish, even if the caller is cancelled
        self._voice = voice
        self._save = save
        self._anchors = list(anchors)
        self._to_delete: list[Anchor] = []
        self._parts: list[Part] | None = None
        self._may_use_webhook = True
        self._reposts = 0
        self._reserved: list[Window] = []
        self.speaker = voice.name
        self.text = ""
        self.small_print = ""
        self.buttons: list[Json] = []
        self.is_growing = True

    @property
    def exist(self) -> bool:
        """Whether the thread has any of them."""
        return bool(self._anchors or self._to_delete)

    @property
    def last_is_by_webhook(self) -> bool:
        return bool(self._anchors and self._anchors[-1].webhook)

    def set_text(self, speaker: str, text: str) -> None:
        """Set what the next `show` brings to the thread."""
        self.speaker = speaker
        self.text = text
        self._parts = None

    async def save_anchors(self) -> None:
        await self._save(tuple(self._anchors))

    async def delete_all(self) -> None:
        await self._claim.wait()
        await self._trim(0)

    def release_reservations(self) -> None:
        """Stop keeping a call free for the final text."""
        self._reserve([])

    async def show(self, priority: Priority) -> None:
        """Bring every part up to date, and delete the messages that are left over."""
        await self._claim.wait()
        if self.speaker != self._voice.name:
            self._change_voice()
        while (index := self._first_outdated()) is not None:
            await with_retries(partial(self._show_part, index, priority))
            # A growing text is outdated again at once. Its last part waits for the next interval.
            if self.is_growing and self._anchors and index >= len(self._split()) - 1:
                break
        await self._trim(len(self._split()))

    def _change_voice(self) -> None:
        """Have the reply posted anew, as the name on a webhook's message cannot be edited."""
        self._voice = replace(self._voice, name=self.speaker)
        self._discard_from(0)
        self._parts = None

    def _split(self) -> list[Part]:
        """The text in parts. Each leaves room for the heading, so that the cuts do not depend on who posts."""
        if self._parts is None:
            room = limits.MESSAGE_LENGTH - len(self._voice.heading) - len(self.small_print)
            self._parts = split(self.text, room, growing=self.is_growing)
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
        return {"content": content + self.small_print, "components": self.buttons}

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
        await self._task.complete(self._send_edit(permit, hook, index))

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
        await self._task.complete(self._send_post(permit, hook))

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
        anchor = Anchor(
            id=message,
            thread=self._message_api.thread_state.id,
            webhook=hook.id if hook else None,
            start=part.start,
            stop=part.stop,
        )
        self._anchors.append(anchor)
        await self.save_anchors()

    async def _trim(self, keep: int) -> None:
        """Delete all but the first `keep` messages, once they are no longer on record as the reply's."""
        self._discard_from(keep)
        if self._to_delete:
            await self.save_anchors()
        while self._to_delete:
            await with_retries(lambda: self._task.complete(self._delete_last()))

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
