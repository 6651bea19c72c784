"""The delay that a bot adds to its model's own time, measured from outside its process.

    python -m benchmarks.turns [--peer COMMAND] [--load 20] [--json FILE]

Discord and the model are loopback fakes. Discord's rate limits are on, and an API call takes a 50 ms round trip. The
model takes 300 ms to its first token, then gives 250 tokens at 50 a second. In each round a player posts in every
thread at the same moment. Each load gets a new process with no state, and one unmeasured turn to warm it up.

A peer is any discord.py bot that answers when it is mentioned or replied to. Its command finds the fakes through
DISCORD_TOKEN, OPENAI_BASE_URL and OPENAI_API_KEY.
"""

import argparse
import asyncio
import itertools
import json
import math
import os
import re
import shlex
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tests.fakes.discord import RATE_LIMITS, WEBHOOK_CAP, Channel, FakeDiscord, Member, Message, Thread, Unanswered
from tests.fakes.model import Call, FakeModel
from tests.fakes.process import BotProcess

ROUND_TRIP = 0.05
FIRST_TOKEN = 0.3
TOKENS = 250
TOKENS_PER_SECOND = 50
PAUSE = 1.5  # between rounds
LOST_AFTER = 60
COMMAND_EVERY = 0.2
PROSE = "rain runs off the roof while the ferryman counts his coins and will not meet your eye."

Figures = dict[str, float]


@dataclass(frozen=True)
class Load:
    threads: int
    channels: int
    rounds: int
    capped: bool = False
    with_commands: bool = False

    def __str__(self) -> str:
        cap = ", 30 webhook sends a minute" if self.capped else ""
        return f"Threads: {self.threads}, channels: {self.channels}{cap}"


LOADS = {
    "1": Load(threads=1, channels=1, rounds=5),
    "20": Load(threads=20, channels=1, rounds=3),
    "100": Load(threads=100, channels=10, rounds=2, with_commands=True),
    "capped": Load(threads=20, channels=1, rounds=3, capped=True),
}


@dataclass(frozen=True)
class Seat:
    player: Member
    thread: Thread


@dataclass(frozen=True)
class Threadbard:
    command: Sequence[str] = (sys.executable, "-m", "bot.cli.main")
    name: str = "Threadbard"
    probe: str | None = "session info"  # the command whose acknowledgement is timed

    def environment(self, model: FakeModel, state: str) -> dict[str, str]:
        settings = {"MODEL": "openai/paced", "API_BASE": model.url, "API_KEY": "unused", "STATE_DIR": state}
        return {f"THREADBARD_{name}": value for name, value in settings.items()}

    async def open(self, discord: FakeDiscord, player: Member, channel: Channel) -> Thread:
        known = len(channel.threads)
        await player.slash(channel, "session new", character="Narrator")
        return await discord.until(lambda: channel.threads[known])

    async def post(self, discord: FakeDiscord, seat: Seat, text: str) -> Message:
        return await seat.player.say(seat.thread, text)


@dataclass(frozen=True)
class Peer:
    command: Sequence[str]
    name: str = "Peer"
    probe: str | None = None

    def environment(self, model: FakeModel, state: str) -> dict[str, str]:
        return {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "unused"}

    async def open(self, discord: FakeDiscord, player: Member, channel: Channel) -> Thread:
        # A private thread has no starting message that a bot might spend a call on.
        return await player.open_thread(channel, private=True)

    async def post(self, discord: FakeDiscord, seat: Seat, text: str) -> Message:
        latest = next((each for each in reversed(seat.thread.messages) if each.author is discord.bot), None)
        return await seat.player.say(seat.thread, f"{discord.bot.mention} {text}", reply_to=latest)


@dataclass(frozen=True)
class Timing:
    """Seconds, without the model's own."""

    first_text: float
    whole_reply: float
    standstill: float
    by_webhook: bool


