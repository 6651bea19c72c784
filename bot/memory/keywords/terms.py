"""Turns text into search terms: the hashes of its words' stems."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from zlib import crc32

import numpy as np
import regex
from numpy.typing import NDArray

from bot.memory.keywords.languages import ENGLISH, stop_words
from bot.memory.keywords.word_forms import UNSPACED, Stemming
from bot.text_cache import TextCache

Terms = NDArray[np.uint32]

TERM_BYTES = 4
VERSION = 2  # raise it when a text's terms change, as they are kept on disk
CACHED_WORDS = 40_000

_NEGATION = regex.compile(r"(?i)\b[a-z]{1,6}n['’]t\b")  # removed whole, as Don and a haven are worth finding
_ALPHABETIC = regex.compile(r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
_HAN = regex.compile(r"\p{Han}")
_packed_words: defaultdict[str, TextCache[bytes]] = defaultdict(lambda: TextCache(CACHED_WORDS))  # by language


class KnownTerms(NamedTuple):
    """The packed terms of texts that have been stemmed already."""

    language: str = ENGLISH
    by_digest: Mapping[str, bytes] = {}

    def fingerprint(self) -> int:
        """Tells, within one process, whether two hold the same terms."""
        return hash((self.language, *self.by_digest))


class Vocabulary:
    """Works out each distinct word once. Make one for a job and drop it, as it holds story text."""

    def __init__(self, language: str) -> None:
        self._stemming = Stemming(language)
        self._packed: dict[str, bytes] = {}
        self._known_words = _packed_words[language]

    def terms(self, text: str) -> Terms:
        """In the text's order."""
        return unpack(self.packed(text))

    def packed(self, text: str) -> bytes:
        """The terms in the form in which they are kept."""
        words = text.split()
        for word in set(words).difference(self._packed):
            self._packed[word] = self._known_words.get(word, self._pack_word)
        return b"".join([self._packed[word] for word in words])

    def _pack_word(self, word: str) -> bytes:
        return b"".join(crc32(stem.encode()).to_bytes(TERM_BYTES, "little") for stem in self._stems(word))

    def _stems(self, text: str) -> Iterator[str]:
        for word in self._stemming.words(_NEGATION.sub("", text)):
            if UNSPACED.match(word):
                yield from _fragments(word)
            elif not self._is_stop_word(word):
                yield self._stemming.stem(word)

    def _is_stop_word(self, word: str) -> bool:
        """The published lists also hold words that matter, such as "house", so only their shortest are trusted."""
        language = self._stemming.language_of_word(word)
        return word in stop_words(language) and (language == ENGLISH or len(word) <= 3)


def _fragments(run: str) -> list[str]:
    """With no spaces to go by, any two syllables may be a word, or any three letters, or one ideograph."""
    length = 3 if _ALPHABETIC.match(run) else 2
    return [run[start : start + length] for start in range(len(run) - length + 1)] + _HAN.findall(run)


def unpack(packed: bytes) -> Terms:
    return np.frombuffer(packed, "<u4")


def pairs(terms: Terms) -> Terms:
    """A term for each two that follow each other, by which a phrase is found."""
    return terms[:-1] * np.uint32(31) + terms[1:]
