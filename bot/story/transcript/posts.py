"""How players' words enter the story."""

from dataclasses import replace

from bot.library import dice
from bot.records import Actor, Message, MessageState, Mode, Role, Session
from bot.storage.store import Store, Transaction
from bot.story.cast.speakers import default_speaker
from bot.story.messages import new_message
from bot.story.permissions import Rank, require_session
from bot.story.prompt.loader import StoryLoader
from bot.story.replies.display import ReplyDisplay
from bot.story.replies.queue import ANONYMOUS, ReplyQueue
from bot.story.replies.state import QUIET_SECONDS, ReplyStates
from bot.story.shown_lines import Show, show_line
from bot.story.transcript.incoming_post import Post
from bot.story.transcript.on_change import OnChange
from bot.story.transcript.pictures import Pictures
from bot.story.transcript.post_storage import AcceptedPost, store_post
from bot.table_talk import story_text


class Posts:
    """Stores players' posts and rolls, and asks for the replies to them."""

    def __init__(
        self,
        store: Store,
        loader: StoryLoader,
        reply_states: ReplyStates,
        display: ReplyDisplay,
        replies: ReplyQueue,
        on_change: OnChange,
        pictures: Pictures,
    ) -> None:
        self._store = store
        self._loader = loader
        self._reply_states = reply_states
        self._display = display
        self._replies = replies
        self._on_change = on_change
        self._pictures = pictures

    async def receive(self, guild: int, post: Post) -> Message | None:
        """Store a post and ask for the reply. Table talk, and the posts of those who may not play, give None."""
        async with self._store.transaction(guild, is_small=True) as db:
            session = await db.sessions.of_thread(post.thread)
            if not session or session.thread != post.thread:
                return None
            stored = await store_post(db, self._loader, session, post)
        await self._follow_up(session, post, stored)
        return stored.message if stored else None

    async def receive_edited_talk(self, guild: int, post: Post) -> Message | None:
        """Store table talk that has been edited into a post, at the place that was reserved for it."""
        if not story_text(post.text):
            return None
        async with self._store.transaction(guild) as db:
            reservation = await db.reservations.get(post.id)
            if not reservation:
                return None
            session = await db.sessions.get(reservation.session)
            assert session, "a reservation goes with its session"
            await db.reservations.delete([post.id])
            stored = await store_post(db, self._loader, session, post, reserved=reservation.message)
        if not stored:
            return None
        await self._on_change.after_change(session, stored.message.id, stored.message.author)
        await self._follow_up(session, post, stored)
        return stored.message

    async def repost(self, session: Session, original: int, post: Post) -> None:
        """Put a proxy's copy in the place of the message `original`. A reply that began before it is left to finish."""
        stored = None
        async with self._store.transaction(session.guild) as db:
            is_answered = await _has_reply_after(db, session, original)
            if not is_answered:
                stored = await self._replace(db, session, original, post)
        if is_answered:
            await self._repost_answered(session, original, post)
        else:
            await self._follow_up(session, post, stored)
        await self._on_change.follow_up(session)

    async def roll(self, actor: Actor, formula: str, show: Show) -> None:
        """Roll dice, and make the result a line of the story."""
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.PLAYER)
            player = (await db.players.of(session.id)).get(actor.id)
            text = f"{player.speaker if player else actor.name} rolls {dice.roll(formula)}"
            line = await db.messages.add(session.id, new_message(Role.ROLL, "", text, actor.id))
        await show_line(self._store, session, line, show)

    async def proxy_author(self, session: Session, name: str) -> int | None:
        async with self._store.transaction(session.guild) as db:
            return await db.messages.proxy_author(session.id, name)

    async def last_post_was_proxied(self, guild: int, thread: int, member: int) -> bool:
        async with self._store.transaction(guild) as db:
            return await db.anchors.last_post_was_proxied(thread, member)

    async def names(self, guild: int, thread: int, bot: int) -> dict[int, str]:
        """What the story calls the members who can be mentioned in that thread. The bot is whoever would reply."""
        async with self._store.transaction(guild) as db:
            session = await db.sessions.of_thread(thread)
            if not session:
                return {}
            names = {member: player.speaker for member, player in (await db.players.of(session.id)).items()}
            story = await self._loader.load(db, session)
        return names | {bot: default_speaker(story.present or story.setup.cast, story.messages).name}

    async def _repost_answered(self, session: Session, original: int, post: Post) -> None:
        """Replace the original, and write again the replies that were too quick to wait for its copy."""
        async with self._reply_states.paused([session]):
            await self._display.recover(session)
            async with self._store.transaction(session.guild) as db:
                early_reply = await _take_back_reply(db, session, original)
                stored = await self._replace(db, session, original, post)
            was_answered = early_reply is not None
            while early_reply:  # two of a cast may have answered
                await self._display.show_stored(session, early_reply.id)
                async with self._store.transaction(session.guild) as db:
                    early_reply = await _take_back_reply(db, session, original)
            if was_answered:
                await self._replies.answer(session, post.author or ANONYMOUS)  # it may have answered others too
            await self._follow_up(session, post, stored)

    async def _replace(self, db: Transaction, session: Session, original: int, post: Post) -> AcceptedPost | None:
        replaced = await db.messages.get(session.id, original)
        stored = await store_post(db, self._loader, session, post, replaced=replaced)
        if replaced and not stored:
            await db.messages.delete(original)
        return stored

    async def _follow_up(self, session: Session, post: Post, stored: AcceptedPost | None) -> None:
        """Follow up a post: describe its pictures, ask for its reply, and give a new story its title."""
        self._reply_states.posted(session, post.author)
        if not stored:
            return
        self._pictures.start(session, stored.message, post.attachments)
        if post.hold_seconds:
            self._reply_states.hold(post.thread, post.id, post.hold_seconds)
        if stored.wants_reply:
            quiet = QUIET_SECONDS if stored.company else 0.0
            await self._replies.answer(session, post.author or ANONYMOUS, quiet, stored.company)
        if session.mode is Mode.ROUNDS:
            self._replies.review_round(session)
        if not session.title:
            await self._on_change.follow_up(session)


async def _take_back_reply(db: Transaction, session: Session, post: int) -> Message | None:
    """Take the last message out of the story, if it is a reply that follows that post. It is still on screen."""
    last = await db.messages.last(session.id)
    if not last or last.role is not Role.CHARACTER or last.id < post:
        return None
    await db.messages.save(replace(last, state=MessageState.WRITING))
    await db.drafts.open(session.id, last.id)
    await db.sessions.set_speakers_due(session.id, (), ANONYMOUS)
    return last


async def _has_reply_after(db: Transaction, session: Session, message: int) -> bool:
    """Whether a reply, finished or not, follows that message."""
    draft = await db.drafts.of(session.id)
    if draft and draft.message > message:
        return True
    return await db.messages.last_reply(session.id) > message
