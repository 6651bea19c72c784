"""Cuts text into the pieces that are searched for, and the pieces that are found."""

import re
from hashlib import blake2b
from typing import NamedTuple

from bot.memory.corpus import Passage

CHUNK_CHARS = 360
DENSE_CHUNK_CHARS = 120  # Chinese and Japanese say as much in a third of the characters

_CLOSERS = r"""["'”’»」』）)*_]{0,3}"""
_SENTENCE_END = rf"(?:[.!?…]{_CLOSERS}(?=\s)|[。！？]{_CLOSERS})"
_SENTENCE = re.compile(
    rf"\S.{{0,{CHUNK_CHARS}}}?(?:{_SENTENCE_END}|$)|\S.{{0,{CHUNK_CHARS}}}(?!\S)|\S{{1,{CHUNK_CHARS}}}", re.M
)
_DENSE = re.compile("[\u3040-\u9fff]{8}")


def _chunk_pattern(size: int) -> re.Pattern[str]:
    """The longest start of a text that fits and ends a paragraph, or else a sentence, or else a word."""
    body = rf".{{{size // 4},{size}}}"
    return re.compile(rf"\S(?:.{{0,{size}}}\Z|{body}(?=\n)|{body}{_SENTENCE_END}|{body}(?=\s)|{body})", re.S)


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

    @property
    def digest(self) -> str:
        """Names its vector, so that the vector of a former wording can never stand for this one."""
        return blake2b(self.text.encode(), digest_size=10).hexdigest()


def split(passage: Passage) -> list[Chunk]:
    pattern = _DENSE_CHUNK if _DENSE.search(passage.text) else _CHUNK
    return [Chunk(passage, *match.span()) for match in pattern.finditer(passage.text)]


def sentences(text: str) -> list[str]:
    return [sentence.rstrip() for sentence in _SENTENCE.findall(text)]
