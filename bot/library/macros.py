"""The macros of character cards and lorebooks, such as `{{char}}`."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from decimal import Decimal
from random import Random
from zlib import crc32

from bot.errors import ThreadbardError
from bot.library import clock, dice
from bot.text import without_embedded_files

# Macros may hold macros, to this depth. The bound and the possessive repeats keep matching linear.
NESTING = 3
# What variables and other texts may add to one text. Without a bound, a variable could double itself many times over.
INSERTED_CHARACTERS = 32_000


def _argument(depth: int) -> str:
    nested = rf"|\{{\{{{_argument(depth - 1)}\}}\}}" if depth else ""
    return rf"(?:[^{{}}]++|\{{(?!\{{)|\}}(?!\}}){nested})*+"


# What a story can supply as `texts`. Those that it does not supply give nothing.
TEXTS = (
    *("description", "personality", "scenario", "persona", "mesexamples", "charprompt", "charjailbreak"),
    *("charversion", "model", "lastmessage", "lastusermessage", "lastcharmessage"),
)
# A player's pronouns are not known, so they are neutral. The short names are JanitorAI's.
_PRONOUNS = {
    **dict.fromkeys(("sub", "pronoun.subjective", "pronounsubjective"), "they"),
    **dict.fromkeys(("obj", "pronoun.objective", "pronounobjective"), "them"),
    **dict.fromkeys(("poss", "pronoun.pos_det", "pronounposdet"), "their"),
    **dict.fromkeys(("poss_p", "pronoun.pos_pro", "pronounpospro"), "theirs"),
    **dict.fromkeys(("ref", "pronoun.reflexive", "pronounreflexive"), "themselves"),
}
_CHARACTER = ("char", "bot", "group", "charifnotgroup")
_WORDS = (*_CHARACTER, "user", "original", "trim", "newline", "noop", *TEXTS, *_PRONOUNS, *clock.FORMATS)

_ARGUMENT = _argument(NESTING)
_CALLS = (
    r"//|(?:random|pick|comment|hidden_key|reverse|(?:set|get|add|inc|dec)(?:global)?var)(?=\s*+:)"
    r"|(?:roll|datetimeformat|banned)(?=[\s:])|time_utc(?=[-+:])"
)
_MACRO = re.compile(
    r"<(?P<tag>bot|char|user)>"
    rf"|\{{\{{\s*+(?P<word>{'|'.join(map(re.escape, _WORDS))})\s*+\}}\}}"
    rf"|\{{\{{\s*+(?P<call>{_CALLS})(?P<argument>{_ARGUMENT})\}}\}}",
    re.IGNORECASE | re.ASCII,
)
_NAME = re.compile(r"\{\{(char|user)\}\}")
_SEPARATOR = re.compile(rf"\{{\{{{_ARGUMENT}\}}\}}|\\,|::|,")
_START = re.compile("<start>", re.IGNORECASE)
_CHANGING = re.compile(r"\{\{\s*+(?:random|roll|last(?:user|char)?message)", re.IGNORECASE)
_SETS_VARIABLE = re.compile(r"\{\{\s*+set(?:global)?var", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?[0-9]{1,15}(?:\.[0-9]{1,15})?")


@dataclass(frozen=True, slots=True)
class Macros:
    """What macros stand for. Chance depends only on the seeds, the text and the position in it."""

    char: str
    user: str
    seed: str
    turn_seed: str = ""  # for `{{random}}` and `{{roll}}`, but not `{{pick}}`
    now: datetime = field(default_factory=lambda: datetime.now().astimezone())
    texts: Mapping[str, str] = field(default_factory=dict)  # by the names in `TEXTS`
    variables: Mapping[str, str] = field(default_factory=dict)  # as each text finds them

    def expand(self, text: str, original: str = "") -> str:
        """Replace the known macros and drop `<START>` and base64. What a macro gives is not read for macros again."""
        text = without_embedded_files(text)
        if not may_hold_macros(text):
            return text
        if not may_hold_macros(_NAME.sub("", text)):  # most lore has no other macro, and this is far quicker
            return _NAME.sub(lambda name: self.char if name[1] == "char" else self.user, text)
        return _Expansion(macros=self, original=original, variables=dict(self.variables)).of(text)

    def with_variables_of(self, texts: Iterable[str]) -> "Macros":
        """The same, with the variables that these texts set, so that any other text can read them."""
        expansion = _Expansion(macros=self, original="", variables=dict(self.variables), counts=False)
        for text in texts:
            if sets_variables(text):
                expansion.of(text)
        return replace(self, variables=expansion.variables)


def expand(text: str, *, char: str, user: str, seed: str, original: str = "") -> str:
    """Fill in a text's macros where nothing is known but the names."""
    return Macros(char=char, user=user, seed=seed).expand(text, original)


