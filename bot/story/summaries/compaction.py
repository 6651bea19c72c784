"""Makes chapters: compacts the live messages, writes the summaries that are missing, and folds the old ones."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from weakref import WeakValueDictionary

from bot.errors import ContextOverflowError, ModelError, StaleError, ThreadbardError
from bot.llm.tokens import count_tokens
from bot.records import Chapter, Message, Session
from bot.storage.store import Store, Transaction
from bot.story.frontend import Compacted, Frontend
from bot.story.prompt.builder import LAST_EXCHANGE, Layout, PromptBuilder, come_next
from bot.story.prompt.chapter_tree import Node, chapter_tree, divide, due_folds, fitting, unwritten
from bot.story.prompt.conversation import weight
from bot.story.prompt.templates import paragraphs, templates
from bot.story.spending import Payer
from bot.story.summaries.backlog import Backlog, is_played
from bot.story.summaries.backoff import Backoff
from bot.story.summaries.summariser import Summariser

FEWEST_TO_COMPACT = 10
KEPT_MESSAGES = 4  # by /compact
KEPT_SHARE = 0.35  # of the room, by compaction that starts by itself
TRIVIAL_TOKENS = 30  # so little is its own summary
TOLERATED_TOKENS = 200  # and so is this much, in a chapter that exists already, if the model cannot shorten it
FAILURES = 2  # in one pass; after one, another chapter is tried in case the fault lies with that text
AT_ONCE = 4  # summaries for stories in play
BACKLOGS_AT_ONCE = 2  # beside those, so that no story in play queues behind an import
ROUNDS = 20  # a backlog is worked off in about so many rounds, since each begins by reading all the chapters


class Compaction:
    """Writes a session's summaries, one at a time: when a member asks, and in the background."""

    def __init__(self, store: Store, frontend: Frontend, prompts: PromptBuilder, summariser: Summariser) -> None:
        self._store = store
        self._frontend = frontend
        self._prompts = prompts
        self._summariser = summariser
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._places = asyncio.Semaphore(AT_ONCE)
        self._backlog_places = asyncio.Semaphore(BACKLOGS_AT_ONCE)
        self._backlog = Backlog()
        self._backoff = Backoff(frontend, summariser.model)

    async def compact(self, payer: Payer) -> Compacted:
        """Summarise all but the last few messages now, as `/compact` does."""
        async with self._lock(payer.session):
            layout = await self._prompts.fit(payer.session)
            count = len(layout.story.messages)
            if count < (KEPT_MESSAGES + 2 if layout.story.chapters else FEWEST_TO_COMPACT):
                raise ThreadbardError("There is nothing to compact yet: the model still sees just a few messages.")
            return await self._compact(payer, layout, KEPT_MESSAGES)

    async def catch_up(self, session: Session, on_compacted: Callable[[], None]) -> None:
        """Do all that is due. What is left after a failure can be read off the rows next time."""
        failures: list[ModelError] = []
        failed: set[tuple[int, int]] = set()  # the first and last message of each
        while len(failures) < FAILURES:
            layout = await self._prompts.fit(session)
            session = layout.story.session
            if not failures and _kept(layout) and self._backoff.allows(session, session.live_from):
                try:
                    await self._compact_unasked(session, on_compacted)
                except ModelError as error:
                    failures.append(error)
                continue
            due = _due(layout)
            nodes = await self._next_round(layout, [node for node in due if _span(node) not in failed])
            if not nodes:
                break
            for node in nodes:
                try:
                    await self._write_unasked(session, node, due=len(due))
                except ModelError as error:
                    failures.append(error)
                    failed.add(_span(node))
                    break
        await self._backoff.tell_once(session)
        if failures:
            raise failures[0]

    def _lock(self, session: Session) -> asyncio.Lock:
        return self._locks.setdefault(session.id, asyncio.Lock())

    def _places_for(self, payer: Payer) -> asyncio.Semaphore:
        return self._backlog_places if payer.backlog else self._places

    async def _next_round(self, layout: Layout, due: Sequence[Node]) -> list[Node]:
        """The summaries to write before the chapters are read again, without those that have to wait."""
        session, size = layout.story.session, len(layout.story.chapters) // ROUNDS + 1
        nodes: list[Node] = []
        if self._backoff.allows(session):
            async with self._store.transaction(session.guild) as db:
                for node in due:
                    if self._backoff.allows(session, await _fingerprint(db, session, node)):
                        nodes.append(node)
                    if len(nodes) == size:
                        break
        return nodes

    async def _compact_unasked(self, session: Session, on_compacted: Callable[[], None]) -> None:
        async with self._store.transaction(session.guild) as db:
            payer = Payer(session, backlog=not await is_played(db, session))
        async with self._places_for(payer), self._lock(session):
            layout = await self._prompts.fit(session)  # again, as the story may have gone on during the wait
            if kept := _kept(layout):
                with suppress(StaleError):
                    async with self._backoff.attempt(session, session.live_from):
                        compacted = await self._compact(payer, layout, kept)
                    on_compacted()
                    await self._frontend.notify(layout.story.session, compacted)

    async def _write_unasked(self, session: Session, node: Node, due: int) -> None:
        async with self._store.transaction(session.guild) as db:
            payer = Payer(session, backlog=await self._backlog.includes(db, session, node.chapter, due))
            fingerprint = await _fingerprint(db, session, node)
        async with self._places_for(payer), self._lock(session), self._backoff.attempt(session, fingerprint):
            if node.chapter.overview:
                await self._write_overview(payer, node)
            else:
                await self._write_chapter(payer, node.chapter)

    async def _compact(self, payer: Payer, layout: Layout, kept: int) -> Compacted:
        session, messages = layout.story.session, layout.story.messages[:-kept]
        summaries = []
        pending = divide(messages, session.live_from, await self._summariser.capacity(payer))
        while pending:
            chapter = pending.pop(0)
            sources = [message for message in messages if chapter.first <= message.id <= chapter.last]
            if (summary := await self._summary(payer, sources)) is None:
                pending[:0] = _split(chapter, sources)
                continue
            summaries.append(summary)
            payer = replace(payer, member=None)
            async with self._store.transaction(session.guild) as db:
                if (now := await db.sessions.get(session.id)) and now.live_from <= chapter.last + 1:
                    await db.chapters.reopen(session.id, chapter.first)  # takes in what a reply has trimmed meanwhile
                if not await come_next(db, session, [chapter]) or await _messages(db, session, chapter) != sources:
                    raise StaleError("The story changed while it was being summarised. Try again.")
                await db.chapters.add(session.id, [replace(chapter, summary=summary, tokens=count_tokens(summary))])
        after = await self._prompts.measure(session)
        return Compacted(paragraphs(*summaries), len(messages), layout.tokens, after.tokens)

    async def _write_chapter(self, payer: Payer, chapter: Chapter) -> None:
        session = payer.session
        async with self._store.transaction(session.guild) as db:
            if not await _unchanged(db, [chapter]):
                return
            sources = await _messages(db, session, chapter)
        summary = await self._summary(payer, sources, TOLERATED_TOKENS)
        async with self._store.transaction(session.guild) as db:
            if not await _unchanged(db, [chapter]) or await _messages(db, session, chapter) != sources:
                return
            if summary is not None:
                await db.chapters.summarise(chapter.id, summary, count_tokens(summary))
            else:
                await db.chapters.delete(chapter.id)
                await db.chapters.add(session.id, _split(chapter, sources))

    async def _write_overview(self, payer: Payer, node: Node) -> None:
        session, sources = payer.session, [child.chapter for child in node.children]
        async with self._store.transaction(session.guild) as db:
            if not await _unchanged(db, sources):  # they may have been erased since the round began
                return
        material = [chapter.summary for chapter in sources if chapter.summary]
        summary = paragraphs(*material)
        if len(material) > 1:
            summary = await self._summariser.condense(payer, templates().briefs.overview, material, TOLERATED_TOKENS)
        async with self._store.transaction(session.guild) as db:
            if await _unchanged(db, sources):
                await db.chapters.delete(node.chapter.id)
                await db.chapters.add(
                    session.id, [replace(node.chapter, summary=summary, tokens=count_tokens(summary))]
                )

    async def _summary(self, payer: Payer, messages: Sequence[Message], tolerated: int = 0) -> str | None:
        """A summary of the messages. None if they are too long for the model, and should be several chapters."""
        lines, tokens = list(map(str, messages)), sum(message.tokens for message in messages)
        if tokens <= TRIVIAL_TOKENS:
            return "\n".join(lines)
        if len(lines) > 1 and tokens > await self._summariser.capacity(payer):
            return None
        try:
            return await self._summariser.condense(payer, templates().briefs.chapter, lines, tolerated)
        except ContextOverflowError:
            if len(lines) > 1:
                return None
            raise


