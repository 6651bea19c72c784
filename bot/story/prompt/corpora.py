"""What memory is given to search."""

from bot.memory.corpus import Annotation, Corpus, Passage
from bot.records import WHOLE, DerivedKind, Session
from bot.storage.store import Store
from bot.story.journal.lines import unpack

PAGE_MESSAGES = 5000  # read in one transaction, so that other stories wait only a moment


def past(store: Store, session: Session) -> Corpus:
    """Every message that has left the prompt. The journal lines that cite one help to find it."""

    async def load() -> list[Passage]:
        """A change between two pages gives the session a new revision, for which the past is loaded again."""
        passages: list[Passage] = []
        while True:
            after = passages[-1].key if passages else 0
            async with store.transaction(session.guild) as db:
                rows = await db.messages.lines(session.id, after, session.live_from, PAGE_MESSAGES)
            passages += [Passage(key=row["id"], speaker=row["speaker"], text=row["text"]) for row in rows]
            if len(rows) < PAGE_MESSAGES:
                return passages

    async def load_annotations() -> list[Annotation]:
        async with store.transaction(session.guild) as db:
            derived = await db.derived.of(session.id)
        pages = [page.text for page in derived if page.kind is DerivedKind.JOURNAL and page.view == WHOLE and page.text]
        return [Annotation(line.message, f"{line.subject}: {line.fact}") for page in pages for line in unpack(page)]

    return Corpus(
        guild=session.guild,
        name=session.id,
        version=session.archive_revision,
        load=load,
        load_annotations=load_annotations,
    )


def long_lore(session: Session, lore: str) -> Corpus:
    """A world's lore that is too long to be sent whole."""

    async def load() -> list[Passage]:
        return [Passage(key=0, speaker="", text=lore)]

    # The schema's triggers on `entries` know this name too.
    return Corpus(guild=session.guild, name=f"world-{session.setup.world}", version=hash(lore), load=load)
