"""How long other stories wait while a large story is exported, forked, imported or deleted.

    python -m benchmarks.waits [--state DIR] [--messages N] [--case fork]

The server is the large one of `benchmarks.commands`, without vectors, and the engine is called directly.
A story on the same server and one on another each make a small write every few milliseconds. A wait is the longest
that one of those came late. A hold is the longest time that the server's database was locked; its CPU time is the
whole process's, and says more than the clock does on a busy machine.

The member who is erased has imported every story, so nearly all of the server goes. The other has written every
second message of the large story, which stays.
"""

import asyncio
import gc
import sqlite3
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

from benchmarks.archive import CHANNELS, GUILD, OWNER, TABLE_MESSAGES, TABLES, VAST, Contents, copy_of, offline
from benchmarks.bench import parser, table
from benchmarks.commands import LARGE, furnish
from benchmarks.prose import JOURNAL_LINES, Prose
from benchmarks.turns import Figures
from bot.cli.commands.run import GC_THRESHOLD
from bot.cli.state_dir import StateDir
from bot.library.formats.story_file import JournalFact, Span, StoryFile
from bot.records import Actor, Scope, Thread
from bot.storage.database import Database
from bot.story.engine import Engine
from bot.story.privacy import OfMember, OfSessions, Target

PAUSE = 0.005
CHAPTER_MESSAGES = 50
THREAD, GUEST, NEIGHBOUR = 7, 2, 3
WREN = Actor(OWNER, "Wren", Scope(GUILD, CHANNELS[0]), thread=THREAD)
NEIGHBOURS = {
    "Wait (ms)": Actor(NEIGHBOUR, "Ash", Scope(GUILD, CHANNELS[2])),
    "Wait on another server (ms)": Actor(NEIGHBOUR, "Ash", Scope(GUILD + 1, CHANNELS[2])),
}
COLUMNS = (*NEIGHBOURS, "Hold (ms)", "Hold, CPU (ms)", "In all (ms)", "In all, CPU (ms)")
CASES = ("export", "fork", "import", "import-chat", "delete-small", "delete-large", "erase-importer", "erase-player")


def _chapters(messages: int) -> tuple[Span, ...]:
    prose = Prose("chapters")
    return tuple(
        Span(
            first=first,
            last=first + CHAPTER_MESSAGES - 1,
            summary=prose.text(150),
            journal=tuple(
                JournalFact(subject=prose.name(), fact=prose.text(10), line=first + n) for n in range(JOURNAL_LINES)
            ),
        )
        for first in range(0, messages - CHAPTER_MESSAGES, CHAPTER_MESSAGES)
    )


async def _prepare(messages: int, state: Path) -> Contents:
    lines = Prose("archive").story(messages)
    async with offline(state) as engine:
        large = await engine.transfer.import_story(WREN, StoryFile(lines=lines, chapters=_chapters(messages)))
        await engine.threads.enter(large, Thread(THREAD, large.id))
        for _ in range(TABLES):
            await engine.transfer.import_story(WREN, StoryFile(lines=lines[:TABLE_MESSAGES]))
    return {"large": [(large.channel, large.id)], "small": [await furnish(state, LARGE)]}


async def _work(engine: Engine, case: str, contents: Contents) -> Callable[[], Awaitable[object]]:
    """What is timed, with all that it needs made ready."""

    async def erase(target: Target) -> None:
        await engine.privacy.plan(GUILD, target)
        await engine.privacy.erase(GUILD, target)

    async def import_chat(chat: StoryFile) -> None:
        """With what the background does first, which is to cut it into chapters."""
        await engine.background._trimming.for_background(await engine.transfer.import_story(WREN, chat))

    if case == "import-chat":
        return partial(import_chat, StoryFile(lines=(await engine.transfer.export(WREN)).lines))
    if case == "import":
        return partial(engine.transfer.import_story, WREN, await engine.transfer.export(WREN))
    return {
        "export": partial(engine.transfer.export, WREN),
        "fork": partial(engine.transfer.fork, WREN),
        "delete-small": partial(erase, OfSessions((contents["small"][0][1],))),
        "delete-large": partial(erase, OfSessions((contents["large"][0][1],))),
        "erase-importer": partial(erase, OfMember(OWNER)),
        "erase-player": partial(erase, OfMember(GUEST)),
    }[case]


def _give_posts_to_guest(state: Path, session: str) -> None:
    with closing(sqlite3.connect(StateDir(state).servers / f"{GUILD}.db")) as connection, connection:
        connection.execute("UPDATE messages SET author = ? WHERE session = ? AND role = 'player'", (GUEST, session))


async def _longest_wait(engine: Engine, actor: Actor, session: str, work: asyncio.Future[object]) -> float:
    longest = 0.0
    while not work.done():
        due = time.monotonic() + PAUSE
        await asyncio.sleep(PAUSE)
        await engine.sessions.resume(actor, session)
        longest = max(longest, time.monotonic() - due)
    return longest


@contextmanager
def _timed_holds() -> Iterator[list[tuple[float, float]]]:
    """The seconds, by the clock and of CPU, of each time that a database is locked."""
    holds: list[tuple[float, float]] = []
    connected = Database._connected

    @asynccontextmanager
    async def timed(database: Database) -> AsyncIterator[Any]:
        async with connected(database) as connection:
            began, cpu = time.monotonic(), time.process_time()
            yield connection
            if database.path.stem == str(GUILD):
                holds.append((time.monotonic() - began, time.process_time() - cpu))

    with mock.patch.object(Database, "_connected", timed):
        yield holds


async def measure(case: str, messages: int, kept: Path) -> Figures:
    async with copy_of(kept, f"waits-{messages}", partial(_prepare, messages)) as (state, contents):
        if case == "erase-player":
            _give_posts_to_guest(state, contents["large"][0][1])
        async with offline(state) as engine:
            story = StoryFile(lines=Prose("neighbour").story(10))
            sessions = {actor: (await engine.transfer.import_story(actor, story)).id for actor in NEIGHBOURS.values()}
            gc.freeze()  # as the bot does once it has started
            gc.set_threshold(GC_THRESHOLD)
            start = await _work(engine, case, contents)
            with _timed_holds() as holds:
                began, cpu = time.monotonic(), time.process_time()
                work = asyncio.ensure_future(start())
                waits = await asyncio.gather(*(_longest_wait(engine, *each, work) for each in sessions.items()))
                await work
                seconds = [*waits, *max(holds), time.monotonic() - began, time.process_time() - cpu]
    return {column: value * 1000 for column, value in zip(COLUMNS, seconds, strict=True)}


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--messages", type=int, default=VAST, metavar="N", help="of the large story")
    arguments.add_argument("--case", action="append", choices=CASES, help="may be repeated; all of them by default")
    options = arguments.parse_args()
    results = {case: asyncio.run(measure(case, options.messages, options.state)) for case in options.case or CASES}
    print(table(["", *COLUMNS], ([case, *figures.values()] for case, figures in results.items())))


if __name__ == "__main__":
    main()
