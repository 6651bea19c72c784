"""Turns text into search terms, so that the forms of a word match each other."""

import unicodedata
from array import array
from collections.abc import Iterator
from typing import TypeAlias
from zlib import crc32

import regex
from Stemmer import Stemmer  # type: ignore[import-not-found]

Terms: TypeAlias = "array[int]"  # 32-bit hashes of stems

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}"
_WORD = regex.compile(rf"(?V1)([{_UNSPACED}]+)|([[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]{{1,40}})")
_NEGATION = regex.compile(r"\b[a-z]{1,6}n['’]t\b")  # removed whole, as Don and a haven are worth finding
_HAN = regex.compile(r"\p{Han}")
_CYRILLIC = regex.compile(r"\p{Cyrillic}")
# Snowball's Russian stemmer takes names for verbs (Иван becomes ива, Ивану иван), so only case endings are removed.
_RUSSIAN_ENDINGS = regex.compile(r"(?<=..)(?:[аеиоуыэюяйь]|[аеиоыя][мх]|[ео]в|[ео]г(?=о$))+$")
_FLEETING_VOWEL = regex.compile(r"(?<=..)[ео](?=[клц]$)")

_STOPWORDS = """
    a about after again all also am an and any are as at be because been before being both but by can could d did do
    does doing during each for from had has have having he her here hers herself him himself his how i if in into is
    it its itself just ll m me might more most my myself no nor not of off on once only or other our ours out over re
    s she should so some such than that the their theirs them themselves then there these they this those through to
    too until up us ve very was we were what when where which while who whom whose why with would you your yours
    yourself
    а бы был была были было в вы где да для до его ее если же за и из их к как когда кто ли меня мне мы на не но о он
    она они от по с так то ты у что это я
"""
STOPWORDS = frozenset(_STOPWORDS.split())


class Vocabulary(dict[str, bytes]):
    """Works out each distinct word once. Make one for a job and drop it, as it holds story text."""

    def __init__(self) -> None:
        self._english = Stemmer("english", 0)

    def terms(self, text: str) -> Terms:
        return array("I", b"".join(map(self.__getitem__, text.split())))

    def __missing__(self, word: str) -> bytes:
        self[word] = array("I", [crc32(stem.encode()) for stem in self._stems(word)]).tobytes()
        return self[word]

    def _stems(self, text: str) -> Iterator[str]:
        folded = unicodedata.normalize("NFKC", text).casefold().replace("ё", "е")
        for run, word in _WORD.findall(_NEGATION.sub("", folded)):
            if run:  # with no spaces to go by, any pair of characters may be a word, and so may one ideograph
                yield from (run[i : i + 2] for i in range(len(run) - 1))
                yield from _HAN.findall(run)
            elif word in STOPWORDS:
                continue
            elif _CYRILLIC.match(word):
                yield _FLEETING_VOWEL.sub("", _RUSSIAN_ENDINGS.sub("", word))
            else:
                yield self._english.stemWord(word)
