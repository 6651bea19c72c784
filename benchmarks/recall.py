"""How much of the evidence for a question reaches the prompt, on the LoCoMo conversations.

    python -m benchmarks.recall FOLDER [--only 42 43] [--budget 600]

FOLDER holds a JSON file for each conversation of LoCoMo (Maharana et al., 2024; github.com/snap-research/locomo),
whose questions and evidence labels are its authors'. Memory's weights were tuned on conversations 26, 30 and 41.

Each conversation is imported as a chapter, so that none of it is in the prompt unless it is recalled. Each question is
posted, and the engine builds the prompt for the reply. The score is the share of the question's evidence turns that
are in that prompt whole, averaged over the questions. No chat model is called.

The baseline has the same embedder and budget, a vector for each exchange, and the whole post as its query.
"""

import argparse
import asyncio
import json
import random
import re
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path
from statistics import mean

import numpy as np

from bot.cli.wiring import open_engine
from bot.library.formats.story_file import Line, Span, StoryFile
from bot.llm.tokens import count_tokens
from bot.memory.vectors.embedders import LocalEmbedder, Matrix
from bot.records import Actor, Mode, Role, Scope, Session, Thread
from bot.sentences import sentences
from bot.settings import LOCAL_EMBEDDER, Settings
from bot.story.engine import Engine
from bot.story.transcript.posts import Post
from tests.fakes.frontend import FakeFrontend

PLAYER = Actor(1, "Player", Scope(guild=1, channel=1))
POST_WORDS = 100
ANSWERABLE = {1, 2, 3, 4}  # the categories of question; the fifth has no answer in the conversation

NARRATION = """
The rain had not let up since noon, and the road was little more than a ribbon of mud between the hedges.
I pull my coat tighter and watch the last of the light drain out of the valley.
Somewhere below us a door slams, and a dog starts barking at nothing.
The innkeeper wipes the same cup for the third time, pretending not to listen.
A cart rattles past with its lantern swinging, and the driver does not look up.
My boots are soaked through, so I set them by the fire and stretch out my legs.
Nobody speaks for a while.
The map on the table has been folded so often that the river has worn away.
Smoke gathers under the rafters and hangs there like a second ceiling.
I count the coins again, although I know very well how few there are.
Out in the harbour the ships creak against their ropes as the tide turns.
An old woman in the corner is dealing cards to an empty chair.
The bell in the tower strikes nine, then seems to think better of it.
I lean back, rub my eyes and try to remember when I last slept in a bed.
A cold draught slips under the door and sets the candles trembling.
Two guards stroll across the square, arguing about whose turn it is to pay.
The soup arrives at last, thin and grey, with a heel of bread beside it.
Far off, thunder rolls along the mountains and fades.
I take a slow breath and let my hand fall from the hilt.
The stairs groan as someone heavy makes his way up to the rooms above.
Frost has drawn ferns on the inside of the window, and I scrape a hole to look through.
A boy runs in with a message, sees our faces and runs out again.
The horses are restless tonight, stamping and blowing in the dark of the stable.
It smells of wet wool, tallow and onions in here.
I turn the ring on my finger, an old habit that I have never managed to break.
The market is packing up, and gulls are fighting over what the fishwives left behind.
For a moment the clouds part, and the moon lays a white path across the roofs.
A fiddler tunes his strings by the hearth without ever quite beginning to play.
I nod to the stranger at the bar, who looks away a little too quickly.
The wind has changed, and it carries the salt of the marshes with it.
Wax runs down the bottle and pools on the scarred oak.
Then I push my plate aside and lower my voice.
"""


@dataclass(frozen=True)
class Question:
    text: str
    evidence: list[Line]


@dataclass(frozen=True)
class Conversation:
    name: str
    lines: list[Line]
    questions: list[Question]


def read(path: Path) -> Conversation:
    data = json.loads(path.read_bytes())
    sittings = takewhile(bool, (data.get(f"session_{number}") for number in count(1)))
    lines = {
        turn["dia_id"]: Line(
            role=Role.PLAYER if turn["speaker"] == data["speaker_a"] else Role.CHARACTER,
            speaker=turn["speaker"],
            text=turn["text"].strip(),
        )
        for sitting in sittings
        for turn in sitting
    }
    questions = [
        Question(entry["question"], evidence)
        for entry in data["qa"]
        if entry["category"] in ANSWERABLE and (evidence := [lines[id] for id in entry["evidence"] if id in lines])
    ]
    return Conversation(path.stem, list(lines.values()), questions)


def spoken(line: Line) -> str:
    return f"{line.speaker}: {line.text}"


def bury(question: str, filler: Sequence[str], chance: random.Random) -> str:
    """The question, anywhere among enough of the filler's sentences."""
    unused = chance.sample(filler, len(filler))
    post: list[str] = []
    while unused and len(" ".join([*post, question]).split()) < POST_WORDS:
        post.append(unused.pop())
    post.insert(chance.randint(0, len(post)), question)
    return " ".join(post)


