"""How long a post takes to reach the model when the story behind it is long, measured from outside the process.

    python -m benchmarks.history [--state DIR] [--case long]

Posts have 100 words, and the time includes recall with the local embedder. Discord's rate limits are on, and an API
call takes a 50 ms round trip. Each case gets a new process. Its first turn is shown apart: it
reads the thread's history from Discord, and the story and its index from disk. A stall is the longest wait for the
answer to a gateway ping. A turn is without vectors if its recall had to go by keywords alone.

An import is a SillyTavern chat, and is playable once the bot says so. Its turns are played at once, while it is being
summarised and indexed.
"""

import asyncio
import statistics
import time
from dataclasses import dataclass
from pathlib import Path

from benchmarks.archive import LONG, VAST, copy_of
from benchmarks.bench import PATIENCE, Bench, chat_file, open_bench, parser, table
from benchmarks.turns import ROUND_TRIP, Figures, Seat, percentile
from tests.fakes.discord import RATE_LIMITS, File, Server

PAUSE = 0.8  # between turns, to stay within a webhook's rate limit


@dataclass(frozen=True)
class Case:
    messages: int
    turns: int = 41
    imported: bool = False

    def __str__(self) -> str:
        size = f"{self.messages:,} messages"
        return f"{size}, just imported" if self.imported else size


CASES = {
    "long": Case(LONG),
    "vast": Case(VAST),
    "long-import": Case(LONG, imported=True, turns=21),
    "vast-import": Case(VAST, imported=True, turns=21),
}
COLUMNS = (
    "Playable (ms)",
    "First turn (ms)",
    "Later, median (ms)",
    "Later, p95 (ms)",
    "Longest stall (ms)",
    "Without vectors",
    "CPU a later turn (ms)",
    "Memory (MiB)",
)


async def measure(case: Case, kept: Path) -> Figures:
    async with (
        copy_of(kept) as (state, contents),
        open_bench(state, limits=RATE_LIMITS, round_trip=ROUND_TRIP) as bench,
    ):
        server, figures = bench.discord.server(), {}
        seats = await bench.seat({} if case.imported else {server: contents[str(case.messages)]})
        chat = chat_file(case.messages) if case.imported else None
        async with bench.process:
            await bench.discord.quiet(1)
            async with bench.stalls() as stalls:
                if chat:
                    seat, seconds = await _import(bench, server, chat)
                    seats, figures = [seat], {"Playable (ms)": seconds * 1000}
                figures |= await _play(bench, case, seats[0])
            return figures | {"Longest stall (ms)": max(stalls) * 1000, "Without vectors": bench.fallbacks}


async def _import(bench: Bench, server: Server, chat: File) -> tuple[Seat, float]:
    player, hall = bench.owner(server), server.channel("imports")
    asked = await player.slash(hall, "session import", file=chat)
    await bench.discord.until(lambda: "You can play now" in asked.text, PATIENCE)
    return Seat(player, hall.threads[0]), time.monotonic() - asked.at


async def _play(bench: Bench, case: Case, seat: Seat) -> Figures:
    seconds, cpu, memory = [], [], []
    for _ in range(case.turns):
        seconds.append(await bench.turn(seat))
        await asyncio.sleep(PAUSE)
        cpu.append(bench.process.cpu_seconds)
        memory.append(bench.process.rss_mib)
    first, *later = seconds
    return {
        "First turn (ms)": first * 1000,
        "Later, median (ms)": statistics.median(later) * 1000,
        "Later, p95 (ms)": percentile(later, 95) * 1000,
        "CPU a later turn (ms)": (cpu[-1] - cpu[0]) / len(later) * 1000,
        "Memory (MiB)": max(memory),
    }


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--case", action="append", choices=CASES, help="may be repeated; all of them by default")
    options = arguments.parse_args()
    results = {CASES[name]: asyncio.run(measure(CASES[name], options.state)) for name in options.case or CASES}
    print(table(["Story", *COLUMNS], ([str(case), *map(got.get, COLUMNS)] for case, got in results.items())))


if __name__ == "__main__":
    main()
