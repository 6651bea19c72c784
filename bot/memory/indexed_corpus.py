"""One version of a corpus, cut into chunks and stemmed."""

import threading
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Sequence
from operator import attrgetter

from cachetools import LRUCache

from bot.memory.chunks import digest_of, split
from bot.memory.corpus import Annotation, Passage
from bot.memory.index import ChunkIndex, Row
from bot.memory.keywords.languages import SAMPLE_CHARACTERS, language_of
from bot.memory.keywords.terms import KnownTerms, Vocabulary, unpack

SAMPLED_PASSAGES = 20
KEPT_PARTS = 6  # one for each reader from whom something is hidden


class IndexedCorpus:
    """Its chunks never change once it is built, and any thread may use it."""

    def __init__(
        self,
        passages: Iterable[Passage] = (),
        annotations: Sequence[Annotation] = (),
        known: KnownTerms | None = None,
        earlier: "IndexedCorpus | None" = None,
    ) -> None:
        """Only the passages that an `earlier` version lacks are cut, and only the texts that `known` lacks stemmed."""
        in_order = sorted(passages, key=attrgetter("key"))
        self._annotations = annotations
        self._annotation_texts: dict[str, str] = {}
        reader = _TermReader(_language(in_order), known or KnownTerms())
        annotations_by_key = defaultdict(list)
        for key, text in annotations:
            annotations_by_key[key].append(text)

        earlier_rows = earlier._plain_rows if earlier and earlier.known.language == reader.language else {}
        self._plain_rows: dict[Passage, Sequence[Row]] = {}  # without their annotations
        rows = []
        for passage in in_order:
            own_rows = reader.rows(passage, earlier_rows.get(passage))
            if own_rows:
                self._plain_rows[own_rows[0].chunk.source] = tuple(own_rows)  # under the one copy that its rows hold
            for text in annotations_by_key.get(passage.key, ()):
                self._annotate(own_rows, text, reader)
            rows += own_rows
        self.chunks = ChunkIndex(rows, reader.language)
        self.known: KnownTerms = KnownTerms(reader.language, reader.by_digest)
        self._parts: LRUCache[frozenset[int], ChunkIndex] = LRUCache(KEPT_PARTS)
        self._parts_lock = threading.Lock()

    def visible_part(self, visible: Container[int]) -> ChunkIndex:
        """The index as it would be had the story held only those messages."""
        hidden = frozenset(passage.key for passage in self._plain_rows if passage.key not in visible)
        if not hidden:
            return self.chunks
        with self._parts_lock:
            if hidden not in self._parts:
                rows = [row for row in self.chunks.rows if row.chunk.source.key not in hidden]
                self._parts[hidden] = ChunkIndex(rows, self.chunks.language)
            return self._parts[hidden]

    def extended(self, passages: Collection[Passage]) -> "IndexedCorpus":
        return IndexedCorpus({*self._plain_rows, *passages}, self._annotations, self.known, earlier=self)

    def texts_by_digest(self) -> dict[str, str]:
        """Every text that should have a vector."""
        return {row.digests[0]: row.chunk.text for row in self.chunks.rows} | self._annotation_texts

    def _annotate(self, rows: list[Row], text: str, reader: "_TermReader") -> None:
        """Add the annotation to that row of its message with which it shares the most terms."""
        if not rows or not text.strip():
            return
        digest, terms = reader.read(text)
        self._annotation_texts[digest] = text
        wanted = set(unpack(terms).tolist())
        shared = [len(wanted.intersection(unpack(row.terms).tolist())) for row in rows]
        best = shared.index(max(shared))
        rows[best] = rows[best]._replace(digests=(*rows[best].digests, digest), terms=rows[best].terms + terms)


class _TermReader:
    """Finds the terms of texts, and remembers them by digest."""

    def __init__(self, language: str, known: KnownTerms) -> None:
        self.language = language
        self.by_digest: dict[str, bytes] = {}
        self._known = known.by_digest if known.language == language else {}
        self._vocabulary = Vocabulary(language)

    def rows(self, passage: Passage, earlier: Sequence[Row] | None) -> list[Row]:
        """The passage's rows, which are cut anew unless an earlier version has them."""
        if not earlier:
            return [Row.of(chunk, *self.read(chunk.text)) for chunk in split(passage)]
        for row in earlier:
            self.by_digest[row.digests[0]] = row.terms
        return list(earlier)

    def read(self, text: str) -> tuple[str, bytes]:
        """The text's digest and its packed terms."""
        digest = digest_of(text)
        terms = self._known.get(digest)
        if terms is None:
            terms = self._vocabulary.packed(text)
        self.by_digest[digest] = terms
        return digest, terms


def _language(passages: Sequence[Passage]) -> str:
    """Sampled from all over the story, which may well have begun with a greeting in another language."""
    sample = passages[:: len(passages) // SAMPLED_PASSAGES + 1]
    return language_of(" ".join(passage.text[: SAMPLE_CHARACTERS // len(sample)] for passage in sample))
