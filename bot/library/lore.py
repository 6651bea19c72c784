"""Which lore entries a conversation calls for, and which of those fit."""

import functools
import itertools
import math
import re
import time
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from random import Random
from typing import TypeAlias, TypeVar

import ahocorasick  # type: ignore[import-not-found]
import regex

from bot.library import macros
from bot.library.entries import Logic, LoreEntry
from bot.llm.tokens import CHARACTERS_PER_TOKEN, count_tokens

Expand = Callable[[str], str]
_T = TypeVar("_T")

SCAN_DEPTH = 2
# Recursion ends after this many steps, or once it has read more lore than a prompt has room for.
RECURSION_STEPS = 10
RECURSION_CHARACTERS = 32_000
# Far more than real books need. They keep a crafted one from stalling every turn.
MENTIONS_PER_STEP = 200_000
SCAN_SECONDS = 0.2  # for one turn; keys that are left when it is up do not match
SURPLUS_CHARACTERS = 100_000  # of lore that is expanded beyond what the budget can hold

# Regex keys come from strangers. These bound a book's compiling, one turn's searches, and one search.
COMPILE_SECONDS = 1.0
TURN_SECONDS = 0.1
SEARCH_SECONDS = 0.02
PATTERN_LENGTH = 2_000
UNROLLED_LENGTH = 100_000

# Only the Latin alphabet has word edges. Books in other scripts count on a key matching mid-sentence or inflected.
_WORD = re.compile("([0-9A-Za-zÀ-ÖØ-öø-ɏḀ-ỿ]+)")
_REGEX_KEY = re.compile(r"/(?P<pattern>(?:[^\\/]|\\.)++)/(?P<flags>[gimsuy]*)", re.DOTALL)
_REGEX_FLAGS = {"i": regex.IGNORECASE, "m": regex.MULTILINE, "s": regex.DOTALL}
_NOT_JAVASCRIPT = re.compile(r"(?<!\\)(?:\\\\)*+\(\?[^:=!<]")
_REPEAT = re.compile(r"\{([0-9]+)|\)\+")


class Lorebook:
    """An index of entries by their keys. Build it once: asking it is cheap."""

    def __init__(self, entries: Sequence[LoreEntry], rng: Random | None = None) -> None:
        self._rng = rng or Random()
        usable = [entry for entry in entries if entry.enabled and entry.content.strip()]
        # A constant entry that is left to chance changes from turn to turn, so it counts as triggered.
        self.constant = [entry for entry in usable if entry.constant and entry.probability >= 100]
        compiling = _Allowance(COMPILE_SECONDS)
        self._triggers = [
            _Trigger(entry, _keys(entry.keys, entry, compiling), _keys(entry.secondary_keys, entry, compiling))
            for entry in usable
            if not entry.constant or entry.probability < 100
        ]
        self._depth = max((trigger.depth for trigger in self._triggers), default=0)
        self._unindexed: set[int] = set()
        self._index = ahocorasick.Automaton()
        for number, trigger in enumerate(self._triggers):
            for key in trigger.keys:
                if isinstance(key, _Phrase):
                    if key.folded not in self._index:
                        self._index.add_word(key.folded, set())
                    self._index.get(key.folded).add(number)
                else:
                    self._unindexed.add(number)
            if trigger.entry.constant:
                self._unindexed.add(number)
        self._index.make_automaton()

    def triggered(self, messages: Sequence[str], expand: Expand) -> list[LoreEntry]:
        """The entries that the messages (oldest first) call for, followed by those that lore itself mentions."""
        if not self._triggers:
            return []
        scan = _Scan([_Passage(message) for message in _last(messages, self._depth)], expand)
        waiting = self._unindexed | self._mentioned(scan.messages)
        decided: set[int] = set()
        found: list[LoreEntry] = []
        unread = self.constant
        for _ in range(RECURSION_STEPS + 1):
            matched = [number for number in sorted(waiting - decided) if scan.satisfies(self._triggers[number])]
            decided.update(matched)
            entries = (self._triggers[number].entry for number in matched)
            fired = [entry for entry in entries if self._rng.random() * 100 < entry.probability]
            found += fired
            passages = scan.read(fired + unread)
            if not passages:
                break
            waiting |= self._mentioned(passages)
            unread = []
        return found

    def _mentioned(self, passages: Sequence["_Passage"]) -> set[int]:
        """The triggers whose keys occur at all, leaving case and word edges to be checked."""
        if not self._index:
            return set()
        mentions = itertools.chain.from_iterable(self._index.iter(passage.folded) for passage in reversed(passages))
        distinct = {id(numbers): numbers for _, numbers in itertools.islice(mentions, MENTIONS_PER_STEP)}
        return set[int]().union(*distinct.values())


