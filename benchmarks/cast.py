"""What a cast costs beside a lone character.

    python -m benchmarks.cast [--case prefix]

The real engine plays at the default settings against a loopback model, with the prose of `benchmarks.prompts`.

Prefix: three characters take turns for 300 posts, each of which calls one of them. A prompt's share is the start that
it has in common with that character's prompt before. The figure is the mean, compactions included.

Wait: the time from a post to the model's first request, recall included. The same 400 messages are imported twice, and
one of the stories gets two more characters. Both then get the same 60 posts, each calling two of the three, in an
order that alternates, so that the machine's load falls on both alike. The lone character also replies a second time,
so that the stories stay equally long.

Absences: 1,000 medium turns with a lone character, and with three. Of those, one leaves or comes back every two to five
turns. Each post calls someone who is present. Calls and tokens are all that the model was sent.
"""

import argparse
import asyncio
import itertools
import time
from collections.abc import Sequence
from random import Random
from statistics import mean, median

from benchmarks.bench import table
from benchmarks.prompts import (
    CHARACTER,
    MEDIUM,
    QUICK_EMBEDDER,
    SHORT,
    Author,
    imported,
    playing,
    prefix_share,
)
from benchmarks.turns import percentile
from bot.llm.tokens import count_tokens
from bot.records import Session
from bot.story.sessions.lifecycle import SessionOptions
from tests.fakes.model import Call
from tests.story.casts import Table
from tests.story.game import Game, actor

CAST = (CHARACTER, "Dorcas Umbel", "Ambassador Gudgeon")
PREFIX_TURNS = 300
WAIT_MESSAGES, WAIT_TURNS = 400, 60
ABSENCE_TURNS = 1000
ABSENCE_COLUMNS = (
    "Story",
    "Exits and entrances",
    "Chapters",
    "Mean prompt",
    "Largest prompt",
    "Replies",
    "Other calls",
    "Tokens sent",
)


async def with_cast(game: Game, session: Session, cast: Sequence[str]) -> Table:
    """The session of the first of that cast, once the others have joined."""
    story = Table(game, session)
    for name in cast[1:]:
        await game.engine.cast.add(story.owner, name, story.show)
    return story


async def begun(game: Game, cast: Sequence[str]) -> Table:
    session = await game.enter(await game.engine.sessions.new(actor(), SessionOptions(cast[0])))
    return await with_cast(game, session, cast)


def calls_of(name: str, calls: Sequence[Call]) -> list[Call]:
    return [call for call in calls if call.prompt.startswith(f"You play {name}")]


async def measure_prefix() -> None:
    for mix in (SHORT, MEDIUM):
        author = Author(mix)
        async with playing(author) as game:
            story = await begun(game, CAST)
            await game.engine.setups.adjust(story.owner, length=mix.length)
            for name in itertools.islice(itertools.cycle(CAST), PREFIX_TURNS):
                await story.play(f"{name}, {author.about(mix.post)}")
        share = mean(prefix_share(calls_of(name, author.replies)) for name in CAST)
        print(f"{mix.length} ({mix.post} + {mix.reply} words): prefix {share:.1%}")


async def measure_wait() -> None:
    author = Author(MEDIUM)
    waits: dict[str, list[float]] = {"Alone": [], "First of three": []}
    async with playing(author) as game:
        alone = Table(game, await imported(game, Author(MEDIUM), WAIT_MESSAGES))
        cast = await with_cast(game, await imported(game, Author(MEDIUM), WAIT_MESSAGES), CAST)
        order = list(zip((alone, cast), waits.values(), strict=True))
        for _ in range(WAIT_TURNS):
            post = f"{CAST[0]}, {CAST[1]}, {author.about(MEDIUM.post)}"
            for story, seconds in order:
                replies, began = len(author.replies), time.monotonic()
                await story.play(post)
                seconds.append(author.replies[replies].arrival - began)
            await game.engine.replies.go(alone.owner)
            await game.settled(alone.session)
            order.reverse()
    rows = [(name, median(seconds) * 1000, percentile(seconds, 95) * 1000) for name, seconds in waits.items()]
    print(table(["Speaker", "Median (ms)", "p95 (ms)"], rows))


async def measure_absences() -> None:
    rows = [("Alone", *await _play_with_absences(CAST[:1])), ("Three", *await _play_with_absences(CAST))]
    print(table(ABSENCE_COLUMNS, rows))


async def _play_with_absences(cast: Sequence[str]) -> list[float]:
    """The figures of ABSENCE_COLUMNS. The last of a cast is the one who comes and goes."""
    author, chance = Author(MEDIUM), Random(0)
    async with playing(author, QUICK_EMBEDDER) as game:
        story = await begun(game, cast)
        present, moves, next_move = cast, 0, 0
        for turn in range(ABSENCE_TURNS):
            if len(cast) > 1 and turn == next_move:
                if present == cast:
                    await story.leave(cast[-1])
                    present = cast[:-1]
                else:
                    await story.enter(cast[-1])
                    present = cast
                moves += 1
                next_move += chance.randint(2, 5)
            await story.play(f"{chance.choice(present)}, {author.about(MEDIUM.post)}")
        chapters = sum(not chapter.is_overview for chapter in (await story.story()).chapters)
    prompts = [count_tokens(call.prompt) for call in author.replies]
    others = [count_tokens(call.prompt) for call in (*author.summaries, *author.journals)]
    return [moves, chapters, mean(prompts), max(prompts), len(prompts), len(others), sum(prompts) + sum(others)]


CASES = {"prefix": measure_prefix, "wait": measure_wait, "absences": measure_absences}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--case", action="append", choices=CASES, help="may be repeated; all of them by default")
    for name in parser.parse_args().case or CASES:
        asyncio.run(CASES[name]())


if __name__ == "__main__":
    main()
