"""A lorebook, and the entries that a conversation calls for. The answer depends only on what it is given."""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from cachetools import LRUCache

from bot.library.entries import Character, LoreEntry
from bot.library.lore import budget
from bot.library.lore.keys import COMPILE_SECONDS, PATTERN_LENGTH, Key, KeyIndex, Search
from bot.library.lore.scan import RECURSION_CHARACTERS, Moment, Scan, Triggers
from bot.library.lore.timers import Timers
from bot.library.lore.triggers import Trigger, is_for
from bot.library.macros import Macros, may_hold_macros
from bot.records import Message, Role

MESSAGE_LENGTH = 32_000  # how much of a message is searched
PREPARED_CHARACTERS = 2_000_000  # of lore that is searched and counted when a book is built, and not during a turn

# Timers are read off the transcript, from a start that moves in large steps so that they keep their rhythm.
MAX_TIMER_MESSAGES = 1_000
TIMER_START_STEP = 200
REPLAY_SECONDS = 1.0  # for one turn; the next goes on from there
CACHED_TIMERS = 100_000


@dataclass(frozen=True, slots=True)
class LoreQuery:
    """What lore is chosen by, for a reply that is about to be written."""

    character: Character
    messages: Sequence[Message]  # the latest that the character has witnessed, oldest first
    macros: Macros
    earlier: int = 0  # how many came before those
    direction: str = ""


@dataclass(frozen=True, slots=True)
class SelectedLore:
    """The entries that a turn calls for beside those that are always on, in the order in which they claim room."""

    named: Sequence[LoreEntry] = ()  # by the posts that are being answered
    others: Sequence[LoreEntry] = ()


class Lorebook:
    """An index of entries, for stories in one language. Building it is slow, and asking it is quick."""

    def __init__(self, entries: Sequence[LoreEntry], language: str) -> None:
        usable = [entry for entry in entries if entry.enabled and entry.content.strip()]
        triggers = [Trigger.of(number, entry) for number, entry in enumerate(usable)]
        keys = dict.fromkeys(key for trigger in triggers for key in (*trigger.keys, *trigger.secondary_keys))
        search = Search(language, COMPILE_SECONDS)
        self._language = language
        self._book_search = search
        self._triggers = Triggers(triggers)
        self._index = KeyIndex({key: key.text for key in keys if not may_hold_macros(key.text)}, search)
        self._macro_keys = [key for key in keys if may_hold_macros(key.text)]
        self._macro_indexes: LRUCache[int, KeyIndex] = LRUCache(32)
        self._timers: LRUCache[int, Timers] = LRUCache(CACHED_TIMERS, lambda timers: len(timers) + 50)
        self._lock = threading.Lock()  # for the caches, as sessions share a book
        self._longest_timer = max((entry.sticky + entry.cooldown for entry in usable), default=0)
        self.size = len(usable)
        self.can_trigger = len(usable) > len(self._triggers.always_on)
        self.tells_time = bool(self._longest_timer) or any(entry.delay for entry in usable)
        self._prepare(usable, search)

    def _prepare(self, entries: Sequence[LoreEntry], search: Search) -> None:
        """Fill the caches of token counts and keys, so that the first reply does not wait for them."""
        room = PREPARED_CHARACTERS
        for entry in entries:
            if len(entry.content) <= min(room, RECURSION_CHARACTERS):
                room -= len(entry.content)
                budget.cost(entry.content.strip())
                if not entry.prevent_recursion:
                    self._index.find(entry.content, search)

    def always_on(self, character: Character) -> list[LoreEntry]:
        """The entries that every reply of that character has, in the order in which they claim room."""
        return [trigger.entry for trigger in self._triggers.always_on if is_for(trigger.entry, character)]

    def messages_needed(self, total: int) -> int:
        """How many of a story's latest messages `select` needs. `total` matters only if the book `tells_time`."""
        needed = self._triggers.depth
        if not self._longest_timer:
            return needed
        needed += min(4 * self._longest_timer, MAX_TIMER_MESSAGES)
        start = max(total - needed, 0) // TIMER_START_STEP * TIMER_START_STEP
        return total - start

    def select(self, query: LoreQuery) -> SelectedLore:
        """The entries that this reply calls for, beside those that are always on."""
        if not self.can_trigger:
            return SelectedLore()
        with self._lock:
            search = Search(self._language, book=self._book_search)
            finder = _KeyFinder(query, [self._index, *self._macro_index(query.macros, search)], search)
            end = len(query.messages)
            timers = self._replay(query, finder) if self._longest_timer else Timers()
            scan = self._scan(query, finder, end, timers)
            in_posts = finder.keys_in_posts()
        named = [trigger for trigger in scan.direct if not trigger.keys.isdisjoint(in_posts)]
        ordered = list(dict.fromkeys([*named, *scan.direct, *scan.lingering(), *scan.recursive]))
        entries = [trigger.entry for trigger in ordered]
        return SelectedLore(named=entries[: len(named)], others=entries[len(named) :])

    def _macro_index(self, macros: Macros, search: Search) -> list[KeyIndex]:
        """The keys that hold macros, as they read in this story."""
        if not self._macro_keys:
            return []
        wanted = {key: macros.expand(key.text)[:PATTERN_LENGTH].strip() for key in self._macro_keys}
        digest = hash(tuple(wanted.values()))
        if digest not in self._macro_indexes:
            self._macro_indexes[digest] = KeyIndex(wanted, search)
        return [self._macro_indexes[digest]]

    def _scan(self, query: LoreQuery, finder: "_KeyFinder", end: int, timers: Timers) -> Scan:
        """The scan for a reply that follows `query.messages[:end]`."""
        now = query.earlier + end
        last_written = query.messages[end - 1].created_at if end else 0
        moment = Moment(
            character=query.character,
            time=now,
            mentions=finder.mentions(end, self._triggers.depth),
            timers=timers.at(now),
            fresh_seed=query.macros.turn_seed,
            lasting_seed=f"{now}:{last_written:.2f}",
        )
        return Scan(self._triggers, moment, finder.keys_in_lore)

    def _replay(self, query: LoreQuery, finder: "_KeyFinder") -> Timers:
        """The timers that the character's earlier replies have started, found by scanning for each of them again."""
        replies = _replies(query)
        known = max((number for number, (_, digest) in enumerate(replies, 1) if digest in self._timers), default=0)
        timers = self._timers[replies[known - 1][1]] if known else Timers()
        deadline = time.thread_time() + REPLAY_SECONDS
        for end, digest in replies[known:]:
            if time.thread_time() > deadline:
                break
            scan = self._scan(query, finder, end, timers)
            now = query.earlier + end
            timers = self._timers[digest] = timers.at(now).after([*scan.direct, *scan.recursive], now)
        return timers


