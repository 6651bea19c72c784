"""Lists a story's summaries, and lets its owner edit one or have it written again."""

from collections.abc import Sequence
from dataclasses import replace

from bot.errors import NotFoundError, StaleError, ThreadbardError
from bot.library.formats.limits import MAX_NOTE_LENGTH
from bot.records import Actor, Anchor, DerivedKind, DerivedText, Session
from bot.storage.store import Store, Transaction
from bot.story.background.refresh import Background
from bot.story.corrections.summary_list import Summary, chapters_between, summaries_in_use, witness_for
from bot.story.permissions import Rank, require_session
from bot.story.prompt.chapter_tree import chapter_tree
from bot.story.prompt.loader import StoryLoader
from bot.story.prompt.story import Story
from bot.story.spending import Payer
from bot.story.summaries.compaction import Compaction
from bot.story.summaries.deriver import Deriver, with_summary
from bot.story.summaries.due import Job, job_for
from bot.story.summaries.summariser import Summariser

CHANGED = "That summary, or what it was made from, has changed meanwhile, so nothing was saved. Look at it again."


class Summaries:
    """Lists, edits and rewrites summaries. A change is refused if the summary is no longer as it was shown."""

    def __init__(
        self,
        store: Store,
        loader: StoryLoader,
        summariser: Summariser,
        deriver: Deriver,
        compaction: Compaction,
        background: Background,
    ) -> None:
        self._store = store
        self._loader = loader
        self._summariser = summariser
        self._deriver = deriver
        self._compaction = compaction
        self._background = background

    async def listed(self, actor: Actor) -> list[Summary]:
        """The summaries as the model reads them now, newest first."""
        return summaries_in_use(await self._read(actor, Rank.GUEST), actor.id)

    async def between(self, actor: Actor, session: str, first: int, last: int) -> list[Summary]:
        """The chapters that those messages have gone into, newest first."""
        return chapters_between(await self._read(actor, Rank.GUEST, session), actor.id, first, last)

    async def ends(self, actor: Actor, summary: Summary) -> list[tuple[int, Anchor | None]]:
        """The first and the last message that a summary stands for, and where each is shown. It may have none."""
        async with self._store.transaction(actor.guild) as db:
            await require_session(db, actor, Rank.GUEST, summary.sources.session)
            messages = await db.derived.ends(summary.sources)
            anchors = await db.anchors.first_of_each(messages)
        return [(message, anchors.get(message)) for message in messages]

    async def may_change(self, actor: Actor, summary: Summary) -> bool:
        """Whether the actor has the right to edit and rewrite it."""
        try:
            async with self._store.transaction(actor.guild) as db:
                await require_session(db, actor, Rank.GAME_MASTER, summary.sources.session)
        except ThreadbardError:
            return False
        return True

    async def edit(self, actor: Actor, summary: Summary, text: str) -> None:
        """Put the actor's wording in its place, until one of its messages changes."""
        text = text.strip()
        if not text:
            raise ThreadbardError("A summary needs some text.")
        if len(text) > MAX_NOTE_LENGTH:
            raise ThreadbardError(f"A summary may have {MAX_NOTE_LENGTH:,} characters at most.")
        edited = with_summary(summary.stored, text)
        async with self._store.transaction(actor.guild) as db:
            session = await _require_unchanged(db, actor, summary)
            # The wording may quote any of them, and it outlasts their messages.
            writers = {actor.id, *await db.messages.writers(session.id, edited.first, edited.last)}
            edited = replace(edited, editor=actor.id, edited_text=text, writers=tuple(writers))
            await db.derived.save(session.id, [edited])
            await db.derived.note_new_wording(session.id, edited)
        await self._follow_up(session)

    async def discard_edit(self, actor: Actor, summary: Summary) -> None:
        """Delete the actor's own withheld edit."""
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.GUEST, summary.sources.session)
            stored = await db.derived.find(session.id, summary.stored)
            if not stored or stored.editor != actor.id or stored.is_edited:
                raise NotFoundError("That summary has no withheld edit of yours.")
            await db.derived.drop_edit(session.id, stored)
        await self._store.checkpoint(actor.guild)

    async def rewrite(self, actor: Actor, summary: Summary) -> None:
        """Have the model write it again, and read a chapter's journal again. The old text stays if that fails."""
        story = await self._read(actor, Rank.GAME_MASTER, summary.sources.session)
        session = story.session
        async with self._compaction.locks[session.id]:
            async with self._store.transaction(actor.guild) as db:
                await _require_unchanged(db, actor, summary)
            job = _job_for(story, summary.stored)
            messages = await self._deriver.material(story, job)
            if messages is None:
                raise StaleError(CHANGED)
            written = await self._deriver.draft(Payer(session, actor.id), job, messages)
            reads_journal = not written.is_overview and await self._summariser.keeps_journal(session)
            async with self._store.transaction(actor.guild) as db:
                await _require_unchanged(db, actor, summary)
                await db.derived.save(session.id, [written])
                await db.derived.drop_edit(session.id, written)
                await db.derived.note_new_wording(session.id, written)
                if reads_journal:
                    await db.derived.withhold_journal(session.id, written)
        await self._follow_up(session)

    async def _read(self, actor: Actor, needed: Rank, id: str | None = None) -> Story:
        async with self._store.transaction(actor.guild) as db:
            return await self._loader.load(db, await require_session(db, actor, needed, id))

    async def _follow_up(self, session: Session) -> None:
        """Have what was made from the old text written again, and get that text off the disk."""
        self._background.schedule(session)
        await self._store.checkpoint(session.guild)


async def _require_unchanged(db: Transaction, actor: Actor, summary: Summary) -> Session:
    """The summary's session, if the actor runs it, and the summary and its messages are as they were shown."""
    session = await require_session(db, actor, Rank.GAME_MASTER, summary.sources.session)
    shown = summary.stored
    stored = await db.derived.find(session.id, shown)
    exists = stored is not None or (not shown.id and await db.derived.fits_chapters(session.id, shown))
    if not exists or (stored and stored.text) != shown.text or not await db.derived.stand(summary.sources):
        raise StaleError(CHANGED)
    return session


def _job_for(story: Story, text: DerivedText) -> Job:
    """The job that writes that summary."""
    if text.kind is DerivedKind.RECAP:
        raise ThreadbardError("A recap was made from another session, so it can be edited but not rewritten.")
    witness = witness_for(story, text)
    if witness is None:
        raise ThreadbardError("Nobody of the cast knows those messages in that way any more.")
    roots = chapter_tree(story.as_known_to(witness).chapters)
    for node in (node for root in roots for node in root.walk()):
        if (node.chapter.kind, node.chapter.first, node.chapter.last) == (text.kind, text.first, text.last):
            job = job_for(node, witness)
            _require_written(job.parts)
            return job
    raise StaleError(CHANGED)


def _require_written(parts: Sequence[DerivedText]) -> None:
    if any(part.text is None for part in parts):
        raise ThreadbardError("Some of its chapters still await their summary. Try again once they have one.")
