"""Who may do what to a session. Every request from a member finds its session here."""

from enum import IntEnum

from bot.errors import ForbiddenError, NotFoundError
from bot.records import Actor, Message, MessageState, Seat, Session
from bot.remedies import Remedy
from bot.storage.store import Transaction


class Rank(IntEnum):
    """What a member may do in a session. Each rank includes those below it."""

    GUEST = 0  # can post in its thread
    PLAYER = 1
    GAME_MASTER = 2  # runs the story, but cannot delete it or hand it over
    OWNER = 3
    MODERATOR = 4


REFUSALS = {
    Rank.PLAYER: ("Only this session's players can do that.", Remedy.JOIN_SESSION),
    Rank.GAME_MASTER: ("Only this session's owner, a game master or a moderator can do that.", Remedy.NEEDS_MODERATOR),
    Rank.OWNER: ("Only this session's owner or a moderator can do that.", Remedy.NEEDS_MODERATOR),
    Rank.MODERATOR: ("Only a moderator can do that.", Remedy.NEEDS_MODERATOR),
}


async def session_here(db: Transaction, actor: Actor) -> Session | None:
    """The session of the thread that the actor is in."""
    session = await db.sessions.of_thread(actor.thread)
    if session and session.thread == actor.thread and session.scope == actor.scope:
        return session
    return None


async def require_session(db: Transaction, actor: Actor, needed: Rank, id: str | None = None) -> Session:
    """Find the session of that id, or else this thread's, and check the actor's rank in it.

    One that the actor may not see is reported as not found.
    """
    session = await db.sessions.get(id.strip().lower()) if id else await session_here(db, actor)
    rank = await _rank(db, actor, session) if session else None
    if session is None or rank is None:
        if id:
            raise NotFoundError("No session with that id was found in this channel.", Remedy.LIST_SESSIONS)
        if not session and await db.sessions.of_thread(actor.thread):
            raise NotFoundError("This story has moved, so nothing was changed.", Remedy.FOLLOW_SESSION)
        raise NotFoundError("There is no session here.", Remedy.START_SESSION)
    if rank < needed:
        raise ForbiddenError(*REFUSALS[needed])
    return session


async def runs_story(db: Transaction, session: Session, member: int) -> bool:
    """Whether that is the session's owner or one of its game masters. Being a moderator does not count here."""
    return await _rank_at_table(db, session, member) >= Rank.GAME_MASTER


async def require_message(db: Transaction, session: Session, reference: int) -> Message:
    """Find a message of this story, by the id of a front end's message that shows it, or by its own."""
    shown = await db.anchors.shown_message(reference)
    message = await db.messages.get(session.id, shown.message if shown else reference)
    if not message or message.state is not MessageState.LIVE:
        raise NotFoundError("That message is not part of this session's story.")
    return message


async def reload_session(db: Transaction, session: Session) -> Session:
    """The session as it is now. Raises NotFoundError if it has been deleted."""
    now = await db.sessions.get(session.id)
    if not now:
        raise NotFoundError("This session has been deleted.")
    return now


def require_moderator(actor: Actor) -> None:
    if not actor.moderator:
        raise ForbiddenError(*REFUSALS[Rank.MODERATOR])


def require_admin(actor: Actor) -> None:
    if not actor.admin:
        raise ForbiddenError("Only an admin can do that.", Remedy.NEEDS_ADMIN)


async def _rank(db: Transaction, actor: Actor, session: Session) -> Rank | None:
    """The actor's rank in a session, or None if they may not know of it."""
    if session.scope != actor.scope:
        return None
    if actor.moderator:
        return Rank.MODERATOR
    rank = await _rank_at_table(db, session, actor.id)
    is_inside = actor.thread is not None and actor.thread == session.thread
    if rank is Rank.GUEST and session.private and not is_inside:
        return None
    return rank


async def _rank_at_table(db: Transaction, session: Session, member: int) -> Rank:
    player = (await db.players.of(session.id)).get(member)
    if not player or player.seat is not Seat.PLAYING:
        return Rank.GUEST
    if member == session.owner:
        return Rank.OWNER
    return Rank.GAME_MASTER if player.is_game_master else Rank.PLAYER
