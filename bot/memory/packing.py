"""Fits chunks into a budget of tokens."""

from bot.llm.tokens import tokenized_length
from bot.memory.chunks import Chunk
from bot.memory.corpus import Recalled
from bot.memory.index import ChunkIndex

HEADING_TOKENS = 6  # for each age that is named
ROUND_AGES = [0, *(step * 10**power for power in range(7) for step in (1, 2, 5))]
SMALLEST_PASSAGE = 5  # tokens
MOST_MISFITS = 16  # after so many chunks that were too large, the budget counts as full


class Packing:
    """The chunks that have been chosen so far. Neighbours from one message are joined into one passage."""

    def __init__(self, index: ChunkIndex, budget: int, later_messages: int) -> None:
        """`later_messages` is how many have followed those in the index."""
        self._index = index
        self._budget = budget
        self._later_messages = later_messages
        self._costs: dict[Chunk, int] = {}
        self._ages: dict[int, int] = {}  # by key
        self._misfits = 0
        self.spent = 0

    @property
    def is_full(self) -> bool:
        return self._misfits >= MOST_MISFITS or self._budget - self.spent < SMALLEST_PASSAGE

    def add(self, chunk: Chunk) -> bool:
        """Take the chunk if it fits, and tell whether it did."""
        touching = [other for other in self._costs if other.touches(chunk)]
        parts = [chunk, *touching]
        joined = Chunk(chunk.source, min(part.start for part in parts), max(part.stop for part in parts))
        costs = {other: cost for other, cost in self._costs.items() if other not in touching}
        costs[joined] = tokenized_length(f"{joined.passage}\n\n")
        ages = self._ages | {chunk.source.key: self._age(chunk.source.key)}
        spent = sum(costs.values()) + HEADING_TOKENS * len(set(ages.values()))
        if spent > self._budget:
            self._misfits += 1
            return False
        self._costs, self._ages, self.spent = costs, ages, spent
        return True

    def passages(self) -> list[Recalled]:
        """In story order."""
        chunks = sorted(self._costs, key=lambda chunk: (chunk.source.key, chunk.start))
        return [
            Recalled(
                key=chunk.source.key, speaker=chunk.source.speaker, text=chunk.text, age=self._ages[chunk.source.key]
            )
            for chunk in chunks
        ]

    def _age(self, key: int) -> int:
        later = self._index.later_messages[self._index.keys.searchsorted(key)] + self._later_messages
        return max(age for age in ROUND_AGES if age <= later)
