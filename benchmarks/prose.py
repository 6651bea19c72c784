"""Seeded text that is as costly to search as real prose: some 20,000 English words, at their natural frequencies."""

import random
from functools import cache
from itertools import accumulate

from tokenizers import Tokenizer

from bot.library.formats.story_file import Line
from bot.llm.hub import fetch
from bot.memory.vectors.embedders import REPO, TOKENIZER
from bot.records import Role

SYLLABLES = ("al", "bre", "cor", "dun", "el", "fen", "gar", "hal", "is", "jor", "kel", "mir", "nor", "os", "ril", "tha")
NAMED = 0.03  # the share of words that are names


@cache
def _vocabulary() -> tuple[list[str], list[float]]:
    """The embedder's whole words, which it lists by frequency, with Zipf's weights."""
    ranks = Tokenizer.from_file(str(fetch(REPO, [TOKENIZER]) / TOKENIZER)).get_vocab()
    words = [
        word for word in sorted(ranks, key=ranks.__getitem__) if len(word) > 1 and word.isascii() and word.isalpha()
    ]
    return words, list(accumulate(1 / rank for rank in range(2, len(words) + 2)))


class Prose:
    def __init__(self, seed: str) -> None:
        self._chance = random.Random(seed)
        self._names = [self.name() for _ in range(200)]

    def name(self) -> str:
        return "".join(self._chance.choices(SYLLABLES, k=3)).title()

    def text(self, words: int) -> str:
        sentences = []
        while words:
            length = min(self._chance.randint(6, 20), words)
            sentences.append(self._sentence(length))
            words -= length
        return " ".join(sentences)

    def story(self, messages: int) -> tuple[Line, ...]:
        """Posts of 10 to 50 words and replies of 30 to 110, by turns."""
        voices = [(Role.PLAYER, "Wren", 10, 50), (Role.CHARACTER, "Narrator", 30, 110)] * (messages // 2)
        return tuple(
            Line(role=role, speaker=speaker, text=self.text(self._chance.randint(fewest, most)))
            for role, speaker, fewest, most in voices
        )

    def _sentence(self, length: int) -> str:
        chance, (vocabulary, weights) = self._chance, _vocabulary()
        drawn = chance.choices(vocabulary, cum_weights=weights, k=length)
        text = " ".join(chance.choice(self._names) if chance.random() < NAMED else word for word in drawn)
        return text[0].upper() + text[1:] + chance.choice(".......?!")
