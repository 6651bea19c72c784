"""Whether memory and open files level off as more and more sessions are played, and every vector is still there.

    python -m benchmarks.crowd [--state DIR] [--servers 200]

Each server has ten sessions, each with a chapter of 20 messages that has its vectors. One process plays a turn in every
session, eight at a time, under the highest open-file limit that the machine allows. Afterwards every index is opened
again, and searched for each of its chunks. Preparing the sessions takes about two minutes.
"""

import asyncio
import random
import resource
from pathlib import Path

from benchmarks.archive import GUILD, OWNER, Contents, copy_of, offline
from benchmarks.bench import Bench, open_bench, parser, table
from benchmarks.prose import Prose
from benchmarks.turns import Seat
from bot.cli.state_dir import StateDir
from bot.library.formats.story_file import Line, Span, StoryFile
from bot.memory.chunks import digest_of, split
from bot.memory.corpus import Passage
from bot.memory.vectors.backends import Address
from bot.memory.vectors.embedders import LocalEmbedder
from bot.memory.vectors.store import VectorStore
from bot.records import Actor, Scope

SESSIONS = 10
PAST, LIVE = 20, 4
PLOTS = 50  # stories that the sessions share, so that fewer vectors have to be worked out
AT_ONCE = 8
SAMPLES = 8


def _story(number: int) -> tuple[Line, ...]:
    return Prose(f"crowd {number % PLOTS}").story(PAST + LIVE)


async def _prepare(state: Path, servers: int) -> Contents:
    contents: Contents = {}
    chapter = Span(first=0, last=PAST - 1, summary="Much happened.")
    async with offline(state) as engine:
        for number in range(servers * SESSIONS):
            server = number // SESSIONS
            scope = Scope(GUILD + (server << 22), channel=server + 1)
            session = await engine.transfer.import_story(
                Actor(OWNER, "Wren", scope), StoryFile(lines=_story(number), chapters=(chapter,))
            )
            await engine.background.index(session)
            contents.setdefault(str(scope.guild), []).append((scope.channel, session.id))
    return contents


async def _play(bench: Bench, seats: list[Seat]) -> list[list[float]]:
    async def sit(waiting: list[Seat]) -> None:
        while waiting:
            await bench.turn(waiting.pop())

    process, step = bench.process, -(-len(seats) // SAMPLES)
    rows = [[0, process.rss_mib, process.open_files]]
    for start in range(0, len(seats), step):
        waiting = seats[start : start + step]
        await asyncio.gather(*(sit(waiting) for _ in range(AT_ONCE)))
        rows.append([min(start + step, len(seats)), process.rss_mib, process.open_files])
    return rows


async def _count_vectors(state: Path, contents: Contents) -> tuple[int, int]:
    """How many chunks there are, and how many of them a search for their own vector does not find."""
    embedder = LocalEmbedder()
    vectors = VectorStore(StateDir(state).vectors, None, embedder.name)
    plots = [[chunk for line in _story(n)[:PAST] for chunk in split(Passage(0, "", line.text))] for n in range(PLOTS)]
    queries = [await embedder.embed(0, [chunk.text for chunk in chunks], urgent=False) for chunks in plots]
    addresses = [Address.of(int(guild), id) for guild, places in contents.items() for _, id in places]
    wanted = found = 0
    for number, address in enumerate(addresses):
        chunks, answers = plots[number % PLOTS], await vectors.nearest(address, queries[number % PLOTS], None)
        wanted += len(chunks)
        found += sum(digest_of(chunk.text) in nearest for chunk, nearest in zip(chunks, answers, strict=False))
    embedder.close()
    await vectors.close()
    return wanted, wanted - found


async def measure(servers: int, kept: Path) -> str:
    _, limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit))
    async with copy_of(kept, f"crowd-{servers}", lambda state: _prepare(state, servers)) as (state, contents):
        async with open_bench(state) as bench:
            seats = await bench.seat({bench.discord.server(): places for places in contents.values()})
            async with bench.process:
                rows = await _play(bench, random.Random(0).sample(seats, len(seats)))
                await bench.process.stop()
        wanted, lost = await _count_vectors(state, contents)
    return (
        f"{table(['Sessions played', 'Memory (MiB)', 'Open files'], rows)}\n"
        f"Open-file limit: {limit:,}. Turns without vectors: {bench.fallbacks}. Vectors lost: {lost:,} of {wanted:,}."
    )


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--servers", type=int, default=200)
    options = arguments.parse_args()
    print(asyncio.run(measure(options.servers, options.state)))


if __name__ == "__main__":
    main()
