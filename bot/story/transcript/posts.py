"""How players' words enter the story."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from bot.library import dice
from bot.records import Actor, Anchor, Message, MessageState, Mode, Player, Role, Seat, Session
from bot.storage.reservations import Reservation
from bot.storage.store import Store, Transaction
from bot.story.cast.speakers import default_speaker
from bot.story.cast.whispers import whispered_to
from bot.story.messages import new_message
from bot.story.permissions import Rank, require_session
from bot.story.prompt.loader import StoryLoader
from bot.story.replies.display import ReplyDisplay
from bot.story.replies.queue import ANONYMOUS, ReplyQueue
from bot.story.replies.state import QUIET_SECONDS, ReplyStates
from bot.story.sessions.players import seat
from bot.story.transcript import reply_timing
from bot.story.transcript.attachments import Attachment, after_copy, save_with_attachments
from bot.story.transcript.on_change import OnChange
from bot.story.transcript.pictures import Pictures
from bot.story.transcript.shown_lines import Show, show_line
from bot.story.transcript.table_talk import story_text


@dataclass(frozen=True, slots=True)
class Post:
    """A message in a session's thread, from a member or their proxy."""

    id: int
    thread: int
    author: int | None
    name: str
    text: str
    webhook: int | None = None  # a proxy's, whose name then stands instead of the member's persona
    answers: int | None = None  # the id of the post or reply that it answers
    mentions_bot: bool = False
    attachments: Sequence[Attachment] = ()
    hold_seconds: float = 0.0  # for which replies wait, because a proxy is likely to repost it


