"""The macros of character cards and lorebooks, such as `{{char}}`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from zlib import crc32

from bot.errors import ThreadbardError
from bot.library import dice

# Macros may hold macros, to this depth. The bound and the possessive repeats keep matching linear.
NESTING = 3


def _argument(depth: int) -> str:
    nested = rf"|\{{\{{{_argument(depth - 1)}\}}\}}" if depth else ""
    return rf"(?:[^{{}}]++|\{{(?!\{{)|\}}(?!\}}){nested})*+"


_ARGUMENT = _argument(NESTING)
_MACRO = re.compile(
    r"<(?P<tag>bot|char|user)>"
    r"|\{\{\s*+(?P<word>char|user|original|trim|newline|noop)\s*+\}\}"
    rf"|\{{\{{\s*+(?P<call>//|(?:random|pick|comment|hidden_key)(?=\s*+:)|roll(?=[\s:]))(?P<argument>{_ARGUMENT})\}}\}}",
    re.IGNORECASE | re.ASCII,
)
_SEPARATOR = re.compile(rf"\{{\{{{_ARGUMENT}\}}\}}|\\,|::|,")
_START = re.compile("<start>", re.IGNORECASE)


def expand(text: str, *, char: str, user: str, seed: str, original: str = "") -> str:
    """Replace the known macros and drop `<START>`. What a macro gives is never read for macros again.

    Chance depends only on `seed`, the text and the place in it.
    """
    if not may_hold_macros(text):
        return text
    if _START.search(text):
        text = "\n\n".join(example_blocks(text))
    place = f"{seed}:{crc32(text.encode(errors='replace'))}"
    runs: list[list[str]] = [[]]
    for piece in _Expansion(char, user, original).pieces(text, place):
        if piece is None:
            runs.append([])
        else:
            runs[-1].append(piece)
    texts = ["".join(run) for run in runs]
    texts[1:] = [run.lstrip("\r\n") for run in texts[1:]]
    texts[:-1] = [run.rstrip("\r\n") for run in texts[:-1]]
    return "".join(texts)


def may_hold_macros(text: str) -> bool:
    return "{{" in text or "<" in text


def example_blocks(text: str) -> list[str]:
    """The separate conversations in a card's examples. Split first and expand afterwards."""
    return [block for part in _START.split(text) if (block := part.strip())]


def hidden_keys(text: str) -> list[str]:
    """The words that are kept from the prompt but still trigger lore."""
    return [_parameter(macro) for macro in _MACRO.finditer(text) if _name(macro) == "hidden_key"]


@dataclass(slots=True)
class _Expansion:
    char: str
    user: str
    original: str

    def pieces(self, text: str, place: str) -> Iterator[str | None]:
        """The expanded text, with None wherever `{{trim}}` stood."""
        end = 0
        for macro in _MACRO.finditer(text):
            yield text[end : macro.start()]
            yield from self._replacement(macro, f"{place}:{macro.start()}")
            end = macro.end()
        yield text[end:]

    def _replacement(self, macro: re.Match[str], place: str) -> Iterator[str | None]:
        match _name(macro):  # comments, hidden keys and `{{noop}}` give nothing
            case "char" | "bot":
                yield self.char
            case "user":
                yield self.user
            case "original":
                yield self.original
                self.original = ""
            case "newline":
                yield "\n"
            case "trim":
                yield None
            case "random" | "pick":
                yield from self.pieces(Random(place).choice(_options(_parameter(macro))), place)
            case "roll":
                formula = "".join(filter(None, self.pieces(_parameter(macro), place)))
                yield _total(formula, Random(place))


def _name(macro: re.Match[str]) -> str:
    return (macro["tag"] or macro["word"] or macro["call"]).lower()


def _parameter(macro: re.Match[str]) -> str:
    return macro["argument"].strip().removeprefix(":").removeprefix(":").strip()


def _options(text: str) -> list[str]:
    """Split at `::`, or at commas if there is none, but never inside a nested macro."""
    marks = list(_SEPARATOR.finditer(text))
    cuts = [mark for mark in marks if mark[0] == "::"] or [mark for mark in marks if mark[0] == ","]
    starts = [0, *(cut.end() for cut in cuts)]
    ends = [*(cut.start() for cut in cuts), len(text)]
    options = [text[start:end].strip() for start, end in zip(starts, ends, strict=True)]
    return [_SEPARATOR.sub(lambda mark: "," if mark[0] == r"\," else mark[0], option) for option in options]


def _total(formula: str, rng: Random) -> str:
    try:
        return str(dice.roll(f"d{formula}" if formula.isdecimal() else formula, rng).total)
    except ThreadbardError:
        return ""
