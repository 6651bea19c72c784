"""Chunks in story order, with all that scoring needs to know of them."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bot.memory.chunks import Chunk
from bot.memory.keywords.bm25 import Bm25, Scores
from bot.memory.keywords.languages import ENGLISH
from bot.memory.keywords.terms import TERM_BYTES, Vocabulary, pairs, unpack
from bot.sentences import is_question

LABEL_CHARACTERS = 20  # what a passage costs beyond its text
RECENT_ROWS = 10


class Row(NamedTuple):
    """A chunk, and what it is found by."""

    chunk: Chunk
    digests: tuple[str, ...]  # of its text, and then of its annotations
    terms: bytes  # of those texts
    asks: bool

    @classmethod
    def of(cls, chunk: Chunk, digest: str, terms: bytes) -> "Row":
        return cls(chunk, (digest,), terms, asks=is_question(chunk.text[-10:]))


class ChunkIndex:
    """Never changes once built, so any thread may read it. Each array has an element for each row."""

    def __init__(self, rows: Sequence[Row] = (), language: str = ENGLISH) -> None:
        self.rows = rows
        self.language = language
        self.keys = np.array([row.chunk.source.key for row in rows], np.int64)
        self.asks = np.array([row.asks for row in rows], bool)
        self.sizes = np.array([row.chunk.stop - row.chunk.start + LABEL_CHARACTERS for row in rows], np.float32)
        self.offsets = self.sizes.cumsum(dtype=np.float64) - self.sizes / 2  # of its middle, in the whole story
        distinct_keys, message_numbers, chunk_counts = np.unique(self.keys, return_inverse=True, return_counts=True)
        self.is_whole_message = chunk_counts[message_numbers] == 1
        self.later_messages = len(distinct_keys) - 1 - message_numbers
        self._index_speakers()
        self._index_terms()
        self._index_digests()

    def __len__(self) -> int:
        return len(self.rows)

    def zeros(self) -> Scores:
        return np.zeros(len(self), np.float32)

    def excerpt(self, row: int, terms: Collection[int]) -> Chunk:
        """A short message whole. Of a long one, the last sentence of the row that holds most of the terms."""
        chunk = self.rows[row].chunk
        if self.is_whole_message[row]:
            return chunk
        vocabulary = Vocabulary(self.language)
        wanted = set(terms)
        return max(
            reversed(chunk.sentences()),
            key=lambda sentence: len(wanted.intersection(vocabulary.terms(sentence.text).tolist())),
        )

    def scores_by_row(self, by_digest: Mapping[str, float]) -> Scores:
        """Give each row the best score among its digests. A digest of text that is gone matches nothing."""
        digest_scores = np.zeros(len(self.digests), np.float32)
        for digest, score in by_digest.items():
            if digest in self.digests:
                digest_scores[self.digests[digest]] = score
        return np.maximum.reduceat(digest_scores[self._digest_numbers], self._first_digests)

    def spoken_by(self, names: Collection[str]) -> Scores:
        """1 for the rows of those speakers, and 0 for the others."""
        return np.array([name in names for name in self.speakers], np.float32).take(self._speaker_numbers)

    def _index_speakers(self) -> None:
        numbers: dict[str, int] = {}
        spoken = [numbers.setdefault(row.chunk.source.speaker, len(numbers)) for row in self.rows]
        self._speaker_numbers = np.array(spoken, np.int32)
        vocabulary = Vocabulary(self.language)
        self.speakers = {name: frozenset(vocabulary.terms(name).tolist()) for name in numbers}  # with their terms
        self.name_terms = frozenset[int]().union(*self.speakers.values())

    def _index_terms(self) -> None:
        lengths = np.array([len(row.terms) // TERM_BYTES for row in self.rows], np.int64)
        terms = unpack(b"".join(row.terms for row in self.rows))
        rows = np.arange(len(self)).repeat(lengths)
        self.words = Bm25(terms, rows, len(self))
        in_one_row = rows[:-1] == rows[1:]
        self.phrases = Bm25(pairs(terms)[in_one_row], rows[1:][in_one_row], len(self))
        self.new_terms = self.words.unseen_terms(within=len(self))
        self.fresh_share = self.words.unseen_terms(within=RECENT_ROWS) / np.maximum(lengths, 1)

    def _index_digests(self) -> None:
        """Texts with the same words share a vector, so a digest can stand for several rows."""
        self.digests: dict[str, int] = {}
        numbers = [self.digests.setdefault(digest, len(self.digests)) for row in self.rows for digest in row.digests]
        self._digest_numbers = np.array(numbers, np.int32)
        counts = np.array([len(row.digests) for row in self.rows], np.int64)
        self._first_digests = counts.cumsum() - counts
