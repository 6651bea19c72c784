"""The time of each command of `threadbard play`, in stories of 500, 5,000 and 50,000 messages.

    python -m benchmarks.terminal [--state DIR] [--all]

The program is a real process that reads a pipe, and the model is a loopback fake that answers at once. Each command is
given once, and its time runs until the program reads the next line. A command that is refused stops the benchmark.
"""

import asyncio
import json
import os
import sqlite3
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks import archive
from benchmarks.bench import NO_LIMITS, PATIENCE, chat_file, parser, picture, table
from benchmarks.prose import Prose
from benchmarks.turns import Figures, Threadbard
from bot.cli.state_dir import StateDir
from bot.cli.terminal import game
from bot.cli.terminal.commands import COMMANDS
from tests.fakes.model import FakeModel
from tests.fakes.process import INHERITED

SHOWN = 12
PAUSE = 0.1
START_SECONDS = 6  # for the libraries, which load while the player reads
NEXT_LINE = "/help quit"
SIZES = (archive.TABLE_MESSAGES, archive.LONG, archive.VAST)
# What follows a line break answers the command's question.
TOUR = (
    *("I knock.", "/go", "/reroll Let it rain.", "/previous", "/next", "/continue", "/undo", "/redo"),
    *("/edit The door holds.", "/history ferry", "/roll 2d6+1", "/recap", "/compact", "/session info"),
    *("/memory pin The ferry leaves at nine.", "/memory list", "/memory unpin 1", "/memory search the old mill"),
    *("/memory chapters", "/memory prompt", "/memory rewrite {chapter}", "/memory edit {chapter} text:Wren won."),
    *("/edit #{turn} Wren lost.", "/memory discard {chapter}"),
    *("/journal set Wren text:Has 5 crowns.", "/journal show", "/journal show Wren", "/journal remove {fact}"),
    *("/session settings length:short", "/note Keep it eerie.", "/session secret The ferryman is the king.", "/model"),
    *("/persona set Ash: a pilot", "/persona show", "/persona list", "/persona clear", "/persona use Ash"),
    *("/persona delete Ash", "/cast add Pannikin", "/cast leave Pannikin", "/cast enter Pannikin", "/cast list"),
    *("/cast remove Pannikin", "/character list", "/character import mira.json", "/character show Mira"),
    *("/character export Mira", "/character portrait Mira picture:mira.png", "/character select Pannikin"),
    *("/character delete Mira\ny", "/world list", "/world import atlas.json", "/world select Atlas"),
    *("/world show Atlas", "/world export Atlas", "/lore add The mill burned. keys:mill", "/lore list", "/lore show 2"),
    *("/lore edit 2 text:The mill stands.", "/lore remove 2\ny", "/lore attach The Eighth Carriage"),
    *("/lore detach The Eighth Carriage", "/world select The Eighth Carriage", "/world delete Atlas\ny"),
    *("/rules list", "/rules create Terse prompt:Hush.", "/rules import curt.json", "/rules show Terse"),
    *("/rules add Terse", "/rules remove Terse", "/rules clear", "/help", "/clear"),
    *("/session list", "/session export", "/session fork", "/fresh carry", "/reset", "/session new"),
    *("/session import chat.jsonl", "/session continue {session}", "/session delete\ny"),
)


def _move_to_terminal(state: StateDir, session: str, folder: Path) -> None:
    """Make the prepared server the terminal's, and that session one of the folder's."""
    terminal = state.terminal
    for moved in terminal.servers, terminal.vectors:
        moved.mkdir(parents=True)
    state.database(archive.GUILD).rename(terminal.database(game.GUILD))
    (state.vectors / str(archive.GUILD)).rename(terminal.vectors / str(game.GUILD))
    with closing(sqlite3.connect(terminal.database(game.GUILD))) as connection, connection:
        connection.execute("UPDATE sessions SET channel = ? WHERE id = ?", (game.channel_of(folder), session))


def _write_files(folder: Path, messages: int) -> None:
    prose = Prose("files")
    entries = [{"content": prose.text(60), "keys": [prose.name()]} for _ in range(min(messages // 25, 2000))]
    files = {
        "mira.json": {"name": "Mira", "description": prose.text(300), "first_mes": "Well met."},
        "atlas.json": {"name": "Atlas", "entries": entries},
        "curt.json": {"name": "Curt", "prompt": "Be curt."},
    }
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    (folder / "mira.png").write_bytes(picture().data)
    (folder / "chat.jsonl").write_bytes(chat_file(messages).data)


def _references(state: StateDir, session: str) -> dict[str, object]:
    """What the tour's commands name, as the story stands now: its last chapter, a turn of that, and a journal line."""
    with closing(sqlite3.connect(state.terminal.database(game.GUILD))) as connection:
        rows = connection.execute("SELECT kind, last, text FROM derived WHERE session = ? ORDER BY last", (session,))
        derived = rows.fetchall()
    ends = [last for kind, last, _ in derived if kind == "chapter"]
    first_page = next(text for kind, _, text in derived if kind == "journal")
    return {"session": session, "chapter": len(ends), "turn": ends[-1], "fact": json.loads(first_page)[0][1]}


async def _seconds(process: asyncio.subprocess.Process, line: str) -> float:
    assert process.stdin
    assert process.stdout
    began = time.monotonic()
    process.stdin.write(f"{line}\n{NEXT_LINE}\n".encode())
    async with asyncio.timeout(PATIENCE):
        await process.stdout.readuntil(f"> {NEXT_LINE}".encode())
    return time.monotonic() - began


async def measure(messages: int, kept: Path) -> Figures:
    async with archive.copy_of(kept) as (root, contents), FakeModel() as model:
        state, prose = StateDir(root), Prose("play")
        _, session = contents[str(messages)][0]
        model.respond = lambda call: prose.answer(call.prompt, 70)
        inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as errors:
            _move_to_terminal(state, session, Path(folder))
            _write_files(Path(folder), messages)
            process = await asyncio.create_subprocess_exec(
                *(*Threadbard.command, "play", "--resume", session),
                cwd=folder,
                env=inherited | Threadbard().environment(model, str(root)) | NO_LIMITS,
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=errors,
                limit=2**26,
            )
            try:
                times = {"Start-up": await _seconds(process, "") * 1000}
                await asyncio.sleep(START_SECONDS)
                for line in TOUR:
                    typed = line.format(**_references(state, session)) if "{" in line else line
                    times[line.partition("\n")[0]] = await _seconds(process, typed) * 1000
                    if errors.tell():
                        errors.seek(0)
                        raise RuntimeError(f"{typed} was refused: {errors.read().decode()}")
                    await asyncio.sleep(PAUSE)
            finally:
                process.kill()
                await process.wait()
    return times


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--all", action="store_true", help=f"list everything, and not just the slowest {SHOWN}")
    options = arguments.parse_args()
    missed = [command.name for command in COMMANDS if not any(line.startswith(command.name) for line in TOUR)]
    if missed != ["/quit"]:
        raise RuntimeError(f"These commands are not timed: {missed}")
    results = [asyncio.run(measure(messages, options.state)) for messages in SIZES]
    names = sorted(results[-1], key=results[-1].__getitem__, reverse=True)
    rows = [[name, *(times[name] for times in results)] for name in (names if options.all else names[:SHOWN])]
    rows.append([f"Median of all {len(names)}", *(statistics.median(times.values()) for times in results)])
    print(table(["", *(f"{messages:,} messages (ms)" for messages in SIZES)], rows))


if __name__ == "__main__":
    main()