@dataclass
class Turn:
    post: Message | None = None
    calls: dict[int, Call] = field(default_factory=dict)  # by the number in their first and last words

    def timing(self) -> Timing | None:
        """None until the last word of a reply is on screen."""
        assert self.post
        replies = [message for message in self.post.channel.log.values() if message.id > self.post.id]
        for number, call in self.calls.items():
            if call.last_token and (ending := next((each for each in replies if f"End{number}." in each.text), None)):
                return self._timed(number, call, replies, by_webhook=bool(ending.webhook))
        return None

    def _timed(self, number: int, call: Call, replies: list[Message], by_webhook: bool) -> Timing:
        assert self.post
        # An edit that repeats a text does not end a standstill.
        shown: dict[str, float] = {}
        for version in sorted((version for each in replies for version in each.versions), key=lambda v: v.at):
            shown.setdefault(version.text, version.at)
        first, whole = (
            min(at for text, at in shown.items() if word in text) for word in (f"Start{number}", f"End{number}.")
        )
        growth = [at for at in shown.values() if first <= at <= whole]
        posted = self.post.versions[0].at
        return Timing(
            first_text=first - posted - (call.first_token - call.arrival),
            whole_reply=whole - posted - (call.last_token - call.arrival),
            standstill=max((later - earlier for earlier, later in itertools.pairwise(growth)), default=0),
            by_webhook=by_webhook,
        )


def _plain_words(count: int) -> Iterable[str]:
    return itertools.islice(itertools.cycle(PROSE.split()), count)


class Table:
    """Plays rounds against one bot. Numbers in the posts and replies tie each post to its call and its text."""

    def __init__(
        self,
        bot: Threadbard | Peer,
        discord: FakeDiscord,
        model: FakeModel,
        reply: Callable[[int], Iterable[str]] = _plain_words,
    ) -> None:
        """`reply` makes up so many words."""
        self.bot, self.discord, self.model = bot, discord, model
        self._reply = reply
        self.turns: list[Turn] = []
        model.respond = self._respond

    def _respond(self, call: Call) -> str:
        number = len(self.model.calls)
        if seen := re.findall(r"\bDoor(\d+)\b", call.prompt):
            self.turns[max(map(int, seen))].calls[number] = call
        words = self._reply(TOKENS - 2)
        return " ".join([f"Start{number}", *words, f"End{number}."])

    async def seat(self, load: Load) -> list[Seat]:
        server = self.discord.server()
        channels = [server.channel(f"hall-{number}") for number in range(load.channels)]
        seats = []
        for number, channel in zip(range(load.threads), itertools.cycle(channels)):
            player = server.member(f"Player {number}")
            seats.append(Seat(player, await self.bot.open(self.discord, player, channel)))
        await self.discord.quiet(2.5)  # longer than a webhook's rate limit
        return seats

    async def play(self, seats: Sequence[Seat]) -> list[Timing | None]:
        """One round. None stands for a lost turn."""
        turns = await asyncio.gather(*map(self._post, seats))
        waiting, deadline = turns, time.monotonic() + LOST_AFTER
        while waiting and time.monotonic() < deadline:
            await asyncio.sleep(0.25)  # the times are on record, so looking more often would only cost CPU
            waiting = [turn for turn in waiting if not turn.timing()]
        timings = [turn.timing() for turn in turns]
        await asyncio.sleep(PAUSE)
        return timings

    async def _post(self, seat: Seat) -> Turn:
        turn, number = Turn(), len(self.turns)
        self.turns.append(turn)
        turn.post = await self.bot.post(self.discord, seat, f"I shake off my cloak and knock at Door{number}.")
        return turn

    async def acknowledgements(self, seats: Sequence[Seat], until: asyncio.Task[object]) -> list[float]:
        """Commands go out by the clock, so that a slow answer cannot thin out the sample."""
        commands = []
        for seat in itertools.cycle(seats):
            if until.done():
                break
            commands.append(asyncio.create_task(self._acknowledgement(seat)))
            await asyncio.sleep(COMMAND_EVERY)
        return await asyncio.gather(*commands)

    async def _acknowledgement(self, seat: Seat) -> float:
        try:
            return float((await seat.player.slash(seat.thread, self.bot.probe)).answered_after)
        except (Unanswered, TimeoutError):
            return math.inf