def _is_own(message: Message, character: Character) -> bool:
    return message.role is Role.CHARACTER and message.speaker in (character.name, character.nickname)


def _replies(query: LoreQuery) -> list[tuple[int, int]]:
    """Where each of the character's replies stands, and a hash of all that it followed. A greeting is no reply."""
    digest = hash((query.earlier, query.character.name, query.character.tags, query.macros.char, query.macros.user))
    replies = []
    for index, message in enumerate(query.messages):
        if index and _is_own(message, query.character):
            replies.append((index, digest))
        digest = hash((digest, message.role, message.speaker, message.text, message.created_at))
    return replies


class _KeyFinder:
    """Finds the keys in one turn's messages and lore."""

    def __init__(self, query: LoreQuery, indexes: Sequence[KeyIndex], search: Search) -> None:
        self._query = query
        self._indexes = indexes
        self._search = search
        self._keys_in_message = cache(self._read_message)

    def keys_in_lore(self, text: str) -> frozenset[Key]:
        return self._keys_in(self._query.macros.expand(text))

    def keys_in_posts(self) -> frozenset[Key]:
        """The keys in the words that the reply is to answer, without their speakers' names."""
        messages = self._query.messages
        posts = messages[self._start_of_posts(len(messages)) :]
        return self._keys_in(self._query.direction).union(*(self._keys_in(post.text) for post in posts))

    def mentions(self, end: int, depth: int) -> list[frozenset[Key]]:
        """The keys in each message before `end`, newest first. All that a reply answers counts as one message."""
        start = self._start_of_posts(end)
        direction = self._query.direction if end == len(self._query.messages) else ""
        posts = self._keys_in(direction).union(*map(self._keys_in_message, range(start, end)))
        return [posts, *map(self._keys_in_message, reversed(range(max(start - depth + 1, 0), start)))]

    def _start_of_posts(self, end: int) -> int:
        """The index at which the players' latest run of posts begins. Other characters' replies to it count too."""
        messages, start = self._query.messages, end
        while start and messages[start - 1].role is Role.CHARACTER:
            if _is_own(messages[start - 1], self._query.character):
                return min(start, end - 1)
            start -= 1
        while start and messages[start - 1].role is not Role.CHARACTER:
            start -= 1
        return start

    def _read_message(self, index: int) -> frozenset[Key]:
        """The keys in a message. It is also read as SillyTavern lays it out, for keys that name its speaker."""
        message = self._query.messages[index]
        return self._keys_in(message.text) | self._keys_in(f"\x01{message}")

    def _keys_in(self, text: str) -> frozenset[Key]:
        if not text:
            return frozenset()
        return frozenset[Key]().union(*(index.find(text[:MESSAGE_LENGTH], self._search) for index in self._indexes))
