"""The one place where the engine's parts are put together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from bot.cli.state_dir import StateDir
from bot.library.catalog import Catalog
from bot.library.editing import LibraryEditor
from bot.library.shared_files import SharedFiles, starter_folders
from bot.llm.models import Models
from bot.memory.recall import Memory
from bot.records import Session
from bot.settings import Settings, is_builtin
from bot.storage.backup import set_aside_damaged_ledger
from bot.storage.disk_reserve import Reserve
from bot.storage.erasure.log import ErasureLog
from bot.storage.spending import Ledger
from bot.storage.store import Store
from bot.story.background.refresh import Background
from bot.story.corrections.journal import Journal
from bot.story.corrections.summaries import Summaries
from bot.story.engine import Engine
from bot.story.frontend import Frontend
from bot.story.housekeeping import Housekeeping
from bot.story.privacy import Privacy
from bot.story.prompt.builder import PromptBuilder
from bot.story.prompt.inspection import Inspection
from bot.story.prompt.loader import StoryLoader
from bot.story.prompt.templates import read_templates, using_templates
from bot.story.prompt.window import Windows
from bot.story.replies.display import ReplyDisplay
from bot.story.replies.preloader import Preloader
from bot.story.replies.queue import ReplyQueue
from bot.story.replies.rounds import RoundLines
from bot.story.replies.slots import ReplySlots
from bot.story.replies.state import ReplyStates
from bot.story.replies.writer import ReplyWriter
from bot.story.sessions.cast import Cast
from bot.story.sessions.greetings import Greetings
from bot.story.sessions.lifecycle import SessionLifecycle
from bot.story.sessions.players import Players
from bot.story.sessions.secret import Secrets
from bot.story.sessions.setup import Setups
from bot.story.sessions.threads import SessionThreads
from bot.story.sessions.transfer import Transfer
from bot.story.spending import Spending
from bot.story.summaries.catch_up import SummaryCatchUp
from bot.story.summaries.compaction import Compaction
from bot.story.summaries.deriver import Deriver
from bot.story.summaries.recaps import Recaps
from bot.story.summaries.summariser import Summariser
from bot.story.summaries.trimming import Trimming
from bot.story.titles import Titles
from bot.story.transcript.deletions import Deletions
from bot.story.transcript.describer import Describer
from bot.story.transcript.edits import Edits
from bot.story.transcript.on_change import OnChange
from bot.story.transcript.pictures import Pictures
from bot.story.transcript.pins import Pins
from bot.story.transcript.posts import Posts
from bot.story.transcript.takes import Takes
from bot.story.transcript.thread_past import ThreadPast
from bot.tasks import Tasks

REPLIES_AT_ONCE = 120  # about as many as Discord's global rate limit lets through


@asynccontextmanager
async def open_engine(
    settings: Settings,
    frontend: Frontend,
    state: StateDir | None = None,
    *,
    warm: bool | asyncio.Event = False,
    background_work: bool = True,
) -> AsyncIterator[Engine]:
    """Open the engine, which holds the state directory's lock until it closes.

    With `warm`, libraries load before the first turn needs them: now, or on the side once that event is set.
    Without `background_work`, no summary or vector is made unasked.
    """
    state = state or StateDir(settings.state_dir)
    async with AsyncExitStack() as stack:
        stack.enter_context(state.locked())
        stack.enter_context(using_templates(read_templates(StateDir(settings.state_dir).prompts)))
        await Reserve(state.reserve).fill()
        await set_aside_damaged_ledger(state.ledger)
        store, models = Store(state.servers), Models(settings)
        spending = Spending(settings, Ledger(state.ledger), store, models)
        memory = Memory(state.vectors, settings, spending)
        catalog = Catalog(store, SharedFiles([*starter_folders(), StateDir(settings.state_dir).library]))
        engine = _assemble(settings, state, frontend, store, models, memory, spending, catalog, background_work)
        warming = Tasks()
        for part in (store, models, spending, memory, engine.background, engine.replies, engine.pictures, warming):
            stack.push_async_callback(part.close)
        await spending.start()
        await catalog.refresh()
        if isinstance(warm, asyncio.Event):
            warming.start(_warm_up(models, memory, after=warm))
        elif warm:
            await _warm_up(models, memory)
        yield engine


async def _warm_up(models: Models, memory: Memory, after: asyncio.Event | None = None) -> None:
    if after:
        await after.wait()
    await asyncio.to_thread(models.warm_up)
    await asyncio.to_thread(memory.warm_up)


class _DormantBackground(Background):
    """Background work that starts only when it is asked for, as in a short command."""

    def schedule(self, session: Session) -> None:
        """Do nothing. What is due can be read off the rows, so the bot takes it up later."""


def _assemble(
    settings: Settings,
    state: StateDir,
    frontend: Frontend,
    store: Store,
    models: Models,
    memory: Memory,
    spending: Spending,
    catalog: Catalog,
    background_work: bool,
) -> Engine:
    library_editor = LibraryEditor(store, catalog)
    loader = StoryLoader(settings, catalog)
    reply_states = ReplyStates()
    display = ReplyDisplay(store, frontend, loader)
    prompts = PromptBuilder(settings, store, loader, models, memory)
    inspection = Inspection(store, prompts, memory)
    summariser = Summariser(settings, store, frontend, loader, models, spending)
    recaps = Recaps(store, loader, summariser)
    trimming = Trimming(store, prompts)
    deriver = Deriver(store, summariser)
    compaction = Compaction(store, prompts, trimming, summariser, deriver)
    catch_up = SummaryCatchUp(store, frontend, trimming, summariser, deriver, compaction)
    titles = Titles(store, frontend, loader)
    background_class = Background if background_work else _DormantBackground
    background = background_class(store, memory, prompts, trimming, compaction, catch_up)
    slots = ReplySlots(1 if all(map(is_builtin, settings.listed_models)) else REPLIES_AT_ONCE)
    writer = ReplyWriter(store, frontend, display, loader, prompts, trimming, spending, slots, background, inspection)
    round_lines, preloader = RoundLines(store, frontend), Preloader(frontend, loader, prompts, models)
    replies = ReplyQueue(store, loader, reply_states, display, writer, spending, round_lines, preloader)
    on_change = OnChange(store, frontend, reply_states, replies, background, titles)
    deletions = Deletions(store, on_change)
    greetings = Greetings(store, loader, reply_states, display)
    windows = Windows(store, loader, models)
    setups = Setups(settings, store, catalog, loader, replies)
    erasure_log, reserve = ErasureLog(state.erasures), Reserve(state.reserve)
    privacy = Privacy(store, catalog, memory, reply_states, replies, background, on_change, erasure_log, reserve)
    sessions = SessionLifecycle(store, catalog, loader, setups, recaps, greetings)
    describer = Describer(settings, loader, models, spending)
    pictures = Pictures(store, frontend, describer, spending, reply_states, on_change)
    return Engine(
        housekeeping=Housekeeping(store, catalog, privacy, deletions, spending, background),
        cast=Cast(store, catalog, loader, background),
        catalog=catalog,
        journal=Journal(settings, store, loader, summariser, background),
        library_editor=library_editor,
        pictures=pictures,
        pins=Pins(store, windows),
        players=Players(store, windows, greetings, replies),
        posts=Posts(store, loader, reply_states, display, replies, on_change, pictures),
        privacy=privacy,
        prompts=prompts,
        recaps=recaps,
        inspection=inspection,
        replies=replies,
        edits=Edits(store, loader, on_change),
        deletions=deletions,
        secrets=Secrets(store, loader, windows),
        sessions=sessions,
        setups=setups,
        spending=spending,
        summaries=Summaries(store, loader, summariser, deriver, compaction, background),
        reply_states=reply_states,
        takes=Takes(store, frontend, reply_states, display, on_change),
        thread_past=ThreadPast(store, loader, sessions, greetings, background, erasure_log),
        threads=SessionThreads(store, reply_states),
        titles=titles,
        transfer=Transfer(store, catalog, library_editor, loader, background),
        background=background,
    )
