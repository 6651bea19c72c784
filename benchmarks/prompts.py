"""How prompts behave as a story grows: what stays the same, how large they get, and what an import's summaries cost.

    python -m benchmarks.prompts [--turns 300] [--messages 5000]

The real engine plays at the default settings, with the local embedder, against a loopback model. Posts and replies are
seeded, made-up prose whose people, places and things keep coming back, so recall has something to find on most turns.
Every summary is as long as its request allows. Background work ends before the next post, as between human turns.

Prefix: a prompt is its turns' roles and texts in UTF-8. Its share is the length of the start that it has in common with
the prompt before, over its own length. The figure is the mean over all turns but the first, compactions included.

Size: the prompt's tokens by `bot.llm.tokens`, at turn 100 of the medium story and, after an import of 4,999 such
turns, at turn 5,000. The budget is the context less the room for the reply.

Import: the calls and tokens that it takes to summarise a chat of medium posts and replies that has no chapters.
"""

import argparse
import asyncio
import re
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import mean

from benchmarks.prose import JOURNAL_LINES
from bot.library.formats.story_file import Line, StoryFile
from bot.llm.tokens import count_tokens
from bot.records import Length, Role, Session
from bot.settings import LOCAL_EMBEDDER, Settings
from bot.story.frontend import Compacted
from bot.story.prompt.templates import templates
from bot.story.sessions.lifecycle import SessionOptions
from tests.fakes.model import Call, FakeModel
from tests.story.game import ALICE, Game, actor
from tests.story.prompt.prefixes import prefix_share

CHARACTER = "Pannikin"
LATE_TURN = 5000
QUICK_EMBEDDER = "openai/fake-embedder"  # for imports, whose figures do not depend on the vectors
RECALLED = templates().recalled.partition("\n")[0]

SYLLABLES = "bar wen tol mir ash dun ket lor fen ric hal ost"
THINGS = "lantern ledger compass rope key letter flask dagger map ring bell cloak purse banner kettle saddle"
QUALITIES = "silver broken heavy stolen faded narrow bitter ancient crooked borrowed painted hollow"
DEEDS = "carries hides mends sells studies drops guards remembers trades buries finds doubts"
SENTENCES = (
    "{person} {deed} the {quality} {thing} on the way to {place}, and says nothing about it.",
    "Nobody in {place} has seen a {quality} {thing} since the night that {person} left.",
    "The wind turns cold, and for a while there is only the {quality} {thing} to look at.",
    '"I would not ask {person} about the {thing}," says a voice from the back of the room.',
    "By evening {person} {deed} a {thing}, though it is too {quality} to be of much use.",
)


@dataclass(frozen=True, slots=True)
class Mix:
    length: Length
    post: int  # words, give or take half
    reply: int


SHORT, MEDIUM, LONG = Mix(Length.SHORT, 15, 60), Mix(Length.MEDIUM, 50, 160), Mix(Length.LONG, 150, 400)


class Author:
    """Writes the posts, and answers as the model."""

    def __init__(self, mix: Mix) -> None:
        self.mix = mix
        self.replies: list[Call] = []
        self.summaries: list[Call] = []
        self.journals: list[Call] = []
        self._random = Random(0)
        names = [(first + last).title() for first in SYLLABLES.split() for last in SYLLABLES.split()]
        self._words = {"person": names[::2], "place": names[1::2]}
        self._words |= {"thing": THINGS.split(), "quality": QUALITIES.split(), "deed": DEEDS.split()}

    def about(self, words: int) -> str:
        return self._prose(round(words * self._random.uniform(0.5, 1.5)))

    def respond(self, call: Call) -> str:
        if call.messages[0]["content"].startswith(templates().summariser):
            self.summaries.append(call)
            return self._prose(int(re.findall(r"(\d+) words", call.prompt)[-1]))
        if call.messages[0]["content"].startswith(templates().journal.keeper):
            self.journals.append(call)
            return self._journal_lines(call.prompt)
        self.replies.append(call)
        return self.about(self.mix.reply)

    def chat(self, messages: int) -> StoryFile:
        seats = (Role.PLAYER, "Alice", self.mix.post), (Role.CHARACTER, CHARACTER, self.mix.reply)
        turns = (seats[number % 2] for number in range(messages))
        lines = tuple(Line(role=role, speaker=name, text=self.about(words)) for role, name, words in turns)
        return StoryFile(character_name=CHARACTER, lines=lines)

    def _journal_lines(self, request: str) -> str:
        """A line for each message in which someone takes a thing somewhere."""
        found = re.findall(r"^(\d+)\. .*?(\w+) (\w+ the \w+ \w+ on the way to \w+)", request, re.MULTILINE)
        lines = [f"{person} | {person} {deed}. | {number}" for number, person, deed in found]
        return "\n".join(lines[:JOURNAL_LINES]) or "Nothing."

    def _prose(self, length: int) -> str:
        words: list[str] = []
        while len(words) < length:
            picked = {kind: self._random.choice(choices) for kind, choices in self._words.items()}
            words += self._random.choice(SENTENCES).format(**picked).split()
        return " ".join(words[:length])


