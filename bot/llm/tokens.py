"""An offline estimate of what a text costs in any model's tokens."""

import bisect
import functools
import math

import tiktoken

from bot.llm.token_tables import use_bundled_tables

# Other vendors' tokenizers are less thrifty than cl100k, so no token is trusted to hold more than this.
CHARACTERS_PER_TOKEN = 4
# The tokenizer overflows its stack on a long enough run of one character, so it is fed in slices.
SLICE = 20_000


def count_tokens(text: str) -> int:
    encode = _encoding().encode_ordinary
    counted = sum(len(encode(text[start : start + SLICE])) for start in range(0, len(text), SLICE))
    return max(counted, math.ceil(len(text) / CHARACTERS_PER_TOKEN))


def clip_tokens(text: str, limit: int) -> str:
    """The longest prefix that is within the limit."""
    text = text[: max(limit, 0) * CHARACTERS_PER_TOKEN]
    if count_tokens(text) <= limit:
        return text
    return text[: bisect.bisect_right(range(1, len(text)), limit, key=lambda length: count_tokens(text[:length]))]


@functools.cache
def _encoding() -> tiktoken.Encoding:
    use_bundled_tables()
    return tiktoken.get_encoding("cl100k_base")
