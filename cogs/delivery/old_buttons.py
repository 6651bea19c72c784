"""Changes just the buttons of finished replies, without getting in the way of a screen that has their messages."""

import asyncio
import contextlib
from collections.abc import Callable, Iterable, Sequence
from weakref import WeakValueDictionary

from bot.records import Anchor
from cogs.delivery.errors import DeliveryError, UnknownMessageError, persist
from cogs.delivery.message_api import Outbox
from cogs.delivery.rate_limiter import Permit, Priority
from cogs.delivery.rest import Json
from cogs.delivery.shielded_task import Errand
from cogs.delivery.webhooks import Hook

DEFERENCE = 60  # seconds after which a bot that is never idle fits it in among the drafts
PATIENCE = 300  # seconds after which the buttons stay; a stale one does no harm


class Claim:
    """A screen's hold on messages."""

    def __init__(self, interrupted: list[Errand]) -> None:
        self.released = asyncio.Event()
        self._interrupted = interrupted

    async def wait(self) -> None:
        """Return once nothing else is on its way to those messages."""
        for errand in self._interrupted:
            await errand.wait()

    def release(self) -> None:
        self.released.set()


class Claims:
    def __init__(self, errands: Callable[[], Errand]) -> None:
        self._errands = errands
        self._claims: WeakValueDictionary[int, Claim] = WeakValueDictionary()
        self._strips: WeakValueDictionary[int, Errand] = WeakValueDictionary()

    def claim(self, anchors: Iterable[Anchor]) -> Claim:
        """Calls off the removal of these messages' buttons: the screen decides what they show now."""
        messages = [anchor.id for anchor in anchors]
        strips = [strip for message in messages if (strip := self._strips.pop(message, None))]
        for strip in strips:
            strip.cancel()
        claim = Claim(strips)
        self.extend(claim, messages)
        return claim

    def extend(self, claim: Claim, messages: Iterable[int]) -> None:
        self._claims.update(dict.fromkeys(messages, claim))

    def strip(self, outbox: Outbox, anchor: Anchor, buttons: Sequence[Json] = ()) -> None:
        """Leave the message with only these buttons, whatever was asked for it before."""
        if earlier := self._strips.get(anchor.id):
            earlier.cancel()
        errand = self._strips[anchor.id] = self._errands()
        errand.start(self._strip(errand, outbox, anchor, {"components": list(buttons)}, earlier))

    async def _strip(self, errand: Errand, outbox: Outbox, anchor: Anchor, body: Json, earlier: Errand | None) -> None:
        async def attempt() -> None:
            if outbox.place.is_open and not outbox.mirror.shows(anchor.id, body):
                with contextlib.suppress(UnknownMessageError):
                    hook = await outbox.sender(anchor)
                    await errand.complete(edit(await _admit(outbox, hook), hook))

        async def edit(permit: Permit, hook: Hook | None) -> None:
            with permit:
                await outbox.edit(permit, hook, anchor.id, body)

        with contextlib.suppress(DeliveryError, TimeoutError):
            async with asyncio.timeout(PATIENCE):
                if earlier:
                    await errand.complete(earlier.wait())
                if claim := self._claims.get(anchor.id):
                    await claim.released.wait()
                await persist(attempt)


async def _admit(outbox: Outbox, hook: Hook | None) -> Permit:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(DEFERENCE):
            return await outbox.admit("PATCH", hook, Priority.IDLE)
    return await outbox.admit("PATCH", hook, Priority.DRAFT)
