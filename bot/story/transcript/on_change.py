"""What follows a change to the transcript, beyond what the database's triggers have already dropped."""

from bot.records import Mode, Role, Session
from bot.storage.store import Store
from bot.story.background.refresh import Background
from bot.story.frontend import Frontend
from bot.story.replies.queue import ReplyQueue
from bot.story.replies.state import ReplyStates
from bot.story.titles import Titles


class OnChange:
    """Brings replies, titles and background work in line with a changed transcript."""

    def __init__(
        self,
        store: Store,
        frontend: Frontend,
        reply_states: ReplyStates,
        replies: ReplyQueue,
        background: Background,
        titles: Titles,
    ) -> None:
        self._store = store
        self._frontend = frontend
        self._reply_states = reply_states
        self._replies = replies
        self._background = background
        self._titles = titles

    def note_editor(self, before: Session, message: int, member: int | None) -> None:
        """Have that member pay for the new summary, if the message that they changed has left the prompt."""
        if member is not None and message < before.live_from:
            self._background.note_editor(before, message, member)

    async def after_change(self, before: Session, message: int, editor: int | None = None) -> None:
        """Follow up an edit or deletion. `before` is the session as it was, and `message` the earliest changed."""
        self.note_editor(before, message, editor)
        self._reply_states.restart_reply_after(before, message)
        await self.follow_up(before)
        await self._store.checkpoint(before.guild)

    async def after_removal(self, session: Session, message: int) -> None:
        """Give the controls back to a reply that ends the story, now that what followed it has gone."""
        async with self._store.transaction(session.guild) as db:
            last = await db.messages.last(session.id)
            if not last or last.role is not Role.CHARACTER or last.id > message or await db.drafts.of(session.id):
                return
            anchors = await db.anchors.of(last.id, session.thread)
            if anchors:
                self._frontend.restore_controls(session, last, anchors[-1])

    async def follow_up(self, before: Session) -> None:
        """Follow up whatever has changed since the session was as in `before`."""
        async with self._store.transaction(before.guild) as db:
            session = await db.sessions.get(before.id)
        if session and session.mode is Mode.ROUNDS:
            self._replies.review_round(session)
        if session and session.title != before.title:
            await self._titles.show(session)
        if session and session.archive_revision != before.archive_revision:
            self._background.schedule(session)