def _kept(layout: Layout) -> int:
    """How many messages a compaction should leave, or 0 if none is due."""
    weights = list(map(weight, layout.story.messages))
    kept = max(fitting(weights, layout.room * KEPT_SHARE), LAST_EXCHANGE)
    return kept if layout.is_crowded() and kept < len(weights) else 0


def _due(layout: Layout) -> list[Node]:
    """The summaries that are missing, newest first, and then the overviews that would make room."""
    roots = chapter_tree(layout.story.chapters)
    return [*unwritten(roots), *due_folds(roots, layout.frame.summary_share)]


def _span(node: Node) -> tuple[int, int]:
    return node.chapter.first, node.chapter.last


async def _fingerprint(db: Transaction, session: Session, node: Node) -> int:
    """A number that changes when the text to be summarised does."""
    if node.chapter.overview:
        return hash(tuple(child.chapter for child in node.children))
    return hash(tuple(await _messages(db, session, node.chapter)))


async def _unchanged(db: Transaction, chapters: Sequence[Chapter]) -> bool:
    return set(await db.chapters.among(chapter.id for chapter in chapters)) == set(chapters)


def _split(chapter: Chapter, messages: Sequence[Message]) -> list[Chapter]:
    *parts, last = divide(messages, chapter.first, sum(message.tokens for message in messages) * 2 // 3)
    return [*parts, replace(last, last=chapter.last)]


async def _messages(db: Transaction, session: Session, chapter: Chapter) -> list[Message]:
    return await db.messages.live(session.id, chapter.first, chapter.last + 1)
