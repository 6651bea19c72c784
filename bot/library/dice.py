"""Dice formulas, such as `2d6+1`."""

import re
import unicodedata
from dataclasses import dataclass
from random import Random

from bot.errors import ThreadbardError

MAX_LENGTH = 100
MAX_DICE = 100
MAX_SIDES = 1_000_000

_TERM = re.compile(r"(?P<sign>[+-]) *(?:(?P<count>[0-9]*) *d *(?P<sides>[0-9]+|%)|(?P<number>[0-9]+)) *")
_FORMULA = re.compile(f"(?:{_TERM.pattern})+")


@dataclass(frozen=True, slots=True)
class Roll:
    formula: str
    working: str
    total: int

    def __str__(self) -> str:
        return f"{self.formula}: {self.working} = {self.total}"


def roll(formula: str, rng: Random | None = None) -> Roll:
    rng = rng or Random()
    terms = _terms(formula)
    steps, total = [], 0
    for term in terms:
        values = [rng.randint(1, _sides(term)) for _ in range(_count(term))] or [int(term["number"])]
        steps.append(f"{term['sign']} {values if term['sides'] else values[0]}")
        total += sum(values) if term["sign"] == "+" else -sum(values)
    written = "".join(term[0] for term in terms).replace(" ", "")
    return Roll(written.removeprefix("+"), " ".join(steps).removeprefix("+ "), total)


def _terms(formula: str) -> list[re.Match[str]]:
    if len(formula) > MAX_LENGTH:
        raise _refusal(f"A dice formula can be {MAX_LENGTH} characters long at most.")
    text = " ".join(unicodedata.normalize("NFKC", formula).lower().replace("−", "-").split())
    if not text.startswith(("+", "-")):
        text = f"+{text}"
    if "d" not in text or not _FORMULA.fullmatch(text):
        raise _refusal("That is not a dice formula.")
    terms = list(_TERM.finditer(text))
    dice = [term for term in terms if term["sides"]]
    if not all(map(_count, dice)) or sum(map(_count, dice)) > MAX_DICE:
        raise _refusal(f"A roll takes 1 to {MAX_DICE} dice.")
    if not all(1 <= _sides(term) <= MAX_SIDES for term in dice):
        raise _refusal(f"A die has 1 to {MAX_SIDES:,} sides.")
    return terms


def _count(term: re.Match[str]) -> int:
    return int(term["count"] or 1) if term["sides"] else 0


def _sides(term: re.Match[str]) -> int:
    return 100 if term["sides"] == "%" else int(term["sides"])


def _refusal(reason: str) -> ThreadbardError:
    return ThreadbardError(f"{reason} Try `d20`, `2d6+1` or `d8 + 2d4 - 1`.")
