"""What memory is given to search."""

from bot.memory.corpus import Corpus, Passage
from bot.records import Session
from bot.storage.store import Store


def past(store: Store, session: Session) -> Corpus:
    """Every message that has left the prompt."""

    async def load() -> list[Passage]:
        async with store.transaction(session.guild) as db:
            return [Passage(*line) for line in await db.messages.lines(session.id, session.live_from)]

    return Corpus(session.guild, session.id, session.archive_revision, load)


def long_lore(session: Session, lore: str) -> Corpus:
    async def load() -> list[Passage]:
        return [Passage(0, "", lore)]

    # The schema's triggers on `entries` know this name too.
    return Corpus(session.guild, f"world-{session.setup.world}", hash(lore), load)
