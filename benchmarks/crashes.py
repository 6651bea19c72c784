"""What `kill -9` does to the stories: nothing, if this passes.

    python -m benchmarks.crashes [--kills 100] [--seed 1]

The bot is a real process, and Discord and the model are loopback fakes. Solo play, a cast's replies to a game
master, compaction with its journal, import and erasure take turns, each on a new server. Every activity is timed once
undisturbed, and then killed at a seeded random share of that time. The bot is started again, and what it has stored is
compared with what Discord shows.
"""

import argparse
import asyncio
import random
import sys
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bot.memory.vectors.integrity import SEAL
from bot.tasks import cancel
from tests.fakes.discord import FakeDiscord, Message, Thread
from tests.fakes.model import Call, FakeModel
from tests.fakes.process import BotProcess
from tests.faults.outside import chat, column, database, environment, replied, voyages
from tests.faults.phoenix import Phoenix

ROUND_TRIP = 0.02
TOKENS_PER_SECOND = 500
CONTEXT_TOKENS = 6000
END = "End."  # of all that the model writes
REPLY = "Rain runs off the roof while the ferryman counts his coins. " * 40 + END  # takes two messages
SUMMARY = "Ada and Alice sailed on. " * 25 + END  # it names the players, as a summary must
JOURNAL = "Ada | is at sea | 1"


def respond(call: Call) -> str:
    if "subject | fact | number" in call.prompt:
        return JOURNAL
    return REPLY if "I knock" in call.messages[-1]["content"] else SUMMARY


class Trial:
    """One activity on a server of its own."""

    def __init__(self, discord: FakeDiscord, state: Path) -> None:
        self.discord, self.state = discord, state
        self.server = discord.server()
        self.hall = self.server.channel("hall")
        self.alice, self.bob = self.server.member("Alice"), self.server.member("Bob")

    async def prepare(self) -> None:
        """Undisturbed."""

    async def act(self) -> None:
        """What is killed."""
        raise NotImplementedError

    async def survey(self) -> str:
        """How far it had come, while the bot is dead."""
        raise NotImplementedError

    async def check(self) -> None:
        """Once the bot is back."""
        raise NotImplementedError

    def stored(self, query: str) -> list:
        return column(database(self.state, self.server), query)

    def texts(self, where: str = "true") -> list[str]:
        return self.stored(f"SELECT text FROM messages WHERE {where} ORDER BY id")

    async def open(self) -> Thread:
        await self.alice.slash(self.hall, "session new", character="Narrator")
        return self.hall.threads[-1]

    async def summarised(self) -> None:
        query = "SELECT text FROM derived WHERE kind = 'chapter'"
        summaries = await self.discord.until(lambda: all(found := self.stored(query)) and found)
        assert all(summary.endswith(END) for summary in summaries), "a summary is cut short"

    async def replied(self, post: Message) -> None:
        assert (await replied(self.discord, post)).text.endswith(END)


class Play(Trial):
    """Two posts, one of them in mid-reply, and a reroll."""

    async def prepare(self) -> None:
        self.thread = await self.open()

    async def act(self) -> None:
        thread = self.thread
        await self.alice.say(thread, "I knock at the door.")
        await self.discord.until(lambda: "Stop" in thread.last.buttons or self.is_answered())
        await self.alice.say(thread, "I knock again.")
        await self.discord.until(self.is_answered)
        await self.alice.click(thread.last, "Reroll")
        await self.discord.until(lambda: "Previous" in thread.last.buttons)

    async def survey(self) -> str:
        tasks = self.stored("SELECT task FROM drafts")
        self.was_writing = any(tasks)
        if len(self.posts()) > len(self.texts("role = 'player'")):
            return "a post was not saved yet"
        if tasks:
            return f"writing ({tasks[0]})" if self.was_writing else "a reply was saved, but not shown yet"
        return "between replies"

    async def check(self) -> None:
        if self.was_writing:
            [notice] = await self.discord.until(lambda: [m for m in self.thread.messages if "Retry" in m.buttons])
            assert "interrupted" in notice.text
            await self.alice.slash(self.thread, "session info")  # waits until the bot has caught up
            await self.discord.until(self.is_idle)
            was_answered = self.is_answered()
            retried = await self.alice.click(notice, "Retry")
            if not was_answered:
                await self.discord.until(lambda: notice.deleted, what=f"the retry: {retried}")
            await self.discord.until(lambda: notice.deleted or retried.text)
            await self.alice.slash(self.thread, "session info")
        await self.discord.until(self.is_answered)
        await self.discord.until(lambda: self.is_idle() and self.shows_the_story())
        assert self.texts("role = 'player'") == self.posts(), "posts are lost, doubled or out of order"
        assert set(self.texts("role = 'character'")[1:]) == {REPLY}, "half a reply is in the story"

    def posts(self) -> list[str]:
        return [message.text for message in self.thread.messages if message.author is self.alice]

    def is_idle(self) -> bool:
        return not self.stored("SELECT 1 FROM drafts UNION SELECT 1 FROM sessions WHERE asked_by IS NOT NULL")

    def is_answered(self) -> bool:
        return self.is_idle() and self.texts("role = 'player'") == self.posts() and self.texts()[-1] == REPLY

    def shows_the_story(self) -> bool:
        shown = [message for message in self.thread.messages if message.webhook]
        is_same = " ".join(m.text for m in shown).split() == " ".join(self.texts("role = 'character'")).split()
        return is_same and "Reroll" in shown[-1].buttons and not any("Stop" in m.buttons for m in shown)


