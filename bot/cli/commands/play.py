"""`threadbard play`: the same engine in a terminal."""

import asyncio
from contextlib import suppress

from bot.cli.display import Display
from bot.cli.state_dir import StateDir
from bot.cli.stdin import Keyboard, is_terminal
from bot.cli.terminal import sessions
from bot.cli.terminal.commands import COMMANDS, perform
from bot.cli.terminal.frontend import TerminalFrontend
from bot.cli.terminal.game import Game
from bot.cli.terminal.settings import for_terminal
from bot.cli.wiring import open_engine
from bot.errors import ModelError, ThreadbardError, explain
from bot.llm import builtin, builtin_files
from bot.settings import BUILTIN_MODEL, Settings
from bot.tasks import cancel


async def command(
    settings: Settings, character: str | None = None, world: str | None = None, resume: str | None = None
) -> int:
    """`resume` is empty for the picker. A pipe's exit code tells whether every turn got its reply."""
    if resume is not None and (character or world):
        raise ThreadbardError("A resumed session keeps its character and world, so give --resume alone.")
    display, keyboard, greeted = Display(), _keyboard(), asyncio.Event()
    frontend, state = TerminalFrontend(display), StateDir(settings.state_dir).terminal
    async with open_engine(for_terminal(settings), frontend, state, warm=greeted) as engine:
        game = Game(engine, frontend, display, keyboard)
        if resume is None:
            await sessions.start(game, {k: v for k, v in {"character": character, "world": world}.items() if v})
        else:
            await sessions.resume(game, resume)
        try:
            if keyboard.is_person:
                await _prepare_downloads(game)
            greeted.set()
            await _converse(game)
        finally:
            display.note(f"Saved. To go on: threadbard play --resume {game.session.id}")
    return 1 if frontend.failures and not keyboard.is_person else 0


def _keyboard() -> Keyboard:
    if not is_terminal():
        return Keyboard()
    from bot.cli.line_editor import Editor  # slow to import

    return Editor([command.name for command in COMMANDS])


async def _converse(game: Game) -> None:
    while True:
        game.frontend.tell()
        if game.is_over or game.display.console.quiet or (line := await game.keyboard.turn()) is None:
            return
        if line:
            if not game.keyboard.is_person:
                game.display.say(f"> {line}")
            await _take_turn(game, line)


async def _take_turn(game: Game, line: str) -> None:
    """However it is cut short, by Ctrl-C or by the program's end, a reply keeps its text."""
    turn = asyncio.create_task(perform(game, line))
    with game.keyboard.listening(turn.cancel):
        try:
            await asyncio.wait([turn])
        finally:
            await cancel(turn)
            await game.stop_reply()
    if turn.cancelled():
        game.display.note("Stopped.")
    elif error := turn.exception():
        game.display.complain(explain(error))


async def _prepare_downloads(game: Game) -> None:
    """A progress bar must not cross the prompt: the built-in model's comes before it, and the embedder has none."""
    from huggingface_hub.utils.tqdm import disable_progress_bars  # slow to import

    model = (await game.engine.setups.choices(game.actor)).model
    if builtin.awaits_download(model):
        size = " (about 700 MB)" if model == BUILTIN_MODEL else ""
        game.display.note(f"Downloading the built-in model{size}, which happens once.")
        with suppress(ModelError):  # the first reply tries again, and explains
            await asyncio.to_thread(builtin_files.fetch_model, builtin_files.repo_of(model))
    disable_progress_bars()
