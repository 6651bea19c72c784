"""Who sits at a session's table, who owns it, and whom each of them plays."""

import itertools
from dataclasses import replace

from bot.errors import NotFoundError, ThreadbardError
from bot.library.entries import NAME_LENGTH
from bot.records import Actor, Persona, Player, Seat, Session
from bot.storage.store import Store, Transaction
from bot.story.permissions import Rank, require_session, session_here
from bot.text import excerpt

DESCRIPTION_LENGTH = 4000


async def seat(db: Transaction, session: Session, member: int, name: str, place: Seat = Seat.PLAYING) -> Player:
    """A newcomer gets a name that nobody else there has, and a session that has lost its owner gets one."""
    taken = {player.speaker.casefold() for player in (await db.players.of(session.id)).values()}
    names = itertools.chain([name], (f"{name} {number}" for number in itertools.count(2)))
    await db.players.seat(session.id, member, next(name for name in names if name.casefold() not in taken), place)
    if session.owner is None and place is Seat.PLAYING:
        await db.sessions.save(replace(session, owner=member))
    return (await db.players.of(session.id))[member]


class Players:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def playing(self, session: Session) -> list[Player]:
        async with self._store.transaction(session.guild) as db:
            return [player for player in (await db.players.of(session.id)).values() if player.seat is Seat.PLAYING]

    async def add(self, actor: Actor, member: int, name: str) -> Session:
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.OWNER)
            await seat(db, session, member, name)
        return session

    async def remove(self, actor: Actor, member: int, name: str) -> Session:
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.OWNER)
            if member == session.owner:
                raise ThreadbardError(
                    "The owner cannot be removed. Hand the session over with `/session players owner`."
                )
            await seat(db, session, member, name, Seat.REMOVED)
        return session

    async def hand_over(self, actor: Actor, member: int, name: str) -> Session:
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.OWNER)
            await seat(db, session, member, name)
            await db.sessions.save(replace(session, owner=member))
        return session

    async def left_thread(self, guild: int, thread: int, member: int) -> None:
        """Someone who is no longer in a private thread no longer sees any session that was played there."""
        async with self._store.transaction(guild) as db:
            for session in await db.sessions.played_in(thread):
                player = (await db.players.of(session.id)).get(member)
                if session.private and player and player.seat is Seat.PLAYING:
                    await db.players.seat(session.id, member, player.name, Seat.WATCHING)

    async def persona(self, actor: Actor) -> Persona | None:
        async with self._store.transaction(actor.guild) as db:
            session = await session_here(db, actor)
            player = (await db.players.of(session.id)).get(actor.id) if session else None
            return player.persona if player else await db.players.default_persona(actor.id)

    async def set_persona(self, actor: Actor, persona: Persona | None) -> Session | None:
        """For the session that the actor is in, which is the answer, or else as their default."""
        persona = persona and _sound(persona)
        async with self._store.transaction(actor.guild) as db:
            if not (session := await session_here(db, actor)):
                if not persona and not await db.players.default_persona(actor.id):
                    raise NotFoundError("You have no default persona on this server.")
                await db.players.set_default_persona(actor.id, persona)
                return None
            players = await db.players.of(session.id)
            others = {p.speaker.casefold() for p in players.values() if p.member != actor.id and p.seat is Seat.PLAYING}
            if persona and persona.name.casefold() in others:
                raise ThreadbardError(f"Someone at this table already plays {persona.name}. Choose another name.")
            if actor.id not in players:
                await seat(db, session, actor.id, actor.name, Seat.WATCHING)
            await db.players.set_persona(session.id, actor.id, persona)
            return session


def _sound(persona: Persona) -> Persona:
    if not (name := excerpt(persona.name, NAME_LENGTH)):
        raise ThreadbardError("A persona needs a name.")
    if len(persona.description) > DESCRIPTION_LENGTH:
        raise ThreadbardError(f"A persona's description can have {DESCRIPTION_LENGTH:,} characters. Shorten this one.")
    return Persona(name, persona.description.strip())