@asynccontextmanager
async def playing(author: Author, embedder: str = LOCAL_EMBEDDER) -> AsyncIterator[Game]:
    with tempfile.TemporaryDirectory() as folder:
        async with FakeModel() as model:
            model.respond = author.respond
            values = {
                "embedding_model": embedder,
                "model": "openai/fake",
                "api_base": model.url,
                "state_dir": Path(folder),
            }
            async with Game(Settings(**values, daily_tokens=0, member_daily_replies=0)) as game:
                yield game


def size(call: Call, settings: Settings) -> str:
    return f"{count_tokens(call.prompt):,} of {settings.context_tokens - call.body['max_tokens']:,} tokens"


async def measure_prefix(mix: Mix, turns: int) -> None:
    async with playing(author := Author(mix)) as game:
        session = await game.enter(await game.engine.sessions.new(actor(), SessionOptions(CHARACTER)))
        await game.engine.setups.adjust(actor(ALICE, session), length=mix.length)
        for _ in range(turns):
            await game.play(session, author.about(mix.post))
    compactions = sum(isinstance(notice, Compacted) for notice in game.frontend.notices)
    recalled = [call.messages[-1]["content"].partition(RECALLED)[2].partition("]")[0] for call in author.replies]
    print(
        f"{mix.length} ({mix.post} + {mix.reply} words): prefix {prefix_share(author.replies):.1%}, "
        f"{compactions} compactions, recall on {sum(map(bool, recalled))} of {turns} turns "
        f"at {mean(map(count_tokens, filter(None, recalled))) if any(recalled) else 0:.0f} tokens"
    )
    if mix is MEDIUM and turns >= 100:
        print(f"turn 100: {size(author.replies[99], game.settings)}")


async def imported(game: Game, author: Author, messages: int) -> Session:
    session = await game.enter(await game.engine.transfer.import_story(actor(), author.chat(messages)))
    await game.settled(session)
    return session


async def measure_import(messages: int) -> None:
    async with playing(author := Author(MEDIUM), QUICK_EMBEDDER) as game:
        await imported(game, author, messages)
    overviews = sum(templates().briefs.overview in call.prompt for call in author.summaries)
    tokens = sum(count_tokens(call.prompt) for call in author.summaries)
    print(f"import of {messages:,}: {len(author.summaries)} calls ({overviews} overviews), {tokens:,} tokens sent")


async def measure_late_turn() -> None:
    async with playing(author := Author(MEDIUM), QUICK_EMBEDDER) as game:
        session = await imported(game, author, 2 * (LATE_TURN - 1))
        await game.post(session, author.about(MEDIUM.post))
        await game.engine.replies.idle(session)
    print(f"turn {LATE_TURN:,}: {size(author.replies[-1], game.settings)}")


async def main() -> None:
    parser = argparse.ArgumentParser(description="Measure how prompts behave as a story grows.")
    parser.add_argument("--turns", type=int, default=300, help="to play for each length of post")
    parser.add_argument("--messages", type=int, default=5000, help="to import")
    arguments = parser.parse_args()
    for mix in (SHORT, MEDIUM, LONG):
        await measure_prefix(mix, arguments.turns)
    await measure_late_turn()
    await measure_import(arguments.messages)


if __name__ == "__main__":
    asyncio.run(main())
