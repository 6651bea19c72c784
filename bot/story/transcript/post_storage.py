"""Stores one post within a transaction: its author, its message, its anchor and its files."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from bot.records import Anchor, Message, Player, Role, Seat, Session
from bot.storage.reservations import Reservation
from bot.storage.store import Transaction
from bot.story.cast.whispers import whispered_to
from bot.story.messages import new_message
from bot.story.prompt.loader import StoryLoader
from bot.story.replies.queue import ANONYMOUS
from bot.story.sessions.players import seat_member
from bot.story.transcript import reply_timing
from bot.story.transcript.attachments import after_copy, save_with_attachments
from bot.story.transcript.incoming_post import Post
from bot.table_talk import story_text


@dataclass(frozen=True, slots=True)
class AcceptedPost:
    """A post that has entered the story, and what it means for the next reply."""

    message: Message
    wants_reply: bool
    company: Collection[int]  # the players, if several have been posting


async def store_post(
    db: Transaction,
    loader: StoryLoader,
    session: Session,
    post: Post,
    *,
    replaced: Message | None = None,
    reserved: int | None = None,
) -> AcceptedPost | None:
    """Store a post over the message that it has `replaced`, under a `reserved` id, or else at the story's end."""
    await db.threads.mark_seen(post.thread, post.id)
    players = await db.players.of(session.id)
    if await db.anchors.shown_message(post.id) or not _may_play(session, players, post.author):
        return None
    text = story_text(post.text)
    if not text:
        message_id = replaced.id if replaced else (await db.messages.reserve_ids(1))[0]
        await db.reservations.add(
            Reservation(id=post.id, thread=post.thread, session=session.id, message=message_id, author=post.author)
        )
        return None
    player = players.get(post.author or ANONYMOUS)
    if post.author and (not player or player.seat is not Seat.PLAYING):
        player = players[post.author] = await seat_member(db, session, post.author, post.name)

    role, speaker = _role_and_speaker(post, player)
    answered = await _answered(db, session, post)
    cast = (await loader.load_setup(db, session)).cast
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
    await db.anchors.replace(message.id, post.thread, [Anchor(id=post.id, thread=post.thread, webhook=post.webhook)])
    if post.webhook and post.author:
        await db.messages.claim_proxied(session.id, speaker, post.author)

    is_to_cast = post.mentions_bot or (answered is not None and answered.role is Role.CHARACTER)
    wants_reply = awaits_reply and await reply_timing.wants_reply(db, session, cast, text, is_to_cast=is_to_cast)
    await db.sessions.touch(session.id, (post.author or ANONYMOUS) if wants_reply else session.asked_by)
    company = await reply_timing.company(db, session, players)
    return AcceptedPost(message=message, wants_reply=wants_reply, company=company)


async def _answered(db: Transaction, session: Session, post: Post) -> Message | None:
    shown = await db.anchors.shown_message(post.answers) if post.answers else None
    return await db.messages.get(session.id, shown.message) if shown else None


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
