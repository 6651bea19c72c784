"""Tells what has happened, for a player who was away or for the session that follows."""

from collections.abc import Sequence

from bot.errors import StaleError
from bot.llm.tokens import count_tokens
from bot.records import Actor, Session
from bot.storage.store import Guild, Store
from bot.story.access import Rank, reach
from bot.story.outline import fitting, outline, readable
from bot.story.spending import Payer
from bot.story.summariser import Summariser
from bot.story.texts import texts


class Recaps:
    def __init__(self, store: Store, summariser: Summariser) -> None:
        self._store = store
        self._summariser = summariser

    async def since_last_post(self, actor: Actor) -> str:
        """Empty if nothing has happened."""
        async with self._store.open(actor.guild) as db:
            session = await reach(db, actor, Rank.GUEST)
            after = await db.messages.last_by(session.id, actor.id)
        recap, _ = await self.write(Payer(session, actor.id), after)
        return recap

    async def write(self, payer: Payer, after: int = 0) -> tuple[str, Sequence[str]]:
        """A recap, and the material that it was written from."""
        capacity = await self._summariser.capacity(payer)
        async with self._store.open(payer.session.guild) as db:
            material = await _material(db, payer.session.id, after, capacity)
        recap = await self._summariser.summarise(payer, texts().briefs.recap, material) if material else ""
        return recap, material

    async def require_standing(self, db: Guild, session: Session, material: Sequence[str]) -> None:
        """For a recap that is to be stored."""
        summaries = [chapter.summary for chapter in await db.chapters.of(session.id)]
        now = await db.sessions.get(session.id)
        if not now or not set(material) <= {now.recap, *summaries, *map(str, await db.messages.live(session.id))}:
            raise StaleError("The story changed while its recap was being written, so nothing was changed. Try again.")


async def _material(db: Guild, id: str, after: int, capacity: int) -> list[str]:
    """The messages themselves if they fit. Otherwise summaries stand in for the older ones."""
    if not (session := await db.sessions.get(id)):
        return []
    earlier = [session.recap] if session.recap and not after else []
    messages = await db.messages.live(id, after + 1)
    if sum(message.tokens for message in messages) > capacity - sum(map(count_tokens, earlier)):
        chapters = readable(outline(await db.chapters.of(id)))
        earlier += [chapter.summary for chapter in chapters if chapter.summary and chapter.last > after]
        messages = [message for message in messages if message.id >= session.live_from]
    summaries = earlier[len(earlier) - fitting(list(map(count_tokens, earlier)), capacity // 2) :]
    room = capacity - sum(map(count_tokens, summaries))
    return summaries + list(map(str, messages[-max(fitting([message.tokens for message in messages], room), 1) :]))
