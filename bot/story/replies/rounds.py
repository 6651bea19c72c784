"""The mode `rounds`. A round is the posts between two replies, so who is awaited can be read off the transcript."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.locks import LockPerKey
from bot.records import Message, Mode, Role, Session
from bot.storage.store import Store, Transaction
from bot.story.frontend import Frontend

ROUNDS_AWAITED = 2  # a player who misses so many in a row is no longer waited for
MESSAGES_READ = 200  # in which those rounds are looked for


@dataclass(frozen=True, slots=True)
class Round:
    """The posts since the last reply, and the names of the players who have yet to post."""

    posts: Sequence[Message]
    awaited: Sequence[str]


async def current_round(db: Transaction, session: Session) -> Round:
    """Read the round that is under way. Nobody is awaited before its first post, or in another mode."""
    draft = await db.drafts.of(session.id)
    messages = await db.messages.latest(session.id, MESSAGES_READ)
    *earlier, posts = _rounds(messages, unfinished_reply=draft.message if draft else 0)
    if not posts or session.mode is not Mode.ROUNDS:
        return Round(posts=posts, awaited=())
    played = [past for past in earlier if any(post.role is Role.PLAYER for post in past)]
    names = {post.author: post.speaker for past in played[-ROUNDS_AWAITED:] for post in past}
    due = names.keys() - {post.author for post in posts}
    players = (await db.players.of(session.id)).values()
    awaited = [player for player in players if player.plays_character and player.member in due]
    return Round(posts=posts, awaited=[names[player.member] or player.speaker for player in awaited])


def _rounds(messages: Sequence[Message], unfinished_reply: int) -> list[list[Message]]:
    """The posts of each round, oldest first. A reply that is still being written has ended its round too."""
    posts = {message.id: message for message in messages if message.role.is_post}
    replies = {unfinished_reply, *(message.id for message in messages if message.role is Role.CHARACTER)}
    rounds: list[list[Message]] = [[]]
    for id in sorted(posts.keys() | replies):
        if id in replies:
            rounds.append([])
        else:
            rounds[-1].append(posts[id])
    return rounds


class RoundLines:
    """Keeps one line in a session's thread that says who is awaited, for as long as anyone is."""

    def __init__(self, store: Store, frontend: Frontend) -> None:
        self._store = store
        self._frontend = frontend
        self._locks: LockPerKey[str] = LockPerKey()  # by session

    async def update(self, known: Session) -> Message | None:
        """Show who is awaited now. If that ends a wait and no reply is due yet, return the post to answer."""
        async with self._locks[known.id]:
            async with self._store.transaction(known.guild) as db:
                session = await db.sessions.get(known.id)
                if not session or not session.thread:
                    return None
                line = await db.threads.round_line(session.thread)
                if not line and session.mode is not Mode.ROUNDS:
                    return None
                now = await current_round(db, session)
            await self._show(session, now.awaited, line)
        is_unanswered = now.posts and session.asked_by is None and session.mode is not Mode.CALLED
        if line and not now.awaited and is_unanswered:
            return now.posts[-1]
        return None

    async def remove(self, session: Session) -> None:
        """Take the line away, because a reply begins without waiting any longer."""
        async with self._locks[session.id]:
            async with self._store.transaction(session.guild) as db:
                line = await db.threads.round_line(session.thread or 0)
            await self._show(session, (), line)

    async def _show(self, session: Session, awaited: Sequence[str], line: int | None) -> None:
        if not awaited and not line:
            return
        shown = await self._frontend.show_awaited(session, awaited, line)
        if shown != line:
            async with self._store.transaction(session.guild) as db:
                await db.threads.set_round_line(session.thread or 0, shown)
