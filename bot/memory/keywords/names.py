"""Whether a post calls someone by name."""

import regex

from bot.memory.keywords.languages import ENGLISH
from bot.memory.keywords.word_forms import UNSPACED, WORD, Stemming, mentions


def is_named(text: str, name: str, language: str) -> bool:
    """Whether the text holds the whole name, or any word of it that is more than a particle."""
    parts = [word for word in WORD.findall(name) if len(word) >= 3 and not word.islower() and word != "The"]
    if any(_holds_exactly(text, choice) for choice in filter(None, [name, *parts])):
        return True
    # A name is inflected in most languages, and keeps its capital: "Мире" is to Mira, but "мире" is in the world.
    capitalised = " ".join(word for word in WORD.findall(text) if not word.islower())
    stemming = Stemming(language)
    inflected = [part for part in parts if stemming.language_of_word(part) != ENGLISH]  # "Hoping" calls no Hope
    return any(mentions(capitalised, form, language) for part in inflected for form in (part, f"{part}s"))


def _holds_exactly(text: str, name: str) -> bool:
    if UNSPACED.search(name):
        return name.casefold() in text.casefold()
    letter = rf"[[\p{{L}}\p{{M}}\p{{N}}]--{UNSPACED.pattern}]"
    return bool(regex.search(rf"(?V1i)(?<!{letter}){regex.escape(name)}(?!{letter})", text))
