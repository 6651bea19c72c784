"""Reads whom a post is whispered to."""

import re
from collections.abc import Sequence

from bot.memory.keywords.word_forms import WORD
from bot.records import NO_CHARACTER
from bot.story.cast.characters import CastCharacter

_PROXY_TAG = r"(?:\w{1,20}[:;>=~/-]{1,2})?"  # as in "k: ", which the post has until its proxy has copied it
_WHISPER = re.compile(
    _PROXY_TAG + r"[\s>|]*[(（\[*_]+\s*whisper(?:s|ing|ed)?\s+to\s+@?([^)）\]*\n]{1,200})", re.IGNORECASE
)


def whispered_to(cast: Sequence[CastCharacter], text: str) -> int | None:
    """The id of the one character who hears the post, or None if it is said openly.

    A name that fits nobody gives NO_CHARACTER, so that a slip of the pen tells no secret. A lone character plays all
    the other figures, and so hears every whisper.
    """
    whisper = _WHISPER.match(text)
    if not whisper:
        return None
    if len(cast) == 1:
        return cast[0].id
    said = _words(whisper[1])
    fits = {character.id: max(_fit(said, _words(name)) for name in character.names) for character in cast}
    best = [id for id, fit in fits.items() if fit == max(fits.values())]
    return best[0] if len(best) == 1 else NO_CHARACTER


def _words(text: str) -> list[str]:
    return [word for word in WORD.findall(text.casefold()) if word != "the"]


def _fit(said: Sequence[str], name: Sequence[str]) -> tuple[int, bool]:
    """How many of the first words belong to the name, and whether they are all of it."""
    count = 0
    while count < len(said) and said[count] in name:
        count += 1
    return count, count > 0 and count == len(name)
