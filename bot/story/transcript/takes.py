"""Changes to a reply that need no model: another take, an edit, undo and redo."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from bot.errors import StaleError, ThreadbardError
from bot.records import Actor, Message, MessageState, Role, Session
from bot.remedies import Remedy
from bot.storage.store import Store, Transaction
from bot.story.frontend import Frontend, Withdrawn
from bot.story.messages import ReplyVersion, with_take, with_text
from bot.story.permissions import Rank, require_message, require_session
from bot.story.replies.display import ReplyDisplay
from bot.story.replies.queue import MOVED_ON, latest_reply
from bot.story.replies.state import ReplyStates
from bot.story.transcript.on_change import OnChange


class Takes:
    """Changes a stored reply, and has the front end show the change."""

    def __init__(
        self, store: Store, frontend: Frontend, reply_states: ReplyStates, display: ReplyDisplay, on_change: OnChange
    ) -> None:
        self._store = store
        self._frontend = frontend
        self._reply_states = reply_states
        self._display = display
        self._on_change = on_change

    async def switch(self, actor: Actor, version: ReplyVersion, step: int) -> None:
        """Switch to the take before or after this one, going round at the ends."""
        async with self._revising(actor, Rank.PLAYER, version.message) as (db, session):
            message = await latest_reply(db, session, version)
            await _save(db, session, with_take(message, (message.take + step) % len(message.takes)))

    async def undo(self, actor: Actor, version: ReplyVersion) -> None:
        async with self._revising(actor, Rank.GAME_MASTER, version.message) as (db, session):
            message = await latest_reply(db, session, version)
            await _save(db, session, replace(message, state=MessageState.UNDONE))
        await self._frontend.notify(session, Withdrawn(version.message))
        await self._on_change.after_removal(session, version.message)

    async def redo(self, actor: Actor, id: int) -> None:
        async with self._revising(actor, Rank.GAME_MASTER, id) as (db, session):
            message = await db.messages.get(session.id, id)
            if not message or message.state is not MessageState.UNDONE or await db.messages.live(session.id, id):
                raise StaleError(MOVED_ON)
            await _save(db, session, replace(message, state=MessageState.LIVE))

    async def editable(self, actor: Actor, reference: ReplyVersion | int) -> Message:
        """Find a reply to edit: the latest by its version, or any by one of the messages that show it."""
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.GAME_MASTER)
            if isinstance(reference, ReplyVersion):
                return await latest_reply(db, session, reference)
            message = await require_message(db, session, reference)
        if message.role is not Role.CHARACTER:
            raise ThreadbardError("That is not one of the character's replies. Players edit their own posts as usual.")
        return message

    async def edit(self, actor: Actor, original: Message, text: str) -> None:
        if not text.strip():
            raise ThreadbardError("A reply cannot be empty.", Remedy.UNDO_REPLY)
        async with self._revising(actor, Rank.GAME_MASTER, original.id, interrupt=True) as (db, session):
            if await db.messages.get(session.id, original.id) != original:
                raise StaleError("That reply has changed since you began to edit it, so your edit was not saved.")
            edited = replace(original, editors=tuple({*original.editors, actor.id}))
            await _save(db, session, with_text(edited, text.strip()))

    @asynccontextmanager
    async def _revising(
        self, actor: Actor, rank: Rank, message: int, *, interrupt: bool = False
    ) -> AsyncIterator[tuple[Transaction, Session]]:
        """A transaction, after which the screen is made to show what it left of that message."""
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, rank)
        if not interrupt:
            self._reply_states.of(session).require_idle()
        async with self._reply_states.paused([session]):
            await self._display.recover(session)
            async with self._store.transaction(actor.guild) as db:
                was = await db.messages.get(session.id, message)
                yield db, session
            self._on_change.note_editor(session, message, actor.id)
            await self._display.show_stored(session, message, was=was)
        await self._on_change.follow_up(session)


async def _save(db: Transaction, session: Session, message: Message) -> None:
    await db.messages.save(message)
    await db.anchors.drop_elsewhere(message.id, session.thread)
    await db.drafts.open(session.id, message.id)
