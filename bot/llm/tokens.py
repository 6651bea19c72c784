"""Counts tokens offline, and corrects that count by what a model reports."""

import bisect
import functools
import math

import regex
import tiktoken

from bot.llm.token_tables import use_bundled_tables
from bot.text_cache import TextCache

CHARACTERS_PER_TOKEN = 4  # no token is trusted to hold more, so this many characters for each one always suffice
SLICE = 20_000  # the tokenizer overflows its stack on a long enough run of one character, so it is fed in slices

LEAST_MEASURED_TOKENS = 500  # a shorter prompt says little about a rate
HIGHEST_RATE = 5.0

_BEYOND_ENGLISH = regex.compile(r"(?V1)\A(?:[\x00-\x7f\P{L}]*+\p{L}){8}")  # eight letters that English lacks
_lengths = TextCache[int](20_000)  # most of a prompt is counted again at every turn


def count_tokens(text: str) -> int:
    """An estimate that errs on the high side for today's large models."""
    return max(tokenized_length(text), math.ceil(len(text) / CHARACTERS_PER_TOKEN))


def tokenized_length(text: str) -> int:
    """The text's tokens by o200k, which is as thrifty with other scripts as today's large models are."""
    return _lengths.get(text, _tokenize)


def _tokenize(text: str) -> int:
    """For English, cl100k gives nearly the same count and litellm has it loaded, so an English bot is spared 70 MiB."""
    is_english = text.isascii() or not _BEYOND_ENGLISH.match(text)
    encode = _encoding("cl100k_base" if is_english else "o200k_base").encode_ordinary
    return sum(len(encode(text[start : start + SLICE])) for start in range(0, len(text), SLICE))


def clip_tokens(text: str, limit: int) -> str:
    """The longest prefix that is within the limit."""
    text = text[: max(limit, 0) * CHARACTERS_PER_TOKEN]
    if count_tokens(text) <= limit:
        return text
    return text[: bisect.bisect_right(range(1, len(text)), limit, key=lambda length: count_tokens(text[:length]))]


def updated_rate(rate: float, counted: int, reported: int) -> float:
    """How many tokens a model takes for each that we count, now that it has reported a prompt's size.

    The rate moves in tenths and is slow to fall, as each change costs the provider's cache of the prompt. It is never
    below 1, because some servers leave cached tokens out of their report.
    """
    if counted < LEAST_MEASURED_TOKENS:
        return rate
    measured = min(max(math.ceil(10 * reported / counted) / 10, 1.0), HIGHEST_RATE)
    if rate - 0.15 < measured < rate:
        return rate
    return measured


@functools.cache
def _encoding(name: str) -> tiktoken.Encoding:
    use_bundled_tables()
    return tiktoken.get_encoding(name)
