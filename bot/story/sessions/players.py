"""Who sits at a session's table, who owns it, and whom each of them plays."""

import itertools
from collections.abc import Iterable
from dataclasses import replace

from bot.errors import ForbiddenError, NotFoundError, ThreadbardError
from bot.records import Actor, Persona, Player, Seat, Session, TableRole
from bot.remedies import Remedy
from bot.storage.store import Store, Transaction
from bot.story.permissions import Rank, require_session, runs_story, session_here
from bot.story.prompt.window import Windows
from bot.story.replies.queue import ReplyQueue
from bot.story.sessions import personas
from bot.story.sessions.greetings import Greetings


async def seat_member(db: Transaction, session: Session, member: int, name: str, seat: Seat = Seat.PLAYING) -> Player:
    """Seat a member. A newcomer gets a copy of their default persona, and names that nobody else there has."""
    players = await db.players.of(session.id)
    others = [player for player in players.values() if player.member != member]
    await db.players.set_seat(session.id, member, _unused(name, others), seat)
    known = players.get(member)
    if not known or not (known.persona or known.has_character):
        default = await db.players.default_persona(member)
        if default and seat is Seat.PLAYING:
            persona = replace(default, name=_unused(default.name, others))
            await db.players.set_persona(session.id, member, persona, chosen=False)
    if session.owner is None and seat is Seat.PLAYING:
        await db.sessions.save(replace(session, owner=member))
    return (await db.players.of(session.id))[member]


