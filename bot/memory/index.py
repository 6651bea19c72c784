"""One version of a corpus in memory: its chunks in story order, with their terms and the names of their vectors."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from bot.memory.chunks import Chunk, digest_of, split
from bot.memory.corpus import Annotation, Passage
from bot.memory.keywords.bm25 import Bm25, Scores
from bot.memory.keywords.languages import ENGLISH, SAMPLE_CHARACTERS, language_of
from bot.memory.keywords.terms import KnownTerms, Vocabulary

SAMPLED_PASSAGES = 20


class Row(NamedTuple):
    """A chunk, and all that it is found by."""

    chunk: Chunk
    digests: tuple[str, ...]  # of its text, and then of its annotations
    terms: bytes  # of its speaker, its text and its annotations


class ChunkIndex:
    """Never changes once built, so any thread may read it."""

    def __init__(self, rows: Sequence[Row] = (), language: str = ENGLISH) -> None:
        self.rows = rows
        self.language = language
        self.keywords = Bm25([row.terms for row in rows])
        self.keys = np.array([row.chunk.source.key for row in rows], np.int64)

        numbers: dict[str, int] = {}
        self._speaker_numbers = np.array([numbers.setdefault(r.chunk.source.speaker, len(numbers)) for r in rows], int)
        vocabulary = Vocabulary(language)
        self.speakers = {name: frozenset(vocabulary.terms(name)) for name in numbers}

        # Texts with the same words share a vector, so a digest can stand for several rows.
        self.digests: dict[str, int] = {}
        links = [
            (number, self.digests.setdefault(digest, len(self.digests)))
            for number, row in enumerate(rows)
            for digest in row.digests
        ]
        self._linked_rows, self._linked_digests = np.array(links, np.int32).reshape(-1, 2).T

    def __len__(self) -> int:
        return len(self.rows)

    def only(self, keys: Collection[int]) -> "ChunkIndex":
        """The index as it would be had the story held no other messages."""
        return ChunkIndex([row for row in self.rows if row.chunk.source.key in keys], self.language)

    def zeros(self) -> Scores:
        return np.zeros(len(self), np.float32)

    def scores_by_row(self, by_digest: Mapping[str, float]) -> Scores:
        """Give each row the best score among its digests. A digest of text that is gone matches nothing."""
        digest_scores = np.zeros(len(self.digests), np.float32)
        for digest, score in by_digest.items():
            if digest in self.digests:
                digest_scores[self.digests[digest]] = score
        scores = self.zeros()
        np.maximum.at(scores, self._linked_rows, digest_scores[self._linked_digests])
        return scores

    def spoken_by(self, names: Collection[str]) -> Scores:
        """1 for the rows of those speakers, and 0 for the others."""
        return np.array([name in names for name in self.speakers], np.float32).take(self._speaker_numbers)


class IndexedCorpus(NamedTuple):
    """An index, with what it takes to embed it and to build the next version quickly."""

    chunks: ChunkIndex
    known: KnownTerms
    annotations: Mapping[str, str]  # their texts by digest

    def text_of(self) -> dict[str, str]:
        """Every text that should have a vector, by its digest."""
        return {row.digests[0]: row.chunk.text for row in self.chunks.rows} | dict(self.annotations)


def build_index(passages: Iterable[Passage], annotations: Iterable[Annotation], known: KnownTerms) -> IndexedCorpus:
    """Index the passages. Only the texts that `known` lacks are stemmed."""
    ordered = sorted(passages, key=attrgetter("key"))
    language = _language(ordered)
    reusable = known.by_digest if known.language == language else {}
    vocabulary = Vocabulary(language)
    terms: dict[str, bytes] = {}

    def read(text: str) -> str:
        digest = digest_of(text)
        terms[digest] = reusable[digest] if digest in reusable else vocabulary.terms(text).tobytes()
        return digest

    annotations_by_key = defaultdict(list)
    for key, text in annotations:
        annotations_by_key[key].append(text)

    rows: list[Row] = []
    annotation_texts = {}
    for passage in ordered:
        chunks = split(passage)
        digests = [[read(chunk.text)] for chunk in chunks]
        for text in annotations_by_key.get(passage.key, ()) if chunks else ():
            digest = read(text)
            annotation_texts[digest] = text
            # It belongs to the chunk of its message with which it shares the most terms.
            shared = [_shared_terms(terms[digest], terms[own[0]]) for own in digests]
            digests[shared.index(max(shared))].append(digest)
        speaker = vocabulary.terms(passage.speaker).tobytes()
        for chunk, own in zip(chunks, digests, strict=True):
            rows.append(Row(chunk, tuple(own), b"".join([speaker, *(terms[digest] for digest in own)])))
    return IndexedCorpus(ChunkIndex(rows, language), KnownTerms(language, terms), annotation_texts)


def _language(passages: Sequence[Passage]) -> str:
    """Sampled from all over the story, which may well have begun with a greeting in another language."""
    sample = passages[:: len(passages) // SAMPLED_PASSAGES + 1]
    return language_of(" ".join(passage.text[: SAMPLE_CHARACTERS // len(sample)] for passage in sample))


def _shared_terms(first: bytes, second: bytes) -> int:
    return len(set(memoryview(first).cast("I")) & set(memoryview(second).cast("I")))
