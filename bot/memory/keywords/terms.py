"""Turns text into search terms."""

from array import array
from collections.abc import Iterator, Mapping
from typing import NamedTuple, TypeAlias
from zlib import crc32

import regex

from bot.memory.keywords.languages import ENGLISH, stop_words
from bot.memory.keywords.word_forms import UNSPACED, Stemming

Terms: TypeAlias = "array[int]"  # 32-bit hashes of stems

_NEGATION = regex.compile(r"(?i)\b[a-z]{1,6}n['’]t\b")  # removed whole, as Don and a haven are worth finding
_HAN = regex.compile(r"\p{Han}")


class KnownTerms(NamedTuple):
    """The terms of texts that have been stemmed already."""

    language: str = ENGLISH
    by_digest: Mapping[str, bytes] = {}


class Vocabulary(dict[str, bytes]):
    """Works out each distinct word once. Make one for a job and drop it, as it holds story text."""

    def __init__(self, language: str) -> None:
        self._stemming = Stemming(language)

    def terms(self, text: str) -> Terms:
        return array("I", b"".join(map(self.__getitem__, text.split())))

    def __missing__(self, word: str) -> bytes:
        self[word] = array("I", [crc32(stem.encode()) for stem in self._stems(word)]).tobytes()
        return self[word]

    def _stems(self, text: str) -> Iterator[str]:
        for word in self._stemming.words(_NEGATION.sub("", text)):
            if UNSPACED.match(word):  # any pair of characters may be a word, and so may one ideograph
                yield from (word[i : i + 2] for i in range(len(word) - 1))
                yield from _HAN.findall(word)
            elif self._stemming.language_of_word(word) != ENGLISH or word not in stop_words(ENGLISH):
                yield self._stemming.stem(word)
