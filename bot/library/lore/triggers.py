"""A lore entry's conditions: its keys, and the characters that it is for."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import Self

from bot.library import macros
from bot.library.entries import Character, Logic, LoreEntry
from bot.library.lore.keys import Key

SCAN_DEPTH = 2
MAX_SCAN_DEPTH = 1_000  # as in SillyTavern


@dataclass(frozen=True, slots=True, eq=False)
class Trigger:
    """An entry with its keys ready to be looked up."""

    number: int  # its index in the book
    entry: LoreEntry
    keys: frozenset[Key]
    secondary_keys: frozenset[Key]
    depth: int  # the messages that are searched for its keys

    @classmethod
    def of(cls, number: int, entry: LoreEntry) -> Self:
        return cls(
            number=number,
            entry=entry,
            keys=_keys(entry.keys, entry),
            secondary_keys=_keys(entry.secondary_keys, entry),
            depth=SCAN_DEPTH if entry.scan_depth is None else min(entry.scan_depth, MAX_SCAN_DEPTH),
        )

    @property
    def rank(self) -> tuple[int, int]:
        """A sort key that puts first those that claim room first."""
        return -self.entry.order, self.number

    def is_met_by(self, mentioned: Set[Key]) -> bool:
        if self.keys.isdisjoint(mentioned):
            return False
        if not self.secondary_keys:
            return True
        present = len(self.secondary_keys & mentioned)
        match self.entry.logic:
            case Logic.ANY:
                return present > 0
            case Logic.NOT_ALL:
                return present < len(self.secondary_keys)
            case Logic.NONE:
                return present == 0
            case Logic.ALL:
                return present == len(self.secondary_keys)

    def score(self, mentioned: Set[Key]) -> int:
        """How many of its keys are mentioned, for a group that chooses by score."""
        counts_secondary = self.entry.logic in (Logic.ANY, Logic.ALL)
        return len(self.keys & mentioned) + (len(self.secondary_keys & mentioned) if counts_secondary else 0)


def _keys(texts: Sequence[str], entry: LoreEntry) -> frozenset[Key]:
    return frozenset(
        Key(text=text.strip(), case_sensitive=entry.case_sensitive, whole_words=entry.whole_words)
        for text in texts
        if text.strip()
    )


def is_always_on(entry: LoreEntry) -> bool:
    """Whether the entry is constant, and depends on no chance, timer or other entry."""
    return entry.constant and not (_is_conditional(entry) or entry.delay)


def lingers(entry: LoreEntry) -> bool:
    """Whether it is plain knowledge, which may stay while the talk goes on. An event or a draw is not to repeat."""
    can_be_vetoed = entry.secondary_keys and entry.logic in (Logic.NOT_ALL, Logic.NONE)
    if _is_conditional(entry) or can_be_vetoed or entry.scan_depth is not None:
        return False
    return not macros.changes_each_turn(entry.content)


def _is_conditional(entry: LoreEntry) -> bool:
    return bool(entry.probability < 100 or entry.groups or entry.is_timed or entry.recursion_level)


def is_for(entry: LoreEntry, character: Character) -> bool:
    """Whether the character passes the entry's filter, by name and by tag."""
    only = entry.character_filter
    if not only:
        return True
    names = {character.name.casefold(), character.nickname.casefold()}
    # SillyTavern knows a character by the name of its card's file.
    is_named = any(name.casefold().removeprefix("default_").removesuffix(".png") in names for name in only.names)
    is_tagged = not set(map(str.casefold, character.tags)).isdisjoint(map(str.casefold, only.tags))
    if only.exclude:
        return not (is_named or is_tagged)
    return (is_named or not only.names) and (is_tagged or not only.tags)
