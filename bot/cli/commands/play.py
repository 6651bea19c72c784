"""`threadbard play`: the same engine in a terminal."""

import asyncio
from contextlib import suppress

from bot.cli.display import Display
from bot.cli.state_dir import StateDir
from bot.cli.stdin import Keyboard, is_terminal
from bot.cli.terminal.commands import COMMANDS, run_line, sessions
from bot.cli.terminal.frontend import TerminalFrontend
from bot.cli.terminal.game import Game
from bot.cli.terminal.remedies import REMEDIES
from bot.cli.terminal.settings import for_terminal
from bot.cli.wiring import open_engine
from bot.errors import ModelError, ThreadbardError, explain
from bot.llm import builtin, builtin_files
from bot.settings import BUILTIN_MODEL, Settings
from bot.tasks import cancel


async def command(
    settings: Settings, character: str | None = None, world: str | None = None, resume: str | None = None
) -> int:
    """Play until the player leaves. An empty `resume` lets them pick the session.

    For a pipe, the exit code tells whether every turn got its reply.
    """
    if resume is not None and (character or world):
        raise ThreadbardError("A resumed session keeps its character and world, so give --resume alone.")
    display, keyboard = Display(), _keyboard()
    frontend = TerminalFrontend(display)
    state = StateDir(settings.state_dir).terminal
    greeted = asyncio.Event()  # slow libraries load after this, while the player reads
    async with open_engine(for_terminal(settings), frontend, state, warm=greeted) as engine:
        game = Game(engine, frontend, display, keyboard)
        if resume is None:
            chosen = {"character": character, "world": world}
            await sessions.start(game, {kind: name for kind, name in chosen.items() if name})
        else:
            await sessions.resume(game, resume)
        housekeeping = asyncio.create_task(engine.housekeeping.run())
        try:
            if keyboard.is_person:
                await _prepare_downloads(game)
            greeted.set()
            await _read_lines(game)
        finally:
            await cancel(housekeeping)
            display.note(f"Saved. To go on: threadbard play --resume {game.session.id}")
        await engine.housekeeping.tidy()  # what was just deleted leaves the disk now, and not at the next start
    if frontend.failures and not keyboard.is_person:
        return 1
    return 0


def _keyboard() -> Keyboard:
    if not is_terminal():
        return Keyboard()
    from bot.cli.line_editor import LineEditor  # slow to import

    return LineEditor([command.name for command in COMMANDS])


async def _read_lines(game: Game) -> None:
    """Run each line, until the player quits, the input ends, or nobody reads the output."""
    while True:
        game.frontend.show_notices()
        if game.is_over or game.display.console.quiet:
            return
        line = await game.keyboard.read_turn()
        if line is None:
            return
        if line:
            if not game.keyboard.is_person:
                game.display.say(f"> {line}")
            await _run_interruptibly(game, line)


async def _run_interruptibly(game: Game, line: str) -> None:
    """Run a line that Ctrl-C or the program's end can cut short. Either way, a reply keeps its text."""
    turn = asyncio.create_task(run_line(game, line))
    with game.keyboard.catching_ctrl_c(turn.cancel):
        try:
            await asyncio.wait([turn])
        finally:
            await cancel(turn)
            await game.stop_reply()
    if turn.cancelled():
        game.display.note("Stopped.")
    elif error := turn.exception():
        game.display.complain(explain(error, REMEDIES))


async def _prepare_downloads(game: Game) -> None:
    """Download a built-in model now, and hide later progress bars, which would draw over the prompt."""
    from huggingface_hub.utils.tqdm import disable_progress_bars  # slow to import

    model = (await game.engine.setups.choices(game.actor)).model
    if builtin.awaits_download(model):
        size = " (about 700 MB)" if model == BUILTIN_MODEL else ""
        game.display.note(f"Downloading the built-in model{size}, which happens once.")
        with suppress(ModelError):  # the first reply tries again, and explains
            await asyncio.to_thread(builtin_files.fetch_model, builtin_files.repo_of(model))
    disable_progress_bars()
