"""Facts that players want in every prompt, word for word."""

from bot.errors import NotFoundError, ThreadbardError
from bot.llm.tokens import clip_tokens
from bot.records import Actor, Anchor, Pin, Session
from bot.remedies import Remedy
from bot.storage.store import Store, Transaction
from bot.story.permissions import Rank, require_message, require_moderator, require_session, session_here
from bot.story.prompt.window import Windows

WINDOW_SHARE = 0.25


class Pins:
    """Adds, lists and removes the pins of a session or a channel."""

    def __init__(self, store: Store, windows: Windows) -> None:
        self._store = store
        self._windows = windows

    async def listed(self, actor: Actor) -> list[tuple[Pin, Anchor | None]]:
        """The pins that hold here, each with the anchor of its message. Outside a session, just the channel's."""
        async with self._store.transaction(actor.guild) as db:
            pins = await _pins(db, actor)
            anchors = await db.anchors.first_of_each(pin.message for pin in pins if pin.message)
        return [(pin, anchors.get(pin.message or 0)) for pin in pins]

    async def pin(self, actor: Actor, text: str, *, channel_wide: bool = False) -> None:
        if not text.strip():
            raise ThreadbardError("A pin needs some text.")
        limit = await self._limit(actor)
        async with self._store.transaction(actor.guild) as db:
            if channel_wide:
                require_moderator(actor)
                session = await session_here(db, actor)
            else:
                session = await require_session(db, actor, Rank.PLAYER)
            last = await db.messages.last(session.id) if session else None
            pin = Pin(
                id=0,
                text=text.strip(),
                author=actor.id,
                message=None,
                channel_wide=channel_wide,
                since=last.id if last else 0,
            )
            await self._add(db, actor, session, pin, limit)

    async def pin_message(self, actor: Actor, reference: int) -> None:
        limit = await self._limit(actor)
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.PLAYER)
            message = await require_message(db, session, reference)
            pin = Pin(id=0, text=str(message), author=actor.id, message=message.id, since=message.id)
            await self._add(db, actor, session, pin, limit)

    async def unpin(self, actor: Actor, reference: str) -> Pin:
        async with self._store.transaction(actor.guild) as db:
            pin = await _removable(db, actor, reference)
            await db.pins.delete(pin.id)
        await self._store.checkpoint(actor.guild)
        return pin

    async def _limit(self, actor: Actor) -> int:
        """The tokens that the pins here may take together."""
        return int(await self._windows.here(actor) * WINDOW_SHARE)

    async def _add(self, db: Transaction, actor: Actor, session: Session | None, pin: Pin, limit: int) -> None:
        id = session.id if session else None
        pins = await db.pins.of(id, actor.scope.channel)
        if any(
            (other.text, other.message, other.channel_wide) == (pin.text, pin.message, pin.channel_wide)
            for other in pins
        ):
            raise ThreadbardError("That is pinned already.")
        together = "\n".join(other.text for other in (*pins, pin))
        if clip_tokens(together, limit) != together:
            raise ThreadbardError(
                f"Pins may take {limit:,} tokens together, and this one does not fit. Pin something shorter.",
                Remedy.UNPIN,
            )
        await db.pins.add(id, actor.scope.channel, [pin])


async def _pins(db: Transaction, actor: Actor) -> list[Pin]:
    session = await session_here(db, actor)
    return await db.pins.of(session.id if session else None, actor.scope.channel)


async def _removable(db: Transaction, actor: Actor, reference: str) -> Pin:
    """Find a pin by its number or its text, if the actor may remove it."""
    wanted = reference.strip().casefold()
    pins = await _pins(db, actor)
    known = {pin.text.casefold(): pin for pin in pins} | {f"{mark}{pin.id}": pin for pin in pins for mark in ("", "#")}
    pin = known.get(wanted)
    if not pin:
        raise NotFoundError("There is no such pin here.", Remedy.LIST_PINS)
    if pin.channel_wide:
        require_moderator(actor)
    else:
        await require_session(db, actor, Rank.PLAYER if pin.author == actor.id else Rank.GAME_MASTER)
    return pin
