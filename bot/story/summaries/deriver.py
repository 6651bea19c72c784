"""Writes one derived text: reads its sources, asks the model, and saves the answer if the sources still stand."""

from collections.abc import Sequence
from dataclasses import replace

from bot.errors import ContextOverflowError
from bot.llm.tokens import count_tokens
from bot.records import WHOLE, DerivedText, JournalLine, Message
from bot.storage.store import Store, Transaction
from bot.story.journal.lines import pack, read_answer
from bot.story.journal.strikes import without_struck
from bot.story.prompt.chapter_tree import divide
from bot.story.prompt.story import Story
from bot.story.prompt.templates import paragraphs, templates
from bot.story.spending import Payer
from bot.story.summaries.due import Job
from bot.story.summaries.summariser import Summariser

TRIVIAL_TOKENS = 30  # so little is its own summary
TOLERATED_TOKENS = 200  # and so is this much, in a chapter that exists already, if the model cannot shorten it


class Deriver:
    """Carries out jobs. Callers hold the session's summary lock."""

    def __init__(self, store: Store, summariser: Summariser) -> None:
        self._store = store
        self._summariser = summariser

    async def material(self, story: Story, job: Job) -> list[Message] | None:
        """The messages that a job is to read, or None if the story has changed there since it was planned."""
        async with self._store.transaction(story.session.guild) as db:
            if not await _is_current(db, story, job):
                return None
            if job.target.is_overview:
                return []
            messages = await db.messages.live(story.session.id, job.target.first, job.target.last + 1)
        return [message for message in messages if message.id in job.witness]

    async def write(self, payer: Payer, story: Story, job: Job, messages: Sequence[Message]) -> bool:
        """Write the job's text from its `material`. False if that changed meanwhile, so nothing was saved."""
        if job.is_journal:
            return await self._write_journal(payer, story, job, messages)
        if job.target.is_overview:
            return await self._write_overview(payer, story, job)
        return await self._write_chapter(payer, story, job, messages)

    async def draft(self, payer: Payer, job: Job, messages: Sequence[Message]) -> DerivedText:
        """A new text for a chapter or overview, which is not saved. A chapter that is too long is told in parts."""
        if job.target.is_overview:
            return await self._overview(payer, job)
        parts = []
        for piece in await self._pieces(payer, messages):
            parts.append(await self._condensed(payer, piece, TOLERATED_TOKENS))
            payer = replace(payer, member=None)  # it is one of their replies, however many parts it takes
        return with_summary(job.target, paragraphs(*parts))

    async def summary(self, payer: Payer, messages: Sequence[Message], tolerated: int = 0) -> str | None:
        """A summary of the messages. None if they are too long for the model, and should be several chapters."""
        if len(messages) == 1:
            return await self._condensed(payer, messages, tolerated)
        if _tokens(messages) > await self._summariser.capacity(payer):
            return None
        try:
            return await self._condensed(payer, messages, tolerated)
        except ContextOverflowError:
            return None

    async def _write_chapter(self, payer: Payer, story: Story, job: Job, messages: Sequence[Message]) -> bool:
        summary: str | None
        if job.target.view == WHOLE:
            summary = await self.summary(payer, messages, TOLERATED_TOKENS)
        else:
            summary = await self._condensed(payer, messages, TOLERATED_TOKENS)
        async with self._store.transaction(story.session.guild) as db:
            if not await _is_current(db, story, job):
                return False
            if summary is None:
                await db.derived.delete_chapter(story.session.id, job.target)
                await db.derived.save(story.session.id, split(job.target, messages))
            else:
                await db.derived.save(story.session.id, [with_summary(job.target, summary)])
        return True

    async def _write_overview(self, payer: Payer, story: Story, job: Job) -> bool:
        overview = await self._overview(payer, job)
        async with self._store.transaction(story.session.guild) as db:
            if not await _is_current(db, story, job):
                return False
            await db.derived.save(story.session.id, [overview])
        return True

    async def _overview(self, payer: Payer, job: Job) -> DerivedText:
        material = [part.text for part in job.parts if part.text]
        summary = paragraphs(*material)
        if len(material) > 1:
            summary = await self._summariser.condense(payer, templates().briefs.overview, material, TOLERATED_TOKENS)
        writers = tuple({writer for part in job.parts for writer in part.writers})
        return replace(with_summary(job.target, summary), writers=writers)

    async def _write_journal(self, payer: Payer, story: Story, job: Job, messages: Sequence[Message]) -> bool:
        """Write a chapter's journal lines. It takes one request, unless the chapter is too long for the model."""
        lines: list[JournalLine] = []
        for read in await self._pieces(payer, messages):
            lines += read_answer(await self._summariser.list_facts(payer, read), read)
        async with self._store.transaction(story.session.guild) as db:
            if not await _is_current(db, story, job):
                return False
            lines = without_struck(job.target, lines, await db.strikes.of(story.session.id))
            await db.derived.save(story.session.id, [replace(job.target, text=pack(lines))])
        return True

    async def _pieces(self, payer: Payer, messages: Sequence[Message]) -> list[list[Message]]:
        """The messages in as few runs as the model can read, which is nearly always one."""
        spans = divide(messages, 0, await self._summariser.capacity(payer))
        return [[message for message in messages if span.first <= message.id <= span.last] for span in spans]

    async def _condensed(self, payer: Payer, messages: Sequence[Message], tolerated: int) -> str:
        if _tokens(messages) <= TRIVIAL_TOKENS:
            return "\n".join(map(str, messages))
        return await self._summariser.condense(payer, templates().briefs.chapter, messages, tolerated)


def with_summary(chapter: DerivedText, summary: str) -> DerivedText:
    return replace(chapter, text=summary, tokens=count_tokens(summary))


def split(chapter: DerivedText, messages: Sequence[Message]) -> list[DerivedText]:
    """Shorter chapters that together span the same ids."""
    *parts, last = divide(messages, chapter.first, _tokens(messages) * 2 // 3)
    return [*parts, replace(last, last=chapter.last)]


def _tokens(messages: Sequence[Message]) -> int:
    return sum(message.tokens for message in messages)


async def _is_current(db: Transaction, story: Story, job: Job) -> bool:
    sources = story.sources(job.target.first, job.target.last)
    return await db.derived.stand(sources) and await db.derived.fits_chapters(story.session.id, job.target)
