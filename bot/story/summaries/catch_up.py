"""Does a session's due work in the background: compaction first, and then the jobs."""

import asyncio
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from bot.errors import LimitError, ModelError, StaleError
from bot.records import Session
from bot.remedies import Remedy
from bot.storage.store import Store
from bot.story.frontend import Frontend, Notice, SummaryFailed
from bot.story.prompt.story import Story
from bot.story.spending import Payer
from bot.story.summaries.backlog import Backlog, is_played
from bot.story.summaries.backoff import NOTICE, Backoff
from bot.story.summaries.compaction import Compaction, messages_to_keep
from bot.story.summaries.deriver import Deriver
from bot.story.summaries.due import Job, due_jobs
from bot.story.summaries.editors import Editors
from bot.story.summaries.summariser import Summariser
from bot.story.summaries.trimming import Trimming

MOST_FAILURES = 2  # in one pass; after one, another chapter is tried in case the fault lies with that text
AT_ONCE = 4  # calls for stories in play
BACKLOGS_AT_ONCE = 2  # beside those, so that no story in play queues behind an import
BATCHES = 20  # a backlog is worked off in about so many batches, since each begins by reading all the chapters


@dataclass(slots=True)
class _Pass:
    """What has happened in one pass over a session's due work."""

    summary_failures: list[ModelError] = field(default_factory=list)
    journal_failure: ModelError | LimitError | None = None  # it ends only the journal's part of the pass
    skipped: set[Hashable] = field(default_factory=set)  # the keys of the jobs that have failed or have to wait
    has_new_journal_lines: bool = False


class SummaryCatchUp:
    """Works until nothing is due. What is left after a failure can be read off the rows next time."""

    def __init__(
        self,
        store: Store,
        frontend: Frontend,
        trimming: Trimming,
        summariser: Summariser,
        deriver: Deriver,
        compaction: Compaction,
    ) -> None:
        self._store = store
        self._frontend = frontend
        self._trimming = trimming
        self._summariser = summariser
        self._deriver = deriver
        self._compaction = compaction
        self._slots = asyncio.Semaphore(AT_ONCE)
        self._backlog_slots = asyncio.Semaphore(BACKLOGS_AT_ONCE)
        self.editors = Editors()
        self._backlog = Backlog()
        self._summary_backoff = Backoff(summariser.model)
        self._journal_backoff = Backoff(summariser.model)

    async def run(self, session: Session, on_past_changed: Callable[[], None]) -> None:
        """Do all that is due. `on_past_changed` hears when there is more for recall to index."""
        state = _Pass()
        try:
            session = await self._run_batches(session, state, on_past_changed)
        finally:
            if state.has_new_journal_lines:  # once, since recall then reads the whole past again
                self._store.defer(session.guild, lambda db: db.sessions.note_past_changed(session.id))
                on_past_changed()
        if self._summary_backoff.should_tell(session):
            await self._notify(session, SummaryFailed(NOTICE, Remedy.CHOOSE_MODEL))
        for failure in filter(None, [*state.summary_failures, state.journal_failure]):
            raise failure

    async def _run_batches(self, session: Session, state: _Pass, on_compacted: Callable[[], None]) -> Session:
        """Compact and run jobs until nothing is due. Returns the session as it was last read."""
        while len(state.summary_failures) < MOST_FAILURES:
            layout = await self._trimming.for_background(session)
            session = layout.story.session
            may_compact = not state.summary_failures and self._summary_backoff.allows(session, session.live_from)
            if may_compact and messages_to_keep(layout):
                try:
                    await self._compact(session, on_compacted)
                except ModelError as error:
                    state.summary_failures.append(error)
                continue
            with_journal = not state.journal_failure and await self._summariser.keeps_journal(session)
            due = due_jobs(layout.story, layout.frame.summary_share, with_journal=with_journal)
            if not await self._run_batch(layout.story, due, state):
                break
        return session

    async def _compact(self, session: Session, on_compacted: Callable[[], None]) -> None:
        async with self._store.transaction(session.guild) as db:
            payer = Payer(session, backlog=not await is_played(db, session))
        async with self._slots_for(payer), self._compaction.locks[session.id]:
            layout = await self._trimming.for_background(session)  # again, as the story may have gone on meanwhile
            kept = messages_to_keep(layout)
            if not kept:
                return
            with suppress(StaleError):
                async with self._summary_backoff.attempt(session, session.live_from):
                    compacted = await self._compaction.compact(payer, layout, kept)
                on_compacted()
                await self._notify(session, replace(compacted, by_itself=True))

    async def _run_batch(self, story: Story, due: Sequence[Job], state: _Pass) -> bool:
        """Do the first few jobs that need not wait. False if there was none."""
        size = len(story.chapters) // BATCHES + 1
        chapters_due = len({job.target.last for job in due})
        done = 0
        for job in due:
            if job.key in state.skipped or not self._backoff_for(job).allows(story.session):
                continue
            try:
                if await self._run_job(story, job, chapters_due, state):
                    done += 1
            except LimitError as error:
                if not job.is_journal:
                    raise
                state.journal_failure = error  # an old journal's share of the day may be spent, and the rest not
                return True
            except ModelError as error:
                state.skipped.add(job.key)
                if job.is_journal:
                    state.journal_failure = error
                else:
                    state.summary_failures.append(error)
                return True
            if done == size:
                break
        return done > 0

    async def _run_job(self, story: Story, job: Job, chapters_due: int, state: _Pass) -> bool:
        """Write one job's text. False if it has to wait: the model refused it before, or its editor is at a limit."""
        session, backoff = story.session, self._backoff_for(job)
        async with self._store.transaction(session.guild) as db:
            is_backlog = await self._backlog.includes(db, session, job.target, chapters_due)
        payer = Payer(session, self.editors.payer_of(session, job.target), backlog=is_backlog)
        async with self._slots_for(payer), self._compaction.locks[session.id]:
            messages = await self._deriver.material(story, job)
            if messages is None:
                return True
            fingerprint = hash((*messages, *job.parts))
            if not backoff.allows(session, fingerprint):
                state.skipped.add(job.key)
                return False
            self._backlog.count(session, job.target)
            try:
                async with backoff.attempt(session, fingerprint):
                    was_saved = await self._deriver.write(payer, story, job, messages)
            except LimitError:
                if payer.member is None:
                    raise
                state.skipped.add(job.key)
                return False
        if was_saved and job.is_journal:
            state.has_new_journal_lines = True
        return True

    async def _notify(self, session: Session, notice: Notice) -> None:
        """Tell the thread that the session is in by now. During slow work it may have moved, or left its thread."""
        async with self._store.transaction(session.guild) as db:
            now = await db.sessions.get(session.id)
        if now and now.thread is not None:
            await self._frontend.notify(now, notice)

    def _slots_for(self, payer: Payer) -> asyncio.Semaphore:
        return self._backlog_slots if payer.backlog else self._slots

    def _backoff_for(self, job: Job) -> Backoff:
        return self._journal_backoff if job.is_journal else self._summary_backoff
