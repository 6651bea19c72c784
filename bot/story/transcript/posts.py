"""How players' words enter the story."""

import re
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass, replace

from bot.library import dice
from bot.records import Actor, Anchor, Message, MessageState, Mode, Role, Seat, Session
from bot.storage.store import Store, Transaction
from bot.story.messages import new_message, with_text
from bot.story.permissions import Rank, require_session
from bot.story.prompt.context import StoryLoader
from bot.story.replies.display import ReplyDisplay
from bot.story.replies.queue import ReplyQueue
from bot.story.replies.state import QUIET_SECONDS, ReplyStates
from bot.story.sessions.players import seat
from bot.story.transcript.on_change import OnChange

ANONYMOUS = 0  # answers for a proxied post whose member is unknown
RECENT_MESSAGES = 10


def is_table_talk(text: str) -> bool:
    return text.lstrip()[:4].casefold().startswith(("//", "((", "ooc:"))


@dataclass(frozen=True, slots=True)
class Post:
    id: int
    thread: int
    author: int | None
    name: str
    text: str
    webhook: int | None = None  # a proxy's, whose name then stands instead of the member's persona
    answers: int | None = None  # the id of the post or reply that it answers
    mentions_bot: bool = False
    wait: float = 0.0  # before replying, because a proxy is likely to repost it


@dataclass(frozen=True, slots=True)
class _Stored:
    message: Message
    wants_reply: bool
    company: Collection[int]  # the players, if several have been posting


class Posts:
    def __init__(
        self,
        store: Store,
        loader: StoryLoader,
        reply_states: ReplyStates,
        display: ReplyDisplay,
        replies: ReplyQueue,
        on_change: OnChange,
    ) -> None:
        self._store = store
        self._loader = loader
        self._reply_states = reply_states
        self._display = display
        self._replies = replies
        self._on_change = on_change

    async def receive(self, guild: int, post: Post) -> Message | None:
        """Save a post and wake the reply. Table talk, and the posts of those who may not play, are not stored."""
        async with self._store.transaction(guild) as db:
            session = await db.sessions.of_thread(post.thread)
            if not session or session.thread != post.thread:
                return None
            stored = await self._store_post(db, session, post)
        await self._announce(session, post, stored)
        return stored.message if stored else None

    async def repost(self, session: Session, original: int, post: Post) -> None:
        """A proxy's copy takes the place of the turn `original`, and of a reply that was too quick to wait for it."""
        async with self._reply_states.paused([session]):
            await self._display.recover(session)
            async with self._store.transaction(session.guild) as db:
                last = await db.messages.last(session.id)
                hasty = last if last and last.role is Role.CHARACTER and last.id > original else None
                if hasty:
                    await db.messages.save(replace(hasty, state=MessageState.WRITING))
                    await db.drafts.open(session.id, hasty.id)
                replaced = await db.messages.get(session.id, original)
                if not (stored := await self._store_post(db, session, post, replaced)) and replaced:
                    await db.messages.delete(original)
            if hasty:
                await self._display.settle(session, hasty.id)
                await self._replies.answer(session, post.author or ANONYMOUS)  # it may have answered others too
            await self._announce(session, post, stored)
        await self._on_change.catch_up(session)

    async def roll(self, actor: Actor, formula: str, show: Callable[[str], Awaitable[int]]) -> None:
        """`show` posts the result, and gives the id of its message."""
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.PLAYER)
            player = (await db.players.of(session.id)).get(actor.id)
            text = f"{player.speaker if player else actor.name} rolls {dice.roll(formula)}"
            message = await db.messages.add(session.id, new_message(Role.EVENT, "", text, actor.id))
        try:
            shown = await show(text)
        except Exception:
            async with self._store.transaction(actor.guild) as db:
                await db.messages.delete(message.id)
            raise
        async with self._store.transaction(actor.guild) as db:
            await db.anchors.add(message.id, [Anchor(shown, session.thread or 0)])

    async def proxy_author(self, session: Session, name: str) -> int | None:
        async with self._store.transaction(session.guild) as db:
            return await db.messages.proxy_author(session.id, name)

    async def names(self, guild: int, thread: int, bot: int) -> dict[int, str]:
        """What the story calls the members who can be mentioned in that thread. The bot is the character."""
        async with self._store.transaction(guild) as db:
            if not (session := await db.sessions.of_thread(thread)):
                return {}
            names = {member: player.speaker for member, player in (await db.players.of(session.id)).items()}
            return names | {bot: (await self._loader.load_setup(db, session.setup)).name}

    async def _store_post(
        self, db: Transaction, session: Session, post: Post, replaced: Message | None = None
    ) -> _Stored | None:
        await db.threads.mark_seen(post.thread, post.id)
        if not post.text.strip() or is_table_talk(post.text) or await db.anchors.turn(post.id):
            return None
        players = await db.players.of(session.id)
        player = players.get(post.author or ANONYMOUS)
        if not player or player.seat is not Seat.PLAYING:
            is_owner = post.author is not None and post.author == session.owner
            if (player and player.seat is Seat.REMOVED) or not (session.open or is_owner):
                return None
            if post.author:
                player = players[post.author] = await seat(db, session, post.author, post.name)

        speaker = player.speaker if player and not post.webhook else post.name
        answered = await self._answered(db, session, post)
        if replaced:
            message = with_text(replace(replaced, speaker=speaker), post.text)
            await db.messages.save(message)
        else:
            message = new_message(Role.PLAYER, speaker, post.text, post.author)
            message = await db.messages.add(session.id, replace(message, answers=answered.id if answered else None))
        await db.anchors.replace(message.id, post.thread, [Anchor(post.id, post.thread, post.webhook)])

        wants_reply = session.mode is Mode.ALWAYS or await self._calls(db, session, post, answered)
        await db.sessions.touch(session.id, (post.author or ANONYMOUS) if wants_reply else session.asked_by)
        recent = await db.messages.latest(session.id, RECENT_MESSAGES) if len(players) > 1 else ()
        several = len({message.author for message in recent if message.role is Role.PLAYER}) > 1
        return _Stored(message, wants_reply, [p.member for p in players.values() if several and p.seat is Seat.PLAYING])

    async def _announce(self, session: Session, post: Post, stored: _Stored | None) -> None:
        self._reply_states.posted(session, post.author)
        if stored and stored.wants_reply:
            quiet = max(post.wait, QUIET_SECONDS if stored.company else 0.0)
            await self._replies.answer(session, post.author or ANONYMOUS, quiet, stored.company)
        if stored and not session.title:
            await self._on_change.catch_up(session)

    async def _answered(self, db: Transaction, session: Session, post: Post) -> Message | None:
        turn = await db.anchors.turn(post.answers) if post.answers else None
        return await db.messages.get(session.id, turn[1]) if turn else None

    async def _calls(self, db: Transaction, session: Session, post: Post, answered: Message | None) -> bool:
        if post.mentions_bot or (answered and answered.role is Role.CHARACTER):
            return True
        character = (await self._loader.load_setup(db, session.setup)).character
        return _is_named(post.text, character.name, character.nickname)


def _is_named(text: str, *names: str) -> bool:
    """By a whole name, or by any word of it that is not a mere particle."""
    words = {word for name in names for word in re.findall(r"\w{3,}", name) if not word.islower()} - {"The"}
    choices = "|".join(map(re.escape, filter(None, {*names, *words})))
    return bool(re.search(rf"(?<![a-zà-ÿ0-9])(?:{choices})(?![a-zà-ÿ0-9])", text, re.IGNORECASE))
