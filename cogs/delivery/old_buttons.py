"""Changes just the buttons of finished replies, unless a streamed reply is using their messages."""

import asyncio
import contextlib
from collections.abc import Callable, Iterable, Sequence
from weakref import WeakValueDictionary

from bot.records import Anchor
from cogs.delivery.errors import DeliveryError, UnknownMessageError, with_retries
from cogs.delivery.message_api import MessageApi
from cogs.delivery.rate_limiter import Permit, Priority
from cogs.delivery.rest import Json
from cogs.delivery.shielded_task import ShieldedTask
from cogs.delivery.webhooks import Hook

IDLE_WAIT_SECONDS = 60  # after which a bot that is never idle fits it in among the drafts
CHANGE_TIMEOUT_SECONDS = 300  # after which the buttons stay; a stale one does no harm


class Claim:
    """A streamed reply's hold on messages, whose buttons nothing else may change meanwhile."""

    def __init__(self, interrupted: list[ShieldedTask]) -> None:
        self.released = asyncio.Event()
        self._interrupted = interrupted

    async def wait(self) -> None:
        """Return once nothing else is on its way to those messages."""
        for shielded_task in self._interrupted:
            await shielded_task.wait()

    def release(self) -> None:
        self.released.set()


class OldButtons:
    """Changes finished replies' buttons in the background, when the rate limits have room."""

    def __init__(self, new_task: Callable[[], ShieldedTask]) -> None:
        self._new_task = new_task
        self._claims: WeakValueDictionary[int, Claim] = WeakValueDictionary()
        self._changes: WeakValueDictionary[int, ShieldedTask] = WeakValueDictionary()

    def claim(self, anchors: Iterable[Anchor]) -> Claim:
        """Hold these messages for a streamed reply, and cancel the changes that were pending for them."""
        messages = [anchor.id for anchor in anchors]
        changes = []
        for message in messages:
            change = self._changes.pop(message, None)
            if change:
                change.cancel()
                changes.append(change)
        claim = Claim(changes)
        self.extend(claim, messages)
        return claim

    def extend(self, claim: Claim, messages: Iterable[int]) -> None:
        self._claims.update(dict.fromkeys(messages, claim))

    def change(self, message_api: MessageApi, anchor: Anchor, buttons: Sequence[Json] = ()) -> None:
        """Leave the message with only these buttons, whatever was asked for it before."""
        earlier = self._changes.get(anchor.id)
        if earlier:
            earlier.cancel()
        shielded_task = self._changes[anchor.id] = self._new_task()
        shielded_task.start(self._change(shielded_task, message_api, anchor, {"components": list(buttons)}, earlier))

    async def _change(
        self,
        shielded_task: ShieldedTask,
        message_api: MessageApi,
        anchor: Anchor,
        body: Json,
        earlier: ShieldedTask | None,
    ) -> None:
        async def attempt() -> None:
            if message_api.thread_state.is_open and not message_api.shown_messages.shows(anchor.id, body):
                with contextlib.suppress(UnknownMessageError):
                    hook = await message_api.webhook_of(anchor)
                    await shielded_task.complete(edit(await _admit(message_api, hook, anchor.id), hook))

        async def edit(permit: Permit, hook: Hook | None) -> None:
            with permit:
                await message_api.edit(permit, hook, anchor.id, body)

        with contextlib.suppress(DeliveryError, TimeoutError):
            async with asyncio.timeout(CHANGE_TIMEOUT_SECONDS):
                if earlier:
                    await shielded_task.complete(earlier.wait())
                claim = self._claims.get(anchor.id)
                if claim:
                    await claim.released.wait()
                await with_retries(attempt)


async def _admit(message_api: MessageApi, hook: Hook | None, message: int) -> Permit:
    """Wait for a permit with the lowest priority, and with a higher one if that takes too long."""
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(IDLE_WAIT_SECONDS):
            return await message_api.admit("PATCH", hook, Priority.IDLE, message)
    return await message_api.admit("PATCH", hook, Priority.DRAFT, message)