class Threadbard:
    def __init__(self, engine: Engine, session: Session) -> None:
        self._engine = engine
        self._session = session

    @classmethod
    async def adopt(cls, engine: Engine, lines: Sequence[Line], thread: int) -> "Threadbard":
        chapter = Span(first=0, last=len(lines) - 1, summary="Two friends talked.")
        session = await engine.transfer.adopt(
            PLAYER, StoryFile(lines=tuple(lines), chapters=(chapter,), mode=Mode.CALLED)
        )
        session = await engine.threads.enter(session, Thread(thread, session.id))
        await engine.background.index(session)
        return cls(engine, session)

    async def prompt(self, text: str) -> str:
        post = Post(1, self._session.thread or 0, PLAYER.id, PLAYER.name, text)
        await self._engine.posts.receive(PLAYER.guild, post)
        prompt = await self._engine.prompts.build(self._session)
        await self._engine.edits.delete(PLAYER.guild, [post.id])
        return "\n".join(turn.text for turn in prompt.request.turns)


class Baseline:
    def __init__(self, embedder: LocalEmbedder, exchanges: Sequence[str], vectors: Matrix, budget: int) -> None:
        self._embedder = embedder
        self._exchanges = exchanges
        self._vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        self._costs = [count_tokens(exchange) + 1 for exchange in exchanges]
        self._budget = budget

    @classmethod
    async def adopt(cls, embedder: LocalEmbedder, lines: Sequence[Line], budget: int) -> "Baseline":
        exchanges = ["\n".join(map(spoken, lines[start : start + 2])) for start in range(0, len(lines), 2)]
        return cls(embedder, exchanges, await embedder.embed(PLAYER.guild, exchanges, urgent=False), budget)

    async def prompt(self, text: str) -> str:
        (query,) = await self._embedder.embed(PLAYER.guild, [text], urgent=True)
        chosen, left = [], self._budget
        for place in np.argsort(-self._vectors @ query):
            if self._costs[place] <= left:
                chosen.append(self._exchanges[place])
                left -= self._costs[place]
        return "\n".join(chosen)


async def measure(
    conversations: Sequence[Conversation], budget: int, state: Path
) -> dict[tuple[str, str], list[float]]:
    """Each question's score, by kind of post and method."""
    scores = defaultdict(list)
    embedder = LocalEmbedder()
    settings = Settings(
        state_dir=state, recall_tokens=budget, model="openai/unused", embedding_model=LOCAL_EMBEDDER, chroma_url=None
    )
    async with open_engine(settings, FakeFrontend(), warm=True) as engine:
        for number, conversation in enumerate(conversations, 1):
            methods: dict[str, Threadbard | Baseline] = {
                "Threadbard": await Threadbard.adopt(engine, conversation.lines, thread=number),
                "Baseline": await Baseline.adopt(embedder, conversation.lines, budget),
            }
            fillers = {"Plain question": [], "Buried in narration": sentences(NARRATION)}
            if (other := conversations[number % len(conversations)]) is not conversation:
                talk = (sentence for line in other.lines for sentence in sentences(line.text))
                fillers["Buried in others' talk"] = [sentence for sentence in talk if re.search(r"[.!?]$", sentence)]
            for kind, filler in fillers.items():
                chance = random.Random(conversation.name)
                for question in conversation.questions:
                    post = bury(question.text, filler, chance)
                    for name, method in methods.items():
                        prompt = await method.prompt(post)
                        scores[kind, name].append(mean(spoken(line) in prompt for line in question.evidence))
    embedder.close()
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--only", nargs="+", metavar="NAME", help="the conversations to use, by file name without .json"
    )
    parser.add_argument("--budget", type=int, default=600, help="tokens for recalled passages")
    arguments = parser.parse_args()
    paths = {path.stem: path for path in sorted(arguments.folder.glob("*.json"))}
    if not paths or not paths.keys() >= set(arguments.only or ()):
        parser.error(f"the conversations in {arguments.folder} are: {', '.join(paths) or 'none'}")
    conversations = [read(paths[name]) for name in arguments.only or paths]

    with tempfile.TemporaryDirectory() as state:
        scores = asyncio.run(measure(conversations, arguments.budget, Path(state)))

    questions = sum(len(conversation.questions) for conversation in conversations)
    names = ", ".join(conversation.name for conversation in conversations)
    print(f"Evidence recall within {arguments.budget} tokens: {questions} questions, conversations {names}\n")
    print("| Post | Threadbard | Baseline |\n| --- | --- | --- |")
    for kind in dict.fromkeys(kind for kind, _ in scores):
        print(f"| {kind} | {mean(scores[kind, 'Threadbard']):.1%} | {mean(scores[kind, 'Baseline']):.1%} |")


if __name__ == "__main__":
    main()
