"""Keeps summaries and vectors up with the transcript, in the background and apart from each other."""

import asyncio
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass

from bot.memory.recall import Memory
from bot.records import WHOLE, Actor, DerivedKind, Message, Session
from bot.storage.store import Store
from bot.story.background.jobs import SessionJobs
from bot.story.cast.witnessing import ALL_KNOWING
from bot.story.frontend import Compacted
from bot.story.permissions import Rank, reload_session, require_session
from bot.story.prompt import corpora
from bot.story.prompt.builder import PromptBuilder
from bot.story.prompt.layout import Layout
from bot.story.prompt.system import TooLargeError
from bot.story.spending import Payer, indexing_backlog
from bot.story.summaries.backlog import is_played
from bot.story.summaries.catch_up import SummaryCatchUp
from bot.story.summaries.compaction import Compaction
from bot.story.summaries.due import due_jobs
from bot.story.summaries.trimming import Trimming

BACKLOG_CHUNKS = 200  # more than a chapter has: so many without a vector are a backlog


@dataclass(frozen=True, slots=True)
class BackgroundProgress:
    """How far a session's summaries and vectors have come."""

    summarised: int
    chapters: int
    indexed: float  # from 0 to 1
    working: bool  # false once all is done, and while what is left has to wait


class Background:
    """Schedules each session's summaries and indexing."""

    def __init__(
        self,
        store: Store,
        memory: Memory,
        prompts: PromptBuilder,
        trimming: Trimming,
        compaction: Compaction,
        catch_up: SummaryCatchUp,
    ) -> None:
        self._store = store
        self._memory = memory
        self._prompts = prompts
        self._trimming = trimming
        self._compaction = compaction
        self._catch_up = catch_up
        self._summaries = SessionJobs("Summarising", self._summarise)
        self._vectors = SessionJobs("Indexing", self._index)
        self._indexed: dict[str, float] = {}

    def schedule(self, session: Session) -> None:
        self._summaries.schedule(session)
        self._vectors.schedule(session)

    def schedule_fork(self, fork: Session, source: Session) -> None:
        """Like `schedule`, but what the source has embedded and stemmed is copied."""
        self._memory.note_fork(fork.guild, fork.id, source.id)
        self.schedule(fork)

    def note_editor(self, session: Session, message: int, member: int) -> None:
        """Have a new summary of that message's chapter count as one of the member's replies."""
        self._catch_up.editors.note(session, message, member)

    async def compact(self, actor: Actor) -> Compacted:
        """Summarise the actor's story now, as they have asked."""
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.GAME_MASTER)
        try:
            return await self._compaction.compact_now(Payer(session, actor.id))
        finally:
            self.schedule(session)

    def schedule_after_reply(self, layout: Layout, reply: Message) -> None:
        """Schedule the work that follows a reply. What its prompt was made from tells whether there is any."""
        story = layout.story.as_known_to(ALL_KNOWING)
        self._catch_up.editors.forget(layout.story.session)
        # Another of the cast may have less room than the speaker, or have witnessed more.
        margin = layout.room // 2 if story.setup.others else 0
        if layout.is_crowded(reply.tokens + margin) or due_jobs(story, layout.frame.summary_share, with_journal=True):
            self._summaries.schedule(story.session)
        if story.session.archive_revision or layout.frame.has_long_lore:
            self._vectors.schedule(story.session)

    async def index(self, session: Session, progress: Callable[[int, int], None] | None = None) -> None:
        """Bring the vectors of a session's past, and of its long lore, up to date."""
        layout = None
        with suppress(TooLargeError):  # it cannot be played for now, but its past can be searched
            layout = await self._trimming.for_background(session)
            world = layout.story.setup.world
            if world and layout.frame.has_long_lore:
                await self._memory.index(corpora.long_lore(layout.story.session, world.lore))
        async with self._store.transaction(session.guild) as db:
            session = await reload_session(db, session)
        if session.archive_revision:  # also when its past has become empty, to drop the vectors
            await self._memory.index(corpora.past(self._store, session), progress)
        if layout:
            await self._prompts.prepare(layout)

    async def progress(self, session: Session) -> BackgroundProgress:
        async with self._store.transaction(session.guild) as db:
            derived = await db.derived.of(session.id)
        chapters = [text for text in derived if text.kind is DerivedKind.CHAPTER and text.view == WHOLE]
        summarised = sum(chapter.text is not None for chapter in chapters)
        return BackgroundProgress(
            summarised=summarised,
            chapters=len(chapters),
            indexed=self._indexed.get(session.id, 1.0),
            working=self._is_working(session),
        )

    async def idle(self, session: Session) -> None:
        """Return once the session's background work has ended, or has to wait."""
        while self._is_working(session):  # noqa: ASYNC110  (two jobs, each of which may end or wait to retry)
            await asyncio.sleep(0.01)

    async def cancel(self, ids: Collection[str]) -> None:
        await self._summaries.cancel(ids)
        await self._vectors.cancel(ids)

    async def close(self) -> None:
        await self._summaries.close()
        await self._vectors.close()

    def _is_working(self, session: Session) -> bool:
        return self._summaries.is_working(session) or self._vectors.is_working(session)

    async def _summarise(self, session: Session) -> None:
        await self._catch_up.run(session, on_past_changed=lambda: self._vectors.schedule(session))

    async def _index(self, session: Session) -> None:
        async with self._store.transaction(session.guild) as db:
            played = await is_played(db, session)

        def advance(done: int, total: int) -> None:
            indexing_backlog.set(not played or total - done > BACKLOG_CHUNKS)
            self._indexed[session.id] = done / total if total else 1.0

        advance(0, 1)
        await self.index(session, advance)
        del self._indexed[session.id]
