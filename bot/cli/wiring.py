"""The one place where the engine's parts are put together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from bot.cli.state_dir import State
from bot.library.catalog import Catalog
from bot.library.editing import Curator
from bot.library.shared_files import Shelf, starter_folders
from bot.llm.models import Models
from bot.memory.embedders import UnmeteredProvider
from bot.memory.memory import Memory
from bot.records import Session
from bot.settings import BUILTIN_MODEL, Settings
from bot.storage.spending import Ledger
from bot.storage.store import Store
from bot.story.background.refresh import Upkeep
from bot.story.engine import Engine
from bot.story.frontend import Stage
from bot.story.housekeeping import Caretaker
from bot.story.privacy import Privacy
from bot.story.prompt.builder import Prompts
from bot.story.prompt.context import Stories
from bot.story.prompt.inspection import Receipts
from bot.story.replies.display import Screens
from bot.story.replies.queue import Replies
from bot.story.replies.slots import Admission
from bot.story.replies.state import Tables
from bot.story.replies.writer import Writer
from bot.story.sessions.lifecycle import Sessions
from bot.story.sessions.players import Players
from bot.story.sessions.setup import Setups
from bot.story.sessions.threads import Threads
from bot.story.sessions.transfer import Transfer
from bot.story.spending import Spending
from bot.story.summaries.compaction import Chronicler
from bot.story.summaries.recaps import Recaps
from bot.story.summaries.summariser import Summariser
from bot.story.transcript.edits import Revisions
from bot.story.transcript.on_change import Aftermath
from bot.story.transcript.pins import Pins
from bot.story.transcript.posts import Posts
from bot.story.transcript.takes import Takes
from bot.tasks import Tasks

REPLIES_AT_ONCE = 120  # about as many as Discord's global rate limit lets through


@asynccontextmanager
async def open_engine(
    settings: Settings,
    stage: Stage,
    state: State | None = None,
    *,
    warm: bool | asyncio.Event = False,
    background: bool = True,
) -> AsyncIterator[Engine]:
    """Holds the state's lock until it closes.

    With `warm`, libraries load before the first turn needs them: now, or on the side once that event is set.
    Without `background`, no summary or vector is made unasked.
    """
    state = state or State(settings.state_dir)
    async with AsyncExitStack() as stack:
        stack.enter_context(state.locked())
        store, models = Store(state.servers), Models(settings)
        memory = Memory(state.vectors, settings, UnmeteredProvider(models))
        spending = Spending(settings, Ledger(state.ledger), store, models)
        catalog = Catalog(store, Shelf([*starter_folders(), State(settings.state_dir).library]))
        engine = _assemble(settings, stage, store, models, memory, spending, catalog, background)
        warming = Tasks()
        for part in (store, models, memory, spending, engine.upkeep, engine.replies, warming):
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


class _DormantUpkeep(Upkeep):
    def nudge(self, session: Session) -> None:
        """What is due can be read off the rows, so the bot takes it up later."""


def _assemble(
    settings: Settings,
    stage: Stage,
    store: Store,
    models: Models,
    memory: Memory,
    spending: Spending,
    catalog: Catalog,
    background: bool,
) -> Engine:
    curator = Curator(store, catalog)
    stories = Stories(settings, catalog)
    tables = Tables()
    screens = Screens(store, stage)
    prompts = Prompts(settings, store, stories, models, memory)
    receipts = Receipts(store, prompts, memory)
    summariser = Summariser(settings, stories, models, spending)
    recaps = Recaps(store, summariser)
    chronicler = Chronicler(store, stage, prompts, summariser)
    upkeep = (Upkeep if background else _DormantUpkeep)(store, memory, prompts, chronicler)
    aftermath = Aftermath(store, stage, tables, upkeep)
    admission = Admission(1 if settings.listed_models == (BUILTIN_MODEL,) else REPLIES_AT_ONCE)
    writer = Writer(store, stage, screens, stories, prompts, spending, admission, upkeep, receipts)
    replies = Replies(store, tables, screens, writer, spending)
    revisions = Revisions(store, aftermath)
    setups = Setups(settings, store, catalog, stories)
    privacy = Privacy(store, catalog, memory, tables, replies, upkeep, aftermath)
    return Engine(
        caretaker=Caretaker(store, catalog, privacy, revisions, spending, upkeep),
        catalog=catalog,
        curator=curator,
        pins=Pins(settings, store),
        players=Players(store),
        posts=Posts(store, stories, tables, screens, replies, aftermath),
        privacy=privacy,
        prompts=prompts,
        recaps=recaps,
        receipts=receipts,
        replies=replies,
        revisions=revisions,
        sessions=Sessions(store, catalog, stories, setups, recaps),
        setups=setups,
        spending=spending,
        tables=tables,
        takes=Takes(store, stage, tables, screens, aftermath),
        threads=Threads(store, tables),
        transfer=Transfer(store, catalog, curator, stories, upkeep),
        upkeep=upkeep,
    )