def changes_each_turn(text: str) -> bool:
    """Whether the text holds a draw, or quotes the latest messages."""
    return _CHANGING.search(text) is not None


def sets_variables(text: str) -> bool:
    return _SETS_VARIABLE.search(text) is not None


def may_hold_macros(text: str) -> bool:
    return "{{" in text or "<" in text


def example_blocks(text: str) -> list[str]:
    """The separate conversations in a card's examples. Split first and expand afterwards."""
    return [part.strip() for part in _START.split(text) if part.strip()]


def hidden_keys(text: str) -> list[str]:
    """The words that are kept from the prompt but still trigger lore."""
    return [_parameter(macro) for macro in _MACRO.finditer(text) if _name(macro) == "hidden_key"]


@dataclass(slots=True)
class _Expansion:
    """The state that one macro leaves for the next."""

    macros: Macros
    original: str
    variables: dict[str, str]
    counts: bool = True  # whether variables are added to, as well as set
    room: int = INSERTED_CHARACTERS

    def of(self, text: str) -> str:
        if _START.search(text):
            text = "\n\n".join(example_blocks(text))
        runs: list[list[str]] = [[]]
        for piece in self._pieces(text, f"{self.macros.seed}:{crc32(text.encode(errors='replace'))}"):
            if piece is None:
                runs.append([])
            else:
                runs[-1].append(piece)
        texts = ["".join(run) for run in runs]
        texts[1:] = [run.lstrip("\r\n") for run in texts[1:]]
        texts[:-1] = [run.rstrip("\r\n") for run in texts[:-1]]
        return "".join(texts)

    def _pieces(self, text: str, seed: str) -> Iterator[str | None]:
        """The expanded text, with None wherever `{{trim}}` stood."""
        end = 0
        for macro in _MACRO.finditer(text):
            yield text[end : macro.start()]
            if macro["call"]:
                yield from self._call(_name(macro), _parameter(macro), f"{seed}:{macro.start()}")
            else:
                yield self._word(_name(macro))
            end = macro.end()
        yield text[end:]

    def _word(self, name: str) -> str | None:
        match name:
            case "user":
                return self.macros.user
            case "original":
                original, self.original = self.original, ""
                return original
            case "newline":
                return "\n"
            case "trim":
                return None
        if name in _CHARACTER:
            return self.macros.char
        if name in clock.FORMATS:
            return clock.formatted(self.macros.now, clock.FORMATS[name])
        return _PRONOUNS.get(name) or self._inserted(self.macros.texts.get(name, ""))

    def _call(self, name: str, parameter: str, seed: str) -> Iterator[str | None]:
        """Expand a macro that takes an argument. Comments, hidden keys and `{{banned}}` give nothing."""
        turn_seed = seed + self.macros.turn_seed
        match name:
            case "pick":
                yield from self._pieces(Random(seed).choice(_options(parameter)), seed)
            case "random":
                yield from self._pieces(Random(turn_seed).choice(_options(parameter)), seed)
            case "roll":
                yield _total(self._plain(parameter, seed), Random(turn_seed))
            case "reverse":
                yield self._plain(parameter, seed)[::-1]
            case "datetimeformat":
                yield self._inserted(clock.formatted(self.macros.now, parameter))
            case "time_utc":
                yield clock.time_at_offset(self.macros.now, parameter)
            case _ if name.endswith("var"):
                variable, _, value = parameter.partition("::")
                yield self._variable(name[:3], self._plain(variable, seed).strip(), self._plain(value, seed))

    def _variable(self, action: str, name: str, value: str) -> str:
        """Set, get, add to, increment or decrement a variable, and return what the macro gives."""
        if action == "set":
            self.variables[name] = value
        elif action != "get" and self.counts:
            step = {"inc": "1", "dec": "-1"}.get(action, value)
            self.variables[name] = _sum(self.variables.get(name, ""), step)
        return "" if action in ("set", "add") else self._inserted(self.variables.get(name, ""))

    def _plain(self, text: str, seed: str) -> str:
        return "".join(filter(None, self._pieces(text, seed)))

    def _inserted(self, text: str) -> str:
        text = text[: self.room]
        self.room -= len(text)
        return text


def _sum(value: str, step: str) -> str:
    """Add two numbers, or join any other two texts."""
    if _NUMBER.fullmatch(value or "0") and _NUMBER.fullmatch(step):
        return str(Decimal(value or "0") + Decimal(step))
    return (value + step)[:INSERTED_CHARACTERS]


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
