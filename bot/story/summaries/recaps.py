"""Tells what has happened, for a player who was away or for the session that follows."""

from collections.abc import Sequence

from bot.errors import StaleError
from bot.llm.tokens import CHARACTERS_PER_TOKEN, clip_tokens, count_tokens
from bot.records import Actor, Session
from bot.storage.store import Store, Transaction
from bot.story.messages import FRAMING_TOKENS
from bot.story.permissions import Rank, require_session
from bot.story.prompt.chapter_tree import chapter_tree, fitting, readable
from bot.story.prompt.templates import templates
from bot.story.spending import Payer
from bot.story.summaries.summariser import Summariser

POSTED_MEANWHILE = 1000  # more messages than can be posted while a recap is written
LONGEST_PART = 2  # no one text takes more than half of the material


class Recaps:
    """Writes recaps, from the messages where they fit and from summaries where they do not."""

    def __init__(self, store: Store, summariser: Summariser) -> None:
        self._store = store
        self._summariser = summariser

    async def since_last_post(self, actor: Actor) -> str:
        """Empty if nothing has happened."""
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.GUEST)
            after = await db.messages.last_by(session.id, actor.id)
        recap, material = await self.write(Payer(session, actor.id), after)
        async with self._store.transaction(actor.guild) as db:
            await self.require_standing(db, session, material)
        return recap

    async def write(self, payer: Payer, after: int = 0) -> tuple[str, Sequence[str]]:
        """A recap, and the material that it was written from."""
        capacity = await self._summariser.capacity(payer)
        async with self._store.transaction(payer.session.guild) as db:
            material = await _material(db, payer.session.id, after, capacity)
        clipped = [clip_tokens(text, capacity // LONGEST_PART) for text in material]
        recap = await self._summariser.summarise(payer, templates().briefs.recap, clipped) if material else ""
        return recap, material

    async def require_standing(self, db: Transaction, session: Session, material: Sequence[str]) -> None:
        """A recap must not tell what was edited or deleted while it was being written."""
        summaries = [chapter.summary for chapter in await db.chapters.of(session.id)]
        now = await db.sessions.get(session.id)
        messages = await db.messages.latest(session.id, len(material) + POSTED_MEANWHILE)
        if not now or not set(material) <= {now.recap, *summaries, *map(str, messages)}:
            raise StaleError("The story changed while its recap was being written, so nothing was changed. Try again.")


async def _material(db: Transaction, id: str, after: int, capacity: int) -> list[str]:
    """The messages themselves if they fit. Otherwise summaries stand in for the older ones."""
    if not (session := await db.sessions.get(id)):
        return []
    longest = capacity // LONGEST_PART

    def cost(text: str) -> int:
        return min(count_tokens(text[: longest * CHARACTERS_PER_TOKEN]), longest)

    earlier = [session.recap] if session.recap and not after else []
    more_than_fit = capacity // FRAMING_TOKENS + 1
    messages = [message for message in await db.messages.latest(id, more_than_fit) if message.id > after]
    if sum(message.tokens for message in messages) > capacity - sum(map(cost, earlier)):
        missed = [c for c in await db.chapters.of(id) if not after or (c.first if c.overview else c.last) > after]
        earlier += [chapter.summary or "" for chapter in readable(chapter_tree(missed))]
        messages = [message for message in messages if message.id >= session.live_from]
    summaries = earlier[len(earlier) - fitting(list(map(cost, earlier)), capacity // 2) :]
    shown = fitting([min(message.tokens, longest) for message in messages], capacity - sum(map(cost, summaries)))
    return summaries + list(map(str, messages[len(messages) - shown :]))
