"""`threadbard reindex`: the vectors, made again from the stories."""

import shutil

from bot.cli.display import Display
from bot.cli.probes import try_embedder
from bot.cli.state_dir import StateDir
from bot.cli.terminal.frontend import TerminalFrontend
from bot.cli.terminal.settings import for_terminal
from bot.cli.wiring import open_engine
from bot.errors import explain
from bot.llm.models import Models
from bot.memory.recall import Memory
from bot.memory.vectors.embedders import UnmeteredProvider
from bot.records import Session
from bot.settings import Settings
from bot.storage.store import Store
from bot.text import counted


async def command(settings: Settings) -> int:
    """Rebuild the bot's vectors and the terminal's."""
    state, display = StateDir(settings.state_dir), Display()
    await try_embedder(settings)  # before anything is dropped
    done, failures = await _rebuild(settings, state, display)
    if state.terminal.root.exists():
        more, more_failures = await _rebuild(for_terminal(settings), state.terminal, display)
        done += more
        failures += more_failures
    for failure in failures:
        display.complain(failure)
    display.say(f"Reindexed {counted(done, 'session')}.")
    return 1 if failures else 0


async def drop_vectors(settings: Settings, state: StateDir, guild: int | None = None) -> None:
    """Delete one server's vectors, or all of them, on a Chroma server too."""
    memory = Memory(state.vectors, settings, UnmeteredProvider(Models(settings)))
    try:
        for id in [guild] if guild else Store(state.servers).guilds():
            await memory.erase(id, None)
    finally:
        await memory.close()
    if not guild and state.vectors.exists():  # it may hold those of a server whose database is gone
        shutil.rmtree(state.vectors)


async def _rebuild(settings: Settings, state: StateDir, display: Display) -> tuple[int, list[str]]:
    """Rebuild one state's vectors. Returns how many sessions were indexed, and what went wrong with the rest."""
    sessions: list[Session] = []
    failures: list[str] = []
    done = 0
    async with open_engine(settings, TerminalFrontend(display), state, background_work=False) as engine:
        await drop_vectors(settings, state)
        for guild in engine.housekeeping.guilds():
            try:
                sessions += await engine.housekeeping.sessions(guild)
            except Exception as error:
                failures.append(f"Server {guild} was not reindexed. {explain(error)}")
        with display.bar("Reindexing", len(sessions)) as advance:
            for number, session in enumerate(sessions):

                def advance_within(chunks: int, total: int, number: int = number) -> None:
                    advance(number + chunks / max(total, 1))

                try:
                    await engine.background.index(session, advance_within)
                    done += 1
                except Exception as error:
                    failures.append(f"Session {session.id} was not reindexed. {explain(error)}")
                advance(number + 1)
    return done, failures
