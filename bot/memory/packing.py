"""Fits chunks into a budget of tokens."""

import numpy as np

from bot.llm.tokens import count_tokens
from bot.memory.chunks import Chunk
from bot.memory.corpus import Passage, Recalled
from bot.memory.index import ChunkIndex

HEADING_TOKENS = 6  # for each age that is named
ROUND_AGES = [0, *(step * 10**power for power in range(7) for step in (1, 2, 5))]


class Packing:
    """The chunks that have been chosen so far. Neighbours from one message are joined into one passage."""

    def __init__(self, index: ChunkIndex, budget: int, later_messages: int) -> None:
        self._index = index
        self._budget = budget
        self._keys = np.unique(index.keys)
        self._later_messages = later_messages
        self._runs: dict[range, int] = {}  # rows, and what they cost as one passage
        self._ages: set[int] = set()
        self.spent = 0

    def add(self, row: int) -> None:
        """Take the chunk, if it fits."""
        keys = self._index.keys
        touching = [run for run in self._runs if run.start - 1 <= row <= run.stop and keys[run.start] == keys[row]]
        covered = [row, *(member for run in touching for member in run)]
        joined = range(min(covered), max(covered) + 1)
        runs = {run: cost for run, cost in self._runs.items() if run not in touching}
        runs[joined] = count_tokens(str(self._passage(joined))) + 1
        ages = self._ages | {self._age(row)}
        spent = sum(runs.values()) + HEADING_TOKENS * len(ages)
        if spent <= self._budget:
            self._runs, self._ages, self.spent = runs, ages, spent

    def passages(self) -> list[Recalled]:
        """In story order."""
        recalled = []
        for run in sorted(self._runs, key=min):
            passage = self._passage(run)
            recalled.append(Recalled(passage.key, passage.speaker, passage.text, age=self._age(run.start)))
        return recalled

    def _passage(self, run: range) -> Passage:
        first, last = self._index.rows[run[0]].chunk, self._index.rows[run[-1]].chunk
        return Chunk(first.source, first.start, last.stop).passage

    def _age(self, row: int) -> int:
        later = len(self._keys) - int(self._keys.searchsorted(self._index.keys[row], side="right"))
        return max(age for age in ROUND_AGES if age <= later + self._later_messages)
