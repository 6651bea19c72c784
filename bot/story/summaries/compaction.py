"""Makes chapters: compacts the live messages, writes the summaries that are missing, and folds the old ones."""

import asyncio
from collections.abc import Callable, Container, Sequence
from dataclasses import replace
from weakref import WeakValueDictionary

from cachetools import LRUCache

from bot.errors import ContextOverflowError, ModelError, StaleError, ThreadbardError
from bot.llm.tokens import count_tokens
from bot.records import Chapter, Message, Session
from bot.storage.store import Store, Transaction
from bot.story.frontend import Compacted, Frontend
from bot.story.prompt.builder import LAST_EXCHANGE, Layout, PromptBuilder, come_next
from bot.story.prompt.chapter_tree import Node, chapter_tree, divide, fitting, next_fold, unwritten
from bot.story.prompt.conversation import weight
from bot.story.prompt.templates import paragraphs, templates
from bot.story.spending import Payer
from bot.story.summaries.summariser import Summariser

FEWEST_TO_COMPACT = 10
KEPT_MESSAGES = 4  # by /compact
KEPT_SHARE = 0.35  # of the room, by compaction that starts by itself
BACKLOG_SHARE = 0.8  # of a daily limit, so that a long import leaves enough to play with
TRIVIAL_TOKENS = 30  # so little is its own summary
TOLERATED_TOKENS = 200  # and so is this much, in a chapter that exists already, if the model cannot shorten it
FAILURES = 2  # in one pass; after one, another chapter is tried in case the fault lies with that text
AT_ONCE = 4


class Compaction:
    def __init__(self, store: Store, frontend: Frontend, prompts: PromptBuilder, summariser: Summariser) -> None:
        self._store = store
        self._frontend = frontend
        self._prompts = prompts
        self._summariser = summariser
        self._compacting: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._places = asyncio.Semaphore(AT_ONCE)
        self._setbacks: LRUCache[tuple[str, int], int] = LRUCache(10_000)  # failures, by session and chapter

    async def compact(self, payer: Payer) -> Compacted:
        async with self._compacting.setdefault(payer.session.id, asyncio.Lock()):
            layout = await self._prompts.fit(payer.session)
            count = len(layout.story.messages)
            if count < (KEPT_MESSAGES + 2 if layout.story.chapters else FEWEST_TO_COMPACT):
                raise ThreadbardError("There is nothing to compact yet: the model still sees just a few messages.")
            return await self._compact(payer, layout, KEPT_MESSAGES)

    async def keep(self, session: Session, on_compacted: Callable[[], None]) -> None:
        """Do all that is due. What is left after a failure can be read off the rows next time."""
        failed: dict[int, ModelError] = {}  # by chapter, with 0 for one that has no row yet
        while len(failed) < FAILURES:
            async with self._compacting.setdefault(session.id, asyncio.Lock()), self._places:
                layout = await self._prompts.fit(session)
                session, kept = layout.story.session, _kept(layout)
                node = None if kept and not failed else self._next_summary(layout, failed)
                try:
                    if node:
                        await self._write(Payer(session, share=BACKLOG_SHARE), node)
                    elif kept and not failed:
                        compacted = await self._compact(Payer(session), layout, kept)
                        on_compacted()
                        await self._frontend.notify(session, compacted)
                    else:
                        break
                except StaleError:
                    continue
                except ModelError as error:
                    failed[id := node.chapter.id if node else 0] = error
                    self._setbacks[session.id, id] = self._setbacks.get((session.id, id), 0) + bool(node)
        for failure in failed.values():
            raise failure

    def _next_summary(self, layout: Layout, failed: Container[int]) -> Node | None:
        """What has failed before goes last, so that a text which the model always refuses holds up nothing else."""
        session, roots = layout.story.session, chapter_tree(layout.story.chapters)
        due = filter(None, [*unwritten(roots), next_fold(roots, layout.frame.summary_share)])
        untried = (node for node in due if node.chapter.id not in failed)
        return min(untried, key=lambda node: self._setbacks.get((session.id, node.chapter.id), 0), default=None)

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

    async def _write(self, payer: Payer, node: Node) -> None:
        if node.chapter.overview:
            await self._write_overview(payer, node)
        else:
            await self._write_chapter(payer, node.chapter)

    async def _write_chapter(self, payer: Payer, chapter: Chapter) -> None:
        session = payer.session
        async with self._store.transaction(session.guild) as db:
            sources = await _messages(db, session, chapter)
        summary = await self._summary(payer, sources, TOLERATED_TOKENS)
        async with self._store.transaction(session.guild) as db:
            if chapter not in await db.chapters.of(session.id) or await _messages(db, session, chapter) != sources:
                return
            if summary is not None:
                await db.chapters.summarise(chapter.id, summary, count_tokens(summary))
            else:
                await db.chapters.delete(chapter.id)
                await db.chapters.add(session.id, _split(chapter, sources))

    async def _write_overview(self, payer: Payer, node: Node) -> None:
        session, sources = payer.session, [child.chapter for child in node.children]
        material = [chapter.summary for chapter in sources if chapter.summary]
        summary = paragraphs(*material)
        if len(material) > 1:
            summary = await self._summariser.condense(payer, templates().briefs.overview, material, TOLERATED_TOKENS)
        async with self._store.transaction(session.guild) as db:
            if set(sources) <= set(await db.chapters.of(session.id)):
                await db.chapters.delete(node.chapter.id)
                await db.chapters.add(
                    session.id, [replace(node.chapter, summary=summary, tokens=count_tokens(summary))]
                )

    async def _summary(self, payer: Payer, messages: Sequence[Message], tolerated: int = 0) -> str | None:
        """None if they are too long for the model, and should be several chapters."""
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


def _split(chapter: Chapter, messages: Sequence[Message]) -> list[Chapter]:
    *parts, last = divide(messages, chapter.first, sum(message.tokens for message in messages) * 2 // 3)
    return [*parts, replace(last, last=chapter.last)]


async def _messages(db: Transaction, session: Session, chapter: Chapter) -> list[Message]:
    return await db.messages.live(session.id, chapter.first, chapter.last + 1)