def within_budget(entries: Sequence[LoreEntry], budget: int, expand: Expand) -> list[LoreEntry]:
    """The entries that fit, expanded. Higher order claims the budget first, and lower order stands first."""
    chosen: dict[str, LoreEntry] = {}
    room = budget * CHARACTERS_PER_TOKEN + SURPLUS_CHARACTERS
    for entry in _by_priority(entries):
        if len(entry.content) > room:
            continue
        room -= len(entry.content)
        content = expand(entry.content).strip()
        could_fit = 0 < len(content) <= budget * CHARACTERS_PER_TOKEN
        if could_fit and content not in chosen and (cost := _cost(content)) <= budget:
            budget -= cost
            chosen[content] = entry.model_copy(update={"content": content})
    return sorted(chosen.values(), key=lambda entry: entry.order)


_cost = functools.lru_cache(maxsize=4096)(count_tokens)


def _by_priority(entries: Iterable[LoreEntry]) -> list[LoreEntry]:
    return sorted(entries, key=lambda entry: -entry.order)


def _last(items: Sequence[_T], count: int) -> Sequence[_T]:
    return items[-count:] if count > 0 else ()


class _Passage:
    """A text to search, in each of the spellings that keys are compared in."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._plain = unicodedata.normalize("NFKC", text).replace("’", "'")
        self.folded = self._plain.casefold()
        self._spellings: dict[tuple[bool, bool], str] = {}

    def spelling(self, case_sensitive: bool, whole_words: bool) -> str:
        """With every word's edges marked in both key and text, a whole-word search is a substring search."""
        if (case_sensitive, whole_words) not in self._spellings:
            text = self._plain if case_sensitive else self.folded
            self._spellings[case_sensitive, whole_words] = "\0".join(_WORD.split(text)) if whole_words else text
        return self._spellings[case_sensitive, whole_words]


@dataclass(frozen=True, slots=True)
class _Phrase:
    folded: str
    spelled: str
    case_sensitive: bool
    whole_words: bool


# A key that holds macros stays a string until the names are known.
_Key: TypeAlias = "_Phrase | regex.Pattern[str] | str"


@dataclass(frozen=True, slots=True)
class _Trigger:
    entry: LoreEntry
    keys: list[_Key]
    secondary_keys: list[_Key]

    @property
    def depth(self) -> int:
        return SCAN_DEPTH if self.entry.scan_depth is None else self.entry.scan_depth


@dataclass(slots=True)
class _Allowance:
    """Processor time, so that a busy machine does not change which keys match."""

    seconds: float

    @contextmanager
    def spending(self) -> Iterator[None]:
        start = time.thread_time()
        try:
            yield
        finally:
            self.seconds -= time.thread_time() - start


