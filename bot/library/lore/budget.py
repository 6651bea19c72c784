"""Fits lore into a number of tokens, and says what is left out."""

import functools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from bot.library.entries import LoreEntry
from bot.llm.tokens import CHARACTERS_PER_TOKEN, count_tokens

SURPLUS_CHARACTERS = 100_000  # of lore that is expanded beyond what the budget can hold


@dataclass(frozen=True, slots=True)
class SentLore:
    """An entry, and its text with the macros filled in."""

    entry: LoreEntry
    text: str


@dataclass(frozen=True, slots=True)
class FittedLore:
    """What fits, with the lower order first, and what does not."""

    sent: Sequence[SentLore] = ()
    left_out: Sequence[LoreEntry] = ()
    tokens: int = 0


def fit_lore(entries: Iterable[LoreEntry], budget: int, expand: Callable[[str], str]) -> FittedLore:
    """Take the entries that fit the budget, in the order given. An empty or repeated text takes no room."""
    sent: dict[str, SentLore] = {}
    left_out: list[LoreEntry] = []
    room = budget
    characters = budget * CHARACTERS_PER_TOKEN + SURPLUS_CHARACTERS
    for entry in entries:
        # Macros can shorten a text, but once room has run short, that is no longer worth finding out.
        is_hopeless = left_out and len(entry.content) > room * CHARACTERS_PER_TOKEN
        if is_hopeless or len(entry.content) > characters:
            left_out.append(entry)
            continue
        text = expand(entry.content).strip()
        characters -= max(len(entry.content), len(text))
        if not text or text in sent:
            continue
        if len(text) <= room * CHARACTERS_PER_TOKEN and cost(text) <= room:
            room -= cost(text)
            sent[text] = SentLore(entry=entry, text=text)
        else:
            left_out.append(entry)
    in_order = sorted(sent.values(), key=lambda lore: lore.entry.order)
    return FittedLore(sent=in_order, left_out=left_out, tokens=budget - room)


@functools.lru_cache(maxsize=16_384)
def cost(text: str) -> int:
    """The tokens of an entry's text and of the line break after it."""
    return count_tokens(text) + 1
