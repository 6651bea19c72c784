"""The delay of a turn when a hundred long stories are played at the same moment, beside a peer's for young ones.

    python -m benchmarks.long_turns [--state DIR] [--peer COMMAND]

The fakes and the figures are those of `benchmarks.turns` at 100 threads. But each story has 500 messages, with its
summaries, journal and vectors, and each post has 100 words. The first round comes straight after a start, so it reads
every thread's history from Discord, and every story from disk.
"""

import asyncio
import shlex
from dataclasses import dataclass, field, replace
from pathlib import Path

from benchmarks import turns
from benchmarks.archive import TABLE_MESSAGES, copy_of
from benchmarks.bench import POST_WORDS, Bench, parser
from benchmarks.prose import Prose
from benchmarks.turns import Figures, Peer, Seat, Table, Threadbard
from tests.fakes.discord import RATE_LIMITS, FakeDiscord, Message
from tests.fakes.model import FakeModel

LOAD = replace(turns.LOADS["100"], with_commands=False)


@dataclass(frozen=True)
class LongPosts(Threadbard):
    prose: Prose = field(default_factory=lambda: Prose("posts"))

    async def post(self, discord: FakeDiscord, seat: Seat, text: str) -> Message:
        return await super().post(discord, seat, f"{self.prose.text(POST_WORDS - len(text.split()))} {text}")


async def measure(kept: Path) -> dict[str, Figures]:
    async with (
        copy_of(kept) as (state, contents),
        FakeDiscord(limits=RATE_LIMITS, round_trip=turns.ROUND_TRIP) as discord,
        FakeModel(first_token=turns.FIRST_TOKEN, tokens_per_second=turns.TOKENS_PER_SECOND) as model,
    ):
        bench = Bench(discord, model, state)
        seats = await bench.seat({discord.server(): contents[str(TABLE_MESSAGES)]})
        table = Table(LongPosts(), discord, model, reply=lambda words: bench.prose.text(words).split())
        async with bench.process:
            await discord.quiet(2.5)
            first = await turns.under_load(table, seats, replace(LOAD, rounds=1), bench.process)
            later = await turns.under_load(table, seats, LOAD, bench.process)
            return {"After a start": first, "Later": later | {"Turns without vectors, in all": bench.fallbacks}}


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--peer", type=shlex.split, metavar="COMMAND", help="another bot to measure in the same run")
    options = arguments.parse_args()
    ours = asyncio.run(measure(options.state))
    theirs = {"Peer": asyncio.run(turns.measure(Peer(options.peer), LOAD))} if options.peer else {}
    for name, figures in ours.items():
        print(turns.markdown(LOAD, {name: figures} | theirs))


if __name__ == "__main__":
    main()
