"""How much of the evidence for a question is recalled, for each way in which players bring up their past.

    python -m benchmarks.recall LOCOMO PASSAGES [--fitted] [--budget 600]

LOCOMO holds a JSON file for each conversation of LoCoMo (Maharana et al., 2024; github.com/snap-research/locomo).
PASSAGES holds `tales.json`, from FairytaleQA (Xu et al., 2022), and `xquad-LANGUAGE.json`, from XQuAD (Artetxe et
al., 2020). Each of those has `passages`, and `questions` with a `question` and an `answer` that a passage holds.

Each story is indexed as a session's past, with the local embedder and Chroma. The score is the share of a question's
evidence that is whole in the prompt's block of recalled passages, averaged over the questions. No chat model is called.

The baseline has the same embedder and budget, a vector for each exchange, and the whole post as its query.
"""

import argparse
import asyncio
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import mean

import numpy as np

from benchmarks.recall_cases import Case, Story, stories
from bot.llm.models import Models
from bot.llm.tokens import tokenized_length
from bot.memory.corpus import Annotation, Corpus, Passage
from bot.memory.recall import Memory
from bot.memory.vectors.embedders import LocalEmbedder, Matrix, UnmeteredProvider
from bot.settings import LOCAL_EMBEDDER, Settings
from bot.story.prompt.conversation import recalled_text

GUILD = 1


class Baseline:
    """Plain vector search."""

    def __init__(self, embedder: LocalEmbedder, exchanges: Sequence[str], vectors: Matrix) -> None:
        self._embedder = embedder
        self._exchanges = exchanges
        self._vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        self._costs = [tokenized_length(f"{exchange}\n") for exchange in exchanges]

    @classmethod
    async def of(cls, embedder: LocalEmbedder, messages: Sequence[Passage]) -> "Baseline":
        exchanges = ["\n".join(map(str, messages[start : start + 2])) for start in range(0, len(messages), 2)]
        return cls(embedder, exchanges, await embedder.embed(GUILD, exchanges, urgent=False))

    async def recall(self, post: str, budget: int) -> str:
        (query,) = await self._embedder.embed(GUILD, [post], urgent=True)
        chosen = []
        for place in np.argsort(-self._vectors @ query):
            if self._costs[place] <= budget:
                chosen.append(self._exchanges[place])
                budget -= self._costs[place]
        return "\n".join(chosen)


def corpus_of(story: Story) -> Corpus:
    async def messages() -> Sequence[Passage]:
        return story.messages

    async def annotations() -> Sequence[Annotation]:
        return story.annotations

    return Corpus(GUILD, story.name, version=1, load=messages, load_annotations=annotations)


def share_found(case: Case, recalled: str) -> float:
    return mean(str(part) in recalled for part in case.evidence)


async def measure(measured: Iterable[Story], budget: int, folder: Path) -> dict[tuple[str, str], list[float]]:
    """Each case's score, by row and method."""
    scores = defaultdict(list)
    settings = Settings(model="openai/unused", embedding_model=LOCAL_EMBEDDER, chroma_url=None)
    memory = Memory(folder, settings, UnmeteredProvider(Models(settings)))
    embedder = LocalEmbedder()
    try:
        for story in measured:
            corpus = corpus_of(story)
            await memory.index(corpus)
            baseline = await Baseline.of(embedder, story.messages)
            for row, cases in story.cases.items():
                for case in cases:
                    recalled = await memory.recall(corpus, case.conversation(), budget)
                    scores[row, "Threadbard"].append(share_found(case, recalled_text(recalled)))
                    scores[row, "Baseline"].append(share_found(case, await baseline.recall(case.talk[-1], budget)))
    finally:
        embedder.close()
        await memory.close()
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("passages", type=Path)
    parser.add_argument("--fitted", action="store_true", help="use the data that the weights were fitted on")
    parser.add_argument("--budget", type=int, default=600, help="tokens for recalled passages and their headings")
    arguments = parser.parse_args()
    measured = list(stories(arguments.locomo, arguments.passages, held_out=not arguments.fitted))
    if not measured:
        parser.error("those folders hold no such stories")

    with tempfile.TemporaryDirectory() as folder:
        scores = asyncio.run(measure(measured, arguments.budget, Path(folder)))

    print(
        f"| Evidence within {arguments.budget} tokens | Questions | Threadbard | Baseline |\n| --- | --- | --- | --- |"
    )
    for row in dict.fromkeys(row for row, _ in scores):
        ours, baseline = scores[row, "Threadbard"], scores[row, "Baseline"]
        print(f"| {row} | {len(ours)} | {mean(ours):.1%} | {mean(baseline):.1%} |")


if __name__ == "__main__":
    main()
