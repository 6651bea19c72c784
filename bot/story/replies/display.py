"""Keeps what is on screen the same as what is remembered."""

from collections.abc import Sequence

from bot.errors import RejectedError
from bot.records import Anchor, Message, MessageState, Role, Session
from bot.storage.store import Store, Transaction
from bot.story.cast.characters import by_name
from bot.story.frontend import Failure, Frontend, ReplyView
from bot.story.prompt.loader import StoryLoader

INTERRUPTED = "This reply was interrupted before it was finished, so it is not part of the story."


class ReplyDisplay:
    """Shows stored replies in the front end. Callers hold the reply lock.

    A draft row stands from before a reply changes until the screen shows it, so that a crash can be put right.
    """

    def __init__(self, store: Store, frontend: Frontend, loader: StoryLoader) -> None:
        self._store = store
        self._frontend = frontend
        self._loader = loader

    async def open(
        self, session: Session, message: Message, portrait_url: str | None, anchors: Sequence[Anchor]
    ) -> ReplyView:
        """A view of a reply, whose messages are put on record as the front end posts and deletes them."""
        recorded = {anchor.id for anchor in anchors}

        async def save(current: Sequence[Anchor]) -> None:
            nonlocal recorded
            ids = {anchor.id for anchor in current}

            async def write(db: Transaction) -> None:
                await db.anchors.replace(message.id, session.thread, current)

            # After a crash, a front end can find a reply's only message by its buttons, but no others.
            if len(ids) == 1 and ids >= recorded:
                self._store.defer(session.guild, write)
            else:
                async with self._store.transaction(session.guild) as db:
                    await write(db)
            recorded = ids

        return await self._frontend.open_reply(session, message, portrait_url, anchors, save)

    async def finish(
        self, session: Session, message: Message, view: ReplyView, was: Message | None, *, latest: bool = True
    ) -> None:
        """Show a reply's final text and close its draft. If the front end rejects it, it goes back to what it `was`."""
        try:
            await view.finish(message, latest=latest)
        except RejectedError:
            async with self._store.transaction(session.guild) as db:
                if was:
                    await db.messages.save(was)
                else:
                    await db.drafts.close(session.id)
            if was:
                await self.show_stored(session, message.id)
            raise
        async with self._store.transaction(session.guild, is_small=True) as db:
            was_deleted = not await db.drafts.of(session.id)
            await db.drafts.close(session.id)
            before = await db.anchors.of(await db.messages.last_reply(session.id, message.id), session.thread)
        if was_deleted:  # while it was being shown, so the screen may have put it back
            await view.withdraw()
        elif latest and before:
            self._frontend.remove_controls(session, before[-1])

    async def show_stored(
        self, session: Session, id: int, view: ReplyView | None = None, was: Message | None = None
    ) -> None:
        """Show a reply as it is stored, or take it off the screen if it is not part of the story."""
        async with self._store.transaction(session.guild) as db:
            message = await db.messages.get(session.id, id)
            anchors = await db.anchors.of(id, session.thread)
            latest = await db.messages.last_reply(session.id) == id
            portrait_url = await self._portrait_url(db, session, message.speaker) if message else None
        if message and not view:
            view = await self.open(session, was or message, portrait_url, anchors)
        if view and message and message.state is MessageState.LIVE:
            await self.finish(session, message, view, was, latest=latest)
            return
        if view:
            await view.withdraw()
        async with self._store.transaction(session.guild) as db:
            await db.drafts.close(session.id)
            if message and message.state is MessageState.WRITING:
                await db.messages.delete(id)

    async def recover(self, session: Session) -> bool:
        """Put right what a crash, or a thread that could not be written to, has left half done, if anything."""
        async with self._store.transaction(session.guild) as db:
            draft = await db.drafts.of(session.id)
            if not draft:
                return False
            last_reply = await db.messages.last_reply(session.id)
        await self.show_stored(session, draft.message)
        if draft.kind:
            await self._frontend.notify(session, Failure(reason=INTERRUPTED, kind=draft.kind, message=last_reply))
        return True

    async def present(self, session: Session) -> None:
        """Show the story's last message, if it is a reply that this thread does not show yet."""
        async with self._store.transaction(session.guild) as db:
            last = await db.messages.last(session.id)
            if not last or last.role is not Role.CHARACTER or await db.anchors.of(last.id, session.thread):
                return
            await db.drafts.open(session.id, last.id)
        await self.show_stored(session, last.id)

    async def _portrait_url(self, db: Transaction, known: Session, speaker: str) -> str | None:
        """The portrait of the character with that name, if they are still in the cast."""
        session = await db.sessions.get(known.id) or known  # a portrait may have been posted since it was read
        character = by_name((await self._loader.load_setup(db, session)).cast, speaker)
        return character.cast_member.portrait_url if character else None
