"""Seeded text that is as costly to search as real prose: some 20,000 English words, at their natural frequencies."""

import random
import re
from functools import cache
from itertools import accumulate

from tokenizers import Tokenizer

from bot.library.formats.story_file import Line
from bot.llm.hub import fetch
from bot.memory.vectors.embedders import REPO, TOKENIZER
from bot.records import Role

SYLLABLES = ("al", "bre", "cor", "dun", "el", "fen", "gar", "hal", "is", "jor", "kel", "mir", "nor", "os", "ril", "tha")
NAMED = 0.03  # the share of words that are names
JOURNAL_REQUEST = "subject | fact | number"
JOURNAL_LINES = 15  # for a chapter


@cache
def _vocabulary() -> tuple[list[str], list[float]]:
    """The embedder's whole words, which it lists by frequency, with Zipf's weights."""
    ranks = Tokenizer.from_file(str(fetch(REPO, [TOKENIZER]) / TOKENIZER)).get_vocab()
    words = [
        word for word in sorted(ranks, key=ranks.__getitem__) if len(word) > 1 and word.isascii() and word.isalpha()
    ]
    return words, list(accumulate(1 / rank for rank in range(2, len(words) + 2)))


class Prose:
    """Makes up words, sentences, stories and a model's answers."""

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

    def answer(self, prompt: str, words: int) -> str:
        """What a model might write: journal lines if it is asked for them, or else prose that names the player."""
        if JOURNAL_REQUEST not in prompt:
            return f"So Wren {self.text(words - 2)}"
        quoted = re.findall(r"^(\d+)\. \w+: (.*)", prompt, re.MULTILINE)
        lines = []
        for number, text in self._chance.sample(quoted, min(len(quoted), JOURNAL_LINES)):
            said = text.split()
            subject = next((word for word in said[1:] if word.istitle()), "Wren")
            lines.append(f"{subject} | {' '.join(said[:10])} | {number}")
        return "\n".join(lines)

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