class _Scan:
    """One turn's search: the messages, and the lore that they have brought in so far."""

    def __init__(self, messages: list[_Passage], expand: Expand) -> None:
        self.messages = messages
        self._expand = functools.cache(expand)
        self._lore: list[_Passage] = []
        self._room = RECURSION_CHARACTERS
        self._allowance = _Allowance(TURN_SECONDS)
        self._too_slow: set[regex.Pattern[str]] = set()
        self._deadline = time.thread_time() + SCAN_SECONDS
        self._expanded_keys: dict[tuple[str, bool, bool], _Phrase | regex.Pattern[str]] = {}

    def _is_out_of_time(self) -> bool:
        return time.thread_time() > self._deadline

    def read(self, entries: Iterable[LoreEntry]) -> list[_Passage]:
        """Add the entries' text to what is searched. The answer is what was added."""
        texts: list[str] = []
        for entry in _by_priority(entries):
            if self._room > 0 and not entry.prevent_recursion:
                content = entry.content[: self._room]
                self._room -= len(content)
                texts += map(self._expand, (*macros.hidden_keys(content), content))
        added = [_Passage("\n".join(texts))] if texts else []
        self._lore += added
        return added

    def satisfies(self, trigger: _Trigger) -> bool:
        entry = trigger.entry
        if entry.constant:
            return True
        if self._is_out_of_time():
            return False
        passages = [*_last(self.messages, trigger.depth), *([] if entry.exclude_recursion else self._lore)]
        if not any(self._finds(key, entry, passages) for key in trigger.keys):
            return False
        present = [self._finds(key, entry, passages) for key in trigger.secondary_keys]
        if self._is_out_of_time():  # a secondary key that was not looked for must not count as absent
            return False
        verdicts = {
            Logic.ANY: any(present),
            Logic.NOT_ALL: not all(present),
            Logic.NONE: not any(present),
            Logic.ALL: all(present),
        }
        return not present or verdicts[entry.logic]

    def _finds(self, key: _Key, entry: LoreEntry, passages: list[_Passage]) -> bool:
        if self._is_out_of_time():
            return False
        if isinstance(key, str):
            key = self._expanded_key(key, entry)
        if isinstance(key, _Phrase):
            spellings = (passage.spelling(key.case_sensitive, key.whole_words) for passage in passages)
            return bool(key.spelled) and any(key.spelled in spelling for spelling in spellings)
        return any(self._searches(key, passage.text) for passage in passages)

    def _expanded_key(self, text: str, entry: LoreEntry) -> "_Phrase | regex.Pattern[str]":
        """A key with its macros filled in, worked out once a turn."""
        same = text, entry.case_sensitive, entry.whole_words
        if same not in self._expanded_keys:
            self._expanded_keys[same] = _parse(self._expand(text[:PATTERN_LENGTH]).strip(), entry, self._allowance)
        return self._expanded_keys[same]

    def _searches(self, pattern: "regex.Pattern[str]", text: str) -> bool:
        if self._allowance.seconds <= 0 or pattern in self._too_slow:
            return False
        with self._allowance.spending():
            try:
                return bool(pattern.search(text, timeout=SEARCH_SECONDS))
            except TimeoutError:
                self._too_slow.add(pattern)
                return False


def _keys(texts: Iterable[str], entry: LoreEntry, allowance: _Allowance) -> list[_Key]:
    stripped = filter(None, map(str.strip, texts))
    return [text if macros.may_hold_macros(text) else _parse(text, entry, allowance) for text in stripped]


def _parse(text: str, entry: LoreEntry, allowance: _Allowance) -> "_Phrase | regex.Pattern[str]":
    """A key shaped `/pattern/flags` is a regex. Any other is text, and so is a regex that is invalid or too large."""
    if (shape := _REGEX_KEY.fullmatch(text)) and allowance.seconds > 0 and _is_modest(shape["pattern"]):
        flags = sum(flag for letter, flag in _REGEX_FLAGS.items() if letter in shape["flags"])
        with allowance.spending(), suppress(regex.error, RecursionError, OverflowError, ValueError):
            return regex.compile(shape["pattern"], flags)
    key = _Passage(text)
    whole_words = entry.whole_words and " " not in text
    return _Phrase(key.folded, key.spelling(entry.case_sensitive, whole_words), entry.case_sensitive, whole_words)


def _is_modest(pattern: str) -> bool:
    """Compiling takes no timeout and unrolls repeats, so `(a{9999}){9999}` would fill the memory."""
    if len(pattern) > PATTERN_LENGTH or _NOT_JAVASCRIPT.search(pattern):
        return False
    repeats = (int(count or 1) + 1 for count in _REPEAT.findall(pattern))
    return len(pattern) * math.prod(repeats) <= UNROLLED_LENGTH