class CastPlay(Play):
    """A game master's post that two characters answer, one after the other."""

    SPEAKERS = ("Pannikin", "Dorcas Umbel")

    async def prepare(self) -> None:
        self.thread = await self.open()
        await self.alice.slash(self.thread, "session players add", member=self.alice, role="gm")
        for name in self.SPEAKERS:
            await self.alice.slash(self.thread, "cast add", name=name)
        await self.discord.until(lambda: len(self.stored("SELECT 1 FROM anchors")) > len(self.SPEAKERS))

    async def act(self) -> None:
        await self.alice.say(self.thread, "Pannikin and Dorcas, I knock.")
        await self.discord.until(self.is_answered)

    async def survey(self) -> str:
        tasks = self.stored("SELECT task FROM drafts")
        self.was_writing = any(tasks)
        doing = "writing" if self.was_writing else "showing" if tasks else "idle"
        return f"{doing}, with {len(self.speakers())} of {len(self.SPEAKERS)} replies saved"

    async def check(self) -> None:
        if self.was_writing:
            [notice] = await self.discord.until(lambda: [m for m in self.thread.messages if "Retry" in m.buttons])
            await self.alice.click(notice, "Retry")
        if self.posts():
            await self.discord.until(lambda: self.is_answered() and self.shows_the_story())
            assert self.texts("role = 'narration'") == self.posts(), "the post is lost or doubled"

    def speakers(self) -> tuple[str, ...]:
        return tuple(self.stored("SELECT speaker FROM messages WHERE role = 'character' AND state = 'live'")[1:])

    def is_answered(self) -> bool:
        return self.is_idle() and self.speakers() == self.SPEAKERS


class Compaction(Trial):
    """`/compact`, and the journal and the vectors that follow it."""

    LINES = ("I bury the lantern under the quince.", *voyages(39))

    async def prepare(self) -> None:
        await self.alice.slash(self.hall, "session import", file=chat(self.LINES))
        self.thread = self.hall.threads[0]

    async def act(self) -> None:
        await self.alice.slash(self.thread, "compact")
        await self.discord.until(self.is_indexed)

    async def survey(self) -> str:
        self.was_saved = bool(self.stored("SELECT 1 FROM derived WHERE kind = 'chapter'"))
        return "the summary was saved" if self.was_saved else "no summary yet"

    async def check(self) -> None:
        if not self.was_saved:
            await self.alice.slash(self.thread, "compact")
        await self.summarised()
        assert self.texts() == list(self.LINES), "the originals have changed"
        assert len(self.stored("SELECT 1 FROM derived WHERE kind = 'chapter'")) == 1, "the chapter is doubled"
        assert "quince" in (await self.alice.slash(self.thread, "memory search", query="lantern")).text
        await self.replied(await self.alice.say(self.thread, "Where is the lantern?"))
        await self.discord.until(self.is_indexed)
        [lines] = await self.discord.until(lambda: self.stored("SELECT text FROM derived WHERE kind = 'journal'"))
        assert lines.count("is at sea") == 1, "the journal's line is lost or doubled"

    def is_indexed(self) -> bool:
        return any((self.state / "vectors" / str(self.server.id)).glob(f"*/{SEAL}"))


class Import(Trial):
    LINES = tuple(voyages(400))
    PARTIAL = "SELECT 1 FROM sessions WHERE is_partial"

    async def act(self) -> None:
        await self.alice.slash(self.hall, "session import", file=chat(self.LINES))
        await self.summarised()

    async def survey(self) -> str:
        if self.stored(self.PARTIAL):
            return "partial, and out of sight"
        threads = self.stored("SELECT thread FROM sessions")
        return "absent" if not threads else "whole" if any(threads) else "whole, with no thread yet"

    async def check(self) -> None:
        await self.discord.until(lambda: not self.stored(self.PARTIAL))
        if not (sessions := self.stored("SELECT id FROM sessions")):
            assert not self.texts(), "messages without a session"
            assert not self.hall.threads, "a thread without a session"
            return
        assert self.texts() == list(self.LINES), "the import is not whole"
        await self.alice.slash(self.hall, "session continue", id=sessions[0])
        await self.replied(await self.alice.say(self.hall.threads[-1], "We sail on."))
        await self.summarised()