async def measure(bot: Threadbard | Peer, load: Load) -> Figures:
    limits = RATE_LIMITS | (WEBHOOK_CAP if load.capped else {})
    with tempfile.TemporaryDirectory() as state:
        async with (
            FakeDiscord(limits=limits, round_trip=ROUND_TRIP) as discord,
            FakeModel(first_token=FIRST_TOKEN, tokens_per_second=TOKENS_PER_SECOND) as model,
            BotProcess(discord, bot.command, env=bot.environment(model, state)) as process,
        ):
            table = Table(bot, discord, model)
            seats = await table.seat(load)
            if not all(await table.play(seats[:1])):
                raise RuntimeError(f"{bot.name} does not answer.\n{discord.describe()}\n{process.output}")
            figures = await under_load(table, seats, load, process)
            refusals = Counter(f"{call.route or call.line}: {call.reason}" for call in discord.refused)
            for problem, count in (refusals + Counter(f"blocked: {host}" for host in process.blocked)).items():
                print(f"{bot.name}, set-up included: {count} x {problem}", file=sys.stderr)
            return figures


async def under_load(table: Table, seats: Sequence[Seat], load: Load, process: BotProcess) -> Figures:
    memory = []

    async def rounds() -> list[Timing | None]:
        played = []
        for _ in range(load.rounds):
            played += await table.play(seats)
            memory.append(process.rss_mib)
        return played

    began, cpu, own_cpu = time.monotonic(), process.cpu_seconds, time.process_time()
    playing = asyncio.create_task(rounds())
    answers = await table.acknowledgements(seats, playing) if load.with_commands and table.bot.probe else []
    played = await playing
    done = [timing for timing in played if timing]
    figures: Figures = {"Turns": len(played), "Lost turns": len(played) - len(done)}
    figures["429s"] = sum(call.status == 429 and call.at > began for call in table.discord.calls)
    if done:
        first, whole = [each.first_text for each in done], [each.whole_reply for each in done]
        for name, delays in (("first text", first), ("whole reply", whole)):
            figures[f"To {name}, median (ms)"] = statistics.median(delays) * 1000
            figures[f"To {name}, p95 (ms)"] = percentile(delays, 95) * 1000
        figures["Longest standstill (ms)"] = max(each.standstill for each in done) * 1000
        figures["Replies by webhook"] = sum(each.by_webhook for each in done)
    if answers:
        figures["Commands"] = len(answers)
        figures["To acknowledge a command, p99 (ms)"] = percentile(answers, 99) * 1000
    return figures | {
        "CPU a turn (ms)": (process.cpu_seconds - cpu) / len(played) * 1000,
        "Memory (MiB)": max(memory),
        "The fakes' use of a core (%)": (time.process_time() - own_cpu) / (time.monotonic() - began) * 100,
        "Load average (% of a core)": os.getloadavg()[0] * 100,
    }


def percentile(values: Sequence[float], rank: int) -> float:
    """By nearest rank, so it is always a value that was measured."""
    return sorted(values)[math.ceil(len(values) * rank / 100) - 1]


def markdown(load: Load, results: dict[str, Figures]) -> str:
    compared = len(results) == 2
    rows = [[str(load), *results, *["Ratio"] * compared]]
    rows.append(["---"] * len(rows[0]))
    for name in dict.fromkeys(itertools.chain(*results.values())):
        values = [figures.get(name) for figures in results.values()]
        rows.append([name, *("" if value is None else f"{value:,.0f}" for value in values)])
        if compared:
            ours, theirs = values
            rows[-1].append(f"{ours / theirs:.2f}" if ours and theirs and name.endswith(("(ms)", "(MiB)")) else "")
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--peer", type=shlex.split, metavar="COMMAND", help="another bot to measure in the same run")
    parser.add_argument("--peer-only", action="store_true", help="leave Threadbard out")
    parser.add_argument("--load", action="append", choices=LOADS, help="may be repeated; all of them by default")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the figures here")
    options = parser.parse_args()
    if options.peer_only and not options.peer:
        parser.error("--peer-only needs --peer")
    bots: list[Threadbard | Peer] = [] if options.peer_only else [Threadbard()]
    bots += [Peer(options.peer)] if options.peer else []
    results = {}
    for name in options.load or LOADS:
        results[name] = {bot.name: asyncio.run(measure(bot, LOADS[name])) for bot in bots}
        print(markdown(LOADS[name], results[name]), flush=True)
        if options.json:
            options.json.write_text(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