class Players:
    """Changes who is at a session's table, and their personas."""

    def __init__(self, store: Store, windows: Windows, greetings: Greetings, replies: ReplyQueue) -> None:
        self._store = store
        self._windows = windows
        self._greetings = greetings
        self._replies = replies

    async def playing(self, session: Session) -> list[Player]:
        async with self._store.transaction(session.guild) as db:
            return [player for player in (await db.players.of(session.id)).values() if player.seat is Seat.PLAYING]

    async def add(self, actor: Actor, member: int, name: str, role: TableRole = TableRole.PLAYER) -> Session:
        """Seat a member in that role, or give it to one who is seated."""
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.GAME_MASTER)
            if role is TableRole.GAME_MASTER:
                await _guard_secret(db, session, actor, member)
            before = await self._greetings.read(db, session)
            player = await seat_member(db, session, member, name)
            await db.players.set_role(session.id, member, role)
            await db.messages.recast_past(session, replace(player, role=role))
            is_greeted_anew = await self._greetings.rename(db, before)
        if is_greeted_anew:
            await self._greetings.show(session)
        self._replies.review_round(session)
        return session

    async def remove(self, actor: Actor, member: int, name: str) -> Session:
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.GAME_MASTER)
            if member == session.owner:
                raise ThreadbardError("The owner cannot be removed.", Remedy.HAND_OVER)
            await seat_member(db, session, member, name, Seat.REMOVED)
        self._replies.review_round(session)
        return session

    async def leave(self, actor: Actor) -> None:
        """Stop playing. The actor's posts stay, and at an open table they can join again by posting."""
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.GUEST)
            player = (await db.players.of(session.id)).get(actor.id)
            if not player or player.seat is not Seat.PLAYING:
                raise ThreadbardError("You are not one of this session's players.")
            if actor.id == session.owner:
                raise ThreadbardError("A session needs its owner, so you cannot leave it yet.", Remedy.HAND_OVER)
            await seat_member(db, session, actor.id, actor.name, Seat.WATCHING)
        self._replies.review_round(session)

    async def hand_over(self, actor: Actor, member: int, name: str) -> Session:
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.OWNER)
            await _guard_secret(db, session, actor, member)
            await seat_member(db, session, member, name)
            await db.sessions.save(replace(session, owner=member))
        return session

    async def left_thread(self, guild: int, thread: int, member: int) -> None:
        """Unseat a member who has left a private thread, so that they see no session that was played there."""
        async with self._store.transaction(guild) as db:
            sessions = await db.sessions.played_in(thread)
            for session in sessions:
                player = (await db.players.of(session.id)).get(member)
                if session.private and player and player.seat is Seat.PLAYING:
                    await db.players.set_seat(session.id, member, player.name, Seat.WATCHING)
        for session in sessions:
            self._replies.review_round(session)

    async def persona(self, actor: Actor) -> Persona | None:
        """Whom the actor plays here, or would play on joining."""
        async with self._store.transaction(actor.guild) as db:
            return await _current_persona(db, actor)

    async def set_persona(self, actor: Actor, persona: Persona | None) -> Session | None:
        """Save a persona and play it: in the actor's session, which is returned, or else as their default.

        None goes back to the default in a session, and to no default outside one.
        """
        if persona:
            persona = personas.checked(persona, await self._windows.here(actor))
        async with self._store.transaction(actor.guild) as db:
            if persona:
                persona = await personas.save(db, actor.id, persona, await _current_persona(db, actor))
            session = await session_here(db, actor)
            if session:
                greeted_anew = await self._play_in(db, session, actor, persona)
            else:
                greeted_anew = await self._play_by_default(db, actor.id, persona)
        for changed in greeted_anew:
            await self._greetings.show(changed)
        return session

    async def saved_personas(self, actor: Actor) -> tuple[list[Persona], Persona | None]:
        """The actor's personas on this server, and the one that is their default."""
        async with self._store.transaction(actor.guild) as db:
            return await db.players.saved_personas(actor.id), await db.players.default_persona(actor.id)

    async def saved_persona(self, actor: Actor, name: str) -> Persona:
        async with self._store.transaction(actor.guild) as db:
            return await personas.require_saved(db, actor.id, name)

    async def delete_persona(self, actor: Actor, name: str) -> Persona:
        """Delete a saved persona. The sessions where it is played keep their copies."""
        async with self._store.transaction(actor.guild) as db:
            persona = await personas.require_saved(db, actor.id, name)
            await db.players.delete_persona(actor.id, persona.name)
        await self._store.checkpoint(actor.guild)
        return persona

    async def _play_in(self, db: Transaction, session: Session, actor: Actor, persona: Persona | None) -> list[Session]:
        """Set the actor's persona in one session. Returns that session if its greeting has changed."""
        player = (await db.players.of(session.id)).get(actor.id)
        if player and player.is_game_master:
            raise ThreadbardError("A game master is nobody's character. To voice a figure, post through a proxy.")
        played = persona or await db.players.default_persona(actor.id)
        if played and await _is_taken(db, session, actor.id, played.name):
            raise ThreadbardError(f"Someone at this table already plays {played.name}. Choose another name.")
        if not player:
            await seat_member(db, session, actor.id, actor.name, Seat.WATCHING)
        if await self._greetings.set_persona(db, session, actor.id, persona):
            return [session]
        return []

    async def _play_by_default(self, db: Transaction, member: int, persona: Persona | None) -> list[Session]:
        """Set a member's default persona, also where they have yet to begin.

        Returns the sessions whose greeting has changed.
        """
        if not persona and not await db.players.default_persona(member):
            raise NotFoundError("You have no default persona on this server.")
        await db.players.set_default_persona(member, persona)
        greeted_anew = []
        for session in await db.sessions.among(await db.players.sessions_not_begun(member)):
            if not persona or await _is_taken(db, session, member, persona.name):
                continue
            if await self._greetings.set_persona(db, session, member, persona, chosen=False):
                greeted_anew.append(session)
        return greeted_anew


async def _guard_secret(db: Transaction, session: Session, actor: Actor, promoted: int) -> None:
    """Refuse a moderator who would get to read a secret by promoting themselves."""
    if promoted == actor.id and await db.secrets.of(session.id) and not await runs_story(db, session, actor.id):
        raise ForbiddenError("This story has a secret, so someone else has to give you that place.")


async def _current_persona(db: Transaction, actor: Actor) -> Persona | None:
    session = await session_here(db, actor)
    players = await db.players.of(session.id) if session else {}
    if actor.id in players:
        return players[actor.id].persona
    return await db.players.default_persona(actor.id)


async def _is_taken(db: Transaction, session: Session, member: int, name: str) -> bool:
    """Whether another player of the session goes by that name."""
    players = (await db.players.of(session.id)).values()
    others = [player for player in players if player.member != member and player.seat is Seat.PLAYING]
    return _unused(name, others) != name


def _unused(name: str, players: Iterable[Player]) -> str:
    """The name, with a number if one of these players goes by it."""
    taken = {player.speaker.casefold() for player in players}
    names = itertools.chain([name], (f"{name} {number}" for number in itertools.count(2)))
    return next(name for name in names if name.casefold() not in taken)