class Erasure(Trial):
    """Of a member who has a summarised and indexed story of their own, and a post in another's."""

    async def prepare(self) -> None:
        self.marker = f"marker{self.server.id}"
        self.thread = await self.open()
        await self.replied(await self.bob.say(self.thread, f"I whisper {self.marker}."))
        await self.bob.slash(self.hall, "session import", file=chat(voyages(40, self.marker)))
        await self.bob.slash(self.hall.threads[-1], "compact")
        await self.discord.until(self.vectors)
        self.before, self.kept = self.texts(), self.texts(f"author IS NOT {self.bob.id}")
        self.asked = await self.bob.slash(self.hall, "privacy erase")

    async def act(self) -> None:
        assert "Deleted for good" in (await self.bob.click(self.asked, "Confirm")).text

    async def survey(self) -> str:
        self.had_begun = self.texts() != self.before
        if not self.had_begun:
            return "not begun"
        return "begun" if self.traces() or self.stored("SELECT 1 FROM tombstones") else "finished"

    async def check(self) -> None:
        if not self.had_begun:
            assert not any("Deleted" in message.text for message in self.hall.log.values()), "it was reported as done"
            await self.bob.click(await self.bob.slash(self.hall, "privacy erase"), "Confirm")
        await self.discord.until(lambda: self.texts() == self.kept and not self.stored("SELECT 1 FROM tombstones"))
        assert not self.traces(), f"left on the disk: {self.traces()}"
        await self.replied(await self.alice.say(self.thread, "I go on alone."))

    def vectors(self) -> list[Path]:
        return list((self.state / "vectors" / str(self.server.id)).glob("*"))

    def traces(self) -> list[Path]:
        files = [path for path in self.state.glob(f"**/{self.server.id}*") if path.is_file()]
        return self.vectors() + [path for path in files if self.marker.encode() in path.read_bytes()]


TRIALS = (Play, CastPlay, Compaction, Import, Erasure)


@dataclass
class Result:
    moments: Counter[str] = field(default_factory=Counter)  # at which the kills came
    failures: list[str] = field(default_factory=list)


async def crash(kills: int, seed: int, state: Path, tell: Callable[[str], object] = lambda line: None) -> Result:
    chance, result = random.Random(seed), Result()
    async with (
        FakeDiscord(round_trip=ROUND_TRIP) as discord,
        FakeModel(first_token=0.05, tokens_per_second=TOKENS_PER_SECOND) as model,
        Phoenix(discord, environment(model, state, context_tokens=CONTEXT_TOKENS, daily_tokens=0)) as bot,
    ):
        model.respond, discord.answer_within = respond, 15  # a busy machine is not what is tried here
        durations = {kind: await _duration(kind(discord, state)) for kind in TRIALS}
        for number in range(kills):
            kind = TRIALS[number % len(TRIALS)]
            trial, delay = kind(discord, state), chance.random() * durations[kind]
            moment = f"{kind.__name__}: {await _kill(bot, trial, delay)}"
            result.moments[moment] += 1
            tell(line := f"Kill {number + 1}, after {delay:.2f} s. {moment}")
            try:
                await trial.check()
                assert trial.stored("PRAGMA integrity_check") in ([], ["ok"])
            except (AssertionError, TimeoutError):
                result.failures.append(f"{line}\n{traceback.format_exc(limit=2)}")
                tell(result.failures[-1])
        result.failures += _complaints(bot)
    return result


async def _duration(trial: Trial) -> float:
    await trial.prepare()
    began = time.monotonic()
    await trial.act()
    return time.monotonic() - began


async def _kill(bot: Phoenix, trial: Trial, delay: float) -> str:
    await trial.prepare()
    acting = asyncio.create_task(trial.act())
    await asyncio.sleep(delay)
    await bot.crash()
    await cancel(acting)
    await asyncio.sleep(ROUND_TRIP)  # calls that were on their way still arrive
    moment = await trial.survey()
    await bot.rise()
    return moment


def _complaints(bot: BotProcess) -> list[str]:
    return [f"The log has errors:\n{bot.output}"] * (" ERROR " in bot.output) + [f"Tried {h}" for h in bot.blocked]


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args(arguments)
    with tempfile.TemporaryDirectory() as state:
        result = asyncio.run(crash(options.kills, options.seed, Path(state), lambda line: print(line, file=sys.stderr)))
    for moment, count in sorted(result.moments.items()):
        print(f"{count:4}  {moment}")
    print(*result.failures, f"{len(result.failures)} failures in {options.kills} kills.", sep="\n")
    return bool(result.failures)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
