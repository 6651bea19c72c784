"""Cuts messages into the pieces that recall finds."""

from hashlib import blake2b
from typing import NamedTuple

import regex

from bot.memory.corpus import Passage
from bot.sentences import SENTENCE, SENTENCE_END

CHUNK_CHARS = 360
DENSE_CHUNK_CHARS = 120  # Chinese and Japanese say as much in a third of the characters

_DENSE = regex.compile("[\u3040-\u9fff]{8}")


def _chunk_pattern(size: int) -> regex.Pattern[str]:
    """The longest start of a text that fits and ends a paragraph, or else a sentence, or else a word."""
    body = rf".{{{size // 4},{size}}}"
    return regex.compile(rf"\S(?:.{{0,{size}}}\Z|{body}(?=\n)|{body}{SENTENCE_END}|{body}(?=\s)|{body})", regex.S)


_CHUNK, _DENSE_CHUNK = _chunk_pattern(CHUNK_CHARS), _chunk_pattern(DENSE_CHUNK_CHARS)


class Chunk(NamedTuple):
    """A few sentences of a passage."""

    source: Passage
    start: int
    stop: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.stop].rstrip()

    @property
    def passage(self) -> Passage:
        return Passage(self.source.key, self.source.speaker, self.text)

    def touches(self, other: "Chunk") -> bool:
        """Whether the two overlap, or have only white space between them."""
        if self.source is not other.source:
            return False
        return not self.source.text[min(self.stop, other.stop) : max(self.start, other.start)].strip()

    def sentences(self) -> list["Chunk"]:
        found = SENTENCE.finditer(self.source.text, self.start, self.stop)
        return [Chunk(self.source, *sentence.span()) for sentence in found]


def digest_of(text: str) -> str:
    """Names a text's vector and terms, so that those of a former wording can never stand for this one."""
    return blake2b(text.encode(), digest_size=10).hexdigest()


def split(passage: Passage) -> list[Chunk]:
    """Chunks that together hold all of the passage but for white space."""
    pattern = _DENSE_CHUNK if _DENSE.search(passage.text) else _CHUNK
    return [Chunk(passage, *match.span()) for match in pattern.finditer(passage.text)]
