"""What memory is given to search."""

from bot.memory.corpus import Annotation, Corpus, Passage
from bot.records import WHOLE, DerivedKind, Session
from bot.storage.store import Store
from bot.story.journal.lines import unpack


def past(store: Store, session: Session) -> Corpus:
    """Every message that has left the prompt. The journal lines that cite one help to find it."""

    async def load() -> list[Passage]:
        async with store.transaction(session.guild) as db:
            rows = await db.messages.lines(session.id, session.live_from)
        return [Passage(key=row["id"], speaker=row["speaker"], text=row["text"]) for row in rows]

    async def load_annotations() -> list[Annotation]:
        async with store.transaction(session.guild) as db:
            derived = await db.derived.of(session.id)
        pages = [page.text for page in derived if page.kind is DerivedKind.JOURNAL and page.view == WHOLE and page.text]
        return [Annotation(line.message, f"{line.subject}: {line.fact}") for page in pages for line in unpack(page)]

    return Corpus(session.guild, session.id, session.archive_revision, load, load_annotations)


def long_lore(session: Session, lore: str) -> Corpus:
    """A world's lore that is too long to be sent whole."""

    async def load() -> list[Passage]:
        return [Passage(key=0, speaker="", text=lore)]

    # The schema's triggers on `entries` know this name too.
    return Corpus(session.guild, f"world-{session.setup.world}", hash(lore), load)
