"""Changes just the buttons of finished replies, without getting in the way of a view that has their messages."""

import asyncio
import contextlib
from collections.abc import Callable, Iterable, Sequence
from weakref import WeakValueDictionary

from bot.records import Anchor
from cogs.delivery.errors import DeliveryError, UnknownMessageError, persist
from cogs.delivery.message_api import MessageApi
from cogs.delivery.rate_limiter import Permit, Priority
from cogs.delivery.rest import Json
from cogs.delivery.shielded_task import ShieldedTask
from cogs.delivery.webhooks import Hook

DEFERENCE = 60  # seconds after which a bot that is never idle fits it in among the drafts
PATIENCE = 300  # seconds after which the buttons stay; a stale one does no harm


class Claim:
    """A view's hold on messages."""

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
    def __init__(self, new_task: Callable[[], ShieldedTask]) -> None:
        self._new_task = new_task
        self._claims: WeakValueDictionary[int, Claim] = WeakValueDictionary()
        self._strips: WeakValueDictionary[int, ShieldedTask] = WeakValueDictionary()

    def claim(self, anchors: Iterable[Anchor]) -> Claim:
        """Calls off the removal of these messages' buttons: the view decides what they show now."""
        messages = [anchor.id for anchor in anchors]
        strips = [strip for message in messages if (strip := self._strips.pop(message, None))]
        for strip in strips:
            strip.cancel()
        claim = Claim(strips)
        self.extend(claim, messages)
        return claim

    def extend(self, claim: Claim, messages: Iterable[int]) -> None:
        self._claims.update(dict.fromkeys(messages, claim))

    def strip(self, message_api: MessageApi, anchor: Anchor, buttons: Sequence[Json] = ()) -> None:
        """Leave the message with only these buttons, whatever was asked for it before."""
        if earlier := self._strips.get(anchor.id):
            earlier.cancel()
        shielded_task = self._strips[anchor.id] = self._new_task()
        shielded_task.start(self._strip(shielded_task, message_api, anchor, {"components": list(buttons)}, earlier))

    async def _strip(
        self,
        shielded_task: ShieldedTask,
        message_api: MessageApi,
        anchor: Anchor,
        body: Json,
        earlier: ShieldedTask | None,
    ) -> None:
        async def attempt() -> None:
            if message_api.place.is_open and not message_api.mirror.shows(anchor.id, body):
                with contextlib.suppress(UnknownMessageError):
                    hook = await message_api.sender(anchor)
                    await shielded_task.complete(edit(await _admit(message_api, hook, anchor.id), hook))

        async def edit(permit: Permit, hook: Hook | None) -> None:
            with permit:
                await message_api.edit(permit, hook, anchor.id, body)

        with contextlib.suppress(DeliveryError, TimeoutError):
            async with asyncio.timeout(PATIENCE):
                if earlier:
                    await shielded_task.complete(earlier.wait())
                if claim := self._claims.get(anchor.id):
                    await claim.released.wait()
                await persist(attempt)


async def _admit(message_api: MessageApi, hook: Hook | None, message: int) -> Permit:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(DEFERENCE):
            return await message_api.admit("PATCH", hook, Priority.IDLE, message)
    return await message_api.admit("PATCH", hook, Priority.DRAFT, message)
