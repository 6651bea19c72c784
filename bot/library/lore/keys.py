"""Finds which of a lorebook's keys a text mentions."""

import itertools
import math
import re
import time
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

import ahocorasick  # type: ignore[import-not-found]
import regex
from cachetools import LRUCache

from bot.memory.keywords.languages import ENGLISH, stop_words
from bot.memory.keywords.word_forms import UNSPACED, WORD, Stemming

MENTIONS_PER_TEXT = 200_000  # far more than real books need
CACHED_MENTIONS = 200_000

# Regex keys come from strangers. These bound a book's compiling, one turn's searches, and one search.
COMPILE_SECONDS = 1.0
TURN_SECONDS = 0.1
SEARCH_SECONDS = 0.02
PATTERN_LENGTH = 2_000
UNROLLED_LENGTH = 100_000

_REGEX_KEY = re.compile(r"/(?P<pattern>(?:[^\\/]|\\.)++)/(?P<flags>[gimsuy]*)", re.DOTALL)
_REGEX_FLAGS = {"i": regex.IGNORECASE, "m": regex.MULTILINE, "s": regex.DOTALL}
_NOT_JAVASCRIPT = re.compile(r"(?<!\\)(?:\\\\)*+\(\?[^:=!<]")
_REPEAT = re.compile(r"\{([0-9]+)|\)\+")
_ENGLISH_INFLECTION = re.compile(r"(?:ings?|ie[sd]|e[sd]?|y|(?<!s)s)$")


class Key(NamedTuple):
    """A key as its entry has it."""

    text: str
    case_sensitive: bool
    whole_words: bool


class Spellings(dict[str, str]):
    """Runs of characters between spaces, each with its words reduced to their forms and set between marks."""

    def __init__(self, language: str, case_sensitive: bool, known: Mapping[str, str]) -> None:
        self._stemming = Stemming(language)
        self._case_sensitive = case_sensitive
        self._known = known

    def __missing__(self, run: str) -> str:
        self[run] = self._known.get(run) or WORD.sub(self._form, run)
        return self[run]

    def _form(self, found: regex.Match[str]) -> str:
        word = found[0]
        if UNSPACED.match(word):
            return word
        stem = "".join(map(self._stem, self._stemming.words(word)))
        capitals = "".join(filter(str.isupper, word)) if self._case_sensitive else ""
        return f"\0{stem}{capitals}\2"

    def _stem(self, word: str) -> str:
        """A word's stem. English loses only its inflections, or `Ares` would match "are"."""
        stem = self._stemming.stem(word)
        if self._stemming.language_of_word(word) != ENGLISH:
            return stem
        if word in stop_words(ENGLISH):
            return f"={word}"
        uninflected = _ENGLISH_INFLECTION.sub("", word)
        return uninflected if len(uninflected) > len(stem) + 1 else stem


class Search:
    """One job's spellings, and its time for regex keys. Drop it afterwards, as it holds the words that it has read.

    It starts from the spellings of the search that has read the book, which holds no story text.
    """

    def __init__(self, language: str, regex_seconds: float = TURN_SECONDS, book: "Search | None" = None) -> None:
        self.regex_seconds = regex_seconds  # of the processor, so that a busy machine does not change what matches
        self._spellings: dict[bool, Spellings] = {
            case_sensitive: Spellings(language, case_sensitive, book._spellings[case_sensitive] if book else {})
            for case_sensitive in (False, True)
        }
        self._too_slow: set[regex.Pattern[str]] = set()

    def spelled(self, text: str, case_sensitive: bool, whole_words: bool) -> str:
        """A key or a text, in a spelling in which a match is a substring."""
        runs = unicodedata.normalize("NFKC", text).replace("’", "'").split()
        if whole_words:
            return " ".join(map(self._spellings[case_sensitive].__getitem__, runs))
        return " ".join(runs) if case_sensitive else " ".join(runs).casefold()

    def compiled(self, text: str) -> regex.Pattern[str] | None:
        """The pattern of a key shaped `/pattern/flags`. One that is invalid or too large is text, like any other."""
        shape = _REGEX_KEY.fullmatch(text)
        if not shape or self.regex_seconds <= 0 or not _is_safe_to_compile(shape["pattern"]):
            return None
        flags = sum(flag for letter, flag in _REGEX_FLAGS.items() if letter in shape["flags"])
        pattern, start = None, time.thread_time()
        with suppress(regex.error, RecursionError, OverflowError, ValueError):
            pattern = regex.compile(shape["pattern"], flags)
        self.regex_seconds -= time.thread_time() - start
        return pattern

    def matching(self, patterns: Mapping[Key, regex.Pattern[str]], text: str) -> set[Key]:
        """The keys whose patterns match, as far as there is time to try them."""
        keys = set()
        deadline = time.thread_time() + self.regex_seconds
        for key, pattern in patterns.items():
            if self.regex_seconds <= 0:
                break
            try:
                if pattern not in self._too_slow and pattern.search(text, timeout=SEARCH_SECONDS):
                    keys.add(key)
            except TimeoutError:
                self._too_slow.add(pattern)
            self.regex_seconds = deadline - time.thread_time()
        return keys


class KeyIndex:
    """Keys, each with the text to look for. It remembers its answers by a hash, and so keeps no story text."""

    def __init__(self, wanted: Mapping[Key, str], search: Search) -> None:
        self._patterns: dict[Key, regex.Pattern[str]] = {}
        self._phrases: defaultdict[tuple[bool, bool], ahocorasick.Automaton] = defaultdict(ahocorasick.Automaton)
        self._found: LRUCache[int, frozenset[Key]] = LRUCache(CACHED_MENTIONS, lambda keys: len(keys) + 10)
        for key, text in wanted.items():
            pattern = search.compiled(text)
            if pattern:
                self._patterns[key] = pattern
            elif text:
                self._add_phrase(key, search.spelled(text, key.case_sensitive, key.whole_words))
        for automaton in self._phrases.values():
            automaton.make_automaton()

    def _add_phrase(self, key: Key, spelled: str) -> None:
        automaton = self._phrases[key.case_sensitive, key.whole_words]
        if spelled not in automaton:
            automaton.add_word(spelled, [])
        automaton.get(spelled).append(key)

    def find(self, text: str, search: Search) -> frozenset[Key]:
        """The keys that the text mentions."""
        known = self._found.get(hash(text))
        if known is not None:
            return known
        keys = search.matching(self._patterns, text)
        for mode, automaton in self._phrases.items():
            mentions = itertools.islice(automaton.iter(search.spelled(text, *mode)), MENTIONS_PER_TEXT)
            keys.update(*{id(alike): alike for _, alike in mentions}.values())
        found = frozenset(keys)
        if search.regex_seconds > 0:  # otherwise some patterns were not tried
            self._found[hash(text)] = found
        return found


def _is_safe_to_compile(pattern: str) -> bool:
    """Whether a pattern is safe to compile.

    Compiling takes no timeout and unrolls repeats, so `(a{9999}){9999}` would fill the memory.
    """
    if len(pattern) > PATTERN_LENGTH or _NOT_JAVASCRIPT.search(pattern):
        return False
    repeats = (int(count or 1) + 1 for count in _REPEAT.findall(pattern))
    return len(pattern) * math.prod(repeats) <= UNROLLED_LENGTH