@dataclass(frozen=True, slots=True)
class _Stored:
    """A post that has entered the story, and what it means for the next reply."""

    message: Message
    wants_reply: bool
    company: Collection[int]  # the players, if several have been posting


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
        async with self._store.transaction(guild) as db:
            session = await db.sessions.of_thread(post.thread)
            if not session or session.thread != post.thread:
                return None
            stored = await self._store_post(db, session, post)
        await self._announce(session, post, stored)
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
            stored = await self._store_post(db, session, post, reserved=reservation.message)
        if not stored:
            return None
        await self._on_change.of_change(session, stored.message.id, stored.message.author)
        await self._announce(session, post, stored)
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
            await self._announce(session, post, stored)
        await self._on_change.catch_up(session)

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
            if not (session := await db.sessions.of_thread(thread)):
                return {}
            names = {member: player.speaker for member, player in (await db.players.of(session.id)).items()}
            story = await self._loader.load(db, session)
        return names | {bot: default_speaker(story.present or story.setup.cast, story.messages).name}

    async def _repost_answered(self, session: Session, original: int, post: Post) -> None:
        """Replace the original, and write again the replies that were too quick to wait for its copy."""
        async with self._reply_states.paused([session]):
            await self._display.recover(session)
            async with self._store.transaction(session.guild) as db:
                hasty = await _take_back_reply(db, session, original)
                stored = await self._replace(db, session, original, post)
            was_answered = hasty is not None
            while hasty:  # two of a cast may have answered
                await self._display.show_stored(session, hasty.id)
                async with self._store.transaction(session.guild) as db:
                    hasty = await _take_back_reply(db, session, original)
            if was_answered:
                await self._replies.answer(session, post.author or ANONYMOUS)  # it may have answered others too
            await self._announce(session, post, stored)

    async def _replace(self, db: Transaction, session: Session, original: int, post: Post) -> _Stored | None:
        replaced = await db.messages.get(session.id, original)
        stored = await self._store_post(db, session, post, replaced=replaced)
        if replaced and not stored:
            await db.messages.delete(original)
        return stored

    async def _store_post(
        self,
        db: Transaction,
        session: Session,
        post: Post,
        *,
        replaced: Message | None = None,
        reserved: int | None = None,
    ) -> _Stored | None:
        """Store a post over the message that it has `replaced`, under a `reserved` id, or else at the story's end."""
        await db.threads.mark_seen(post.thread, post.id)
        players = await db.players.of(session.id)
        if await db.anchors.turn(post.id) or not _may_play(session, players, post.author):
            return None
        text = story_text(post.text)
        if not text:
            place = replaced.id if replaced else (await db.messages.reserve_ids(1))[0]
            await db.reservations.add(
                Reservation(id=post.id, thread=post.thread, session=session.id, message=place, author=post.author)
            )
            return None
        player = players.get(post.author or ANONYMOUS)
        if post.author and (not player or player.seat is not Seat.PLAYING):
            player = players[post.author] = await seat(db, session, post.author, post.name)

        role, speaker = _role_and_speaker(post, player)
        answered = await self._answered(db, session, post)
        cast = (await self._loader.load_setup(db, session)).cast
        message = replace(
            new_message(role, speaker, text, post.author),
            answers=answered.id if answered else None,
            whisper_to=whispered_to(cast, post.text),
        )
        awaits_reply = True
        if replaced:
            message = replace(replaced, role=role, speaker=speaker, whisper_to=message.whisper_to)  # saved below
        elif reserved:
            message = replace(message, id=reserved)
            await db.messages.add_reserved(session.id, message)
            awaits_reply = session.thread == post.thread and await db.messages.last_reply(session.id) < reserved
        else:
            message = await db.messages.add(session.id, message)
        if replaced or post.attachments:
            attachments = after_copy(await db.attachments.of(message.id), post.attachments)
            message = await save_with_attachments(db, message, text, attachments)
        await db.anchors.replace(
            message.id, post.thread, [Anchor(id=post.id, thread=post.thread, webhook=post.webhook)]
        )
        if post.webhook and post.author:
            await db.messages.claim_proxied(session.id, speaker, post.author)

        is_to_cast = post.mentions_bot or (answered is not None and answered.role is Role.CHARACTER)
        wants_reply = awaits_reply and await reply_timing.wants_reply(db, session, cast, text, is_to_cast=is_to_cast)
        await db.sessions.touch(session.id, (post.author or ANONYMOUS) if wants_reply else session.asked_by)
        company = await reply_timing.company(db, session, players)
        return _Stored(message=message, wants_reply=wants_reply, company=company)

    async def _announce(self, session: Session, post: Post, stored: _Stored | None) -> None:
        """Tell the reply queue of a post, and give a new story its title."""
        self._reply_states.posted(session, post.author)
        if stored:
            self._pictures.start(session, stored.message, post.attachments)
        if stored and post.hold_seconds:
            self._reply_states.hold(post.thread, post.id, post.hold_seconds)
        if stored and stored.wants_reply:
            quiet = QUIET_SECONDS if stored.company else 0.0
            await self._replies.answer(session, post.author or ANONYMOUS, quiet, stored.company)
        if stored and session.mode is Mode.ROUNDS:
            self._replies.review_round(session)
        if stored and not session.title:
            await self._on_change.catch_up(session)

    async def _answered(self, db: Transaction, session: Session, post: Post) -> Message | None:
        turn = await db.anchors.turn(post.answers) if post.answers else None
        return await db.messages.get(session.id, turn[1]) if turn else None


def _role_and_speaker(post: Post, player: Player | None) -> tuple[Role, str]:
    """What a post is in the story, and under which name. A game master's own words have none."""
    if player and player.is_game_master:
        return (Role.FIGURE, post.name) if post.webhook else (Role.NARRATION, "")
    if player and not post.webhook:
        return Role.PLAYER, player.speaker
    return Role.PLAYER, post.name


def _may_play(session: Session, players: Mapping[int, Player], author: int | None) -> bool:
    player = players.get(author or ANONYMOUS)
    if player and player.seat is not Seat.WATCHING:
        return player.seat is Seat.PLAYING
    is_owner = author is not None and author == session.owner
    return session.open or is_owner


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
