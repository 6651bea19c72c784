"""Changes to a reply that need no model: another take, an edit, undo and redo."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from bot.errors import StaleError, ThreadbardError
from bot.records import Actor, Message, Role, Session, State
from bot.storage.store import Guild, Store
from bot.story.frontend import Stage, Withdrawn
from bot.story.messages import Stamp, reworded, with_take
from bot.story.permissions import Rank, reach, turn
from bot.story.replies.display import Screens
from bot.story.replies.queue import MOVED_ON, latest_reply
from bot.story.replies.state import Tables
from bot.story.transcript.on_change import Aftermath


class Takes:
    def __init__(self, store: Store, stage: Stage, tables: Tables, screens: Screens, aftermath: Aftermath) -> None:
        self._store = store
        self._stage = stage
        self._tables = tables
        self._screens = screens
        self._aftermath = aftermath

    async def turn_to(self, actor: Actor, stamp: Stamp, step: int) -> None:
        """The take before or after this one, going round."""
        async with self._revising(actor, Rank.PLAYER, stamp.message) as (db, session):
            message = await latest_reply(db, session, stamp)
            await _save(db, session, with_take(message, (message.take + step) % len(message.takes)))

    async def undo(self, actor: Actor, stamp: Stamp) -> None:
        async with self._revising(actor, Rank.OWNER, stamp.message) as (db, session):
            await _save(db, session, replace(await latest_reply(db, session, stamp), state=State.UNDONE))
        await self._stage.notify(session, Withdrawn(stamp.message))
        await self._aftermath.of_removal(session, stamp.message)

    async def redo(self, actor: Actor, id: int) -> None:
        async with self._revising(actor, Rank.OWNER, id) as (db, session):
            message = await db.messages.get(session.id, id)
            if not message or message.state is not State.UNDONE or await db.messages.live(session.id, id):
                raise StaleError(MOVED_ON)
            await _save(db, session, replace(message, state=State.LIVE))

    async def editable(self, actor: Actor, reference: Stamp | int) -> Message:
        """The latest reply by its stamp, or any reply by one of the messages that show it."""
        async with self._store.open(actor.guild) as db:
            session = await reach(db, actor, Rank.OWNER)
            if isinstance(reference, Stamp):
                return await latest_reply(db, session, reference)
            message = await turn(db, session, reference)
        if message.role is not Role.CHARACTER:
            raise ThreadbardError("That is not one of the character's replies. Players edit their own posts as usual.")
        return message

    async def edit(self, actor: Actor, original: Message, text: str) -> None:
        if not text.strip():
            raise ThreadbardError("A reply cannot be empty. To be rid of it, press Undo or delete its message.")
        async with self._revising(actor, Rank.OWNER, original.id, interrupt=True) as (db, session):
            if await db.messages.get(session.id, original.id) != original:
                raise StaleError("That reply has changed since you opened the form, so your edit was not saved.")
            edited = replace(original, editors=tuple({*original.editors, actor.id}))
            await _save(db, session, reworded(edited, text.strip()))

    @asynccontextmanager
    async def _revising(
        self, actor: Actor, rank: Rank, message: int, *, interrupt: bool = False
    ) -> AsyncIterator[tuple[Guild, Session]]:
        """A transaction, after which the screen is made to show what it left of that message."""
        async with self._store.open(actor.guild) as db:
            session = await reach(db, actor, rank)
        if not interrupt:
            self._tables.of(session).require_idle()
        async with self._tables.paused([session]):
            await self._screens.recover(session)
            async with self._store.open(actor.guild) as db:
                was = await db.messages.get(session.id, message)
                yield db, session
            await self._screens.settle(session, message, was=was)
        await self._aftermath.catch_up(session)


async def _save(db: Guild, session: Session, message: Message) -> None:
    await db.messages.save(message)
    await db.anchors.drop_elsewhere(message.id, session.thread)
    await db.drafts.open(session.id, message.id)
